"""An adjacency matrix in a grid, with or without labels, to a table of links."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ... import limits
from ...data.arrays import Array
from ...data.links import BOTH, FORWARD
from ...errors import InputError
from .cells import NUMBER, TEXT, containing, matches
from .grid import TOP_ROWS, Grid
from .table import Expected, Table

_NO_LINK = r"|-|\.|(?i:na|nan|false|no)"
_LINK = r"(?i:x|true|yes)"
_ENTRY = rf"{NUMBER}|[+-]?\d+,\d+|{_NO_LINK}|{_LINK}"
_TOTAL = re.compile(r"(?:grand )?totals?|sum", re.IGNORECASE)
ROWS_TO_JUDGE = 200


@dataclass(frozen=True)
class _Matrix:
    body: Grid
    """The rows of entries, each after its label if it has one."""
    width: int
    row_labels: list[str] | None = None
    column_labels: list[str] | None = None
    corner: str = ""

    @property
    def is_square(self) -> bool:
        return len(self.body) == self.width

    @property
    def labels_agree(self) -> bool:
        rows, columns = (_node_labels(labels or []) for labels in (self.row_labels, self.column_labels))
        return len(rows) > 1 and rows == columns

    def entries(self, most_rows: int | None = None) -> tuple[Array, Array, pd.Series]:
        """The row, the column and the text of each cell that is not plainly zero."""
        cells = pc.list_slice(self.body.rows[:most_rows], 1 if self.row_labels else 0)
        text = cells.flatten()
        places = np.flatnonzero(pc.not_equal(text, "0").to_numpy(zero_copy_only=False))
        starts = cells.offsets.to_numpy()
        rows = np.searchsorted(starts, places, side="right") - 1
        return rows, places - starts[rows], pd.Series(pd.arrays.ArrowStringArray(text.take(places)))


def evident_matrix(grid: Grid, expected: Expected, *, has_usual_header: bool) -> bool:
    """Whether its labels show the grid to be a matrix. One that only looks like a matrix is asked about."""
    last = grid.rows[len(grid) - 1].values
    if len(last) < 3 or containing(last[1:], f"^(?:{_ENTRY})$").mean() < 0.6:
        return False
    matrix = _matrix_in(grid[: len(last) + ROWS_TO_JUDGE], expected)
    if matrix.labels_agree and len(matrix.body) <= matrix.width + 1:
        return True
    rows, columns, text = matrix.entries(ROWS_TO_JUDGE)
    if has_usual_header or len(matrix.body) < 2 or not matches(text, _ENTRY).all():
        return False
    values = _numbers(text)
    # pandas also leaves the corner empty, above its row numbers.
    if matrix.column_labels and not matrix.corner and _are_names(matrix.row_labels or []):
        return True
    is_binary = np.isin(values, (0, 1)).all()
    has_empty_diagonal = matrix.is_square and not values[rows == columns].any()
    is_wide_square = matrix.is_square and matrix.width > 4 and not matrix.column_labels
    if min(matrix.width, len(matrix.body)) >= 3 and (is_binary or has_empty_diagonal or is_wide_square):
        raise InputError(
            f"{grid.name} looks like an adjacency matrix. Give --layout matrix if it is one, "
            "or --layout edges if each row is one link."
        )
    return False


def links_of_matrix(grid: Grid, expected: Expected) -> Table:
    matrix = _without_totals(_matrix_in(grid, expected))
    rows, columns, weights = _links(matrix)
    row_ids, column_ids, two_mode = _ids(matrix, expected)
    links = pd.DataFrame({"source": row_ids[rows], "target": column_ids[columns]}, dtype=TEXT)
    links["weight"] = weights
    ways = np.full(len(links), FORWARD)
    if not two_mode:  # a symmetric matrix says each link twice
        mirrored = links.rename(columns={"source": "target", "target": "source"})
        is_mirror = pd.MultiIndex.from_frame(links).isin(pd.MultiIndex.from_frame(mirrored[links.columns]))
        ways[is_mirror] = BOTH
        links = links[~(is_mirror & (links["source"] > links["target"]).to_numpy(bool))]
    table = Table.of_frame(links, grid.name, unit=grid.unit)
    lines = matrix.body.lines[rows[links.index]]
    return replace(table, lines=lines, remarks=matrix.body.remarks, two_mode=two_mode, ways=ways[links.index])


def _node_labels(labels: list[str]) -> set[str]:
    return {label.casefold() for label in labels if label and not _TOTAL.fullmatch(label)}


def _without_totals(matrix: _Matrix) -> _Matrix:
    """A pivot table closes with sums, which would be a node that is linked to all."""
    body = matrix.body
    if matrix.row_labels and _TOTAL.fullmatch(matrix.row_labels[-1]):
        body = replace(body[:-1], remarks=[*body.remarks, "the row of totals"])
        matrix = replace(matrix, body=body, row_labels=matrix.row_labels[:-1])
    if matrix.row_labels and matrix.column_labels and _TOTAL.fullmatch(matrix.column_labels[-1]):
        rows = pc.list_slice(body.rows, 0, matrix.width)
        body = replace(body, rows=rows, remarks=[*body.remarks, "the column of totals"])
        matrix = replace(matrix, body=body, width=matrix.width - 1, column_labels=matrix.column_labels[:-1])
    return matrix


def _matrix_in(grid: Grid, expected: Expected) -> _Matrix:
    grid = _below_title(grid)
    first = grid.rows[0].as_py()
    has_header = expected.header
    if has_header is None:
        lacks_corner = len(grid) > 1 and len(first) == grid.sizes[1] - 1  # as R writes it
        has_empty_corner = first[0] == "" and all(first[1:]) and "0" not in first[2:]
        repeats_labels = _are_names(first[:1]) and len(first) == len(grid) and first == grid.column(0).tolist()
        has_header = lacks_corner or has_empty_corner or _are_names(first[1:]) or repeats_labels
    if not has_header:
        labels = grid.column(0).tolist() if _are_names(first[:1]) else None
        width = int(grid.sizes.max())
        return _Matrix(grid, width - 1 if labels else width, labels)
    body = grid[1:]
    labels = body.column(0).tolist()
    if len(body) and len(first) == body.width - 1:
        return _Matrix(body, len(first), labels, first)
    if first[0] and len(first) == len(body) and not _are_names(labels[:TOP_ROWS]):
        return _Matrix(body, len(first), None, first)
    return _Matrix(body, len(first) - 1, labels, first[1:], corner=first[0])


def _below_title(grid: Grid) -> Grid:
    """Without a title, or a heading that groups the columns' labels."""
    rows = grid.rows[:TOP_ROWS].to_pylist()
    for index, (row, following) in enumerate(pairwise(rows)):
        is_title = _are_names(row[:1]) and not any(row[1:]) and len(row) != len(following)
        # One name among the entries may be a slip.
        is_above_labels = sum(not re.fullmatch(_ENTRY, cell) for cell in following[1:]) > 1
        if not is_title and not is_above_labels:
            return grid[index:]
    return grid


