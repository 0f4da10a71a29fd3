"""What every score offers to the sweep, the metrics, PNR and prediction."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from .. import limits
from ..data.arrays import Array, Floats, Ints, Mask, blocks_of
from ..data.snapshot import Adjacency, pair_count

Batch = tuple[Ints, Ints, Floats]
"""Pairs `u < v` and their scores. The arrays may be reused for the next batch."""
CELLS_IN_A_BLOCK = 500_000


class Scorer(ABC):
    """A score on one graph."""

    rest = 0.0
    """The score of the unlinked pairs that `batches` leaves out."""
    threads = True

    def __init__(self, adjacency: Adjacency) -> None:
        self.adjacency = adjacency

    @abstractmethod
    def pairs(self, first: Array, second: Array) -> Floats:
        """The scores of these pairs of core nodes, `first < second`."""

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        """Ranges of rows that are independent pieces of work."""
        core = self.adjacency.core
        limits.ALL_PAIRS.check(pair_count(core), "This core")
        return blocks_of(np.full(core, core), CELLS_IN_A_BLOCK)

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        """The unlinked pairs whose lower end is in these rows."""
        first, second = pairs_of(self.unlinked(start, stop), start)
        if len(first):
            yield first, second, self.block_scores(start, first, second)

    def block_scores(self, start: int, first: Array, second: Array) -> Floats:
        """The scores of the block that opens at row `start`."""
        return self.pairs(first, second)

    def coverage(self, first: Array, second: Array) -> float:
        """The share of these pairs that the score considers at all."""
        return 1.0

    def chances(self, scores: Floats) -> Floats:
        """The chance of a link at these scores, for a score that knows it."""
        return np.full(len(scores), np.nan)

    def unlinked(self, start: int, stop: int) -> Mask:
        """These rows against the core: true for each unlinked pair above the diagonal."""
        core = self.adjacency.core
        wanted = np.arange(core) > np.arange(start, stop)[:, None]
        wanted[self.adjacency.matrix[start:stop, :core].nonzero()] = False
        return wanted


def pairs_of(cells: Mask, start: int) -> tuple[Ints, Ints]:
    rows, columns = np.nonzero(cells)
    return (rows + start).astype(np.int32), columns.astype(np.int32)
