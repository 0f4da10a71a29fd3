"""What a pair's common neighbours, and each end's own neighbours, say."""

from typing import NamedTuple

import numpy as np

from ....data.arrays import Array, Ints
from ....data.snapshot import Snapshot
from ..core.common_neighbours import CommonNeighbours, neighbour_weights
from .family import Described, Family, Named


class _Surroundings(NamedTuple):
    """Sums over a node's neighbours."""

    degree: Array
    core_degree: Array
    neighbour_degrees: Array
    inverse_neighbour_degrees: Array

    def traits(self) -> Named:
        neighbours = np.maximum(self.degree, 1)
        return {
            "log1p_degree": np.log1p(self.degree),
            "isolated": self.degree == 0,
            "log1p_core_degree": np.log1p(self.core_degree),
            "log1p_mean_neighbour_degree": np.log1p(self.neighbour_degrees / neighbours),
            "mean_inverse_neighbour_degree": self.inverse_neighbour_degrees / neighbours,
        }


class Neighbours(Family):
    def __init__(self, snapshot: Snapshot) -> None:
        graph = snapshot.adjacency
        self._common = CommonNeighbours(graph, neighbour_weights(snapshot), {})
        core = slice(graph.core)
        self._surroundings = _Surroundings(
            graph.degrees[core],
            graph.core_degrees[core],
            (graph.matrix @ graph.degrees)[core],
            (graph.matrix @ (1 / np.maximum(graph.degrees, 1)))[core],
        )

    def traits(self) -> Named:
        return self._surroundings.traits()

    def columns(self, first: Ints, second: Ints) -> Named:
        return dict(zip(self._common.names, self._common.columns(first, second), strict=True))

    def left_out(self, first: Ints, second: Ints) -> Described:
        ends = np.array([first, second])
        whole = self._surroundings
        other_degree = whole.degree[ends[::-1]]
        surroundings = _Surroundings(
            whole.degree[ends] - 1,
            whole.core_degree[ends] - 1,
            whole.neighbour_degrees[ends] - other_degree,
            whole.inverse_neighbour_degrees[ends] - 1 / other_degree,
        )
        columns = self._common.columns(first, second, own_links=1)
        return Described(dict(zip(self._common.names, columns, strict=True)), surroundings.traits())
