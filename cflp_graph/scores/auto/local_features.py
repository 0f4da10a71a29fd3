"""Features of a pair's common neighbours, and of its two ends. A trait is a number that describes one core node."""

import numpy as np

from ...data.adjacency import Adjacency
from ...data.arrays import Array, Ints
from ...data.snapshot import Snapshot
from ..kernels.features import two_path_sums
from .table import FeatureFamily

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


def degree_traits(graph: Adjacency) -> dict[str, Array]:
    degrees = graph.degrees[: graph.core]
    return {
        "log1p_degree": np.log1p(degrees),
        "isolated": degrees == 0,
        "log1p_core_degree": np.log1p(graph.core_degrees[: graph.core]),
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

        self._entry_weights = np.empty((len(graph.indices), len(self._sum_names)), np.float32)
        for column, name in enumerate(self._sum_names):
            if name in node_weights:  # each of the two links to the neighbour carries the root of its weight
                self._entry_weights[:, column] = np.sqrt(node_weights[name], dtype=np.float32)[graph.indices]
            else:
                self._entry_weights[:, column] = link_weights[name]

    @staticmethod
    def name_of_sum(weight: str) -> str:
        """The feature that holds log(1 + the sum of this weight)."""
        return f"log1p_{weight}"

    def columns(self, first: Ints, second: Ints, own_links: int = 0) -> list[Array]:
        """`own_links` is 1 for linked pairs, which are described without their link."""
        graph = self._graph
        sums = np.zeros((len(self._sum_names), len(first)), np.float32)
        scratch = np.full(graph.nodes, -1, np.int32)
        two_path_sums(graph.indptr, graph.indices, self._entry_weights, first, second, scratch, sums)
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


class TraitRanges(FeatureFamily):
    """The lower and the higher of the two ends' values of each trait."""

    def __init__(self, traits: dict[str, Array]) -> None:
        self.names = [f"{bound}_{trait}" for bound in ("min", "max") for trait in traits]
        self._traits = np.array(list(traits.values()), np.float32)

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        of_first = self._traits.take(first, axis=1)
        of_second = self._traits.take(second, axis=1)
        return [*np.minimum(of_first, of_second), *np.maximum(of_first, of_second)]


class Ends:
    """Tells a pair's minor end from its major one, which has more core links or else more links."""

    NAMES = ("minor_end", "major_end")

    def __init__(self, graph: Adjacency) -> None:
        self._standing = (graph.core_degrees.astype(np.int64) * graph.nodes + graph.degrees)[: graph.core]

    def in_order(self, first: Ints, second: Ints, of_first: Array, of_second: Array) -> list[Array]:
        """These rows of values as the minor end has them, then as the major does. Between equals, the lower leads."""
        lead = self._standing[first] - self._standing[second]
        swap = (lead > 0) | ((lead == 0) & (of_first > of_second))
        return [*np.where(swap, of_second, of_first), *np.where(swap, of_first, of_second)]


class TraitsByEnd(FeatureFamily):
    """Each trait of the minor end and of the major one. A busy hub and a busy newcomer mean different things."""

    def __init__(self, graph: Adjacency, traits: dict[str, Array]) -> None:
        self.names = [f"{end}_{trait}" for end in Ends.NAMES for trait in traits]
        self._traits = np.array([values[: graph.core] for values in traits.values()], np.float32)
        self._ends = Ends(graph)

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        return self._ends.in_order(first, second, self._traits.take(first, axis=1), self._traits.take(second, axis=1))


class TraitGaps(FeatureFamily):
    """Each trait at the end of lower degree, less that at the other, so that a model can tell which end has which."""

    def __init__(self, graph: Adjacency, traits: dict[str, Array]) -> None:
        self.names = [f"gap_in_{trait}" for trait in traits]
        self._traits = np.array(list(traits.values()), np.float32)
        self._degrees = graph.degrees.astype(np.float32)

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        direction = np.sign(self._degrees[second] - self._degrees[first])
        gaps = self._traits.take(first, axis=1) - self._traits.take(second, axis=1)
        return list(direction * gaps)
