"""The loops behind the learner's features."""

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled


@compiled
def two_path_sums(
    indptr: Ints, indices: Ints, weights: Floats, first: Ints, second: Ints, entry_from_first: Ints, sums: Floats
) -> None:
    """For each pair and column, add Σ weights[first → z] × weights[second → z] over the common neighbours z.

    `weights` has a row for each entry of the adjacency. Pairs come grouped by `first`. `entry_from_first` is scratch
    space, with −1 for every node before and after.
    """
    for pair in range(len(first)):
        u, v = first[pair], second[pair]
        opens_group = pair == 0 or first[pair - 1] != u
        closes_group = pair + 1 == len(first) or first[pair + 1] != u
        if opens_group:
            for entry in range(indptr[u], indptr[u + 1]):
                entry_from_first[indices[entry]] = entry
        for from_second in range(indptr[v], indptr[v + 1]):
            from_first = entry_from_first[indices[from_second]]
            if from_first >= 0:
                for column in range(weights.shape[1]):
                    sums[column, pair] += weights[from_first, column] * weights[from_second, column]
        if closes_group:
            for entry in range(indptr[u], indptr[u + 1]):
                entry_from_first[indices[entry]] = -1


@compiled
def distances_from(indptr: Ints, indices: Ints, sources: Ints, queue: Ints, distances: Ints) -> None:
    """A breadth-first search from each source, into its row of `distances`. Unreached nodes keep their −1."""
    for row in range(len(sources)):
        distances[row, sources[row]] = 0
        queue[0] = sources[row]
        head, tail = 0, 1
        while head < tail:
            node = queue[head]
            head += 1
            for entry in range(indptr[node], indptr[node + 1]):
                neighbour = indices[entry]
                if distances[row, neighbour] < 0:
                    distances[row, neighbour] = distances[row, node] + 1
                    queue[tail] = neighbour
                    tail += 1
