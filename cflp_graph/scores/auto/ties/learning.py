"""Fit the score `auto` for ties: learn from earlier windows which ones had another contact."""

from dataclasses import dataclass

import numpy as np

from .... import workers
from ....data.arrays import Floats, Ints, is_among
from ....data.snapshot import Snapshot
from ....splits.candidates import TIES_IN_A_BLOCK, Ties
from ....splits.split import Split
from ....splits.splitters import validation_folds
from ....splits.task import Task
from ...scorer import Scorer
from ...ties import DECAY, TieScorer
from ..shared.estimator import Estimator, Sample, boosted_trees
from .classifier import TreesAndLine
from .features import TieFeatures

MOST_FOLDS = 6
FEWEST_FOLDS = 2
CONTACTS_IN_ALL_FOLDS = 5_000_000
"""Each fold costs a pass over the contacts, so a long record gets fewer folds."""
EXAMPLES_OF_EACH_CLASS = 30_000
RELEVANCE_PER_HORIZON = 0.5
"""Activity drifts, so a fold counts for this share of one a horizon later, in the level of the probabilities."""


class LearnedTies(TieScorer):
    """A tie's score is its chance of a hit."""

    def chances(self, scores: Floats) -> Floats:
        return scores


def learn(snapshot: Snapshot, task: Task, rng: np.random.Generator) -> Scorer:
    """With too little to learn from, this is the decayed count, which gives no probabilities."""
    sample = _sample(snapshot, task, rng)
    estimator = None
    if sample is not None:
        trees = boosted_trees(sample, seed=int(rng.integers(2**31)))
        estimator = Estimator.fit(sample, rng, TreesAndLine(trees))
    if estimator is None:
        return DECAY.scorer(snapshot, task, rng)

    places = _places_of_candidates(snapshot, task)
    blocks = np.array_split(places, len(places) // TIES_IN_A_BLOCK + 1)
    chances = workers.each(_chances, (TieFeatures(snapshot, task), estimator), blocks, "Scoring ties")
    return LearnedTies(snapshot, task, snapshot.links.keys[places], np.concatenate(list(chances)))


def _chances(shared: tuple[TieFeatures, Estimator], places: Ints) -> Floats:
    features, estimator = shared
    return estimator.chances(features.table(places))


def _places_of_candidates(snapshot: Snapshot, task: Task) -> Ints:
    candidates = task.candidates(snapshot)
    assert isinstance(candidates, Ties)
    return np.flatnonzero(candidates.chosen)


@dataclass(frozen=True)
class _Drawing:
    """Hits and misses are each drawn at a rate of their own, which is the same in every fold."""

    task: Task
    folds: list[Split]
    hit_rate: float
    miss_rate: float


def _sample(snapshot: Snapshot, task: Task, rng: np.random.Generator) -> Sample | None:
    contacts = max(int(snapshot.links.offsets[-1]), 1)
    count = int(np.clip(CONTACTS_IN_ALL_FOLDS // contacts, FEWEST_FOLDS, MOST_FOLDS))
    folds = validation_folds(snapshot, task, count, rng)
    hits = sum(len(fold.test_keys) for fold in folds)
    misses = sum(fold.task.candidates(snapshot).count for fold in folds) - hits
    if not hits or not misses:
        return None
    drawing = _Drawing(task, folds, min(EXAMPLES_OF_EACH_CLASS / hits, 1), min(EXAMPLES_OF_EACH_CLASS / misses, 1))
    seeds = rng.integers(2**32, size=len(folds)).tolist()
    # On a long record, folds take turns, so that only one is in memory.
    in_threads = count > FEWEST_FOLDS
    return Sample.concatenate(
        list(workers.each(_draw, drawing, list(enumerate(seeds)), "Learning", threads=in_threads))
    )


def _draw(drawing: _Drawing, job: tuple[int, int]) -> Sample:
    number, seed = job
    fold = drawing.folds[number].unbuilt()
    places = _places_of_candidates(fold.train, fold.task)
    keys = fold.train.links.keys[places]
    hit = is_among(keys, fold.test_keys)
    rates = np.where(hit, drawing.hit_rate, drawing.miss_rate)
    drawn = np.random.default_rng(seed).random(len(places)) < rates
    features = TieFeatures(fold.train, fold.task).table(places[drawn])
    relevance = np.full(len(features), _relevance(fold, drawing.task))
    return Sample(features, hit[drawn], keys[drawn], 1 / rates[drawn], relevance)


def _relevance(fold: Split, task: Task) -> float:
    assert task.window is not None and fold.end is not None
    return float(RELEVANCE_PER_HORIZON ** ((task.window.start - fold.end) / task.window.length))
