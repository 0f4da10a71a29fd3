"""The default classifier. Trees find what interacts, and a line steadies them where hits are few."""

from dataclasses import dataclass

import numpy as np

from ....data.arrays import Floats, Mask
from ..table import FeatureTable
from .line import Line
from .trees import Trees

FARTHEST = 5
"""In standard deviations. A feature is cut off there, so that no odd node tops the list by one feature alone."""
FLOOR = 0.3
"""Tallies well below this share of their mean are all alike."""


@dataclass(frozen=True)
class TreesAndLine:
    """The mean log-odds of boosted trees and a logistic regression."""

    line_penalty: float
    miss_weight: float = 1.0
    """Above 1, it moves the effort to the top of the list."""
    tallies: tuple[str, ...] = ()
    """The features that are logarithms of votes."""

    def fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> "FittedTreesAndLine":
        weights = np.where(hit, weights, self.miss_weight * weights).astype(np.float32)
        scaler = _Scaler.fit(features, self.tallies)
        scaled = scaler.scaled(features)
        trees = Trees.fit(scaled, hit, weights, np.random.default_rng(seed))
        return FittedTreesAndLine(scaler, trees, Line.fit(scaled, hit, weights, self.line_penalty))


@dataclass(frozen=True)
class FittedTreesAndLine:
    scaler: "_Scaler"
    trees: Trees
    line: Line

    def log_odds(self, features: FeatureTable) -> Floats:
        scaled = self.scaler.scaled(features)
        return np.add(self.trees.log_odds(scaled), self.line.log_odds(scaled), dtype=float) / 2


@dataclass(frozen=True)
class _Scaler:
    floors: dict[str, np.float32]
    means: Floats
    factors: Floats

    @staticmethod
    def fit(features: FeatureTable, tallies: tuple[str, ...]) -> "_Scaler":
        floors = {name: np.float32(FLOOR * np.exp(features[name]).mean()) for name in tallies}
        columns = (_floored(features, name, floors).astype(float) for name in features.names)
        means, deviations = np.array([(column.mean(), column.std()) for column in columns], np.float32).T
        return _Scaler(floors, means, 1 / np.where(deviations > 1e-6, deviations, 1))

    def scaled(self, features: FeatureTable) -> Floats:
        scaled = np.empty(features.columns.shape, np.float32)
        for row, name, mean, factor in zip(scaled, features.names, self.means, self.factors, strict=True):
            np.subtract(_floored(features, name, self.floors), mean, out=row)
            row *= factor
            row.clip(-FARTHEST, FARTHEST, out=row)
        return scaled


def _floored(features: FeatureTable, name: str, floors: dict[str, np.float32]) -> Floats:
    column = np.ascontiguousarray(features[name], np.float32)
    return np.log(np.exp(column) + floors[name]) if name in floors else column
