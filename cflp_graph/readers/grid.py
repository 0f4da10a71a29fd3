"""Find the table in rows of text: skip a title, and tell a header from data."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints
from ..errors import InputError
from ..messages import plural
from ..names import simplified
from .cells import TEXT, matches
from .table import Table

TOP_ROWS = 30
SAMPLE_ROWS = 1000
ROWS_TYPE = pa.large_list(pa.large_string())
# A number, a date or an address: something that a header would not hold.
_VALUE = r"[+\-.\d][\d.,:/+\-eETZ ]*|.*\S@\S.*|.*\d:\d\d.*|.*\b\d{1,2}\b.*\b\d{4}|\d{1,2}-\w{3}-\d{2,4}"


@dataclass(frozen=True)
class Expected:
    """What helps to recognise the header."""

    names: Collection[str]
    """Simplified column names."""
    header: bool | None = None
    ids: pd.Index | None = None
    """For a table about nodes, the ids that the links have."""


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

    def table(self, expected: Expected) -> Table:
        if not len(self.rows):
            raise InputError(f"{self.name} has no rows, only comments or empty lines.")
        header, start = (self.header, 0) if self.header else self._find_header(expected)
        rows, sizes = self.rows[start:], _sizes(self.rows[start:])
        width = len(header) if header else _usual(sizes)
        extra = pc.list_slice(rows, width)
        overlong = np.zeros(len(rows), bool)
        filled = pc.not_equal(extra.flatten(), "")
        overlong[pc.list_parent_indices(extra).filter(filled).to_numpy()] = True
        titles = start - (header is not None and not self.header)
        remarks = self.remarks + ([f"{plural(titles, self.unit)} above the table"] if titles else [])
        columns = [_column(rows, index) for index in range(width)]
        return Table(
            self.name, header, columns, self.lines[start:], self.unit, True, False, overlong, remarks
        )

    def _find_header(self, expected: Expected) -> tuple[list[str] | None, int]:
        """The header, if any, and the first row of data."""
        top: list[list[str]] = self.rows[:TOP_ROWS].to_pylist()
        sample = self.rows[:SAMPLE_ROWS]
        width = _usual(_sizes(sample))
        value_rows = [matches(pd.Series(row, dtype=TEXT), _VALUE) for row in top]
        if expected.header is not False:
            for index, row in enumerate(top):
                known = sum(simplified(cell) in expected.names for cell in row)
                if known >= min(2, width) and (known > width / 2 or not value_rows[index].any()):
                    if not self._is_data(index, row, expected) or known == len(row) > 2:
                        return row, index + 1
                    break
        # The columns that hold values show where the data starts. Where none does, only the width can.
        body = sample[min(len(top), len(sample) // 2) :]
        valued = [index for index in range(width) if matches(_column(body, index), _VALUE).mean() > 0.9]
        start = 0
        while start < len(top) - 1 and (
            sum(map(bool, top[start])) < min(2, width)
            or (
                bool(valued)
                and not any(value_rows[start][index] for index in valued[:1] if index < len(top[start]))
                and not self._is_data(start, top[start], expected)
                and (
                    not value_rows[start].any()
                    or len(top[start]) != width
                    or value_rows[start].sum() < len(valued)
                )
            )
        ):
            start += 1
        above = top[start - 1] if start else []
        if len(above) == width and sum(map(bool, above)) >= min(2, width) and not value_rows[start - 1].any():
            if expected.header is not False:
                return above, start
            start -= 1
        if expected.header is None and not valued and self._stands_apart(start, top[start], expected):
            if expected.ids is None:
                raise InputError(
                    f"{self.name}, {self.unit} {self.lines[start]}: is {', '.join(top[start])} a header or a link? "
                    "Say which with --header or --no-header."
                )
            return top[start], start + 1
        return (top[start], start + 1) if expected.header else (None, start)

    def _is_data(self, index: int, row: list[str], expected: Expected) -> bool:
        """Whether one of the row's first cells is a known id, or comes again further down."""
        if expected.ids is not None:
            return bool(row[0] in expected.ids)
        # Single words of a title come again by chance, but not at the head of a row.
        below = pc.list_slice(self.rows[index + 1 :], 0, 2).flatten()
        cells = pa.array([cell for cell in row[:2] if cell], pa.large_string())
        if not pc.any(pc.is_in(below, cells)).as_py():
            return False
        repeated = self.rows[index + 1 :].filter(pc.equal(pc.list_element(self.rows[index + 1 :], 0), row[0]))
        return not len(repeated) or any(other != row for other in repeated[:TOP_ROWS].to_pylist())

    def _stands_apart(self, index: int, row: list[str], expected: Expected) -> bool:
        """Whether the row shares nothing with the others, where next to every other row does."""
        below = self.rows[index + 1 :]
        if not len(below) or self._is_data(index, row, expected):
            return False
        if expected.ids is not None:
            recurs = any(
                cell in _column(below, place).to_numpy(object, na_value="") for place, cell in enumerate(row)
            )
            return len(row) > 1 and not recurs
        ends = pd.concat([_column(below, 0), _column(below, 1)])
        alone = ~ends.duplicated(keep=False).to_numpy().reshape(2, -1).any(axis=0)
        return len(below) >= TOP_ROWS and not alone.any()


def _sizes(rows: pa.Array) -> Ints:
    sizes: Ints = pc.list_value_length(rows).to_numpy()
    return sizes


def _usual(sizes: Ints) -> int:
    """The commonest width, the widest of equals."""
    counts = np.bincount(sizes, minlength=1)
    return len(counts) - 1 - int(counts[::-1].argmax())


def _column(rows: pa.Array, index: int) -> pd.Series:
    starts = rows.offsets.to_numpy()[:-1]
    cells = rows.values.take(pa.array(starts + index, mask=_sizes(rows) <= index))
    return pd.Series(pd.arrays.ArrowStringArray(cells))


def trimmed(rows: list[list[str]]) -> pa.Array:
    array = pa.array(rows, ROWS_TYPE)
    escaped = pc.starts_with(array.values, "'")  # its spaces may be what the escape protects
    cells = pc.if_else(escaped, array.values, pc.utf8_trim_whitespace(array.values))
    return pa.LargeListArray.from_arrays(array.offsets, cells)
