"""Fit `auto` for core pairs: as a forecast where there are earlier periods, and otherwise for missing links."""

from dataclasses import replace

import numpy as np

from ...data.snapshot import Snapshot
from ...splits.splitters import FEWEST_LINKS
from ...splits.task import Task
from ..neighbourhood import COMMON_NEIGHBOURS
from ..scorer import Scorer
from .core.learned import Learned, Lesson
from .core.shortlist import Shortlisted
from .forecast.learning import from_earlier_periods
from .forecast.periods import earlier_periods, expected_growth
from .observed import as_observed
from .shared.supplied import Supplied
from .untimed.features import Reach, UntimedFeatures
from .untimed.folds import from_folds
from .untimed.left_out import from_left_out_links

MOST_CORE_FOR_ALL_PAIRS = 8_000
SHORTLIST = 1_000_000
"""On a larger core the model scores this many pairs, or more if there are many links."""


def learn(snapshot: Snapshot, task: Task, rng: np.random.Generator, supplied: Supplied | None = None) -> Scorer:
    """With too little to learn from, this is plain common neighbours."""
    fallback = COMMON_NEIGHBOURS.fit(snapshot, task, rng)
    if len(snapshot.core_keys) < FEWEST_LINKS:
        return fallback
    past, posed = as_observed(snapshot, task)
    if posed.window is not None:
        posed = replace(posed, growth=expected_growth(past, posed.window))
    if posed.forecast and not earlier_periods(past, posed):
        posed = replace(posed, forecast=False, window=None)  # its links all came at once, so time tells nothing

    shortlist = 0 if snapshot.core <= MOST_CORE_FOR_ALL_PAIRS else SHORTLIST
    lesson = _lesson(past, posed, shortlist, rng, supplied)
    if lesson is None:
        return fallback
    return Shortlisted(snapshot, task, lesson) if shortlist else Learned(snapshot, task, lesson.model)


def _lesson(
    snapshot: Snapshot, task: Task, shortlist: int, rng: np.random.Generator, supplied: Supplied | None
) -> Lesson | None:
    if task.forecast:
        return from_earlier_periods(snapshot, task, shortlist, rng, supplied)
    features = UntimedFeatures(snapshot, task, Reach() if shortlist else Reach.affordable(snapshot.adjacency))
    if supplied is None:
        return from_left_out_links(features, shortlist, rng)
    return from_folds(features, shortlist, rng, supplied)
