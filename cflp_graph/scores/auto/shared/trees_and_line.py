"""The classifier for outsiders and ties. Trees find what interacts, and a line steadies them where hits are few.

It answers for tens of millions of pairs, so its trees are symmetric: those are applied to many pairs at once.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from ....data.arrays import Floats, Ints, Mask
from ...kernels.symmetric_trees import add_answers, count_steps, grow
from ..table import FeatureTable

FARTHEST = 5
"""In standard deviations. A feature is cut off there, so that no odd node tops the list by one feature alone."""
EDGES_OF_EACH_KIND = 31
FLOOR = 0.3
"""Tallies well below this share of their mean are all alike."""
TREES = 100
DEPTH = 6
LEARNING_RATE = 0.3
LEAF_PENALTY = 100.0
"""It is high, since a symmetric tree splits even the nodes that hold few examples."""
SHARE_OF_FEATURES = 0.1
"""Each level of a tree chooses among so many."""
MOST_NEWTON_STEPS = 30
LEAST_NEWTON_GAIN = 0.05
"""In log-likelihood."""


@dataclass(frozen=True)
class TreesAndLine:
    """The mean log-odds of boosted trees and a logistic regression."""

    line_penalty: float
    miss_weight: float = 1.0
    """Above 1, it moves the effort to the top of the list."""
    tallies: tuple[str, ...] = ()
    """The features that are logarithms of votes."""

    def fit(self, features: FeatureTable, hit: Mask, weights: Floats, seed: int) -> "FittedTreesAndLine":
        weights = np.where(hit, weights, self.miss_weight * weights).astype(np.float32)
        scaler = _Scaler.fit(features, self.tallies)
        scaled = scaler.scaled(features)
        trees = _Trees.fit(scaled, hit, weights, np.random.default_rng(seed))
        return FittedTreesAndLine(scaler, trees, _Line.fit(scaled, hit, weights, self.line_penalty))


@dataclass(frozen=True)
class FittedTreesAndLine:
    scaler: "_Scaler"
    trees: "_Trees"
    line: "_Line"

    def log_odds(self, features: FeatureTable) -> Floats:
        scaled = self.scaler.scaled(features)
        return np.add(self.trees.log_odds(scaled), self.line.log_odds(scaled), dtype=float) / 2


@dataclass(frozen=True)
class _Scaler:
    floors: dict[str, np.float32]
    means: Floats
    factors: Floats

    @staticmethod
    def fit(features: FeatureTable, tallies: tuple[str, ...]) -> "_Scaler":
        floors = {name: np.float32(FLOOR * np.exp(features[name]).mean()) for name in tallies}
        columns = (_floored(features, name, floors).astype(float) for name in features.names)
        means, deviations = np.array([(column.mean(), column.std()) for column in columns], np.float32).T
        return _Scaler(floors, means, 1 / np.where(deviations > 1e-6, deviations, 1))

    def scaled(self, features: FeatureTable) -> Floats:
        scaled = np.empty(features.columns.shape, np.float32)
        for row, name, mean, factor in zip(scaled, features.names, self.means, self.factors, strict=True):
            np.subtract(_floored(features, name, self.floors), mean, out=row)
            row *= factor
            row.clip(-FARTHEST, FARTHEST, out=row)
        return scaled


def _floored(features: FeatureTable, name: str, floors: dict[str, np.float32]) -> Floats:
    column = np.ascontiguousarray(features[name], np.float32)
    return np.log(np.exp(column) + floors[name]) if name in floors else column


@dataclass(frozen=True)
class _Trees:
    base: float
    features: Ints
    """For each tree, the one that each level asks about."""
    thresholds: Floats
    values: Floats
    """For each tree, the log-odds that each leaf adds."""

    @staticmethod
    def fit(scaled: Floats, hit: Mask, weights: Floats, rng: np.random.Generator) -> "_Trees":
        edges = _edges(scaled)
        steps = np.zeros(scaled.shape, np.uint8)
        count_steps(scaled, edges, steps)
        width = math.ceil(SHARE_OF_FEATURES * len(steps))
        features, thresholds = np.zeros((TREES, DEPTH), np.int64), np.zeros((TREES, DEPTH), np.uint8)
        values = np.zeros((TREES, 2**DEPTH), np.float32)
        gains = np.empty(edges.shape[1])
        sums = np.empty((width, 2 ** (DEPTH - 1), len(gains), 2), np.float32)
        leaves = np.empty(len(hit), np.uint8)

        base = _base_log_odds(hit, weights)
        log_odds = np.full(len(hit), base, np.float32)
        for tree in range(TREES):
            slopes, curvatures = _slopes_and_curvatures(log_odds, hit, weights)
            tried = rng.random((DEPTH, len(steps))).argsort()[:, :width].copy()
            grow(steps, slopes, curvatures, tried, LEAF_PENALTY, sums, gains, features[tree], thresholds[tree], leaves)
            slope, curvature = (np.bincount(leaves, terms, 2**DEPTH) for terms in (slopes, curvatures))
            values[tree] = LEARNING_RATE * slope / (curvature + LEAF_PENALTY)
            log_odds += values[tree].take(leaves)
        return _Trees(base, features, edges[features, thresholds], values)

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


@dataclass(frozen=True)
class _Line:
    intercept: float
    coefficients: Floats

    @staticmethod
    def fit(scaled: Floats, hit: Mask, weights: Floats, penalty: float) -> "_Line":
        """By Newton's method, with a step halved until it gains."""
        terms = np.vstack([np.ones(len(hit), np.float32), scaled])
        penalties = np.append(0, np.full(len(scaled), penalty))

        def loss(parameters: Floats) -> float:
            log_odds = parameters.astype(np.float32) @ terms
            log_losses = np.log1p(np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0) - hit * log_odds
            return float(np.sum(weights * log_losses, dtype=float) + penalties @ parameters**2 / 2)

        parameters = np.append(_base_log_odds(hit, weights), np.zeros(len(scaled)))
        for _ in range(MOST_NEWTON_STEPS):
            slopes, curvatures = _slopes_and_curvatures(parameters.astype(np.float32) @ terms, hit, weights)
            gradient = terms @ slopes - penalties * parameters
            weighted = terms * np.sqrt(curvatures)
            step = np.linalg.solve(weighted @ weighted.T + np.diag(penalties), gradient)
            before = loss(parameters)
            while gradient @ step > LEAST_NEWTON_GAIN and loss(parameters + step) > before:
                step /= 2
            parameters += step
            if gradient @ step <= LEAST_NEWTON_GAIN:
                break
        return _Line(float(parameters[0]), parameters[1:].astype(np.float32))

    def log_odds(self, scaled: Floats) -> Floats:
        """A feature at a time, since a matrix product's rounding depends on the batch that a pair comes in."""
        log_odds = np.full(scaled.shape[1], self.intercept, np.float32)
        for coefficient, column in zip(self.coefficients, scaled, strict=True):
            log_odds += coefficient * column
        return log_odds


def _base_log_odds(hit: Mask, weights: Floats) -> float:
    return float(logit(np.average(hit, weights=weights)))


def _slopes_and_curvatures(log_odds: Floats, hit: Mask, weights: Floats) -> tuple[Floats, Floats]:
    """Of each example's log-likelihood."""
    chances = expit(log_odds)
    return weights * (hit - chances), weights * chances * (1 - chances)
