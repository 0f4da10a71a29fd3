"""For each member, the outsiders who are known to the members most like it, or who are popular."""

from dataclasses import dataclass

import numpy as np

from ....data.arrays import Array, Floats, Ints, Mask, blocks_of, offsets_of, pair_keys
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ...kernels.peers import RowArrays, find_peers, nominate
from ..table import FeatureTable
from .profiles import Profiles

PEERS = 64
SHORTEST_LIST = 10
SHARED_PLACES = 200_000
"""So many more places on the lists are shared out among the members, or one for every two links if that is more."""
PATHS_FOR_A_LINK = 50
FEWEST_PATHS = 100_000_000
"""Past this many 2-paths, and that many for each link, a hub is followed only along its strongest links."""
POPULARITY = 0.1
"""What the votes of all the members count for in choosing a list, beside those of the member's peers."""
PLACES_IN_A_BLOCK = 100_000
UNFOLLOWED_LINKS = 5
"""So many are added to a leader's, so that to follow a member's only link proves little."""
TINY = 1e-12
TALLY = "log_votes"
"""How the names of the tallies begin."""


@dataclass(frozen=True)
class Vote:
    """Peers vote for their outsiders, by their `likeness` to the member and the `weight` of their link."""

    likeness: str
    power: int
    weight: str

    @property
    def name(self) -> str:
        return f"{self.weight}_among_{self.likeness}^{self.power}"


VOTES = (
    Vote("alike_in_presence", 2, "presence"),
    Vote("alike_in_rarity", 1, "share"),
    Vote("alike_in_rarity", 2, "presence"),
    Vote("alike_in_rarity", 5, "presence"),
    Vote("linked_in_presence", 1, "presence"),
    Vote("linked_in_rarity", 1, "share"),
    Vote("alike_in_contacts", 2, "contacts"),
    Vote("alike_in_contacts", 4, "lately"),
    Vote("alike_in_lately", 2, "lately"),
    Vote("alike_in_lately", 2, "just_now"),
    Vote("alike_in_lately", 2, "newness"),
    Vote("linked_in_lately", 1, "lately"),
    Vote("linked_in_lately", 2, "just_now"),
    Vote("linked_in_lately", 1, "share_of_lately"),
    Vote("alike_in_newness", 2, "newness"),
    Vote("alike_in_following", 1, "presence"),
    Vote("alike_in_following", 2, "lately"),
)
"""Those that need times are left out where there are none."""


@dataclass(frozen=True)
class Listed:
    """Shortlisted pairs, in order."""

    members: Ints
    outsiders: Ints
    votes: FeatureTable
    merits: Floats
    """What they were chosen by."""

    @property
    def keys(self) -> Ints:
        return pair_keys(self.members, self.outsiders)


