"""A table of named features, and the families of features that fill it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.arrays import Array, Floats, Ints, Mask

ENDS = ("minor_end", "major_end")
"""How the name of a feature starts if it describes one end of the pair."""


class FeatureFamily(ABC):
    """Features that are computed together. Each is symmetric in the pair."""

    names: Sequence[str]

    @abstractmethod
    def columns(self, first: Ints, second: Ints) -> list[Array]:
        """For each of `names`, its value for each pair. `first` is sorted."""


@dataclass(frozen=True)
class FeatureTable:
    """A row for each pair and a named column for each feature."""

    names: tuple[str, ...]
    columns: Floats
    """Features by pairs: the table is stored column by column, as it is computed."""

    def __post_init__(self) -> None:
        if len(self.names) != len(self.columns):
            raise ValueError(f"{len(self.columns)} features have {len(self.names)} names.")

    def __len__(self) -> int:
        return int(self.columns.shape[1])

    def __getitem__(self, name: str) -> Floats:
        column: Floats = self.columns[self.names.index(name)]
        return column

    @property
    def matrix(self) -> Floats:
        """Pairs by features: the `X` of a scikit-learn estimator."""
        return self.columns.T

    def to_frame(self) -> pd.DataFrame:
        """The same with its names, for an estimator that reads them."""
        return pd.DataFrame(self.matrix, columns=list(self.names))

    def select(self, names: Sequence[str]) -> "FeatureTable":
        return FeatureTable(tuple(names), np.array([self[name] for name in names]))

    def rows(self, which: Mask | slice) -> "FeatureTable":
        if isinstance(which, slice):
            return FeatureTable(self.names, self.columns[:, which])
        return FeatureTable(self.names, self.columns.compress(which, axis=1))  # quicker, and stays column by column

    @staticmethod
    def concatenate(tables: "Sequence[FeatureTable]") -> "FeatureTable":
        """The rows of tables that have the same features."""
        return FeatureTable(tables[0].names, np.hstack([table.columns for table in tables]))
