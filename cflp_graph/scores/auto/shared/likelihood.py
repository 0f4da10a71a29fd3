"""The likelihood of hits and misses, as the classifiers need it."""

import numpy as np
from scipy.special import expit, logit

from ....data.arrays import Floats, Mask


def base_log_odds(hit: Mask, weights: Floats) -> float:
    return float(logit(np.average(hit, weights=weights)))


def slopes_and_curvatures(log_odds: Floats, hit: Mask, weights: Floats) -> tuple[Floats, Floats]:
    """Of each example's log-likelihood."""
    chances = expit(log_odds)
    return weights * (hit - chances), weights * chances * (1 - chances)


def within_classes(weights: Floats, hit: Mask) -> Floats:
    """The classes keep the sizes that they were drawn at. Calibration restores the true ones."""
    scaled: Floats = weights / np.where(hit, weights[hit].mean(), weights[~hit].mean())
    return scaled
