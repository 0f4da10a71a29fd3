"""Survey and intersect sorted rows of neighbours. The callers allocate every array."""

from ..arrays import Array, Ints, Mask
from . import compiled, index


@compiled
def survey(indptr: Ints, indices: Ints, cursor: Ints, core_ends: Ints, runs: Array) -> None:
    """List each core node's 2-paths to later ones. Each row's core neighbours stop at its place in `core_ends`.

    For the entry of core node u that names z, `runs` gets the stretch of z's row that follows u.
    """
    for z, end in enumerate(core_ends):
        for at in range(indptr[z], end):
            u = indices[at]
            runs[cursor[u], 0], runs[cursor[u], 1] = at + 1, end
            cursor[u] += 1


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
