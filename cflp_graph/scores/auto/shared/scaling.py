"""Bring features to one scale."""

from dataclasses import dataclass

import numpy as np

from ....data.arrays import Floats
from ..table import FeatureTable

LEAST_SPREAD = 1e-4
"""A feature whose standard deviation is no more than this counts as constant."""


def inverse_spreads(spreads: Floats, least: float = LEAST_SPREAD) -> Floats:
    """What gives each feature a variance of 1. One that counts as constant gets 0."""
    return np.where(spreads > least, 1 / np.maximum(spreads, least), 0)


@dataclass(frozen=True)
class Scaler:
    """Brings each feature to a weighted mean of 0 and a variance of 1."""

    mean: Floats
    scale: Floats

    @staticmethod
    def fit(features: FeatureTable, weights: Floats) -> "Scaler":
        mean = np.average(features.columns, axis=1, weights=weights)
        spread = np.sqrt(np.average((features.matrix - mean) ** 2, axis=0, weights=weights))
        return Scaler(mean, inverse_spreads(spread))

    def transform(self, features: FeatureTable) -> FeatureTable:
        columns = features.columns - self.mean[:, None]
        columns *= self.scale[:, None]
        return FeatureTable(features.names, columns)
