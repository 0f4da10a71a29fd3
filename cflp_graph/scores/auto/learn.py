"""The pipeline: folds, a sample of each, a calibrated model, and the probabilities of the present pairs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import expit

from ... import limits, workers
from ...data.arrays import Array, Floats, Ints, key_pairs
from ...data.snapshot import Snapshot
from ...splits.candidates import Block, Candidates
from ...splits.split import Split
from ...splits.splitters import FEWEST_LINKS, FOLDS
from ...splits.task import PairKind, Task
from ..graded import ClassScores
from ..scorer import HIGHEST_PROBABILITY, Scorer
from .calibration import CalibratedModel, Caution
from .features.moment import Moment
from .features.table import Features
from .folds import has_earlier_periods, left_out_links
from .models import Estimator
from .observed import as_observed, presence
from .rate import expected_links
from .recipes import BACKGROUND, Recipe, recipe_for
from .sample import Sample
from .scorers import Background, EveryPair, Listed, ListedMembers, ListedOutsiders
from .shortlist import MemberPairs, Shortlist

MOST_CONTACTS_FOR_FOLDS_AT_ONCE = 5_000_000
"""With more, a fold's features take gigabytes, so one machine works on one fold at a time."""
Samples = tuple[Sample, Sample | None]
"""One fold's rows for the model, and for the background."""


@dataclass(frozen=True)
class _Trained:
    recipe: Recipe
    model: CalibratedModel
    background: Background
    seen_share: float
    """Of the latest fold's hits, those with a link at both ends. No others were learnt from."""


class Learner:
    """It keeps the first model that it can train for a forecast, and applies that to later snapshots."""

    def __init__(self, classifier: Estimator | None = None) -> None:
        """`classifier` takes the place of the recipe's estimators."""
        self._classifier = classifier
        self._trained: _Trained | None = None

    def scorer(self, snapshot: Snapshot, task: Task, rng: np.random.Generator) -> Scorer:
        past, posed = _posed(snapshot, task)
        recipe = self._trained.recipe if self._trained else recipe_for(past, posed, self._classifier)
        present = cache(lambda: shortlist_of(recipe, Moment(past, posed), task.candidates(snapshot)))
        with workers.one_blas_thread():
            trained = self._trained or _train(recipe, past, posed, present, rng)
            if trained is None:
                return recipe.fallback.scorer(snapshot, task, rng)
            self._trained = trained if posed.forecast else None
            return _scorer(trained, present(), snapshot, task, past, posed)


def _train(
    recipe: Recipe, past: Snapshot, task: Task, present: Callable[[], Shortlist], rng: np.random.Generator
) -> _Trained | None:
    """None where there is too little to learn from."""
    folds = recipe.folds(past, task, rng) if len(task.known_keys(past)) >= FEWEST_LINKS else []
    if not folds:
        return None
    if recipe.folds is left_out_links:  # its one fold is the present graph
        drawn = [present().sample(folds[0], rng)]
    else:
        jobs = list(enumerate(rng.integers(2**32, size=len(folds)).tolist()))
        at_once = bool(past.links.offsets[-1] <= MOST_CONTACTS_FOR_FOLDS_AT_ONCE)
        drawn = list(workers.each(_samples, (recipe, Moment(past, task), folds), jobs, "Learning", threads=at_once))
    sample = Sample.concatenate([rows for rows, _ in drawn])
    if not sample.has_each_outcome(recipe.fewest_hits):
        return None
    seed, (latest, _) = int(rng.integers(2**31)), drawn[0]
    refit = bool(sample.hit.sum() <= recipe.most_hits_to_refit)
    return _Trained(
        recipe,
        CalibratedModel.fit(
            recipe.estimators, sample, seed, cross_validated=True, bend_scale=recipe.bend_scale, refit=refit
        ),
        _background([rows for _, rows in drawn if rows is not None], seed),
        (latest.weights[latest.hit].sum() + 1) / (len(folds[0].test_keys) + 1),
    )


def _scorer(
    trained: _Trained, shortlist: Shortlist, snapshot: Snapshot, task: Task, past: Snapshot, posed: Task
) -> Scorer:
    recipe = trained.recipe
    # A random fold holds out a fixed share of the links, and the task may ask about another.
    folds = 1 if recipe.folds is left_out_links else FOLDS
    shift = 0.0 if posed.forecast else float(np.log(task.growth * folds))
    caution = recipe.caution if posed.window else Caution()
    fitted = _Fitted(shortlist, trained.model, caution, presence(snapshot, posed), task.pairs, posed.forecast, shift)
    if task.pairs is PairKind.CORE and not recipe.sizes.places:
        return EveryPair(snapshot, task, fitted.probabilities)

    listed = list(workers.each(_Fitted.of_block, fitted, shortlist.blocks, "Scoring pairs"))
    keys, log_odds = (np.concatenate(each) for each in zip(*listed, strict=True))
    if task.pairs.are_ties:
        return Listed(snapshot, task, keys, fitted.from_log_odds(*key_pairs(keys), log_odds))
    background, levels = replace(trained.background, shift=shift), shortlist.levels
    if task.pairs is PairKind.FRINGE:
        classes = ClassScores.of(snapshot, levels, background.probabilities)
        return ListedOutsiders(snapshot, task, keys, fitted.from_log_odds(*key_pairs(keys), log_odds), classes)

    assert isinstance(shortlist, MemberPairs)
    least = shortlist.least_allocation
    if not recipe.visits_every_pair and least >= 0:
        levels = np.asarray(np.median(levels[: snapshot.core][snapshot.seen]))
    if posed.forecast:
        unlisted = ListedMembers(snapshot, task, keys, np.zeros(len(keys)), background, levels, least)
        hits = expected_links(past, posed) * trained.seen_share
        fitted = fitted.expecting(hits, keys, log_odds, unlisted.total_among_seen())
        background = replace(background, shift=fitted.shift)
    probabilities = fitted.from_log_odds(*key_pairs(keys), log_odds)
    return ListedMembers(snapshot, task, keys, probabilities, background, levels, least)


