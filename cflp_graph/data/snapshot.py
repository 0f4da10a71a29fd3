"""The graph that scores see, and the orders in which its fringe joins."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from .. import limits
from .arrays import Array, Ints, Mask, blocks_of, distinct, is_among, key_pairs, offsets_of, pair_keys
from .links import Links

NEIGHBOURS_IN_A_BATCH = 4_000_000


@dataclass(frozen=True)
class Adjacency:
    """Sorted rows of neighbours. Core nodes have the lowest numbers, and no two fringe nodes are linked."""

    core: int
    indptr: Ints
    indices: Ints

    @property
    def nodes(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def degrees(self) -> Ints:
        return np.diff(self.indptr)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        arrays = (np.ones(len(self.indices)), self.indices, self.indptr.astype(np.int32))
        return sparse.csr_array(arrays, shape=(self.nodes, self.nodes))

    @cached_property
    def _survey(self) -> tuple[Ints, Ints, Array]:
        from ..scores.kernels.walks import survey

        core_ends, paths = np.empty(self.nodes, np.int64), np.zeros(self.core, np.int64)
        runs = np.empty((self.indptr[self.core], 2), np.uint32)
        survey(self.indptr, self.indices, self.indptr[: self.core].copy(), core_ends, runs, paths)
        return core_ends, paths, runs

    @property
    def rows(self) -> tuple[Ints, Ints, Ints, Array]:
        """The first arguments of every kernel that walks 2-paths."""
        return self.indptr, self.indices, self.core_ends, self._survey[2]

    def scratch(self, start: int, stop: int) -> tuple[Array, Array]:
        """Room for the ends and the middles of the 2-paths of any of these rows, or for a whole row."""
        size = int(self._survey[1][start:stop].max(initial=self.core))
        return np.empty(size, np.uint32), np.empty(size, np.uint32)

    @property
    def core_ends(self) -> Ints:
        """Where each row's core neighbours end."""
        return self._survey[0]

    @cached_property
    def core_degrees(self) -> Ints:
        """How many core neighbours each node has."""
        return self.core_ends - self.indptr[:-1]

    @cached_property
    def row_paths(self) -> Ints:
        """The 2-paths from each core node to later ones: the work of scoring its row."""
        limits.TWO_PATHS.check(2 * self._survey[1].sum(), "This graph")
        return self._survey[1]

    @cached_property
    def paths_through(self) -> Ints:
        """The pairs of core nodes that each node is a common neighbour of."""
        paths: Ints = self.core_degrees * (self.core_degrees - 1) // 2
        return paths

    def with_fringe(self, fringe: Ints) -> "Adjacency":
        from ..scores.kernels.walks import select

        kept = np.concatenate([np.arange(self.core), fringe])
        if np.array_equal(kept, np.arange(self.nodes)):
            return self
        numbers = np.full(self.nodes, -1, np.int32)
        numbers[kept] = np.arange(len(kept))
        indptr = offsets_of((self.matrix @ (numbers >= 0).astype(float))[kept].astype(np.int64))
        indices = np.empty(indptr[-1], np.int32)
        select(self.indptr, self.indices, kept, numbers, indptr[:-1].copy(), indices)
        return Adjacency(self.core, indptr, indices)

    def common_neighbours(self, first: Array, second: Array) -> Iterator[tuple[Ints, sparse.csr_array]]:
        """Batches of the pairs' positions, each with a row of ones at every pair's common neighbours."""
        from ..scores.kernels.walks import intersect

        swap = self.degrees[first] < self.degrees[second]
        larger, smaller = np.where(swap, second, first), np.where(swap, first, second)
        order = key_pairs(np.sort(larger.astype(np.int64) << 32 | np.arange(len(larger))))[1]
        larger, smaller = larger[order].astype(np.int32), smaller[order].astype(np.int32)
        costs, marked = self.degrees[smaller] + 1, np.zeros(self.nodes, bool)
        for start, stop in blocks_of(costs, NEIGHBOURS_IN_A_BATCH):
            offsets, found = np.zeros(stop - start + 1, np.int32), np.empty(costs[start:stop].sum(), np.int32)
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


