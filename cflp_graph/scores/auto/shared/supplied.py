"""A user's scikit-learn classifier, in the place of our own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from ....data.arrays import Floats, Mask
from ..table import FeatureTable
from .openmp import one_openmp_thread

Classifier = Any
"""A scikit-learn classifier with `predict_proba` or `decision_function`. It is cloned, and never changed."""
SUREST_ANSWER = 1e-6
"""A classifier's probabilities are kept this far from 0 and 1."""


@dataclass(frozen=True)
class Supplied:
    """It sees the features by name."""

    classifier: Classifier

    def fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> "Supplied":
        """`weights` have a mean of 1 in each class. `seed` fills any `random_state` that is unset."""
        from sklearn.base import clone  # slow to import

        classifier = clone(self.classifier)
        for name, value in classifier.get_params().items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                classifier.set_params(**{name: seed})
        with one_openmp_thread():
            return Supplied(_fit_weighted(classifier, features.to_frame(), hit, weights, seed))

    def log_odds(self, features: FeatureTable) -> Floats:
        frame = features.to_frame()
        with one_openmp_thread():
            if hasattr(self.classifier, "decision_function"):
                answers = self.classifier.decision_function(frame)
            else:
                answers = logit(np.clip(self.classifier.predict_proba(frame)[:, 1], SUREST_ANSWER, 1 - SUREST_ANSWER))
        # Rounded, so that a pair's score does not depend on the batch that it came in.
        return np.asarray(answers, np.float32).astype(float)


def _fit_weighted(classifier: Classifier, frame: pd.DataFrame, hit: Mask, weights: Floats, seed: int) -> Classifier:
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if np.allclose(weights, 1):
        return classifier.fit(frame, hit)
    if isinstance(classifier, Pipeline) and has_fit_parameter(classifier[-1], "sample_weight"):
        last_step, _ = classifier.steps[-1]
        return classifier.fit(frame, hit, **{f"{last_step}__sample_weight": weights})
    if has_fit_parameter(classifier, "sample_weight"):
        return classifier.fit(frame, hit, sample_weight=weights)
    drawn = np.random.default_rng(seed).choice(len(hit), len(hit), p=weights / weights.sum())
    return classifier.fit(frame.take(drawn, axis=0), hit[drawn])
