"""Every member's best candidates, from one pass over them all."""

from typing import NamedTuple

import numpy as np

from .. import limits, workers
from ..data.arrays import Array, Floats, Ints, Mask, is_among, offsets_of, ordered_keys, places_in_runs
from ..scores.scorer import Scorer
from ..splits.candidates import Block, Candidates, UnlinkedPairs
from .kernels.heaps import offer, sort_heaps
from .top import loosened

MOST_PIECES = 16
"""Each piece of work fills heaps of its own, so there are few."""


class Owned(NamedTuple):
    """Pairs with their scores, each in the list of its owner."""

    owners: Ints
    partners: Ints
    scores: Floats


class _Heaps:
    """The best partners so far of each member, who has room for as many as `lengths` says."""

    def __init__(self, lengths: Ints, nodes: int) -> None:
        self._starts = offsets_of(lengths)
        self._sizes = np.zeros(len(lengths), np.int64)
        self._partners = np.empty(self._starts[-1], np.int32)
        self._scores = np.empty(self._starts[-1])
        self.floors = np.full(nodes, np.inf)
        self.floors[np.flatnonzero(lengths)] = -np.inf

    def offer(self, owners: Array, partners: Array, scores: Array) -> None:
        offer(
            np.ascontiguousarray(owners, np.int32),
            np.ascontiguousarray(partners, np.int32),
            np.ascontiguousarray(scores, float),
            self.floors, self._starts, self._sizes, self._partners, self._scores,
        )  # fmt: skip

    def held(self) -> Owned:
        owners = np.repeat(np.arange(len(self._sizes), dtype=np.int32), self._sizes)
        places = self._starts[owners] + places_in_runs(self._sizes)
        return Owned(owners, self._partners[places], self._scores[places])

    def into_lists(self) -> Owned:
        sort_heaps(self._starts, self._sizes, self._partners, self._scores)
        return self.held()


def list_lengths(candidates: Candidates, count: int, allowed: Mask) -> Ints:
    """How long each member's list will be. Refuses too many rows."""
    lengths: Ints = np.minimum(candidates.counts_by_member(allowed), min(count, len(allowed)))
    limits.PREDICTIONS.check(lengths.sum(), f"The list for --per-node {count}")
    return lengths


def top_per_member(scorer: Scorer, count: int, allowed: Mask) -> Owned:
    """Each member's `count` best candidates with both ends `allowed`, by member and then the best first."""
    lengths = list_lengths(scorer.candidates, count, allowed)
    scorer = scorer.contenders(count, allowed, per_member=True)
    blocks = scorer.blocks
    pieces = [blocks[first::MOST_PIECES] for first in range(min(len(blocks), MOST_PIECES))]
    heaps = _Heaps(lengths, len(allowed))
    listed = 0
    shared = (scorer, lengths, allowed)
    for best, pairs in workers.each(_top_of_piece, shared, pieces, "Ranking pairs", threads=scorer.threads):
        heaps.offer(*best)
        listed += pairs
    if listed < scorer.candidates.count:
        _offer_unlisted(heaps, scorer, lengths, allowed)
    return heaps.into_lists()


def _top_of_piece(shared: tuple[Scorer, Ints, Mask], blocks: list[Block]) -> tuple[Owned, int]:
    """Each member's best in these blocks, and how many pairs the scorer listed there."""
    scorer, lengths, allowed = shared
    heaps = _Heaps(lengths, len(allowed))
    is_filtered = not allowed.all()
    listed = 0
    for block in blocks:
        for first, second, scores in scorer.batches(*block):
            listed += len(first)
            keep = allowed[first] & allowed[second] if is_filtered else slice(None)
            heaps.offer(first[keep], second[keep], scores[keep])
            heaps.offer(second[keep], first[keep], scores[keep])
    return heaps.held(), listed


def _offer_unlisted(heaps: _Heaps, scorer: Scorer, lengths: Ints, allowed: Mask) -> None:
    """The pairs that a scorer leaves out all tie, so only a member's first few by node number can make its list."""
    core, candidates = len(lengths), scorer.candidates
    assert isinstance(candidates, UnlinkedPairs)  # every tie is listed
    totals = candidates.counts_by_member(allowed)
    members = np.flatnonzero(heaps.floors[:core] <= scorer.unlisted_score)
    count = int(lengths.max(initial=0))
    while len(members):
        owners, partners = candidates.first_partners(members, count, allowed)
        scores = scorer.pairs(np.minimum(owners, partners), np.maximum(owners, partners))
        held = heaps.held()
        is_new = ~is_among(ordered_keys(owners, partners), np.sort(ordered_keys(held.owners, held.partners)))
        heaps.offer(owners[is_new], partners[is_new], scores[is_new])
        # Listed pairs can score below unlisted ones. Where they stood among the first, look further.
        good_enough = np.bincount(owners[scores >= loosened(scorer.unlisted_score)], minlength=core)
        tried = np.bincount(owners, minlength=core)
        members = members[((good_enough < lengths) & (tried < totals))[members]]
        count *= 2
