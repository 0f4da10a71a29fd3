"""How far apart the pairs of a list are."""

import numpy as np
from scipy.sparse import csgraph

from ..data.adjacency import Adjacency
from ..data.arrays import Ints, distinct

SEARCH_BUDGET = 200_000_000  # links visited


def mean_distance(graph: Adjacency, first: Ints, second: Ints) -> float:
    """Over the pairs that a path joins. Past a budget of searches, the far pairs' mean is that of a sample."""
    near = np.zeros(len(first), bool)
    for positions, neighbours in graph.common_neighbours(first, second):
        near[positions] = np.diff(neighbours.indptr) > 0
    first = first[~near]
    second = second[~near]
    if len(first):
        components = csgraph.connected_components(graph.matrix, directed=False)[1]
        joined = components[first] == components[second]
        first = first[joined]
        second = second[joined]
    sources = np.random.default_rng(0).permutation(distinct(first))
    searches = max(SEARCH_BUDGET // max(len(graph.indices), 1), 10)
    far = [
        csgraph.dijkstra(graph.matrix, unweighted=True, indices=source)[second[first == source]]
        for source in sources[:searches]
    ]
    if not far:
        return 2.0 if near.any() else np.nan
    total = 2.0 * near.sum() + np.concatenate(far).mean() * len(first)
    return float(total / (near.sum() + len(first)))
