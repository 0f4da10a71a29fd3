"""Which families of features describe a pair of members in a forecast. None reads an id."""

import numpy as np

from ....data.arrays import Array
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ..attributes import Attributes
from ..core.common_neighbours import CommonNeighbours, neighbour_weights
from ..table import FeatureFamily, FeatureTable
from .affinity import Affinity
from .ends import TraitRanges, TraitsByEnd, degree_traits
from .recency import Recency

FEWEST_LINKS_FOR_AFFINITY = 200
"""With fewer to learn from, more features only add noise."""
MOST_CORE_FOR_AFFINITY = 2_500
MOST_WORK_FOR_AFFINITY = 1_000_000_000
"""Members times entries of the matrix."""


def affinity_pays(snapshot: Snapshot) -> bool:
    work = snapshot.core * len(snapshot.adjacency.indices)
    is_affordable = snapshot.core <= MOST_CORE_FOR_AFFINITY and work <= MOST_WORK_FOR_AFFINITY
    return is_affordable and len(snapshot.core_keys) >= FEWEST_LINKS_FOR_AFFINITY


class ForecastFeatures:
    """Those of one snapshot. Without affinity, none looks past a pair's neighbours."""

    def __init__(self, snapshot: Snapshot, task: Task, *, with_affinity: bool) -> None:
        graph = snapshot.adjacency
        recency = Recency(snapshot)
        node_weights = neighbour_weights(snapshot) | recency.neighbour_weights()
        traits = degree_traits(graph) | recency.traits()
        self._families: list[FeatureFamily] = [CommonNeighbours(graph, node_weights, recency.link_weights())]
        self.affinity = Affinity(snapshot, task) if with_affinity else None
        if self.affinity is None:
            self._families.append(TraitRanges(traits))
        else:
            self._families += [TraitsByEnd(graph, traits), self.affinity]
        self._families.append(Attributes(snapshot, task))
        self.names = tuple(name for family in self._families for name in family.names)

    def table(self, first: Array, second: Array) -> FeatureTable:
        """A row for each of these pairs. It is quickest if they are sorted by `first`."""
        first = first.astype(np.int32)
        second = second.astype(np.int32)
        columns = [column for family in self._families for column in family.columns(first, second)]
        return FeatureTable(self.names, np.array(columns, np.float32))
