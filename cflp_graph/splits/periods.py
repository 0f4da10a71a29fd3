"""Periods of time that are defined by the core links in them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..data.arrays import Array, is_among
from ..data.links import Links
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..messages import note, plural
from .split import Split
from .splitters import GivenSplit, Splitter
from .task import Task


def period_of(given: Links, snapshot: Snapshot) -> GivenSplit:
    """The split that tests on the new ones of `given`, and trains on what came before them."""
    stored = snapshot.links.where(snapshot.within_core)
    is_given = is_among(stored.keys, given.keys)
    stored_first = np.full(len(given), np.inf)  # a link with no time anywhere comes after the data
    stored_first[is_among(given.keys, stored.keys)] = stored.first[is_given]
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


@dataclass(frozen=True)
class PeriodSplit(Splitter):
    """Test on the core's new links from `start` up to `end`. A pair that first links later is a negative."""

    kind = "temporal"
    start: float
    end: float

    @property
    def training_ends(self) -> float:
        return self.start

    def split(self, snapshot: Snapshot, task: Task) -> Iterator[Split]:
        times = snapshot.links.first[snapshot.within_core]
        keys = snapshot.core_keys[(self.start <= times) & (times < self.end)]
        yield Split(snapshot, replace(task, forecast=True), keys, self.start, self.end)


def equal_periods(times: Array, start: float, count: int) -> list[PeriodSplit]:
    """Consecutive periods from `start` that hold equal shares of the later `times`, as far as ties allow."""
    later = np.sort(times[times >= start]).astype(float)
    if len(later) >= count:
        bounds = [start, *later[np.arange(1, count) * len(later) // count], np.nextafter(later[-1], np.inf)]
        if np.all(np.diff(np.searchsorted(later, bounds)) > 0):
            return [PeriodSplit(float(one), float(other)) for one, other in pairwise(bounds)]
    raise InputError(
        f"The core's {plural(len(later), 'latest link')} came at too few different times to fill {count} windows. "
        "Choose fewer --windows, or an earlier --cutoff."
    )
