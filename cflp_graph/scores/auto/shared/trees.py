"""Boosted trees. They are symmetric, so that each is applied to many pairs at once: there are tens of millions."""

import math
from dataclasses import dataclass

import numpy as np

from ....data.arrays import Floats, Ints, Mask
from ...kernels.symmetric_trees import add_answers, count_steps, grow
from .likelihood import base_log_odds, slopes_and_curvatures

EDGES_OF_EACH_KIND = 31
TREES = 100
DEPTH = 6
LEARNING_RATE = 0.3
LEAF_PENALTY = 100.0
"""It is high, since a symmetric tree splits even the nodes that hold few examples."""
SHARE_OF_FEATURES = 0.1
"""Each level of a tree chooses among so many."""


@dataclass(frozen=True)
class Trees:
    base: float
    features: Ints
    """For each tree, the one that each level asks about."""
    thresholds: Floats
    values: Floats
    """For each tree, the log-odds that each leaf adds."""

    @staticmethod
    def fit(scaled: Floats, hit: Mask, weights: Floats, rng: np.random.Generator) -> "Trees":
        edges = _edges(scaled)
        steps = np.zeros(scaled.shape, np.uint8)
        count_steps(scaled, edges, steps)
        width = math.ceil(SHARE_OF_FEATURES * len(steps))
        features, thresholds = np.zeros((TREES, DEPTH), np.int64), np.zeros((TREES, DEPTH), np.uint8)
        values = np.zeros((TREES, 2**DEPTH), np.float32)
        gains = np.empty(edges.shape[1])
        sums = np.empty((width, 2 ** (DEPTH - 1), len(gains), 2), np.float32)
        leaves = np.empty(len(hit), np.uint8)

        base = base_log_odds(hit, weights)
        log_odds = np.full(len(hit), base, np.float32)
        for tree in range(TREES):
            slopes, curvatures = slopes_and_curvatures(log_odds, hit, weights)
            tried = rng.random((DEPTH, len(steps))).argsort()[:, :width].copy()
            grow(steps, slopes, curvatures, tried, LEAF_PENALTY, sums, gains, features[tree], thresholds[tree], leaves)
            slope, curvature = (np.bincount(leaves, terms, 2**DEPTH) for terms in (slopes, curvatures))
            values[tree] = LEARNING_RATE * slope / (curvature + LEAF_PENALTY)
            log_odds += values[tree].take(leaves)
        return Trees(base, features, edges[features, thresholds], values)

    def log_odds(self, scaled: Floats) -> Floats:
        log_odds = np.full(scaled.shape[1], self.base, np.float32)
        add_answers(scaled, self.features, self.thresholds, self.values, np.empty(len(log_odds), np.uint8), log_odds)
        return log_odds


def _edges(scaled: Floats) -> Floats:
    """Each feature's possible thresholds, up to its highest value.

    Quantiles tell the bulk of the examples apart, and even steps the few far out, where the top of a list is decided.
    """
    ordered = np.sort(scaled)
    shares = np.arange(1, EDGES_OF_EACH_KIND + 1) / (EDGES_OF_EACH_KIND + 1)
    quantiles = ordered[:, (shares * ordered.shape[1]).astype(int)]
    lowest, highest = ordered[:, :1], ordered[:, -1:]
    return np.sort(np.hstack([quantiles, lowest + shares * (highest - lowest), highest], dtype=np.float32))
