"""Rows of text cells, and the table among them: skip a title, and tell a header from data."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ... import limits
from ...data.arrays import Ints, Mask
from ...data.names import simplified
from ...errors import InputError, NoContactsError
from ...messages import plural
from . import vocabulary
from .cells import containing, matches
from .table import Expected, Table, check_width

TOP_ROWS = 30
SAMPLE_ROWS = 1000
FEWEST_ROWS_TO_JUDGE = 2
# A number, a date or an address: something that a header would not hold.
_VALUE = r"[+\-.\d][\d.,:/+\-eETZ ]*|.*\S@\S.*|.*\d:\d\d.*|.*\b\d{1,2}\b.*\b\d{4}|\d{1,2}-\w{3}-\d{2,4}"
ROWS_TYPE = pa.large_list(pa.large_string())


@dataclass(frozen=True)
class Grid:
    name: str
    rows: pa.Array
    """Lists of trimmed cells. No row is empty."""
    lines: Ints
    unit: str = "line"
    header: list[str] | None = None
    """Known from the format, or from a comment."""
    remarks: list[str] = field(default_factory=list)
    two_mode: bool = False
    """The format says that the first two columns are two kinds of node."""
    directed: bool | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, part: slice) -> "Grid":
        return replace(self, rows=self.rows[part], lines=self.lines[part])

    @property
    def sizes(self) -> Ints:
        sizes: Ints = pc.list_value_length(self.rows).to_numpy()
        return sizes

    @property
    def width(self) -> int:
        """The commonest number of cells in a row, the largest of equals."""
        counts = np.bincount(self.sizes, minlength=1)
        return len(counts) - 1 - int(counts[::-1].argmax())

    def column(self, index: int) -> pd.Series:
        starts = self.rows.offsets.to_numpy()[:-1]
        cells = self.rows.values.take(pa.array(starts + index, mask=self.sizes <= index))
        return pd.Series(pd.arrays.ArrowStringArray(cells))

    def including(self, rows: dict[int, list[str]]) -> "Grid":
        """With these rows too, each in the place of its line number."""
        if not rows:
            return self
        lines = np.append(self.lines, list(rows))
        order = np.argsort(lines, kind="stable")
        joined = pa.concat_arrays([self.rows, trimmed(list(rows.values()))])
        return replace(self, rows=joined.take(order), lines=lines[order])


def table_of(grid: Grid, expected: Expected) -> Table:
    if not len(grid):
        raise NoContactsError(f"{grid.name} has no rows, only comments or empty lines.")
    if grid[:SAMPLE_ROWS].width > limits.COLUMNS.most:  # before the search for a header visits each column
        check_width(grid.rows[int(grid.sizes.argmax())].as_py(), grid.name)
    top, has_header = (0, False) if grid.header else _Top(grid, expected).start()
    header = grid.rows[top].as_py() if has_header else grid.header
    first_row = top + 1 if has_header else top
    body = grid[first_row:]
    width = len(header) if header else body.width
    check_width(header or range(width), grid.name)
    limits.check_filling(len(body) * width, int(body.sizes.sum()), grid.name)
    remarks = list(grid.remarks)
    if top:
        remarks.append(f"{plural(top, grid.unit)} above the table")
    return Table(
        grid.name,
        header,
        [body.column(index) for index in range(width)],
        body.lines,
        grid.unit,
        written=True,
        overlong=has_text(pc.list_slice(body.rows, width)),
        remarks=remarks,
        two_mode=grid.two_mode,
        directed=grid.directed,
    )


class _Top:
    """The first rows of a grid, and what the rows below say about them."""

    def __init__(self, grid: Grid, expected: Expected) -> None:
        self.grid = grid
        self.expected = expected
        self.rows: list[list[str]] = grid.rows[:TOP_ROWS].to_pylist()
        self.width = grid[:SAMPLE_ROWS].width

    def start(self) -> tuple[int, bool]:
        """The table's first row, and whether that is a header."""
        places = range(len(self.rows))
        first_full = next((index for index in places if not self._is_sparse(index)), 0)
        if self.expected.header is False:
            return next((index for index in places if not self._is_title(index)), first_full), False
        named = next(filter(self._has_usual_names, places), None)
        if named is not None and (self._is_surely_header(named) or not self._is_data(named)):
            return named, True
        start = next((index for index in places if not self._is_above_data(index)), first_full)
        if start and self._could_be_header(start - 1):
            return start - 1, True
        return start, self.expected.header or (not self._value_columns and self._is_unusual_header(start))

    @cached_property
    def _value_columns(self) -> list[int]:
        """The columns of numbers, dates or addresses, which show where the data starts."""
        body = self.grid[min(TOP_ROWS, len(self.grid) // 2) : SAMPLE_ROWS]
        return [index for index in range(self.width) if matches(body.column(index), _VALUE).mean() > 0.9]

    def _values(self, index: int) -> list[int]:
        return [place for place, cell in enumerate(self.rows[index]) if re.fullmatch(_VALUE, cell[:200], re.S)]

    def _is_sparse(self, index: int) -> bool:
        return sum(map(bool, self.rows[index])) < min(2, self.width)

    def _usual_names(self, index: int) -> int:
        return sum(simplified(cell) in self.expected.names for cell in self.rows[index])

    def _has_usual_names(self, index: int) -> bool:
        row = self.rows[index]
        known = self._usual_names(index)
        # A table about nodes may name only its ids as usual, and its other columns by year, say.
        names_ids = self.expected.ids is not None and simplified(row[0]) in self.expected.names
        if names_ids and len(row) == self.width and not self._is_sparse(index):
            return True
        return known >= min(2, self.width) and (known > self.width / 2 or not self._values(index))

    def _is_surely_header(self, index: int) -> bool:
        """Even if nodes have the same names, as `source` and `target` do in a flow network."""
        row = self.rows[index]
        opening = tuple(map(simplified, row[:2]))
        return opening in vocabulary.SURE_OPENINGS or self._usual_names(index) == len(row) > 2

    def _is_title(self, index: int) -> bool:
        misfit = len(self.rows[index]) != self.width and self._is_above_data(index)
        return self._is_sparse(index) or misfit

    def _is_above_data(self, index: int) -> bool:
        """Whether the row has words where the rows below have values."""
        if self._is_sparse(index):
            return True
        row = self.rows[index]
        values = self._values(index)
        columns = self._value_columns
        if not columns or columns[0] in values:
            return False
        # A gap is no word, except over the row numbers that pandas writes first.
        has_gap = len(row) == self.width and columns[0] > 0 and row[columns[0]] in ("", "\\N")
        enough_values = len(row) == self.width and len(values) >= len(columns)
        return not (has_gap or enough_values or self._is_data(index))

    def _could_be_header(self, index: int) -> bool:
        return len(self.rows[index]) == self.width and not self._is_sparse(index) and not self._values(index)

    def _is_data(self, index: int) -> bool:
        """Whether the row opens with a known id, or one of its ends comes again in a different row."""
        row = self.rows[index]
        if self.expected.ids is not None:
            return row[0] in self.expected.ids
        below = self.grid[index + 1 :]
        ends = [cell for cell in row[:2] if cell]
        again = (below.column(0).isin(ends) | below.column(1).isin(ends)).to_numpy(bool)
        return any(other != row for other in below.rows.filter(again)[:SAMPLE_ROWS].to_pylist())

    def _is_unusual_header(self, index: int) -> bool:
        """For a table of words alone, where only what comes again below can tell names from ids."""
        row = self.rows[index]
        below = self.grid[index + 1 :]
        if len(row) < 2 or not len(below) or self._is_data(index):
            return False
        if self.expected.ids is not None:
            recurs = any(below.column(place).isin([cell]).any() for place, cell in enumerate(row))
            return not recurs and not self.expected.ids.isin(row).any()
        has_usual_name = any(
            len(cell) > 2 and simplified(cell) in vocabulary.NODE | vocabulary.EDGE for cell in row[:2]
        )
        names_kinds = all(vocabulary.kind_of_node(cell) in vocabulary.KINDS for cell in row[:2])
        if has_usual_name or names_kinds or _is_numbered_pair(row, below):
            return True
        if len(below) >= FEWEST_ROWS_TO_JUDGE and (_share_of_lone_links(below) < 0.1 or _is_spelt_apart(row, below)):
            raise InputError(
                f"{self.grid.name}, {self.grid.unit} {self.grid.lines[index]}: is {', '.join(row)} "
                "a header or a link? Say which with --header or --no-header."
            )
        return False


def _is_numbered_pair(row: list[str], below: Grid) -> bool:
    """As in `Person A, Person B`, unless the ids are made that way too."""
    pair = re.fullmatch(r"(?P<stem>\w{3,})(?:1 (?P=stem)2|a (?P=stem)b)", f"{simplified(row[0])} {simplified(row[1])}")
    return pair is not None and not simplified(below.rows[0][0].as_py()).startswith(pair["stem"])


def _is_spelt_apart(row: list[str], below: Grid) -> bool:
    """Whether all the ids below have capitals, digits or spaces and the row has none, or the other way round."""
    ids = pd.concat([below[:SAMPLE_ROWS].column(index) for index in (0, 1)]).dropna()
    for trait in ("[A-Z]", "[0-9]", " "):
        in_row = {bool(re.search(trait, cell)) for cell in row[:2]}
        if in_row.isdisjoint(containing(ids, trait).tolist()):
            return True
    return False


def _share_of_lone_links(grid: Grid) -> float:
    """The share of rows whose ends are in no other row, as a header's are."""
    ends = pd.concat([grid.column(0), grid.column(1)])
    return float(1 - ends.duplicated(keep=False).to_numpy().reshape(2, -1).any(axis=0).mean())


def has_text(rows: pa.Array) -> Mask:
    filled = np.zeros(len(rows), bool)
    filled[pc.list_parent_indices(rows).filter(pc.not_equal(rows.flatten(), "")).to_numpy()] = True
    return filled


def trimmed(rows: list[list[str]] | pa.Array) -> pa.Array:
    array = pa.array(rows, ROWS_TYPE) if isinstance(rows, list) else rows.cast(ROWS_TYPE)
    escaped = pc.starts_with(array.values, "'")  # its spaces may be what the escape protects
    cells = pc.if_else(escaped, array.values, pc.utf8_trim_whitespace(array.values))
    return pa.LargeListArray.from_arrays(array.offsets, cells)
