"""Four models of the log-odds of a link, weighted by how they do on examples that they have not seen."""

import warnings
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from threadpoolctl import ThreadpoolController

from ... import workers
from ...data.arrays import Floats, distinct
from .examples import CLOSE, NEAR, Examples, Sampling

PLAIN, LINEAR, NETWORK, TREES = range(4)
LINKS_TO_TRUST_LINEAR = 5
LINKS_TO_TRUST_FLEXIBLE = 300
"""With this many distinct links to learn from, that kind of model starts with half the say."""
FEWEST_LINKS_FOR_FLEXIBLE = 100
PRIOR_STRENGTH = 30.0
LINEAR_PENALTY = 1 / 0.03
EXAMPLES_SHOWN_TO_NETWORK = 1_000_000
MOST_PAIRS_FOR_TREES = 1_000_000
PAIRS_IN_A_BATCH = 16_384


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """Our own threads already fill the cores, and OpenMP's would spin against them. This holds for one thread."""
    limit: AbstractContextManager[object] = _libraries().select(user_api="openmp").limit(limits=1)
    return limit


class Models:
    def __init__(self, examples: Examples, sampling: Sampling, flexible: bool, seed: int) -> None:
        self._sampling, linked = sampling, examples.linked
        # The linear models see the two classes as equal, and the non-links in their true proportions.
        weights = sampling.stands_for(examples)
        totals = np.array([weights[~linked].sum(), weights[linked].sum()])
        weights *= len(distinct(examples.keys[linked])) / totals[linked.astype(int)]
        self._prior = float(np.log(totals[1] / totals[0]))
        self._centre = np.average(examples.features, axis=1, weights=weights)
        spread = np.sqrt(np.average((examples.features.T - self._centre) ** 2, axis=0, weights=weights))
        self._scale = np.where(spread > 1e-4, 1 / np.maximum(spread, 1e-4), 0)
        inputs = self._inputs(examples.features).astype(np.float32)
        self._network = self._trees = None
        with one_thread():
            # Lighter examples mean a stronger penalty, whose own parameter differs between scikit-learn's versions.
            linear = LogisticRegression().fit(inputs[:, :-2], linked, sample_weight=weights / LINEAR_PENALTY)
            self._linear = np.append(linear.coef_[0], [0, 0]), linear.intercept_[0]
            if flexible:
                epochs = int(np.clip(EXAMPLES_SHOWN_TO_NETWORK / len(linked), 5, 40))
                self._network = MLPClassifier(
                    (32,),
                    alpha=0.03,
                    batch_size=min(512, len(linked)),
                    learning_rate_init=0.004,
                    max_iter=epochs,
                    random_state=seed,
                ).fit(inputs, linked)
                self._trees = HistGradientBoostingClassifier(
                    learning_rate=0.1,
                    max_iter=120,
                    max_bins=127,
                    max_leaf_nodes=int(np.clip(linked.sum() // 250, 6, 31)),
                    min_samples_leaf=50,
                    l2_regularization=10,
                    max_features=0.3,
                    early_stopping=False,
                    random_state=seed,
                ).fit(self._for_trees(examples.features), linked)

    def _inputs(self, features: Floats) -> Floats:
        strata, inputs = self._sampling.strata_of(features), np.empty((len(features) + 2, features.shape[1]))
        np.subtract(features, self._centre[:, None], out=inputs[:-2])
        inputs[:-2] *= self._scale[:, None]
        inputs[-2], inputs[-1] = strata >= NEAR, strata == CLOSE
        return inputs.T

    def _for_trees(self, features: Floats) -> Floats:
        return np.vstack([features, self._sampling.strata_of(features)], dtype=float).T.copy()

    def log_odds(self, features: Floats, trees_from: float = -np.inf) -> Floats:
        """A row for each model. Trees are slow, so the network answers for them below `trees_from`."""
        inputs, odds = self._inputs(features), np.empty((4, features.shape[1]))
        odds[PLAIN] = inputs[:, 0] + self._prior
        odds[LINEAR:] = inputs @ self._linear[0] + self._linear[1] + self._prior
        if self._network is not None and self._trees is not None:
            (inner, outer), (inner_bias, outer_bias) = self._network.coefs_, self._network.intercepts_
            offsets = self._sampling.offsets[self._sampling.strata_of(features)]
            hidden = inputs @ inner.astype(float)
            hidden += inner_bias
            odds[NETWORK:] = np.maximum(hidden, 0, out=hidden) @ outer[:, 0].astype(float) + outer_bias[0] - offsets
            if (likely := odds[NETWORK].astype(np.float32) >= trees_from).any():
                with one_thread():
                    odds[TREES, likely] = (
                        self._trees.decision_function(self._for_trees(features[:, likely])) - offsets[likely]
                    )
        return odds


@dataclass(frozen=True)
class Blend:
    models: Models
    weights: Floats
    intercept: float
    trees_from: float

    @staticmethod
    def fit(
        everything: Examples, checking: Examples, rest: Examples, sampling: Sampling, rehearsals: int, seed: int
    ) -> "Blend":
        """Weigh the models on `checking` after fitting them on `rest`, and keep those fitted on `everything`."""
        links = len(distinct(everything.keys[everything.linked]))
        flexible = links >= FEWEST_LINKS_FOR_FLEXIBLE
        learnt, supple = (links / (links + LINKS_TO_TRUST_LINEAR), flexible * links / (links + LINKS_TO_TRUST_FLEXIBLE))
        prior = np.array([1 - learnt, learnt * (1 - supple), learnt * supple / 2, learnt * supple / 2])
        can_check = has_both_classes(rest) and has_both_classes(checking)
        sets, judged = ([everything, rest], checking) if can_check else ([everything], everything)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the effort is bounded on purpose
            fits = list(
                workers.each(
                    lambda _, each: Models(each, sampling, flexible, seed), None, sets, "Fitting", remote=False
                )
            )
        models, (weights, intercept) = (fits[0], _stack(fits[-1].log_odds(judged.features), judged, sampling, prior))
        others = everything.where(~everything.linked)
        rough = models.log_odds(others.features, np.inf)[NETWORK]
        order = np.argsort(-rough)
        pairs_above = np.cumsum(sampling.stands_for(others)[order]) / rehearsals
        past = rough[order][pairs_above > MOST_PAIRS_FOR_TREES]
        return Blend(models, weights, intercept, float(past[0]) if len(past) else -np.inf)

    def log_odds(self, features: Floats) -> Floats:
        starts = range(0, features.shape[1], PAIRS_IN_A_BATCH)
        odds = [
            self.weights @ self.models.log_odds(features[:, at : at + PAIRS_IN_A_BATCH], self.trees_from)
            for at in starts
        ]
        # Rounded, so that a pair's score does not depend on the batch that it came in.
        return (np.concatenate([np.zeros(0), *odds]) + self.intercept).astype(np.float32).astype(float)


def has_both_classes(examples: Examples) -> bool:
    return bool(examples.linked.any() and not examples.linked.all())


def _stack(odds: Floats, examples: Examples, sampling: Sampling, prior: Floats) -> tuple[Floats, float]:
    """Non-negative weights and an intercept of most likelihood, held near `prior` unless the evidence is strong."""
    offsets = sampling.offsets[sampling.strata_of(examples.features)]
    centre = odds[:, examples.linked].mean(axis=1)
    centred = odds - centre[:, None]

    def loss(values: Floats) -> tuple[float, Any]:
        weights, logits = values[:-1], values[:-1] @ centred + values[-1] + offsets
        errors = expit(logits) - examples.linked
        value = np.sum(np.logaddexp(0, logits) - examples.linked * logits) + PRIOR_STRENGTH * np.sum(
            (weights - prior) ** 2
        )
        return value, np.append(centred @ errors + 2 * PRIOR_STRENGTH * (weights - prior), errors.sum())

    bounds = [(share / 4, None if share else 0) for share in prior] + [(None, None)]
    best = minimize(loss, np.append(prior, prior @ centre), jac=True, bounds=bounds, method="L-BFGS-B").x
    return best[:-1], float(best[-1] - best[:-1] @ centre)
