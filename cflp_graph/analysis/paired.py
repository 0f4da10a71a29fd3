"""Paired comparison of two rankings on the same test links."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..data.arrays import Array, Floats, Ints

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Differences:
    """What one ranking gains over another on each test link of one split."""

    values: Floats
    first: Array
    second: Array
    """The two ends of each link. Only members keep their numbers from window to window, so outsiders need ids."""
    negatives: int


@dataclass(frozen=True)
class Gain:
    """A difference in accuracy, with half the width of its 95% interval."""

    mean: float
    margin: float

    @staticmethod
    def of(differences: Floats, first: Ints, second: Ints, negatives: float) -> "Gain":
        """From each test link's change in the share of negatives that it beats."""
        count = len(differences)
        if count < 2:
            return Gain(float(differences.mean()) if count else np.nan, np.inf)
        residuals = differences - differences.mean()
        independent = np.sum(residuals**2)
        # Links that share a node move together: this is the dyadic cluster-robust variance.
        by_node = np.bincount(np.concatenate([first, second]), np.tile(residuals, 2))
        squares = max(independent, np.sum(by_node**2) - independent)
        # The negatives vary too, and a few links that agree by luck must not look certain: one more
        # could have gone from a tie to a loss.
        variance = (squares * (1 + count / negatives) + 0.5**2) / (count * (count - 1))
        critical_value = stdtrit(count - 1, (1 + CONFIDENCE) / 2)
        return Gain(float(differences.mean()), float(critical_value * np.sqrt(variance)))

    @staticmethod
    def across(windows: Sequence[Differences]) -> "Gain":
        """From the test links of all the windows, each counting once. A node is one cluster through all of them."""
        tested = [window for window in windows if len(window.values)]
        if not tested:
            return Gain(np.nan, np.inf)
        values = np.concatenate([window.values for window in tested])
        ends = np.concatenate([window.first for window in tested] + [window.second for window in tested])
        first, second = np.split(pd.factorize(ends)[0], 2)
        # The windows have mostly the same negatives, so their errors add up and do not average out.
        error = sum(len(window.values) / np.sqrt(max(window.negatives, 1)) for window in tested) / len(values)
        return Gain.of(values, first, second, negatives=1 / error**2)

    @staticmethod
    def pooled(gains: Sequence["Gain"]) -> "Gain":
        """Trials reuse one graph, so their mean is given the margin of a single trial."""
        return Gain(float(np.mean([gain.mean for gain in gains])), float(np.mean([gain.margin for gain in gains])))

    @property
    def low(self) -> float:
        return float(np.maximum(self.mean - self.margin, -1))

    @property
    def high(self) -> float:
        return float(np.minimum(self.mean + self.margin, 1))

    @property
    def sign(self) -> int:
        """1 for a clear gain, −1 for a clear loss, and 0 where the data cannot tell."""
        if self.low > 0:
            return 1
        if self.high < 0:
            return -1
        return 0
