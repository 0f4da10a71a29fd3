"""What the learner measures about pairs."""

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled


@compiled
def path_sums(
    indptr: Ints, indices: Ints, values: Floats, first: Ints, second: Ints, places: Ints, sums: Floats
) -> None:
    """For each pair and column, Σ values[first → z] × values[second → z] over the common neighbours z.

    Pairs come grouped by `first`. `places` is −1 throughout, before and after.
    """
    for pair in range(len(first)):
        u, v = first[pair], second[pair]
        if pair == 0 or first[pair - 1] != u:
            for at in range(indptr[u], indptr[u + 1]):
                places[indices[at]] = at
        for at in range(indptr[v], indptr[v + 1]):
            other = places[indices[at]]
            if other >= 0:
                for column in range(values.shape[1]):
                    sums[column, pair] += values[other, column] * values[at, column]
        if pair + 1 == len(first) or first[pair + 1] != u:
            for at in range(indptr[u], indptr[u + 1]):
                places[indices[at]] = -1


@compiled
def distances_from(indptr: Ints, indices: Ints, sources: Ints, queue: Ints, distances: Ints) -> None:
    """A breadth-first search from each source. Unreached nodes keep their −1."""
    for row in range(len(sources)):
        queue[0], distances[row, sources[row]] = sources[row], 0
        head, tail = 0, 1
        while head < tail:
            u = queue[head]
            head += 1
            for at in range(indptr[u], indptr[u + 1]):
                if distances[row, indices[at]] < 0:
                    distances[row, indices[at]] = distances[row, u] + 1
                    queue[tail] = indices[at]
                    tail += 1
