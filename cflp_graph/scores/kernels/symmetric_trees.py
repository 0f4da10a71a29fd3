"""Grow and apply trees that ask the same question of every node of a level. The callers allocate every array.

Tables have a row for each feature, and a column for each example. A question is whether one feature is above a
threshold, and the answers are the bits of a leaf's number.
"""

from ...data.arrays import Array, Floats, Ints
from ...data.kernels import compiled, index, inlined


@compiled
def count_steps(table: Floats, edges: Floats, steps: Array) -> None:
    """Add how many of its feature's `edges` each value is above."""
    for feature in range(len(table)):
        values, counts = table[feature], steps[feature]
        for edge in edges[feature]:
            for row in range(len(values)):
                counts[row] += values[row] > edge


@inlined
def _descend(values: Array, threshold: float, leaves: Array) -> None:
    for row in range(len(leaves)):
        leaves[row] = 2 * leaves[row] + (values[row] > threshold)


@inlined
def _add_gains(sums: Floats, nodes: int, penalty: float, gains: Floats) -> None:
    """What each threshold gains over all the nodes, from their sums of slopes and curvatures by step."""
    for node in range(nodes):
        all_slope = all_curvature = 0.0
        for step in range(len(gains)):
            all_slope += sums[node, step, 0]
            all_curvature += sums[node, step, 1]
        slope = curvature = 0.0
        for step in range(len(gains)):
            slope += sums[node, step, 0]
            curvature += sums[node, step, 1]
            below = slope**2 / (curvature + penalty)
            gains[step] += below + (all_slope - slope) ** 2 / (all_curvature - curvature + penalty)


@compiled
def grow(
    steps: Array,
    slopes: Floats,
    curvatures: Floats,
    tried: Ints,
    penalty: float,
    sums: Floats,
    gains: Floats,
    features: Ints,
    thresholds: Array,
    leaves: Array,
) -> None:
    """Choose each level's question among its row of `tried` features, and find each example's leaf.

    Here features and thresholds are in `steps`.
    """
    leaves[:] = 0
    for level in range(len(tried)):
        nodes = 1 << level
        sums[:, :nodes] = 0
        for row in range(index(len(leaves))):
            leaf, slope, curvature = leaves[row], slopes[row], curvatures[row]
            for place in range(index(tried.shape[1])):
                step = steps[index(tried[level, place]), row]
                sums[place, leaf, step, 0] += slope
                sums[place, leaf, step, 1] += curvature
        best = -1.0
        for place in range(tried.shape[1]):
            gains[:] = 0
            _add_gains(sums[place], nodes, penalty, gains)
            for step in range(len(gains)):
                if gains[step] > best:
                    best = gains[step]
                    features[level] = tried[level, place]
                    thresholds[level] = step
        _descend(steps[features[level]], thresholds[level], leaves)


@compiled
def add_answers(
    table: Floats, features: Ints, thresholds: Floats, values: Floats, leaves: Array, answers: Floats
) -> None:
    """Add the value of each example's leaf in each tree."""
    for tree in range(len(features)):
        leaves[:] = 0
        for level in range(features.shape[1]):
            _descend(table[features[tree, level]], thresholds[tree, level], leaves)
        for row in range(len(leaves)):
            answers[row] += values[tree, leaves[row]]
