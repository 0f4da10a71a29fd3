"""The fast path for scores that are made of a pair's common neighbours and its two degrees."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.adjacency import Adjacency
from ..data.arrays import Array, Floats, blocks_of
from ..data.snapshot import Snapshot
from ..splits.task import PairKind, Task
from .kernels import formulas
from .kernels.walks import score_rows
from .scorer import Batch, Scorer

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

    def fit(self, snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> "NeighbourhoodScorer":
        return NeighbourhoodScorer(snapshot, task, self)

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
        self._degrees = self.adjacency.degrees.astype(float)
        is_evidence = task.is_evidence(snapshot)
        if task.evidence is not None:
            self._degrees = self.adjacency.matrix @ is_evidence.astype(float)
        self._weights = (kind.weights(self._degrees) if weights is None else weights) * is_evidence

    def pairs(self, first: Array, second: Array) -> Floats:
        common = np.empty(len(first))
        for positions, neighbours in self.adjacency.common_neighbours(first, second):
            common[positions] = neighbours @ self._weights
        return self.kind.score(common, self._degrees[first], self._degrees[second])

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        if self.task.pairs is not PairKind.CORE:
            return super().blocks
        by_paths = path_blocks(self.adjacency)
        return super().blocks if self.kind.everywhere else by_paths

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
                *graph.rows, self._weights, self._degrees, self.kind.formula, self.kind.everywhere, graph.row_paths,
                start, stop, PAIRS_IN_A_BATCH,
                common, ends, middles,
                firsts, seconds, scores,
            )  # fmt: skip
            yield firsts[:count], seconds[:count], scores[:count]
