"""Scores that depend, for most pairs of a member and an outsider, only on a class of each, such as its degree."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array, Floats, Ints, Mask, offsets_of
from ..data.snapshot import Snapshot
from ..splits.candidates import Pairs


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
        scores: Floats = self.table[self.of_node[members], self.of_node[outsiders]]
        return scores

    def sizes(self, members: Mask) -> Ints:
        """For each cell of the table, how many pairs these members make with the outsiders, linked or not."""
        member_sizes = np.bincount(self.of_node[: self.core][members], minlength=len(self.table))
        return np.outer(member_sizes, self._outsider_sizes)

    def count(self, members: Array, outsiders: Array) -> Ints:
        """For each cell of the table, how many of these pairs it holds."""
        cells = self.of_node[members] * self.table.shape[1] + self.of_node[outsiders]
        return np.bincount(cells, minlength=self.table.size).reshape(self.table.shape)

    def reach(self, floor: float) -> Ints:
        """For each member, how many outsiders score at least this."""
        by_class: Ints = (self.table >= floor) @ self._outsider_sizes
        return by_class[self.of_node[: self.core]]

    def leading(self, start: int, counts: Ints) -> Pairs:
        """The pairs of member `start` and those after it, each with so many of the highest outsiders."""
        members = np.repeat(np.arange(start, start + len(counts), dtype=np.int32), counts)
        places = np.arange(len(members)) - np.repeat(offsets_of(counts)[:-1], counts)
        return members, self.outsiders[places].astype(np.int32)

    @property
    def _outsider_sizes(self) -> Ints:
        return np.bincount(self.of_node[self.outsiders], minlength=self.table.shape[1])
