"""Which features describe a pair of members where time tells nothing. None reads an id."""

from dataclasses import dataclass

import numpy as np

from ....data.adjacency import Adjacency
from ....data.arrays import Array, Floats, Ints
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ..attributes import Attributes
from ..table import ENDS, FeatureTable
from .distance import Distance
from .family import Family, Named
from .neighbours import Neighbours
from .ridge import Ridge
from .walks import Walks

MOST_ROW_WORK = 1_000_000_000
"""Members times entries of the matrix: a member's walks and distances take a few passes over all the entries."""
MOST_CORE_FOR_RIDGE = 2_500
LOW_MEAN_DEGREE = 5
STANDING = ("log1p_degree", "log1p_mean_neighbour_degree", "mean_inverse_neighbour_degree")
"""The traits that say which is a pair's major end, each settling the ties of those before it."""


@dataclass(frozen=True)
class Reach:
    """How far the features look past a pair's neighbours. It is chosen once, so that folds get the same ones."""

    longest_walk: int = 0
    ridge: bool = False

    @staticmethod
    def affordable(graph: Adjacency) -> "Reach":
        entries = len(graph.indices)
        if graph.core * entries > MOST_ROW_WORK:
            return Reach()
        # Walks mix slowly, and cost little, where degrees are low.
        longest_walk = 16 if entries < LOW_MEAN_DEGREE * graph.nodes else 8
        return Reach(longest_walk, ridge=graph.core <= MOST_CORE_FOR_RIDGE)


class UntimedFeatures:
    def __init__(self, snapshot: Snapshot, task: Task, reach: Reach) -> None:
        self.snapshot = snapshot
        self.task = task
        self.reach = reach
        graph = snapshot.adjacency
        self._families: list[Family] = [Neighbours(snapshot)]
        if reach.longest_walk:
            self._families += [Distance(graph), Walks(graph, reach.longest_walk)]
        if reach.ridge:
            self._families.append(Ridge(graph))
        self._attributes = Attributes(snapshot, task)
        self._members = _Traits({name: values for each in self._families for name, values in each.traits().items()})

    def table(self, first: Array, second: Array) -> FeatureTable:
        """A row for each of these unlinked pairs. It is far quicker if they are sorted by `first`."""
        first = first.astype(np.int32)
        second = second.astype(np.int32)
        columns: Named = {}
        for family in self._families:
            columns |= family.columns(first, second)
        columns |= zip(self._attributes.names, self._attributes.columns(first, second), strict=True)
        return self._members.beside(columns, first, second)

    def left_out(self, first: Ints, second: Ints) -> FeatureTable:
        """A row for each of these links, in order: the one that it would have if it alone were missing."""
        columns: Named = {}
        traits: Named = {}
        for family in self._families:
            described = family.left_out(first, second)
            columns |= described.columns
            traits |= {name: values.ravel() for name, values in described.traits.items()}
        columns |= zip(self._attributes.names, self._attributes.columns(first, second, own_links=1), strict=True)
        return _Traits(traits).beside(columns, *np.arange(2 * len(first)).reshape(2, -1))


class _Traits:
    """Those of a list of nodes, any two of which can be a pair."""

    def __init__(self, traits: Named) -> None:
        self._names = [f"{end}_{trait}" for end in ENDS for trait in traits]
        self._values: Floats = np.array(list(traits.values()), np.float32)
        keys = [traits[name].astype(np.float32) for name in reversed(STANDING)]
        self._standing = np.argsort(np.lexsort(keys)).astype(np.int32)

    def beside(self, columns: Named, first: Ints, second: Ints) -> FeatureTable:
        """These columns, then the traits of each pair's minor end, and then those of its major end."""
        values = np.empty((len(columns) + len(self._names), len(first)), np.float32)
        for row, column in zip(values, columns.values(), strict=False):
            row[:] = column
        of_minor, of_major = np.split(values[len(columns) :], 2)
        swap = self._standing.take(first) > self._standing.take(second)
        self._values.take(np.where(swap, second, first), axis=1, out=of_minor, mode="clip")
        self._values.take(np.where(swap, first, second), axis=1, out=of_major, mode="clip")
        return FeatureTable((*columns, *self._names), values)
