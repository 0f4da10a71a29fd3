"""Rank many values among sorted ones."""

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled, index
from .bins import bin_of


@compiled
def find_bins(values: Floats, bits: Ints, edges: Floats, guide: Ints, base: int, shift: int, bins: Ints) -> None:
    for place in range(index(len(values))):
        bins[place] = bin_of(values[place], bits[place], edges, guide, base, shift)
