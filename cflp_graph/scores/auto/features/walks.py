"""Random walks: the chance that one joins a pair, and that one returns to where it began.

A density is the chance of being at a node after some steps, over that node's degree. It is the same from either end.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from ....data.arrays import Array, Floats, Ints, run_starts
from ...kernels.features import find_bridges, sum_neighbours
from .moment import Moment
from .table import Columns, Family, Feature, falling

SOURCES_IN_A_BATCH = 64
"""Enough to fill the processor's vectors, and few enough that a value for each of them at each node stays in cache."""
MOST_VALUES_IN_A_BATCH = 2**27
"""Nodes times sources. A small core can have millions of outsiders, and then gets fewer sources at a time."""
Lengths = tuple[int, ...]
JOINING = {(3,): 1e-4, (4,): 1e-5, (5, 6): 1e-6, (7, 8): 1e-7, (15, 16): 1e-7}
"""Lengths of walks, and about the least chance that matters. Two go together, as some pairs are an odd number apart."""
RETURNING = {(3,): 1e-2, (4,): 1e-3, (7, 8): 1e-3, (15, 16): 1e-3}


class Connectivity(Family):
    """Whether any walk joins the pair."""

    def __init__(self, moment: Moment) -> None:
        self._graph = moment.snapshot.adjacency

    def columns(self, first: Ints, second: Ints) -> Columns:
        return {falling("disconnected"): self._graph.components.take(first) != self._graph.components.take(second)}

    def left_out(self, first: Ints, second: Ints) -> tuple[Columns, Columns]:
        graph, is_bridge = self._graph, np.empty(len(first), bool)
        queue, reached_in = np.empty(graph.nodes, np.int32), np.full(graph.nodes, -1, np.int32)
        find_bridges(graph.indptr, graph.indices, first, second, queue, reached_in, is_bridge)
        return {falling("disconnected"): is_bridge}, {}


class Walks(Family):
    def __init__(self, moment: Moment, longest: int = 8) -> None:
        self._graph = graph = moment.snapshot.adjacency
        self._longest = longest
        self._degrees = graph.degrees.astype(np.float32)
        self._step_chances = 1 / np.maximum(self._degrees, 1)
        members = np.arange(graph.core, dtype=np.int32)
        self._returns = self._densities(members, members, shortest=0).astype(float)
        self.traits = _logs("return", RETURNING, self._returns, self._degrees[: graph.core])

    def columns(self, first: Ints, second: Ints) -> Columns:
        densities = self._densities(first, second, shortest=min(JOINING)[0])
        return _logs("walk", JOINING, densities, np.sqrt(self._degrees[first] * self._degrees[second]))

    def left_out(self, first: Ints, second: Ints) -> tuple[Columns, Columns]:
        ends = np.array([first, second])
        degrees = self._degrees[ends].astype(float)
        whole = (self._returns[:, ends], self._densities(first, second, shortest=0).astype(float), degrees)
        from_first = _without_the_link(*whole, start=0)
        from_second = _without_the_link(*whole, start=1)
        returns = np.stack([from_first[:, 0], from_second[:, 1]], axis=1)
        return (
            _logs("walk", JOINING, from_first[:, 1], np.sqrt((degrees - 1).prod(axis=0))),
            _logs("return", RETURNING, returns, degrees - 1),
        )

    def _densities(self, first: Ints, second: Ints, shortest: int) -> Floats:
        """Lengths by pairs. Those below `shortest` are left at zero."""
        densities = np.zeros((self._longest + 1, len(first)), np.float32)
        starts = np.append(np.flatnonzero(run_starts(first)), len(first))
        at_once = int(np.clip(MOST_VALUES_IN_A_BATCH // self._graph.nodes, 1, SOURCES_IN_A_BATCH))
        for batch in range(0, len(starts) - 1, at_once):
            bounds = starts[batch : batch + at_once + 1]
            sources, pairs = first[bounds[:-1]], slice(bounds[0], bounds[-1])
            source_of_pair = np.repeat(np.arange(len(sources)), np.diff(bounds))
            cells = second[pairs].astype(np.int64) * len(sources) + source_of_pair
            for length, at_nodes in enumerate(self._steps(sources)):
                if length >= shortest:
                    densities[length, pairs] = at_nodes.take(cells)
        return densities

    def _steps(self, sources: Ints) -> Iterator[Floats]:
        """The densities after each number of steps, as nodes by sources."""
        graph = self._graph
        now, spare = np.zeros((2, graph.nodes, len(sources)), np.float32)
        now[sources, np.arange(len(sources))] = self._step_chances[sources]
        yield now
        for _ in range(self._longest):
            sum_neighbours(graph.indptr, graph.indices, self._step_chances, now, spare)
            now, spare = spare, now
            yield now


def _without_the_link(returns: Floats, across: Floats, degrees: Floats, start: int) -> Floats:
    """The densities at both ends of each link, by length, of walks from one end that cannot use the link.

    They are those of walks on the whole graph, with a correction put in at the two ends after each step: what came
    over the link is taken away, and what is there goes on along one link fewer. The whole graph's `returns` to each
    end, and its densities `across`, say where each correction has got to since.
    """
    densities = np.zeros_like(returns)
    corrections = np.zeros_like(returns)
    for length in range(len(returns)):
        put_in = -densities[length - 1, ::-1] if length else np.eye(2)[start, :, None]
        earlier = corrections[:length]
        arrived = np.einsum("kel,kel->el", returns[length:0:-1], earlier)
        arrived += np.einsum("kl,kel->el", across[length:0:-1], earlier[:, ::-1])
        densities[length] = (degrees * arrived + put_in) / np.maximum(degrees - 1, 1)
        corrections[length] = put_in + densities[length]
    return np.maximum(densities, 0)  # which only rounding can go below


def _logs(name: str, floors: Mapping[Lengths, float], densities: Floats, degrees: Array) -> Columns:
    return {
        Feature(f"log_{name}_of_{'_or_'.join(map(str, lengths))}"): np.log(
            degrees * densities[lengths[0] : lengths[-1] + 1].sum(axis=0) + floor
        )
        for lengths, floor in floors.items()
        if lengths[-1] < len(densities)
    }
