"""Each member's peers, whose links are most like its own or to whom it is closest, and the nodes that they vote for."""

from typing import NamedTuple

import numpy as np

from ....data.arrays import (
    Array,
    Floats,
    Ints,
    Mask,
    key_pairs,
    offsets_of,
    ordered_keys,
    places_in_runs,
    run_starts,
    stable_order,
)
from ....splits.task import PairKind
from ...kernels.peers import WEIGHTINGS, RowArrays, find_peers, nominate, tally
from .moment import LIFETIMES, Moment, decayed
from .table import Columns, Family, rising

PEERS = 64
PATHS_FOR_A_LINK, FEWEST_PATHS = 50, 100_000_000
"""Past this many 2-paths, for each link and in all, a hub is followed only along its most recent links."""
UNFOLLOWED_LINKS = 5
"""So many are added to a leader's, so that to follow a member's only link proves little."""
TINY = 1e-12
KINDS = ("presence", "medium", "rarity", "following")
LIKENESSES = (*(f"{how}_in_{kind}" for how in ("alike", "linked") for kind in KINDS), "blend")


class Vote(NamedTuple):
    """Peers vote for their contacts, by a power of their `likeness` to the member and the `weight` of their link."""

    likeness: str
    power: int
    weight: str


VOTES = (
    Vote("blend", 1, "standing"),  # it also chooses shortlists
    Vote("alike_in_presence", 2, "presence"),
    Vote("alike_in_rarity", 1, "share"),
    Vote("alike_in_rarity", 2, "presence"),
    Vote("alike_in_rarity", 5, "presence"),
    Vote("linked_in_presence", 1, "presence"),
    Vote("linked_in_rarity", 1, "share"),
    Vote("alike_in_medium", 4, "slow"),
    Vote("alike_in_medium", 2, "medium"),
    Vote("alike_in_medium", 2, "fast"),
    Vote("alike_in_medium", 2, "newness"),
    Vote("linked_in_medium", 1, "medium"),
    Vote("linked_in_medium", 2, "fast"),
    Vote("alike_in_following", 1, "presence"),
    Vote("alike_in_following", 2, "medium"),
)
"""Those that need times are left out where there are none."""
LEAST_SHARE = 0.001


class Votes(Family):
    """A likeness sums, over the 2-paths between two members, the products of the steps' weights."""

    def __init__(self, moment: Moment) -> None:
        snapshot, links = moment.snapshot, moment.links
        self._graph = snapshot.adjacency
        self._longest_row = _longest_row(snapshot.adjacency.degrees)
        self._is_mutual = moment.task.pairs is PairKind.CORE
        weights = _link_weights(moment)
        self.traits = _following_traits(moment) if "following" in weights and not self._is_mutual else {}
        self._to_all, self._to_members = self._steps(moment, weights)

        kinds = {"rarity", "blend", *weights}
        self._votes = [vote for vote in VOTES if {vote.likeness.split("_")[-1], vote.weight} <= kinds]
        names = list(dict.fromkeys(vote.weight for vote in self._votes))
        self._kinds = np.array([(LIKENESSES.index(v.likeness), v.power, names.index(v.weight)) for v in self._votes])
        inner = snapshot.within_core
        forward, backward = (inner, inner) if self._is_mutual else (~inner, np.zeros(len(links), bool))
        voters, voted, link = _entries(moment, forward, backward)
        by_entry = np.array([weights[name][link] for name in names])
        self._ballots = self._rows(voters, voted, by_entry, weights["presence"][link])

    def _steps(self, moment: Moment, weights: dict[str, Floats]) -> tuple[RowArrays, RowArrays]:
        """The first step of a 2-path between members, and the second."""
        members, middles, link = _entries(moment, moment.is_evidence[moment.links.target], moment.snapshot.within_core)
        steps = np.zeros((WEIGHTINGS, len(members)), np.float32)
        rarity = np.maximum(np.bincount(middles), 1).astype(np.float32) ** -0.5
        for row, kind in zip(steps, KINDS, strict=True):
            if kind == "rarity" or kind in weights:
                row[:] = rarity[middles] if kind == "rarity" else weights[kind][link]
                if kind != "following":
                    row /= np.sqrt(np.bincount(members, np.square(row)) + TINY).astype(np.float32)[members]
        presence = weights["presence"][link]
        to_all = self._rows(members, middles, steps, presence)
        if "leading" in weights:
            steps[KINDS.index("following")] = weights["leading"][link] / (moment.prominence + UNFOLLOWED_LINKS)[members]
        return to_all, self._rows(middles, members, steps, presence)

    def _rows(self, nodes: Ints, neighbours: Ints, by_entry: Floats, presence: Floats) -> RowArrays:
        """The entries by node. A row that is too long keeps those of the highest presence."""
        lengths = np.bincount(nodes, minlength=self._graph.nodes)
        is_long = lengths > self._longest_row
        kept = ~is_long[nodes]
        contested = np.flatnonzero(~kept)
        falling = np.iinfo(np.int32).max - presence[contested].view(np.int32)  # a float's bits rise with it
        in_order = contested[np.argsort(ordered_keys(nodes[contested], falling), kind="stable")]
        kept[in_order[places_in_runs(lengths[is_long]) < self._longest_row]] = True

        starts = offsets_of(np.minimum(lengths, self._longest_row)).astype(np.int32)
        entries = np.flatnonzero(kept)[stable_order(nodes[kept])]
        weights = np.empty((len(entries), len(by_entry)), np.float32)
        for column, values in zip(weights.T, by_entry, strict=True):  # all at once would take twice the memory
            column[:] = values[entries]
        return starts, neighbours[entries].astype(np.int32, copy=False), weights

    def peers(self, members: Ints) -> tuple[Ints, Floats]:
        """A row of peers for each member, filled up with -1, and each of their `LIKENESSES`."""
        peers = np.full((len(members), PEERS), -1, np.int32)
        likeness = np.zeros((len(members), len(LIKENESSES), PEERS), np.float32)
        most_met = self._graph.core + 1
        find_peers(
            members, self._to_all, self._to_members,
            np.zeros(most_met - 1, np.int32), np.empty(most_met, np.int32),
            np.zeros((most_met, 2 * WEIGHTINGS), np.float32), np.zeros(most_met, np.float32),
            np.empty(most_met, np.int64), peers, likeness,
        )  # fmt: skip
        return peers, likeness

    def nominees(self, members: Ints, sizes: Ints, popular: Ints, popularity: Floats) -> tuple[Ints, Floats]:
        """The keys and merits of so many unlinked outsiders for each member, by the first vote and popularity."""
        graph, most_met = self._graph, len(popular) + 1
        keys, merits = np.empty(sizes.sum(), np.int64), np.empty(sizes.sum(), np.float32)
        count = nominate(
            members, sizes, graph.indptr, graph.indices, self._ballots, *self.peers(members), popular, popularity,
            np.zeros(graph.nodes, np.int32), np.empty(most_met, np.int32), np.zeros(most_met, np.float32),
            np.empty(most_met, np.int64), keys, merits,
        )  # fmt: skip
        order = np.argsort(keys[:count])
        return keys[order], merits[order]

    def columns(self, first: Ints, second: Ints) -> Columns:
        names = [f"log_votes_for_{vote.weight}_by_{vote.likeness}^{vote.power}" for vote in self._votes]
        if not self._is_mutual:
            return dict(zip(map(rising, names), self._tallies(first, second), strict=True))
        keys = ordered_keys(np.concatenate([first, second]), np.concatenate([second, first]))
        order = np.argsort(keys)
        both_ways = np.empty((len(names), len(keys)), np.float32)
        both_ways[:, order] = self._tallies(*key_pairs(keys[order]))
        forward, backward = np.split(both_ways, 2, axis=1)
        features = [rising(f"{bound}_{name}") for bound in ("min", "max") for name in names]
        return dict(zip(features, [*np.minimum(forward, backward), *np.maximum(forward, backward)], strict=True))

    def _tallies(self, members: Ints, voted: Ints) -> Floats:
        """The logarithm of each kind of vote, as a share of all that were cast."""
        starts = np.flatnonzero(run_starts(members))
        offsets = np.append(starts, len(members))
        tallies = np.zeros((len(members), len(self._kinds)), np.float32)
        turnout = np.full((len(starts), len(self._kinds)), TINY, np.float32)
        tally(
            offsets, voted, self._ballots, *self.peers(members[starts]), self._kinds,
            np.zeros(self._graph.nodes, np.int32), np.empty((len(self._kinds), PEERS), np.float32), tallies, turnout,
        )  # fmt: skip
        shares = tallies / np.repeat(turnout, np.diff(offsets), axis=0)
        return np.log(shares.T + LEAST_SHARE, order="C")