@dataclass(frozen=True)
class Graph:
    """Nodes below `core` are the core. Every link has a core end, which is its source."""

    core: int
    nodes: int
    links: Links
    forecast: bool = False
    """Whether the links to be predicted come later in time, rather than being missing at random."""
    horizon: float = 0.25
    """How many they are meant to be, as a share of the core links here. Probabilities refer to this."""

    @cached_property
    def adjacency(self) -> Adjacency:
        from ..scores.kernels.walks import scatter

        indptr = offsets_of(self.links.degrees(self.nodes))
        indices = np.empty(indptr[-1], np.int32)
        scatter(self.links.source, self.links.target, indptr[:-1].copy(), indices)
        return Adjacency(self.core, indptr, indices)

    @property
    def within_core(self) -> Mask:
        return self.links.target < self.core

    @cached_property
    def core_keys(self) -> Ints:
        return self.links.keys[self.within_core]

    @cached_property
    def seen(self) -> Mask:
        """The core nodes that have a link."""
        return self.adjacency.degrees[: self.core] > 0

    def with_nodes(self, core: Ints, fringe: Ints) -> "Graph":
        """The induced subgraph, numbered in the order given."""
        kept = np.concatenate([core, fringe])
        if np.array_equal(kept, np.arange(self.nodes)):
            return self
        numbers = np.full(self.nodes, -1)
        numbers[kept] = np.arange(len(kept))
        return replace(self, core=len(core), nodes=len(kept), links=self.links.renumbered(numbers))

    def with_fringe(self, fringe: Ints) -> "Graph":
        return self.with_nodes(np.arange(self.core), fringe)

    def unlinked_pairs(self, among: Ints, count: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """About `count` distinct unlinked pairs of these core nodes at random, or all if there are few."""
        if pair_count(len(among)) <= count + len(self.core_keys):
            first, second = np.triu_indices(len(among), 1)
        else:
            first, second = rng.integers(len(among), size=(2, count))
        keys = distinct(pair_keys(among[first], among[second])[first != second])
        return key_pairs(keys[~is_among(keys, self.core_keys)])


@dataclass(frozen=True)
class Ordering:
    name: str
    steps: Ints
    """For each fringe node, the step from 1 at which it joins, or 0 if it never does."""
    labels: pd.Index
    """The node or group that each step brings in."""
    shuffled: bool = False
    """Whether each trial takes the steps in a random order."""

    def __len__(self) -> int:
        return len(self.labels)

    def shuffle(self, rng: np.random.Generator) -> "Ordering":
        order = rng.permutation(len(self))
        steps = np.append(0, np.argsort(order) + 1)[self.steps]
        return Ordering(self.name, steps, self.labels[order])

    def among(self, fringe: Ints) -> "Ordering":
        """The same order for these fringe nodes alone, counted from 0."""
        used = distinct(np.append(0, self.steps[fringe]))
        return replace(self, steps=np.searchsorted(used, self.steps[fringe]), labels=self.labels[used[1:] - 1])

    @cached_property
    def sizes(self) -> Ints:
        """How many fringe nodes each prefix has, from d = 0."""
        return offsets_of(np.bincount(self.steps, minlength=len(self) + 1)[1:])

    @cached_property
    def _joining(self) -> Ints:
        return np.argsort(self.steps, kind="stable")[len(self.steps) - self.sizes[-1] :]

    def prefix(self, core: int, d: int | None = None) -> Ints:
        """The numbers of the fringe nodes of prefix `d`, in the order in which they join."""
        return core + self._joining[: self.sizes[-1 if d is None else min(d, len(self))]]


def pair_count(nodes: int) -> int:
    return nodes * (nodes - 1) // 2


def spread_points(last: int, count: int) -> Ints:
    """`count` values of d from 0 to `last`, evenly spaced on a log axis as far as whole numbers allow."""
    if count > last:
        return np.arange(last + 1)
    points = [0]
    while (left := count - len(points)) > 1:
        points.append(max(points[-1] + 1, round(points[-1] * (last / max(points[-1], 1)) ** (1 / left))))
    return np.array([*points, last])
