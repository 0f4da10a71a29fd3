"""For each member, the outsiders who are known to the members most like it, or who are popular."""

from dataclasses import dataclass, replace

import numpy as np

from ....data.arrays import Floats, Ints, Mask, blocks_of, offsets_of, pair_keys
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ...kernels.peers import nominate, tally
from .peers import LIKENESSES, PEERS, TINY, PeerFinder, Peers, RowMaker
from .profiles import Profiles

SHORTEST_LIST = 10
SHARED_PLACES = 200_000
"""So many more places on the lists are shared out among the members, or one for every two links if that is more."""
POPULARITY = 0.1
"""What the votes of all the members count for in choosing a list, beside those of the member's peers."""
PLACES_IN_A_BLOCK = 100_000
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


CHOOSING_VOTE = Vote("blend", 1, "standing")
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

    peers: Peers
    rows: Ints
    """Each pair's member's place among those of `peers`."""
    outsiders: Ints
    merits: Floats
    """What they were chosen by."""

    @property
    def members(self) -> Ints:
        members: Ints = self.peers.members[self.rows]
        return members

    @property
    def keys(self) -> Ints:
        return pair_keys(self.members, self.outsiders)

    def where(self, keep: Mask) -> "Listed":
        return replace(self, rows=self.rows[keep], outsiders=self.outsiders[keep], merits=self.merits[keep])


class Shortlist:
    def __init__(self, snapshot: Snapshot, task: Task, profiles: Profiles) -> None:
        links, core, weights = snapshot.links, snapshot.core, profiles.link_weights
        self._indptr, self._indices = snapshot.adjacency.indptr, snapshot.adjacency.indices
        is_evidence = task.is_evidence(snapshot)[links.target]
        maker = RowMaker(snapshot)
        self._finder = PeerFinder(snapshot, is_evidence, profiles, maker)

        self._votes = [vote for vote in VOTES if vote.likeness in self._finder.likenesses and vote.weight in weights]
        votes = [CHOOSING_VOTE, *self._votes]
        names = list(dict.fromkeys(vote.weight for vote in votes))
        self._kinds = np.array([(LIKENESSES.index(v.likeness), v.power, names.index(v.weight)) for v in votes])
        across = ~snapshot.within_core
        by_link = np.array([weights[name][across] for name in names])
        self._to_outsiders = maker.rows(
            links.source[across], links.target[across], by_link, weights["presence"][across]
        )
        starts, ends, by_entry = self._to_outsiders
        self._by_standing = starts, ends, by_entry[:, :1].copy()

        prominence = profiles.prominence
        # A member with no link yet may be known only from the future, so it changes no other's list.
        active = max(int(snapshot.seen.sum()), 1)
        self._popularity = (POPULARITY * prominence / active).astype(np.float32)
        outsiders = core + np.flatnonzero(snapshot.linked[core:])
        self._popular = outsiders[np.argsort(-prominence[outsiders], kind="stable")].astype(np.int32)
        claims = (prominence[:core] + prominence[:core].sum() / active / 10 + TINY) * snapshot.seen
        places = max(SHARED_PLACES, int(is_evidence.sum()) // 2) * claims / max(claims.sum(), TINY)
        self.sizes: Ints = np.minimum(SHORTEST_LIST + places.astype(np.int64), max(len(outsiders), 1))

    def blocks(self, members: Ints) -> list[Ints]:
        """These members in pieces that are small enough to list."""
        return [members[start:stop] for start, stop in blocks_of(self.sizes[members] + PEERS // 4, PLACES_IN_A_BLOCK)]

    def of(self, members: Ints) -> Listed:
        peers = self._finder.of(members.astype(np.int32))
        sizes = self.sizes[members]
        rows, outsiders = np.empty((2, sizes.sum()), np.int32)
        merits = np.empty(sizes.sum(), np.float32)
        most_met = len(self._popular) + 1
        count = nominate(
            peers.members, sizes, self._indptr, self._indices, self._by_standing, peers.peers, peers.likeness,
            self._popular, self._popularity,
            self._slots(), np.empty(most_met, np.int32), np.zeros(most_met, np.float32), np.empty(most_met, np.int64),
            rows, outsiders, merits,
        )  # fmt: skip
        order = np.argsort(rows[:count].astype(np.int64) << 32 | outsiders[:count])
        return Listed(peers, rows[order], outsiders[order], merits[order])

    def votes(self, listed: Listed) -> dict[str, Floats]:
        """The logarithm of each tally, and of its share of all the votes cast."""
        peers = listed.peers
        tallies = np.zeros((len(listed.rows), len(self._kinds)), np.float32)
        turnout = np.full((len(peers.members), len(self._kinds)), TINY, np.float32)
        tally(
            offsets_of(np.bincount(listed.rows, minlength=len(peers.members))), listed.outsiders, self._to_outsiders,
            peers.peers, peers.likeness, self._kinds,
            self._slots(), np.empty((len(self._kinds), PEERS), np.float32), tallies, turnout,
        )  # fmt: skip
        shares = tallies / turnout[listed.rows]
        columns = {TALLY: tallies[:, 0]}
        for place, vote in enumerate(self._votes, start=1):
            columns[f"{TALLY}_{vote.name}"] = tallies[:, place]
            columns[f"{TALLY}_{vote.name}_of_all_cast"] = shares[:, place]
        return {name: np.log(column + TINY) for name, column in columns.items()}

    def _slots(self) -> Ints:
        return np.zeros(len(self._popularity), np.int32)
