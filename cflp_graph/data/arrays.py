"""Array types and small array tools that every layer shares."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def offsets_of(sizes: Array) -> Ints:
    """Where each of consecutive runs starts, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def places_in_runs(sizes: Ints, starts: Array | int = 0) -> Ints:
    """So many numbers from each of the `starts` up, one run after another."""
    offsets = offsets_of(sizes)
    places: Ints = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)
    return places


def run_starts(values: Array) -> Mask:
    """Which values differ from the one before."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def distinct(values: Array) -> Array:
    """The distinct values in order. Sorting is many times faster than the hashing in `numpy.unique`."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def pair_keys(first: Array, second: Array) -> Ints:
    """One sortable integer for each unordered pair of node numbers."""
    keys: Ints = np.minimum(first, second).astype(np.int64)
    keys <<= 32
    keys |= np.maximum(first, second)
    return keys


def ordered_keys(first: Array, second: Array) -> Ints:
    """One integer for each ordered pair. It is negative where the first is."""
    keys: Ints = first.astype(np.int64) << 32 | second
    return keys


def stable_order(nodes: Array) -> Ints:
    """Sorting keys that carry the positions is quicker than an argsort."""
    return key_pairs(np.sort(ordered_keys(nodes, np.arange(len(nodes)))))[1]


def scrambled(keys: Ints) -> Array:
    """Unsigned integers that look random, and depend on these keys alone."""
    odd = np.uint64(0x9E3779B97F4A7C15)
    mixed = keys.view(np.uint64) * odd
    hashed: Array = (mixed ^ (mixed >> np.uint64(32))) * odd
    return hashed


def pair_count(nodes: int) -> int:
    return nodes * (nodes - 1) // 2


def key_pairs(keys: Array) -> tuple[Ints, Ints]:
    """The lower and the higher node of each key: the inverse of `pair_keys`."""
    return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)


def is_among(values: Array, ordered: Array) -> Mask:
    """Which values are in a sorted array."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    nearest = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    found: Mask = ordered[nearest] == values
    return found


def looked_up(keys: Array, ordered: Array, values: Array, otherwise: Array | float) -> Array:
    """The value of each key, where there are `values` for those in a sorted array."""
    if not len(ordered):
        return np.full(len(keys), otherwise)
    nearest = np.minimum(np.searchsorted(ordered, keys), len(ordered) - 1)
    return np.where(ordered[nearest] == keys, values[nearest], otherwise)


def blocks_of(costs: Array, budget: float) -> list[tuple[int, int]]:
    """Cut items into consecutive ranges that each cost about `budget`."""
    if 0 < costs.sum() < budget:
        return [(0, len(costs))]
    spent_before = np.cumsum(costs) - costs
    cuts = [*np.flatnonzero(run_starts(spent_before // budget)).tolist(), len(costs)]
    return list(pairwise(cuts))
