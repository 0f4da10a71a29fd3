"""The local path index."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from .. import limits
from ..data.arrays import Array, Floats, blocks_of, distinct
from ..data.snapshot import Snapshot
from ..splits.candidates import CELLS_IN_A_BLOCK
from ..splits.task import PairKind, Task
from ..workers import cached_property
from .score import Score
from .scorer import Batch, Scorer
from .two_paths import unlinked_cells

EPSILON = 0.01


class LocalPath(Scorer):
    """A² + εA³ is A²(I + εA). Only the nodes that are evidence lie inside a path."""

    def __init__(self, snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> None:
        super().__init__(snapshot, task)
        matrix = self.adjacency.matrix
        self._onward = matrix
        if task.evidence is not None:
            self._onward = sparse.diags_array(task.is_evidence(snapshot).astype(float), format="csr") @ matrix
        ends = snapshot.core if task.pairs is PairKind.CORE else snapshot.nodes
        self._last_step = sparse.eye_array(snapshot.nodes, ends, format="csr") + EPSILON * self._onward[:, :ends]
        self._costs = matrix @ (self._onward @ (self.adjacency.degrees + 1.0)) + 1
        limits.THREE_PATHS.check(self._costs[: snapshot.core].sum(), "This graph")

    def _two_steps(self, rows: Array) -> sparse.csr_array:
        return self.adjacency.matrix[rows] @ self._onward

    def pairs(self, first: Array, second: Array) -> Floats:
        rows = distinct(first)
        if self._costs[other_rows := distinct(second)].sum() < self._costs[rows].sum():  # the score is symmetric
            rows, first, second = other_rows, second, first
        scores = np.zeros(len(first))
        order = np.argsort(first, kind="stable")
        bounds = np.append(np.searchsorted(first[order], rows), len(first))
        for start, stop in blocks_of(self._costs[rows], 8 * CELLS_IN_A_BLOCK):
            at = order[bounds[start] : bounds[stop]]
            cells = self._two_steps(rows[start:stop]) @ self._last_step
            scores[at] = cells[np.searchsorted(rows, first[at]) - start, second[at]]
        return scores

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        if self.task.pairs.are_ties:
            return super().blocks
        return blocks_of(self._costs[: self.snapshot.core], 8 * CELLS_IN_A_BLOCK)

    @cached_property
    def _step_to_outsiders(self) -> sparse.csr_array:
        return self._last_step[:, self.snapshot.core :]

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        if self.task.pairs.are_ties:
            yield from super().batches(start, stop)
            return
        to_outsiders = self.task.pairs is PairKind.FRINGE
        first_end = self.snapshot.core if to_outsiders else 0
        cells = self._two_steps(np.arange(start, stop)) @ (self._step_to_outsiders if to_outsiders else self._last_step)
        first, second, scores = unlinked_cells(self.adjacency, start, first_end, cells)
        keep = first < second
        yield first[keep], second[keep], scores[keep]


LOCAL_PATH = Score(
    name="lp",
    title="Local path",
    formula="A² + 0.01 A³",
    source="Lü, Jin and Zhou 2009",
    fit=LocalPath,
    in_report=False,
)
