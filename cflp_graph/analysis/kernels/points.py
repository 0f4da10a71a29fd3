"""Score the pairs at many prefixes in one walk over the 2-paths."""

from ...data.adjacency import Rows
from ...data.arrays import Array, Floats, Ints
from ...data.kernels import compiled, index
from ...scores.bins import Lookup
from ...scores.kernels.bins import bin_of
from ...scores.kernels.formulas import OVERLAP, neighbourhood_score
from ...scores.kernels.walks import gather


@compiled
def score_at_points(
    rows: Rows,
    degrees: Ints,
    weight_of: Floats,
    formula: int,
    row: int,
    stop: int,
    enough: int,
    places: Ints,
    ends: Array,
    middles: Array,
    common: Floats,
    scores: Floats,
) -> tuple[int, int]:
    """As `score_rows`, with a row of `scores` for each column of `degrees`.

    The first row of `common` holds the current middle node's weights. `places` is zero before and after:
    within a row it holds each end's row of `common`, or −1 for a linked end.
    """
    indptr, indices, core_ends, runs = rows
    listed = 0
    points = index(degrees.shape[1])
    while row < stop and listed < enough:
        paths = gather(indices, runs, indptr[row], indptr[row + 1], ends, middles)
        count = 0
        for at in range(indptr[row], core_ends[row]):
            places[indices[at]] = -1
        for path in range(index(paths)):
            v = ends[path]
            own = places[v]
            if path == 0 or middles[path] != middles[path - index(1)]:
                for point in range(points):
                    common[0, point] = weight_of[index(degrees[middles[path], point])]
            if own == 0:  # the first path to this end
                ends[index(count)] = v
                count += 1
                places[v] = count
                for point in range(points):
                    common[index(count), point] = common[0, point]
            elif own > 0:
                for point in range(points):
                    common[index(own), point] += common[0, point]
        for place in range(count):
            v = ends[place]
            places[v] = 0
            for point in range(points):
                score = common[index(place + 1), point]
                if formula != OVERLAP:
                    left = float(degrees[index(row), point])
                    right = float(degrees[v, point])
                    score = neighbourhood_score(formula, score, left, right)
                scores[point, index(listed + place)] = score
        for at in range(indptr[row], core_ends[row]):
            places[indices[at]] = 0
        row += 1
        listed += count
    return row, listed


@compiled
def add_losses(scores: Floats, bits: Ints, count: int, lookup: Lookup, losses: Floats, totals: Floats) -> None:
    """Add to `totals` the `losses` at the scores' bins, the scores, and their squares."""
    lost = total = squares = loss = 0.0
    for pair in range(index(count)):
        if pair == 0 or bits[pair] != bits[pair - index(1)]:  # pairs through one middle node often score alike
            loss = losses[index(bin_of(scores[pair], bits[pair], lookup))]
        lost += loss
        total += scores[pair]
        squares += scores[pair] * scores[pair]
    totals[0] += lost
    totals[1] += total
    totals[2] += squares
