"""Rank every pair of a member and an outsider without listing them: most score by class, and the rest are few."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from .. import workers
from ..data.arrays import Array, Floats, Ints, Mask, blocks_of, is_among, key_pairs, pair_keys, places_in_runs
from ..data.snapshot import Snapshot
from ..splits.candidates import CELLS_IN_A_BLOCK, Block, Pairs
from ..workers import cached_property
from .bins import TIE_TOLERANCE, ScoreBins
from .scorer import Batch, Derived, Scorer


@dataclass(frozen=True)
class ClassScores:
    of_node: Ints
    """Each node's class. Members and outsiders have theirs numbered apart."""
    table: Floats
    """The scores, by the member's class and the outsider's. They never fall along a row."""
    core: int
    outsiders: Ints
    """Those who have been seen, from the highest class down."""

    @staticmethod
    def of(snapshot: Snapshot, levels: Array, score: Callable[[Array, Array], Floats]) -> "ClassScores":
        """Nodes of one level are a class. `score` takes members' levels and outsiders', and rises with the latter."""
        core = snapshot.core
        member_levels, member_classes = np.unique(levels[:core], return_inverse=True)
        outsider_levels, outsider_classes = np.unique(levels[core:], return_inverse=True)
        left, right = np.meshgrid(member_levels, outsider_levels, indexing="ij")
        table = score(left.ravel(), right.ravel()).reshape(left.shape)
        seen = np.flatnonzero(snapshot.linked[core:])
        outsiders = core + seen[np.argsort(-outsider_classes[seen], kind="stable")]
        return ClassScores(np.concatenate([member_classes, outsider_classes]), table, core, outsiders)

    def pairs(self, members: Array, outsiders: Array) -> Floats:
        return self.table[self.of_node[members], self.of_node[outsiders]]

    def sizes(self, members: Mask) -> Ints:
        """For each cell of the table, how many pairs these members make with the outsiders, linked or not."""
        member_sizes = np.bincount(self.of_node[: self.core][members], minlength=len(self.table))
        return np.outer(member_sizes, self.outsider_sizes)

    def count(self, members: Array, outsiders: Array) -> Ints:
        """For each cell of the table, how many of these pairs it holds."""
        cells = self.of_node[members] * self.table.shape[1] + self.of_node[outsiders]
        return np.bincount(cells, minlength=self.table.size).reshape(self.table.shape)

    def reach(self, floor: float) -> Ints:
        """For each member, how many outsiders score at least this."""
        by_class: Ints = (self.table >= floor) @ self.outsider_sizes
        return by_class[self.of_node[: self.core]]

    def leading(self, start: int, counts: Ints) -> Pairs:
        """The pairs of member `start` and those after it, each with so many of the highest outsiders."""
        members = np.repeat(np.arange(start, start + len(counts), dtype=np.int32), counts)
        return members, self.outsiders[places_in_runs(counts)].astype(np.int32)

    @property
    def outsider_sizes(self) -> Ints:
        return np.bincount(self.of_node[self.outsiders], minlength=self.table.shape[1])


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

    def contenders(self, count: int, allowed: Mask | None = None, *, per_member: bool = False) -> Scorer:
        core = self.snapshot.core
        if allowed is None:
            allowed = np.ones(self.snapshot.nodes, bool)
        classes = replace(self.classes, outsiders=self.classes.outsiders[allowed[self.classes.outsiders]])
        values = np.unique(classes.table)
        score_bins = ScoreBins(values)
        members, outsiders = key_pairs(self.task.known_keys(self.snapshot))
        kept = allowed[members] & allowed[outsiders]
        ordinary = classes.sizes(allowed[:core]) - classes.count(members[kept], outsiders[kept])
        passed_over = np.bincount(members[kept], minlength=core)
        in_bins = np.zeros(len(score_bins), np.int64)
        for members, outsiders, scores in workers.each(_exceptions, self, self.exception_blocks, "Scoring pairs"):
            kept = allowed[members] & allowed[outsiders]
            ordinary -= classes.count(members[kept], outsiders[kept])
            in_bins += score_bins.count(scores[kept])
            np.add.at(passed_over, members[kept], 1)
        np.add.at(in_bins, score_bins.of(classes.table), ordinary)

        # The highest score of a class that enough candidates reach. No lower class can make the list.
        floors = values[np.cumsum(in_bins[::-1])[::-1][1:] >= count]
        floor = -np.inf if per_member or not len(floors) else floors[-1] - abs(floors[-1]) * TIE_TOLERANCE
        return _Contenders(self, classes, np.minimum(classes.reach(floor), passed_over + count) * allowed[:core])


def _exceptions(scorer: Graded, block: Block) -> Batch:
    return scorer.exceptions(*block)


class _Contenders(Derived):
    """Lists the exceptions and, for each member, so many of the highest outsiders."""

    unlisted_score = -np.inf

    def __init__(self, graded: Graded, classes: ClassScores, reach: Ints) -> None:
        super().__init__(graded)
        self._graded = graded
        self._classes = classes
        self._reach = reach
        self._links = self.task.known_keys(self.snapshot)

    @cached_property
    def blocks(self) -> list[Block]:
        return [
            (offset + start, offset + stop)
            for offset, end in self._graded.exception_blocks
            for start, stop in blocks_of(self._reach[offset:end] + 1, CELLS_IN_A_BLOCK)
        ]

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        classes = self._classes
        members, outsiders, scores = self._graded.exceptions(start, stop)
        own = pair_keys(members, outsiders)
        keys = pair_keys(*classes.leading(start, self._reach[start:stop]))
        keys = keys[~is_among(keys, self._links) & ~is_among(keys, np.sort(own))]
        scores = np.concatenate([scores, classes.pairs(*key_pairs(keys))])
        keys = np.concatenate([own, keys])
        order = np.argsort(keys)
        yield *key_pairs(keys[order]), scores[order]
