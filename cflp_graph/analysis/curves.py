"""The accuracy after every fringe node, each step costing only what that node changes."""

from typing import NamedTuple

import numpy as np

from .. import workers
from ..data.adjacency import Adjacency
from ..data.arrays import Floats, Ints, blocks_of, offsets_of
from ..data.links import incidence
from ..scores.bins import ScoreBins
from ..scores.kernels import formulas
from ..scores.two_paths import Neighbourhood, path_blocks
from ..splits.split import Split
from .kernels.changes import PAGE, list_changes, number_pairs, replay_changes
from .kernels.counting import NEGATIVE, POSITIVE, STEP, replay_counts, trace_counts
from .ranking import beaten, snr

MOST_COUNTED_PATHS = 250_000_000  # 4 bytes each
MOST_LISTED_PATHS = 10_000_000  # about 100 bytes each
MOST_CHANGES = 1_000_000_000  # about ten seconds of one core
CHANGES_IN_A_BLOCK = 250_000
TOTALS = 5
"""Twice the wins (a test link over a negative, a tie being half a win), then the four sums of `snr`."""


def is_affordable(graph: Adjacency, kind: Neighbourhood) -> bool:
    """Whether the curve at every d fits in modest time and memory."""
    if kind == Neighbourhood():
        return bool(graph.paths_through[graph.core :].sum() <= MOST_COUNTED_PATHS)
    if kind.everywhere or graph.paths_through.sum() > MOST_LISTED_PATHS:
        return False
    # A new link changes its core end's degree, and so the pairs through that node, or else those that end at it.
    if kind.weight:
        pairs_changed = graph.paths_through[: graph.core]
    else:
        two_steps_away = (graph.matrix @ (graph.core_degrees - 1.0))[: graph.core]
        pairs_changed = np.minimum(two_steps_away, graph.core)
    fringe_degrees = (graph.degrees - graph.core_degrees)[: graph.core]
    return bool(np.sum(pairs_changed * fringe_degrees) <= MOST_CHANGES)


def whole_curve(graph: Adjacency, split: Split, kind: Neighbourhood) -> tuple[Floats, Floats]:
    """Accuracy and SNR with 0, 1, … of the graph's fringe nodes."""
    totals = _counted(graph, split) if kind == Neighbourhood() else _listed(graph, split, kind)
    positives = len(split.test_keys)
    accuracy = totals[:, 0] / (2.0 * positives * split.negatives)
    return accuracy, snr(totals[:, 1:], positives, split.negatives)


def _totals(negatives: Ints, positives: Ints, sums: list[float], changes: Floats) -> Floats:
    """Running totals of twice the wins and of the four sums of `snr`, from the histograms and sums at the start."""
    twice_the_wins = 2 * np.sum(positives * beaten(negatives))
    return np.cumsum(np.vstack([[twice_the_wins, *sums], changes]), axis=0)


def _counted(graph: Adjacency, split: Split) -> Floats:
    """The totals for common neighbours, whose scores are small whole numbers."""
    path_starts = offsets_of(graph.paths_through[graph.core :])
    events = np.empty(path_starts[-1], np.int32)
    levels = int(graph.degrees[: graph.core].max()) + 2
    rows = (graph.rows, split.test_indptr, split.test[1])

    def trace(_: None, block: tuple[int, int]) -> Ints:
        histogram = np.zeros(levels * STEP, np.int64)
        state = np.zeros(graph.core, np.int32)
        trace_counts(*rows, *block, path_starts, state, *graph.scratch(*block), histogram, events)
        return histogram

    histogram = np.zeros(levels * STEP, np.int64)
    for part in workers.each(trace, None, path_blocks(graph), "Tracing paths", remote=False):
        histogram += part
    histogram[NEGATIVE] = split.negatives
    histogram[POSITIVE] = len(split.test_keys)
    histogram[:-STEP] -= histogram[STEP:].copy()  # from the pairs at a count or above, to those at it

    negatives = histogram[NEGATIVE::STEP].copy()
    positives = histogram[POSITIVE::STEP].copy()
    scores = np.arange(float(levels))
    sums = [float(np.sum(counts * scores**power)) for power in (1, 2) for counts in (negatives, positives)]
    changes = np.empty((graph.nodes - graph.core, TOTALS))
    replay_counts(events, path_starts, histogram, changes)
    return _totals(negatives, positives, sums, changes)


class _PairsByNode(NamedTuple):
    """Node `z` has the pairs numbered `pairs[starts[z]:starts[z + 1]]`."""

    starts: Ints
    pairs: Ints


