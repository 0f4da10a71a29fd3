"""Place scores among each member's own edges."""

from ...data.arrays import Array, Floats, Ints
from ...data.kernels import compiled, index


@compiled
def count_for_members(members: Array, scores: Floats, weights: Ints, indptr: Ints, edges: Floats, counts: Ints) -> None:
    """Add each score's weight at the first of its member's edges that is above it. One weight may serve for all."""
    for pair in range(len(scores)):
        low = indptr[index(members[pair])]
        high = indptr[index(members[pair] + 1)] - 1
        if high < low:
            continue
        score = scores[pair]
        while low < high:
            middle = (low + high) >> 1
            if edges[index(middle)] <= score:
                low = middle + 1
            else:
                high = middle
        counts[index(low)] += weights[index(min(pair, len(weights) - 1))]
