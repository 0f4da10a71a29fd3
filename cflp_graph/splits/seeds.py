"""Each use of chance has a stream of its own, so that asking for one more result changes no other."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..data.ordering import Ordering


class Purpose(IntEnum):
    SPLIT = 0
    ORDER = 1
    SCORE = 2
    ADVICE = 3
    VERDICT = 4
    CALIBRATION = 5


@dataclass(frozen=True)
class Trial:
    """One repeat of whatever is left to chance."""

    seed: int = 0
    number: int = 0

    def rng(self, purpose: Purpose) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.number, purpose])

    def order(self, ordering: Ordering) -> Ordering:
        return ordering.shuffle(self.rng(Purpose.ORDER)) if ordering.shuffled else ordering
