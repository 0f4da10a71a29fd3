"""What a fitted score offers to the sweep, the metrics, PNR and prediction."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..data.arrays import Array, Floats, Ints, Mask
from ..data.snapshot import Snapshot
from ..splits.candidates import Block
from ..splits.task import Task

Batch = tuple[Ints, Ints, Floats]
"""Pairs `u < v` and their scores. The arrays may be reused for the next batch."""


class Scorer(ABC):
    """A score on one snapshot. A subclass needs only `pairs`; the rest are there to be made faster."""

    unlisted_score = 0.0
    """The score of the candidates that `batches` leaves out."""
    threads = True
    """Whether several threads may use it at once."""

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self.snapshot = snapshot
        self.task = task
        self.candidates = task.candidates(snapshot)
        self.adjacency = snapshot.adjacency

    @abstractmethod
    def pairs(self, first: Array, second: Array) -> Floats:
        """The scores of these pairs of node numbers, `first < second`."""

    @cached_property
    def blocks(self) -> list[Block]:
        """Ranges of members that are independent pieces of work."""
        return self.candidates.blocks

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        """The candidates whose lower end is in this range, with their scores."""
        first, second = self.candidates.block(start, stop)
        if len(first):
            yield first, second, self.block_scores(start, first, second)

    def block_scores(self, start: int, first: Array, second: Array) -> Floats:
        """The scores of the block that opens at member `start`."""
        return self.pairs(first, second)

    def contenders(self, count: int, allowed: Mask | None = None, *, per_member: bool = False) -> "Scorer":
        """The same scores, with batches that need hold only the `count` best candidates, or each member's.

        With `allowed`, those are the best among the pairs that have both ends allowed.
        """
        return self

    def coverage(self, first: Array, second: Array) -> float:
        """The share of these pairs that the score considers in full."""
        return 1.0

    def probabilities(self, scores: Floats) -> Floats:
        """The chance of a link at these scores, for a score that knows it."""
        return np.full(len(scores), np.nan)


class MatrixScorer(Scorer):
    """Scores that were worked out for every pair beforehand."""

    def __init__(self, snapshot: Snapshot, task: Task, scores: Floats) -> None:
        super().__init__(snapshot, task)
        self._scores = scores

    def pairs(self, first: Array, second: Array) -> Floats:
        scores: Floats = self._scores[first, second]
        return scores


class Reversed(Scorer):
    """Another scorer's order, backwards."""

    def __init__(self, plain: Scorer) -> None:
        super().__init__(plain.snapshot, plain.task)
        self._plain = plain
        self.threads = plain.threads

    def pairs(self, first: Array, second: Array) -> Floats:
        return 0.0 - self._plain.pairs(first, second)
