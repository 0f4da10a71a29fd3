"""The ways to pose the task again within the training data. Each gives the most relevant fold first."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...data.snapshot import Snapshot
from ...splits.split import Split
from ...splits.splitters import FEWEST_LINKS, FOLDS, cutoff_folds, random_folds, window_folds
from ...splits.task import PairKind, Task

HITS_IN_ALL_FOLDS = 15_000
CONTACTS_IN_ALL_FOLDS = 5_000_000
"""Each fold costs a pass over the contacts, so a large record gets as few as two. Each then holds many hits."""
PERIODS_IN_THE_LATER_HALF = 8
"""Of the core's links. More would overlap too much, so they come from the quarter before it."""
Folds = Callable[[Snapshot, Task, np.random.Generator], list[Split]]


def windows(snapshot: Snapshot, task: Task, _rng: np.random.Generator, *, most: int, step: float) -> list[Split]:
    """Earlier windows as long as the task's, at most `step` horizons apart."""
    count = int(np.clip(CONTACTS_IN_ALL_FOLDS // snapshot.links.offsets[-1], 2, most))
    task = replace(task, pairs=PairKind.EXISTING) if task.pairs.are_ties else task
    return window_folds(_of_seen_members(snapshot), task, count, step)


def periods(snapshot: Snapshot, task: Task, _rng: np.random.Generator, *, most: int, growth: float) -> list[Split]:
    """Earlier periods in which the core's links grew by a share, so there are enough however long the horizon is.

    One member's burst would fill a shorter period. A longer one would start from a graph less like the present.
    """
    count = _enough(snapshot, task, most)
    task = replace(task, window=None, growth=growth)
    folds = cutoff_folds(_of_seen_members(snapshot), task, min(count, PERIODS_IN_THE_LATER_HALF))
    if folds and count > PERIODS_IN_THE_LATER_HALF and len(folds[-1].train.core_keys) >= FEWEST_LINKS:
        folds += cutoff_folds(folds[-1].train, task, count - PERIODS_IN_THE_LATER_HALF)
    return folds


def at_random(snapshot: Snapshot, task: Task, rng: np.random.Generator, *, most: int) -> list[Split]:
    folds = random_folds(snapshot, task, _enough(snapshot, task, most), FOLDS, rng)
    return [fold for fold in folds if len(fold.test_keys)]


def left_out_links(snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> list[Split]:
    """One fold, the whole graph, in which each link is a hit and is described as if it alone were missing."""
    return [Split(snapshot, task, snapshot.core_keys, hidden_keys=snapshot.core_keys[:0])]


def has_earlier_periods(snapshot: Snapshot) -> bool:
    times = snapshot.links.first[snapshot.within_core]
    return bool(len(times) and times.min() < np.quantile(times, 0.85))


def _enough(snapshot: Snapshot, task: Task, most: int) -> int:
    return int(np.clip(math.ceil(HITS_IN_ALL_FOLDS * FOLDS / len(task.known_keys(snapshot))), 2, most))


def _of_seen_members(snapshot: Snapshot) -> Snapshot:
    """How many members have no link yet can depend on the future."""
    return snapshot.with_core(np.flatnonzero(snapshot.seen))