class Shortlist:
    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self.snapshot = snapshot
        self.profiles = profiles = Profiles.of(snapshot, task)
        links, core = snapshot.links, snapshot.core
        is_evidence = task.is_evidence(snapshot)[links.target]
        self._longest_row = _longest_row(snapshot.adjacency.degrees)

        weights = profiles.link_weights
        kinds, self._to_all, self._to_members = self._paths_between_members(is_evidence)

        across = ~snapshot.within_core
        by_link = np.column_stack([weight[across].astype(np.float32) for weight in weights.values()])
        self._to_outsiders = self._rows(links.source[across], links.target[across], by_link, by_link[:, 0])
        self._likenesses = [f"{how}_in_{kind}" for how in ("alike", "linked") for kind in kinds]
        self._votes = [vote for vote in VOTES if vote.likeness in self._likenesses and vote.weight in weights]
        weight_names = ["standing", *(vote.weight for vote in self._votes)]
        self._weight_of_vote = np.array([list(weights).index(name) for name in weight_names])

        prominence = profiles.prominence
        # A member with no link yet may be known only from the future, so it changes no other's list.
        active = max(int(snapshot.seen.sum()), 1)
        self._popularity = POPULARITY * prominence / active
        outsiders = core + np.flatnonzero(snapshot.linked[core:])
        self._popular = outsiders[np.argsort(-prominence[outsiders], kind="stable")].astype(np.int32)
        claims = (prominence[:core] + prominence[:core].sum() / active / 10 + TINY) * snapshot.seen
        places = max(SHARED_PLACES, int(is_evidence.sum()) // 2) * claims / max(claims.sum(), TINY)
        self.sizes: Ints = np.minimum(SHORTEST_LIST + places.astype(np.int64), max(len(outsiders), 1))

    def blocks(self, members: Ints) -> list[Ints]:
        """These members in pieces that are small enough to list."""
        return [members[start:stop] for start, stop in blocks_of(self.sizes[members] + PEERS // 4, PLACES_IN_A_BLOCK)]

    def of(self, members: Ints) -> Listed:
        peers, votes = self._peers_and_votes(members)
        graph = self.snapshot.adjacency
        sizes = self.sizes[members]
        firsts, seconds = np.empty((2, sizes.sum()), np.int32)
        tallies = np.zeros((sizes.sum(), votes.shape[2]), np.float32)
        count = nominate(
            members, sizes, graph.indptr, graph.indices, self._to_outsiders,
            peers, votes, self._weight_of_vote, self._popular, self._popularity,
            np.zeros(graph.nodes), np.empty(graph.nodes, np.int32), np.zeros(graph.nodes, np.int32),
            firsts, seconds, tallies,
        )  # fmt: skip
        order = np.argsort(pair_keys(firsts[:count], seconds[:count]))
        firsts, seconds, tallies = firsts[order], seconds[order], tallies[order]
        turnout = votes.sum(axis=1)[np.searchsorted(members, firsts), 1:]
        names = [
            TALLY,
            *(f"{TALLY}_{vote.name}" for vote in self._votes),
            *(f"{TALLY}_{vote.name}_of_all_cast" for vote in self._votes),
        ]
        columns = np.vstack([tallies.T, (tallies[:, 1:] / (turnout + TINY)).T])
        table = FeatureTable(tuple(names), np.log(columns + TINY))
        return Listed(firsts, seconds, table, tallies[:, 0] + self._popularity[seconds])

    def _peers_and_votes(self, members: Ints) -> tuple[Ints, Floats]:
        """For each member its peers, or -1, and each one's votes. The first kind blends all that makes them alike."""
        core = self.snapshot.core
        peers = np.full((len(members), PEERS), -1, np.int32)
        likeness = np.zeros((*peers.shape, len(self._likenesses)), np.float32)
        find_peers(
            members, self._to_all, self._to_members,
            np.zeros((core, len(self._likenesses)), np.float32), np.zeros(core), np.empty(core + 1, np.int32),
            peers, likeness,
        )  # fmt: skip
        blend = np.square(likeness.sum(axis=2))
        blend /= blend.sum(axis=1, keepdims=True) + TINY
        votes = [likeness[..., self._likenesses.index(vote.likeness)] ** vote.power for vote in self._votes]
        return peers, np.stack([blend, *votes], axis=2)

    def _paths_between_members(self, is_evidence: Mask) -> tuple[list[str], RowArrays, RowArrays]:
        """The kinds of likeness, and the two steps of a path. A likeness sums the products of their weights."""
        links, core, profiles = self.snapshot.links, self.snapshot.core, self.profiles
        evident = np.flatnonzero(is_evidence)
        inner = evident[links.target[evident] < core]
        link_of_entry = np.concatenate([evident, inner])
        members = np.concatenate([links.source[evident], links.target[inner]])
        middles = np.concatenate([links.target[evident], links.source[inner]])

        def of_unit_length(by_entry: Floats) -> Floats:
            lengths = np.sqrt(np.bincount(members, np.square(by_entry), core) + TINY)
            scaled: Floats = np.divide(by_entry, lengths[members], dtype=np.float32)
            return scaled

        weights = profiles.link_weights
        kinds: list[str] = [kind for kind in ("presence", "contacts", "lately", "newness") if kind in weights]
        outward = {kind: of_unit_length(weights[kind][link_of_entry]) for kind in kinds}
        outward["rarity"] = of_unit_length(1 / np.sqrt(np.bincount(middles)[middles]))
        back = dict(outward)
        if profiles.following is not None:
            outward["following"] = profiles.following.as_follower()[link_of_entry]
            leads = profiles.following.as_leader()[link_of_entry]
            back["following"] = leads / (profiles.prominence[members] + UNFOLLOWED_LINKS)
        presence = weights["presence"][link_of_entry]
        return (
            list(outward),
            self._rows(members, middles, np.stack(list(outward.values()), axis=1, dtype=np.float32), presence),
            self._rows(middles, members, np.stack(list(back.values()), axis=1, dtype=np.float32), presence),
        )

    def _rows(self, nodes: Ints, neighbours: Ints, weights: Floats, presence: Floats) -> RowArrays:
        """A row that is too long keeps the entries of the highest presence."""
        lengths = np.bincount(nodes, minlength=self.snapshot.nodes)
        falling = np.iinfo(np.int32).max - presence.astype(np.float32).view(np.int32)  # a float's bits rise with it
        order = np.argsort(nodes.astype(np.int64) << 32 | falling, kind="stable")
        starts = offsets_of(lengths)[:-1]
        return starts, starts + np.minimum(lengths, self._longest_row), neighbours[order], weights[order]


def _longest_row(degrees: Array) -> int:
    most_paths = max(FEWEST_PATHS, PATHS_FOR_A_LINK * degrees.sum() // 2)
    longest = int(degrees.max())
    while degrees @ np.minimum(degrees, longest) > most_paths:
        longest = longest * 3 // 4
    return longest
