"""Train a user's classifier on random folds.

A left-out link is the only pair whose ends have quite those traits. Trees find that out, and learn nothing else. In a
fold, links and unlinked pairs are described on the same graph.
"""

from functools import partial

import numpy as np
from scipy.special import logit

from ....data.arrays import Floats
from ....splits.split import Split
from ....splits.splitters import FOLDS, validation_folds
from ..core.examples import Examples, examples_of_each_fold, fold_count, labelled
from ..core.learned import Lesson
from ..core.sampling import Sampling
from ..shared.estimator import Estimator, Sample
from ..shared.supplied import Supplied
from ..table import FeatureTable
from .chances import MissingLinks
from .features import Reach, UntimedFeatures

MOST_FOLDS = 30


def from_folds(
    features: UntimedFeatures, shortlist: int, rng: np.random.Generator, supplied: Supplied
) -> Lesson | None:
    """None if there is too little to learn from."""
    snapshot, task = features.snapshot, features.task
    folds = validation_folds(snapshot, task, fold_count(snapshot, MOST_FOLDS), rng)
    sampling = Sampling.for_folds(folds, shortlist)
    examples = Examples.concatenate(examples_of_each_fold(folds, partial(draw_examples, sampling, features.reach), rng))
    weights = examples.weights(sampling)
    sample = Sample(examples.features, examples.linked, examples.keys, weights, np.ones(len(weights)))
    estimator = Estimator.fit(sample, rng, supplied)
    if estimator is None:
        return None
    return Lesson(MissingLinks(features, partial(_log_odds, estimator), FOLDS * task.growth), sampling, examples)


def draw_examples(sampling: Sampling, reach: Reach, fold: Split, rng: np.random.Generator) -> Examples:
    """The features come from the fold's training data alone."""
    features = UntimedFeatures(fold.train, fold.task, reach)
    return labelled(fold, sampling.draw_pairs(fold.train, fold.task, rng), features.table, sampling.link_rate, rng)


def _log_odds(estimator: Estimator, features: FeatureTable) -> Floats:
    log_odds: Floats = logit(estimator.chances(features))
    return log_odds
