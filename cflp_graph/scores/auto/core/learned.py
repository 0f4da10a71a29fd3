"""Score every candidate with a fitted model."""

from typing import NamedTuple, Protocol

import numpy as np

from ....data.arrays import Array, Floats
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ...scorer import Scorer
from ..observed import presence
from .examples import Examples
from .sampling import Sampling


class Model(Protocol):
    @property
    def proportion(self) -> float:
        """How many links there are to predict, for each that a fold of its examples held out."""

    @property
    def pairs_at_once(self) -> int:
        """How many it is quickest to ask for in one call."""

    def chances(self, first: Array, second: Array) -> Floats:
        """Of a link, for unlinked pairs. They come sorted by `first`."""


class Lesson(NamedTuple):
    """What was learnt, and the stratified examples that it was learnt from."""

    model: Model
    sampling: Sampling
    examples: Examples


class Learned(Scorer):
    """A pair's score is its chance of a link."""

    def __init__(self, snapshot: Snapshot, task: Task, model: Model) -> None:
        super().__init__(snapshot, task)
        self._model = model
        self._presence = presence(snapshot, task)
        self._scores_by_block: dict[int, Floats] = {}

    def pairs(self, first: Array, second: Array) -> Floats:
        scores = np.empty(len(first))
        order = np.argsort(first, kind="stable")
        for start in range(0, len(first), self._model.pairs_at_once):
            batch = order[start : start + self._model.pairs_at_once]
            scores[batch] = self._model.chances(first[batch], second[batch])
        return scores * self._presence[first] * self._presence[second]

    def block_scores(self, start: int, first: Array, second: Array) -> Floats:
        if start not in self._scores_by_block:  # the metrics and the top list each pass over every pair
            self._scores_by_block[start] = self.pairs(first, second)
        return self._scores_by_block[start]

    def chances(self, scores: Floats) -> Floats:
        return scores