def _entries(moment: Moment, forward: Mask, backward: Mask) -> tuple[Ints, Ints, Ints]:
    """The two ends and the number of these links from source to target, and of those from target to source."""
    source, target = moment.links.source, moment.links.target
    link = np.concatenate([np.flatnonzero(forward), np.flatnonzero(backward)]).astype(np.int32)
    return (
        np.concatenate([source[forward], target[backward]]),
        np.concatenate([target[forward], source[backward]]),
        link,
    )


def _longest_row(degrees: Array) -> int:
    most_paths = max(FEWEST_PATHS, PATHS_FOR_A_LINK * degrees.sum() // 2)
    longest = int(degrees.max())
    while degrees @ np.minimum(degrees, longest) > most_paths:
        longest = longest * 3 // 4
    return longest


def _link_weights(moment: Moment) -> dict[str, Floats]:
    weights = {
        "presence": moment.presence,
        "standing": moment.presence**0.25,  # old links must count too in choosing a shortlist
        "share": 1 / np.maximum(moment.degrees[moment.links.source], 1),
    }
    if moment.snapshot.timed:
        weights |= moment.strengths
    if moment.task.forecast:
        ages, outsiders = moment.link_ages, moment.links.target
        oldest, newest = moment.node_ages[outsiders], moment.least_by_node(ages, np.inf)[outsiders]
        is_contested = ~moment.snapshot.within_core & (newest < oldest)
        weights["newness"] = decayed(ages, LIFETIMES["medium"])
        weights["following"] = _follows(moment) * decayed(ages, 1.5) / np.sqrt(moment.degrees[outsiders])
        # 1 for the first of an outsider's links, and 0 for the last.
        weights["leading"] = np.divide(ages - newest, oldest - newest, out=np.zeros(len(ages)), where=is_contested)
    return {name: values.astype(np.float32, copy=False) for name, values in weights.items()}


def _follows(moment: Moment) -> Mask:
    """Which links are to an outsider who already had a member. Only such a link can be a hit."""
    follows: Mask = ~moment.snapshot.within_core & (moment.link_ages < moment.node_ages[moment.links.target])
    return follows


def _following_traits(moment: Moment) -> Columns:
    follows = _follows(moment)
    return {
        rising(f"log_following_links_{speed}"): np.log(
            moment.sum_by_node(follows * decayed(moment.link_ages, LIFETIMES[speed])) + 0.3
        )
        for speed in ("medium", "slow")
    }
