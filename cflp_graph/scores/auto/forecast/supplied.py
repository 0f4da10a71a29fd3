"""A user's scikit-learn classifier, as the only member of the blend for core pairs."""

from collections.abc import Mapping

import numpy as np

from ....data.arrays import Floats
from ..shared.estimator import Classifier, answers_of, fitted_copy
from .inputs import Inputs, TrainingSet
from .members import Member


class Supplied(Member):
    name = "supplied_classifier"

    def __init__(self, classifier: Classifier) -> None:
        super().__init__(prior_weight=1.0)
        self._classifier = classifier

    def fit(self, training: TrainingSet, seed: int) -> None:
        linked = training.linked
        features = training.inputs.features.to_frame()
        self._classifier = fitted_copy(self._classifier, features, linked, training.balanced_weights, seed)
        self._sampling_offset = float(np.log(linked.sum() / (~linked).sum())) - training.base_log_odds

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        return answers_of(self._classifier, inputs.features.to_frame()) - self._sampling_offset
