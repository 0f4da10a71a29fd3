"""Any neighbourhood score's curve: list the scores that each fringe node changes, and rank them in turn."""

from ...data.adjacency import Rows
from ...data.arrays import Floats, Ints
from ...data.kernels import compiled, index, inlined
from ...scores.bins import Lookup
from ...scores.kernels.bins import bin_of
from ...scores.kernels.formulas import neighbourhood_score
from .counting import LINKED, NEGATIVE, POSITIVE, mark_row, place_of_run

PAGE = 128
"""ScoreBins are also counted in pages of this many, so that a long move passes whole pages at a step."""


@compiled
def number_pairs(
    rows: Rows,
    test_indptr: Ints,
    test_targets: Ints,
    path_starts: Ints,
    kinds: Ints,
    numbers: Ints,
    path_pairs: Ints,
    pairs: Ints,
) -> int:
    """Number the unlinked pairs that ever have a common neighbour, as rows of `pairs`: two ends and a kind.

    `path_pairs` gets each 2-path's pair, by middle node, or -1 for a linked one. `numbers` starts at -1.
    """
    indptr, indices, core_ends, runs = rows
    count = 0
    test_ends = test_indptr[1:]
    for row in range(len(kinds)):
        mark_row(kinds, row, indptr, core_ends, indices, LINKED)
        mark_row(kinds, row, test_indptr, test_ends, test_targets, POSITIVE)
        first = count
        for at in range(indptr[row], indptr[row + 1]):
            place = path_starts[indices[at]] + place_of_run(runs, at)
            for member in range(runs[at, 0], runs[at, 1]):
                v = indices[member]
                if kinds[v] != LINKED and numbers[v] < first:
                    numbers[v] = count
                    pairs[count, 0] = row
                    pairs[count, 1] = v
                    pairs[count, 2] = kinds[v]
                    count += 1
                path_pairs[place] = -1 if kinds[v] == LINKED else numbers[v]
                place += 1
        mark_row(kinds, row, indptr, core_ends, indices, NEGATIVE)
        mark_row(kinds, row, test_indptr, test_ends, test_targets, NEGATIVE)
    return count


@inlined
def _add(common: Floats, pair: int, amount: float) -> None:
    """Add, keeping the rounding error beside the sum, so that thousands of updates do not drift."""
    total = common[pair, 0] + amount
    kept = total - common[pair, 0]
    common[pair, 1] += (common[pair, 0] - (total - kept)) + (amount - kept)
    common[pair, 0] = total


@inlined
def _score(formula: int, common: Floats, pairs: Ints, degrees: Ints, pair: int) -> float:
    left = float(degrees[pairs[pair, 0]])
    right = float(degrees[pairs[pair, 1]])
    return neighbourhood_score(formula, common[pair, 0] + common[pair, 1], left, right)


@compiled
def list_changes(
    indptr: Ints,
    indices: Ints,
    pairs: Ints,
    through_starts: Ints,
    through: Ints,
    touching_starts: Ints,
    touching: Ints,
    weight_of: Floats,
    formula: int,
    first: int,
    stop: int,
    degrees: Ints,
    common: Floats,
    opening: Floats,
    ends: Ints,
    changed: Ints,
    scores: Floats,
) -> None:
    """The `opening` scores with the nodes before `first`, then each new score as nodes up to `stop` join.

    `through` lists pairs by common neighbour and `touching` by end; it is empty where degrees do not count.
    """
    for z in range(first):
        for at in range(through_starts[z], through_starts[z + 1]):
            _add(common, through[at], weight_of[degrees[z]])
    for pair in range(len(pairs)):
        opening[pair] = _score(formula, common, pairs, degrees, pair)
    count = 0
    for z in range(first, stop):
        for member in range(indptr[z], indptr[z + 1]):
            degrees[indices[member]] += 1
        # The new node gives its weight to the pairs through it, then its neighbours' weights move.
        for member in range(indptr[z] - 1, indptr[z + 1]):
            if member < indptr[z]:
                middle = z
                amount = weight_of[indptr[z + 1] - indptr[z]]
            else:
                middle = indices[member]
                amount = weight_of[degrees[middle]] - weight_of[degrees[middle] - 1]
            if amount != 0:
                for at in range(through_starts[middle], through_starts[middle + 1]):
                    _add(common, through[at], amount)
                    changed[count] = through[at]
                    scores[count] = _score(formula, common, pairs, degrees, through[at])
                    count += 1
            if middle != z:
                for at in range(touching_starts[middle], touching_starts[middle + 1]):
                    changed[count] = touching[at]
                    scores[count] = _score(formula, common, pairs, degrees, touching[at])
                    count += common[touching[at], 0] != 0  # kept, without a branch, only if the pair scores yet
        ends[z - first] = count


@inlined
def _cross(start: int, stop: int, amount: int, negatives: Ints, standing: Ints) -> int:
    """Add `amount` to the standing of a run of cells, and count the negatives in them."""
    passed = 0
    for cell in range(index(start), index(stop)):
        passed += negatives[cell]
        standing[cell] += amount
    return passed


@compiled
def replay_changes(
    ends: Ints,
    changed: Ints,
    scores: Floats,
    bits: Ints,
    kinds: Ints,
    lookup: Lookup,
    current: Floats,
    score_bins: Ints,
    negatives: Ints,
    standing: Ints,
    page_negatives: Ints,
    page_standing: Ints,
    changes: Floats,
) -> None:
    """What each node adds to twice the wins and to the moments.

    A bin's standing, its own plus its page's, is twice the positives that a score in it beats. So a
    negative moves in constant time. A positive, which is rare, passes whole pages at a step.
    """
    start = 0
    for node in range(len(ends)):
        wins = 0
        negative_sum = positive_sum = negative_squares = positive_squares = 0.0
        for at in range(index(start), index(ends[node])):
            pair = index(changed[at])
            score = scores[at]
            old = score_bins[pair]
            new = bin_of(score, bits[at], lookup)
            rise = score - current[pair]
            growth = score * score - current[pair] * current[pair]
            current[pair] = score
            score_bins[pair] = new
            if kinds[pair] == NEGATIVE:
                negative_sum += rise
                negative_squares += growth
                old_page = index(old // PAGE)
                new_page = index(new // PAGE)
                wins += standing[index(old)] + page_standing[old_page] - standing[index(new)] - page_standing[new_page]
                negatives[index(old)] -= 1
                negatives[index(new)] += 1
                page_negatives[old_page] -= 1
                page_negatives[new_page] += 1
                continue
            positive_sum += rise
            positive_squares += growth
            low = min(old, new)
            high = max(old, new)
            sign = 1 if new > old else -1
            # It passes the bins up to a page's start, then whole pages, then the bins that are left.
            first_page = (low + PAGE - 1) // PAGE
            last_page = high // PAGE
            first_whole = min(first_page * PAGE, high)
            passed = _cross(low, first_whole, -2 * sign, negatives, standing)
            passed += _cross(first_page, last_page, -2 * sign, page_negatives, page_standing)
            passed += _cross(max(last_page * PAGE, first_whole), high, -2 * sign, negatives, standing)
            wins += 2 * sign * passed + negatives[new] - negatives[old]
            standing[old] += 1
            standing[new] -= 1
        start = ends[node]
        changes[node, 0] = wins
        changes[node, 1] = negative_sum
        changes[node, 2] = positive_sum
        changes[node, 3] = negative_squares
        changes[node, 4] = positive_squares
