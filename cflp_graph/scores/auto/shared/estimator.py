"""Fit a classifier on examples from validation folds, and turn its answers into honest probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.utils.validation import has_fit_parameter

from .... import workers
from ....data.arrays import Floats, Ints, Mask
from ..members import one_openmp_thread
from ..table import FeatureTable
from .calibration import Calibration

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
class Estimator:
    classifier: Classifier
    calibration: Calibration

    @staticmethod
    def fit(sample: Sample, rng: np.random.Generator, classifier: Classifier = None) -> "Estimator | None":
        """None if the sample is too small. The default classifier is boosted trees.

        Each half of the pairs is answered by a copy that was fitted on the other half, and those answers calibrate it.
        """
        pairs, pair_of_example = np.unique(sample.keys, return_inverse=True)
        in_first_half = (rng.permutation(len(pairs)) % 2 == 0)[pair_of_example]
        halves = [sample.where(in_first_half), sample.where(~in_first_half)]
        if not all(half.is_enough for half in halves):
            return None
        seed = int(rng.integers(2**31))
        if classifier is None:
            classifier = boosted_trees(sample, seed)
        fits = workers.each(_fitted, (classifier, seed), [sample, *halves], "Fitting", remote=False)
        final, from_first_half, from_second_half = fits

        answers = np.empty(len(sample.hit))
        answers[in_first_half] = _answers(from_second_half, halves[0].features)
        answers[~in_first_half] = _answers(from_first_half, halves[1].features)
        return Estimator(final, Calibration.fit(answers, sample.hit, sample.weights * sample.relevance))

    def chances(self, features: FeatureTable) -> Floats:
        if not len(features):
            return np.zeros(0)
        return self.calibration.chances(_answers(self.classifier, features))


def boosted_trees(sample: Sample, seed: int) -> Classifier:
    """The fewer examples the rarer class has, the smaller the trees."""
    rarer = min(sample.hit.sum(), (~sample.hit).sum())
    return HistGradientBoostingClassifier(
        learning_rate=0.1,
        max_iter=70,
        max_bins=63,
        max_leaf_nodes=int(np.clip(rarer // 250, 4, 24)),
        min_samples_leaf=int(np.clip(rarer // 10, 5, 50)),
        l2_regularization=10,
        max_features=0.3,
        early_stopping=False,
        random_state=seed,
    )


def _fitted(shared: tuple[Classifier, int], sample: Sample) -> Classifier:
    classifier, seed = shared
    classifier = clone(classifier)
    features, hit = sample.features.matrix, sample.hit
    # The classes keep the sizes that they were drawn at. Calibration restores the true ones.
    weights = sample.weights / np.where(hit, sample.weights[hit].mean(), sample.weights[~hit].mean())
    with one_openmp_thread():
        if np.allclose(weights, 1):
            return classifier.fit(features, hit)
        if has_fit_parameter(classifier, "sample_weight"):
            return classifier.fit(features, hit, sample_weight=weights)
        drawn = np.random.default_rng(seed).choice(len(hit), len(hit), p=weights / weights.sum())
        return classifier.fit(features[drawn], hit[drawn])


def _answers(classifier: Classifier, features: FeatureTable) -> Floats:
    """On the scale of log-odds."""
    matrix = np.ascontiguousarray(features.matrix)
    with one_openmp_thread():
        if hasattr(classifier, "decision_function"):
            answers = classifier.decision_function(matrix)
        else:
            answers = logit(np.clip(classifier.predict_proba(matrix)[:, 1], SUREST_ANSWER, 1 - SUREST_ANSWER))
    # Rounded, so that a pair's score does not depend on the batch that it came in.
    return np.asarray(answers, np.float32).astype(float)
