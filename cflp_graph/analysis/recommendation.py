"""Choose how much fringe to use from the training graph alone."""

import numpy as np

from ..data.arrays import Floats
from ..data.ordering import Ordering, spread_points
from ..data.snapshot import Snapshot
from ..scores.score import Score
from ..splits.splitters import FEWEST_LINKS, TEST_FRACTION, hold_out
from ..splits.task import Task
from .probe import probe_test, probe_training

POINTS = 40
COSTLY_POINTS = 8
STANDARD_ERRORS = 2


def recommend(
    graph: Snapshot, task: Task, score: Score, ordering: Ordering, rng: np.random.Generator, most_points: int = POINTS
) -> int:
    """All the fringe, unless some prefix ranks the training links clearly better."""
    if not len(ordering) or len(graph.core_keys) < FEWEST_LINKS:
        return len(ordering)
    if score.neighbourhood:
        probe = probe_training(graph, score.neighbourhood, rng)
        count = POINTS
    else:  # such a score cannot forget one link at a time, so some are held out together
        split = hold_out(graph.with_core(np.flatnonzero(graph.seen)), task, TEST_FRACTION, rng)
        if split.negatives < 1:
            return len(ordering)
        probe = probe_test(split, score, rng)
        count = min(COSTLY_POINTS, most_points)
    points = spread_points(len(ordering), count)
    placements = probe.along(ordering, points)
    gains, errors = _gains_over(placements, -1)
    clear = np.flatnonzero(gains > STANDARD_ERRORS * errors)
    if not len(clear):
        return len(ordering)
    # The peak itself is noisy. The middle of the plateau that cannot be told from it is steadier.
    peak = clear[gains[clear].argmax()]
    shortfalls, errors = _gains_over(placements, peak)
    plateau = points[(shortfalls + errors >= 0) & (gains > 0)]
    return int(plateau[(len(plateau) - 1) // 2])


def _gains_over(placements: Floats, point: int) -> tuple[Floats, Floats]:
    """Each point's gain in accuracy over this one, and its standard error."""
    differences = placements - placements[point]
    return differences.mean(axis=1), differences.std(axis=1) / np.sqrt(placements.shape[1])
