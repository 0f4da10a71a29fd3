"""Describe pairs of core nodes by their common neighbours, their activity and their place in the graph.

Every feature is symmetric in the pair. None reads an id or a node attribute.
"""

import numpy as np
from scipy import sparse

from ...data.arrays import Array, Floats
from ...data.snapshot import Snapshot
from ...splits.task import Task
from ..kernels.features import path_sums
from .distant import Distant, Reach

STRONG_FRINGE = 3
"""Links to the core from which a fringe node counts as strong."""
MEMORIES = (0.03, 0.2)
"""How fast a contact fades, as a share of the time that the links span."""


def neighbour_weights(graph: Snapshot) -> list[Array]:
    """Ways to weigh each node as a common neighbour. The first features are log(1 + their sums)."""
    degrees, outside = np.maximum(graph.adjacency.degrees, 1).astype(float), np.arange(graph.nodes) >= graph.core
    kinds = [~outside, outside & (degrees >= STRONG_FRINGE), outside & (degrees < STRONG_FRINGE)]
    return [np.ones(graph.nodes), 1 / degrees, 1 / np.log1p(degrees), *kinds]


class Features:
    """`of(first, second)` has a row for each feature. Rows 0 and 1 are log(1 + cn) and log(1 + ra)."""

    def __init__(self, graph: Snapshot, task: Task, reach: Reach | None) -> None:
        self._graph = adjacency = graph.adjacency
        degrees, inner = adjacency.degrees[: graph.core], adjacency.core_degrees[: graph.core]
        by_middle, by_node = neighbour_weights(graph), [np.log1p(degrees), degrees == 0, np.log1p(inner)]
        by_link: list[Array] = []
        if task.forecast and graph.links.times is not None and len(graph.links):
            by_link = _recency(graph, by_middle, by_node)
        self._values = np.empty((len(adjacency.indices), len(by_middle) + len(by_link)), np.float32)
        for column, weights in enumerate(by_middle):
            self._values[:, column] = np.sqrt(weights, dtype=np.float32)[adjacency.indices]
        for column, weights in enumerate(by_link, len(by_middle)):
            self._values[:, column] = weights
        self._distant = Distant(adjacency, reach) if reach else None
        if self._distant:
            by_node += self._distant.by_node()
        self._by_node = np.array(by_node, np.float32)

    def of(self, first: Array, second: Array) -> Floats:
        if (np.diff(first) < 0).any():
            order = np.argsort(first, kind="stable")
            return self.of(first[order], second[order])[:, np.argsort(order)]
        graph, first, second = self._graph, first.astype(np.int32), second.astype(np.int32)
        sums = np.zeros((self._values.shape[1], len(first)), np.float32)
        path_sums(graph.indptr, graph.indices, self._values, first, second, np.full(graph.nodes, -1, np.int32), sums)
        left, right = graph.degrees[first].astype(np.float32), graph.degrees[second].astype(np.float32)
        overlaps = [sums[0] / np.maximum(left + right - sums[0], 1), sums[0] / np.maximum(np.minimum(left, right), 1)]
        one, other = self._by_node.take(first, axis=1), self._by_node.take(second, axis=1)
        rows = [
            np.log1p(sums),
            np.log(sums[1:2] + 1e-3),
            np.sqrt(overlaps),
            np.minimum(one, other),
            np.maximum(one, other),
        ]
        # The ends' traits once more by degree, so that a model can tell which end has which.
        if self._distant:
            rows.append(
                np.where(left < right, 1, np.where(left > right, -1, 0)).astype(np.float32) * (one[3:] - other[3:])
            )
        return np.vstack([*rows, *([self._distant.of(first, second)] if self._distant else [])])


def _recency(graph: Snapshot, by_middle: list[Array], by_node: list[Array]) -> list[Array]:
    """Add how lately nodes were active, and give the same for each entry of the adjacency."""
    links, core = graph.links, graph.core
    assert links.times is not None
    # Time is measured in links formed, which no unit, gap or wild timestamp can distort.
    clock = np.sort(links.first)
    born, last = (1 - np.searchsorted(clock, times, side="right") / len(clock) for times in (links.first, links.last))
    ends = np.concatenate([links.source, links.target])
    idle, age, within = np.ones(graph.nodes), np.zeros(graph.nodes), graph.within_core
    np.minimum.at(idle, ends, np.tile(last, 2))
    np.maximum.at(age, ends, np.tile(born, 2))

    def total(weights: Array) -> Array:
        return np.log1p(np.bincount(ends, np.tile(weights, 2), graph.nodes)[:core])

    by_node += [np.log(idle[:core] + 0.01), age[:core]]
    by_middle.append(np.exp(-idle / MEMORIES[0]))
    by_link = []
    for memory in MEMORIES:
        by_node += [
            total(np.exp(-born / memory)),
            total(np.exp(-last / memory)),
            total(within * np.exp(-last / memory)),
        ]
        by_link += [np.exp(-last / (2 * memory))]
    by_link.append(by_link[-1] * np.log1p(links.sizes))
    numbers = np.tile(np.arange(len(links)), 2)
    entries = sparse.csr_array((numbers, (ends, np.roll(ends, len(links)))), shape=(graph.nodes, graph.nodes)).data
    spread = np.maximum(graph.adjacency.degrees, 1)[graph.adjacency.indices] ** -0.5
    return [
        *(values[entries].astype(np.float32) for values in by_link),
        (by_link[-1][entries] * spread).astype(np.float32),
    ]
