"""A user's classifier, as the only member of the blend."""

from collections.abc import Mapping

import numpy as np

from ....data.arrays import Floats
from ..shared.likelihood import within_classes
from ..shared.supplied import Supplied
from .inputs import Inputs, TrainingSet
from .members import Member


class SuppliedMember(Member):
    name = "supplied_classifier"

    def __init__(self, supplied: Supplied) -> None:
        super().__init__(prior_weight=1.0)
        self._supplied = supplied

    def fit(self, training: TrainingSet, seed: int) -> None:
        linked = training.linked
        weights = within_classes(training.balanced_weights, linked)
        self._supplied = self._supplied.fit(training.inputs.features, linked, weights, seed)
        self._sampling_offset = float(np.log(linked.sum() / (~linked).sum())) - training.base_log_odds

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        return self._supplied.log_odds(inputs.features) - self._sampling_offset
