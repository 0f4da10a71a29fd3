"""The default cutoff, which choosing a core needs as well as splitting does."""

import numpy as np

from ..data.arrays import Array

TEST_FRACTION = 0.2


def cutoff_of(times: Array, fraction: float) -> float:
    """The time that this share of the times come at or after."""
    return float(np.percentile(times, round(100 * (1 - fraction), 9)))
