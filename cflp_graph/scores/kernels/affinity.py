"""Sums over the pairs of members that have a common neighbour.

A group is the members `rows[offsets[group]:offsets[group + 1]]`. `places[u, v]` numbers the pairs from 1, and is 0
for the others.
"""

from ...data.arrays import Floats, Ints, Mask
from ...data.kernels import compiled, index, inlined


@compiled
def mark_pairs(offsets: Ints, rows: Ints, together: Mask) -> None:
    """Each two members of a group, the earlier one first."""
    for group in range(len(offsets) - 1):
        stop = index(offsets[group + 1])
        for one in range(index(offsets[group]), stop):
            for other in range(one + index(1), stop):
                together[index(rows[one]), index(rows[other])] = True


@compiled
def add_products(offsets: Ints, rows: Ints, weights: Floats, places: Ints, sums: Floats) -> None:
    """For each two members of a group and each column, add the product of their weights there to their pair's sum."""
    for group in range(len(offsets) - 1):
        stop = index(offsets[group + 1])
        for one in range(index(offsets[group]), stop):
            for other in range(one + index(1), stop):
                pair = index(places[index(rows[one]), index(rows[other])])
                for column in range(index(weights.shape[1])):
                    sums[pair, column] += weights[one, column] * weights[other, column]


@compiled
def members_reached(
    offsets: Ints, nodes: Ints, row_of: Ints, most: int, met_in: Ints, sizes: Ints, reached: Ints, rows: Ints
) -> int:
    """Count each gathering's distinct `nodes` into `sizes`, and list the members among them. Gives the list's length.

    `reached` counts those listed, and is 0 unless they are from 2 to `most`. `met_in` starts as −1 for every node.
    """
    listed = 0
    for gathering in range(len(offsets) - 1):
        size = 0
        members = 0
        for entry in range(index(offsets[gathering]), index(offsets[gathering + 1])):
            node = index(nodes[entry])
            if met_in[node] != gathering:
                met_in[node] = gathering
                size += 1
                if node < index(len(row_of)):
                    rows[index(listed + members)] = row_of[node]
                    members += 1
        sizes[gathering] = size
        reached[gathering] = members if 2 <= members <= most else 0
        listed += reached[gathering]
    return listed


@inlined
def _add_step(weights: Floats, link: int, values: Floats, place: int, sums: Floats, pair: int) -> None:
    if place:
        for column in range(index(weights.shape[1])):
            sums[pair, column] += weights[link, column] * values[index(place), column]


@compiled
def add_over_links(
    offsets: Ints,
    rows: Ints,
    weights: Floats,
    places: Ints,
    values: Floats,
    first: Ints,
    second: Ints,
    forward: Floats,
    backward: Floats,
) -> None:
    """For each pair and column, add Σ weights[first → w] × values[w, second] to `forward`, and the reverse.

    Each member's group is its neighbours w. `places` is read along rows while `first` stays the same.
    """
    for pair in range(index(len(first))):
        u, v = index(first[pair]), index(second[pair])
        for link in range(index(offsets[u]), index(offsets[u + index(1)])):
            _add_step(weights, link, values, places[index(rows[link]), v], forward, pair)
        for link in range(index(offsets[v]), index(offsets[v + index(1)])):
            _add_step(weights, link, values, places[u, index(rows[link])], backward, pair)
