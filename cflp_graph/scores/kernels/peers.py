"""Find each member's peers, and the outsiders whom those peers know.

Rows are `(starts, stops, nodes, weights)`: a node's entries run from its start to its stop, and each has a neighbour
and several weights. The callers allocate every array. Those for sums are zero before and after.
"""

from ...data.arrays import Array, Floats, Ints
from ...data.kernels import compiled, index, inlined

RowArrays = tuple[Ints, Ints, Ints, Floats]


@inlined
def _sink(heap: Ints, size: int, place: int, merits: Floats) -> None:
    node = heap[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and merits[heap[child + 1]] < merits[heap[child]]:
            child += 1
        if merits[heap[child]] >= merits[node]:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = node


@compiled
def _bring_best_forward(nodes: Ints, count: int, wanted: int, merits: Floats) -> int:
    """Move the best of the first `count` nodes to the front, in no order. Gives how many those are."""
    if count <= wanted:
        return count
    for place in range(wanted // 2, -1, -1):
        _sink(nodes, wanted, place, merits)
    for place in range(wanted, count):
        if merits[nodes[place]] > merits[nodes[0]]:
            nodes[0], nodes[place] = nodes[place], nodes[0]
            _sink(nodes, wanted, 0, merits)
    return wanted


@compiled
def find_peers(
    members: Ints,
    to_all: RowArrays,
    to_members: RowArrays,
    sums: Floats,
    merits: Floats,
    met: Ints,
    peers: Ints,
    likeness: Floats,
) -> None:
    """Fill each member's row of `peers` with the members most like it, or closest to it.

    Under each weighting, `likeness` sums the products along their 2-paths. Then, under each, it gets their own link's
    weight.
    """
    first_starts, first_stops, middles, first_weights = to_all
    starts, stops, ends, weights = to_members
    core, kinds = len(sums), weights.shape[1]
    for row in range(len(members)):
        member = members[row]
        count = 0
        for at in range(first_starts[member], first_stops[member]):
            middle = middles[at]
            if middle < core:
                met[count] = middle
                count += merits[middle] == 0
                merits[middle] = 1
                for kind in range(kinds):
                    sums[middle, kinds + kind] = first_weights[at, kind]
            for onward in range(index(starts[middle]), index(stops[middle])):
                end = index(ends[onward])
                met[index(count)] = end
                count += merits[end] == 0
                merits[end] = 1
                for kind in range(index(kinds)):
                    sums[end, kind] += first_weights[index(at), kind] * weights[onward, kind]
        for place in range(count):
            peer = met[place]
            merit = 0.0
            for kind in range(kinds):
                merit += sums[peer, kind] + sums[peer, kinds + kind]
            merits[peer] = merit
        merits[member] = 0
        for place in range(_bring_best_forward(met, count, peers.shape[1], merits)):
            if met[place] != member:
                peers[row, place] = met[place]
                for kind in range(2 * kinds):
                    likeness[row, place, kind] = sums[met[place], kind]
        for place in range(count):
            merits[met[place]] = 0
            for kind in range(2 * kinds):
                sums[met[place], kind] = 0


@compiled
def nominate(
    members: Ints,
    sizes: Ints,
    indptr: Ints,
    indices: Ints,
    to_outsiders: RowArrays,
    peers: Ints,
    votes: Floats,
    weight_of_vote: Ints,
    popular: Ints,
    popularity: Floats,
    merits: Floats,
    met: Ints,
    slots: Array,
    firsts: Ints,
    seconds: Ints,
    tallies: Floats,
) -> int:
    """List up to `sizes` unlinked outsiders for each member, and tally each kind of vote for them. Gives the count.

    A peer votes for each of its outsiders. The first kind of vote chooses the list, together with popularity.
    """
    starts, stops, ends, weights = to_outsiders
    listed = 0
    for row in range(len(members)):
        member = members[row]
        count = min(sizes[row], len(popular))
        for place in range(count):
            met[place] = popular[place]
            merits[popular[place]] = popularity[popular[place]]
        for place in range(peers.shape[1]):
            peer = peers[row, place]
            if peer >= 0:
                vote = votes[row, place, 0]
                for at in range(index(starts[peer]), index(stops[peer])):
                    end = index(ends[at])
                    if merits[end] == 0:
                        met[index(count)] = end
                        count += 1
                        merits[end] = popularity[end]
                    merits[end] += vote * weights[at, weight_of_vote[0]]
        for at in range(indptr[member], indptr[member + 1]):
            merits[indices[at]] = 0

        for place in range(_bring_best_forward(met, count, sizes[row], merits)):
            if merits[met[place]] > 0:
                firsts[listed] = member
                seconds[listed] = met[place]
                listed += 1
                slots[met[place]] = listed
        for place in range(peers.shape[1]):
            peer = peers[row, place]
            if peer >= 0:
                for at in range(index(starts[peer]), index(stops[peer])):
                    slot = slots[index(ends[at])]
                    if slot:
                        for kind in range(len(weight_of_vote)):
                            tallies[slot - 1, kind] += votes[row, place, kind] * weights[at, weight_of_vote[kind]]
        for place in range(count):
            merits[met[place]] = 0
            slots[met[place]] = 0
    return listed
