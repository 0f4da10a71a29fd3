"""The local path index."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from .. import limits
from ..data.arrays import Array, Floats, blocks_of, distinct
from ..data.snapshot import Snapshot
from ..splits.candidates import CELLS_IN_A_BLOCK
from ..splits.task import Task
from .score import Score
from .scorer import Batch, Scorer

EPSILON = 0.01


class LocalPath(Scorer):
    def __init__(self, snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> None:
        super().__init__(snapshot, task)
        adjacency = snapshot.adjacency
        matrix = adjacency.matrix
        core = adjacency.core
        # A² + εA³ is A²(I + εA), of which only the core's columns are needed.
        self._last_step = sparse.eye_array(adjacency.nodes, core, format="csr") + EPSILON * matrix[:, :core]
        self._costs = (matrix @ (matrix @ (adjacency.degrees + 1.0)))[:core] + 1
        limits.THREE_PATHS.check(self._costs.sum(), "This graph")

    def _rows(self, rows: Array) -> sparse.csr_array:
        return self.adjacency.matrix[rows] @ self.adjacency.matrix @ self._last_step

    def pairs(self, first: Array, second: Array) -> Floats:
        scores = np.zeros(len(first))
        rows = distinct(first)
        order = np.argsort(first, kind="stable")
        bounds = np.append(np.searchsorted(first[order], rows), len(first))
        for start, stop in blocks_of(self._costs[rows], 8 * CELLS_IN_A_BLOCK):
            at = order[bounds[start] : bounds[stop]]
            scores[at] = self._rows(rows[start:stop])[np.searchsorted(rows, first[at]) - start, second[at]]
        return scores

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        return blocks_of(self._costs, 8 * CELLS_IN_A_BLOCK)

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        scores = self._rows(np.arange(start, stop))
        linked = self.adjacency.matrix[start:stop, : self.adjacency.core]
        cells = (scores - scores.multiply(linked)).tocoo()
        keep = cells.col > cells.row + start
        yield (cells.row[keep] + start).astype(np.int32), cells.col[keep].astype(np.int32), cells.data[keep]


LOCAL_PATH = Score(
    name="lp",
    title="Local path",
    formula="A² + 0.01 A³",
    source="Lü, Jin and Zhou 2009",
    fit=LocalPath,
    in_report=False,
)
