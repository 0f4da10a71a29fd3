"""Features of a pair's common neighbours."""

import numpy as np

from ....data.adjacency import Adjacency
from ....data.arrays import Array, Floats, Ints
from ....data.snapshot import Snapshot
from ...kernels.features import two_path_sums
from ..table import FeatureFamily

STRONG_FRINGE = 3
"""Links to the core from which a fringe node counts as strong."""


def neighbour_weights(snapshot: Snapshot) -> dict[str, Array]:
    """Ways to weigh each node as a common neighbour, named for what their sum is."""
    degrees = np.maximum(snapshot.adjacency.degrees, 1).astype(float)
    in_fringe = np.arange(snapshot.nodes) >= snapshot.core
    return {
        "common_neighbours": np.ones(snapshot.nodes),
        "resource_allocation": 1 / degrees,
        "adamic_adar": 1 / np.log1p(degrees),
        "common_core_neighbours": ~in_fringe,
        "common_strong_fringe_neighbours": in_fringe & (degrees >= STRONG_FRINGE),
        "common_weak_fringe_neighbours": in_fringe & (degrees < STRONG_FRINGE),
    }


class CommonNeighbours(FeatureFamily):
    """Weighted counts of the common neighbours, and the plain count relative to the degrees.

    A neighbour counts for its weight in `node_weights`, or for the product of its two links' weights in
    `link_weights`. Those have a value for each entry of the adjacency.
    """

    def __init__(self, graph: Adjacency, node_weights: dict[str, Array], link_weights: dict[str, Array]) -> None:
        self._graph = graph
        self._degrees = graph.degrees.astype(np.float32)
        self._sum_names = [*node_weights, *link_weights]
        self.names = [self.name_of_sum(name) for name in self._sum_names]
        self.names += ["log_resource_allocation", "sqrt_jaccard", "sqrt_hub_promoted"]

        self._node_weights = _side_by_side(node_weights, graph.nodes)
        self._link_weights = _side_by_side(link_weights, len(graph.indices))

    @staticmethod
    def name_of_sum(weight: str) -> str:
        """The feature that holds log(1 + the sum of this weight)."""
        return f"log1p_{weight}"

    def columns(self, first: Ints, second: Ints, own_links: int = 0) -> list[Array]:
        """`own_links` is 1 for linked pairs, which are described without their link."""
        graph = self._graph
        sums = np.zeros((len(self._sum_names), len(first)), np.float32)
        weights = (self._node_weights, self._link_weights)
        two_path_sums(graph.indptr, graph.indices, *weights, first, second, np.zeros(graph.nodes, np.int32), sums)
        sum_of = dict(zip(self._sum_names, sums, strict=True))

        common = sum_of["common_neighbours"]
        first_degree = self._degrees.take(first) - own_links
        second_degree = self._degrees.take(second) - own_links
        jaccard = common / np.maximum(first_degree + second_degree - common, 1)
        hub_promoted = common / np.maximum(np.minimum(first_degree, second_degree), 1)
        return [
            *np.log1p(sums),
            np.log(sum_of["resource_allocation"] + 1e-3),  # tells small values apart, which log1p does not
            np.sqrt(jaccard),
            np.sqrt(hub_promoted),
        ]


def _side_by_side(weights: dict[str, Array], rows: int) -> Floats:
    table = np.empty((rows, len(weights)), np.float32)
    for column, values in enumerate(weights.values()):
        table[:, column] = values
    return table
