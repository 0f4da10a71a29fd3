"""Sort scores into slots, so that those equal on paper tie and all others do not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Array, Floats, Ints, distinct

# Relative, so small scores stay apart. The order of a sum moves a score by about 1e-16 for each term.
TIE_TOLERANCE = 1e-12
_TINY = np.finfo(float).tiny


@dataclass(frozen=True)
class Slots:
    edges: Floats
    """A score's slot is the number of edges at or below it."""

    @staticmethod
    def around(scores: Array) -> "Slots":
        """An odd slot for each distinct value among `scores`, and even ones for what lies between."""
        values = distinct(scores)
        margin = np.abs(values) * TIE_TOLERANCE + _TINY
        low, high = values - margin, values + margin
        apart = low[1:] > high[:-1]
        return Slots(np.column_stack([low[np.append(True, apart)], high[np.append(apart, True)]]).ravel())

    def __len__(self) -> int:
        return len(self.edges) + 1

    def of(self, scores: Array | float) -> Ints:
        return np.asarray(np.searchsorted(self.edges, scores, side="right"))

    def count(self, scores: Array) -> Ints:
        """How many of the scores each slot holds. One sort is quicker than a search for each."""
        return np.diff(np.searchsorted(np.sort(scores), self.edges), prepend=0, append=len(scores))

    @cached_property
    def lookup(self) -> tuple[Floats, Ints, int, int]:
        """The arguments of `kernels.slots.slot_of`."""
        bits = self.edges[self.edges > _TINY].view(np.int64)
        base, span = (int(bits[0]), int(bits[-1] - bits[0])) if len(bits) else (0, 0)
        shift = max(span.bit_length() - min(len(bits).bit_length() + 3, 20), 0)
        guide = np.zeros((span >> shift) + 2, np.int32)
        guide[1:] = len(self.edges) - len(bits) + np.cumsum(np.bincount((bits - base) >> shift, minlength=1))
        return np.append(self.edges, [np.inf, np.inf]), guide, base, shift


def ranks(scores: Array) -> Ints:
    """Integers in the order of the scores, equal where they tie."""
    return Slots.around(scores).of(scores) if len(scores) else np.zeros(0, np.int64)
