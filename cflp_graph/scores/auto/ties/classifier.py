"""The default classifier for ties."""

from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from ....data.arrays import Floats, Mask
from ..shared.estimator import Classifier

INVERSE_PENALTY = 0.01


class TreesAndLine(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The mean log-odds of `trees` and a logistic regression, which goes on where activity passes all that was seen."""

    def __init__(self, trees: Classifier) -> None:
        self.trees = trees

    def fit(self, features: Floats, hit: Mask) -> "TreesAndLine":
        self.trees_ = clone(self.trees).fit(features, hit)
        self.scaler_ = StandardScaler().fit(features)
        self.line_ = LogisticRegression(C=INVERSE_PENALTY, tol=1e-3).fit(self.scaler_.transform(features), hit)
        return self

    def decision_function(self, features: Floats) -> Floats:
        by_line = self.line_.decision_function(self.scaler_.transform(features.astype(float)))
        log_odds: Floats = (self.trees_.decision_function(features) + by_line) / 2
        return log_odds
