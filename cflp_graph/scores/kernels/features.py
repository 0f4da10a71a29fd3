"""The loops behind the learner's features."""

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled, index, inlined


@compiled
def two_path_sums(
    indptr: Ints,
    indices: Ints,
    node_weights: Floats,
    link_weights: Floats,
    first: Ints,
    second: Ints,
    place_in_row: Ints,
    sums: Floats,
) -> None:
    """For each pair, sum each column of weights over the common neighbours z: those of nodes, and then of links.

    z counts for `node_weights[z]`, and for `link_weights[first → z] × link_weights[second → z]`, which has a row for
    each entry of the adjacency. `place_in_row` is scratch space, which is zero before and after.
    """
    of_nodes = node_weights.shape[1]
    for pair in range(len(first)):
        u, v = first[pair], second[pair]
        if pair == 0 or first[pair - 1] != u:
            for entry in range(indptr[u], indptr[u + 1]):
                place_in_row[indices[entry]] = entry - indptr[u] + 1
        for from_second in range(index(indptr[v]), index(indptr[v + 1])):
            z = index(indices[from_second])
            if place_in_row[z]:
                from_first = indptr[u] + place_in_row[z] - 1
                for column in range(of_nodes):
                    sums[column, pair] += node_weights[z, column]
                for column in range(link_weights.shape[1]):
                    path = link_weights[from_first, column] * link_weights[from_second, column]
                    sums[of_nodes + column, pair] += path
        if pair + 1 == len(first) or first[pair + 1] != u:
            for entry in range(indptr[u], indptr[u + 1]):
                place_in_row[indices[entry]] = 0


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
