"""The accuracy after every fringe node, each step costing only what that node changes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .. import workers
from ..data.adjacency import Adjacency
from ..data.arrays import Floats, Ints, blocks_of, offsets_of
from ..scores.kernels import formulas
from ..scores.slots import Slots
from ..scores.two_paths import Neighbourhood, path_blocks
from ..splits.split import Split
from .kernels.changes import PAGE, list_changes, number_pairs, replay_changes
from .kernels.counting import NEGATIVE, POSITIVE, STEP, replay_counts, trace_counts
from .tally import beaten, snr

MOST_COUNTED_PATHS = 250_000_000  # 4 bytes each
MOST_LISTED_PATHS = 10_000_000  # about 100 bytes each
MOST_CHANGES = 1_000_000_000  # about ten seconds of one core
CHANGES_IN_A_BLOCK = 250_000


def is_affordable(graph: Adjacency, kind: Neighbourhood) -> bool:
    """Whether the curve at every d fits in modest time and memory."""
    if kind == Neighbourhood():
        return bool(graph.paths_through[graph.core :].sum() <= MOST_COUNTED_PATHS)
    if kind.everywhere or graph.paths_through.sum() > MOST_LISTED_PATHS:
        return False
    reach = (graph.matrix @ (graph.core_degrees - 1.0))[: graph.core]
    moved = graph.paths_through[: graph.core] if kind.weight else np.minimum(reach, graph.core)
    return bool(np.sum(moved * (graph.indptr[1:] - graph.core_ends)[: graph.core]) <= MOST_CHANGES)


def whole_curve(graph: Adjacency, split: Split, kind: Neighbourhood) -> tuple[Floats, Floats]:
    """Accuracy and SNR with 0, 1, … of the graph's fringe nodes."""
    totals = _counted(graph, split) if kind == Neighbourhood() else _listed(graph, split, kind)
    positives = len(split.test_keys)
    return totals[:, 0] / (2.0 * positives * split.negatives), snr(totals[:, 1:], positives, split.negatives)


def _totals(negatives: Ints, positives: Ints, sums: list[float], changes: Floats) -> Floats:
    """Running totals of twice the wins and of the four sums of `snr`, from their values at the start."""
    return np.cumsum(np.vstack([[2 * np.sum(positives * beaten(negatives)), *sums], changes]), axis=0)


def _counted(graph: Adjacency, split: Split) -> Floats:
    path_starts = offsets_of(graph.paths_through[graph.core :])
    events = np.empty(path_starts[-1], np.int32)
    levels = int(graph.degrees[: graph.core].max()) + 2
    rows = (*graph.rows, split.test_indptr, split.test[1])

    def trace(_: None, block: tuple[int, int]) -> Ints:
        histogram = np.zeros(levels * STEP, np.int64)
        state = np.zeros(graph.core, np.int32)
        trace_counts(*rows, *block, path_starts, state, *graph.scratch(*block), histogram, events)
        return histogram

    histogram = sum(workers.each(trace, None, path_blocks(graph), "Tracing paths", remote=False), np.zeros(1, np.int64))
    histogram[NEGATIVE], histogram[POSITIVE] = split.negatives, len(split.test_keys)
    histogram[:-STEP] -= histogram[STEP:].copy()
    opening = histogram[NEGATIVE::STEP].copy(), histogram[POSITIVE::STEP].copy()
    sums = [float(np.sum(counts * np.arange(float(levels)) ** power)) for power in (1, 2) for counts in opening]
    changes = np.empty((graph.nodes - graph.core, 5))
    replay_counts(events, path_starts, histogram, changes)
    return _totals(*opening, sums, changes)


@dataclass(frozen=True)
class _Listing:
    """The pairs that ever score, found by common neighbour and by end."""

    graph: Adjacency
    kind: Neighbourhood
    pairs: Ints
    through: tuple[Ints, Ints]
    touching: tuple[Ints, Ints]
    unlisted: tuple[int, int]
    costs: Ints
    """The most changes that each fringe node can make."""


