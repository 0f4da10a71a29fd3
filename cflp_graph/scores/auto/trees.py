"""Boosted trees for a forecast with many links. They refine the order of the likeliest pairs."""

from collections.abc import Mapping

import numpy as np

from ...data.arrays import Floats, Mask
from .curves import Curves
from .inputs import Inputs, TrainingSet
from .members import Member
from .shared.estimator import answers_of
from .shared.openmp import one_openmp_thread

LEARNING_RATE = 0.2
ROUNDS = 30
LINKS_IN_A_LEAF = 250


class LikelyPairTrees(Member):
    """Trees are slow, so they learn from and answer for only the `pairs` that the fitted curves find likeliest.

    Further down a list they add little, and the curves answer for them.
    """

    name = "boosted_trees"
    uses_scikit_learn = True

    def __init__(self, prior_weight: float, curves: Curves, pairs: int) -> None:
        super().__init__(prior_weight)
        self._curves = curves
        self._pairs = pairs

    def fit(self, training: TrainingSet, seed: int) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        by_curves = self._curves.log_odds(training.inputs, {})
        self._threshold = training.reached_by(by_curves, self._pairs)
        likely = self._are_likely(by_curves)
        linked = training.linked[likely]
        if linked.all() or not linked.any():
            self._threshold = np.inf
            return
        self._model = HistGradientBoostingClassifier(
            learning_rate=LEARNING_RATE,
            max_iter=ROUNDS,
            max_bins=32,
            max_leaf_nodes=int(np.clip(linked.sum() // LINKS_IN_A_LEAF, 6, 31)),
            min_samples_leaf=50,
            l2_regularization=10,
            max_features=0.3,
            early_stopping=False,
            random_state=seed,
        )
        with one_openmp_thread():
            self._model.fit(_matrix(training.inputs, by_curves, likely), linked)

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        log_odds = simpler[Curves.name].copy()
        likely = self._are_likely(log_odds)
        if likely.any():
            in_sample = answers_of(self._model, _matrix(inputs, log_odds, likely))
            log_odds[likely] = in_sample - inputs.sampling_offsets[likely]
        return log_odds

    def _are_likely(self, by_curves: Floats) -> Mask:
        return by_curves.astype(np.float32) >= self._threshold


def _matrix(inputs: Inputs, by_curves: Floats, rows: Mask) -> Floats:
    """Given the curves' answer as a feature, the trees need few rounds."""
    features = inputs.features.columns
    matrix = np.empty((np.count_nonzero(rows), len(features) + 2))
    matrix[:, :-2] = features.compress(rows, axis=1).T
    matrix[:, -2] = inputs.sampling_offsets[rows]
    matrix[:, -1] = (by_curves + inputs.sampling_offsets)[rows].astype(np.float32)
    return matrix
