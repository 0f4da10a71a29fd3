"""Any neighbourhood score's curve: list the scores that each fringe node changes, and rank them in turn."""

from ...arrays import Floats, Ints
from . import compiled, inlined
from .counting import LINKED, NEGATIVE, POSITIVE, mark_row, path_run
from .formulas import neighbourhood_score
from .slots import slot_of


@compiled
def number_pairs(
    indptr: Ints,
    indices: Ints,
    core_ends: Ints,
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
    count, test_ends = 0, test_indptr[1:]
    for row in range(len(kinds)):
        mark_row(kinds, row, indptr, core_ends, indices, LINKED)
        mark_row(kinds, row, test_indptr, test_ends, test_targets, POSITIVE)
        first = count
        for at in range(indptr[row], indptr[row + 1]):
            z = indices[at]
            later, place = path_run(indices, path_starts[z], core_ends[z], row)
            for member in range(later, core_ends[z]):
                v = indices[member]
                if kinds[v] != LINKED and numbers[v] < first:
                    numbers[v] = count
                    pairs[count, 0], pairs[count, 1], pairs[count, 2] = row, v, kinds[v]
                    count += 1
                path_pairs[place + member - later] = -1 if kinds[v] == LINKED else numbers[v]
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
    left, right = float(degrees[pairs[pair, 0]]), float(degrees[pairs[pair, 1]])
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
                middle, amount = z, weight_of[indptr[z + 1] - indptr[z]]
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
                    count += common[touching[at], 0] != 0
        ends[z - first] = count


@compiled
def replay_changes(
    ends: Ints,
    changed: Ints,
    scores: Floats,
    bits: Ints,
    kinds: Ints,
    edges: Floats,
    guide: Ints,
    base: int,
    shift: int,
    current: Floats,
    slots: Ints,
    counts: Ints,
    trees: Ints,
    changes: Floats,
) -> None:
    """What each node adds to twice the wins and to the moments. Each kind has a Fenwick tree over the slots."""
    start, size = 0, trees.shape[1]
    for node in range(len(ends)):
        wins = 0
        negatives = positives = negative_squares = positive_squares = 0.0
        for at in range(start, ends[node]):
            pair, score = changed[at], scores[at]
            kind, rise = kinds[pair], score - current[pair]
            if kind == POSITIVE:
                positives += rise
                positive_squares += rise * (score + current[pair])
            else:
                negatives += rise
                negative_squares += rise * (score + current[pair])
            current[pair] = score
            old, new = slots[pair], slot_of(score, bits[at], edges, guide, base, shift)
            if old == new:
                continue
            slots[pair] = new
            # The two walks through a tree stop where they meet, so a short move is cheap.
            passed, left, right = 0, old, new
            while left != right:
                if right > left:
                    passed += trees[1 - kind, right]
                    right &= right - 1
                else:
                    passed -= trees[1 - kind, left]
                    left &= left - 1
            gain = 2 * passed + counts[1 - kind, new] - counts[1 - kind, old]
            wins += gain if kind == POSITIVE else -gain
            counts[kind, old] -= 1
            counts[kind, new] += 1
            left, right = old + 1, new + 1
            while left != right and min(left, right) < size:
                if left < right:
                    trees[kind, left] -= 1
                    left += left & -left
                else:
                    trees[kind, right] += 1
                    right += right & -right
        start = ends[node]
        changes[node, 0] = wins
        changes[node, 1] = negatives
        changes[node, 2] = positives
        changes[node, 3] = negative_squares
        changes[node, 4] = positive_squares
