"""Fit estimators so that their answers become honest probabilities, in the same order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from ... import workers
from ...data.arrays import Floats, Mask, key_pairs
from .features.table import FeatureTable
from .models import Estimator, LogOdds, mean_of
from .sample import Sample

LEAST_SLOPE = 0.05
FEWEST_HITS_IN_A_HALF = 10


@dataclass(frozen=True)
class Calibration:
    """Platt's scaling, with a bend among the hits, so that the top of a list has its own slope."""

    bend: float
    level: float
    slope_below: float
    slope_above: float

    @staticmethod
    def fit(answers: Floats, hit: Mask, weights: Floats, bend_scale: float) -> "Calibration":
        """The smaller `bend_scale` is, the more the change of slope is penalised. It rests on a few rows."""
        from sklearn.linear_model import LogisticRegression

        bend = float(np.quantile(answers[hit], 0.8))
        terms = np.column_stack([answers - bend, bend_scale * np.maximum(answers - bend, 0)])
        model = LogisticRegression(C=1.0, solver="newton-cholesky", tol=1e-9)
        model.fit(terms, hit, sample_weight=weights / weights[hit].mean())
        return Calibration(
            bend, model.intercept_[0], *np.maximum(np.cumsum(model.coef_ * [1, bend_scale]), LEAST_SLOPE)
        )

    def log_odds(self, answers: Floats) -> Floats:
        slopes = np.where(answers < self.bend, self.slope_below, self.slope_above)
        log_odds: Floats = self.level + slopes * (answers - self.bend)
        return log_odds


@dataclass(frozen=True)
class Caution:
    """The next window differs from the earlier ones, which no calibration on them can show. Sure things suffer most."""

    above: float = 0.5
    """The probability past which the log-odds rise only at this `slope`."""
    slope: float = 1.0

    def applied(self, log_odds: Floats) -> Floats:
        tempered: Floats = log_odds - (1 - self.slope) * np.maximum(log_odds - logit(self.above), 0)
        return tempered


@dataclass(frozen=True)
class CalibratedModel:
    """The mean log-odds of several fitted estimators."""

    model: LogOdds
    calibration: Calibration

    @staticmethod
    def fit(
        estimators: Sequence[Estimator],
        sample: Sample,
        seed: int,
        *,
        cross_validated: bool,
        bend_scale: float = 0.3,
        refit: bool = False,
    ) -> "CalibratedModel":
        """Each is fitted on either half of the groups, and calibrated by its answers for the other half.

        With `refit`, they are then fitted again on all the rows.
        """
        estimators = [each for each in estimators if sample.hit.sum() >= each.fewest_hits]
        in_first = _first_half(sample)
        halves = [sample.where(in_first), sample.where(~in_first)]
        weights = sample.weights * sample.relevance
        if not cross_validated or not all(half.has_each_outcome(FEWEST_HITS_IN_A_HALF) for half in halves):
            model = mean_of(_fit_each(estimators, [sample], seed))
            return CalibratedModel(model, Calibration.fit(model(sample.features), sample.hit, weights, bend_scale))
        models = _fit_each(estimators, halves, seed)
        answers = np.empty(len(in_first))
        answers[~in_first] = mean_of(models[: len(estimators)])(halves[1].features)
        answers[in_first] = mean_of(models[len(estimators) :])(halves[0].features)
        if refit:
            models = _fit_each(estimators, [sample], seed)
        return CalibratedModel(mean_of(models), Calibration.fit(answers, sample.hit, weights, bend_scale))

    def log_odds(self, features: FeatureTable) -> Floats:
        return self.calibration.log_odds(self.model(features)) if len(features) else np.zeros(0)


def _first_half(sample: Sample) -> Mask:
    """The groups are dealt out by number and not by chance, which keeps forecasts steady."""
    in_first: Mask = np.sum(key_pairs(sample.groups.astype(np.int64)), axis=0) % 2 == 0
    return in_first


def _fit_each(estimators: Sequence[Estimator], samples: list[Sample], seed: int) -> list[LogOdds]:
    jobs = [(estimator, sample) for sample in samples for estimator in estimators]
    return list(workers.each(_fit_one, seed, jobs, "Fitting", remote=False))


def _fit_one(seed: int, job: tuple[Estimator, Sample]) -> LogOdds:
    estimator, sample = job
    return estimator.fit(sample.features, sample.hit, sample.fitting_weights, seed)
