"""Walk the 2-paths between core nodes. Rows are sorted, so a node's core neighbours come first.

The callers allocate every array, which keeps compilation short.
"""

from ...data.arrays import Array, Floats, Ints, Mask
from ...data.kernels import compiled, index, inlined
from .formulas import OVERLAP, neighbourhood_score


@compiled
def scatter(source: Ints, target: Ints, cursor: Ints, indices: Ints) -> None:
    """Fill the rows that start at `cursor`. Links in order give rows in order."""
    for link in range(len(source)):
        u, v = source[link], target[link]
        indices[cursor[u]] = v
        indices[cursor[v]] = u
        cursor[u] += 1
        cursor[v] += 1


@compiled
def select(indptr: Ints, indices: Ints, kept: Ints, numbers: Ints, cursor: Ints, selected: Ints) -> None:
    """Fill the rows of the subgraph on `kept`, renumbered in that order."""
    for new in range(len(kept)):
        for at in range(indptr[kept[new]], indptr[kept[new] + 1]):
            other = numbers[indices[at]]
            if other >= 0:
                selected[cursor[other]] = new
                cursor[other] += 1


@compiled
def survey(indptr: Ints, indices: Ints, cursor: Ints, core_ends: Ints, runs: Array, paths: Ints) -> None:
    """Where each row's core neighbours end, and each core node's 2-paths to later ones, listed and counted.

    For the entry of core node u that names z, `runs` gets the stretch of z's row that follows u.
    """
    for z in range(len(core_ends)):
        end = indptr[z]
        while end < indptr[z + 1] and indices[end] < len(paths):
            end += 1
        core_ends[z] = end
        for at in range(indptr[z], end):
            u = indices[at]
            runs[cursor[u], 0], runs[cursor[u], 1] = at + 1, end
            cursor[u] += 1
            paths[u] += end - at - 1


@inlined
def gather(indices: Ints, runs: Array, start: int, stop: int, ends: Array, middles: Array) -> int:
    """List the 2-paths that open with these entries of a row.

    Copying first, and looking the ends up afterwards, lets the processor wait for many rows at once.
    """
    count = 0
    for at in range(index(start), index(stop)):
        for member in range(index(runs[at, 0]), index(runs[at, 1])):
            ends[index(count)], middles[index(count)] = indices[member], indices[at]
            count += 1
    return count


@compiled
def score_rows(
    indptr: Ints,
    indices: Ints,
    core_ends: Ints,
    runs: Array,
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
            common[index(indices[at])] = -1
        end, floor = count, -0.5 if everywhere else 0.0
        for place in range(index(listed)):
            firsts[index(end)], seconds[index(end)], scores[index(end)] = row, ends[place], common[ends[place]]
            end += common[ends[place]] > floor
            common[ends[place]] = 0
        for at in range(index(indptr[row]), index(core_ends[row])):
            common[index(indices[at])] = 0
        row, count = row + 1, end
    for place in range(index(count if formula != OVERLAP else 0)):
        left, right = degrees[index(firsts[place])], degrees[index(seconds[place])]
        scores[place] = neighbourhood_score(formula, scores[place], left, right)
    return row, count


@compiled
def intersect(indptr: Ints, indices: Ints, larger: Ints, smaller: Ints, marked: Mask, ends: Ints, found: Ints) -> None:
    """List each pair's common neighbours. Pairs come grouped by the end of larger degree."""
    count = 0
    for pair in range(len(larger)):
        u, v = larger[pair], smaller[pair]
        if pair == 0 or larger[pair - 1] != u:
            for at in range(indptr[u], indptr[u + 1]):
                marked[indices[at]] = True
        for at in range(index(indptr[v]), index(indptr[v + 1])):
            found[index(count)] = indices[at]
            count += marked[index(indices[at])]
        ends[pair] = count
        if pair + 1 == len(larger) or larger[pair + 1] != u:
            for at in range(indptr[u], indptr[u + 1]):
                marked[indices[at]] = False
