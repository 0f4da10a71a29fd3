"""Paired comparison of two rankings on the same test links."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..data.arrays import Floats, Ints

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Gain:
    """A difference in accuracy, with half the width of its 95% interval."""

    mean: float
    margin: float

    @staticmethod
    def of(differences: Floats, first: Ints, second: Ints, negatives: int) -> "Gain":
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

    def __str__(self) -> str:
        return "too few links" if np.isinf(self.margin) else f"{self.mean:+.3f} [{self.low:+.3f}, {self.high:+.3f}]"
