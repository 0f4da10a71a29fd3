"""The rows that a model learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ...data.arrays import Floats, Ints, Mask
from .features.table import FeatureTable


@dataclass(frozen=True)
class Sample:
    """Candidates of earlier windows or of folds, with their outcomes."""

    features: FeatureTable
    hit: Mask
    groups: Ints
    """Rows of one group are alike, so they are never on both sides of a cross-validation."""
    weights: Floats
    """How many candidates each row stands for: the inverse of its probability of being drawn."""
    emphasis: Floats
    """How much more it counts in fitting."""
    relevance: Floats
    """How much more it counts in calibration."""

    @staticmethod
    def of(features: FeatureTable, hit: Mask, groups: Ints, rates: Floats) -> "Sample":
        """Rows that were drawn with these probabilities."""
        return Sample(features, hit, groups, 1 / rates, np.ones(len(hit)), np.ones(len(hit)))

    def has_each_outcome(self, times: int = 1) -> bool:
        return bool(min(self.hit.sum(), (~self.hit).sum()) >= times)

    @property
    def fitting_weights(self) -> Floats:
        """The classes keep the sizes that they were drawn at. Calibration restores the true ones."""
        weights = self.weights * self.emphasis
        scaled: Floats = weights / np.where(self.hit, weights[self.hit].mean(), weights[~self.hit].mean())
        return scaled

    def discounted(self, relevance: float) -> "Sample":
        return replace(self, emphasis=self.emphasis * relevance**0.5, relevance=self.relevance * relevance)

    def where(self, keep: Mask) -> "Sample":
        return Sample(self.features.rows(keep), *(getattr(self, field.name)[keep] for field in fields(self)[1:]))

    @staticmethod
    def concatenate(parts: "Sequence[Sample]") -> "Sample":
        arrays = (np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Sample)[1:])
        return Sample(FeatureTable.concatenate([part.features for part in parts]), *arrays)
