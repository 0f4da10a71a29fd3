"""What describes each end of a pair: its degree and its neighbours', and how active it has been."""

import numpy as np

from ....data.arrays import Array, Ints
from ....splits.task import PairKind
from .moment import LIFETIMES, LONGEST_IDLE_TIME, Moment, decayed, log_age
from .table import Columns, Family, Feature, falling, rising


class Degrees(Family):
    """Every recipe starts with it, since the degree tells a pair's ends apart."""

    def __init__(self, moment: Moment) -> None:
        graph = moment.snapshot.adjacency
        degrees = moment.degrees
        by_neighbour = [graph.matrix @ (moment.is_evidence * each) for each in (degrees, 1 / np.maximum(degrees, 1))]
        self._sums = np.array([degrees, graph.core_degrees, *by_neighbour], np.float32)
        self.traits = self._traits(*self._sums)

    def left_out(self, first: Ints, second: Ints) -> tuple[Columns, Columns]:
        degrees, core_degrees, total, inverses = self._sums[:, [first, second]]
        return {}, self._traits(degrees - 1, core_degrees - 1, total - degrees[::-1], inverses - 1 / degrees[::-1])

    @staticmethod
    def _traits(degrees: Array, core_degrees: Array, total: Array, inverses: Array) -> Columns:
        """The last two are sums over the neighbours, of their degrees and of the inverses of those."""
        return {
            rising("log1p_degree"): np.log1p(degrees),
            Feature("isolated"): degrees == 0,
            rising("log1p_core_degree"): np.log1p(core_degrees),
            Feature("log1p_mean_neighbour_degree"): np.log1p(total / np.maximum(degrees, 1)),
            Feature("mean_inverse_neighbour_degree"): inverses / np.maximum(degrees, 1),
        }


class Activity(Family):
    """For core pairs, the decayed counts are of the links between members."""

    def __init__(self, moment: Moment) -> None:
        counted = moment.snapshot.within_core if moment.task.pairs is PairKind.CORE else 1
        self.traits = {
            falling("log_idle_time"): log_age(moment.least_by_node(moment.link_idle_times, LONGEST_IDLE_TIME)),
            Feature("log_age"): log_age(moment.node_ages),
            rising("log_prominence"): np.log(moment.prominence + 0.1),
        }
        for speed, lifetime in LIFETIMES.items():
            by_link = {
                "strength": moment.strengths[speed],
                "new_links": decayed(moment.link_ages, lifetime),
                "active_links": decayed(moment.link_idle_times, lifetime),
            }
            for name, values in by_link.items():
                sums = moment.sum_by_node(values * counted)
                self.traits[rising(f"log_{name}_{speed}")] = np.log(sums + 0.3, dtype=np.float32)
