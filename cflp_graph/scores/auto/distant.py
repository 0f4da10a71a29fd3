"""Features that look past common neighbours: distances, walks and reconstructions of the matrix."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse import csgraph

from ...data.adjacency import Adjacency
from ...data.arrays import Array, Floats, Ints, distinct
from ..kernels.features import distances_from

MOST_ROW_WORK = 1_000_000_000
"""Core nodes times entries of the matrix: a row of these features takes a few passes over all the entries."""
MOST_REGRESSED_CORE = 2_500
RANKS = (8, 32)
PENALTIES = (1.0, 8.0)
"""For the regressions, as multiples of the mean degree."""
CELLS_IN_A_BATCH = 300_000
FARTHEST = 64


@dataclass(frozen=True)
class Reach:
    """Fixed once, so that the rehearsals and the graph itself get the same features."""

    steps: int
    regress: bool

    @staticmethod
    def affordable(graph: Adjacency) -> "Reach | None":
        if graph.core * len(graph.indices) > MOST_ROW_WORK:
            return None
        # Walks mix slowly, and cost little, where degrees are low.
        return Reach(16 if len(graph.indices) < 5 * graph.nodes else 8, graph.core <= MOST_REGRESSED_CORE)


class Distant:
    def __init__(self, graph: Adjacency, reach: Reach) -> None:
        self._graph, self._reach, self._matrix = graph, reach, graph.matrix.astype(np.float32)
        scale = sparse.diags_array((np.maximum(graph.degrees, 1) ** -0.5).astype(np.float32))
        self._walk = (scale @ self._matrix @ scale).tocsr()
        self._values, self._vectors = _leading_eigenpairs(self._matrix, max(RANKS), graph.core)
        self._regressions = _regressions(self._matrix, graph.core) if reach.regress else []

    def by_node(self) -> list[Array]:
        matrix, core, degrees = self._matrix, self._graph.core, np.maximum(self._graph.degrees, 1)
        components = csgraph.connected_components(matrix, directed=False)[1]
        twice = matrix[:core] @ matrix
        # Each round of pruning leaves goes one step further into the trees that hang from the graph.
        depth, alive = np.zeros(len(degrees)), np.ones(len(degrees))
        for _ in range(6):
            alive = alive * (matrix @ alive > 1)
            depth += alive
        return [
            np.log1p(matrix @ degrees / degrees)[:core],
            (matrix @ (1 / degrees) / degrees)[:core],
            twice.multiply(matrix[:core]).sum(axis=1) / np.maximum(degrees * (degrees - 1), 1)[:core],
            np.log1p(matrix @ (matrix @ degrees))[:core] - np.log1p(np.diff(twice.indptr)),
            np.log(np.bincount(components)[components])[:core],
            depth[:core],
        ]

    def of(self, first: Ints, second: Ints) -> Floats:
        """`first` is in order."""
        sources, size, parts = distinct(first), max(CELLS_IN_A_BATCH // self._graph.nodes, 1), []
        for rows in np.split(sources, range(size, len(sources), size)):
            at = slice(*np.searchsorted(first, [rows[0], rows[-1] + 1])) if len(rows) else slice(0)
            parts.append(self._of_rows(rows, np.searchsorted(rows, first[at]), second[at]))
        return np.hstack(parts)

    def _of_rows(self, rows: Ints, row: Ints, column: Ints) -> Floats:
        graph, cells = self._graph, column.astype(np.int64) * len(rows) + row
        distances = np.full((len(rows), graph.nodes), -1, np.int32)
        distances_from(graph.indptr, graph.indices, rows, np.empty(graph.nodes, np.int32), distances)
        distance = distances.take(row * graph.nodes + column).astype(np.float32)
        apart, distance = distance < 0, np.clip(distance, 1, FARTHEST)
        features = [apart, np.where(apart, 0, 2 / distance), np.log(np.where(apart, FARTHEST, distance))]
        for middle, floor in ((self._matrix, 1), (self._walk, 0.01)):  # 3-paths: counted, and weighted by degree
            paths = self._matrix @ (self._matrix[rows] @ middle).T.toarray(order="C")
            features.append(np.log(paths.take(cells) + floor))
        walk = (self._walk[rows] @ self._walk).T.toarray(order="C")
        for step in range(3, self._reach.steps + 1):
            before, walk = walk, self._walk @ walk
            if step == 4:
                features.append(np.log(walk.take(cells) + 1e-5))
            elif step % 8 == 0:  # two steps together, as some pairs are only an odd number apart
                features.append(np.log((before + walk).take(cells) + 1e-7))
        for rank in RANKS:
            rebuilt = self._vectors[:, :rank] @ (self._vectors[rows, :rank] * self._values[:rank]).T
            features.append(np.arcsinh(100 * rebuilt.take(cells).astype(np.float32)))
        for fitted in self._regressions:
            one, other = (np.arcsinh(30 * fitted[rows[row], column]), np.arcsinh(30 * fitted[column, rows[row]]))
            features += [np.minimum(one, other), np.maximum(one, other)]
        return np.array(features, np.float32)


def _leading_eigenpairs(matrix: sparse.csr_array, count: int, core: int) -> tuple[Floats, Floats]:
    """Approximate eigenpairs of largest magnitude, by subspace iteration. Only the vectors' core rows are kept."""
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], min(count + 16, matrix.shape[0])), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(matrix @ (matrix @ basis))[0]
    values, turned = np.linalg.eigh(basis.T @ (matrix @ basis))
    order = np.argsort(-np.abs(values), kind="stable")[:count]
    # In double precision a pair's product is the same, once rounded, in whatever batch it is computed.
    return values[order].astype(float), (basis @ turned[:, order])[:core].astype(float)


def _regressions(matrix: sparse.csr_array, core: int) -> list[Floats]:
    """Each core node's links, fitted by ridge regression on those of all the others (EASE, Steck 2019)."""
    fits = []
    for columns in (matrix[:, :core], matrix[:, :core] + sparse.eye_array(matrix.shape[0], core, dtype=np.float32)):
        gram = (columns.T @ columns).toarray()
        for penalty in PENALTIES:
            ridged = gram.copy(order="F")
            ridged[np.diag_indices(core)] += penalty * max(columns.nnz / core, 1)
            lower = lapack.spotri(lapack.spotrf(ridged, lower=True, overwrite_a=True)[0], lower=True, overwrite_c=True)[
                0
            ]
            weights = np.add(lower, lower.T, order="C")
            weights /= -np.diag(lower)
            np.fill_diagonal(weights, 0)
            fits.append(columns[:core] @ weights)
    return fits
