"""The loops that every pair of a forecast passes through. Each runs along the pairs, so that it is vectorised."""

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled, index


@compiled
def add_curves(columns: Floats, features: Ints, shapes: Floats, sums: Floats) -> None:
    """Add each of these features' curves. A shape is a mean, a scale, a bend, and the slopes below and above it."""
    for curve in range(len(features)):
        feature = index(features[curve])
        mean, scale, bend = shapes[curve, 0], shapes[curve, 1], shapes[curve, 2]
        slope_below, slope_above = shapes[curve, 3], shapes[curve, 4]
        for pair in range(index(len(sums))):
            value = (columns[feature, pair] - mean) * scale
            is_below = value < bend
            sums[pair] += slope_below * (value if is_below else bend) + slope_above * (bend if is_below else value)


@compiled
def order_ends(lead: Ints, minor: Floats, major: Floats) -> None:
    """Swap a pair's two values in each row if its `lead` is above 0. If that is 0, put the lower one in `minor`."""
    for row in range(index(len(minor))):
        for pair in range(index(len(lead))):
            one, other = minor[row, pair], major[row, pair]
            swap = (lead[pair] > 0) | ((lead[pair] == 0) & (one > other))
            minor[row, pair] = other if swap else one
            major[row, pair] = one if swap else other
