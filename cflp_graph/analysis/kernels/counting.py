"""The common-neighbours curve: each fringe 2-path raises one pair's count, at constant cost."""

from ...arrays import Floats, Ints
from . import compiled, inlined

NEGATIVE, POSITIVE, LINKED = 0, 1, 2
STEP = 4
"""A pair's state is its kind plus STEP times its count of common neighbours."""


@inlined
def mark_row(state: Ints, row: int, starts: Ints, ends: Ints, members: Ints, kind: int) -> None:
    for at in range(starts[row], ends[row]):
        state[members[at]] = kind


@inlined
def path_run(indices: Ints, start: int, end: int, row: int) -> tuple[int, int]:
    """Where the members after `row` start in a sorted row, and where their paths go among that row's paths."""
    first = end
    while indices[first - 1] > row:
        first -= 1
    return first, start + (end - first) * (end - first - 1) // 2


@compiled
def trace_counts(
    indptr: Ints,
    indices: Ints,
    core_ends: Ints,
    test_indptr: Ints,
    test_targets: Ints,
    first: int,
    stop: int,
    path_starts: Ints,
    state: Ints,
    touched: Ints,
    histogram: Ints,
    events: Ints,
) -> None:
    """For a block of rows: the states at d = 0, and the state that each fringe 2-path finds its pair in.

    Every path has a fixed place in `events`, by fringe node, so blocks run in any order and need no sort.
    """
    core, test_ends = len(state), test_indptr[1:]
    for row in range(first, stop):
        mark_row(state, row, indptr, core_ends, indices, LINKED)
        mark_row(state, row, test_indptr, test_ends, test_targets, POSITIVE)
        count = 0
        for at in range(indptr[row], core_ends[row]):
            back = core_ends[indices[at]] - 1
            while indices[back] > row:
                v = indices[back]
                touched[count] = v
                count += state[v] < STEP
                state[v] += STEP
                back -= 1
        for at in range(count):
            histogram[state[touched[at]]] += 1
        for at in range(core_ends[row], indptr[row + 1]):
            z = indices[at]
            later, place = path_run(indices, path_starts[z - core], core_ends[z], row)
            for member in range(later, core_ends[z]):
                v = indices[member]
                events[place + member - later] = state[v]
                touched[count] = v
                count += state[v] < STEP
                state[v] += STEP
        for at in range(count):
            state[touched[at]] = 0
        mark_row(state, row, indptr, core_ends, indices, NEGATIVE)
        mark_row(state, row, test_indptr, test_ends, test_targets, NEGATIVE)


@compiled
def replay_counts(events: Ints, path_starts: Ints, histogram: Ints, changes: Floats) -> None:
    """What each fringe node adds to twice the wins, and to the sums and squares of negatives and positives."""
    for node in range(len(path_starts) - 1):
        wins = negatives = positives = negative_squares = positive_squares = 0
        for at in range(path_starts[node], path_starts[node + 1]):
            state = events[at]
            kind, count = state % STEP, state // STEP
            if (
                kind == NEGATIVE
            ):  # ties with the positives at its count are lost, and wins one higher are tied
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
