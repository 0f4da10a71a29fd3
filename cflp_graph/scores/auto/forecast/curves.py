"""The member for forecasts: a sum of curves, one for each feature, that may only slope the way that is plausible.

A history holds few periods, and the next differs from them all. A free model learns their accidents, such as that
the quiet members of a core that was chosen for its activity are about to get busy. These curves cannot.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from ....data.arrays import Floats
from ...kernels.forecasts import add_curves
from ..attributes import is_of_attribute
from ..shared.optimum import least_loss
from ..shared.scaling import LEAST_SPREAD
from ..table import ENDS
from .inputs import Inputs, TrainingSet
from .members import Member

BEND = 1.0
"""Where a curve may change its slope, in standard deviations past the examples' mean."""
PENALTY = 75.0
PENALTY_ON_TRAITS = 225.0
"""Firmer, since a trait has only as many values to learn from as there are members."""
MOST_STEPS = 30
LEVEL_STEP = 5.0
"""A fold's level touches few examples. Scaled up, it converges as quickly as the slopes do."""
OF_AN_END = ("min_", "max_", *ENDS)
FALLING = ("log_idle_time", "log_time_since_contact")
UNUSED = ("tenure", "isolated", "closeness_tier")
"""Every other feature of the graph measures activity or closeness, and so can only raise the odds."""


class Curves(Member):
    name = "curves"

    def fit(self, training: TrainingSet, seed: int) -> None:
        features = training.inputs.features
        directions = np.array([_direction(name) for name in features.names], np.float32)
        used = np.flatnonzero(directions)
        columns = features.columns[used]
        mean = columns.mean(axis=1, dtype=float).astype(np.float32)
        columns -= mean[:, None]
        spread = np.sqrt(np.einsum("ij,ij->i", columns, columns) / len(features))
        scale = np.where(spread > LEAST_SPREAD, directions[used] / (spread + LEAST_SPREAD), 0)
        columns *= scale[:, None]

        terms = _either_side_of_bend(columns)
        centre = terms.mean(axis=1)
        terms -= centre[:, None]
        slopes, level = _likeliest_slopes(terms, [features.names[column] for column in used] * 2, training)
        self._intercept = level - slopes @ centre
        below, above = np.split(slopes, 2)
        sloping = (below != 0) | (above != 0)
        self._features = used[sloping]
        self._shapes = np.column_stack([mean, scale, np.full(len(used), BEND), below, above])[sloping].astype(
            np.float32
        )

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        log_odds = np.full(len(inputs.features), self._intercept)
        add_curves(np.ascontiguousarray(inputs.features.columns), self._features, self._shapes, log_odds)
        return log_odds


def _either_side_of_bend(standardised: Floats) -> Floats:
    """How far each feature goes below its bend and then, in as many more rows, above it."""
    terms = np.empty((2, *standardised.shape), np.float32)
    np.minimum(standardised, BEND, out=terms[0])
    np.maximum(standardised, BEND, out=terms[1])
    return terms.reshape(2 * len(standardised), -1)


def _direction(feature: str) -> int:
    if is_of_attribute(feature):
        return 1
    if feature.endswith(UNUSED):
        return 0
    return -1 if feature.endswith(FALLING) else 1


def _likeliest_slopes(terms: Floats, names: list[str], training: TrainingSet) -> tuple[Floats, float]:
    """Each fold has a level of its own, as the odds change while a graph grows. The latest one's is returned too."""
    _, fold = np.unique(training.folds, return_inverse=True)
    linked = training.linked.astype(np.float32)
    offsets = training.inputs.sampling_offsets
    links = np.bincount(fold, linked) + 0.5
    rough_levels = np.log(links / (np.bincount(fold) + 1)) - np.bincount(fold, offsets) / np.bincount(fold)
    offsets = (offsets + rough_levels[fold]).astype(np.float32)

    penalties = np.where([name.startswith(OF_AN_END) for name in names], PENALTY_ON_TRAITS, PENALTY)
    is_free = [is_of_attribute(name) for name in names]

    def unpack(parameters: Floats) -> tuple[Floats, Floats]:
        return parameters[: len(terms)], LEVEL_STEP * parameters[len(terms) :]

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        slopes, levels = unpack(parameters)
        logits = slopes.astype(np.float32) @ terms + levels.astype(np.float32)[fold] + offsets
        losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - linked * logits
        errors = expit(logits) - linked
        gradient = np.append(terms @ errors + 2 * penalties * slopes, LEVEL_STEP * np.bincount(fold, errors))
        return losses.sum(dtype=float) + penalties @ slopes**2, gradient

    least = np.append(np.where(is_free, -np.inf, 0), np.full(len(links), -np.inf))
    slopes, levels = unpack(least_loss(loss_and_gradient, np.zeros(len(least)), least, steps=MOST_STEPS))
    return slopes, float(rough_levels[0] + levels[0])
