"""The loop behind the common neighbours of linked pairs."""

import numpy as np

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled


@compiled
def triangle_sums(
    indptr: Ints,
    indices: Ints,
    link_of_entry: Ints,
    link_weights: Floats,
    node_weights: Floats,
    ends: Ints,
    sums: Floats,
) -> None:
    """For each (u, v) of `ends`, add Σ link_weights[uz] × link_weights[vz] × node_weights[z] over common neighbours.

    The shorter of the two sorted lists is looked up in the longer, so a hub's many links cost little each.
    """
    for pair in range(len(ends)):
        fewer, more = ends[pair, 0], ends[pair, 1]
        if indptr[fewer + 1] - indptr[fewer] > indptr[more + 1] - indptr[more]:
            fewer, more = more, fewer
        neighbours = indices[indptr[more] : indptr[more + 1]]
        for entry in range(indptr[fewer], indptr[fewer + 1]):
            node = indices[entry]
            place = np.searchsorted(neighbours, node)
            if place < len(neighbours) and neighbours[place] == node:
                path = link_weights[link_of_entry[entry]] * link_weights[link_of_entry[indptr[more] + place]]
                sums[pair] += path * node_weights[node]
