"""Make a histogram of all the candidates' scores, without holding the scores."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import workers
from ..data.arrays import Array, Floats, Ints, Mask, distinct, key_pairs, offsets_of, run_starts
from ..splits.candidates import Block
from ..splits.split import Split
from .bins import Lookup, ScoreBins
from .graded import ClassScores, Graded
from .kernels.bins import count_bins, count_for_members
from .scorer import Batch, Scorer


class ScoreHistogram(NamedTuple):
    """A histogram of the scores of candidates, test links included."""

    in_bins: Ints
    """For each bin, how many have an unseen end, and how many have none."""
    sums: Floats
    """Of the scores, and of their squares."""
    by_member: Ints
    """The counts in the members' own bins, if there are any, of the pairs that were scored one by one."""

    @property
    def every(self) -> Ints:
        return self.in_bins[:, 0] + self.seen

    @property
    def seen(self) -> Ints:
        return self.in_bins[:, 1]

    def update(self, operation: np.ufunc, other: "ScoreHistogram") -> None:
        for own, more in zip(self, other, strict=True):
            operation(own, more, out=own)


class MemberBins:
    """A histogram's bins for each member who has a test link: around those links' scores, and up to infinity."""

    def __init__(self, split: Split, score_bins: ScoreBins, test_bins: Ints, nodes: int) -> None:
        ends = np.concatenate(split.test)
        is_member = ends < split.train.core
        self._members = ends[is_member].astype(np.int64)
        self._links = np.tile(np.arange(len(test_bins)), 2)[is_member]
        size = len(score_bins)
        own = self._members * size + test_bins[self._links]
        last = self._members * size + size - 1
        keys = distinct(np.concatenate([own - 1, own, last]))
        self._owners, upper = np.divmod(keys, size)
        self.edges: Floats = np.append(score_bins.edges, np.inf)[upper]
        """The upper edge of each bin."""
        self._indptr = offsets_of(np.bincount(self._owners, minlength=nodes))
        """Where each node's edges start."""
        self._places = np.searchsorted(keys, own)
        """The bin of each core end of a test link."""

    def add(self, counts: Ints, members: Array, scores: Floats, weights: Ints | int = 1) -> None:
        weights = np.atleast_1d(weights).astype(np.int64)
        count_for_members(members.astype(np.int32, copy=False), scores, weights, self._indptr, self.edges, counts)

    def ranks(self, scorer: Scorer, listed: Ints) -> tuple[Ints, Ints, Ints]:
        """From a histogram's `by_member`: each core end's test link, and its negatives above that and tied."""
        rest = self._by_class(scorer.classes) if isinstance(scorer, Graded) else self._unlisted(scorer, listed)
        negatives = np.maximum(listed + rest - np.bincount(self._places, minlength=len(listed)), 0)
        before = offsets_of(negatives)
        above = before[self._indptr[self._members + 1]] - before[self._places + 1]
        return self._links, above, negatives[self._places]

    def _unlisted(self, scorer: Scorer, listed: Ints) -> Ints:
        """The candidates that no batch listed all have one score."""
        core, counts = scorer.snapshot.core, np.zeros_like(listed)
        by_member = np.diff(offsets_of(listed)[self._indptr[: core + 1]])
        unlisted = scorer.candidates.counts_by_member(np.ones(scorer.snapshot.nodes, bool)) - by_member
        self.add(counts, np.arange(core), np.full(core, scorer.unlisted_score), unlisted)
        return counts

    def _by_class(self, classes: ClassScores) -> Ints:
        """Every outsider, where its class puts it."""
        lower = offsets_of(classes.outsider_sizes)
        below = np.zeros(len(self.edges), np.int64)
        member_classes = classes.of_node[self._owners]
        for member_class, places in pd.Series(member_classes).groupby(member_classes).indices.items():
            below[places] = lower[np.searchsorted(classes.table[member_class], self.edges[places])]
        return np.where(run_starts(self._owners), below, np.diff(below, prepend=0))


def score_histogram(
    scorer: Scorer, score_bins: ScoreBins, seen: Mask, member_bins: MemberBins | None = None
) -> ScoreHistogram:
    """Score every candidate, block by block. `seen` marks the nodes that have a training link.

    Those that no block lists all have one score. For a `Graded` scorer, every member and outsider are counted by
    class, and the links and the exceptions are then taken off where their classes put them.
    """
    counter = _Counter(scorer, len(score_bins), score_bins.lookup, seen, member_bins)
    counts = counter.count([])
    blocks = scorer.exception_blocks if isinstance(scorer, Graded) else scorer.blocks
    for part in workers.each(_Counter.of_block, counter, blocks, "Scoring pairs", threads=scorer.threads):
        counts.update(np.add, part)
    if isinstance(scorer, Graded):
        classes, links = scorer.classes, key_pairs(scorer.task.known_keys(scorer.snapshot))
        counts.update(np.subtract, counter.count([(*links, classes.pairs(*links))]))
        scores = classes.table
        rest, seen_rest = classes.sizes(np.ones(classes.core, bool)), classes.sizes(seen[: classes.core])
    else:
        scores = np.array([scorer.unlisted_score])
        rest = np.array([scorer.candidates.count - counts.in_bins.sum()])
        seen_rest = np.array([scorer.candidates.count_among(seen) - counts.seen.sum()])
    bins = score_bins.of(scores)
    np.add.at(counts.in_bins[:, 0], bins, rest - seen_rest)
    np.add.at(counts.in_bins[:, 1], bins, seen_rest)
    counts.sums[:] += np.sum(rest * scores), np.sum(rest * scores**2)
    return counts


@dataclass(frozen=True)
class _Counter:
    scorer: Scorer
    bin_count: int
    lookup: Lookup
    seen: Mask
    member_bins: MemberBins | None

    def of_block(self, block: Block) -> ScoreHistogram:
        if not isinstance(self.scorer, Graded):
            return self.count(self.scorer.batches(*block))
        members, outsiders, scores = self.scorer.exceptions(*block)
        counts = self.count([(members, outsiders, scores)])
        counts.update(np.subtract, self.count([(members, outsiders, self.scorer.classes.pairs(members, outsiders))]))
        return counts

    def count(self, batches: Iterable[Batch]) -> ScoreHistogram:
        in_bins, sums = np.zeros((self.bin_count, 2), np.int64), np.zeros(2)
        by_member = np.zeros(0 if self.member_bins is None else len(self.member_bins.edges), np.int64)
        for first, second, scores in batches:
            sums += count_bins(first, second, scores, scores.view(np.int64), self.seen, self.lookup, in_bins.ravel())
            if self.member_bins is not None:
                self.member_bins.add(by_member, first, scores)
                self.member_bins.add(by_member, second, scores)
        return ScoreHistogram(in_bins, sums, by_member)
