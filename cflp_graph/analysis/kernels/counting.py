"""The common-neighbours curve: each fringe 2-path raises one pair's count, at constant cost."""

import numpy as np

from ...data.adjacency import Rows
from ...data.arrays import Array, Floats, Ints
from ...data.kernels import compiled, index, inlined
from ...scores.kernels.walks import gather

# A pair's kind: a non-link, a test link or a training link.
NEGATIVE = 0
POSITIVE = 1
LINKED = 2
STEP = 4
"""A pair's state is its kind plus STEP times its count of common neighbours."""


@inlined
def mark_row(state: Ints, row: int, starts: Ints, ends: Ints, members: Ints, kind: int) -> None:
    for at in range(index(starts[row]), index(ends[row])):
        state[index(members[at])] = kind


@inlined
def place_of_run(runs: Array, at: int) -> int:
    """Where a run's paths go among all those through its middle node, whose runs have every length once."""
    length = np.int64(runs[at, 1]) - np.int64(runs[at, 0])
    return int(length * (length - 1) // 2)


@compiled
def trace_counts(
    rows: Rows,
    test_indptr: Ints,
    test_targets: Ints,
    first: int,
    stop: int,
    path_starts: Ints,
    state: Ints,
    ends: Array,
    middles: Array,
    histogram: Ints,
    events: Ints,
) -> None:
    """For a block of rows: the states at d = 0, and the state that each fringe 2-path finds its pair in.

    Every path has a fixed place in `events`, by fringe node, so blocks run in any order and need no sort.
    `histogram` counts the paths that reach each state, which is the pairs in it or above.
    """
    indptr, indices, core_ends, runs = rows
    core = len(state)
    test_ends = test_indptr[1:]
    for row in range(first, stop):
        listed = gather(indices, runs, indptr[row], indptr[row + 1], ends, middles)
        mark_row(state, row, indptr, core_ends, indices, LINKED)
        mark_row(state, row, test_indptr, test_ends, test_targets, POSITIVE)
        # The paths through the core come first, and set the state at d = 0.
        path = 0
        while path < listed and middles[index(path)] < core:
            state[ends[index(path)]] += STEP
            histogram[index(state[ends[index(path)]])] += 1
            path += 1
        # Each path through the fringe records the state, and then raises it.
        for at in range(core_ends[row], indptr[row + 1]):
            start = path_starts[indices[at] - core] + place_of_run(runs, at)
            for place in range(start, start + np.int64(runs[at, 1]) - np.int64(runs[at, 0])):
                events[index(place)] = state[ends[index(path)]]
                state[ends[index(path)]] += STEP
                path += 1
        for path in range(listed):
            state[ends[index(path)]] = 0
        mark_row(state, row, indptr, core_ends, indices, NEGATIVE)
        mark_row(state, row, test_indptr, test_ends, test_targets, NEGATIVE)


@compiled
def replay_counts(events: Ints, path_starts: Ints, histogram: Ints, changes: Floats) -> None:
    """What each fringe node adds to twice the wins, and to the sums and squares of negatives and positives."""
    for node in range(len(path_starts) - 1):
        wins = negatives = positives = negative_squares = positive_squares = 0
        for at in range(path_starts[node], path_starts[node + 1]):
            state = events[at]
            kind = state % STEP
            count = state // STEP
            if kind == NEGATIVE:  # ties with the positives at its count are lost, and wins one higher are tied
                wins -= histogram[state + 1] + histogram[state + 1 + STEP]
                negatives += 1
                negative_squares += 2 * count + 1
            elif kind == POSITIVE:
                wins += histogram[state - 1] + histogram[state - 1 + STEP]
                positives += 1
                positive_squares += 2 * count + 1
            histogram[state] -= 1
            histogram[state + STEP] += 1
        changes[node, 0] = wins
        changes[node, 1] = negatives
        changes[node, 2] = positives
        changes[node, 3] = negative_squares
        changes[node, 4] = positive_squares
