"""The ways to divide a snapshot. Evaluation, PNR and the learner each take any of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ..data.arrays import Ints, key_pairs
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..messages import plural
from .seeds import Purpose, Trial
from .split import Split
from .task import PairKind, Task, Window

FOLDS = 10
MOST_OVERLAPPING_WINDOWS = 4
FEWEST_LINKS = 5
"""With fewer core links, nothing is learnt, calibrated or recommended."""


class Splitter(ABC):
    kind: ClassVar[str]
    """How results name it."""

    @property
    def training_ends(self) -> float | None:
        """The time from which no training data comes, if that is known before splitting."""
        return None

    @abstractmethod
    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        """Each division of the snapshot, with the task as it applies there."""


@dataclass(frozen=True)
class TemporalSplit(Splitter):
    """Test on the core links from `cutoff` on."""

    kind = "temporal"
    cutoff: float

    @property
    def training_ends(self) -> float:
        return self.cutoff

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        first = snapshot.links.first
        late = snapshot.within_core & (first >= self.cutoff)
        end = float(first[late].max(initial=self.cutoff))
        yield Split(snapshot, replace(task, forecast=True), snapshot.links.keys[late], self.cutoff, end)


@dataclass(frozen=True)
class WindowSplit(Splitter):
    """Test on the hits in a window. What happens after it plays no part."""

    kind = "temporal"
    window: Window

    @property
    def training_ends(self) -> float:
        return self.window.start

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        task = replace(task, forecast=True, window=self.window)
        yield Split(snapshot, task, task.hits(snapshot), self.window.start, self.window.end)


@dataclass(frozen=True)
class RandomSplit(Splitter):
    """Test on a random `fraction` of the core links, anew in each trial."""

    kind = "random"
    fraction: float
    trials: int = 1
    seed: int = 0

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        check_enough(len(task.known_keys(snapshot)), self.fraction)
        for trial in range(self.trials):
            yield hold_out(snapshot, task, self.fraction, Trial(self.seed, trial).rng(Purpose.SPLIT))


@dataclass(frozen=True)
class GivenSplit(Splitter):
    """Test on the links with these keys. With a `start`, they are a period's new links, and otherwise missing ones."""

    kind = "given"
    keys: Ints
    start: float | None = None
    end: float | None = None

    @property
    def training_ends(self) -> float | None:
        return self.start

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        yield Split(snapshot, replace(task, forecast=self.start is not None), self.keys, self.start, self.end)


@dataclass(frozen=True)
class RepeatedKFold(Splitter):
    """The first `count` folds of repeated random partitions of the known links."""

    kind = "random"
    count: int
    folds: int
    rng: np.random.Generator

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        folds: list[Ints] = []
        for _ in range(-(-self.count // self.folds)):
            partition = np.array_split(self.rng.permutation(task.known_keys(snapshot)), self.folds)
            folds += [fold for fold in partition if len(fold)]
        for fold in folds[: self.count]:
            yield _hiding(snapshot, task, np.sort(fold))


@dataclass(frozen=True)
class EarlierCutoffs(Splitter):
    """Up to `count` cutoffs, the latest first. After each, the core grows as much as the task asks."""

    kind = "temporal"
    count: int

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        times = snapshot.links.first[snapshot.within_core]
        latest = 1 / (1 + task.growth)
        ends: dict[float, float] = {}
        for share in np.linspace(latest, latest / 2, self.count):
            start, end = np.quantile(times, [share, min(share / latest, 1)])
            if times.min() < start:
                ends[float(start)] = float(end)
        for start, end in ends.items():
            keys = snapshot.core_keys[(start <= times) & (times <= end)]
            if len(keys):
                yield Split(snapshot, task, keys, start, end)


@dataclass(frozen=True)
class EarlierWindows(Splitter):
    """Up to `count` windows as long as the task's, the latest first. Where history is short, they overlap."""

    kind = "temporal"
    count: int
    longest_step: float = 1.0
    """How far apart their starts may be, in horizons. Below 1 they always overlap, and so are more recent."""

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        for window in earlier_windows(snapshot, task, self.count, self.longest_step):
            (split,) = WindowSplit(window).split(snapshot, task)
            if len(split.test_keys):
                yield split


def earlier_windows(snapshot: Snapshot, task: Task, count: int, longest_step: float) -> list[Window]:
    assert task.window is not None
    length = task.window.length
    latest = task.window.earlier(length)
    first_contact = snapshot.history.start
    if latest.start <= first_contact:
        return []
    # The earliest keeps enough history before it to resemble the task.
    history = max(task.pairs.horizons_of_history * length, (task.window.start - first_contact) / 4)
    room = max(latest.start - first_contact - history, 0)
    step = float(np.clip(room / max(count - 1, 1), length / MOST_OVERLAPPING_WINDOWS, length * longest_step))
    if grain := snapshot.history.grain:
        step = max(round(step / grain), 1) * grain
    return [latest.earlier(number * step) for number in range(min(count, int(room / step + 1e-9) + 1))]


def validation_folds(
    snapshot: Snapshot, task: Task, count: int, rng: np.random.Generator, folds: int = FOLDS
) -> list[Split]:
    """Up to `count` splits of the training data that pose the task as the test will, the most alike first.

    A task with a window may get none: only earlier windows can show what comes within such a time.
    """
    if len(task.known_keys(snapshot)) < 2:
        return []
    if task.window is not None:
        windows = EarlierWindows(count).split(snapshot, task)
        return [each for each in windows if not snapshot.health.spoiling(each.start or 0, each.end or 0)]
    if task.forecast and (earlier := list(EarlierCutoffs(count).split(snapshot, task))):
        return earlier
    return list(RepeatedKFold(count, folds, rng).split(snapshot, task))


def hold_out(snapshot: Snapshot, task: Task, fraction: float, rng: np.random.Generator) -> Split:
    known = task.known_keys(snapshot)
    count = max(round(fraction * len(known)), 1)
    return _hiding(snapshot, task, np.sort(rng.permutation(known)[:count]))


def _hiding(snapshot: Snapshot, task: Task, keys: Ints) -> Split:
    task = replace(task, forecast=False, window=None)
    if task.pairs is PairKind.CORE:
        return Split(snapshot, task, keys)
    # An outsider whose every link is hidden is unknown to training, and so is in no candidate.
    outsiders = key_pairs(keys)[1]
    links_left = snapshot.adjacency.degrees - np.bincount(outsiders, minlength=snapshot.nodes)
    return Split(snapshot, task, keys[links_left[outsiders] > 0], hidden_keys=keys)


def check_enough(core_links: int, fraction: float) -> None:
    if core_links * min(fraction, 1 - fraction) < 1 - 1e-9:
        raise InputError(
            f"There are too few core links to split: {fraction:.0%} of {plural(core_links, 'link')} between core "
            "members leaves less than one to test or to train on. Choose a larger core, or load more data."
        )
