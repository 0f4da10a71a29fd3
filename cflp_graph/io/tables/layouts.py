"""Decide whether a grid's rows are links, an adjacency matrix or an adjacency list."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ... import limits
from ...data.names import simplified
from . import adjacency, logs, vocabulary
from .grid import ROWS_TYPE, Grid
from .header import TOP_ROWS, Expected, table_of
from .matrices import evident_matrix, links_of_matrix
from .table import Table


def laid_out(grid: Grid, expected: Expected) -> Table:
    """A table with a row for each link or, where a table of nodes is expected, for each node."""
    if expected.ids is not None or not len(grid):
        return table_of(grid, expected)
    if expected.layout == "adjacency":
        return adjacency.links_of_list(grid, expected)
    if expected.layout == "matrix":
        return links_of_matrix(grid, expected)
    grid = _without_feature_list(grid)
    user_named_columns = bool(set(expected.names) - vocabulary.EDGE)
    if expected.layout is None and not grid.header and not user_named_columns:
        has_usual_header = _has_usual_header(grid)
        if evident_matrix(grid, expected, has_usual_header=has_usual_header):
            return links_of_matrix(grid, expected)
        if not has_usual_header:
            adjacency.refuse_lookalike(grid)
    return logs.as_contacts(table_of(grid, expected), expected)


def _has_usual_header(grid: Grid) -> bool:
    rows = pc.list_slice(grid.rows[:TOP_ROWS], 0, limits.COLUMNS.most).to_pylist()
    return any(len(vocabulary.positions(row, vocabulary.EDGE)) > 1 for row in rows)


def _without_feature_list(grid: Grid) -> Grid:
    """JODIE's files name one last column, `comma_separated_list_of_features`, for any number of cells."""
    names = grid.rows[0]
    if not simplified(names[-1].as_py()).endswith("features") or len(names) < 3:
        return grid
    rows: pa.Array = pc.list_slice(grid.rows, 0, len(names)).cast(ROWS_TYPE)
    return replace(grid, rows=rows)
