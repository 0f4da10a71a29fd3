"""Fit the score `auto`: cut validation folds from the training data, draw examples from them, and blend models."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ...data.arrays import distinct, is_among
from ...data.snapshot import Snapshot
from ...splits.split import Split
from ...splits.splitters import FEWEST_LINKS, FOLDS
from ...splits.task import Task
from ..neighbourhood import COMMON_NEIGHBOURS
from ..scorer import Scorer
from .blend import Blend
from .examples import Examples, examples_of_each_fold, sample_of_candidates
from .features import Features
from .global_features import GlobalSettings
from .lineup import members_for
from .missing import MissingLinks
from .periods import expected_growth, folds_to_learn_from
from .sampling import Sampling, TieredSampling
from .scorers import Learned, Shortlisted
from .shared.calibration import Calibration
from .shared.estimator import Classifier

MOST_CORE_FOR_ALL_PAIRS = 8_000
SHORTLIST = 1_000_000
"""On a larger core the model scores this many pairs, or more if there are many links."""
HELD_OUT_LINKS = 15_000
"""Validation folds are added until they have held out about this many links."""
FEWEST_FOLDS = 2
MOST_RANDOM_FOLDS = 30
MOST_TEMPORAL_FOLDS = 12
SOURCES_FOR_GLOBAL_FEATURES = 500
"""Global features are paid for by the member, so a fold's non-links then come from about this many."""
HOLDOUT_SHARE = 0.2
FEWEST_LINKS_FOR_AFFINITY = 200
"""With fewer to learn from, more features only add noise."""
PAIRS_FOR_TREES = 1_000_000


def learn(snapshot: Snapshot, task: Task, rng: np.random.Generator, classifier: Classifier = None) -> Scorer:
    """With too little to learn from, this is plain common neighbours."""
    fallback = COMMON_NEIGHBOURS.fit(snapshot, task, rng)
    if len(snapshot.core_keys) < FEWEST_LINKS:
        return fallback
    if task.window is not None:
        task = replace(task, growth=expected_growth(snapshot, task.window))
    if task.forecast and not _are_temporal(folds_to_learn_from(snapshot, task, _fold_count(snapshot, task), rng)):
        task = replace(task, forecast=False, window=None)  # its links all came at once, so time tells nothing

    known = _without_isolated_members(snapshot, task)
    folds = folds_to_learn_from(known, task, _fold_count(known, task), rng)
    scores_all_pairs = snapshot.core <= MOST_CORE_FOR_ALL_PAIRS
    global_settings = _global_settings(known, task) if scores_all_pairs else None
    sampling: Sampling
    if task.forecast and global_settings:
        sampling = TieredSampling.halving(folds)
    else:
        sampling = Sampling.for_folds(
            folds,
            shortlist=0 if scores_all_pairs else SHORTLIST,
            sources=SOURCES_FOR_GLOBAL_FEATURES if global_settings else None,
        )

    by_fold = examples_of_each_fold(folds, sampling, global_settings, rng)
    examples = Examples.concatenate(by_fold)
    if not examples.has_both_classes:
        return fallback
    training, holdout = _training_and_holdout(examples, by_fold, folds, rng)
    seed = int(rng.integers(2**31))
    lineup = partial(members_for, examples.distinct_links, task.forecast, len(snapshot.core_keys), classifier)
    blend, checked, answers = Blend.fit(lineup, examples, training, holdout, sampling, task.forecast, seed)
    if scores_all_pairs:
        blend.ensemble.keep_trees_for_likeliest_pairs(examples, PAIRS_FOR_TREES)

    features = Features(snapshot, task, global_settings)
    missing_links = None
    if _are_temporal(folds):
        blend = replace(blend, calibration=Calibration.fit(answers, checked.linked, checked.weights(sampling)))
        new_links = task.growth * len(snapshot.core_keys)
        seed = int(rng.integers(2**32))
        candidates = sample_of_candidates(snapshot, known, task, features, sampling, seed)
        blend = _recalibrated(blend, new_links, folds[0], by_fold[0], candidates)
    else:
        missing_links = MissingLinks.fit(answers, checked.linked, checked.weights(sampling), task.growth)

    learned = Learned(snapshot, task, features, blend, missing_links)
    if scores_all_pairs:
        learned.level_missing_links()
        return learned
    return Shortlisted(snapshot, task, learned, sampling, examples)


def _are_temporal(folds: list[Split]) -> bool:
    """If they are, the latest comes first."""
    return folds[0].start is not None


def _global_settings(snapshot: Snapshot, task: Task) -> GlobalSettings | None:
    settings = GlobalSettings.affordable(snapshot.adjacency)
    if task.forecast and settings and not settings.ridge:
        return None  # all of a forecast's global features are dense
    if task.forecast and len(snapshot.core_keys) < FEWEST_LINKS_FOR_AFFINITY:
        return None
    return settings


def _fold_count(snapshot: Snapshot, task: Task) -> int:
    wanted = math.ceil(HELD_OUT_LINKS * FOLDS / len(snapshot.core_keys))
    most = MOST_TEMPORAL_FOLDS if task.forecast else MOST_RANDOM_FOLDS
    return int(np.clip(wanted, FEWEST_FOLDS, most))


def _without_isolated_members(snapshot: Snapshot, task: Task) -> Snapshot:
    """Without the members that have no link, except as many as missing links cannot account for."""
    kept = np.flatnonzero(snapshot.seen)
    if not task.forecast:
        isolated = np.flatnonzero(~snapshot.seen)
        leaves = np.count_nonzero(snapshot.adjacency.degrees[: snapshot.core] == 1)
        isolated_by_missing_links = round(task.growth * leaves)
        kept = np.union1d(kept, isolated[isolated_by_missing_links:])
    return snapshot.with_core(kept)


def _training_and_holdout(
    examples: Examples, by_fold: list[Examples], folds: list[Split], rng: np.random.Generator
) -> tuple[Examples, Examples]:
    """The holdout is the latest fold, if others end before it. Otherwise it is a random share of the pairs."""
    if _are_temporal(folds):
        latest = folds[0]
        earlier = [
            fold_examples
            for fold, fold_examples in zip(folds, by_fold, strict=True)
            if not is_among(fold.test_keys, latest.test_keys).any()
        ]
        if earlier:
            return Examples.concatenate(earlier), by_fold[0]
    pairs = distinct(examples.keys)
    held_out = is_among(examples.keys, pairs[rng.random(len(pairs)) < HOLDOUT_SHARE])
    return examples.where(~held_out), examples.where(held_out)


def _recalibrated(
    blend: Blend, new_links: float, latest: Split, latest_examples: Examples, candidates: Examples
) -> Blend:
    """The graph has grown since the folds, and so have the odds. Make the chances add up to the links to come."""
    sampling = blend.ensemble.sampling
    # Only pairs with a link at both ends were learnt from, so only their share of the new links is expected.
    seen_share = (latest_examples.linked.sum() / sampling.link_rate + 1) / (len(latest.test_keys) + 1)
    return blend.expecting(new_links * seen_share, candidates)
