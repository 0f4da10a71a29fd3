"""A graph as sorted rows of neighbours, which is what the compiled loops walk."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .. import limits
from ..workers import cached_property
from .arrays import Array, Ints, blocks_of, offsets_of, stable_order
from .kernels.rows import intersect, survey
from .links import Links

NEIGHBOURS_IN_A_BATCH = 4_000_000
Rows = tuple[Ints, Ints, Ints, Array]


@dataclass(frozen=True)
class Adjacency:
    """Sorted rows of neighbours. Core nodes have the lowest numbers, and no two fringe nodes are linked."""

    core: int
    indptr: Ints
    indices: Ints

    @staticmethod
    def of(core: int, nodes: int, links: Links) -> "Adjacency":
        return Adjacency._of_rows(core, links.matrix(nodes, np.ones(len(links), bool)))

    @staticmethod
    def _of_rows(core: int, matrix: sparse.csr_array) -> "Adjacency":
        return Adjacency(core, matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False))

    @property
    def nodes(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def degrees(self) -> Ints:
        return np.diff(self.indptr)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        return self._filled_with(float)

    def _filled_with(self, kind: type) -> sparse.csr_array:
        values: Array = np.ones(len(self.indices), kind)
        return sparse.csr_array((values, self.indices, self.indptr.astype(np.int32)), shape=(self.nodes, self.nodes))

    @cached_property
    def components(self) -> Ints:
        """The number of each node's connected component."""
        labels: Ints = sparse.csgraph.connected_components(self.matrix, directed=False)[1]
        return labels

    @cached_property
    def rows(self) -> Rows:
        """The first argument of every kernel that walks 2-paths: `indptr`, `indices`, `core_ends` and `runs`.

        For each entry of a core node's row, `runs` has the range of `indices` with that neighbour's later core ones.
        """
        core_ends = self.indptr[:-1] + self.core_degrees
        runs = np.empty((self.indptr[self.core], 2), np.uint32)
        survey(self.indptr, self.indices, self.indptr[: self.core].copy(), core_ends, runs)
        return self.indptr, self.indices, core_ends, runs

    def scratch(self, start: int, stop: int) -> tuple[Array, Array]:
        """Room for the ends and the middles of the 2-paths of any of these rows, or for a whole row."""
        size = int(self.row_paths[start:stop].max(initial=self.core))
        return np.empty(size, np.uint32), np.empty(size, np.uint32)

    @cached_property
    def core_degrees(self) -> Ints:
        """How many core neighbours each node has."""
        return np.bincount(self.indices[: self.indptr[self.core]], minlength=self.nodes)

    @cached_property
    def row_paths(self) -> Ints:
        """The 2-paths from each core node to later ones: the work of scoring its row."""
        *_, runs = self.rows
        paths = np.diff(offsets_of(runs[:, 1] - runs[:, 0])[self.indptr[: self.core + 1]])
        limits.TWO_PATHS.check(2 * paths.sum(), "This graph")
        return paths

    @cached_property
    def paths_through(self) -> Ints:
        """The pairs of core nodes that each node is a common neighbour of."""
        paths: Ints = self.core_degrees * (self.core_degrees - 1) // 2
        return paths

    def with_fringe(self, fringe: Ints) -> "Adjacency":
        """The graph on the core and these fringe nodes, which are renumbered in the order given."""
        kept = np.concatenate([np.arange(self.core), fringe])
        if np.array_equal(kept, np.arange(self.nodes)):
            return self
        # Transposing renumbers the other end, and leaves the rows sorted.
        return Adjacency._of_rows(self.core, self._filled_with(bool)[kept].T.tocsr()[kept])

    def common_neighbours(self, first: Array, second: Array) -> Iterator[tuple[Ints, sparse.csr_array]]:
        """Batches of the pairs' positions, each with a row of ones at every pair's common neighbours."""
        swap = self.degrees[first] < self.degrees[second]
        larger = np.where(swap, second, first)
        smaller = np.where(swap, first, second)
        # Pairs that share their end of larger degree go together, so that its row is marked once.
        order = stable_order(larger)
        larger = larger[order].astype(np.int32)
        smaller = smaller[order].astype(np.int32)
        costs = self.degrees[smaller] + 1
        marked = np.zeros(self.nodes, bool)
        for start, stop in blocks_of(costs, NEIGHBOURS_IN_A_BATCH):
            offsets = np.zeros(stop - start + 1, np.int32)
            found = np.empty(costs[start:stop].sum(), np.int32)
            intersect(self.indptr, self.indices, larger[start:stop], smaller[start:stop], marked, offsets[1:], found)
            arrays = (np.ones(offsets[-1]), found[: offsets[-1]].copy(), offsets)
            yield order[start:stop], sparse.csr_array(arrays, shape=(stop - start, self.nodes))

    def shared(self, first: Array, second: Array) -> sparse.csr_array:
        """A row for each pair, with ones at its common neighbours."""
        batches = list(self.common_neighbours(first, second))
        if not batches:
            return sparse.csr_array((0, self.nodes))
        positions = np.concatenate([positions for positions, _ in batches])
        return sparse.vstack([rows for _, rows in batches], format="csr")[np.argsort(positions)]
