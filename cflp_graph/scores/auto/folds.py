"""The ways to pose the task again within the training data. Each gives the most relevant fold first."""

import math
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ...data.snapshot import Snapshot
from ...splits.split import Split
from ...splits.splitters import FEWEST_LINKS, FOLDS, cutoff_folds, random_folds, window_folds
from ...splits.task import PairKind, Task

HITS_IN_ALL_FOLDS = 15_000
CONTACTS_IN_ALL_FOLDS = 5_000_000
"""Each fold costs a pass over the contacts, so a large record gets as few as two. Each then holds many hits."""


class Folds(Protocol):
    def of(self, snapshot: Snapshot, task: Task, rng: np.random.Generator) -> list[Split]: ...


@dataclass(frozen=True)
class Windows:
    """Earlier windows as long as the task's, at most `step` horizons apart."""

    most: int
    step: float

    def of(self, snapshot: Snapshot, task: Task, rng: np.random.Generator) -> list[Split]:
        count = int(np.clip(CONTACTS_IN_ALL_FOLDS // snapshot.links.offsets[-1], 2, self.most))
        task = replace(task, pairs=PairKind.EXISTING) if task.pairs.are_ties else task
        return window_folds(_of_seen_members(snapshot), task, count, self.step)


@dataclass(frozen=True)
class Periods:
    """Earlier periods in which the core's links grew by a share, so there are enough however long the horizon is.

    One member's burst would fill a shorter period. A longer one would start from a graph less like the present.
    """

    most: int
    growth: float
    in_the_later_half: int = 8
    """Of the core's links. More would overlap too much, so they come from the quarter before it."""

    def of(self, snapshot: Snapshot, task: Task, rng: np.random.Generator) -> list[Split]:
        count = _enough(snapshot, task, self.most)
        task = replace(task, window=None, growth=self.growth)
        folds = cutoff_folds(_of_seen_members(snapshot), task, min(count, self.in_the_later_half))
        if folds and count > self.in_the_later_half and len(folds[-1].train.core_keys) >= FEWEST_LINKS:
            folds += cutoff_folds(folds[-1].train, task, count - self.in_the_later_half)
        return folds


@dataclass(frozen=True)
class RandomFolds:
    most: int

    def of(self, snapshot: Snapshot, task: Task, rng: np.random.Generator) -> list[Split]:
        folds = random_folds(snapshot, task, _enough(snapshot, task, self.most), FOLDS, rng)
        return [fold for fold in folds if len(fold.test_keys)]


@dataclass(frozen=True)
class LeftOutLinks:
    """One fold, the whole graph, in which each link is a hit and is described as if it alone were missing."""

    def of(self, snapshot: Snapshot, task: Task, rng: np.random.Generator) -> list[Split]:
        return [Split(snapshot, task, snapshot.core_keys, hidden_keys=snapshot.core_keys[:0])]


def has_earlier_periods(snapshot: Snapshot) -> bool:
    times = snapshot.links.first[snapshot.within_core]
    return bool(len(times) and times.min() < np.quantile(times, 0.85))


def _enough(snapshot: Snapshot, task: Task, most: int) -> int:
    return int(np.clip(math.ceil(HITS_IN_ALL_FOLDS * FOLDS / len(task.known_keys(snapshot))), 2, most))


def _of_seen_members(snapshot: Snapshot) -> Snapshot:
    """How many members have no link yet can depend on the future."""
    return snapshot.with_core(np.flatnonzero(snapshot.seen))
