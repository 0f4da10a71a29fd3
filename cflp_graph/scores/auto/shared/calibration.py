"""From a model's answers to probabilities, without changing their order."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ....data.arrays import Floats, Mask
from .optimum import least_loss

HIGHEST_CHANCE = 0.99
"""Anyone can leave, so no history makes a hit certain."""
LEAST_SLOPE = 0.05
PRIOR_STRENGTH = 5.0
"""How firmly the slopes are held to 1, which takes the answers for log-odds as they are."""


@dataclass(frozen=True)
class Calibration:
    """The log-odds are a line in the answer, which bends at the median hit. So the top of a list has its own slope."""

    bend: float
    level: float
    """The log-odds at the bend."""
    slope_below: float = 1.0
    slope_above: float = 1.0

    @staticmethod
    def fit(answers: Floats, hit: Mask, weights: Floats) -> "Calibration":
        """The likeliest one, from answers for examples that the model has not seen. Both classes must occur."""
        bend = float(np.median(answers[hit]))
        terms = np.array([np.ones(len(answers)), np.minimum(answers - bend, 0), np.maximum(answers - bend, 0)])
        weights = weights / weights[hit].mean()

        def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
            log_odds = parameters @ terms
            departures = np.append(0, parameters[1:] - 1)
            loss = weights @ (np.logaddexp(0, log_odds) - hit * log_odds) + PRIOR_STRENGTH * departures @ departures
            return loss, terms @ (weights * (expit(log_odds) - hit)) + 2 * PRIOR_STRENGTH * departures

        least = np.array([-np.inf, LEAST_SLOPE, LEAST_SLOPE])
        return Calibration(bend, *least_loss(loss_and_gradient, np.array([0.0, 1, 1]), least).tolist())

    def chances(self, answers: Floats) -> Floats:
        slopes = np.where(answers < self.bend, self.slope_below, self.slope_above)
        chances: Floats = HIGHEST_CHANCE * expit(self.level + slopes * (answers - self.bend))
        return chances