class _Listing:
    """The unlinked pairs that have a common neighbour at some d. All others score 0 throughout."""

    def __init__(self, graph: Adjacency, split: Split, kind: Neighbourhood) -> None:
        core = graph.core
        self.graph, self.kind = graph, kind
        self.pairs, self.through = _number_pairs(graph, split)
        degrees_count = kind.formula != formulas.OVERLAP
        self.touching = _by_end(self.pairs if degrees_count else self.pairs[:0], core)

        changed_by_a_link = np.zeros(graph.nodes)
        changed_by_a_link[:core] = np.diff(self.touching.starts)
        if kind.weight:
            changed_by_a_link[:core] += np.diff(self.through.starts)[:core]
        self.costs = ((graph.matrix @ changed_by_a_link).astype(np.int64) + np.diff(self.through.starts) + 1)[core:]
        """The most changes that each fringe node can make."""

        positives = int(np.count_nonzero(self.pairs[:, 2] == POSITIVE))
        negatives = len(self.pairs) - positives
        self.unlisted = (split.negatives - negatives, len(split.test_keys) - positives)


def _listed(graph: Adjacency, split: Split, kind: Neighbourhood) -> Floats:
    """The totals for any other score, from a list of the changes that each fringe node makes."""
    listing = _Listing(graph, split, kind)
    # Each block starts afresh, so blocks are independent, and each has few distinct scores to rank among.
    cost_of_starting = 3 * len(listing.through.pairs) + 8 * len(listing.pairs)
    blocks = blocks_of(listing.costs, max(CHANGES_IN_A_BLOCK, cost_of_starting))
    if not blocks:  # with no fringe there is still d = 0
        blocks = [(0, 0)]
    parts = list(workers.each(_listed_block, listing, blocks, "Adding the fringe"))
    without_fringe = parts[0][:1]
    return np.vstack([without_fringe, *(part[1:] for part in parts)])


def _number_pairs(graph: Adjacency, split: Split) -> tuple[Ints, _PairsByNode]:
    """A row for each pair, with its two ends and its kind, POSITIVE or NEGATIVE; and the pairs by common neighbour."""
    path_starts = offsets_of(graph.paths_through)
    path_pairs = np.empty(path_starts[-1], np.int32)
    pairs = np.empty((path_starts[-1], 3), np.int32)
    kinds = np.zeros(graph.core, np.int32)
    numbers = np.full(graph.core, -1, np.int32)
    count = number_pairs(graph.rows, split.test_indptr, split.test[1], path_starts, kinds, numbers, path_pairs, pairs)
    unlinked = path_pairs >= 0
    return pairs[:count], _PairsByNode(offsets_of(unlinked)[path_starts], path_pairs[unlinked])


def _by_end(pairs: Ints, core: int) -> _PairsByNode:
    by_end = incidence(pairs[:, 0], pairs[:, 1], core).tocsc()
    return _PairsByNode(by_end.indptr.astype(np.int64), by_end.indices.astype(np.int32, copy=False))


def _listed_block(listing: _Listing, block: tuple[int, int]) -> Floats:
    """The totals before this range of fringe nodes, and after each of them."""
    start, stop = block
    graph = listing.graph
    first_node = graph.core + start
    links_to_come = np.bincount(graph.indices[graph.indptr[first_node] :], minlength=graph.nodes)
    degrees = graph.degrees - links_to_come
    common = np.zeros((len(listing.pairs), 2))  # each sum, and its rounding error

    room = int(listing.costs[start:stop].sum()) + 1
    opening = np.empty(len(listing.pairs))
    ends = np.empty(stop - start, np.int64)
    changed = np.empty(room, np.int32)
    scores = np.empty(room)
    list_changes(
        graph.indptr, graph.indices, listing.pairs, *listing.through, *listing.touching,
        listing.kind.weight_table(graph), listing.kind.formula, first_node, graph.core + stop,
        degrees, common, opening, ends, changed, scores,
    )  # fmt: skip
    count = ends[-1] if len(ends) else 0
    del common  # to spare its memory
    return _rank_changes(listing, opening, changed[:count], scores[:count], ends)


def _rank_changes(listing: _Listing, current: Floats, changed: Ints, scores: Floats, ends: Ints) -> Floats:
    """Make a histogram of the `current` scores, and move each `changed` pair in it, node by node up to its `ends`."""
    kinds = np.ascontiguousarray(listing.pairs[:, 2])
    positive = kinds == POSITIVE
    later_positive_scores = scores[positive.take(changed)]
    score_bins = ScoreBins.around(np.concatenate([[0.0], current[positive], later_positive_scores]))

    places = score_bins.of(current)
    counts = np.bincount(kinds * len(score_bins) + places, minlength=2 * len(score_bins)).reshape(2, -1)
    counts[:, score_bins.of(0.0)] += listing.unlisted
    sums = [float(np.sum(current[side] ** power)) for power in (1, 2) for side in (~positive, positive)]

    negatives = counts[NEGATIVE].copy()
    standing = (2 * beaten(counts[POSITIVE])).astype(np.int64)
    page_negatives = np.add.reduceat(negatives, np.arange(0, len(score_bins), PAGE))
    page_standing = np.zeros_like(page_negatives)
    by_node = np.empty((len(ends), TOTALS))
    replay_changes(
        ends, changed, scores, scores.view(np.int64), kinds, score_bins.lookup,
        current, places, negatives, standing, page_negatives, page_standing, by_node,
    )  # fmt: skip
    return _totals(counts[NEGATIVE], counts[POSITIVE], sums, by_node)
