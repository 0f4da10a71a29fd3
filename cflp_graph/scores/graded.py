"""Rank every pair of a member and an outsider without listing them: most score by class, and the rest are few."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from .. import workers
from ..data.arrays import Array, Floats, Ints, blocks_of, is_among, key_pairs, pair_keys
from ..splits.candidates import CELLS_IN_A_BLOCK, Block
from .bins import TIE_TOLERANCE, ScoreBins
from .classes import ClassScores
from .scorer import Batch, Scorer


class Graded(Scorer):
    """A candidate scores what `classes` says, unless it is among the `exceptions`."""

    classes: ClassScores

    @cached_property
    @abstractmethod
    def exception_blocks(self) -> list[Block]:
        """Ranges of members whose exceptions are few enough to list."""

    @abstractmethod
    def exceptions(self, start: int, stop: int) -> Batch:
        """These members' candidates that have a score of their own."""

    def block_scores(self, start: int, first: Array, second: Array) -> Floats:
        scores = self.classes.pairs(first, second)
        members, outsiders, own_scores = self.exceptions(start, int(first[-1]) + 1)
        scores[np.searchsorted(pair_keys(first, second), pair_keys(members, outsiders))] = own_scores
        return scores

    def ordinary(self, exceptions: Ints) -> Ints:
        """For each cell of the classes' table, its candidates less this count of its exceptions."""
        links = key_pairs(self.task.known_keys(self.snapshot))
        return self.classes.sizes(np.ones(self.snapshot.core, bool)) - self.classes.count(*links) - exceptions

    def contenders(self, count: int, *, per_member: bool = False) -> Scorer:
        values = np.unique(self.classes.table)
        score_bins = ScoreBins(values)
        in_cells = np.zeros(self.classes.table.shape, np.int64)
        in_bins = np.zeros(len(score_bins), np.int64)
        passed_over = self.adjacency.degrees[: self.snapshot.core].copy()
        for members, outsiders, scores in workers.each(_exceptions, self, self.exception_blocks, "Scoring pairs"):
            in_cells += self.classes.count(members, outsiders)
            in_bins += score_bins.count(scores)
            np.add.at(passed_over, members, 1)
        np.add.at(in_bins, score_bins.of(self.classes.table), self.ordinary(in_cells))

        # The highest score of a class that enough candidates reach. No lower class can make the list.
        floors = values[np.cumsum(in_bins[::-1])[::-1][1:] >= count]
        floor = -np.inf if per_member or not len(floors) else floors[-1] - abs(floors[-1]) * TIE_TOLERANCE
        return _Contenders(self, np.minimum(self.classes.reach(floor), passed_over + count))


def _exceptions(scorer: Graded, block: Block) -> Batch:
    return scorer.exceptions(*block)


class _Contenders(Scorer):
    """Lists the exceptions and, for each member, so many of the highest outsiders."""

    unlisted_score = -np.inf

    def __init__(self, graded: Graded, reach: Ints) -> None:
        super().__init__(graded.snapshot, graded.task)
        self._graded = graded
        self._reach = reach
        self._links = self.task.known_keys(self.snapshot)

    def pairs(self, first: Array, second: Array) -> Floats:
        return self._graded.pairs(first, second)

    @cached_property
    def blocks(self) -> list[Block]:
        return [
            (offset + start, offset + stop)
            for offset, end in self._graded.exception_blocks
            for start, stop in blocks_of(self._reach[offset:end] + 1, CELLS_IN_A_BLOCK)
        ]

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        classes = self._graded.classes
        members, outsiders, scores = self._graded.exceptions(start, stop)
        own = pair_keys(members, outsiders)
        keys = pair_keys(*classes.leading(start, self._reach[start:stop]))
        keys = keys[~is_among(keys, self._links) & ~is_among(keys, np.sort(own))]
        scores = np.concatenate([scores, classes.pairs(*key_pairs(keys))])
        keys = np.concatenate([own, keys])
        order = np.argsort(keys)
        yield *key_pairs(keys[order]), scores[order]
