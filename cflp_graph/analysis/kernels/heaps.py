"""A heap of its best partners for each member, with the worst at the root.

Member `m` has the places from `starts[m]` up to `starts[m + 1]` of `partners` and `scores`, and fills `sizes[m]`.
"""

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled, index, inlined
from ...scores.bins import TIE_TOLERANCE


@inlined
def is_worse(score: float, partner: int, other_score: float, other_partner: int) -> bool:
    """Ties go by node number."""
    if abs(score - other_score) <= TIE_TOLERANCE * (abs(score) + abs(other_score)):
        return partner > other_partner
    return score < other_score


@inlined
def sink(partners: Ints, scores: Floats, root: int, size: int, partner: int, score: float) -> None:
    """Put a partner in place of the root, and move it down to where it belongs."""
    place = 0
    while 2 * place + 1 < size:
        child = root + 2 * place + 1
        if child + 1 < root + size and is_worse(scores[child + 1], partners[child + 1], scores[child], partners[child]):
            child += 1
        if not is_worse(scores[child], partners[child], score, partner):
            break
        partners[root + place] = partners[child]
        scores[root + place] = scores[child]
        place = child - root
    partners[root + place] = partner
    scores[root + place] = score


@inlined
def rise(partners: Ints, scores: Floats, root: int, place: int, partner: int, score: float) -> None:
    """Put a partner in the first free place, and move it up to where it belongs."""
    while place > 0:
        parent = root + (place - 1) // 2
        if not is_worse(score, partner, scores[parent], partners[parent]):
            break
        partners[root + place] = partners[parent]
        scores[root + place] = scores[parent]
        place = parent - root
    partners[root + place] = partner
    scores[root + place] = score


@compiled
def offer(
    owners: Ints,
    offered: Ints,
    offered_scores: Floats,
    floors: Floats,
    starts: Ints,
    sizes: Ints,
    partners: Ints,
    scores: Floats,
) -> None:
    """Offer each owner a partner. No score under a node's floor can enter its heap, which spares most a look."""
    for pair in range(len(owners)):
        owner = index(owners[pair])
        score = offered_scores[pair]
        if score < floors[owner]:
            continue
        partner = offered[pair]
        root = starts[owner]
        room = starts[owners[pair] + 1] - root
        if sizes[owner] < room:
            rise(partners, scores, root, sizes[owner], partner, score)
            sizes[owner] += 1
        elif is_worse(scores[root], partners[root], score, partner):
            sink(partners, scores, root, room, partner, score)
        if sizes[owner] == room:
            floors[owner] = scores[root] - 3 * TIE_TOLERANCE * abs(scores[root])


@compiled
def sort_heaps(starts: Ints, sizes: Ints, partners: Ints, scores: Floats) -> None:
    """Turn each heap into a list, the best first."""
    for member in range(len(sizes)):
        root = starts[member]
        for size in range(sizes[member] - 1, 0, -1):
            partner = partners[root + size]
            score = scores[root + size]
            partners[root + size] = partners[root]
            scores[root + size] = scores[root]
            sink(partners, scores, root, size, partner, score)
