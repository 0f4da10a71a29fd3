"""The chance that an unlinked pair is a missing link."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....data.arrays import Array, Floats
from ..shared.calibration import HIGHEST_CHANCE
from ..table import FeatureTable
from .features import UntimedFeatures

BEND = 0.9


@dataclass(frozen=True)
class MissingLinks:
    """A missing link looks like one that was left out. So, among pairs that look alike, the two are in proportion."""

    features: UntimedFeatures
    log_odds: Callable[[FeatureTable], Floats]
    """Of a link that was left out, against an unlinked pair."""
    proportion: float
    """How many links are missing for each that was left out."""
    pairs_at_once: int = 262_144
    """Enough to span a batch of sources, whose walks are taken together."""

    def chances(self, first: Array, second: Array) -> Floats:
        shares = self.proportion * np.exp(self.log_odds(self.features.table(first, second)))
        return HIGHEST_CHANCE * _levelled_off(shares)


def _levelled_off(shares: Floats) -> Floats:
    """An estimate of a share can exceed 1. Past the bend these near 1 instead, so slowly that their order stays."""
    room = 1 - BEND
    past = np.maximum(shares - BEND, 0)
    levelled: Floats = np.minimum(shares, BEND) + room * (1 - room / (room + past))
    return levelled
