"""Boosted trees and a line, for a forecast with many links. They refine the order of the likeliest pairs."""

from collections.abc import Mapping

import numpy as np

from ....data.arrays import Floats, Mask
from ..shared.trees_and_line import TreesAndLine
from ..table import FeatureTable
from .curves import Curves
from .inputs import Inputs, TrainingSet
from .members import Member

LINE_PENALTY = 100.0


class LikelyPairTrees(Member):
    """They learn from, and answer for, only the `pairs` that the fitted curves find likeliest.

    Further down a list they would add little, so the curves answer there.
    """

    name = "boosted_trees"

    def __init__(self, prior_weight: float, curves: Curves, pairs: int) -> None:
        super().__init__(prior_weight)
        self._curves = curves
        self._pairs = pairs

    def fit(self, training: TrainingSet, seed: int) -> None:
        by_curves = self._curves.log_odds(training.inputs, {})
        self._threshold = training.reached_by(by_curves, self._pairs)
        likely = self._are_likely(by_curves)
        linked = training.linked[likely]
        if linked.all() or not linked.any():
            self._threshold = np.inf
            return
        features = _with_curves(training.inputs, by_curves, likely)
        self._model = TreesAndLine(LINE_PENALTY).fit(features, linked, np.ones(len(linked)), seed)

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        log_odds = simpler[Curves.name].copy()
        likely = self._are_likely(log_odds)
        if likely.any():
            in_sample = self._model.log_odds(_with_curves(inputs, log_odds, likely))
            log_odds[likely] = in_sample - inputs.sampling_offsets[likely]
        return log_odds

    def _are_likely(self, by_curves: Floats) -> Mask:
        return by_curves.astype(np.float32) >= self._threshold


def _with_curves(inputs: Inputs, by_curves: Floats, rows: Mask) -> FeatureTable:
    """The features of these rows, with what the sampling adds to their log-odds, and the curves' answer after that."""
    offsets = inputs.sampling_offsets[rows]
    columns = [inputs.features.rows(rows).columns, offsets, by_curves[rows] + offsets]
    return FeatureTable((*inputs.features.names, "sampling_offset", Curves.name), np.vstack(columns, dtype=np.float32))
