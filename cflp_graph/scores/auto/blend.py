"""Stacking: the members' log-odds, weighted by how they do on examples that they have not seen."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from ... import workers
from ...data.arrays import Floats
from .examples import Examples
from .inputs import Inputs, TrainingSet
from .members import Member, Trees
from .sampling import Sampling
from .shared.calibration import Calibration
from .shared.optimum import least_loss
from .table import FeatureTable

PRIOR_STRENGTH = 30.0
PRIOR_STRENGTH_IN_A_FORECAST = 3_000.0
"""Which member did best in one period says little about the next."""
LEAST_SHARE_OF_PRIOR = 0.25
LEAST_SHIFT, MOST_SHIFT = -12.0, 6.0
PAIRS_IN_A_BATCH = 16_384


class Ensemble:
    """Members that are fitted on the same examples, in their order."""

    def __init__(self, members: list[Member], examples: Examples, sampling: Sampling, seed: int) -> None:
        training = TrainingSet(examples, sampling)
        self.sampling = sampling
        self.members = {member.name: member for member in members}
        for member in members:
            member.fit(training, seed)

    def log_odds(self, features: FeatureTable) -> Floats:
        """A row for each of `members`."""
        inputs = Inputs(features, self.sampling)
        answers: dict[str, Floats] = {}
        for name, member in self.members.items():
            answers[name] = member.log_odds(inputs, answers)
        return np.array(list(answers.values()))

    def keep_trees_for_likeliest_pairs(self, examples: Examples, pairs: int) -> None:
        """Let the trees see about this many of all `pairs`, judging by the examples."""
        for trees in self.members.values():
            if isinstance(trees, Trees):
                training = TrainingSet(examples, self.sampling)
                trees.threshold = training.reached_by(self.members[trees.guide].log_odds(training.inputs, {}), pairs)


@dataclass(frozen=True)
class Blend:
    ensemble: Ensemble
    weights: Floats
    """For each of the ensemble's members."""
    intercept: float
    calibration: Calibration | None = None
    shift: float = 0.0
    """What is added to the log-odds, as the task expects more or fewer links than the folds had."""

    @staticmethod
    def fit(
        lineup: Callable[[], list[Member]],
        examples: Examples,
        training: Examples,
        holdout: Examples,
        sampling: Sampling,
        forecast: bool,
        seed: int,
    ) -> "tuple[Blend, Examples, Floats]":
        """Weigh the members on `holdout` after fitting them on `training`, and keep those fitted on all `examples`.

        `lineup` makes them anew. With the blend come the examples that it was weighed on, and their log-odds.
        """

        def fit_ensembles(*sets: Examples) -> list[Ensemble]:
            def fit_one(_: None, each: Examples) -> Ensemble:
                return Ensemble(lineup(), each, sampling, seed)

            with _bounded_effort(lineup()):
                return list(workers.each(fit_one, None, sets, "Fitting", remote=False))

        if training.has_both_classes and holdout.has_both_classes:
            final, without_holdout = fit_ensembles(examples, training)
        else:
            (final,) = fit_ensembles(examples)
            without_holdout, holdout = final, examples
        log_odds = without_holdout.log_odds(holdout.features)
        strength = PRIOR_STRENGTH_IN_A_FORECAST if forecast else PRIOR_STRENGTH
        weights, intercept = _stack(without_holdout, holdout, log_odds, strength)
        return Blend(final, weights, intercept), holdout, _weighted(weights, log_odds) + intercept

    def log_odds(self, features: FeatureTable) -> Floats:
        log_odds = np.empty(len(features))
        for start in range(0, len(features), PAIRS_IN_A_BATCH):
            batch = slice(start, start + PAIRS_IN_A_BATCH)
            log_odds[batch] = _weighted(self.weights, self.ensemble.log_odds(features.rows(batch)))
        # Rounded, so that a pair's score does not depend on the batch that it came in.
        log_odds = (log_odds + self.intercept).astype(np.float32).astype(float)
        if self.calibration is not None:
            log_odds = logit(self.calibration.chances(log_odds))
        return log_odds + self.shift

    def expecting(self, links: float, candidates: Examples) -> "Blend":
        """Shifted so that the chances add up to `links`, over all the pairs that were sampled."""
        log_odds = self.log_odds(candidates.features)
        weights = candidates.weights(self.ensemble.sampling)

        def excess(shift: float) -> float:
            return float(np.sum(weights * expit(log_odds + shift)) - links)

        if excess(LEAST_SHIFT) >= 0:
            shift = LEAST_SHIFT
        elif excess(MOST_SHIFT) <= 0:
            shift = MOST_SHIFT
        else:
            shift = brentq(excess, LEAST_SHIFT, MOST_SHIFT, xtol=1e-3)
        return replace(self, shift=self.shift + shift)


def _weighted(weights: Floats, log_odds: Floats) -> Floats:
    """A matrix product would wake BLAS's threads, which costs more than the sum."""
    sums: Floats = np.einsum("i,ij->j", weights, log_odds)
    return sums


@contextmanager
def _bounded_effort(members: list[Member]) -> Iterator[None]:
    """Fits stop early on purpose, so scikit-learn need not warn of it."""
    with warnings.catch_warnings():
        if any(member.uses_scikit_learn for member in members):
            from sklearn.exceptions import ConvergenceWarning

            warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def _stack(ensemble: Ensemble, examples: Examples, log_odds: Floats, strength: float) -> tuple[Floats, float]:
    """Non-negative weights and an intercept of most likelihood, held near the prior unless the evidence is strong."""
    linked = examples.linked
    prior = np.array([member.prior_weight for member in ensemble.members.values()])
    offsets = ensemble.sampling.offsets(ensemble.sampling.strata(examples.features))
    centre = log_odds[:, linked].mean(axis=1)  # centring keeps the weights and the intercept from trading off
    centred = log_odds - centre[:, None]

    def unpack(parameters: Floats) -> tuple[Floats, float]:
        return parameters[:-1], parameters[-1]

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        weights, intercept = unpack(parameters)
        logits = weights @ centred + intercept + offsets
        log_loss = np.sum(np.logaddexp(0, logits) - linked * logits)
        penalty = strength * np.sum((weights - prior) ** 2)
        errors = expit(logits) - linked
        weight_gradient = centred @ errors + 2 * strength * (weights - prior)
        return log_loss + penalty, np.append(weight_gradient, errors.sum())

    least = np.append(LEAST_SHARE_OF_PRIOR * prior, -np.inf)
    most = np.append(np.where(prior > 0, np.inf, 0), np.inf)
    weights, intercept = unpack(least_loss(loss_and_gradient, np.append(prior, prior @ centre), least, most))
    return weights, float(intercept - weights @ centre)
