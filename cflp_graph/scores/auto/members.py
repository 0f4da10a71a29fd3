"""The models that the blend is made of, from the simplest to the most flexible."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from threadpoolctl import ThreadpoolController

from ...data.arrays import Floats
from .inputs import Inputs, TrainingSet

LINKS_TO_TRUST_LINEAR = 5
LINKS_TO_TRUST_FLEXIBLE = 300
"""With this many distinct links to learn from, that kind of model starts with half the say."""
FEWEST_LINKS_FOR_FLEXIBLE = 100
LINEAR_PENALTY = 1 / 0.03
EXAMPLES_SHOWN_TO_NETWORK = 1_000_000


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

    def fit(self, training: TrainingSet, seed: int) -> None:
        self._base_log_odds = training.base_log_odds

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        return inputs.standardised["log1p_common_neighbours"] + self._base_log_odds


class Logistic(Member):
    name = "logistic_regression"

    def fit(self, training: TrainingSet, seed: int) -> None:
        # Lighter examples mean a stronger penalty, whose own parameter differs between scikit-learn's versions.
        weights = training.balanced_weights / LINEAR_PENALTY
        features = training.inputs.standardised.matrix.astype(np.float32)
        model = LogisticRegression().fit(features, training.linked, sample_weight=weights)
        self._coefficients = model.coef_[0].astype(float)
        self._intercept = model.intercept_[0]
        self._base_log_odds = training.base_log_odds

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        balanced: Floats = inputs.standardised.matrix @ self._coefficients + self._intercept
        return balanced + self._base_log_odds


class NeuralNetwork(Member):
    name = "neural_network"

    def fit(self, training: TrainingSet, seed: int) -> None:
        examples = len(training.linked)
        self._model = MLPClassifier(
            hidden_layer_sizes=(32,),
            alpha=0.03,
            batch_size=min(512, examples),
            learning_rate_init=0.004,
            max_iter=int(np.clip(EXAMPLES_SHOWN_TO_NETWORK / examples, 5, 40)),
            random_state=seed,
        )
        self._model.fit(training.inputs.standardised_with_stratum.matrix.astype(np.float32), training.linked)

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        # The forward pass is written out, because MLPClassifier gives only probabilities, which saturate.
        hidden_weights, output_weights = self._model.coefs_
        hidden_bias, output_bias = self._model.intercepts_
        hidden = inputs.standardised_with_stratum.matrix @ hidden_weights.astype(float)
        hidden += hidden_bias
        np.maximum(hidden, 0, out=hidden)
        in_sample: Floats = hidden @ output_weights.ravel().astype(float) + output_bias.item()
        return in_sample - inputs.sampling_offsets


class BoostedTrees(Member):
    name = "boosted_trees"
    threshold = -np.inf
    """Trees are slow, so the neural network answers for them wherever its log-odds are below this."""

    def fit(self, training: TrainingSet, seed: int) -> None:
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
        self._model.fit(np.ascontiguousarray(training.inputs.raw_with_stratum().matrix), training.linked)

    def log_odds(self, inputs: Inputs, simpler: Mapping[str, Floats]) -> Floats:
        log_odds = simpler[NeuralNetwork.name].copy()
        likely = log_odds.astype(np.float32) >= self.threshold
        if likely.any():
            features = np.ascontiguousarray(inputs.raw_with_stratum(likely).matrix)
            with one_openmp_thread():
                in_sample = self._model.decision_function(features)
            log_odds[likely] = in_sample - inputs.sampling_offsets[likely]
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


def members_for(links: int) -> list[Member]:
    """The more distinct links there are to learn from, the more of the prior weight goes to the flexible members."""
    fitted_share = links / (links + LINKS_TO_TRUST_LINEAR)
    baseline = Baseline(1 - fitted_share)
    if links < FEWEST_LINKS_FOR_FLEXIBLE:
        return [baseline, Logistic(fitted_share), Unfitted(NeuralNetwork.name), Unfitted(BoostedTrees.name)]
    flexible_share = links / (links + LINKS_TO_TRUST_FLEXIBLE)
    return [
        baseline,
        Logistic(fitted_share * (1 - flexible_share)),
        NeuralNetwork(fitted_share * flexible_share / 2),
        BoostedTrees(fitted_share * flexible_share / 2),
    ]


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def one_openmp_thread() -> AbstractContextManager[object]:
    """Our own threads already fill the cores, and OpenMP's would spin against them. This holds for one thread."""
    limit: AbstractContextManager[object] = _libraries().select(user_api="openmp").limit(limits=1)
    return limit
