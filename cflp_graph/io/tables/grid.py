"""Rows of text cells, before it is known which of them are the table."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...data.arrays import Ints, Mask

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


def has_text(rows: pa.Array) -> Mask:
    filled = np.zeros(len(rows), bool)
    filled[pc.list_parent_indices(rows).filter(pc.not_equal(rows.flatten(), "")).to_numpy()] = True
    return filled


def trimmed(rows: list[list[str]] | pa.Array) -> pa.Array:
    array = pa.array(rows, ROWS_TYPE) if isinstance(rows, list) else rows.cast(ROWS_TYPE)
    escaped = pc.starts_with(array.values, "'")  # its spaces may be what the escape protects
    cells = pc.if_else(escaped, array.values, pc.utf8_trim_whitespace(array.values))
    return pa.LargeListArray.from_arrays(array.offsets, cells)
