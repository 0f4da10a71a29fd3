"""Features that look past common neighbours: distances, walks and reconstructions of the adjacency matrix.

Each is an entry of a matrix of nodes by nodes, which is computed a few rows at a time.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse import csgraph

from ...data.adjacency import Adjacency
from ...data.arrays import Array, Floats, Ints, distinct
from ..kernels.features import distances_from
from .table import FeatureFamily

MOST_ROW_WORK = 1_000_000_000
"""Core nodes times entries of the matrix: a row of these features takes a few passes over all the entries."""
MOST_CORE_FOR_RIDGE = 2_500
LOW_MEAN_DEGREE = 5
RANKS = (8, 32)
RIDGE_PENALTIES = (1.0, 8.0)
"""As multiples of the mean degree."""
CELLS_IN_A_BATCH = 300_000
FARTHEST = 64
PRUNING_ROUNDS = 6


@dataclass(frozen=True)
class GlobalSettings:
    """Chosen once, so that the validation folds and the snapshot itself get the same features."""

    longest_walk: int
    ridge: bool
    """Whether the core is small enough for dense matrices of members by members."""

    @staticmethod
    def affordable(graph: Adjacency) -> "GlobalSettings | None":
        """None if the graph is too large for any global feature."""
        entries = len(graph.indices)
        if graph.core * entries > MOST_ROW_WORK:
            return None
        # Walks mix slowly, and cost little, where degrees are low.
        longest_walk = 16 if entries < LOW_MEAN_DEGREE * graph.nodes else 8
        return GlobalSettings(longest_walk, ridge=graph.core <= MOST_CORE_FOR_RIDGE)


def position_traits(graph: Adjacency) -> dict[str, Array]:
    """Where each core node lies in the graph."""
    matrix = graph.matrix.astype(np.float32)
    core = graph.core
    degrees = np.maximum(graph.degrees, 1)
    neighbour_degrees = matrix @ degrees
    two_walks = matrix[:core] @ matrix
    closed_three_walks = two_walks.multiply(matrix[:core]).sum(axis=1)
    three_walks = (matrix @ neighbour_degrees)[:core]
    nodes_two_steps_away = np.diff(two_walks.indptr)
    _, component = csgraph.connected_components(matrix, directed=False)
    return {
        "log1p_mean_neighbour_degree": np.log1p(neighbour_degrees / degrees)[:core],
        "mean_inverse_neighbour_degree": (matrix @ (1 / degrees) / degrees)[:core],
        "clustering": closed_three_walks / np.maximum(degrees * (degrees - 1), 1)[:core],
        "log_three_walks_per_node_reached": np.log1p(three_walks) - np.log1p(nodes_two_steps_away),
        "log_component_size": np.log(np.bincount(component)[component])[:core],
        "leaf_prunings_survived": _leaf_prunings_survived(matrix)[:core],
    }


def _leaf_prunings_survived(matrix: sparse.csr_array) -> Floats:
    """Each round of pruning leaves goes one step further into the trees that hang from the graph."""
    survived = np.zeros(matrix.shape[0])
    remaining = np.ones(matrix.shape[0])
    for _ in range(PRUNING_ROUNDS):
        remaining[matrix @ remaining <= 1] = 0
        survived += remaining
    return survived


def global_family(graph: Adjacency, settings: GlobalSettings) -> FeatureFamily:
    matrix = graph.matrix.astype(np.float32)
    scale = sparse.diags_array((np.maximum(graph.degrees, 1) ** -0.5).astype(np.float32))
    normalised = (scale @ matrix @ scale).tocsr()
    families = [
        Distance(graph),
        ThreePaths(matrix, normalised),
        RandomWalks(normalised, settings.longest_walk),
        LowRank(matrix, graph.core),
    ]
    if settings.ridge:
        families.append(Ridge(matrix, graph.core))
    return InRowBatches(families, graph.nodes)


class RowBatch:
    """The pairs whose first ends are a few `sources`."""

    def __init__(self, sources: Ints, first: Ints, second: Ints) -> None:
        self.sources = sources
        self.first = first
        self.second = second
        self.source_of_pair = np.searchsorted(sources, first)
        self._cells = second.astype(np.int64) * len(sources) + self.source_of_pair

    def entries(self, nodes_by_sources: Array) -> Array:
        """Each pair's entry in a matrix with a column for each source."""
        return nodes_by_sources.take(self._cells)


