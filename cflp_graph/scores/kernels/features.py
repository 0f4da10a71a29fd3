"""The loops behind the learner's features."""

from ...data.arrays import Array, Floats, Ints, Mask
from ...data.kernels import compiled, index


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
    """For each pair, sum each column of `node_weights` over the common neighbours z.

    Unless `link_weights` has no columns, z counts for that times the weights of its entries in both ends' rows. Its
    columns are used in turn, over and over.
    `place_in_row` is scratch space, which is zero before and after.
    """
    kinds = link_weights.shape[1]
    for pair in range(len(first)):
        u, v = first[pair], second[pair]
        if pair == 0 or first[pair - 1] != u:
            for entry in range(indptr[u], indptr[u + 1]):
                place_in_row[indices[entry]] = entry - indptr[u] + 1
        for from_second in range(index(indptr[v]), index(indptr[v + 1])):
            z = index(indices[from_second])
            if place_in_row[z]:
                from_first = indptr[u] + place_in_row[z] - 1
                for column in range(node_weights.shape[1]):
                    weight = node_weights[z, column]
                    if kinds:
                        weight *= link_weights[from_first, column % kinds] * link_weights[from_second, column % kinds]
                    sums[column, pair] += weight
        if pair + 1 == len(first) or first[pair + 1] != u:
            for entry in range(indptr[u], indptr[u + 1]):
                place_in_row[indices[entry]] = 0


@compiled
def find_bridges(
    indptr: Ints, indices: Ints, first: Ints, second: Ints, queue: Ints, reached_in: Ints, is_bridge: Mask
) -> None:
    """Search breadth first for another way between each link's ends. `reached_in` starts as −1."""
    for link in range(len(first)):
        start, goal = first[link], second[link]
        if indptr[start + 1] - indptr[start] > indptr[goal + 1] - indptr[goal]:  # a leaf's search ends at once
            start, goal = goal, start
        reached_in[start], queue[0] = link, start
        head, tail = 0, 1
        while head < tail and reached_in[goal] != link:
            node = queue[head]
            head += 1
            for neighbour in indices[indptr[node] : indptr[node + 1]]:
                if reached_in[neighbour] != link and (node != start or neighbour != goal):
                    reached_in[neighbour], queue[tail] = link, neighbour
                    tail += 1
        is_bridge[link] = reached_in[goal] != link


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
def sum_shared(
    members: Ints,
    offsets: Ints,
    others: Ints,
    received: tuple[Ints, Ints],
    recipients: tuple[Ints, Ints],
    weights: Floats,
    slots: Ints,
    sums: Floats,
) -> None:
    """Add up the `weights` of the messages that a member and each of its `others`, from its offset on, both got.

    `received` has a row of messages for each member, and `recipients` one of nodes for each message.
    """
    first_starts, messages = received
    starts, nodes = recipients
    for row, member in enumerate(members):
        for pair in range(offsets[row], offsets[row + 1]):
            slots[others[pair]] = pair + 1
        for message in messages[first_starts[member] : first_starts[member + 1]]:
            for at in range(index(starts[message]), index(starts[message + 1])):
                slot = slots[index(nodes[at])]
                if slot:
                    for kind in range(len(weights)):
                        sums[kind, slot - 1] += weights[kind, message]
        for pair in range(offsets[row], offsets[row + 1]):
            slots[others[pair]] = 0


@compiled
def add_to_ends(source: Ints, target: Ints, is_evidence: Mask, by_link: Floats, sums: Floats) -> None:
    """A link counts for its source only if its target is evidence."""
    for link in range(len(source)):
        if is_evidence[index(target[link])]:
            sums[index(source[link])] += by_link[link]
        sums[index(target[link])] += by_link[link]


@compiled
def find_messages(
    contacts: Ints, times: Array, ends: Ints, is_evidence: Mask, sizes: Ints, so_far: Ints, found: Ints
) -> None:
    """From the `contacts` in order of time, with their `times` and `ends`. `sizes` and `so_far` are zeros by node.

    Each contact's row of `found` gets the size of each end's message, and then how many that end has had.
    """
    start = 0
    for stop in range(1, len(times) + 1):
        if stop < len(times) and times[stop] == times[start]:
            continue
        for at in range(start, stop):
            for end in range(2):
                if is_evidence[ends[1 - end, at]]:
                    so_far[ends[end, at]] += sizes[ends[end, at]] == 0
                    sizes[ends[end, at]] += 1
        for at in range(start, stop):
            for end in range(2):
                found[contacts[at], end] = sizes[ends[end, at]]
                found[contacts[at], 2 + end] = so_far[ends[end, at]]
        for at in range(start, stop):
            sizes[ends[0, at]] = sizes[ends[1, at]] = 0
        start = stop
