"""Fit `auto` for pairs of a member and an outsider: boosted trees on a shortlist, and plain rates off it."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from .... import limits, workers
from ....data.arrays import Floats, Ints, key_pairs
from ....data.snapshot import Snapshot
from ....splits.split import Split
from ....splits.splitters import FEWEST_LINKS, FOLDS, validation_folds
from ....splits.task import Task, Window
from ...classes import ClassScores
from ...local_path import LOCAL_PATH
from ...odds import rescaled
from ...scorer import Scorer
from ..observed import as_observed, presence
from ..shared.calibration import HIGHEST_CHANCE
from ..shared.estimator import Estimator, Sample
from ..shared.folds import from_each_fold
from ..shared.supplied import Supplied
from ..shared.trees_and_line import TreesAndLine
from .examples import lessons_of
from .features import Features
from .rates import Rates, Tally, levels_of
from .scorer import Forecast
from .shortlist import TALLY

MOST_FOLDS = 8
LINKS_IN_ALL_FOLDS = 1_000_000
"""A large network needs fewer folds, since each holds many hits."""
CONTACTS_IN_ALL_FOLDS = 10_000_000
"""Folds are in memory side by side, so a long record gets fewer even if few of its links are with outsiders."""
RELEVANCE = 0.5
"""How much a window counts towards the level of the probabilities, beside one that is a horizon later."""
LINE_PENALTY = 200.0
MISS_WEIGHT = 3.0


def learn(snapshot: Snapshot, task: Task, rng: np.random.Generator, supplied: Supplied | None = None) -> Scorer:
    """With too little to learn from, this is the local path index, which two-mode data has too."""
    contacts = int(snapshot.links.offsets[-1])
    limits.check_learning(len(snapshot.links), contacts, shortlists=snapshot.core)
    known = len(task.known_keys(snapshot))
    if known < FEWEST_LINKS:
        return LOCAL_PATH.fit(snapshot, task, rng)
    task = replace(task, forecast=task.window is not None)
    count = min(math.ceil(LINKS_IN_ALL_FOLDS / known), CONTACTS_IN_ALL_FOLDS // contacts, MOST_FOLDS)
    past, posed = as_observed(snapshot, task)
    lessons = _lessons_of_folds(past, posed, max(count, 1), rng)
    if not lessons:
        return LOCAL_PATH.fit(snapshot, task, rng)
    samples, tallies = zip(*lessons, strict=True)
    sample = Sample.concatenate(samples)
    votes = tuple(name for name in sample.features.names if name.startswith(TALLY))
    estimator = Estimator.fit(sample, rng, supplied or TreesAndLine(LINE_PENALTY, MISS_WEIGHT, votes))
    if estimator is None:
        return LOCAL_PATH.fit(snapshot, task, rng)

    features = Features(past, posed)
    blocks = features.shortlist.blocks(np.arange(snapshot.core))
    keys, chances = zip(*workers.each(_listed, (features, estimator), blocks, "Scoring pairs"), strict=True)
    classes = ClassScores.of(snapshot, levels_of(features.prominence), Rates.fit(list(tallies)).chances)
    classes = replace(classes, table=_for_task(classes.table, task))
    listed = np.concatenate(keys)
    present = presence(snapshot, task)[key_pairs(listed)[0]]
    return Forecast(snapshot, task, classes, listed, present * _for_task(np.concatenate(chances), task))


def _lessons_of_folds(
    snapshot: Snapshot, task: Task, count: int, rng: np.random.Generator
) -> list[tuple[Sample, Tally]]:
    # How many members have no link yet can depend on the future.
    past = snapshot.with_core(np.flatnonzero(snapshot.seen)) if task.forecast else snapshot
    folds = [fold for fold in validation_folds(past, task, count, rng) if len(fold.test_keys)]
    if not folds:
        return []
    return from_each_fold(partial(_lessons, folds[0].task.window), folds, rng)


def _lessons(latest: Window | None, fold: Split, rng: np.random.Generator) -> tuple[Sample, Tally]:
    window = fold.task.window
    relevance = 1.0
    if latest is not None and window is not None:
        relevance = RELEVANCE ** ((latest.start - window.start) / window.length)
    return lessons_of(fold, relevance, rng)


def _listed(shared: tuple[Features, Estimator], members: Ints) -> tuple[Ints, Floats]:
    features, estimator = shared
    listed = features.shortlist.of(members)
    return listed.keys, estimator.chances(features.table(listed))


def _for_task(in_fold: Floats, task: Task) -> Floats:
    """A random fold holds out a fixed share of the links, and the task may ask about another."""
    if task.window is not None:
        return in_fold
    return HIGHEST_CHANCE * rescaled(in_fold, FOLDS * task.growth)