def _list_pairs(graph: Adjacency, split: Split, kind: Neighbourhood) -> _Listing:
    core, path_starts = graph.core, offsets_of(graph.paths_through)
    path_pairs, pairs = np.empty(path_starts[-1], np.int32), np.empty((path_starts[-1], 3), np.int32)
    rows = (*graph.rows, split.test_indptr, split.test[1])
    count = number_pairs(*rows, path_starts, np.zeros(core, np.int32), np.full(core, -1, np.int32), path_pairs, pairs)
    pairs = pairs[:count]
    through = offsets_of(path_pairs >= 0)[path_starts], path_pairs[path_pairs >= 0]
    ends = pairs[: count if kind.formula != formulas.OVERLAP else 0, :2]
    arrays = (np.ones(ends.size, bool), ends.ravel(), np.arange(0, ends.size + 1, 2, dtype=np.int32))
    by_end = sparse.csr_array(arrays, shape=(len(ends), core)).tocsc()
    touching = by_end.indptr.astype(np.int64), by_end.indices.astype(np.int32, copy=False)
    moved = np.zeros(graph.nodes)
    moved[:core] = np.diff(touching[0]) + (np.diff(through[0])[:core] if kind.weight else 0)
    costs = ((graph.matrix @ moved).astype(np.int64) + np.diff(through[0]) + 1)[core:]
    positives = int(pairs[:, 2].sum())
    unlisted = split.negatives - (count - positives), len(split.test_keys) - positives
    return _Listing(graph, kind, pairs, through, touching, unlisted, costs)


def _listed(graph: Adjacency, split: Split, kind: Neighbourhood) -> Floats:
    listing = _list_pairs(graph, split, kind)
    # Each block starts afresh, so blocks are independent, and each has few distinct scores to rank among.
    blocks = blocks_of(
        listing.costs, max(CHANGES_IN_A_BLOCK, 3 * len(listing.through[1]) + 8 * len(listing.pairs))
    ) or [(0, 0)]
    parts = list(workers.each(_listed_block, listing, blocks, "Adding the fringe"))
    return np.vstack([parts[0][:1], *(part[1:] for part in parts)])


def _listed_block(listing: _Listing, block: tuple[int, int]) -> Floats:
    graph, pairs, (start, stop) = listing.graph, listing.pairs, block
    first, most = graph.core + start, int(listing.costs[start:stop].sum()) + 1
    degrees = graph.degrees - np.bincount(graph.indices[graph.indptr[first] :], minlength=graph.nodes)
    current, ends = np.empty(len(pairs)), np.empty(stop - start, np.int64)
    changed, scores = np.empty(most, np.int32), np.empty(most)
    list_changes(
        graph.indptr, graph.indices, pairs, *listing.through, *listing.touching,
        listing.kind.weight_table(graph), listing.kind.formula, first, graph.core + stop,
        degrees, np.zeros((len(pairs), 2)), current, ends, changed, scores,
    )  # fmt: skip
    kinds, count = np.ascontiguousarray(pairs[:, 2]), ends[-1] if len(ends) else 0
    positive = kinds == POSITIVE
    slots = Slots.around(np.concatenate([[0.0], current[positive], scores[:count][positive.take(changed[:count])]]))
    places = slots.of(current)
    counts = np.bincount(kinds * len(slots) + places, minlength=2 * len(slots)).reshape(2, -1)
    counts[:, slots.of(0.0)] += listing.unlisted
    sums = [float(np.sum(current[side] ** power)) for power in (1, 2) for side in (~positive, positive)]
    negatives, standing = counts[NEGATIVE].copy(), (2 * beaten(counts[POSITIVE])).astype(np.int64)
    page_negatives = np.add.reduceat(negatives, np.arange(0, len(slots), PAGE))
    changes = np.empty((stop - start, 5))
    replay_changes(
        ends, changed, scores, scores.view(np.int64), kinds, *slots.lookup, current, places,
        negatives, standing, page_negatives, np.zeros_like(page_negatives), changes,
    )  # fmt: skip
    return _totals(counts[NEGATIVE], counts[POSITIVE], sums, changes)
