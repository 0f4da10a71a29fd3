"""The libraries' estimators, and a user's, behind one interface. Each gives log-odds, up to a constant.

The libraries are imported on first use: that is slow, and the other scores do without them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import astuple, dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from ...data.arrays import Floats, Mask
from ...errors import CflpError
from .features.table import FeatureTable

LogOdds = Callable[[FeatureTable], Floats]
PAIRS_IN_A_BATCH = 2_048
"""So few stay in a core's cache."""
ROWS_FOR_BINS = 4_000


class Estimator(ABC):
    fewest_hits = 0
    """With fewer to learn from, it is left out."""

    @abstractmethod
    def fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> LogOdds:
        """`weights` have a mean of 1 in each class."""


@cache
def import_xgboost() -> Any:
    try:
        import xgboost
    except ValueError as error:  # its own, where it finds no OpenMP
        raise CflpError(
            "auto needs the OpenMP runtime. On macOS, run: brew install libomp. "
            "On Windows, run: winget install Microsoft.VCRedist.2015+.x64"
        ) from error
    return xgboost


@dataclass(frozen=True)
class BoostedTrees(Estimator):
    """XGBoost's. Holding them to the features' directions lost hits, so they are free."""

    fewest_hits: int = 500
    trees: int = 60
    depth: int = 4
    learning_rate: float = 0.2
    penalty: float = 30.0
    share_of_features: float = 0.2
    miss_weight: float = 1.0
    """Above 1, it moves the effort to the top of the list."""

    def fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> LogOdds:
        xgboost = import_xgboost()
        settings = {
            "objective": "binary:logistic",
            "max_depth": self.depth,
            "learning_rate": self.learning_rate,
            "reg_lambda": self.penalty,
            "colsample_bynode": self.share_of_features,
            "max_bin": 64,
            "nthread": 1,  # ours already fill the cores
            "seed": seed,
        }
        matrix = partial(xgboost.QuantileDMatrix, max_bin=settings["max_bin"], nthread=1)
        # Finding the bins in all the rows would take longer than growing the trees.
        bins = matrix(features.values.T[:: len(features) // ROWS_FOR_BINS + 1])
        rows = matrix(pd.DataFrame(features.values.T, copy=False), hit, ref=bins)  # read faster than an array
        rows.set_weight(np.where(hit, weights, self.miss_weight * weights))
        return partial(_margins, xgboost.train(settings, rows, self.trees))


def _margins(booster: Any, features: FeatureTable) -> Floats:
    return np.asarray(booster.inplace_predict(features.values.T, predict_type="margin", validate_features=False), float)


@dataclass(frozen=True)
class _Standardiser:
    means: Floats
    scales: Floats

    @staticmethod
    def fit(features: FeatureTable) -> "_Standardiser":
        spreads = features.values.std(axis=1, keepdims=True)
        least = np.array([[max(feature.least_spread, 1e-3)] for feature in features.features], np.float32)
        scales = np.where(spreads > 1e-3, 1 / np.maximum(spreads, least), 0)  # a constant gets no say
        return _Standardiser(features.values.mean(axis=1, keepdims=True), scales)

    def transform(self, features: FeatureTable) -> Floats:
        """Pairs by features."""
        standardised: Floats = ((features.values - self.means) * self.scales).T
        return standardised

    def layers(self, weights: Floats, biases: Floats, outer: Floats | None = None) -> LogOdds:
        """A fitted linear model, or network with one hidden layer, for the features as they are."""
        weights = (weights * self.scales).T.astype(float)
        biases = biases - weights @ self.means[:, 0]
        return (
            _Layers.linear(weights, biases)
            if outer is None
            else _Layers(weights, -biases, outer, float(outer @ biases))
        )


@dataclass(frozen=True)
class _Layers:
    """`outer @ max(inner @ features, floors) + bias`: a hidden unit's floor stands for its bias and its rectifier."""

    inner: Floats
    floors: Floats
    outer: Floats
    bias: float

    @staticmethod
    def linear(coefficients: Floats, intercept: Floats) -> "_Layers":
        return _Layers(coefficients, np.array([-np.inf]), np.ones(1), intercept[0])

    def __call__(self, features: FeatureTable) -> Floats:
        """In double precision a pair's answer is the same, once rounded, in whatever batch it is computed."""
        log_odds = np.empty(len(features), np.float32)
        for start in range(0, len(features), PAIRS_IN_A_BATCH):
            batch = slice(start, start + PAIRS_IN_A_BATCH)
            units = self.inner @ features.values[:, batch].astype(float)
            log_odds[batch] = self.outer @ np.maximum(units, self.floors[:, None], out=units) + self.bias
        return log_odds.astype(float)


def mean_of(models: Sequence[LogOdds]) -> LogOdds:
    """The linear models and networks among them become one, so that they read the features once."""
    terms = [model for model in models if not isinstance(model, _Layers)]
    if layers := [astuple(model) for model in models if isinstance(model, _Layers)]:
        *arrays, biases = zip(*layers, strict=True)
        inner, floors, outer = map(np.concatenate, arrays)
        terms.append(_Layers(inner, floors, outer, sum(biases)))
    return partial(_mean, terms, len(models))


def _mean(terms: Sequence[LogOdds], count: int, features: FeatureTable) -> Floats:
    mean: Floats = np.sum([term(features) for term in terms], axis=0) / count
    return mean


@dataclass(frozen=True)
class LogisticRegression(Estimator):
    """scikit-learn's, on standardised features."""

    penalty: float = 100.0
    miss_weight: float = 1.0
    monotone: bool = False
    """Whether to fit again without the features whose coefficients go against their direction."""

    def fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> LogOdds:
        from sklearn import linear_model

        standardiser = _Standardiser.fit(features)
        rows = standardiser.transform(features)
        weights = np.where(hit, weights, self.miss_weight * weights)
        directions = np.array([feature.direction for feature in features.features]) * self.monotone
        model = linear_model.LogisticRegression(C=1 / self.penalty, solver="newton-cholesky", tol=1e-3, warm_start=True)
        used = np.ones(len(directions), bool)
        while True:
            coefficients = np.zeros(len(used))
            if used.any():
                coefficients[used] = model.fit(rows[:, used], hit, sample_weight=weights).coef_[0]
            if not (against := coefficients * directions < 0).any():
                return standardiser.layers(coefficients[:, None], model.intercept_)
            used &= ~against
            model.coef_ = coefficients[None, used]  # where the next fit starts


@dataclass(frozen=True)
class NeuralNetwork(Estimator):
    """scikit-learn's, with one hidden layer."""

    hidden_units: int = 24
    penalty: float = 5.0
    steps: int = 600
    most_rows_in_a_step: int = 1_024
    learning_rate: float = 0.02
    stages: int = 12
    """The parameters are the mean of those after each of the later stages, which averages out the steps' noise."""

    def fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> LogOdds:
        with ThreadPoolExecutor(1) as thread:  # in the main one, scikit-learn would swallow a Ctrl-C
            return thread.submit(self._fit, features, hit, weights.astype(np.float32), seed).result()

    def _fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> LogOdds:
        from sklearn.neural_network import MLPClassifier

        standardiser = _Standardiser.fit(features)
        rows = np.ascontiguousarray(standardiser.transform(features))
        rows_in_a_step = int(np.clip(len(rows) // 16, 64, self.most_rows_in_a_step))
        network = MLPClassifier(
            (self.hidden_units,),
            alpha=self.penalty * rows_in_a_step / len(rows),
            batch_size=rows_in_a_step,
            learning_rate_init=self.learning_rate,
            beta_2=0.99,
            shuffle=False,
            random_state=seed,
        )
        rng, count = np.random.default_rng(seed), self.steps * rows_in_a_step
        order = rng.permutation(np.resize(rng.permutation(len(rows)), count))
        parameters = []
        for stage in np.array_split(order, self.stages):
            network.partial_fit(rows[stage], hit[stage], sample_weight=weights[stage], classes=[False, True])
            parameters.append([each.copy() for each in (network.coefs_[0], network.intercepts_[0], network.coefs_[1])])
        inner, biases, outer = (np.mean(each, axis=0) for each in zip(*parameters[self.stages // 2 :], strict=True))
        return standardiser.layers(inner, biases, outer[:, 0].astype(float))


@dataclass(frozen=True)
class Prior(Estimator):
    """One feature at a fixed slope, which steadies the others where there is next to nothing to learn from."""

    feature: str
    slope: float

    def fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> LogOdds:
        coefficients = self.slope * (np.array([features.names]) == self.feature)
        return _Layers.linear(coefficients, np.zeros(1))


@dataclass(frozen=True)
class UsersClassifier(Estimator):
    """One of scikit-learn's kind, which sees the features by name. It is cloned, and never changed."""

    classifier: Any

    def fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> LogOdds:
        from sklearn.base import clone
        from sklearn.pipeline import Pipeline
        from sklearn.utils.validation import has_fit_parameter

        classifier, frame = clone(self.classifier), features.to_frame()
        for name, value in classifier.get_params().items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                classifier.set_params(**{name: seed})
        step, last = classifier.steps[-1] if isinstance(classifier, Pipeline) else ("", classifier)
        with _one_openmp_thread():
            if has_fit_parameter(last, "sample_weight"):
                classifier.fit(frame, hit, **{f"{step}__sample_weight".lstrip("_"): weights})
            else:
                drawn = np.random.default_rng(seed).choice(len(hit), len(hit), p=weights / weights.sum())
                classifier.fit(frame.take(drawn), hit[drawn])
        return partial(_users_answers, classifier)


def _users_answers(classifier: Any, features: FeatureTable) -> Floats:
    with _one_openmp_thread():
        if hasattr(classifier, "decision_function"):
            answers = classifier.decision_function(features.to_frame())
        else:
            answers = logit(np.clip(classifier.predict_proba(features.to_frame())[:, 1], 1e-6, 1 - 1e-6))
    return np.asarray(answers, np.float32).astype(float)  # rounded, so that the batch cannot matter


@cache
def _openmp() -> Any:
    """It knows only the libraries that are loaded already, as a user's classifier's are."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")


def _one_openmp_thread() -> AbstractContextManager[object]:
    """Our own threads already fill the cores, and OpenMP's would spin against them. This holds for one thread."""
    limit: AbstractContextManager[object] = _openmp().limit(limits=1)
    return limit
