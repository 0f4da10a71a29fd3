"""Look up a pair's chance: the model's if it is shortlisted, and otherwise that of its class."""

from functools import cached_property

import numpy as np

from ....data.arrays import Array, Floats, Ints, blocks_of, is_among, key_pairs, offsets_of, pair_keys
from ....data.snapshot import Snapshot
from ....splits.candidates import CELLS_IN_A_BLOCK, Block
from ....splits.task import Task
from ...classes import ClassScores
from ...graded import Graded
from ...scorer import Batch


class Forecast(Graded):
    """`keys` are the shortlisted pairs in order, and `listed_chances` are theirs."""

    def __init__(
        self, snapshot: Snapshot, task: Task, classes: ClassScores, keys: Ints, listed_chances: Floats
    ) -> None:
        super().__init__(snapshot, task)
        self.classes = classes
        self._keys = keys
        self._listed_chances = listed_chances
        self._offsets = offsets_of(np.bincount(key_pairs(keys)[0], minlength=snapshot.core))

    def pairs(self, first: Array, second: Array) -> Floats:
        scores = self.classes.pairs(first, second)
        keys = pair_keys(first, second)
        listed = is_among(keys, self._keys)
        scores[listed] = self._listed_chances[np.searchsorted(self._keys, keys[listed])]
        return scores

    @cached_property
    def exception_blocks(self) -> list[Block]:
        return blocks_of(np.diff(self._offsets) + 1, CELLS_IN_A_BLOCK)

    def exceptions(self, start: int, stop: int) -> Batch:
        places = slice(self._offsets[start], self._offsets[stop])
        return *key_pairs(self._keys[places]), self._listed_chances[places]

    def coverage(self, first: Array, second: Array) -> float:
        return float(np.mean(is_among(pair_keys(first, second), self._keys)))

    def chances(self, scores: Floats) -> Floats:
        return scores
