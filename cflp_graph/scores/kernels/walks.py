"""Walk the 2-paths between core nodes. Rows are sorted, so a node's core neighbours come first.

A 2-path runs from a row's node, through a middle node, to a later core node: its end. For the entry `at` of a row,
`indices[runs[at, 0]:runs[at, 1]]` are the ends that it leads to.

The callers allocate every array, which keeps compilation short.
"""

from ...data.adjacency import Rows
from ...data.arrays import Array, Floats, Ints
from ...data.kernels import compiled, index, inlined
from .formulas import OVERLAP, neighbourhood_score


@inlined
def gather(indices: Ints, runs: Array, start: int, stop: int, ends: Array, middles: Array) -> int:
    """List the 2-paths that open with these entries of a row.

    Copying first, and looking the ends up afterwards, lets the processor wait for many rows at once.
    """
    count = 0
    for at in range(index(start), index(stop)):
        for member in range(index(runs[at, 0]), index(runs[at, 1])):
            ends[index(count)] = indices[member]
            middles[index(count)] = indices[at]
            count += 1
    return count


@compiled
def score_rows(
    rows: Rows,
    weights: Floats,
    degrees: Floats,
    formula: int,
    everywhere: bool,
    paths: Ints,
    row: int,
    stop: int,
    enough: int,
    common: Floats,
    ends: Array,
    middles: Array,
    firsts: Ints,
    seconds: Ints,
    scores: Floats,
) -> tuple[int, int]:
    """Score unlinked pairs `u < v` row by row until there are `enough`. Gives the next row and the count.

    Only pairs with a common neighbour are listed, unless `everywhere`. `common` is zero before and after.
    """
    indptr, indices, core_ends, runs = rows
    count = 0
    while row < stop and count < enough:
        if paths[row] == 0 and not everywhere:
            row += 1
            continue
        if everywhere or 2 * paths[row] > len(common) - row:  # so many paths that it pays to look at every later node
            for at in range(index(indptr[row]), index(indptr[row + 1])):
                weight = weights[index(indices[at])]
                for member in range(index(runs[at, 0]), index(runs[at, 1])):
                    common[index(indices[member])] += weight
            listed = len(common) - row - 1
            for place in range(listed):
                ends[index(place)] = row + 1 + place
        else:
            listed = gather(indices, runs, indptr[row], indptr[row + 1], ends, middles)
            for place in range(index(listed)):
                common[ends[place]] += weights[middles[place]]
        for at in range(index(indptr[row]), index(core_ends[row])):
            common[index(indices[at])] = -1  # linked already, so below either floor
        floor = -0.5 if everywhere else 0.0
        end = count
        for place in range(index(listed)):
            firsts[index(end)] = row
            seconds[index(end)] = ends[place]
            scores[index(end)] = common[ends[place]]
            # Writing every pair and keeping some is quicker than a branch that cannot be predicted.
            end += common[ends[place]] > floor
            common[ends[place]] = 0
        for at in range(index(indptr[row]), index(core_ends[row])):
            common[index(indices[at])] = 0
        row += 1
        count = end
    if formula == OVERLAP:
        return row, count
    for place in range(index(count)):
        left = degrees[index(firsts[place])]
        right = degrees[index(seconds[place])]
        scores[place] = neighbourhood_score(formula, scores[place], left, right)
    return row, count
