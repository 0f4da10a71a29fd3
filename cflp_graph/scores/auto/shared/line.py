"""Logistic regression, without the half second that it takes to import scikit-learn's."""

from dataclasses import dataclass

import numpy as np

from ....data.arrays import Floats, Mask
from .likelihood import base_log_odds, slopes_and_curvatures

MOST_NEWTON_STEPS = 30
LEAST_NEWTON_GAIN = 0.05
"""In log-likelihood."""


@dataclass(frozen=True)
class Line:
    intercept: float
    coefficients: Floats

    @staticmethod
    def fit(scaled: Floats, hit: Mask, weights: Floats, penalty: float) -> "Line":
        """By Newton's method, with a step halved until it gains."""
        terms = np.vstack([np.ones(len(hit), np.float32), scaled])
        penalties = np.append(0, np.full(len(scaled), penalty))

        def loss(parameters: Floats) -> float:
            log_odds = parameters.astype(np.float32) @ terms
            log_losses = np.log1p(np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0) - hit * log_odds
            return float(np.sum(weights * log_losses, dtype=float) + penalties @ parameters**2 / 2)

        parameters = np.append(base_log_odds(hit, weights), np.zeros(len(scaled)))
        for _ in range(MOST_NEWTON_STEPS):
            slopes, curvatures = slopes_and_curvatures(parameters.astype(np.float32) @ terms, hit, weights)
            gradient = terms @ slopes - penalties * parameters
            weighted = terms * np.sqrt(curvatures)
            step = np.linalg.solve(weighted @ weighted.T + np.diag(penalties), gradient)
            before = loss(parameters)
            while gradient @ step > LEAST_NEWTON_GAIN and loss(parameters + step) > before:
                step /= 2
            parameters += step
            if gradient @ step <= LEAST_NEWTON_GAIN:
                break
        return Line(float(parameters[0]), parameters[1:].astype(np.float32))

    def log_odds(self, scaled: Floats) -> Floats:
        """A feature at a time, since a matrix product's rounding depends on the batch that a pair comes in."""
        log_odds = np.full(scaled.shape[1], self.intercept, np.float32)
        for coefficient, column in zip(self.coefficients, scaled, strict=True):
            log_odds += coefficient * column
        return log_odds
