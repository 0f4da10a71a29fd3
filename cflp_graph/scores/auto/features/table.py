"""Named features, the families that compute them, and the table that they fill."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ....data.arrays import Array, Floats, Ints, Mask


class Feature(NamedTuple):
    name: str
    direction: int = 0
    """1 if a higher value can only raise the odds of a contact, -1 if it can only lower them, and otherwise 0."""
    least_spread: float = 0.0
    """Standardising takes its standard deviation to be at least this."""


def rising(name: str) -> Feature:
    return Feature(name, 1)


def falling(name: str) -> Feature:
    return Feature(name, -1)


Columns = dict[Feature, Array]


class Family:
    """Features that are computed together. Pairs come sorted, with the lower node number first."""

    traits: Mapping[Feature, Array] = {}
    """A value for each node that can be an end."""

    def columns(self, first: Ints, second: Ints) -> Columns:
        """A value for each pair."""
        return {}

    def left_out(self, first: Ints, second: Ints) -> tuple[Columns, Columns]:
        """For each of these links, its columns and a row of traits for each end, on the graph that lacks only it."""
        raise NotImplementedError


Kind = TypeVar("Kind", bound=Family)


@dataclass(frozen=True)
class FeatureTable:
    features: tuple[Feature, ...]
    values: Floats
    """Features by pairs, as they are computed."""

    @staticmethod
    def of(columns: Columns) -> "FeatureTable":
        return FeatureTable(tuple(columns), np.array(list(columns.values()), np.float32))

    def __len__(self) -> int:
        return int(self.values.shape[1])

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def __getitem__(self, name: str) -> Floats:
        column: Floats = self.values[self.names.index(name)]
        return column

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values.T, columns=self.names)

    def rows(self, which: Mask) -> "FeatureTable":
        return FeatureTable(self.features, self.values.compress(which, axis=1))

    @staticmethod
    def concatenate(tables: "Sequence[FeatureTable]") -> "FeatureTable":
        return FeatureTable(tables[0].features, np.hstack([table.values for table in tables]))


class Features:
    """These families side by side. A pair's major end is its member or, of two, the one with more links."""

    def __init__(self, families: Sequence[Family], core: int) -> None:
        self._families = families
        self._traits = _Traits({key: value for each in families for key, value in each.traits.items()}, core)
        for family in families:
            family.traits = {}  # they are kept once

    def family(self, kind: type[Kind]) -> Kind:
        return next(each for each in self._families if isinstance(each, kind))

    def table(self, first: Array, second: Array) -> FeatureTable:
        first, second = first.astype(np.int32), second.astype(np.int32)
        columns = {key: value for each in self._families for key, value in each.columns(first, second).items()}
        return self._traits.beside(columns, first, second)

    def left_out(self, first: Ints, second: Ints) -> FeatureTable:
        """The row that each of these links would have if it alone were missing."""
        columns: Columns = {}
        traits: Columns = {}
        for family in self._families:
            of_links, of_ends = family.left_out(first, second)
            columns |= of_links
            traits |= {feature: values.ravel() for feature, values in of_ends.items()}
        ends = np.arange(2 * len(first))
        return _Traits(traits, len(ends)).beside(columns, *ends.reshape(2, -1))


class _Traits:
    def __init__(self, traits: Columns, core: int) -> None:
        """The first trait is the degree. The others settle its ties, so that no id has to."""
        self._features = [
            trait._replace(name=f"{end}_end_{trait.name}") for end in ("minor", "major") for trait in traits
        ]
        nodes = min(map(len, traits.values()))
        self._values = np.empty((len(traits), nodes), np.float32)
        for row, values in zip(self._values, traits.values(), strict=True):
            row[:] = values[:nodes]
        self._standing = np.full(nodes, -1, np.int32)
        self._standing[np.lexsort([self._values[:, :core].sum(axis=0), self._values[0, :core]])] = np.arange(core)

    def beside(self, columns: Columns, first: Ints, second: Ints) -> FeatureTable:
        values = np.empty((len(columns) + len(self._features), len(first)), np.float32)
        for row, column in zip(values, columns.values(), strict=False):
            row[:] = column
        of_minor, of_major = np.split(values[len(columns) :], 2)
        swap = self._standing.take(first) > self._standing.take(second)
        self._values.take(np.where(swap, second, first), axis=1, out=of_minor, mode="clip")
        self._values.take(np.where(swap, first, second), axis=1, out=of_major, mode="clip")
        return FeatureTable((*columns, *self._features), values)
