"""Which families of features describe a pair of core nodes. None reads an id."""

import numpy as np

from ...data.arrays import Array
from ...data.snapshot import Snapshot
from ...splits.task import Task
from .affinity import Affinity
from .attributes import Attributes
from .global_features import GlobalSettings, global_family, position_traits
from .local_features import CommonNeighbours, TraitGaps, TraitRanges, TraitsByEnd, degree_traits, neighbour_weights
from .recency import Recency
from .table import FeatureFamily, FeatureTable


class Features:
    """The features of one snapshot. Without `global_settings`, none looks past a pair's neighbours."""

    def __init__(self, snapshot: Snapshot, task: Task, global_settings: GlobalSettings | None) -> None:
        self._families = [*_families(snapshot, task, global_settings), Attributes(snapshot, task)]
        self.affinity = next((family for family in self._families if isinstance(family, Affinity)), None)
        self.names = tuple(name for family in self._families for name in family.names)

    def table(self, first: Array, second: Array) -> FeatureTable:
        """A row for each of these pairs of node numbers."""
        if (np.diff(first) < 0).any():
            order = np.argsort(first, kind="stable")
            return self.table(first[order], second[order]).rows(np.argsort(order))
        first = first.astype(np.int32)
        second = second.astype(np.int32)
        columns = [column for family in self._families for column in family.columns(first, second)]
        return FeatureTable(self.names, np.array(columns, np.float32))


def _families(snapshot: Snapshot, task: Task, global_settings: GlobalSettings | None) -> list[FeatureFamily]:
    graph = snapshot.adjacency
    node_weights = neighbour_weights(snapshot)
    link_weights: dict[str, Array] = {}
    traits = degree_traits(graph)

    in_time = task.forecast and snapshot.timed
    if in_time:
        recency = Recency(snapshot)
        node_weights |= recency.neighbour_weights()
        link_weights |= recency.link_weights()
        traits |= recency.traits()

    common_neighbours = CommonNeighbours(graph, node_weights, link_weights)
    if global_settings is None:
        return [common_neighbours, TraitRanges(traits)]

    if in_time:
        return [common_neighbours, TraitsByEnd(graph, traits), Affinity(snapshot, task)]

    positions = position_traits(graph)
    return [
        common_neighbours,
        TraitRanges(traits | positions),
        TraitGaps(graph, positions),
        global_family(graph, global_settings),
    ]
