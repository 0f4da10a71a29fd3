"""Count all the candidates by the slot of their score, without holding the scores."""

from dataclasses import dataclass

import numpy as np

from .. import workers
from ..data.arrays import Floats, Ints, Mask
from .kernels.slots import count_slots
from .scorer import Scorer
from .slots import Slots


@dataclass(frozen=True)
class Census:
    """Candidates by slot: all of them, and those whose ends are both seen."""

    every: Ints
    seen: Ints
    total: float
    squares: float


def census(scorer: Scorer, slots: Slots, seen: Mask) -> Census:
    counts, total, squares = np.zeros(2 * len(slots), np.int64), 0.0, 0.0
    shared = (scorer, slots.lookup, seen)
    for part in workers.each(_count_block, shared, scorer.blocks, "Scoring pairs", threads=scorer.threads):
        counts += part[0]
        total, squares = total + part[1], squares + part[2]
    every, both_seen = counts[::2] + counts[1::2], counts[1::2].copy()
    unlisted = scorer.candidates.count - int(every.sum())
    both_seen[slots.of(scorer.rest)] += scorer.candidates.count_among(seen) - both_seen.sum()
    every[slots.of(scorer.rest)] += unlisted
    return Census(every, both_seen, total + unlisted * scorer.rest, squares + unlisted * scorer.rest**2)


def _count_block(
    shared: tuple[Scorer, tuple[Floats, Ints, int, int], Mask], block: tuple[int, int]
) -> tuple[Ints, float, float]:
    scorer, lookup, seen = shared
    counts, total, squares = np.zeros(2 * (len(lookup[0]) - 1), np.int64), 0.0, 0.0
    for first, second, scores in scorer.batches(*block):
        sums = count_slots(first, second, scores, scores.view(np.int64), seen, *lookup, counts)
        total, squares = total + sums[0], squares + sums[1]
    return counts, total, squares
