"""Make a histogram of all the candidates' scores, without holding the scores."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .. import workers
from ..data.arrays import Array, Floats, Ints, Mask, key_pairs
from ..splits.candidates import Block
from .bins import Lookup, ScoreBins
from .classes import ClassScores
from .graded import Graded
from .kernels.bins import count_bins
from .scorer import Scorer


@dataclass(frozen=True)
class ScoreHistogram:
    """A histogram of the scores of all the candidates, test links included."""

    every: Ints
    """How many candidates each bin holds."""
    seen: Ints
    """How many of those have both ends seen."""
    total: float
    """The sum of the scores."""
    squares: float
    """The sum of their squares."""


class MemberBins(Protocol):
    """Each member's own bins, which can be filled in the same pass."""

    def empty(self) -> Ints: ...

    def add(self, counts: Ints, members: Array, scores: Floats, weights: Ints | int = 1) -> None: ...


def score_histogram(scorer: Scorer, score_bins: ScoreBins, seen: Mask) -> ScoreHistogram:
    """Score every candidate, block by block. `seen` marks the nodes that have a training link."""
    histogram, _ = histograms(scorer, score_bins, seen, None)
    return histogram


def histograms(
    scorer: Scorer, score_bins: ScoreBins, seen: Mask, member_bins: MemberBins | None
) -> tuple[ScoreHistogram, Ints]:
    """As `score_histogram`, with the counts in `member_bins` of the pairs that are scored one by one.

    For a `Graded` scorer those are the exceptions, each of which is also taken off where its class would put it.
    """
    counter = _Counter(scorer, len(score_bins), score_bins.lookup, seen, member_bins)
    counts = counter.empty()
    blocks = scorer.exception_blocks if isinstance(scorer, Graded) else scorer.blocks
    for part in workers.each(_Counter.count, counter, blocks, "Scoring pairs", threads=scorer.threads):
        counts.add(part)
    if isinstance(scorer, Graded):
        return _with_classes(scorer, score_bins, seen, counts), counts.by_member
    return _with_unlisted(scorer, score_bins, seen, counts), counts.by_member


@dataclass
class _Counts:
    """Of the pairs that are scored one by one."""

    in_bins: Ints
    """For each bin, the pairs with an unseen end and those without."""
    sums: Floats
    """Of the scores, and of their squares."""
    by_member: Ints
    in_cells: Ints
    """Exceptions by cell of the classes' table: those of unseen members, and those of seen ones."""

    def add(self, other: "_Counts") -> None:
        self.in_bins += other.in_bins
        self.sums += other.sums
        self.by_member += other.by_member
        self.in_cells += other.in_cells


@dataclass(frozen=True)
class _Counter:
    scorer: Scorer
    bin_count: int
    lookup: Lookup
    seen: Mask
    member_bins: MemberBins | None

    def empty(self) -> _Counts:
        cells = self.scorer.classes.table.shape if isinstance(self.scorer, Graded) else (0, 0)
        by_member = np.zeros(0, np.int64) if self.member_bins is None else self.member_bins.empty()
        return _Counts(np.zeros((self.bin_count, 2), np.int64), np.zeros(2), by_member, np.zeros((2, *cells), np.int64))

    def count(self, block: Block) -> _Counts:
        scorer, counts = self.scorer, self.empty()
        if isinstance(scorer, Graded):
            members, outsiders, scores = scorer.exceptions(*block)
            self._add(counts, members, outsiders, scores)
            self._take_from_classes(counts, scorer.classes, members, outsiders)
        else:
            for batch in scorer.batches(*block):
                self._add(counts, *batch)
        return counts

    def _add(self, counts: _Counts, first: Array, second: Array, scores: Floats) -> None:
        bits, in_bins = scores.view(np.int64), counts.in_bins.ravel()
        counts.sums += count_bins(first, second, scores, bits, self.seen, *self.lookup, in_bins)
        if self.member_bins is not None:
            self.member_bins.add(counts.by_member, first, scores)
            self.member_bins.add(counts.by_member, second, scores)

    def _take_from_classes(self, counts: _Counts, classes: ClassScores, members: Array, outsiders: Array) -> None:
        is_seen = self.seen[members]
        counts.in_cells += [classes.count(members[which], outsiders[which]) for which in (~is_seen, is_seen)]
        if self.member_bins is not None:
            self.member_bins.add(counts.by_member, members, classes.pairs(members, outsiders), -1)


def _with_unlisted(scorer: Scorer, score_bins: ScoreBins, seen: Mask, counts: _Counts) -> ScoreHistogram:
    """The candidates that no batch listed all have one score."""
    every = counts.in_bins[:, 0] + counts.in_bins[:, 1]
    both_seen = counts.in_bins[:, 1].copy()
    unlisted = scorer.candidates.count - int(every.sum())
    their_bin = score_bins.of(scorer.unlisted_score)
    every[their_bin] += unlisted
    both_seen[their_bin] += scorer.candidates.count_among(seen) - both_seen.sum()
    total = counts.sums[0] + unlisted * scorer.unlisted_score
    squares = counts.sums[1] + unlisted * scorer.unlisted_score**2
    return ScoreHistogram(every, both_seen, float(total), float(squares))


def _with_classes(scorer: Graded, score_bins: ScoreBins, seen: Mask, counts: _Counts) -> ScoreHistogram:
    """The candidates that are no exceptions are counted a class at a time."""
    classes = scorer.classes
    links = classes.count(*key_pairs(scorer.task.known_keys(scorer.snapshot)))
    ordinary = classes.sizes(np.ones(classes.core, bool)) - links - counts.in_cells.sum(axis=0)
    unseen = classes.sizes(~seen[: classes.core]) - counts.in_cells[0]
    every = counts.in_bins.sum(axis=1)
    both_seen = counts.in_bins[:, 1].copy()
    bins = score_bins.of(classes.table)
    np.add.at(every, bins, ordinary)
    np.add.at(both_seen, bins, ordinary - unseen)
    total = counts.sums[0] + np.sum(ordinary * classes.table)
    squares = counts.sums[1] + np.sum(ordinary * classes.table**2)
    return ScoreHistogram(every, both_seen, float(total), float(squares))
