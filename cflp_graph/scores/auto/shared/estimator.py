"""Fit a classifier on examples from validation folds, and turn its answers into honest probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from .... import workers
from ....data.arrays import Floats, Ints, Mask
from ..table import FeatureTable
from .calibration import Calibration
from .openmp import one_openmp_thread
from .trees_and_line import FittedTreesAndLine, TreesAndLine

Classifier = Any
"""A scikit-learn classifier with `predict_proba` or `decision_function`. It is cloned, and never changed."""
FEWEST_OF_EACH_CLASS = 10
SUREST_ANSWER = 1e-6
"""A classifier's probabilities are kept this far from 0 and 1."""


@dataclass(frozen=True)
class Sample:
    """Labelled candidates of validation folds."""

    features: FeatureTable
    hit: Mask
    keys: Ints
    """Each example's pair. Several folds can draw the same one."""
    weights: Floats
    """How many candidates each example represents: the inverse of its chance of being drawn."""
    relevance: Floats
    """How much each example's fold counts towards the level of the probabilities. Later folds should count more."""

    @property
    def is_enough(self) -> bool:
        return bool(min(self.hit.sum(), (~self.hit).sum()) >= FEWEST_OF_EACH_CLASS)

    def where(self, keep: Mask) -> "Sample":
        return Sample(
            self.features.rows(keep), self.hit[keep], self.keys[keep], self.weights[keep], self.relevance[keep]
        )

    @staticmethod
    def concatenate(parts: "Sequence[Sample]") -> "Sample":
        return Sample(
            FeatureTable.concatenate([part.features for part in parts]),
            np.concatenate([part.hit for part in parts]),
            np.concatenate([part.keys for part in parts]),
            np.concatenate([part.weights for part in parts]),
            np.concatenate([part.relevance for part in parts]),
        )


@dataclass(frozen=True)
class _Supplied:
    """A user's classifier, which sees the features by name."""

    classifier: Classifier

    def fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> "_Supplied":
        return _Supplied(fitted_copy(self.classifier, features.to_frame(), hit, weights, seed))

    def log_odds(self, features: FeatureTable) -> Floats:
        return answers_of(self.classifier, features.to_frame())


@dataclass(frozen=True)
class Estimator:
    model: FittedTreesAndLine | _Supplied
    calibration: Calibration

    @staticmethod
    def fit(
        sample: Sample, rng: np.random.Generator, default: TreesAndLine, supplied: Classifier = None
    ) -> "Estimator | None":
        """None if the sample is too small. A user's classifier, if one is `supplied`, takes the default's place.

        Each half of the pairs is answered by a copy that was fitted on the other half, and those answers calibrate it.
        """
        pairs, pair_of_example = np.unique(sample.keys, return_inverse=True)
        in_first_half = (rng.permutation(len(pairs)) % 2 == 0)[pair_of_example]
        halves = [sample.where(in_first_half), sample.where(~in_first_half)]
        if not all(half.is_enough for half in halves):
            return None
        shared = (default if supplied is None else _Supplied(supplied), int(rng.integers(2**31)))
        fits = workers.each(_fitted, shared, [sample, *halves], "Fitting", remote=False)
        final, from_first_half, from_second_half = fits

        answers = np.empty(len(sample.hit))
        answers[in_first_half] = from_second_half.log_odds(halves[0].features)
        answers[~in_first_half] = from_first_half.log_odds(halves[1].features)
        return Estimator(final, Calibration.fit(answers, sample.hit, sample.weights * sample.relevance))

    def chances(self, features: FeatureTable) -> Floats:
        if not len(features):
            return np.zeros(0)
        return self.calibration.chances(self.model.log_odds(features))


def _fitted(shared: tuple[TreesAndLine | _Supplied, int], sample: Sample) -> FittedTreesAndLine | _Supplied:
    classifier, seed = shared
    return classifier.fit(sample.features, sample.hit, _within_classes(sample.weights, sample.hit), seed)


def _within_classes(weights: Floats, hit: Mask) -> Floats:
    """The classes keep the sizes that they were drawn at. Calibration restores the true ones."""
    scaled: Floats = weights / np.where(hit, weights[hit].mean(), weights[~hit].mean())
    return scaled


def fitted_copy(
    classifier: Classifier, features: Floats | pd.DataFrame, hit: Mask, weights: Floats, seed: int
) -> Classifier:
    """`weights` say how many candidates each example represents. `seed` fills any `random_state` that is not set."""
    from sklearn.base import clone  # slow to import
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    classifier = clone(classifier)
    for name, value in classifier.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            classifier.set_params(**{name: seed})
    weights = _within_classes(weights, hit)
    with one_openmp_thread():
        if np.allclose(weights, 1):
            return classifier.fit(features, hit)
        if isinstance(classifier, Pipeline) and has_fit_parameter(classifier[-1], "sample_weight"):
            last_step, _ = classifier.steps[-1]
            return classifier.fit(features, hit, **{f"{last_step}__sample_weight": weights})
        if has_fit_parameter(classifier, "sample_weight"):
            return classifier.fit(features, hit, sample_weight=weights)
        drawn = np.random.default_rng(seed).choice(len(hit), len(hit), p=weights / weights.sum())
        return classifier.fit(features.take(drawn, axis=0), hit[drawn])


def answers_of(classifier: Classifier, features: Floats | pd.DataFrame) -> Floats:
    """On the scale of log-odds."""
    with one_openmp_thread():
        if hasattr(classifier, "decision_function"):
            answers = classifier.decision_function(features)
        else:
            answers = logit(np.clip(classifier.predict_proba(features)[:, 1], SUREST_ANSWER, 1 - SUREST_ANSWER))
    # Rounded, so that a pair's score does not depend on the batch that it came in.
    return np.asarray(answers, np.float32).astype(float)
