"""The fast path for scores that are made of a pair's common neighbours and its two degrees."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .. import limits
from ..data.adjacency import Adjacency
from ..data.arrays import Array, Floats, Ints, Mask, blocks_of
from ..data.snapshot import Snapshot
from ..splits.candidates import CELLS_IN_A_BLOCK, Block
from ..splits.task import PairKind, Task
from ..workers import cached_property
from .graded import ClassScores, Graded
from .kernels import formulas
from .kernels.walks import score_rows
from .scorer import Batch, Derived, Scorer

PAIRS_IN_A_BATCH = 32_768  # stays in a core's cache between scoring and counting
FEWEST_PATHS_IN_A_BLOCK = 300_000
MOST_PATHS_IN_A_BLOCK = 50_000_000
Weight = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Neighbourhood:
    """A score made of a pair's common neighbours and its two degrees. The default counts the common neighbours."""

    formula: int = formulas.OVERLAP
    """One of the codes in `kernels.formulas`."""
    weight: Weight | None = None
    """From an array of degrees to what a common neighbour of each degree counts for, which must be above 0."""

    def __post_init__(self) -> None:
        if self.formula not in formulas.CODES:
            raise ValueError(f"No neighbourhood formula has the code {self.formula!r}.")

    @property
    def everywhere(self) -> bool:
        """Whether a pair with no common neighbour can score."""
        return self.formula in (formulas.ATTACHMENT, formulas.UNION)

    def weights(self, degrees: Array) -> Floats:
        if self.weight is None:
            return np.ones(len(degrees))
        weights = np.asarray(self.weight(np.maximum(degrees, 2.0)), float)  # a node of lower degree joins no pair
        # The compiled loops know a pair with a common neighbour by its positive sum.
        if not np.all((weights > 0) & np.isfinite(weights)):
            raise ValueError("A common neighbour's weight must be finite and above 0. Otherwise use Score.of_function.")
        return weights

    def weight_table(self, adjacency: Adjacency) -> Floats:
        """The weights by degree. Degree 0 stands for a node that has not joined, and weighs nothing."""
        return np.append(0, self.weights(np.arange(1.0, adjacency.degrees.max() + 1)))

    def fit(self, snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> Scorer:
        if task.pairs is not PairKind.FRINGE:
            return NeighbourhoodScorer(snapshot, task, self)
        across = _Across(snapshot, task, self)
        return _ByDegrees(across) if self.everywhere else across

    def score(self, common: Floats, left: Array, right: Array) -> Floats:
        scores = np.empty(len(common))
        formulas.apply_formula(self.formula, common, left.astype(float), right.astype(float), scores)
        return scores


def path_blocks(adjacency: Adjacency, effort: int = 1) -> list[tuple[int, int]]:
    """Enough blocks to share out, each large enough to repay its scratch arrays."""
    costs = (adjacency.row_paths + 4 * adjacency.degrees[: adjacency.core] + 1) * effort
    budget = min(max(costs.sum() / 64, FEWEST_PATHS_IN_A_BLOCK, 8 * adjacency.core), MOST_PATHS_IN_A_BLOCK)
    return blocks_of(costs, budget)


class NeighbourhoodScorer(Scorer):
    """Finds the pairs that score by walking 2-paths. `weights`, by node, replace those of `kind`."""

    def __init__(self, snapshot: Snapshot, task: Task, kind: Neighbourhood, weights: Floats | None = None) -> None:
        super().__init__(snapshot, task)
        self.kind = kind
        self.degrees = self.adjacency.degrees.astype(float)
        is_evidence = task.is_evidence(snapshot)
        if task.evidence is not None:
            self.degrees = self.adjacency.matrix @ is_evidence.astype(float)
        self._weights = (kind.weights(self.degrees) if weights is None else weights) * is_evidence

    def pairs(self, first: Array, second: Array) -> Floats:
        common = np.empty(len(first))
        for positions, neighbours in self.adjacency.common_neighbours(first, second):
            common[positions] = neighbours @ self._weights
        return self.kind.score(common, self.degrees[first], self.degrees[second])

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        if self.task.pairs is not PairKind.CORE:
            return super().blocks
        by_paths = path_blocks(self.adjacency)
        return super().blocks if self.kind.everywhere else by_paths

    @cached_property
    def _row_paths(self) -> Ints:
        """A row with none is passed over."""
        return self.adjacency.row_paths

    def from_sources(self, is_source: Mask) -> "NeighbourhoodScorer":
        """The same scores, with batches of only those pairs with a common neighbour whose lower end is a source."""
        assert self.task.pairs is PairKind.CORE and not self.kind.everywhere
        scorer = copy.copy(self)
        scorer._row_paths = self._row_paths * is_source
        scorer.blocks = blocks_of(scorer._row_paths + 1, MOST_PATHS_IN_A_BLOCK)
        return scorer

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        if self.task.pairs is not PairKind.CORE:
            yield from super().batches(start, stop)
            return
        graph = self.adjacency
        room = PAIRS_IN_A_BATCH + graph.core + 1  # a batch ends with a whole row
        firsts = np.empty(room, np.int32)
        seconds = np.empty(room, np.int32)
        scores = np.empty(room)
        common = np.zeros(graph.core)
        ends, middles = graph.scratch(start, stop)
        while start < stop:
            start, count = score_rows(
                graph.rows, self._weights, self.degrees, self.kind.formula, self.kind.everywhere, self._row_paths,
                start, stop, PAIRS_IN_A_BATCH,
                common, ends, middles,
                firsts, seconds, scores,
            )  # fmt: skip
            yield firsts[:count], seconds[:count], scores[:count]


def unlinked_cells(adjacency: Adjacency, start: int, first_end: int, cells: sparse.csr_array) -> Batch:
    """The filled cells that are not links, where rows are members from `start` and columns nodes from `first_end`."""
    linked = adjacency.matrix[start : start + cells.shape[0], first_end : first_end + cells.shape[1]]
    unlinked = (cells - cells.multiply(linked)).tocoo()
    return (unlinked.row + start).astype(np.int32), (unlinked.col + first_end).astype(np.int32), unlinked.data


class _Across(NeighbourhoodScorer):
    """For pairs of a member and an outsider, whose common neighbours are all members. It lists those that have any."""

    @cached_property
    def _last_step(self) -> sparse.csr_array:
        core = self.adjacency.core
        return sparse.diags_array(self._weights[:core], format="csr") @ self.adjacency.matrix[:core, core:]

    @cached_property
    def blocks(self) -> list[Block]:
        core = self.adjacency.core
        paths = self.adjacency.matrix[:core, :core] @ np.diff(self._last_step.indptr)
        limits.TWO_PATHS.check(paths.sum(), "This graph")
        return blocks_of(paths + 1, max(CELLS_IN_A_BLOCK, self.adjacency.nodes))

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        sums = self.adjacency.matrix[start:stop, : self.adjacency.core] @ self._last_step
        members, outsiders, common = unlinked_cells(self.adjacency, start, self.adjacency.core, sums)
        yield members, outsiders, self.kind.score(common, self.degrees[members], self.degrees[outsiders])


class _ByDegrees(Graded, Derived):
    """The pairs that `across` does not list score by their degrees."""

    def __init__(self, across: _Across) -> None:
        super().__init__(across)
        kind = across.kind
        self._has_exceptions = kind.formula != formulas.ATTACHMENT
        self.classes = ClassScores.of(
            self.snapshot, across.degrees, lambda left, right: kind.score(np.zeros(len(left)), left, right)
        )

    @cached_property
    def exception_blocks(self) -> list[Block]:
        return self.plain.blocks if self._has_exceptions else [(0, self.adjacency.core)]

    def exceptions(self, start: int, stop: int) -> Batch:
        if self._has_exceptions:
            return next(self.plain.batches(start, stop))
        return np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0)
