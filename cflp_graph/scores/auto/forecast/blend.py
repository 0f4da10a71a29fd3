"""Stacking: the members' log-odds, weighted by how they do on examples that they have not seen."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from .... import workers
from ....data.arrays import Floats
from ..core.examples import Examples
from ..core.sampling import Sampling
from ..shared.calibration import Calibration
from ..shared.optimum import least_loss
from ..table import FeatureTable
from .inputs import Inputs, TrainingSet
from .members import Member

PRIOR_STRENGTH = 3_000.0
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


@dataclass(frozen=True)
class Blend:
    ensemble: Ensemble
    weights: Floats
    """For each of the ensemble's members."""
    intercept: float
    calibration: Calibration
    shift: float = 0.0
    """What is added to the log-odds, as the task expects more or fewer links than the folds had."""

    @staticmethod
    def fit(
        lineup: Callable[[], list[Member]],
        examples: Examples,
        training: Examples,
        holdout: Examples,
        sampling: Sampling,
        seed: int,
    ) -> "Blend":
        """Weigh the members on `holdout` after fitting them on `training`, and keep those fitted on all `examples`.

        `lineup` makes them anew. The holdout calibrates the blend too.
        """

        def fit_ensembles(*sets: Examples) -> list[Ensemble]:
            def fit_one(_: None, each: Examples) -> Ensemble:
                return Ensemble(lineup(), each, sampling, seed)

            return list(workers.each(fit_one, None, sets, "Fitting", remote=False))

        if training.has_both_classes and holdout.has_both_classes:
            final, without_holdout = fit_ensembles(examples, training)
        else:
            (final,) = fit_ensembles(examples)
            without_holdout, holdout = final, examples
        log_odds = without_holdout.log_odds(holdout.features)
        weights, intercept = _stack(without_holdout, holdout, log_odds)
        calibration = Calibration.fit(weights @ log_odds + intercept, holdout.linked, holdout.weights(sampling))
        return Blend(final, weights, intercept, calibration)

    def log_odds(self, features: FeatureTable) -> Floats:
        log_odds = np.empty(len(features))
        for start in range(0, len(features), PAIRS_IN_A_BATCH):
            batch = slice(start, start + PAIRS_IN_A_BATCH)
            # A matrix product would wake BLAS's threads, which costs more than the sum.
            log_odds[batch] = np.einsum("i,ij->j", self.weights, self.ensemble.log_odds(features.rows(batch)))
        # Rounded, so that a pair's score does not depend on the batch that it came in.
        log_odds = (log_odds + self.intercept).astype(np.float32).astype(float)
        calibrated: Floats = logit(self.calibration.chances(log_odds))
        return calibrated + self.shift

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


def _stack(ensemble: Ensemble, examples: Examples, log_odds: Floats) -> tuple[Floats, float]:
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
        penalty = PRIOR_STRENGTH * np.sum((weights - prior) ** 2)
        errors = expit(logits) - linked
        weight_gradient = centred @ errors + 2 * PRIOR_STRENGTH * (weights - prior)
        return log_loss + penalty, np.append(weight_gradient, errors.sum())

    least = np.append(LEAST_SHARE_OF_PRIOR * prior, -np.inf)
    weights, intercept = unpack(least_loss(loss_and_gradient, np.append(prior, prior @ centre), least))
    return weights, float(intercept - weights @ centre)
