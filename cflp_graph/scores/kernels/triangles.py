"""The loop behind the common neighbours of linked pairs."""

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled, index
from .prefetching import AHEAD, prefetch


@compiled
def triangle_sums(
    indptr: Ints,
    indices: Ints,
    link_of_entry: Ints,
    link_weights: Floats,
    node_weights: Floats,
    source: Ints,
    target: Ints,
    sums: Floats,
) -> None:
    """For each pair u, v and each column, add Σ link_weights[uz] × link_weights[vz] × node_weights[z] over common z.

    The shorter of the two sorted lists is looked up in the longer, so a hub's many links cost little each.
    """
    for pair in range(len(source)):
        prefetch(indptr, target[min(pair + 2 * AHEAD, len(source) - 1)])
        prefetch(indices, indptr[target[min(pair + AHEAD, len(source) - 1)]])
        fewer, more = source[pair], target[pair]
        if indptr[fewer + 1] - indptr[fewer] > indptr[more + 1] - indptr[more]:
            fewer, more = more, fewer
        for entry in range(index(indptr[fewer]), index(indptr[fewer + 1])):
            node = indices[entry]
            place, size = indptr[more], indptr[more + 1] - indptr[more]
            while size > 1:  # a binary search with no branch to guess wrong, so that several run at once
                half = size >> 1
                place += half * (indices[index(place + half)] <= node)
                size -= half
            if indices[index(place)] == node:
                for kind in range(sums.shape[1]):
                    path = link_weights[link_of_entry[entry], kind] * link_weights[link_of_entry[place], kind]
                    sums[pair, kind] += path * node_weights[node, kind]


@compiled
def number_entries(source: Ints, target: Ints, cursor: Ints, link_of_entry: Ints) -> None:
    """Find the link of each entry of an adjacency's rows, which start at `cursor`."""
    for link in range(len(source)):
        for node in (source[link], target[link]):
            link_of_entry[cursor[node]] = link
            cursor[node] += 1
