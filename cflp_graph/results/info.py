"""A dataset's counts, and a prefix of it as a matrix."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING

import pandas as pd

from ..data.arrays import Array
from ..data.network import Counts
from .base import Block, Result

if TYPE_CHECKING:
    from scipy import sparse

    from ..store.records import Record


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
    def of(record: "Record", counts: Counts) -> "Info":
        return Info(record.name, **asdict(counts), timed=record.timed)

    @staticmethod
    def frame(infos: Sequence["Info"]) -> pd.DataFrame:
        return pd.DataFrame(map(asdict, infos), columns=[field.name for field in fields(Info)])

    def to_frame(self) -> pd.DataFrame:
        return Info.frame([self])

    def describe(self) -> list[Block]:
        return [self.to_frame()]


@dataclass(frozen=True)
class Prefix:
    matrix: "sparse.csr_array"
    """Symmetric, with a 1 for each link."""
    nodes: Array
    """The id of each row: the first `core` are the core by id, and the fringe follows in its order."""
    core: int
    d: int
