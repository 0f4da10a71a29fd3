"""What the blend is made of, and its two simplest members."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from ....data.arrays import Floats
from ..shared.line import Line
from ..shared.scaling import Scaler
from .inputs import Inputs, TrainingSet

LINEAR_PENALTY = 1 / 0.03


class Member(ABC):
    """A model of the log-odds of a link."""

    name: str

    def __init__(self, prior_weight: float) -> None:
        self.prior_weight = prior_weight
        """Its weight in the blend, before any evidence of how it does."""

    @abstractmethod
    def fit(self, training: TrainingSet, seed: int) -> None:
        """Learn from these examples."""

    @abstractmethod
    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        """Among all pairs, not only sampled ones. `simpler` has the answers of the members before it, by name."""


class Baseline(Member):
    """Common neighbours, with no slope to learn."""

    name = "common_neighbours"
    _FEATURES = ("log1p_common_neighbours",)

    def fit(self, training: TrainingSet, seed: int) -> None:
        self._scaler = Scaler.fit(training.inputs.features.select(self._FEATURES), training.balanced_weights)
        self._base_log_odds = training.base_log_odds

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        standardised: Floats = self._scaler.transform(inputs.features.select(self._FEATURES)).columns[0]
        return standardised + self._base_log_odds


class Logistic(Member):
    name = "logistic_regression"

    def fit(self, training: TrainingSet, seed: int) -> None:
        features = training.inputs.features
        self._scaler = Scaler.fit(features, training.balanced_weights)
        scaled = self._scaler.transform(features).columns.astype(np.float32)
        self._line = Line.fit(scaled, training.linked, training.balanced_weights.astype(np.float32), LINEAR_PENALTY)
        self._base_log_odds = training.base_log_odds

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        balanced: Floats = self._line.log_odds(self._scaler.transform(inputs.features).columns).astype(float)
        return balanced + self._base_log_odds
