"""A neighbourhood score's accuracy at chosen prefixes, for graphs where every d would cost too much."""

from dataclasses import dataclass

import numpy as np

from .. import workers
from ..data.adjacency import Adjacency
from ..data.arrays import Floats, Ints
from ..scores.slots import Slots
from ..scores.two_paths import Neighbourhood, path_blocks
from ..splits.split import Split
from .kernels.points import add_losses, score_at_points
from .tally import beaten, snr

MOST_POINTS_IN_A_WALK = 16  # bounds the table of degrees
PAIRS_IN_A_BATCH = 20_000  # so many that a point's slots, once in the cache, are used many times


@dataclass(frozen=True)
class _Walk:
    graph: Adjacency
    degrees: Ints
    weight_of: Floats
    formula: int
    lookups: list[tuple[Floats, Ints, int, int]]
    losses: list[Floats]


def curve_at(graph: Adjacency, split: Split, kind: Neighbourhood, sizes: Ints) -> tuple[Floats, Floats]:
    """Accuracy and SNR with each of these numbers of the graph's fringe nodes."""
    parts = [_walk(graph, split, kind, some) for some in np.array_split(sizes, -(-len(sizes) // MOST_POINTS_IN_A_WALK))]
    return np.concatenate([accuracy for accuracy, _ in parts]), np.concatenate([ratio for _, ratio in parts])


def _degrees(graph: Adjacency, sizes: Ints) -> Ints:
    """Each node's degree at each point, and 0 before it joins."""
    degrees = np.zeros((graph.nodes, len(sizes)), np.int32)
    inner, start = graph.core_degrees[: graph.core], graph.core
    for point, stop in enumerate(graph.core + sizes):
        inner = inner + np.bincount(graph.indices[graph.indptr[start] : graph.indptr[stop]], minlength=graph.core)
        degrees[: graph.core, point], degrees[start:stop, point:] = inner, graph.degrees[start:stop, None]
        start = stop
    return degrees


def _walk(graph: Adjacency, split: Split, kind: Neighbourhood, sizes: Ints) -> tuple[Floats, Floats]:
    degrees, weight_of, (first, second) = _degrees(graph, sizes), kind.weight_table(graph), split.test
    common = np.empty((len(first), len(sizes)))
    for positions, neighbours in graph.common_neighbours(first, second):
        middles, columns = np.unique(neighbours.indices, return_inverse=True)
        compact = type(neighbours)((neighbours.data, columns, neighbours.indptr), shape=(len(positions), len(middles)))
        common[positions] = compact @ weight_of[degrees[middles]]
    scores = kind.score(common.ravel(), degrees[first].ravel(), degrees[second].ravel()).reshape(common.shape).T.copy()
    slots = [Slots.around(row) for row in scores]
    positives = [each.count(row) for each, row in zip(slots, scores, strict=True)]
    # A pair's loss is the positives that it beats. Counted so, the many pairs that score 0 cost little precision.
    losses = [beaten(counts) for counts in positives]
    walk = _Walk(graph, degrees, weight_of, kind.formula, [each.lookup for each in slots], losses)
    parts = list(workers.each(_walk_block, walk, path_blocks(graph, len(sizes)), "Evaluating prefixes"))
    lost, total, squares = np.sum([totals for totals, _ in parts], axis=0)
    listed = sum(count for _, count in parts)
    # The walk met the test links too, and never the pairs with no common neighbour.
    lost += (split.negatives + len(first) - listed) * np.array(
        [loss[each.of(0.0)] for loss, each in zip(losses, slots, strict=True)]
    )
    lost -= len(first) ** 2 / 2
    own, own_squares = scores.sum(axis=1), np.square(scores).sum(axis=1)
    sums = np.column_stack([total - own, own, squares - own_squares, own_squares])
    return 1 - lost / len(first) / split.negatives, snr(sums, len(first), split.negatives)


def _walk_block(walk: _Walk, block: tuple[int, int]) -> tuple[Floats, int]:
    graph, (start, stop), points = walk.graph, block, len(walk.losses)
    longest = min(graph.row_paths[start:stop].max(), graph.core) + 1
    scores, totals, listed = np.empty((points, PAIRS_IN_A_BATCH + longest)), np.zeros((points, 3)), 0
    bits, rows = scores.view(np.int64), (*graph.rows, walk.degrees, walk.weight_of, walk.formula)
    scratch = (np.zeros(graph.core, np.int32), *graph.scratch(start, stop), np.empty((longest, points)))
    while start < stop:
        start, count = score_at_points(*rows, start, stop, PAIRS_IN_A_BATCH, *scratch, scores)
        listed += count
        for point, (lookup, losses) in enumerate(zip(walk.lookups, walk.losses, strict=True)):
            add_losses(scores[point], bits[point], count, *lookup, losses, totals[point])
    return totals.T, listed
