"""Loops over a stream's events, which are in order by key and then by time."""

import numpy as np

from ...data.arrays import Array, Floats, Ints
from ...data.kernels import compiled, inlined


@compiled
def decay_counts(counts: Ints, times: Array, lifetime: float, levels: Floats) -> None:
    """Each key's decayed count just after each of its events. `counts` numbers them from 1."""
    for event in range(1, len(counts)):
        levels[event] = 1.0
        if counts[event] > 1:
            levels[event] += levels[event - 1] * np.exp((times[event - 1] - times[event]) / lifetime)


@compiled
def add_latest(
    latest: Ints, earlier: Ints, nodes: Ints, quota: int, most_steps: int, lists: Ints, listed_by: Ints
) -> None:
    """Walk back from each query's `latest` event, and add up to `quota` new nodes to its row of `lists`.

    Event 0 ends a walk, and -1 marks a row's free places. `listed_by` is scratch, with -1 for each node.
    """
    for query in range(len(latest)):
        size = 0
        while lists[query, size] >= 0:
            listed_by[lists[query, size]] = query
            size += 1
        event, full = latest[query], size + quota
        for _ in range(most_steps):
            if event == 0 or size == full:
                break
            if listed_by[nodes[event]] != query:
                listed_by[nodes[event]] = query
                lists[query, size] = nodes[event]
                size += 1
            event = earlier[event]


@inlined
def _add(tree: Ints, value: int, amount: int) -> None:
    while 0 < value < len(tree):
        tree[value] += amount
        value += value & -value


@inlined
def _up_to(tree: Ints, value: int) -> int:
    total = 0
    while value > 0:
        total += tree[value]
        value -= value & -value
    return total


@compiled
def count_standing(old: Ints, new: Ints, known: Ints, bounds: Ints, tree: Ints, counts: Ints) -> None:
    """Contact i replaces the value `old[i]`, or 0 for none, with `new[i]`. `tree` is an empty Fenwick tree.

    For each query, count the values that stand at or below each of its bounds after the `known` contacts.
    """
    contact = 0
    for query in range(len(known)):
        while contact < known[query]:
            _add(tree, old[contact], -1)
            _add(tree, new[contact], 1)
            contact += 1
        for bound in range(len(bounds)):
            counts[bound, query] = _up_to(tree, bounds[bound, query])