def _are_names(cells: list[str]) -> bool:
    return any(not re.fullmatch(_ENTRY, cell) for cell in cells)


def _numbers(text: pd.Series) -> Array:
    text = text.mask(matches(text, _NO_LINK), "0").mask(matches(text, _LINK), "1")
    return np.array(text.str.replace(",", ".", regex=False).astype("float64[pyarrow]"), float)


def _links(matrix: _Matrix) -> tuple[Array, Array, Array]:
    """The row, column and value of each entry that is not zero."""
    body = matrix.body
    rows, columns, text = matrix.entries()
    if len(wrong := np.flatnonzero(~matches(text, _ENTRY))):
        raise InputError(
            f"{body.name}, {body.unit} {body.lines[rows[wrong[0]]]}: "
            f"{text[wrong[0]][:40]!r} is not a number, as the entries of a matrix are."
        )
    values = _numbers(text)
    rows, columns, values = (part[values != 0] for part in (rows, columns, values))
    if len(beyond := rows[columns >= matrix.width]):
        raise InputError(f"{body.name}, {body.unit} {body.lines[beyond[0]]} has more entries than there are labels.")
    limits.CONTACTS.check(len(rows), body.name)
    return rows, columns, values


def _ids(matrix: _Matrix, expected: Expected) -> tuple[Array, Array, bool]:
    """The ids of the rows and of the columns, and whether those are two kinds of node."""
    rows = matrix.row_labels
    columns = matrix.column_labels
    if rows and columns and matrix.labels_agree and set(rows) != set(columns):
        spellings = {label.casefold(): label for label in rows}
        columns = [spellings.get(label.casefold(), label) for label in columns]
    if matrix.is_square:
        rows, columns = rows or columns, columns or rows
    rows = rows or [str(number + 1) for number in range(len(matrix.body))]
    columns = columns or [str(number + 1) for number in range(matrix.width)]
    shared = list(set(rows) & set(columns))
    two_mode = expected.two_mode
    if two_mode is None:
        two_mode = set(rows) != set(columns) and not matrix.labels_agree and not _are_names(shared)
    if two_mode and shared:
        columns = [f"b{label}" for label in columns]
    return np.array(rows, object), np.array(columns, object), two_mode
