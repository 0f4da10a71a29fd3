"""Make a histogram of all the candidates' scores, without holding the scores."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from .. import workers
from ..data.arrays import Array, Floats, Ints, Mask, key_pairs
from ..splits.candidates import Block
from .bins import Lookup, ScoreBins
from .graded import Graded
from .kernels.bins import count_bins
from .scorer import Batch, Scorer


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
    by_member: Ints
    """The counts in the members' own bins, if there are any, of the pairs that were scored one by one."""


class MemberBins(Protocol):
    """Each member's own bins, which can be filled in the same pass."""

    edges: Floats

    def add(self, counts: Ints, members: Array, scores: Floats, weights: Ints | int = 1) -> None: ...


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
        seen_rest = np.array([scorer.candidates.count_among(seen) - counts.in_bins[:, 1].sum()])
    both_seen = counts.in_bins[:, 1].copy()
    every = counts.in_bins[:, 0] + both_seen
    bins = score_bins.of(scores)
    np.add.at(every, bins, rest)
    np.add.at(both_seen, bins, seen_rest)
    total = counts.sums[0] + np.sum(rest * scores)
    squares = counts.sums[1] + np.sum(rest * scores**2)
    return ScoreHistogram(every, both_seen, float(total), float(squares), counts.by_member)


class _Counts(NamedTuple):
    """Of the pairs that are scored one by one."""

    in_bins: Ints
    """For each bin, the pairs with an unseen end and those without."""
    sums: Floats
    """Of the scores, and of their squares."""
    by_member: Ints

    def update(self, operation: np.ufunc, other: "_Counts") -> None:
        for own, more in zip(self, other, strict=True):
            operation(own, more, out=own)


@dataclass(frozen=True)
class _Counter:
    scorer: Scorer
    bin_count: int
    lookup: Lookup
    seen: Mask
    member_bins: MemberBins | None

    def of_block(self, block: Block) -> _Counts:
        if not isinstance(self.scorer, Graded):
            return self.count(self.scorer.batches(*block))
        members, outsiders, scores = self.scorer.exceptions(*block)
        counts = self.count([(members, outsiders, scores)])
        counts.update(np.subtract, self.count([(members, outsiders, self.scorer.classes.pairs(members, outsiders))]))
        return counts

    def count(self, batches: Iterable[Batch]) -> _Counts:
        in_bins, sums = np.zeros((self.bin_count, 2), np.int64), np.zeros(2)
        by_member = np.zeros(0 if self.member_bins is None else len(self.member_bins.edges), np.int64)
        for first, second, scores in batches:
            sums += count_bins(first, second, scores, scores.view(np.int64), self.seen, *self.lookup, in_bins.ravel())
            if self.member_bins is not None:
                self.member_bins.add(by_member, first, scores)
                self.member_bins.add(by_member, second, scores)
        return _Counts(in_bins, sums, by_member)
