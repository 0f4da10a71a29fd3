"""Place scores among sorted edges in nearly constant time."""

import numpy as np

from ...data.arrays import Array, Floats, Ints, Mask
from ...data.kernels import compiled, index, inlined
from ..bins import Lookup


@inlined
def bin_of(score: float, bits: int, lookup: Lookup) -> int:
    """How many edges are at most `score`. The bits of a positive float rise with it, and index `guide`."""
    edges, guide, base, shift = lookup
    bucket = min((max(bits, base) - base) >> shift, len(guide) - 2)
    low = guide[index(bucket)]
    high = guide[index(bucket + 1)]
    while high - low > 2:
        middle = (low + high) >> 1
        if edges[index(middle)] <= score:
            low = middle + 1
        else:
            high = middle
    # The last two edges are compared without a branch. Two infinities end the edges, so both exist.
    return int(low + (edges[index(low)] <= score) + (edges[index(low + 1)] <= score))


@compiled
def count_bins(
    firsts: Ints, seconds: Ints, scores: Floats, bits: Ints, seen: Mask, lookup: Lookup, counts: Ints
) -> tuple[float, float]:
    """Count each pair under its bin and whether both ends are seen. Gives the sum of scores and of squares."""
    total = squares = 0.0
    for pair in range(index(len(scores))):
        score = scores[pair]
        score_bin = bin_of(score, bits[pair], lookup)
        both_seen = seen[index(firsts[pair])] & seen[index(seconds[pair])]
        counts[index(2 * score_bin + both_seen)] += 1
        total += score
        squares += score * score
    return total, squares


@compiled
def count_for_members(members: Array, scores: Floats, weights: Ints, indptr: Ints, edges: Floats, counts: Ints) -> None:
    """Add each score's weight at the first of its member's edges that is above it. One weight may serve for all."""
    for pair in range(len(scores)):
        low = indptr[index(members[pair])]
        high = indptr[index(members[pair] + 1)] - 1
        if high < low:
            continue
        place = low + np.searchsorted(edges[low:high], scores[pair], side="right")
        counts[index(place)] += weights[index(min(pair, len(weights) - 1))]
