"""What the report's search holds about each member, packed for the page's script."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from jinja2.utils import htmlsafe_json_dumps

from ..data.addresses import display_names, is_automated
from ..data.arrays import Ints, distinct, key_pairs, pair_keys
from ..data.snapshot import Snapshot
from ..splits.candidates import places_in_runs
from ..splits.task import PairKind
from .phrases import share

DRAWN_CONTACTS = 10
"""How many of a member's contacts the picture has room for."""
HEADINGS = {
    PairKind.CORE: "New ties between members",
    PairKind.FRINGE: "New ties with outsiders",
    PairKind.FADING: "Fading ties",
    PairKind.EXISTING: "Ties that will go on",
}


@dataclass(frozen=True, kw_only=True)
class Members:
    dataset: str
    core: int
    """How many members the dataset has."""
    listed: int
    """How many of them can be found. They are those with the most ties."""
    data: str
    """JSON that is safe inside a script element, and marked so for the template."""

    @property
    def size(self) -> int:
        """The bytes that it adds to the page."""
        return len(self.data.encode())


def pack_members(
    dataset: str, snapshot: Snapshot, members: Ints, lists: dict[PairKind, pd.DataFrame], budget_bytes: int
) -> Members:
    """As many of the first `members` as fit in the budget.

    Each frame has `member`, `partner` and `probability`, with the snapshot's node numbers and each member's best
    first. One of ties also has `last_contact`, as text.
    """
    names = display_names(snapshot)
    while True:
        kept = {kind: rows[rows["member"].isin(members)] for kind, rows in lists.items()}
        content = _content(snapshot, names, members, kept)
        data = htmlsafe_json_dumps(content, ensure_ascii=False, separators=(",", ":"))
        packed = Members(dataset=dataset, core=snapshot.core, listed=len(members), data=data)
        if packed.size <= budget_bytes or not len(members):
            return packed
        # Members share contacts, so the size falls more slowly than their number.
        members = members[: int(0.95 * len(members) * max(budget_bytes, 0) / packed.size)]


def _content(
    snapshot: Snapshot, names: pd.Series, members: Ints, lists: dict[PairKind, pd.DataFrame]
) -> dict[str, object]:
    """Nodes are renumbered by rising degree, so that common neighbours come with the most particular first."""
    degrees = snapshot.adjacency.degrees
    first, second = key_pairs(_links_to_show(snapshot, members, lists))
    is_person = ~is_automated(snapshot)
    of_people = is_person[first] & is_person[second]
    first, second = first[of_people], second[of_people]
    partners = [rows["partner"].to_numpy() for rows in lists.values()]
    nodes = np.unique(np.concatenate([members, first, second, *partners]))
    nodes = nodes[np.argsort(degrees[nodes], kind="stable")]
    numbers = np.full(snapshot.nodes, -1)
    numbers[nodes] = np.arange(len(nodes))

    links: dict[int, list[int]] = {}
    for one, other in zip(numbers[first].tolist(), numbers[second].tolist(), strict=True):
        links.setdefault(one, []).append(other)
    ids = names.index[nodes].tolist()
    return {
        "ids": ids,
        "names": {node: name for node, name in enumerate(names.iloc[nodes]) if name != ids[node]},
        "inside": np.flatnonzero(nodes < snapshot.core).tolist(),
        "members": np.column_stack([numbers[members], degrees[members]]).tolist(),
        "links": links,
        "drawnContacts": DRAWN_CONTACTS,
        "kinds": [_kind(kind, lists[kind], numbers) for kind in HEADINGS if kind in lists],
    }


def _links_to_show(snapshot: Snapshot, members: Ints, lists: dict[PairKind, pd.DataFrame]) -> Ints:
    """The keys of a few links of each member, and of those from each listed pair to all its common neighbours.

    The script finds common neighbours from these, which takes far less room than naming them for each pair.
    """
    graph = snapshot.adjacency
    sizes = np.minimum(graph.degrees[members], DRAWN_CONTACTS)
    owners = np.repeat(members, sizes)
    keys = [pair_keys(owners, graph.indices[graph.indptr[owners] + places_in_runs(sizes)])]
    for rows in lists.values():
        ends = rows["member"].to_numpy(), rows["partner"].to_numpy()
        for positions, common in graph.common_neighbours(*ends):
            pairs = np.repeat(positions, np.diff(common.indptr))
            keys += [distinct(pair_keys(end[pairs], common.indices)) for end in ends]
    return distinct(np.concatenate(keys))


def _kind(kind: PairKind, rows: pd.DataFrame, numbers: Ints) -> dict[str, object]:
    """Each member's list, with a row of partner, probability and, for a tie, last contact."""
    columns = [numbers[rows["partner"]].tolist(), rows["probability"].map(share).tolist()]
    if kind.are_ties:
        columns.append(rows["last_contact"].tolist())
    lists: dict[int, list[list[object]]] = {}
    for member, *row in zip(numbers[rows["member"]].tolist(), *columns, strict=True):
        lists.setdefault(member, []).append(row)
    return {"heading": HEADINGS[kind], "areTies": kind.are_ties, "lists": lists}
