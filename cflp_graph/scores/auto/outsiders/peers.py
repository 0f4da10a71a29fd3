"""Each member's peers: the members whose links are most like its own, or to whom it is closest."""

from dataclasses import dataclass

import numpy as np

from ....data.arrays import Array, Floats, Ints, Mask, offsets_of
from ....data.snapshot import Snapshot
from ....splits.candidates import places_in_runs
from ...kernels.peers import WEIGHTINGS, RowArrays, fill_rows, find_peers
from .profiles import Profiles

PEERS = 64
PATHS_FOR_A_LINK = 50
FEWEST_PATHS = 100_000_000
"""Past this many 2-paths, and that many for each link, a hub is followed only along its strongest links."""
UNFOLLOWED_LINKS = 5
"""So many are added to a leader's, so that to follow a member's only link proves little."""
TINY = 1e-12
KINDS = ("presence", "contacts", "lately", "newness", "rarity", "following")
LIKENESSES = (*(f"{how}_in_{kind}" for how in ("alike", "linked") for kind in KINDS), "blend")


@dataclass(frozen=True)
class Peers:
    members: Ints
    peers: Ints
    """A row for each member, which is filled up with -1."""
    likeness: Floats
    """By member, each of `LIKENESSES`, and peer."""


class RowMaker:
    """Groups entries by node. A row that is too long keeps the entries of the highest presence."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._nodes = snapshot.nodes
        self._longest = _longest_row(snapshot.adjacency.degrees)

    def rows(self, nodes: Ints, neighbours: Ints, by_entry: Floats, presence: Floats) -> RowArrays:
        """`by_entry` has a row for each kind of weight."""
        lengths = np.bincount(nodes, minlength=self._nodes)
        is_long = lengths > self._longest
        kept = ~is_long[nodes]
        contested = np.flatnonzero(~kept)
        falling = np.iinfo(np.int32).max - presence[contested].view(np.int32)  # a float's bits rise with it
        in_order = contested[np.argsort(nodes[contested].astype(np.int64) << 32 | falling, kind="stable")]
        kept[in_order[places_in_runs(lengths[is_long]) < self._longest]] = True

        starts = offsets_of(np.minimum(lengths, self._longest)).astype(np.int32)
        ends, weights = np.empty(starts[-1], np.int32), np.empty((starts[-1], len(by_entry)), np.float32)
        fill_rows(nodes, neighbours, by_entry, kept, starts.copy(), ends, weights)
        return starts, ends, weights


def _longest_row(degrees: Array) -> int:
    most_paths = max(FEWEST_PATHS, PATHS_FOR_A_LINK * degrees.sum() // 2)
    longest = int(degrees.max())
    while degrees @ np.minimum(degrees, longest) > most_paths:
        longest = longest * 3 // 4
    return longest


class PeerFinder:
    """A likeness sums, over the 2-paths between two members, the products of the steps' weights."""

    def __init__(self, snapshot: Snapshot, is_evidence: Mask, profiles: Profiles, maker: RowMaker) -> None:
        """`is_evidence` is by link."""
        links, weights = snapshot.links, profiles.link_weights
        self._core = snapshot.core
        inner = snapshot.within_core

        def by_entry(by_link: Array) -> Array:
            return np.concatenate([by_link[is_evidence], by_link[inner]])

        members = np.concatenate([links.source[is_evidence], links.target[inner]])
        middles = np.concatenate([links.target[is_evidence], links.source[inner]])
        steps = np.zeros((WEIGHTINGS, len(members)), np.float32)
        kinds = [kind for kind in KINDS if kind in weights]
        for kind in kinds:
            steps[KINDS.index(kind)] = _of_unit_length(by_entry(weights[kind]), members)
        rarity = np.maximum(np.bincount(middles), 1).astype(np.float32) ** -0.5
        steps[KINDS.index("rarity")] = _of_unit_length(rarity[middles], members)
        kinds.append("rarity")

        presence, following = by_entry(weights["presence"]), steps[KINDS.index("following")]
        if "as_follower" in weights:
            kinds.append("following")
            following[:] = by_entry(weights["as_follower"])
        self._to_all = maker.rows(members, middles, steps, presence)
        if "as_leader" in weights:
            following[:] = by_entry(weights["as_leader"]) / (profiles.prominence + UNFOLLOWED_LINKS)[members]
        self._to_members = maker.rows(middles, members, steps, presence)
        self.likenesses = [f"{how}_in_{kind}" for how in ("alike", "linked") for kind in kinds]
        """Those that the data allows. The others are 0."""

    def of(self, members: Ints) -> Peers:
        peers = np.full((len(members), PEERS), -1, np.int32)
        likeness = np.zeros((len(members), len(LIKENESSES), PEERS), np.float32)
        most_met = self._core + 1
        find_peers(
            members, self._to_all, self._to_members,
            np.zeros(self._core, np.int32), np.empty(most_met, np.int32),
            np.zeros((most_met, 2 * WEIGHTINGS), np.float32), np.zeros(most_met, np.float32),
            np.empty(most_met, np.int64), peers, likeness,
        )  # fmt: skip
        return Peers(members, peers, likeness)


def _of_unit_length(by_entry: Floats, members: Ints) -> Floats:
    lengths = np.sqrt(np.bincount(members, np.square(by_entry)) + TINY).astype(np.float32)
    scaled: Floats = by_entry / lengths[members]
    return scaled
