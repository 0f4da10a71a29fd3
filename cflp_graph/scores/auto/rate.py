"""How many new core links a forecast should expect. The graph has grown since its folds, and so have the odds."""

import numpy as np

from ...data.arrays import Floats, Ints, pair_count
from ...data.snapshot import Snapshot
from ...splits.task import Task

LINKS_FOR_A_RATE = 30
MOST_SHARE_FOR_A_RATE = 0.1
BATCHES_FOR_A_TREND = 4
STANDARD_ERRORS_FOR_A_TREND = 1.5
STEADY_DISPERSION = 2.0
LASTING_GROWTH = 0.2
MOST_RISE = 1.25
"""Over the rate of a whole horizon. A shorter span would take a burst for the rule."""


def expected_links(snapshot: Snapshot, task: Task) -> float:
    """In a window, they come at the latest rate, as far as that can be trusted to last."""
    known = len(snapshot.core_keys)
    if task.window is None:
        return task.growth * known
    ages = np.sort(float(task.window.start) - snapshot.links.first[snapshot.within_core])
    record = max(task.window.start - snapshot.history.start, ages[0])
    links = _at_latest_rate(ages, record, task.window.length)

    # A rate that has varied by more than chance seldom lasts: the further a window reaches, the less of it counts.
    counts, _ = np.histogram(ages, bins=8, range=(0, record / 2))
    dispersion = counts.var(ddof=1) / max(counts.mean(), 1)
    if dispersion > STEADY_DISPERSION:
        scale = LASTING_GROWTH * known / (1 - STEADY_DISPERSION / dispersion)
        links = scale * np.log1p(links / scale)
    return float(min(links, 0.9 * (pair_count(int(snapshot.seen.sum())) - known)))


def _at_latest_rate(ages: Floats, record: float, length: float) -> float:
    in_last_window = int(np.count_nonzero(ages <= length))
    batch = max(min(in_last_window, int(MOST_SHARE_FOR_A_RATE * len(ages))), LINKS_FOR_A_RATE)
    periods = np.minimum(ages[np.minimum([batch, BATCHES_FOR_A_TREND * batch], len(ages)) - 1], record)
    span = min(max(length, periods[0]), record)
    most = MOST_RISE * np.count_nonzero(ages <= span) / span * length
    return min(_extrapolated(periods, np.searchsorted(ages, periods, side="right"), length), most)


def _extrapolated(periods: Floats, links: Ints, length: float) -> float:
    """From the links in a recent period and in a longer one. A trend counts only as far as chance cannot explain it.

    A rate that has been falling, as in a core that fills up, goes on falling: each batch of links takes longer than
    the one before, by the same factor.
    """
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
