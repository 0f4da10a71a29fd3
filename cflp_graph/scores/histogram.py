"""Make a histogram of all the candidates' scores, without holding the scores."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from .. import workers
from ..data.arrays import Array, Floats, Ints, Mask, key_pairs
from ..splits.candidates import Block
from .bins import Lookup, ScoreBins
from .graded import ClassScores, Graded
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
    return _with_the_rest(scorer, score_bins, seen, counts), counts.by_member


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


def _with_the_rest(scorer: Scorer, score_bins: ScoreBins, seen: Mask, counts: _Counts) -> ScoreHistogram:
    """The candidates that were not scored one by one are counted a class at a time, or else all have one score."""
    both_seen = counts.in_bins[:, 1].copy()
    every = counts.in_bins[:, 0] + both_seen
    if isinstance(scorer, Graded):
        classes = scorer.classes
        scores = classes.table
        links = classes.count(*key_pairs(scorer.task.known_keys(scorer.snapshot)))
        rest = classes.sizes(np.ones(classes.core, bool)) - links - counts.in_cells.sum(axis=0)
        seen_rest = rest - (classes.sizes(~seen[: classes.core]) - counts.in_cells[0])
    else:
        scores = np.array([scorer.unlisted_score])
        rest = np.array([scorer.candidates.count - every.sum()])
        seen_rest = np.array([scorer.candidates.count_among(seen) - both_seen.sum()])
    bins = score_bins.of(scores)
    np.add.at(every, bins, rest)
    np.add.at(both_seen, bins, seen_rest)
    total = counts.sums[0] + np.sum(rest * scores)
    squares = counts.sums[1] + np.sum(rest * scores**2)
    return ScoreHistogram(every, both_seen, float(total), float(squares))
