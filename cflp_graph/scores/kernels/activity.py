"""Sums over contacts and links, and the messages that contacts make up. The callers allocate every array."""

from ...data.arrays import Array, Floats, Ints, Mask
from ...data.kernels import compiled, index


@compiled
def sum_runs(values: Floats, offsets: Ints, sums: Floats) -> None:
    for run in range(len(sums)):
        total = 0.0
        for at in range(index(offsets[run]), index(offsets[run + 1])):
            total += values[at]
        sums[run] = total


@compiled
def add_to_ends(source: Ints, target: Ints, is_evidence: Mask, by_link: Floats, sums: Floats) -> None:
    """A link counts for its source only if its target is evidence."""
    for link in range(len(source)):
        if is_evidence[index(target[link])]:
            sums[index(source[link])] += by_link[link]
        sums[index(target[link])] += by_link[link]


@compiled
def lower_at_ends(source: Ints, target: Ints, is_evidence: Mask, by_link: Floats, least: Floats) -> None:
    for link in range(len(source)):
        u, v = index(source[link]), index(target[link])
        if is_evidence[v]:
            least[u] = min(least[u], by_link[link])
        least[v] = min(least[v], by_link[link])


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
