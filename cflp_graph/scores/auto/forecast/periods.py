"""For a forecast: how many new core links a window will bring, and which earlier periods to learn from."""

from dataclasses import replace

import numpy as np

from ....data.arrays import Floats, Ints, pair_count
from ....data.snapshot import Snapshot
from ....splits.split import Split
from ....splits.splitters import FEWEST_LINKS, EarlierCutoffs
from ....splits.task import Task, Window
from ..core.examples import fold_count

LINKS_FOR_A_RATE = 30
MOST_SHARE_FOR_A_RATE = 0.1
BATCHES_FOR_A_TREND = 4
STANDARD_ERRORS_FOR_A_TREND = 1.5
MOST_RISE = 1.25
"""Over the rate of a whole horizon. A shorter span would take a burst for the rule."""
GROWTH_IN_A_FOLD = 0.15
"""One member's burst would fill a shorter period. A longer one would start from a graph less like the present."""
MOST_PERIODS = 12
FOLDS_IN_THE_LATER_HALF = 8
"""Of the core's links. More would overlap too much, so they come from the quarter before it."""


def expected_growth(snapshot: Snapshot, window: Window) -> float:
    """The new core links that the window will bring, as a share of those known.

    They come at the latest rate. If that has been falling, as in a core that fills up, it goes on falling: each batch
    of links takes longer than the one before, by the same factor. Each new link leaves one pair fewer to link.
    """
    known = len(snapshot.core_keys)
    unlinked = max(pair_count(int(snapshot.seen.sum())) - known, 1)
    return float(-np.expm1(-_links_at_latest_rate(snapshot, window) / unlinked) * unlinked / known)


def _links_at_latest_rate(snapshot: Snapshot, window: Window) -> float:
    ages = np.sort(float(window.start) - snapshot.links.first[snapshot.within_core])
    record = max(window.start - snapshot.history.start, ages[0])
    in_last_window = int(np.count_nonzero(ages <= window.length))
    batch = max(min(in_last_window, int(MOST_SHARE_FOR_A_RATE * len(ages))), LINKS_FOR_A_RATE)
    periods = np.minimum(ages[np.minimum([batch, BATCHES_FOR_A_TREND * batch], len(ages)) - 1], record)
    span = min(max(window.length, periods[0]), record)
    most = MOST_RISE * np.count_nonzero(ages <= span) / span * window.length
    return min(_extrapolated(periods, np.searchsorted(ages, periods, side="right"), window.length), most)


def _extrapolated(periods: Floats, links: Ints, length: float) -> float:
    """From the links in a recent period and in a longer one. A trend counts only as far as chance cannot explain it."""
    rate = links[1] / periods[1]
    if periods[1] <= periods[0] or links[1] == links[0]:
        return float(rate * length)
    recent_rate = links[0] / periods[0]
    fall = np.log((links[1] - links[0]) / (periods[1] - periods[0]) / recent_rate)
    chance_variance = STANDARD_ERRORS_FOR_A_TREND**2 * (1 / links[0] + 1 / (links[1] - links[0]))
    credibility = 1 - chance_variance / max(fall**2, chance_variance)
    rate *= (recent_rate / rate) ** credibility
    if credibility * fall <= 0:
        return float(rate * length)

    # Counted in links, each rate is that of the middle of its period.
    slowing_per_link = credibility * fall / (links[1] / 2)
    rate_now = rate * np.exp(-slowing_per_link * links[0] / 2)
    return float(np.log1p(slowing_per_link * rate_now * length) / slowing_per_link)


def earlier_periods(snapshot: Snapshot, task: Task) -> list[Split]:
    """The latest first. They are measured in new links, so there are enough however long the horizon is."""
    count = fold_count(snapshot, MOST_PERIODS)
    task = replace(task, window=None, growth=GROWTH_IN_A_FOLD)
    folds = list(EarlierCutoffs(min(count, FOLDS_IN_THE_LATER_HALF)).split(snapshot, task))
    if folds and count > FOLDS_IN_THE_LATER_HALF and len(folds[-1].train.core_keys) >= FEWEST_LINKS:
        folds += EarlierCutoffs(count - FOLDS_IN_THE_LATER_HALF).split(folds[-1].train, task)
    return folds
