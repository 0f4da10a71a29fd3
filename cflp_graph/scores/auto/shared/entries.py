"""Connect the rows of an adjacency to values that are kept by link."""

import numpy as np

from ....data.arrays import Ints
from ....data.snapshot import Snapshot
from ...kernels.triangles import number_entries


def link_of_each_entry(snapshot: Snapshot) -> Ints:
    """For each entry of the adjacency, its link's number."""
    links, graph = snapshot.links, snapshot.adjacency
    numbers = np.empty(len(graph.indices), np.int32)
    number_entries(links.source, links.target, graph.indptr[:-1].copy(), numbers)
    return numbers
