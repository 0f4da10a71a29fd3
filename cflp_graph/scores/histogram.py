"""Make a histogram of all the candidates' scores, without holding the scores."""

from dataclasses import dataclass

import numpy as np

from .. import workers
from ..data.arrays import Floats, Ints, Mask, key_pairs
from .bins import Lookup, ScoreBins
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


def score_histogram(scorer: Scorer, score_bins: ScoreBins, seen: Mask) -> ScoreHistogram:
    """Score every candidate, block by block. `seen` marks the nodes that have a training link."""
    if isinstance(scorer, Graded):
        return _histogram_by_class(scorer, score_bins, seen)
    counts = np.zeros((len(score_bins), 2), np.int64)
    total = squares = 0.0
    shared = (scorer, len(score_bins), score_bins.lookup, seen)
    blocks = workers.each(_count_block, shared, scorer.blocks, "Scoring pairs", threads=scorer.threads)
    for block_counts, block_total, block_squares in blocks:
        counts += block_counts
        total += block_total
        squares += block_squares
    return with_unlisted(scorer, score_bins, seen, counts, total, squares)


def with_unlisted(
    scorer: Scorer, score_bins: ScoreBins, seen: Mask, counts: Ints, total: float, squares: float
) -> ScoreHistogram:
    """The listed candidates' `counts` and sums, plus those that no batch listed, which all have one score."""
    every = counts[:, 0] + counts[:, 1]
    both_seen = counts[:, 1].copy()
    unlisted = scorer.candidates.count - int(every.sum())
    their_bin = score_bins.of(scorer.unlisted_score)
    every[their_bin] += unlisted
    both_seen[their_bin] += scorer.candidates.count_among(seen) - both_seen.sum()
    total += unlisted * scorer.unlisted_score
    squares += unlisted * scorer.unlisted_score**2
    return ScoreHistogram(every, both_seen, total, squares)


def _count_block(shared: tuple[Scorer, int, Lookup, Mask], block: tuple[int, int]) -> tuple[Ints, float, float]:
    """For each bin, the pairs with an unseen end and those without. Then the sums of the scores and their squares."""
    scorer, bin_count, lookup, seen = shared
    counts = np.zeros(2 * bin_count, np.int64)
    total = squares = 0.0
    for first, second, scores in scorer.batches(*block):
        batch_total, batch_squares = count_bins(first, second, scores, scores.view(np.int64), seen, *lookup, counts)
        total += batch_total
        squares += batch_squares
    return counts.reshape(-1, 2), total, squares


def _histogram_by_class(scorer: Graded, score_bins: ScoreBins, seen: Mask) -> ScoreHistogram:
    """Count the exceptions one by one, and the other candidates a class at a time."""
    classes = scorer.classes
    counts = np.zeros((len(score_bins), 2), np.int64)
    in_cells = np.zeros((2, *classes.table.shape), np.int64)
    sums = np.zeros(2)
    shared = (scorer, len(score_bins), score_bins.lookup, seen)
    for block_counts, block_cells, block_sums in workers.each(
        _count_exceptions, shared, scorer.exception_blocks, "Scoring pairs"
    ):
        counts += block_counts
        in_cells += block_cells
        sums += block_sums
    links = classes.count(*key_pairs(scorer.task.known_keys(scorer.snapshot)))
    ordinary = classes.sizes(np.ones(classes.core, bool)) - links - in_cells.sum(axis=0)
    unseen = classes.sizes(~seen[: classes.core]) - in_cells[0]
    every = counts.sum(axis=1)
    both_seen = counts[:, 1].copy()
    bins = score_bins.of(classes.table)
    np.add.at(every, bins, ordinary)
    np.add.at(both_seen, bins, ordinary - unseen)
    total = sums[0] + np.sum(ordinary * classes.table)
    squares = sums[1] + np.sum(ordinary * classes.table**2)
    return ScoreHistogram(every, both_seen, float(total), float(squares))


def _count_exceptions(shared: tuple[Graded, int, Lookup, Mask], block: tuple[int, int]) -> tuple[Ints, Ints, Floats]:
    """Those of unseen members and those of seen ones, by bin and by cell of the table. Then the two sums."""
    scorer, bin_count, lookup, seen = shared
    counts = np.zeros(2 * bin_count, np.int64)
    members, outsiders, scores = scorer.exceptions(*block)
    sums = count_bins(members, outsiders, scores, scores.view(np.int64), seen, *lookup, counts)
    in_cells = [scorer.classes.count(members[which], outsiders[which]) for which in (~seen[members], seen[members])]
    return counts.reshape(-1, 2), np.array(in_cells), np.array(sums)
