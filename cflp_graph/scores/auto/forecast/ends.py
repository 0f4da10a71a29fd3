"""A pair's two ends, told apart without their ids. A trait is a number that describes one member."""

import numpy as np

from ....data.adjacency import Adjacency
from ....data.arrays import Array, Floats, Ints
from ...kernels.forecasts import order_ends
from ..table import ENDS, FeatureFamily


def degree_traits(graph: Adjacency) -> dict[str, Array]:
    degrees = graph.degrees[: graph.core]
    return {
        "log1p_degree": np.log1p(degrees),
        "isolated": degrees == 0,
        "log1p_core_degree": np.log1p(graph.core_degrees[: graph.core]),
    }


class Ends:
    """Tells a pair's minor end from its major one, which has more core links or else more links."""

    def __init__(self, graph: Adjacency) -> None:
        self._standing = (graph.core_degrees.astype(np.int64) * graph.nodes + graph.degrees)[: graph.core]

    def in_order(self, first: Ints, second: Ints, of_first: Floats, of_second: Floats) -> list[Array]:
        """These rows of values as the minor end has them, then as the major does. Between equals, the lower leads.

        They are reordered in place.
        """
        lead = np.sign(self._standing.take(first) - self._standing.take(second)).astype(np.int32)
        order_ends(lead, of_first, of_second)
        return [*of_first, *of_second]


class TraitsByEnd(FeatureFamily):
    """Each trait of the minor end and of the major one. A busy hub and a busy newcomer mean different things."""

    def __init__(self, graph: Adjacency, traits: dict[str, Array]) -> None:
        self.names = [f"{end}_{trait}" for end in ENDS for trait in traits]
        self._traits = np.array([values[: graph.core] for values in traits.values()], np.float32)
        self._ends = Ends(graph)

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        return self._ends.in_order(first, second, self._traits.take(first, axis=1), self._traits.take(second, axis=1))


class TraitRanges(FeatureFamily):
    """The lower and the higher of the two ends' values of each trait."""

    def __init__(self, traits: dict[str, Array]) -> None:
        self.names = [f"{bound}_{trait}" for bound in ("min", "max") for trait in traits]
        self._traits = np.array(list(traits.values()), np.float32)

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        of_first = self._traits.take(first, axis=1)
        of_second = self._traits.take(second, axis=1)
        return [*np.minimum(of_first, of_second), *np.maximum(of_first, of_second)]
