"""Move probabilities to another base rate."""

from ..data.arrays import Floats


def rescaled(chances: Floats, factor: float) -> Floats:
    """The chances with their odds multiplied."""
    scaled: Floats = chances * factor / (1 + chances * (factor - 1))
    return scaled
