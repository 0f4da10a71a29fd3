"""Walk the 2-paths between core nodes. Rows are sorted, so a node's core neighbours come first.

The callers allocate every array, which keeps compilation short.
"""

from ...arrays import Floats, Ints, Mask
from . import compiled
from .formulas import neighbourhood_score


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
def survey(indptr: Ints, indices: Ints, core: int, core_ends: Ints, paths: Ints) -> None:
    """Where each row's core neighbours end, and how many 2-paths lead from each core node to later ones."""
    for z in range(len(core_ends)):
        end = indptr[z]
        while end < indptr[z + 1] and indices[end] < core:
            end += 1
        core_ends[z] = end
        for at in range(indptr[z], end):
            paths[indices[at]] += end - at - 1


@compiled
def score_rows(
    indptr: Ints,
    indices: Ints,
    core_ends: Ints,
    weights: Floats,
    degrees: Floats,
    formula: int,
    everywhere: bool,
    row: int,
    stop: int,
    enough: int,
    common: Floats,
    firsts: Ints,
    seconds: Ints,
    scores: Floats,
) -> tuple[int, int]:
    """Score unlinked pairs `u < v` row by row until there are `enough`. Gives the next row and the count.

    Only pairs with a common neighbour are listed, unless `everywhere`. `common` is zero before and after.
    """
    count = 0
    while row < stop and count < enough:
        end = count
        for at in range(indptr[row], core_ends[row]):
            common[indices[at]] = -1e300  # linked: never zero, so never listed
        for at in range(indptr[row], indptr[row + 1]):
            z = indices[at]
            weight, back = weights[z], core_ends[z] - 1
            while indices[back] > row:  # `row` itself is in this row, and stops the walk
                v = indices[back]
                seconds[end] = v
                end += common[v] == 0
                common[v] += weight
                back -= 1
        if everywhere:
            end = count
            for later in range(row + 1, len(common)):
                seconds[end] = later
                end += common[later] >= 0
        for at in range(count, end):
            v = seconds[at]
            firsts[at] = row
            scores[at] = neighbourhood_score(formula, common[v], degrees[row], degrees[v])
            common[v] = 0
        for at in range(indptr[row], core_ends[row]):
            common[indices[at]] = 0
        row, count = row + 1, end
    return row, count


@compiled
def intersect(
    indptr: Ints, indices: Ints, larger: Ints, smaller: Ints, marked: Mask, ends: Ints, found: Ints
) -> None:
    """List each pair's common neighbours. Pairs come grouped by the end of larger degree."""
    count = 0
    for pair in range(len(larger)):
        u, v = larger[pair], smaller[pair]
        if pair == 0 or larger[pair - 1] != u:
            for at in range(indptr[u], indptr[u + 1]):
                marked[indices[at]] = True
        for at in range(indptr[v], indptr[v + 1]):
            found[count] = indices[at]
            count += marked[indices[at]]
        ends[pair] = count
        if pair + 1 == len(larger) or larger[pair + 1] != u:
            for at in range(indptr[u], indptr[u + 1]):
                marked[indices[at]] = False
