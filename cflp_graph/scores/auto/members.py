"""The models that the blend is made of, from the simplest to the most flexible."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from ...data.arrays import Floats
from .inputs import Inputs, Scaler, TrainingSet
from .shared.openmp import one_openmp_thread

LINEAR_PENALTY = 1 / 0.03
EXAMPLES_SHOWN_TO_NETWORK = 1_000_000


class Member(ABC):
    """A model of the log-odds of a link."""

    name: str
    uses_scikit_learn = False
    """That is slow to import, so such a member imports it when it is fitted."""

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
    uses_scikit_learn = True

    def fit(self, training: TrainingSet, seed: int) -> None:
        from sklearn.linear_model import LogisticRegression

        self._scaler = training.scaler
        # Lighter examples mean a stronger penalty, whose own parameter differs between scikit-learn's versions.
        weights = training.balanced_weights / LINEAR_PENALTY
        features = training.inputs.standardised(self._scaler).matrix.astype(np.float32)
        model = LogisticRegression().fit(features, training.linked, sample_weight=weights)
        self._coefficients = model.coef_[0].astype(float)
        self._intercept = model.intercept_[0]
        self._base_log_odds = training.base_log_odds

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        balanced: Floats = inputs.standardised(self._scaler).matrix @ self._coefficients + self._intercept
        return balanced + self._base_log_odds


class NeuralNetwork(Member):
    name = "neural_network"
    uses_scikit_learn = True

    def fit(self, training: TrainingSet, seed: int) -> None:
        from sklearn.neural_network import MLPClassifier

        self._scaler = training.scaler
        examples = len(training.linked)
        self._model = MLPClassifier(
            hidden_layer_sizes=(32,),
            alpha=0.03,
            batch_size=min(512, examples),
            learning_rate_init=0.004,
            max_iter=int(np.clip(EXAMPLES_SHOWN_TO_NETWORK / examples, 5, 40)),
            random_state=seed,
        )
        self._model.fit(
            training.inputs.standardised_with_stratum(self._scaler).matrix.astype(np.float32), training.linked
        )

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        # The forward pass is written out, because MLPClassifier gives only probabilities, which saturate.
        hidden_weights, output_weights = self._model.coefs_
        hidden_bias, output_bias = self._model.intercepts_
        hidden = inputs.standardised_with_stratum(self._scaler).matrix @ hidden_weights.astype(float)
        hidden += hidden_bias
        np.maximum(hidden, 0, out=hidden)
        in_sample: Floats = hidden @ output_weights.ravel().astype(float) + output_bias.item()
        return in_sample - inputs.sampling_offsets


class Trees(Member):
    threshold = -np.inf
    """Trees are slow, so the member named `guide` answers for them wherever its log-odds are below this."""

    def __init__(self, prior_weight: float, guide: str) -> None:
        super().__init__(prior_weight)
        self.guide = guide

    @abstractmethod
    def _in_sample(self, features: Floats) -> Floats:
        """The log-odds among the sampled pairs."""

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        log_odds = simpler[self.guide].copy()
        likely = log_odds.astype(np.float32) >= self.threshold
        if likely.any():
            features = np.ascontiguousarray(inputs.raw_with_stratum(likely).matrix)
            log_odds[likely] = self._in_sample(features) - inputs.sampling_offsets[likely]
        return log_odds


class BoostedTrees(Trees):
    name = "boosted_trees"
    uses_scikit_learn = True

    def fit(self, training: TrainingSet, seed: int) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        self._model = HistGradientBoostingClassifier(
            learning_rate=0.1,
            max_iter=120,
            max_bins=127,
            max_leaf_nodes=int(np.clip(training.linked.sum() // 250, 6, 31)),
            min_samples_leaf=50,
            l2_regularization=10,
            max_features=0.3,
            early_stopping=False,
            random_state=seed,
        )
        with one_openmp_thread():
            self._model.fit(np.ascontiguousarray(training.inputs.raw_with_stratum().matrix), training.linked)

    def _in_sample(self, features: Floats) -> Floats:
        with one_openmp_thread():
            log_odds: Floats = self._model.decision_function(features)
        return log_odds


class Unfitted(Member):
    """Holds the place of a member that has too few links to learn from. It has no say."""

    def __init__(self, name: str) -> None:
        super().__init__(prior_weight=0.0)
        self.name = name

    def fit(self, training: TrainingSet, seed: int) -> None:
        pass

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        return simpler[Logistic.name]