class RowFamily(ABC):
    """A family whose cost is that of the sources, however few pairs each has."""

    names: Sequence[str]

    @abstractmethod
    def columns(self, batch: RowBatch) -> list[Array]:
        """For each of `names`, its value for each pair."""


class InRowBatches(FeatureFamily):
    """Hands its families as many sources at a time as fit the cache."""

    def __init__(self, families: list[RowFamily], nodes: int) -> None:
        self.names = [name for family in families for name in family.names]
        self._families = families
        self._batch_size = max(CELLS_IN_A_BATCH // nodes, 1)

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        values = np.empty((len(self.names), len(first)), np.float32)
        every_source = distinct(first)
        for start in range(0, len(every_source), self._batch_size):
            sources = every_source[start : start + self._batch_size]
            pairs = slice(*np.searchsorted(first, [sources[0], sources[-1] + 1]))
            batch = RowBatch(sources, first[pairs], second[pairs])
            values[:, pairs] = [column for family in self._families for column in family.columns(batch)]
        return list(values)


class Distance(RowFamily):
    """The length of the shortest path."""

    names = ("disconnected", "inverse_distance", "log_distance")

    def __init__(self, graph: Adjacency) -> None:
        self._graph = graph

    def columns(self, batch: RowBatch) -> list[Array]:
        graph = self._graph
        distances = np.full((len(batch.sources), graph.nodes), -1, np.int32)
        queue = np.empty(graph.nodes, np.int32)
        distances_from(graph.indptr, graph.indices, batch.sources, queue, distances)
        distance = distances.take(batch.source_of_pair * graph.nodes + batch.second).astype(np.float32)
        disconnected = distance < 0
        distance = np.clip(distance, 1, FARTHEST)
        return [
            disconnected,
            np.where(disconnected, 0, 2 / distance),
            np.log(np.where(disconnected, FARTHEST, distance)),
        ]


class ThreePaths(RowFamily):
    """Paths of three links: counted, and with each divided by the root of its two inner nodes' degrees."""

    names = ("log1p_three_paths", "log_normalised_three_paths")

    def __init__(self, matrix: sparse.csr_array, normalised: sparse.csr_array) -> None:
        self._matrix = matrix
        self._normalised = normalised

    def columns(self, batch: RowBatch) -> list[Array]:
        counted = self._paths(batch, middle_link=self._matrix)
        normalised = self._paths(batch, middle_link=self._normalised)
        return [np.log(counted + 1), np.log(normalised + 0.01)]

    def _paths(self, batch: RowBatch, middle_link: sparse.csr_array) -> Array:
        two_links = (self._matrix[batch.sources] @ middle_link).T.toarray(order="C")
        return batch.entries(self._matrix @ two_links)


class RandomWalks(RowFamily):
    """Powers of the normalised adjacency matrix: the chance that a walk joins the pair, made symmetric."""

    SHORT_WALK = 4

    def __init__(self, normalised: sparse.csr_array, longest_walk: int) -> None:
        self._normalised = normalised
        self._long_walks = range(8, longest_walk + 1, 8)
        self.names = [f"log_walk_of_{self.SHORT_WALK}"]
        self.names += [f"log_walk_of_{steps - 1}_or_{steps}" for steps in self._long_walks]

    def columns(self, batch: RowBatch) -> list[Array]:
        columns = []
        walk = (self._normalised[batch.sources] @ self._normalised).T.toarray(order="C")
        for steps in range(3, max(self._long_walks) + 1):
            shorter = walk
            walk = self._normalised @ shorter
            if steps == self.SHORT_WALK:
                columns.append(np.log(batch.entries(walk) + 1e-5))
            elif steps in self._long_walks:  # two lengths together, as some pairs are only an odd number apart
                columns.append(np.log(batch.entries(shorter + walk) + 1e-7))
        return columns


class LowRank(RowFamily):
    """The adjacency matrix, rebuilt from its leading eigenvectors."""

    names = tuple(f"rank_{rank}_reconstruction" for rank in RANKS)

    def __init__(self, matrix: sparse.csr_array, core: int) -> None:
        values, vectors = _leading_eigenpairs(matrix, max(RANKS))
        # In double precision a pair's product is the same, once rounded, in whatever batch it is computed.
        self._values = values.astype(float)
        self._vectors = vectors[:core].astype(float)

    def columns(self, batch: RowBatch) -> list[Array]:
        columns = []
        for rank in RANKS:
            scaled_sources = self._vectors[batch.sources, :rank] * self._values[:rank]
            rebuilt = self._vectors[:, :rank] @ scaled_sources.T
            columns.append(np.arcsinh(100 * batch.entries(rebuilt).astype(np.float32)))
        return columns


def _leading_eigenpairs(matrix: sparse.csr_array, count: int) -> tuple[Floats, Floats]:
    """Approximate eigenvalues of largest magnitude and their vectors, by subspace iteration."""
    nodes = matrix.shape[0]
    oversampled = min(count + 16, nodes)
    basis = np.random.default_rng(0).standard_normal((nodes, oversampled), np.float32)
    for _ in range(4):
        basis, _triangle = np.linalg.qr(matrix @ (matrix @ basis))
    values, rotation = np.linalg.eigh(basis.T @ (matrix @ basis))
    leading = np.argsort(-np.abs(values), kind="stable")[:count]
    return values[leading], basis @ rotation[:, leading]


class Ridge(RowFamily):
    """Each core node's links, fitted by ridge regression on those of all the others (EASE, Steck 2019).

    A pair has a fitted value from each end, so the features are the lower and the higher.
    """

    def __init__(self, matrix: sparse.csr_array, core: int) -> None:
        links = matrix[:, :core]
        self_loops = sparse.eye_array(matrix.shape[0], core, dtype=np.float32)
        self._fits: dict[str, Floats] = {}
        for name, design in {"ridge": links, "ridge_with_self_loops": links + self_loops}.items():
            gram = (design.T @ design).toarray()
            mean_degree = max(design.nnz / core, 1)
            for penalty in RIDGE_PENALTIES:
                coefficients = _ridge_coefficients(gram, penalty * mean_degree)
                self._fits[f"{name}_penalty_{penalty:g}"] = design[:core] @ coefficients
        self.names = [f"{bound}_{fit}" for fit in self._fits for bound in ("min", "max")]

    def columns(self, batch: RowBatch) -> list[Array]:
        columns = []
        for fitted in self._fits.values():
            forward = np.arcsinh(30 * fitted[batch.first, batch.second])
            backward = np.arcsinh(30 * fitted[batch.second, batch.first])
            columns += [np.minimum(forward, backward), np.maximum(forward, backward)]
        return columns


def _ridge_coefficients(gram: Floats, penalty: float) -> Floats:
    """Of each column on all the others. One inverse gives them all."""
    penalised = gram.copy(order="F")
    penalised[np.diag_indices(len(gram))] += penalty
    cholesky, _ = lapack.spotrf(penalised, lower=True, overwrite_a=True)
    lower_inverse, _ = lapack.spotri(cholesky, lower=True, overwrite_c=True)
    coefficients: Floats = np.add(lower_inverse, lower_inverse.T, order="C")
    coefficients /= -np.diag(lower_inverse)
    np.fill_diagonal(coefficients, 0)
    return coefficients
