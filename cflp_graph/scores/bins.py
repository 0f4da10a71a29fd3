"""Histogram bins for scores, cut so that those equal on paper tie and all others do not."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array, Floats, Ints, distinct
from ..workers import cached_property

# Relative, so small scores stay apart. The order of a sum moves a score by about 1e-16 for each term.
TIE_TOLERANCE = 1e-12
_TINY = np.finfo(float).tiny
_MOST_GUIDE_BITS = 20

Lookup = tuple[Floats, Ints, int, int]
"""The edges, guide, base and shift that `kernels.bins.bin_of` takes."""


@dataclass(frozen=True)
class ScoreBins:
    """The bins of a histogram of scores, numbered from the lowest. The first and the last are open-ended.

    A rank metric needs only the number of negatives below, at and above each test link's score. So a histogram with
    a bin for each of those scores gives it exactly, and the negatives need not be kept or sorted.
    """

    edges: Floats
    """A score's bin is the number of edges at or below it."""

    @staticmethod
    def around(scores: Array) -> "ScoreBins":
        """An odd bin for each distinct value among `scores`, and even ones for what lies between."""
        values = distinct(scores)
        margin = np.abs(values) * TIE_TOLERANCE + _TINY
        low = values - margin
        high = values + margin
        apart = low[1:] > high[:-1]  # values whose margins overlap share a bin
        lower_edges = low[np.append(True, apart)]
        upper_edges = high[np.append(apart, True)]
        return ScoreBins(np.column_stack([lower_edges, upper_edges]).ravel())

    def __len__(self) -> int:
        return len(self.edges) + 1

    def of(self, scores: Array | float) -> Ints:
        """The bin of each score."""
        return np.asarray(np.searchsorted(self.edges, scores, side="right"))

    def count(self, scores: Array) -> Ints:
        """How many of the scores each bin holds. One sort is quicker than a search for each."""
        return np.diff(np.searchsorted(np.sort(scores), self.edges), prepend=0, append=len(scores))

    @cached_property
    def lookup(self) -> Lookup:
        """A table that takes a compiled loop close to a score's bin, to spare it a full binary search.

        A positive float's bits, read as an integer, rise with it. Less `base` and shifted, they number a bucket, and
        the guide holds how many edges lie below each bucket.
        """
        bits = self.edges[self.edges > _TINY].view(np.int64)
        base = int(bits[0]) if len(bits) else 0
        span = int(bits[-1]) - base if len(bits) else 0
        guide_bits = min(len(bits).bit_length() + 3, _MOST_GUIDE_BITS)  # about eight buckets for each edge
        shift = max(span.bit_length() - guide_bits, 0)
        edges_in_bucket = np.bincount((bits - base) >> shift, minlength=1)
        guide = np.zeros((span >> shift) + 2, np.int32)
        guide[1:] = len(self.edges) - len(bits) + np.cumsum(edges_in_bucket)
        return np.append(self.edges, [np.inf, np.inf]), guide, base, shift


def ranks(scores: Array) -> Ints:
    """Integers in the order of the scores, equal where they tie."""
    return ScoreBins.around(scores).of(scores) if len(scores) else np.zeros(0, np.int64)
