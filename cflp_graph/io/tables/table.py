"""Rows and columns, from whatever source, that still know their line numbers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ... import limits
from ...data.arrays import Array, Ints, Mask
from ...data.links import FORWARD
from ...data.names import find_name
from ...errors import InputError
from .cells import as_text
from .vocabulary import ROLE_COLUMN

Column = str | int


def check_width(first_row: Sequence[object], name: str) -> None:
    """Each column takes time, however short. An exported node table loads back whatever its width."""
    if list(first_row[:2]) != ["id", ROLE_COLUMN]:
        limits.COLUMNS.check(len(first_row), name)


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str] | None
    columns: Sequence[pd.Series]
    lines: Ints
    unit: str = "line"
    written: bool = False
    """Typed or saved as text, so cells may be padded or escaped."""
    verbatim: bool = False
    """Its ids are a graph's own, and are neither split nor tidied."""
    overlong: Mask | None = None
    remarks: list[str] = field(default_factory=list)
    places: Sequence[str] = ()
    """Where each row is, if a number cannot say."""
    two_mode: bool = False
    """The file says that sources and targets are two kinds of node, and its reader has made their ids distinct."""
    owners: Sequence[str] = ()
    """The addresses of the people whose mailboxes these are, where the mail shows it."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Their other addresses, each with its owner's main one."""
    directed: Mask | bool | None = None
    """Whether the rows have a direction, for each or for all. None where the format does not say."""
    ways: Array | int = FORWARD
    """How the rows read if they have one."""

    @staticmethod
    def of_frame(frame: pd.DataFrame, name: str, *, unit: str = "row", **fields: Any) -> "Table":
        """`fields` are any others of the table, such as `verbatim`."""
        header = None if all(isinstance(label, int | np.integer) for label in frame) else list(map(str, frame))
        columns = [frame.iloc[:, index].reset_index(drop=True) for index in range(frame.shape[1])]
        return Table(name, header, columns, np.arange(1, len(frame) + 1), unit, **fields)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def is_export(self) -> bool:
        """Whether it is an export's node table. That of its links cannot be told from others."""
        return (self.header or [])[:2] == ["id", ROLE_COLUMN]

    @property
    def may_be_export(self) -> bool:
        return self.written and (self.is_export or (self.header or [])[:2] == ["source", "target"])

    def text(self, index: int) -> pd.Series:
        column = self.columns[index]
        if self.verbatim and isinstance(column.dtype, pd.StringDtype):
            return column.mask(column == "")
        return as_text(column)

    def keeping(self, rows: Mask) -> "Table":
        return replace(
            self,
            columns=[column[rows].reset_index(drop=True) for column in self.columns],
            lines=self.lines[rows],
            overlong=None if self.overlong is None else self.overlong[rows],
            directed=self.directed[rows] if isinstance(self.directed, np.ndarray) else self.directed,
            ways=self.ways[rows] if isinstance(self.ways, np.ndarray) else self.ways,
            places=list(compress(self.places, rows)),
        )

    def with_column(self, index: int, column: pd.Series) -> "Table":
        return replace(self, columns=[*self.columns[:index], column, *self.columns[index + 1 :]])

    def label(self, index: int) -> str:
        return repr(self.header[index]) if self.header and self.header[index] else f"column {index + 1}"

    def place(self, row: int) -> str:
        return self.places[row] if self.places else f"{self.unit} {self.lines[row]}"

    def find(self, column: Column) -> int:
        """The index of a column that is given by name, or by its position from 1."""
        given = str(column).strip()
        if given.isdecimal() and given not in (self.header or []):
            if not 1 <= int(given) <= len(self.columns):
                raise InputError(f"{self.name} has no column {given}: they run from 1 to {len(self.columns)}.")
            return int(given) - 1
        if self.header is None:
            raise InputError(f"{self.name} has no header that names {given!r}. Give the column's position, from 1.")
        return self.header.index(find_name(given, self.header, f"column of {self.name} named"))


@dataclass(frozen=True)
class Expected:
    """What helps to recognise the header."""

    names: Collection[str]
    """Simplified column names."""
    header: bool | None = None
    ids: pd.Index | None = None
    """For a table about nodes, the ids that the links have."""
    layout: str | None = None
    """`edges`, `matrix` or `adjacency`, where the user said which."""
    two_mode: bool | None = None
    """Whether a link's two ends are of different kinds, where the user said."""


@dataclass(frozen=True)
class Tables:
    """What one source holds."""

    rows: Table
    """Its links or, in a file that is given as a node table or a core list, whatever its rows are."""
    nodes: Table | None = None
    """The nodes that a graph declares beside its links, with their ids, as they stand, in the first column."""
    unlinked_are_core: bool = False
    """A square matrix states every pair, so its empty rows were observed too."""
    shown: pd.DataFrame | None = None
    """The attributes that mail shows of its addresses, by id. Only those of linked nodes are kept."""


def table_of_data_frame(frame: pd.DataFrame) -> Table:
    """A user's own frame, whose named index counts as columns: a groupby leaves the ends there."""
    if any(frame.index.names):
        already_columns = set(frame.index.names) <= set(frame)
        frame = frame.reset_index(allow_duplicates=True, drop=already_columns)
    check_width(frame.columns.tolist(), "The DataFrame")
    return Table.of_frame(frame, "the DataFrame")
