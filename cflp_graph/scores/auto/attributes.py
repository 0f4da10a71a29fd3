"""Features from the node attributes that the task names. They suit any kind of pairs, and nothing else reads them."""

import numpy as np
import pandas as pd

from ...data.arrays import Array, Floats, Ints
from ...data.snapshot import Snapshot
from ...splits.task import Task
from .table import FeatureFamily

LARGEST_NUMBER = 1e100
"""Some files mark a gap with the largest float, on which arithmetic would overflow."""


class Attributes(FeatureFamily):
    """What each of `task.features` says of a pair. With none, it has no columns. No value is ever NaN."""

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self._families: list[_Categories | _Numbers] = []
        for name in task.features:
            values = snapshot.attributes[name]
            self._families.append(_Categories(name, values, snapshot, task))
            self._families.append(_Numbers(name, values, snapshot))
        self.names = [name for family in self._families for name in family.names]

    def columns(self, first: Ints, second: Ints, own_links: int = 0) -> list[Array]:
        """`own_links` is 1 for linked pairs, whose link is then not counted."""
        return [column for family in self._families for column in family.columns(first, second, own_links)]


def is_of_attribute(feature: str) -> bool:
    """Their names are the attribute's, a colon, and what is measured."""
    return ":" in feature


def is_ratio_of_links(feature: str) -> bool:
    """Whether it compares the links between the ends' values with those expected."""
    return feature.endswith((":log_link_density", ":log_links_over_expected"))


class _Categories(FeatureFamily):
    """Whether the ends have the same value, and how often such values link. A missing value matches nothing."""

    def __init__(self, name: str, values: pd.Series, snapshot: Snapshot, task: Task) -> None:
        self.names = [
            f"{name}:missing_ends",
            f"{name}:same",
            f"{name}:log_link_density",
            f"{name}:log_links_over_expected",
            f"{name}:min_sqrt_share_of_neighbours",
            f"{name}:max_sqrt_share_of_neighbours",
        ]
        codes, distinct_values = pd.factorize(values)
        self._missing = missing = len(distinct_values)
        self._codes = np.full(snapshot.nodes, missing)
        self._codes[values.index.to_numpy(np.int64)] = np.where(codes < 0, missing, codes)

        counted = task.is_evidence(snapshot)[snapshot.links.target]
        source = snapshot.links.source[counted]
        target = snapshot.links.target[counted]
        ends = np.concatenate([source, target])
        other_ends = np.concatenate([target, source])
        self._links_between = _Tally(self._codes[ends], self._codes[other_ends])
        self._neighbours_with = _Tally(ends, self._codes[other_ends])
        self._degrees = np.bincount(ends, minlength=snapshot.nodes)
        self._link_ends = np.bincount(self._codes[ends], minlength=missing + 1).astype(float)
        # Only nodes with a link are counted: the others may be here because of what happens later.
        self._sizes = np.bincount(self._codes[self._degrees > 0], minlength=missing + 1).astype(float)
        self._all_link_ends = max(len(ends), 1)
        self._density = self._all_link_ends / max(self._sizes.sum(), 1) ** 2

    def columns(self, first: Ints, second: Ints, own_links: int = 0) -> list[Array]:
        of_first = self._codes[first]
        of_second = self._codes[second]
        missing_ends = np.count_nonzero([of_first == self._missing, of_second == self._missing], axis=0)

        own_ends = own_links * np.where(of_first == of_second, 2, 1)

        # One imagined link draws the figures of rare values towards those of the whole graph.
        links = self._links_between.of(of_first, of_second) - own_ends + 1
        by_size = self._sizes[of_first] * self._sizes[of_second] * self._density + 1
        link_ends = (self._link_ends[of_first] - own_ends) * (self._link_ends[of_second] - own_ends)
        by_degree = link_ends / self._all_link_ends + 1
        forward = (self._neighbours_with.of(first, of_second) - own_links) / (self._degrees[first] - own_links + 1)
        backward = (self._neighbours_with.of(second, of_first) - own_links) / (self._degrees[second] - own_links + 1)
        where_known = [
            of_first == of_second,
            np.log(links / by_size),
            np.log(links / by_degree),
            np.sqrt(np.minimum(forward, backward)),
            np.sqrt(np.maximum(forward, backward)),
        ]
        return [missing_ends, *(np.where(missing_ends == 0, column, 0) for column in where_known)]


class _Numbers(FeatureFamily):
    """The ends' values and their difference, on a scale that no unit or wild value can distort.

    A value that does not read as a number counts as missing here.
    """

    def __init__(self, name: str, values: pd.Series, snapshot: Snapshot) -> None:
        self.names = [f"{name}:difference", f"{name}:min", f"{name}:max"]
        numbers = np.full(snapshot.nodes, np.nan)
        numbers[values.index.to_numpy(np.int64)] = pd.to_numeric(values, errors="coerce").to_numpy(
            float, na_value=np.nan
        )
        numbers[np.isinf(numbers)] = np.nan
        numbers = numbers.clip(-LARGEST_NUMBER, LARGEST_NUMBER)
        self._standardised = _standardised(numbers, numbers[snapshot.linked & ~np.isnan(numbers)])

    def columns(self, first: Ints, second: Ints, own_links: int = 0) -> list[Array]:
        lower = np.minimum(self._standardised[first], self._standardised[second])
        higher = np.maximum(self._standardised[first], self._standardised[second])
        return [np.arcsinh(np.nan_to_num(column)) for column in (higher - lower, lower, higher)]


def _standardised(numbers: Floats, known: Floats) -> Floats:
    """In typical distances from the median of those `known`."""
    if not len(known):
        return np.zeros(len(numbers))
    median = np.median(known)
    distances = np.abs(known[known != median] - median)
    standardised: Floats = (numbers - median) / (np.median(distances) if len(distances) else 1)
    return standardised


class _Tally:
    """How often each ordered pair of numbers occurs. It takes room only for those that do."""

    def __init__(self, rows: Ints, columns: Ints) -> None:
        keys, counts = np.unique(self._keys_of(rows, columns), return_counts=True)
        self._keys = np.append(keys, np.iinfo(np.int64).max)  # so that every search lands on an entry
        self._counts = np.append(counts, 0)

    @staticmethod
    def _keys_of(rows: Ints, columns: Ints) -> Ints:
        return rows.astype(np.int64) << 32 | columns

    def of(self, rows: Ints, columns: Ints) -> Ints:
        keys = self._keys_of(rows, columns)
        places = np.searchsorted(self._keys, keys)
        return np.where(self._keys[places] == keys, self._counts[places], 0)