def _posed(snapshot: Snapshot, task: Task) -> tuple[Snapshot, Task]:
    """The record and the task as they are learnt."""
    if task.pairs is PairKind.CORE:
        # If the core's links all came at once, time tells nothing.
        is_forecast = task.forecast and has_earlier_periods(snapshot)
    else:
        is_forecast = task.window is not None
        shortlists = snapshot.core if task.pairs is PairKind.FRINGE else 0
        limits.check_learning(len(snapshot.links), snapshot.links.offsets[-1], shortlists)
    return as_observed(snapshot, replace(task, forecast=is_forecast, window=task.window if is_forecast else None))


def shortlist_of(recipe: Recipe, moment: Moment, candidates: Candidates) -> Shortlist:
    features = Features([family(moment) for family in recipe.families], moment.snapshot.core)
    return recipe.shortlist(moment, features, candidates, recipe.sizes)


def _samples(shared: tuple[Recipe, Moment, list[Split]], job: tuple[int, int]) -> Samples:
    """The features come from the fold's training data alone."""
    recipe, present, folds = shared
    number, seed = job
    fold, task = folds[number].unbuilt(), present.task
    candidates = replace(fold.task, pairs=task.pairs).candidates(fold.train)
    moment = Moment(fold.train, fold.task, None if fold.start is None else present)
    samples = shortlist_of(recipe, moment, candidates).sample(fold, np.random.default_rng(seed), number)
    if fold.task.window is None or task.window is None:
        return samples
    relevance = recipe.relevance ** ((task.window.start - fold.task.window.end) / task.window.length)
    rows, background = samples
    return rows.discounted(relevance), background and background.discounted(relevance)


def _background(parts: list[Sample], seed: int) -> Background:
    if not parts or not (sample := Sample.concatenate(parts)).has_each_outcome():
        return Background(None)
    return Background(CalibratedModel.fit([BACKGROUND], sample, seed, cross_validated=False))


@dataclass(frozen=True)
class _Fitted:
    """A model, with all that turns its answers for the present pairs into the task's probabilities."""

    shortlist: Shortlist
    model: CalibratedModel
    caution: Caution
    presence: Floats
    kind: PairKind
    is_forecast: bool
    shift: float
    """What is added to the log-odds, as the task expects more or fewer hits than the folds had."""

    def of_block(self, block: Block) -> tuple[Ints, Floats]:
        keys = self.shortlist.keys(*block)
        return keys, self.model.log_odds(self.shortlist.features.table(*key_pairs(keys)))

    def probabilities(self, first: Array, second: Array) -> Floats:
        return self.from_log_odds(first, second, self.model.log_odds(self.shortlist.features.table(first, second)))

    def from_log_odds(self, first: Array, second: Array, log_odds: Floats) -> Floats:
        if not self.is_forecast:
            # A missing link looks like one that was held out, so among pairs that look alike the two are in proportion.
            return HIGHEST_PROBABILITY * _levelled_off(np.exp(log_odds + self.shift))
        contact = expit(self.caution.applied(log_odds + self.shift)) * self.presence[first] * self.presence[second]
        probabilities: Floats = HIGHEST_PROBABILITY * (1 - contact if self.kind is PairKind.FADING else contact)
        return probabilities

    def expecting(self, hits: float, keys: Ints, log_odds: Floats, unlisted: float) -> "_Fitted":
        """Shifted so that the probabilities add up to `hits`, where those off the list now add up to `unlisted`."""
        fitted, pairs = self, key_pairs(keys)
        for _ in range(8):
            total = fitted.from_log_odds(*pairs, log_odds).sum() + np.exp(fitted.shift) * unlisted
            fitted = replace(fitted, shift=fitted.shift + np.log((hits + 1e-9) / (total + 1e-9)))
        return fitted


def _levelled_off(shares: Floats, bend: float = 0.9) -> Floats:
    """An estimate of a share can exceed 1. Past the bend these near 1 instead, so slowly that their order stays."""
    room = 1 - bend
    levelled: Floats = np.minimum(shares, bend) + room * (1 - room / (room + np.maximum(shares - bend, 0)))
    return levelled
