"""The default classifier. Trees find what interacts, and a linear model keeps their order steady where hits are few."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from ....data.arrays import Floats, Mask

MISS_WEIGHT = 3.0
"""Misses count for more than they were drawn at, which moves the effort to the top of the list."""
FLOOR = 0.3
"""Tallies well below this share of their mean are all alike."""
FARTHEST = 5
"""In standard deviations. A feature is cut off there, so that no odd node tops the list by one feature alone."""
STEPS_IN_A_DEVIATION = 6
"""The trees see features rounded to such steps. Finding bins by weighted quantiles takes longer than growing them."""


class TreesAndLine(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The mean log-odds of boosted trees and a logistic regression. `is_tally` marks the logarithms of votes."""

    def __init__(self, is_tally: Mask, seed: int) -> None:
        self.is_tally = is_tally
        self.seed = seed

    def fit(self, features: Floats, hit: Mask, sample_weight: Floats | None = None) -> "TreesAndLine":
        weights = np.where(hit, 1, MISS_WEIGHT) * (1 if sample_weight is None else sample_weight)
        self.floors_ = FLOOR * np.exp(features[:, self.is_tally]).mean(axis=0)
        self.scaler_ = StandardScaler().fit(self._floored(features))
        scaled = self._scaled(features)
        self.trees_ = HistGradientBoostingClassifier(
            learning_rate=0.1,
            max_iter=70,
            max_bins=2 * FARTHEST * STEPS_IN_A_DEVIATION + 1,
            max_leaf_nodes=int(np.clip(hit.sum() // 100, 6, 31)),
            min_samples_leaf=int(np.clip(hit.sum() // 10, 5, 50)),
            l2_regularization=10,
            max_features=0.15,
            early_stopping=False,
            random_state=self.seed,
        ).fit(_in_steps(scaled), hit, sample_weight=weights)
        line = LogisticRegression(C=0.005, solver="newton-cholesky", tol=1e-3)
        self.line_ = line.fit(scaled, hit, sample_weight=weights)
        return self

    def decision_function(self, features: Floats) -> Floats:
        scaled = self._scaled(features)
        log_odds: Floats = (self.trees_.decision_function(_in_steps(scaled)) + self.line_.decision_function(scaled)) / 2
        return log_odds

    def _scaled(self, features: Floats) -> Floats:
        scaled: Floats = self.scaler_.transform(self._floored(features), copy=False)
        return np.clip(scaled, -FARTHEST, FARTHEST, out=scaled)

    def _floored(self, features: Floats) -> Floats:
        floored = features.astype(float)
        floored[:, self.is_tally] = np.log(np.exp(features[:, self.is_tally]) + self.floors_)
        return floored


def _in_steps(scaled: Floats) -> Floats:
    return np.rint(STEPS_IN_A_DEVIATION * scaled)
