"""Values for the pairs of members that have a common neighbour. Every other pair has zeros, which take no work."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ....data.arrays import Array, Floats, Ints
from ...kernels.affinity import add_over_links, add_products, mark_pairs


@dataclass(frozen=True)
class Groups:
    """Sets of members, such as each node's core neighbours, one after another."""

    offsets: Ints
    """Where each group's entries start."""
    rows: Ints
    """Each entry's member, by its row."""


class NearPairs:
    """The pairs within these groups, whose rows rise. A table has a row for each, after one for all the rest."""

    def __init__(self, members: int, groups: Groups) -> None:
        together = np.zeros((members, members), bool)
        mark_pairs(groups.offsets, groups.rows, together)
        self.first, self.second = np.divmod(np.append(0, np.flatnonzero(together)), members)
        self.places = np.zeros((members, members), np.int32)
        """Members by members: each pair's row in a table."""
        self.places[self.first, self.second] = self.places[self.second, self.first] = np.arange(len(self.first))

    def overlaps(self, groups: Groups, weights: list[Floats]) -> Floats:
        """For each way to weigh the entries, and each pair: the sum, over the groups of both, of their product."""
        sums = np.zeros((len(self.first), len(weights)), np.float32)
        add_products(groups.offsets, groups.rows, side_by_side(weights), self.places, sums)
        return sums.T

    def relative(self, overlaps: Floats, sizes: Array) -> Floats:
        """Over the geometric mean of the ends' sizes. A little is added to each, so that one contact proves little."""
        scale = ((sizes + 0.1) ** -0.5).astype(np.float32)
        relative: Floats = scale.take(self.first) * scale.take(self.second) * overlaps
        return relative

    def sum_by_member(self, table: Floats) -> Floats:
        ends = np.column_stack([self.first, self.second]).ravel()
        arrays = (np.ones(len(ends), np.float32), ends, np.arange(0, len(ends) + 1, 2))
        sums: Floats = sparse.csc_array(arrays, shape=(len(self.places), len(self.first))) @ table
        return sums

    def over_links(self, neighbours: Groups, weights: Floats, table: Floats, first: Ints, second: Ints) -> Floats:
        """Σ weights[first → w] × table[w, second] over the neighbours w, and the reverse: two tables by pair."""
        sums = np.zeros((2, len(first), table.shape[1]), np.float32)
        add_over_links(neighbours.offsets, neighbours.rows, weights, self.places, table, first, second, *sums)
        return sums


def side_by_side(columns: list[Floats]) -> Floats:
    """As the compiled loops read them."""
    return np.stack(columns, axis=1, dtype=np.float32)
