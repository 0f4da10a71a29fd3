"""Fit a classifier on examples from validation folds, and turn its answers into honest probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .... import workers
from ....data.arrays import Floats, Ints, Mask
from ..table import FeatureTable
from .calibration import Calibration
from .likelihood import within_classes
from .supplied import Supplied
from .trees_and_line import FittedTreesAndLine, TreesAndLine

FEWEST_OF_EACH_CLASS = 10


@dataclass(frozen=True)
class Sample:
    """Labelled candidates of validation folds."""

    features: FeatureTable
    hit: Mask
    keys: Ints
    """Each example's pair. Several folds can draw the same one."""
    weights: Floats
    """How many candidates each example represents: the inverse of its chance of being drawn."""
    relevance: Floats
    """How much each example's fold counts towards the level of the probabilities. Later folds should count more."""

    @property
    def is_enough(self) -> bool:
        return bool(min(self.hit.sum(), (~self.hit).sum()) >= FEWEST_OF_EACH_CLASS)

    def where(self, keep: Mask) -> "Sample":
        return Sample(
            self.features.rows(keep), self.hit[keep], self.keys[keep], self.weights[keep], self.relevance[keep]
        )

    @staticmethod
    def concatenate(parts: "Sequence[Sample]") -> "Sample":
        return Sample(
            FeatureTable.concatenate([part.features for part in parts]),
            np.concatenate([part.hit for part in parts]),
            np.concatenate([part.keys for part in parts]),
            np.concatenate([part.weights for part in parts]),
            np.concatenate([part.relevance for part in parts]),
        )


@dataclass(frozen=True)
class Estimator:
    model: FittedTreesAndLine | Supplied
    calibration: Calibration

    @staticmethod
    def fit(sample: Sample, rng: np.random.Generator, classifier: TreesAndLine | Supplied) -> "Estimator | None":
        """None if the sample is too small.

        Each half of the pairs is answered by a copy that was fitted on the other half, and those answers calibrate it.
        """
        pairs, pair_of_example = np.unique(sample.keys, return_inverse=True)
        in_first_half = (rng.permutation(len(pairs)) % 2 == 0)[pair_of_example]
        halves = [sample.where(in_first_half), sample.where(~in_first_half)]
        if not all(half.is_enough for half in halves):
            return None
        shared = (classifier, int(rng.integers(2**31)))
        fits = workers.each(_fitted, shared, [sample, *halves], "Fitting", remote=False)
        final, from_first_half, from_second_half = fits

        answers = np.empty(len(sample.hit))
        answers[in_first_half] = from_second_half.log_odds(halves[0].features)
        answers[~in_first_half] = from_first_half.log_odds(halves[1].features)
        return Estimator(final, Calibration.fit(answers, sample.hit, sample.weights * sample.relevance))

    def chances(self, features: FeatureTable) -> Floats:
        if not len(features):
            return np.zeros(0)
        return self.calibration.chances(self.model.log_odds(features))


def _fitted(shared: tuple[TreesAndLine | Supplied, int], sample: Sample) -> FittedTreesAndLine | Supplied:
    classifier, seed = shared
    return classifier.fit(sample.features, sample.hit, within_classes(sample.weights, sample.hit), seed)
