"""Find each member's peers, and the outsiders whom those peers know.

Rows are `(starts, nodes, weights)`: a node's entries run from its start to the next, and each has a neighbour and
several weights. The callers allocate every array.

The nodes that one member meets get `slots`, numbered from 1, so that their sums lie close together in memory. Slots and
sums are zero before and after.
"""

import numpy as np

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled, index, inlined

RowArrays = tuple[Ints, Ints, Floats]

WEIGHTINGS = 4
"""How many weights a step between members has. The innermost loop is much quicker for knowing it."""
_LAST_SLOT = 2**31 - 1


@inlined
def _meet(node: int, count: int, slots: Ints, met: Ints) -> tuple[int, int]:
    """The node's slot, and how many are now taken."""
    slot = np.int64(slots[index(node)])
    count += slot == 0
    slot = count if slot == 0 else slot
    slots[index(node)] = slot
    met[index(slot)] = node
    return index(slot), count


@compiled
def _choose(merits: Floats, count: int, wanted: int, chosen: Ints) -> int:
    """Start `chosen` with the slots of the highest merits above 0, in no order. Gives how many those are.

    Of equals, the first met wins. This is quickselect, without the branches that a processor would guess wrong.
    """
    bits = merits.view(np.int32)  # they rise with a positive float
    size = 0
    for slot in range(1, count + 1):
        chosen[index(size)] = np.int64(bits[index(slot)]) << 32 | _LAST_SLOT - slot
        size += bits[index(slot)] > 0
    low, high = 0, size - 1
    while low < wanted <= high:
        middle = (low + high) // 2
        pivot, chosen[middle] = chosen[middle], chosen[high]
        above = low
        for place in range(index(low), index(high)):
            key = chosen[place]
            chosen[place] = chosen[index(above)]
            chosen[index(above)] = key
            above += key > pivot
        chosen[high] = chosen[above]
        chosen[above] = pivot
        if above < wanted:
            low = above + 1
        else:
            high = above - 1
    for place in range(min(size, wanted)):
        chosen[place] = _LAST_SLOT - (chosen[place] & _LAST_SLOT)
    return min(size, wanted)


@compiled
def find_peers(
    members: Ints,
    to_all: RowArrays,
    to_members: RowArrays,
    slots: Ints,
    met: Ints,
    sums: Floats,
    merits: Floats,
    chosen: Ints,
    peers: Ints,
    likeness: Floats,
) -> None:
    """Fill each member's row of `peers` with the members most like it, or closest to it.

    Under each weighting, `likeness` sums the products along their 2-paths. Then, under each, it gets their own link's
    weight. Last comes a blend of all those, which adds up to 1 over the peers.
    """
    first_starts, middles, first_weights = to_all
    starts, ends, weights = to_members
    for row in range(len(members)):
        member = members[row]
        count = 0
        for at in range(index(first_starts[member]), index(first_starts[member + 1])):
            middle = middles[at]
            if middle < len(slots):
                slot, count = _meet(middle, count, slots, met)
                for kind in range(WEIGHTINGS):
                    sums[slot, WEIGHTINGS + kind] = first_weights[at, kind]
            for onward in range(index(starts[middle]), index(starts[middle + 1])):
                slot, count = _meet(ends[onward], count, slots, met)
                for kind in range(WEIGHTINGS):
                    sums[slot, kind] += first_weights[at, kind] * weights[onward, kind]
        for slot in range(index(1), index(count + 1)):
            merit = np.float32(0)
            for kind in range(WEIGHTINGS):
                merit += sums[slot, kind] + sums[slot, WEIGHTINGS + kind]
            merits[slot] = merit
        merits[slots[member]] = 0

        found = _choose(merits, count, peers.shape[1], chosen)
        total = 0.0
        for place in range(found):
            total += np.float64(merits[chosen[place]]) ** 2
        for place in range(found):
            slot = index(chosen[place])
            peers[row, place] = met[slot]
            for kind in range(2 * WEIGHTINGS):
                likeness[row, kind, place] = sums[slot, kind]
            likeness[row, 2 * WEIGHTINGS, place] = np.float64(merits[slot]) ** 2 / total
        for slot in range(index(1), index(count + 1)):
            slots[index(met[slot])] = 0
            for kind in range(2 * WEIGHTINGS):
                sums[slot, kind] = 0


@compiled
def nominate(
    members: Ints,
    sizes: Ints,
    indptr: Ints,
    indices: Ints,
    to_outsiders: RowArrays,
    peers: Ints,
    likeness: Floats,
    popular: Ints,
    popularity: Floats,
    slots: Ints,
    met: Ints,
    merits: Floats,
    chosen: Ints,
    keys: Ints,
    listed_merits: Floats,
) -> int:
    """List up to `sizes` unlinked outsiders for each member, by their popularity and the peers' votes. Gives the count.

    A peer's vote is the blend of its likenesses, times the first weight of its link.
    """
    starts, ends, weights = to_outsiders
    listed = 0
    for row in range(len(members)):
        count = 0
        for outsider in popular[: sizes[row]]:
            _, count = _meet(outsider, count, slots, met)
        for place in range(peers.shape[1]):
            peer = peers[row, place]
            if peer >= 0:
                vote = likeness[row, 2 * WEIGHTINGS, place]
                for at in range(index(starts[peer]), index(starts[peer + 1])):
                    slot, count = _meet(ends[at], count, slots, met)
                    merits[slot] += vote * weights[at, 0]
        for slot in range(index(1), index(count + 1)):
            merits[slot] += popularity[index(met[slot])]
        for at in range(indptr[members[row]], indptr[members[row] + 1]):
            merits[slots[indices[at]]] = 0

        for place in range(_choose(merits, count, sizes[row], chosen)):
            keys[listed] = np.int64(members[row]) << 32 | met[chosen[place]]
            listed_merits[listed] = merits[chosen[place]]
            listed += 1
        for slot in range(index(1), index(count + 1)):
            slots[index(met[slot])] = 0
            merits[slot] = 0
    return listed


@compiled
def tally(
    offsets: Ints,
    outsiders: Ints,
    to_outsiders: RowArrays,
    peers: Ints,
    likeness: Floats,
    kinds: Ints,
    slots: Ints,
    votes: Floats,
    tallies: Floats,
    turnout: Floats,
) -> None:
    """Tally each kind of vote for the `outsiders`, of whom each row of `peers` has those from its offset to the next.

    A row of `kinds` says which likeness a peer votes with, to what power, and times which weight of its link.
    """
    starts, ends, weights = to_outsiders
    for row in range(len(peers)):
        if offsets[row] == offsets[row + 1]:
            continue
        for kind in range(len(kinds)):
            own, alike = votes[kind], likeness[row, kinds[kind, 0]]
            own[:] = 1
            for _ in range(kinds[kind, 1]):
                for place in range(len(own)):
                    own[place] *= alike[place]
        for pair in range(offsets[row], offsets[row + 1]):
            slots[outsiders[pair]] = pair + 1
        for place in range(peers.shape[1]):
            peer = peers[row, place]
            if peer < 0:
                break
            for kind in range(len(kinds)):
                turnout[row, kind] += votes[kind, place]
            for at in range(index(starts[peer]), index(starts[peer + 1])):
                slot = slots[index(ends[at])]
                if slot:
                    for kind in range(len(kinds)):
                        tallies[index(slot - 1), kind] += votes[kind, place] * weights[at, index(kinds[kind, 2])]
        for pair in range(offsets[row], offsets[row + 1]):
            slots[outsiders[pair]] = 0
