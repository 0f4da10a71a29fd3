"""The options that choose the test links, and the splitter that they stand for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .. import limits
from ..analysis.experiment import RANDOM_TRIALS
from ..data.clock import Clock
from ..data.links import Links
from ..data.names import find_name
from ..data.snapshot import Snapshot
from ..errors import InputError, checked_count
from ..io.network.times import read_cutoff
from ..messages import note, plural
from ..splits.splitters import (
    TEST_FRACTION,
    GivenSplit,
    RandomSplit,
    Splitter,
    TemporalSplit,
    check_enough,
    cutoff_of,
    equal_periods,
    period_of,
)
from ..store.records import Record

MOST_TESTED_SHARE = 0.6
"""By default, all the windows together hold no more than this share of the core links."""


@dataclass(frozen=True, kw_only=True)
class SplitOptions:
    """How links are held out.

    Parameters
    ----------
    split : {"temporal", "random"}, optional
        The default is temporal where links have times.
    test_fraction : float or list of float, optional
        The share of the core links to hold out, by default 0.2. `evaluate` also takes a list of them.
    cutoff : str, number or datetime, optional
        Test on the core links from this time on.
    test : path, DataFrame or list of pairs, optional
        Test on these links. On timed data they must be all the core's new links over some span of time, unless the
        split is random.
    windows : int, optional
        Test on this many consecutive periods, each trained on its own past. They start at `cutoff`, or else the last
        ends with the data. Each is a horizon long or, without one, holds an equal share of the core links.
    trials : int, optional
        Repeats of a random split or order, by default 10.
    seed : int, default 0
        Seeds everything that is left to chance.
    """

    split: str | None = None
    test_fraction: float | None = None
    cutoff: Any = None
    test: Any = None
    windows: int | None = None
    trials: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if isinstance(self.test_fraction, Iterable):
            raise InputError("Give --test-fraction only once. Only evaluate takes several.")
        if not 0 < self._fraction < 1:
            raise InputError(f"--test-fraction must lie between 0 and 1, not {self._fraction}.")
        if self.trials is not None:
            checked_count(self.trials, "--trials")
        if self.windows is not None:
            checked_count(self.windows, "--windows")
            limits.WINDOWS.check(self.windows, "The backtest")
            if self.is_random or self.test is not None:
                raise InputError("--windows follow one another in time: drop --split random and --test.")
        if self.seed < 0:
            raise InputError(f"--seed cannot be negative, as {self.seed} is.")
        if self.test is not None and (self.cutoff is not None or self.test_fraction is not None):
            raise InputError("--test gives the test links itself: drop --cutoff and --test-fraction.")
        if self.cutoff is not None and (self._kind == "random" or self.test_fraction is not None):
            raise InputError("--cutoff fixes the test links: drop --split random and --test-fraction.")

    @property
    def _fraction(self) -> float:
        return TEST_FRACTION if self.test_fraction is None else self.test_fraction

    @property
    def _kind(self) -> str | None:
        return self.split and find_name(self.split, ("temporal", "random"), "split")

    @property
    def growth(self) -> float:
        """The held-out links as a share of the others."""
        return self._fraction / (1 - self._fraction)

    @property
    def is_random(self) -> bool:
        return self._kind == "random"

    def window_start(self, snapshot: Snapshot, record: Record) -> float | None:
        """Where a test window starts, unless it is to end with the data."""
        if self.is_random or self.test is not None or self.test_fraction is not None:
            raise InputError(
                "This task is tested on a window of time, which --cutoff and --horizon place. "
                "Drop --split random, --test and --test-fraction."
            )
        if self.cutoff is None:
            return record.cutoff
        return read_cutoff(self.cutoff, snapshot.clock)

    def periods(self, snapshot: Snapshot, record: Record) -> list[TemporalSplit]:
        """The `windows` of a task with no horizon. Only the snapshot's core is looked at."""
        assert self.windows is not None
        times = snapshot.links.first[snapshot.within_core]
        if self.cutoff is not None or (record.cutoff is not None and self.test_fraction is None):
            start = self._cutoff(snapshot, record)
        else:
            fraction = self.test_fraction or min(TEST_FRACTION, MOST_TESTED_SHARE / self.windows)
            if fraction * self.windows >= 1:
                raise InputError(f"{self.windows} windows of --test-fraction {fraction} leave nothing to train on.")
            check_enough(len(times), fraction)
            start = cutoff_of(times, fraction * self.windows)
        check_core_predates(record, start, snapshot.clock)
        return equal_periods(times, start, self.windows)

    def splitter(self, snapshot: Snapshot, record: Record) -> Splitter:
        """Only the snapshot's core is looked at."""
        if not snapshot.timed and (self._kind == "temporal" or self.cutoff is not None):
            raise InputError(f"Dataset {record.name!r} has no times, so it can only be split at random.")
        in_time = snapshot.timed and self._kind != "random"
        splitter: Splitter
        if self.test is not None:
            links = _test_links(self.test, snapshot, in_time)
            splitter = period_of(links, snapshot) if in_time else GivenSplit(links.keys)
        elif in_time:
            splitter = TemporalSplit(self._cutoff(snapshot, record))
        else:
            splitter = RandomSplit(self._fraction, self.trials or RANDOM_TRIALS, self.seed)
        if splitter.start is not None:
            check_core_predates(record, splitter.start, snapshot.clock)
        elif record.cutoff is not None or record.rules.by_activity:
            note("The core was chosen by activity that includes the links now held out, which biases the figures.")
        return splitter

    def _cutoff(self, snapshot: Snapshot, record: Record) -> float:
        if self.cutoff is not None:
            return read_cutoff(self.cutoff, snapshot.clock)
        if record.cutoff is not None and self.test_fraction is None:
            return record.cutoff
        check_enough(len(snapshot.core_keys), self._fraction)
        return cutoff_of(snapshot.links.first[snapshot.within_core], self._fraction)


def check_core_predates(record: Record, cutoff: float, clock: Clock) -> None:
    if record.cutoff is not None and cutoff < record.cutoff:
        chosen = clock.show(record.cutoff)
        wanted = clock.show(cutoff)
        raise InputError(
            f"The core of {record.name!r} was chosen by activity up to {chosen}, so a cutoff at {wanted} would "
            "leak. Choose the core with that cutoff: cflp derive NAME NEW --core-top K --cutoff TIME."
        )


def _test_links(source: Any, snapshot: Snapshot, in_time: bool) -> Links:
    """Those between two members, with their own times if these can be compared with the dataset's."""
    from ..io.network.contacts import Reading
    from ..io.network.sources import read

    try:
        network = read(source, Reading(time=None if in_time else "none"))
    except InputError as error:
        raise InputError(
            f"Cannot use --test. {error.message} (The options of load do not apply to it: give it the columns source, "
            "target and, if it has times, time, with the year first.)"
        ) from error
    links = network.links.renumbered(snapshot.ids[: snapshot.core].get_indexer(network.ids))
    if outside := len(network.links) - len(links):
        note(f"Left out {plural(outside, 'link')} of --test with an end outside the core.")
    if not len(links):
        raise InputError("No link of --test is between two members of the core.")
    if network.timed and (network.dates or snapshot.clock == Clock(1, 0)) and network.clock != snapshot.clock:
        note("The times of --test are of another kind than the dataset's, so the stored times of its links count.")
        return Links.of_keys(links.keys)
    return links
