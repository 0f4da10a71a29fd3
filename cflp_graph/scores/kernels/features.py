"""The loops behind the learner's features."""

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled, index, inlined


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


@inlined
def _search(indptr: Ints, indices: Ints, start: int, goal: int, queue: Ints, distances: Ints) -> int:
    """Breadth first, until `goal` is reached other than by its own link to `start`. Gives the length of the queue.

    With `start` as the goal, it goes everywhere. Nodes that it does not reach keep their distance of −1.
    """
    distances[start] = 0
    queue[0] = start
    head, tail = 0, 1
    while head < tail and distances[goal] <= 0:
        node = index(queue[index(head)])
        head += 1
        onward = distances[node] + 1
        for entry in range(index(indptr[node]), index(indptr[node + 1])):
            neighbour = indices[entry]
            if distances[index(neighbour)] < 0 and (onward > 1 or neighbour != goal):
                distances[index(neighbour)] = onward
                queue[index(tail)] = neighbour
                tail += 1
    return tail


@compiled
def distances_from(indptr: Ints, indices: Ints, sources: Ints, queue: Ints, distances: Ints) -> None:
    """Fill each source's row of `distances`, which starts as −1."""
    for row in range(len(sources)):
        _search(indptr, indices, sources[row], sources[row], queue, distances[row])


@compiled
def detours(indptr: Ints, indices: Ints, first: Ints, second: Ints, queue: Ints, distances: Ints, found: Ints) -> None:
    """Find the distance between each link's ends without that link, or −1. `distances` is −1 before and after."""
    for link in range(len(first)):
        start, goal = first[link], second[link]
        if indptr[start + 1] - indptr[start] > indptr[goal + 1] - indptr[goal]:  # a leaf's search ends at once
            start, goal = goal, start
        reached = _search(indptr, indices, start, goal, queue, distances)
        found[link] = distances[goal]
        for place in range(reached):
            distances[queue[place]] = -1


@compiled
def sum_neighbours(indptr: Ints, indices: Ints, scales: Floats, values: Floats, sums: Floats) -> None:
    """Give each row of `sums` its neighbours' rows of `values`, added up and times its scale.

    It is a sparse matrix times a dense one. Compiled for this processor, it is several times quicker than scipy's.
    """
    width = index(values.shape[1])
    for node in range(len(sums)):
        for column in range(width):
            sums[node, column] = 0
        for entry in range(index(indptr[node]), index(indptr[node + 1])):
            neighbour = index(indices[entry])
            for column in range(width):
                sums[node, column] += values[neighbour, column]
        scale = scales[node]
        for column in range(width):
            sums[node, column] *= scale


@compiled
def sum_over_core_neighbours(
    starts: Ints, core_ends: Ints, indices: Ints, matrix: Floats, rows: Ints, nodes: Ints, sums: Floats
) -> None:
    """For each of the `rows` of the matrix, add up its entries at the core neighbours of one of the `nodes`."""
    for place in range(len(rows)):
        for entry in range(starts[nodes[place]], core_ends[nodes[place]]):
            sums[place] += matrix[rows[place], indices[entry]]
