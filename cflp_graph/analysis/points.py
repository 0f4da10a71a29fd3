"""A neighbourhood score's accuracy at chosen prefixes, for graphs where every d would cost too much."""

from math import ceil

import numpy as np
from scipy import sparse

from .. import workers
from ..data.adjacency import Adjacency
from ..data.arrays import Floats, Ints
from ..scores.bins import ScoreBins
from ..scores.two_paths import Neighbourhood, path_blocks
from ..splits.split import Split
from .kernels.points import add_losses, score_at_points
from .ranking import beaten, snr

MOST_POINTS_IN_A_WALK = 16  # bounds the table of degrees
PAIRS_IN_A_BATCH = 20_000  # so many that a point's bins, once in the cache, are used many times


class _Walk:
    """What one walk over the 2-paths needs to evaluate several prefixes, its points, at once."""

    def __init__(self, graph: Adjacency, split: Split, kind: Neighbourhood, sizes: Ints) -> None:
        self.graph, self.formula = graph, kind.formula
        self.degrees = _degrees(graph, sizes)
        self.weight_of = kind.weight_table(graph)
        self.scores = _test_scores(graph, split, kind, self.degrees, self.weight_of)
        self.bins = [ScoreBins.around(row) for row in self.scores]
        self.lookups = [each.lookup for each in self.bins]
        # A pair's loss is the positives that it beats. Counted so, the many pairs that score 0 cost little precision.
        self.losses = [beaten(each.count(row)) for each, row in zip(self.bins, self.scores, strict=True)]


def curve_at(graph: Adjacency, split: Split, kind: Neighbourhood, sizes: Ints) -> tuple[Floats, Floats]:
    """Accuracy and SNR with each of these numbers of the graph's fringe nodes."""
    walks = ceil(len(sizes) / MOST_POINTS_IN_A_WALK)
    parts = [_walk(graph, split, kind, some) for some in np.array_split(sizes, walks)]
    accuracies, ratios = zip(*parts, strict=True)
    return np.concatenate(accuracies), np.concatenate(ratios)


def _degrees(graph: Adjacency, sizes: Ints) -> Ints:
    """Each node's degree at each point, and 0 before it joins."""
    degrees = np.zeros((graph.nodes, len(sizes)), np.int32)
    of_core = graph.core_degrees[: graph.core]
    start = graph.core
    for point, stop in enumerate(graph.core + sizes):
        new_neighbours = graph.indices[graph.indptr[start] : graph.indptr[stop]]
        of_core = of_core + np.bincount(new_neighbours, minlength=graph.core)
        degrees[: graph.core, point] = of_core
        degrees[start:stop, point:] = graph.degrees[start:stop, None]
        start = stop
    return degrees


def _test_scores(graph: Adjacency, split: Split, kind: Neighbourhood, degrees: Ints, weight_of: Floats) -> Floats:
    """The test links' scores, with a row for each point."""
    first, second = split.test
    common = np.empty((len(first), degrees.shape[1]))
    for positions, neighbours in graph.common_neighbours(first, second):
        middles, columns = np.unique(neighbours.indices, return_inverse=True)
        compact = sparse.csr_array((neighbours.data, columns, neighbours.indptr), shape=(len(positions), len(middles)))
        common[positions] = compact @ weight_of[degrees[middles]]
    scores = kind.score(common.ravel(), degrees[first].ravel(), degrees[second].ravel())
    return scores.reshape(common.shape).T.copy()


def _walk(graph: Adjacency, split: Split, kind: Neighbourhood, sizes: Ints) -> tuple[Floats, Floats]:
    positives = len(split.test_keys)
    walk = _Walk(graph, split, kind, sizes)
    parts = list(workers.each(_walk_block, walk, path_blocks(graph, len(sizes)), "Evaluating prefixes"))
    lost, total, squares = np.sum([totals for totals, _ in parts], axis=0)

    # The walk never met the pairs with no common neighbour, which score 0.
    unlisted = split.negatives + positives - sum(count for _, count in parts)
    loss_at_zero = np.array([loss[each.of(0.0)] for loss, each in zip(walk.losses, walk.bins, strict=True)])
    lost += unlisted * loss_at_zero
    # The test links were counted too, and between them they beat half of each other.
    lost -= positives**2 / 2
    accuracy = 1 - lost / positives / split.negatives

    positive_total = walk.scores.sum(axis=1)
    positive_squares = np.square(walk.scores).sum(axis=1)
    sums = np.column_stack([total - positive_total, positive_total, squares - positive_squares, positive_squares])
    return accuracy, snr(sums, positives, split.negatives)


def _walk_block(walk: _Walk, block: tuple[int, int]) -> tuple[Floats, int]:
    """Each point's sums of losses, scores and squared scores over these rows, and the number of pairs met."""
    graph = walk.graph
    start, stop = block
    points = len(walk.losses)
    longest_row = min(graph.row_paths[start:stop].max(), graph.core) + 1
    places = np.zeros(graph.core, np.int32)
    ends, middles = graph.scratch(start, stop)
    common = np.empty((longest_row, points))
    scores = np.empty((points, PAIRS_IN_A_BATCH + longest_row))
    bits = scores.view(np.int64)

    totals = np.zeros((points, 3))
    listed = 0
    while start < stop:
        start, count = score_at_points(
            graph.rows, walk.degrees, walk.weight_of, walk.formula,
            start, stop, PAIRS_IN_A_BATCH,
            places, ends, middles, common, scores,
        )  # fmt: skip
        listed += count
        for point, (lookup, losses) in enumerate(zip(walk.lookups, walk.losses, strict=True)):
            add_losses(scores[point], bits[point], count, lookup, losses, totals[point])
    return totals.T, listed
