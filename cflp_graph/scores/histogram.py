"""Make a histogram of all the candidates' scores, without holding the scores."""

from dataclasses import dataclass

import numpy as np

from .. import workers
from ..data.arrays import Ints, Mask
from .bins import Lookup, ScoreBins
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
    counts = np.zeros((len(score_bins), 2), np.int64)
    total = squares = 0.0
    shared = (scorer, len(score_bins), score_bins.lookup, seen)
    blocks = workers.each(_count_block, shared, scorer.blocks, "Scoring pairs", threads=scorer.threads)
    for block_counts, block_total, block_squares in blocks:
        counts += block_counts
        total += block_total
        squares += block_squares
    every = counts[:, 0] + counts[:, 1]
    both_seen = counts[:, 1].copy()

    # The candidates that no batch listed all have one score.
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
