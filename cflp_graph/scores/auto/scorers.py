"""What a fit leaves behind: the probabilities of the listed pairs, and a way to give those of the others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ...data.arrays import Array, Floats, Ints
from ...data.snapshot import Snapshot
from ...splits.candidates import Block
from ...splits.task import Task
from ...workers import cached_property
from ..graded import ClassScores, Graded
from ..scorer import Batch, ListedScorer, Scorer
from ..two_paths import Neighbourhood, NeighbourhoodScorer
from .calibration import CalibratedModel
from .features.table import FeatureTable, rising

MOST_IN_THE_BACKGROUND = 0.05
"""A pair with nothing for it but busy ends never displaces a good one from a list."""
PAIRS_IN_A_TABLE = 131_072


def resource_allocation(snapshot: Snapshot, task: Task) -> NeighbourhoodScorer:
    return NeighbourhoodScorer(snapshot, task, Neighbourhood(weight=np.reciprocal))


@dataclass(frozen=True)
class Background:
    """The probability of a pair that is not listed, by a logistic regression."""

    model: CalibratedModel | None
    """None where no such pair had a hit to learn from."""
    shift: float = 0.0

    @staticmethod
    def table(first_levels: Array, second_levels: Array, *sums: Array) -> FeatureTable:
        """Two members are alike as ends, and also have their resource allocation and their common neighbours."""
        if not sums:
            return FeatureTable.of({rising("member"): first_levels, rising("outsider"): second_levels})
        allocation, common = sums
        columns = {
            "ends": first_levels + second_levels,
            "allocation": np.log(allocation + 1e-3),
            "common": np.log1p(common),
        }
        return FeatureTable.of({rising(name): values for name, values in columns.items()})

    def probabilities(self, *columns: Array) -> Floats:
        if self.model is None:
            return np.zeros(len(columns[0]))
        odds = np.exp(self.model.log_odds(self.table(*columns)) + self.shift)
        probabilities: Floats = odds / (1 + odds / MOST_IN_THE_BACKGROUND)
        return probabilities


class Listed(ListedScorer):
    """A score is a probability, and a pair that is not listed has 0."""

    def probabilities(self, scores: Floats) -> Floats:
        return scores


class ListedOutsiders(Listed, Graded):
    def __init__(self, snapshot: Snapshot, task: Task, keys: Ints, probabilities: Floats, classes: ClassScores) -> None:
        super().__init__(snapshot, task, keys, probabilities)
        self.classes = classes

    def _unlisted(self, first: Array, second: Array) -> Floats:
        return self.classes.pairs(first, second)


class ListedMembers(Listed):
    """With one level for all, pairs with no common neighbour are all alike, and so need not be visited."""

    def __init__(
        self,
        snapshot: Snapshot,
        task: Task,
        keys: Ints,
        probabilities: Floats,
        background: Background,
        levels: Floats,
        least_allocation: float,
    ) -> None:
        super().__init__(snapshot, task, keys, probabilities)
        self._allocation = resource_allocation(snapshot, task)
        self._common = NeighbourhoodScorer(snapshot, task, Neighbourhood())
        self._background, self._levels = background, np.broadcast_to(levels, snapshot.nodes)
        self._least_allocation = least_allocation
        """Below it no pair is listed, which spares looking for it."""
        self._visits_all = np.ndim(levels) > 0
        if not self._visits_all:
            self.unlisted_score = self._of_sums(*np.zeros((4, 1), int)).item()

    def _of_sums(self, first: Array, second: Array, allocation: Array, common: Array) -> Floats:
        return self._background.probabilities(self._levels[first], self._levels[second], allocation, common)

    def _unlisted(self, first: Array, second: Array) -> Floats:
        return self._of_sums(first, second, self._allocation.pairs(first, second), self._common.pairs(first, second))

    def total_among_seen(self) -> float:
        """The sum of the probabilities of the pairs with a link at both ends, by a sample."""
        seen = self.snapshot.linked
        scores = self.pairs(*self.candidates.sample(20_000, np.random.default_rng(0), seen))
        return float(scores.sum() * self.candidates.count_among(seen) / max(len(scores), 1))

    @cached_property
    def blocks(self) -> list[Block]:
        return self.candidates.blocks if self._visits_all else self._allocation.blocks

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        if not self._visits_all:
            yield from self._with_common_neighbours(start, stop)
            return
        first, second = self.candidates.block(start, stop)
        classes, of_node = np.unique(self._levels[: self.snapshot.core], return_index=True, return_inverse=True)[1:]
        left, right = (each.ravel() for each in np.meshgrid(classes, classes))
        table = self._of_sums(left, right, *np.zeros((2, len(left)))).reshape(len(classes), -1)
        cells = table[of_node[start:stop]][:, of_node]
        for rows, columns, scores in chain(self._with_common_neighbours(start, stop), [self.exceptions(start, stop)]):
            cells[rows - start, columns] = scores
        yield first, second, cells[first - start, second]

    def _with_common_neighbours(self, start: int, stop: int) -> Iterator[Batch]:
        # Both weigh every node above zero, so they give the same pairs in the same order.
        both = zip(self._allocation.batches(start, stop), self._common.batches(start, stop), strict=True)
        for (first, second, allocation), (_, _, common) in both:
            scores = self._of_sums(first, second, allocation, common)
            likely = np.flatnonzero(allocation >= self._least_allocation)
            scores[likely] = self._with_listed(first[likely], second[likely], scores[likely])
            yield first, second, scores


class EveryPair(Scorer):
    """The model scores any pair when it is asked."""

    def __init__(self, snapshot: Snapshot, task: Task, probabilities: Callable[[Array, Array], Floats]) -> None:
        super().__init__(snapshot, task)
        self._probabilities = probabilities
        self._scores_by_block: dict[int, Floats] = {}

    def pairs(self, first: Array, second: Array) -> Floats:
        scores = np.empty(len(first))
        order = np.argsort(first, kind="stable")
        for start in range(0, len(first), PAIRS_IN_A_TABLE):
            batch = order[start : start + PAIRS_IN_A_TABLE]
            scores[batch] = self._probabilities(first[batch], second[batch])
        return scores

    def block_scores(self, start: int, first: Array, second: Array) -> Floats:
        if start not in self._scores_by_block:  # the metrics and the top list each pass over every pair
            self._scores_by_block[start] = self.pairs(first, second)
        return self._scores_by_block[start]

    def probabilities(self, scores: Floats) -> Floats:
        return scores
