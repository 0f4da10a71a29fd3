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
    named: bool
    """Whether the classifier takes a DataFrame. Ours take an array, which is quicker for one member's list."""

    @staticmethod
    def fit(
        sample: Sample, rng: np.random.Generator, classifier: Classifier = None, *, supplied: Classifier = None
    ) -> "Estimator | None":
        """None if the sample is too small. The default classifier is boosted trees, and a user's is `supplied`.

        Each half of the pairs is answered by a copy that was fitted on the other half, and those answers calibrate it.
        """
        pairs, pair_of_example = np.unique(sample.keys, return_inverse=True)
        in_first_half = (rng.permutation(len(pairs)) % 2 == 0)[pair_of_example]
        halves = [sample.where(in_first_half), sample.where(~in_first_half)]
        if not all(half.is_enough for half in halves):
            return None
        seed = int(rng.integers(2**31))
        named = supplied is not None
        if named:
            classifier = supplied
        elif classifier is None:
            classifier = boosted_trees(sample, seed)
        fits = workers.each(_fitted, (classifier, named, seed), [sample, *halves], "Fitting", remote=False)
        final, from_first_half, from_second_half = fits

        answers = np.empty(len(sample.hit))
        answers[in_first_half] = answers_of(from_second_half, _input(halves[0].features, named))
        answers[~in_first_half] = answers_of(from_first_half, _input(halves[1].features, named))
        return Estimator(final, Calibration.fit(answers, sample.hit, sample.weights * sample.relevance), named)

    def chances(self, features: FeatureTable) -> Floats:
        if not len(features):
            return np.zeros(0)
        return self.calibration.chances(answers_of(self.classifier, _input(features, self.named)))


def boosted_trees(sample: Sample, seed: int) -> Classifier:
    """The fewer examples the rarer class has, the smaller the trees."""
    from sklearn.ensemble import HistGradientBoostingClassifier  # slow to import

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


def _input(features: FeatureTable, named: bool) -> Floats | pd.DataFrame:
    return features.to_frame() if named else np.ascontiguousarray(features.matrix)


def _fitted(shared: tuple[Classifier, bool, int], sample: Sample) -> Classifier:
    classifier, named, seed = shared
    features = sample.features.to_frame() if named else sample.features.matrix
    return fitted_copy(classifier, features, sample.hit, sample.weights, seed)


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
    # The classes keep the sizes that they were drawn at. Calibration restores the true ones.
    weights = weights / np.where(hit, weights[hit].mean(), weights[~hit].mean())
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
