"""What the views of members and groups hold, packed for the page's script."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from jinja2.utils import htmlsafe_json_dumps

from .. import limits
from ..analysis.groups import Groups
from ..analysis.prediction import HORIZONS_OF_MEMORY
from ..data.addresses import is_automated
from ..data.arrays import Ints, Mask, distinct, key_pairs, pair_keys, places_in_runs
from ..scores.ties import decayed_count
from ..splits.candidates import Choice
from ..splits.task import PairKind
from .cells import about, moment, share
from .contents import Contents, Fit, Team, for_team
from .forecasts import meaning
from .records import HEADINGS

DRAWN_CONTACTS = 10
"""How many of a member's contacts the picture has room for."""
LONGEST_LIST, SHORTEST_LIST = 10, 5
FEWEST_BYTES_FOR_A_LIST = 150
MOST_PAIRS = 30_000_000
"""Where members are asked one by one, how many candidates may be scored for each kind."""


@dataclass(frozen=True, kw_only=True)
class Members:
    core: int
    """How many members the page is for."""
    listed: int
    """How many of them can be found. They are those with the most ties."""
    data: str
    """JSON that is safe inside a script element, and marked so for the template."""


class MemberLists:
    """The lists that `predict --for` gives, ranked once for all the pages.

    A list's rows have its `owner`, which is a member's number or the complement of a group's, and the present numbers
    of a `member` and a `partner`.
    """

    def __init__(self, contents: Contents, groups: Groups | None, wanted: Mask | None = None) -> None:
        """The `wanted` nodes are those of all the teams, which need not pass `--only`."""
        self._contents, self._groups, self._snapshot = contents, groups, contents.snapshot
        self._is_person = ~is_automated(self._snapshot)
        core, links, window = self._snapshot.core, self._snapshot.links, contents.window
        self._strengths = decayed_count(links, window, half_life=HORIZONS_OF_MEMORY) if window else np.zeros(len(links))
        allowed = np.any([each.choice.allowed for each in contents.fitted.values()], axis=0)
        by_ties = np.argsort(-self._snapshot.adjacency.degrees[:core], kind="stable")
        self._members = by_ties[(allowed if wanted is None else wanted)[by_ties]]
        # One pass gives every member's list, far sooner than asking each. But it has a limit of rows.
        length = min(LONGEST_LIST, limits.PREDICTIONS.most // core)
        in_one_pass = length >= SHORTEST_LIST and allowed[self._members].all()
        self._asked = self._members if in_one_pass else self._members[: max(MOST_PAIRS // self._snapshot.nodes, 1)]
        self._lists = {}
        for kind, forecast in contents.fitted.items():
            fit, choice = forecast.fit, forecast.fit.own(forecast.choice)
            if in_one_pass:
                parts = [fit.predictor.top_per_member(length, choice)]
            else:
                parts = [fit.predictor.top_for(member, LONGEST_LIST, choice) for member in self._asked]
            none = np.zeros(0, np.int32)
            sources = np.concatenate([none, *(part.sources for part in parts)])
            targets = np.concatenate([none, *(part.targets for part in parts)])
            self._lists[kind] = _rows(fit, sources, targets).assign(owner=fit.numbers[sources])

    def pack(self, team: Team | None, groups: list[str], budget_bytes: int) -> Members:
        """The views of these groups, and then of as many members as fit in the budget."""
        is_in = np.ones(self._snapshot.nodes, bool) if team is None else team.nodes
        numbers = pd.Index([] if self._groups is None else self._groups.names).get_indexer(groups)
        lists = {
            kind: pd.concat([self._lists[kind], *self._of_groups(each.fit, for_team(each.choice, team), numbers)])
            for kind, each in self._contents.fitted.items()
        }
        owners = np.concatenate([~numbers, self._asked[is_in[self._asked]]])
        owners = owners[: max(budget_bytes, 0) // (FEWEST_BYTES_FOR_A_LIST * len(lists))]
        lists = {kind: self._with_cells(kind, rows[rows["owner"].isin(owners)]) for kind, rows in lists.items()}
        while True:
            kept = {kind: rows[rows["owner"].isin(owners)] for kind, rows in lists.items()}
            members = owners[owners >= 0]
            content = self._content(members, kept, team) | {"groups": [*zip(groups, (~numbers).tolist(), strict=True)]}
            data = htmlsafe_json_dumps(content, ensure_ascii=False, separators=(",", ":"))
            size = len(data.encode())
            if size <= budget_bytes or not len(owners):
                return Members(core=int(is_in[self._members].sum()), listed=len(members), data=data)
            # Members share contacts, so the size falls more slowly than their number.
            owners = owners[: int(0.95 * len(owners) * max(budget_bytes, 0) / size)]

    def _of_groups(self, fit: Fit, choice: Choice, groups: Ints) -> list[pd.DataFrame]:
        """Each one's first rows, as far as the longest list reaches."""
        if self._groups is None:
            return []
        first, second = fit.longest.pairs
        pairs = np.flatnonzero(fit.own(choice).keeps(first, second))
        owners = self._groups.of_node[fit.numbers[np.column_stack([first[pairs], second[pairs]])]]
        ends = pd.DataFrame({"pair": pairs.repeat(2), "group": owners.ravel()})
        ends = ends[ends["group"].isin(groups)].drop_duplicates().groupby("group").head(LONGEST_LIST)
        return [_rows(fit, first[ends["pair"]], second[ends["pair"]]).assign(owner=~ends["group"].to_numpy())]

    def _content(self, members: Ints, lists: dict[PairKind, pd.DataFrame], team: Team | None) -> dict[str, object]:
        """Common neighbours get the order of `predict`: nodes are renumbered by degree, and links go by strength."""
        snapshot, names = self._snapshot, self._contents.names
        degrees = snapshot.adjacency.degrees
        first, second = key_pairs(self._links_to_show(members, lists, team))
        of_people = self._is_person[first] & self._is_person[second]
        first, second = first[of_people], second[of_people]
        listed = [rows[end].to_numpy() for rows in lists.values() for end in ("member", "partner")]
        nodes = np.unique(np.concatenate([members, first, second, *listed]))
        nodes = nodes[np.argsort(degrees[nodes], kind="stable")]
        numbers = np.full(snapshot.nodes, -1)
        numbers[nodes] = np.arange(len(nodes))

        links: dict[int, list[int]] = {}
        order = np.lexsort(
            [numbers[first], -self._strengths[np.searchsorted(snapshot.links.keys, pair_keys(first, second))]]
        )
        for one, other in zip(numbers[first[order]].tolist(), numbers[second[order]].tolist(), strict=True):
            links.setdefault(other, []).append(one)
        ids = snapshot.ids[nodes].tolist()
        return {
            "ids": ids,
            "names": {node: names[id] for node, id in enumerate(ids) if names[id] != id},
            "inside": np.flatnonzero(nodes < snapshot.core).tolist(),
            "groupOf": [] if self._groups is None else (~self._groups.of_node[nodes]).tolist(),
            "members": np.column_stack([numbers[members], degrees[members]]).tolist(),
            "links": links,
            "drawnContacts": DRAWN_CONTACTS,
            "kinds": [self._kind(kind, lists[kind], numbers) for kind in HEADINGS if kind in lists],
        }

    def _links_to_show(self, members: Ints, lists: dict[PairKind, pd.DataFrame], team: Team | None) -> Ints:
        """The keys of a few links of each member, and of those from each listed pair to all its common neighbours.

        The script finds common neighbours from these, which takes far less room than naming them for each pair.
        """
        graph = self._snapshot.adjacency
        sizes = np.minimum(graph.degrees[members], DRAWN_CONTACTS)
        owners = np.repeat(members, sizes)
        keys = [pair_keys(owners, graph.indices[graph.indptr[owners] + places_in_runs(sizes)])]
        for rows in lists.values():
            ends = rows["member"].to_numpy(), rows["partner"].to_numpy()
            for positions, common in graph.common_neighbours(*ends):
                pairs = np.repeat(positions, np.diff(common.indptr))
                shown = slice(None) if team is None else team.may_show(ends[0][pairs], ends[1][pairs], common.indices)
                keys += [distinct(pair_keys(end[pairs][shown], common.indices[shown])) for end in ends]
        return distinct(np.concatenate(keys))

    def _with_cells(self, kind: PairKind, rows: pd.DataFrame) -> pd.DataFrame:
        """What a row shows after its two ends: the probability, and for a tie its contacts and their last."""
        columns: list[Iterable[object]] = [map(share, rows["probability"])]
        if kind.are_ties:
            window, clock = self._contents.window, self._snapshot.clock
            assert window is not None
            columns += [map(about, rows["usual"]), map(about, rows["expected"])]
            columns.append([moment(time, window, clock) for time in rows["last"].tolist()])
            if not clock.has_calendar:  # such words do not sort
                columns.append(rows["last"].rank().astype(int).tolist())
        return rows.assign(cells=list(zip(*columns, strict=True)))

    def _kind(self, kind: PairKind, rows: pd.DataFrame, numbers: Ints) -> dict[str, object]:
        """Each owner's list."""
        owners = np.where(rows["owner"] < 0, rows["owner"], numbers[rows["owner"].clip(0)])
        ends = (numbers[rows[end]].tolist() for end in ("member", "partner"))
        lists: dict[int, list[tuple[object, ...]]] = {}
        for owner, member, partner, cells in zip(owners.tolist(), *ends, rows["cells"].tolist(), strict=True):
            lists.setdefault(owner, []).append((member, partner, *cells))
        words = meaning(self._contents.fitted[kind].fit.predictor, rows["probability"])
        return {"heading": HEADINGS[kind], "meaning": words, "areTies": kind.are_ties, "lists": lists}


def _rows(fit: Fit, sources: Ints, targets: Ints) -> pd.DataFrame:
    predictor, keys = fit.predictor, pair_keys(sources, targets)
    probabilities = predictor.probabilities(predictor.plain.pairs(*key_pairs(keys))) if len(keys) else np.zeros(0)
    rows = pd.DataFrame({"member": fit.numbers[sources], "partner": fit.numbers[targets], "probability": probabilities})
    if not predictor.task.pairs.are_ties:
        return rows
    links, volumes = predictor.snapshot.links, predictor.volumes
    places = np.searchsorted(links.keys, keys)
    return rows.assign(usual=volumes.usual[places], expected=volumes.expected[places], last=links.last[places])
