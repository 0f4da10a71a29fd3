"""The length of the shortest path between a pair's ends."""

import numpy as np

from ....data.adjacency import Adjacency
from ....data.arrays import Ints
from ...kernels.features import detours, distances_from
from .family import Described, Family, Named, by_sources

FARTHEST = 64


class Distance(Family):
    def __init__(self, graph: Adjacency) -> None:
        self._graph = graph

    def columns(self, first: Ints, second: Ints) -> Named:
        graph = self._graph
        found = np.empty(len(first), np.int32)
        queue = np.empty(graph.nodes, np.int32)
        for sources, pairs, source_of_pair in by_sources(first, graph.nodes):
            distances = np.full((len(sources), graph.nodes), -1, np.int32)
            distances_from(graph.indptr, graph.indices, sources, queue, distances)
            found[pairs] = distances.take(source_of_pair * graph.nodes + second[pairs])
        return _named(found)

    def left_out(self, first: Ints, second: Ints) -> Described:
        graph = self._graph
        found = np.empty(len(first), np.int32)
        queue = np.empty(graph.nodes, np.int32)
        detours(graph.indptr, graph.indices, first, second, queue, np.full(graph.nodes, -1, np.int32), found)
        return Described(_named(found), {})


def _named(distances: Ints) -> Named:
    disconnected = distances < 0
    bounded = np.where(disconnected, FARTHEST, np.minimum(distances, FARTHEST)).astype(np.float32)
    return {"disconnected": disconnected, "inverse_distance": 2 / bounded, "log_distance": np.log(bounded)}
