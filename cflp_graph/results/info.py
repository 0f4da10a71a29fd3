"""A dataset's counts, and a prefix of it as a matrix."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING

import pandas as pd

from ..data.arrays import Array
from .base import Result

if TYPE_CHECKING:
    from scipy import sparse


@dataclass(frozen=True, repr=False)
class Info(Result):
    name: str
    core: int
    fringe: int
    core_core: int
    core_fringe: int
    fringe_fringe: int
    contacts: int
    timed: bool

    @staticmethod
    def frame(infos: Sequence["Info"]) -> pd.DataFrame:
        return pd.DataFrame(map(asdict, infos), columns=[field.name for field in fields(Info)])

    def to_frame(self) -> pd.DataFrame:
        return Info.frame([self])


@dataclass(frozen=True)
class Prefix:
    matrix: "sparse.csr_array"
    """Symmetric, with a 1 for each link."""
    nodes: Array
    """The id of each row: the first `core` are the core by id, and the fringe follows in its order."""
    core: int
    d: int
