"""Fit the score `auto` for ties: learn from earlier windows which ones had another contact.

Few ties are steady enough to fade, so `fading` too learns from all of them, and only its probabilities are its own.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .... import limits, workers
from ....data.arrays import Floats, Ints, is_among
from ....data.snapshot import Snapshot
from ....splits.candidates import TIES_IN_A_BLOCK, Ties
from ....splits.split import Split
from ....splits.splitters import EarlierWindows
from ....splits.task import PairKind, Task
from ...scorer import Scorer
from ...ties import DECAY, TieScorer
from ..observed import as_observed, presence
from ..shared.calibration import HIGHEST_CHANCE
from ..shared.estimator import Estimator, Sample
from ..shared.folds import from_each_fold
from ..shared.supplied import Supplied
from ..shared.trees_and_line import TreesAndLine
from .features import TieFeatures

MOST_FOLDS = 8
FEWEST_FOLDS = 2
STEP_BETWEEN_FOLDS = 0.5
"""In horizons. Habits change, so recent windows that overlap teach more than older ones."""
CONTACTS_IN_ALL_FOLDS = 5_000_000
"""Each fold costs a pass over the contacts, so a long record gets fewer folds."""
EXAMPLES_OF_EACH_CLASS = 30_000
RELEVANCE_PER_HORIZON = 0.5
"""Activity drifts, so a fold counts for this share of one a horizon later, in the level of the probabilities."""
RELEVANCE_OF_OTHER_TIES = 0.02
"""Ties that are not candidates set the probabilities only where there are hardly any that are."""
LINE_PENALTY = 100.0


class LearnedTies(TieScorer):
    """A tie's score is its chance of a hit."""

    def chances(self, scores: Floats) -> Floats:
        return scores


def learn(snapshot: Snapshot, task: Task, rng: np.random.Generator, supplied: Supplied | None = None) -> Scorer:
    """With too little to learn from, this is the decayed count, which gives no probabilities."""
    _check_limits(snapshot)
    past, posed = as_observed(snapshot, task)
    sample = _sample(past, posed, rng)
    estimator = None if sample is None else Estimator.fit(sample, rng, supplied or TreesAndLine(LINE_PENALTY))
    if estimator is None:
        return DECAY.scorer(snapshot, task, rng)

    places = _places_of_candidates(snapshot, task)
    blocks = np.array_split(places, len(places) // TIES_IN_A_BLOCK + 1)
    chances = np.concatenate(
        list(workers.each(_chances, (TieFeatures(past, posed), estimator), blocks, "Scoring ties"))
    )
    factors = presence(snapshot, task)
    present = factors[snapshot.links.source[places]] * factors[snapshot.links.target[places]]
    chances = present * chances + (1 - present) * HIGHEST_CHANCE * (task.pairs is PairKind.FADING)
    return LearnedTies(snapshot, task, snapshot.links.keys[places], chances)


def _check_limits(snapshot: Snapshot) -> None:
    links = snapshot.links
    limits.check_learning(len(links), links.offsets[-1])
    degrees = snapshot.adjacency.degrees
    limits.TRIANGLE_STEPS.check(np.minimum(degrees[links.source], degrees[links.target]).sum(), "This graph")


def _chances(shared: tuple[TieFeatures, Estimator], places: Ints) -> Floats:
    features, estimator = shared
    return estimator.chances(features.table(places))


def _places_of_candidates(snapshot: Snapshot, task: Task) -> Ints:
    candidates = task.candidates(snapshot)
    assert isinstance(candidates, Ties)
    return np.flatnonzero(candidates.chosen)


@dataclass(frozen=True)
class _Drawing:
    """Ties that go on and ties that lapse are each drawn at a rate of their own, which is the same in every fold."""

    task: Task
    going_on_rate: float
    lapsing_rate: float


def _sample(snapshot: Snapshot, task: Task, rng: np.random.Generator) -> Sample | None:
    if not len(snapshot.links):
        return None
    count = int(np.clip(CONTACTS_IN_ALL_FOLDS // snapshot.links.offsets[-1], FEWEST_FOLDS, MOST_FOLDS))
    folds = list(EarlierWindows(count, STEP_BETWEEN_FOLDS).split(snapshot, replace(task, pairs=PairKind.EXISTING)))
    going_on = sum(len(fold.test_keys) for fold in folds)
    lapsing = sum(fold.task.candidates(snapshot).count for fold in folds) - going_on
    if not going_on or not lapsing:
        return None
    drawing = _Drawing(task, min(EXAMPLES_OF_EACH_CLASS / going_on, 1), min(EXAMPLES_OF_EACH_CLASS / lapsing, 1))
    # On a long record the folds take turns, so that only one is in memory.
    return Sample.concatenate(from_each_fold(partial(_draw, drawing), folds, rng, at_once=count > FEWEST_FOLDS))


def _draw(drawing: _Drawing, fold: Split, rng: np.random.Generator) -> Sample:
    kind = drawing.task.pairs
    keys = fold.train.links.keys
    goes_on = is_among(keys, fold.test_keys)
    rates = np.where(goes_on, drawing.going_on_rate, drawing.lapsing_rate)
    drawn = np.flatnonzero(rng.random(len(keys)) < rates)

    hit = ~goes_on if kind is PairKind.FADING else goes_on
    is_candidate = is_among(drawn, _places_of_candidates(fold.train, replace(fold.task, pairs=kind)))
    relevance = _relevance(fold, drawing.task) * np.where(is_candidate, 1, RELEVANCE_OF_OTHER_TIES)
    features = TieFeatures(fold.train, fold.task).table(drawn)
    return Sample(features, hit[drawn], keys[drawn], 1 / rates[drawn], relevance)


def _relevance(fold: Split, task: Task) -> float:
    assert task.window is not None and fold.end is not None
    return float(RELEVANCE_PER_HORIZON ** ((task.window.start - fold.end) / task.window.length))
