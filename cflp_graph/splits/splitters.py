"""The ways to divide a snapshot. Evaluation, PNR and the learner each take any of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..data.arrays import Array, Ints, is_among, key_pairs, looked_up
from ..data.links import Links
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..messages import note, plural
from .seeds import Purpose, Trial
from .split import Split
from .task import PairKind, Task, Window

TEST_FRACTION = 0.2
FOLDS = 10
MOST_OVERLAPPING_WINDOWS = 4
FEWEST_LINKS = 5
"""With fewer core links, nothing is learnt, calibrated or recommended."""


@dataclass(frozen=True)
class TemporalSplit:
    """Test on the core's new links from `start` up to `end`. A pair that first links later is a negative."""

    kind = "temporal"
    start: float
    end: float = np.inf

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        times = snapshot.links.first[snapshot.within_core]
        is_test = (self.start <= times) & (times < self.end)
        end = self.end if self.end < np.inf else float(times[is_test].max(initial=self.start))
        yield Split(snapshot, replace(task, forecast=True), snapshot.core_keys[is_test], self.start, end)


@dataclass(frozen=True)
class WindowSplit:
    """Test on the hits in a window. What happens after it plays no part."""

    kind = "temporal"
    window: Window

    @property
    def start(self) -> float:
        return self.window.start

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        task = replace(task, forecast=True, window=self.window)
        yield Split(snapshot, task, task.hits(snapshot), self.window.start, self.window.end)


@dataclass(frozen=True)
class RandomSplit:
    """Test on a random `fraction` of the core links, anew in each trial."""

    kind = "random"
    start = None
    fraction: float
    trials: int = 1
    seed: int = 0

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        check_enough(len(task.known_keys(snapshot)), self.fraction)
        for trial in range(self.trials):
            yield hold_out(snapshot, task, self.fraction, Trial(self.seed, trial).rng(Purpose.SPLIT))


@dataclass(frozen=True)
class GivenSplit:
    """Test on the links with these keys. With a `start`, they are a period's new links, and otherwise missing ones."""

    kind = "given"
    keys: Ints
    start: float | None = None
    end: float | None = None

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        yield Split(snapshot, replace(task, forecast=self.start is not None), self.keys, self.start, self.end)


Splitter = TemporalSplit | WindowSplit | RandomSplit | GivenSplit
"""Results name it by its `kind`. Its `start` is the time from which no training data comes, if there is one."""


def random_folds(snapshot: Snapshot, task: Task, count: int, parts: int, rng: np.random.Generator) -> list[Split]:
    """The first `count` folds of repeated random partitions of the known links into so many `parts`."""
    folds: list[Ints] = []
    for _ in range(-(-count // parts)):
        partition = np.array_split(rng.permutation(task.known_keys(snapshot)), parts)
        folds += [fold for fold in partition if len(fold)]
    return [_hiding(snapshot, task, np.sort(fold)) for fold in folds[:count]]


def cutoff_folds(snapshot: Snapshot, task: Task, count: int) -> list[Split]:
    """At up to `count` cutoffs, the latest first. After each, the core grows as much as the task asks."""
    times = snapshot.links.first[snapshot.within_core]
    latest = 1 / (1 + task.growth)
    folds = {}
    for share in np.linspace(latest, latest / 2, count):
        start, end = np.quantile(times, [share, min(share / latest, 1)]).tolist()
        if times.min() < start:
            folds[start] = Split(snapshot, task, snapshot.core_keys[(start <= times) & (times <= end)], start, end)
    return [fold for fold in folds.values() if len(fold.test_keys)]


def window_folds(snapshot: Snapshot, task: Task, count: int, longest_step: float = 1.0) -> list[Split]:
    """Those of the `earlier_windows` that have a hit."""
    windows = earlier_windows(snapshot, task, count, longest_step)
    return [fold for window in windows for fold in WindowSplit(window).split(snapshot, task) if len(fold.test_keys)]


def earlier_windows(snapshot: Snapshot, task: Task, count: int, longest_step: float) -> list[Window]:
    """Up to `count` windows as long as the task's, the latest first. Where history is short, they overlap.

    Their starts are at most `longest_step` horizons apart. Below 1 they always overlap, and so are more recent.
    """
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
        windows = window_folds(snapshot, task, count)
        return [each for each in windows if not snapshot.health.spoiling(each.start or 0, each.end or 0)]
    if task.forecast and (earlier := cutoff_folds(snapshot, task, count)):
        return earlier
    return random_folds(snapshot, task, count, folds, rng)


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


def cutoff_of(times: Array, fraction: float) -> float:
    """The time that this share of the times come at or after."""
    return float(np.percentile(times, round(100 * (1 - fraction), 9)))


def check_enough(core_links: int, fraction: float) -> None:
    if core_links * min(fraction, 1 - fraction) < 1 - 1e-9:
        raise InputError(
            f"There are too few core links to split: {fraction:.0%} of {plural(core_links, 'link')} between core "
            "members leaves less than one to test or to train on. Choose a larger core, or load more data."
        )


def period_of(given: Links, snapshot: Snapshot) -> GivenSplit:
    """The split that tests on the new ones of `given`, and trains on what came before them."""
    stored = snapshot.links.where(snapshot.within_core)
    is_given = is_among(stored.keys, given.keys)
    # A link with no time anywhere comes after the data.
    stored_first = looked_up(given.keys, stored.keys, stored.first, np.inf)
    first = stored_first if given.times is None else given.first
    start = float(first.min())
    new = stored_first >= start
    if not new.any():
        raise InputError("No link of --test is a new one between two members of the core.")
    end = float(np.minimum(first, stored_first)[new].max())
    lacking = ~is_given & (start <= stored.first) & (stored.first < end)
    if lacking.any():
        raise InputError(
            "The links of --test are not all that the core gained over a span of time: they start at "
            f"{snapshot.clock.show(start)}, and lack {plural(int(lacking.sum()), 'link')} from among "
            "them. Give all the new links of a period, or --split random to treat them as missing and train on "
            "later links too."
        )
    if not new.all():
        note(f"Left out {plural(int(np.sum(~new)), 'link')} of --test that the core had before.")
    return GivenSplit(given.keys[new], start, end)


def equal_periods(times: Array, start: float, count: int) -> list[TemporalSplit]:
    """Consecutive periods from `start` that hold equal shares of the later `times`, as far as ties allow."""
    later = np.sort(times[times >= start]).astype(float)
    if len(later) >= count:
        bounds = [start, *later[np.arange(1, count) * len(later) // count], np.nextafter(later[-1], np.inf)]
        if np.all(np.diff(np.searchsorted(later, bounds)) > 0):
            return [TemporalSplit(float(one), float(other)) for one, other in pairwise(bounds)]
    raise InputError(
        f"The core's {plural(len(later), 'latest link')} came at too few different times to fill {count} windows. "
        "Choose fewer --windows, or an earlier --cutoff."
    )
