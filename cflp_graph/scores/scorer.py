"""What a fitted score offers to the sweep, the metrics, PNR and prediction."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from ..data.arrays import Array, Floats, Ints, Mask, blocks_of, is_among, key_pairs, looked_up, offsets_of, pair_keys
from ..data.snapshot import Snapshot
from ..splits.candidates import CELLS_IN_A_BLOCK, Block, Candidates
from ..splits.task import Task
from ..workers import cached_property

Batch = tuple[Ints, Ints, Floats]
"""Pairs `u < v` and their scores. The arrays may be reused for the next batch."""
HIGHEST_PROBABILITY = 0.99
"""No forecast is certain, however well the past bore it out."""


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
        return self._scores[first, second]


class ListedScorer(Scorer):
    """Scores that were worked out beforehand, for the pairs with these sorted `keys`."""

    def __init__(self, snapshot: Snapshot, task: Task, keys: Ints, scores: Floats) -> None:
        super().__init__(snapshot, task)
        self._keys, self._scores = keys, scores
        self._offsets = offsets_of(np.bincount(key_pairs(keys)[0], minlength=snapshot.core))

    def _unlisted(self, first: Array, second: Array) -> Floats:
        return np.full(len(first), self.unlisted_score)

    def pairs(self, first: Array, second: Array) -> Floats:
        return self._with_listed(first, second, self._unlisted(first, second))

    def _with_listed(self, first: Array, second: Array, scores: Floats) -> Floats:
        return looked_up(pair_keys(first, second), self._keys, self._scores, scores)

    @cached_property
    def exception_blocks(self) -> list[Block]:
        return blocks_of(np.diff(self._offsets) + 1, CELLS_IN_A_BLOCK)

    def exceptions(self, start: int, stop: int) -> Batch:
        """These members' listed pairs."""
        places = slice(self._offsets[start], self._offsets[stop])
        return *key_pairs(self._keys[places]), self._scores[places]

    def coverage(self, first: Array, second: Array) -> float:
        return float(np.mean(is_among(pair_keys(first, second), self._keys)))


class Derived(Scorer):
    """Starts from another scorer's scores, for all its candidates or for some."""

    def __init__(self, plain: Scorer, candidates: Candidates | None = None) -> None:
        super().__init__(plain.snapshot, plain.task)
        self.plain, self.threads = plain, plain.threads
        self.candidates = candidates or self.candidates

    def pairs(self, first: Array, second: Array) -> Floats:
        return self.plain.pairs(first, second)


class Reversed(Derived):
    def pairs(self, first: Array, second: Array) -> Floats:
        return 0.0 - self.plain.pairs(first, second)
