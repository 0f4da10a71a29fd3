"""Decide whether a grid's rows are links, an adjacency matrix or an adjacency list."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ...data.names import simplified
from . import adjacency, vocabulary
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
    if expected.layout is None and not _names_its_columns(grid, expected):
        if evident_matrix(grid, expected):
            return links_of_matrix(grid, expected)
        adjacency.refuse_lookalike(grid)
    return table_of(grid, expected)


def _names_its_columns(grid: Grid, expected: Expected) -> bool:
    if grid.header or set(expected.names) - vocabulary.EDGE:
        return True
    return any(map(vocabulary.names_both_ends, pc.list_slice(grid.rows[:TOP_ROWS], 0, 100).to_pylist()))


def _without_feature_list(grid: Grid) -> Grid:
    """JODIE's files name one last column, `comma_separated_list_of_features`, for any number of cells."""
    names = grid.rows[0]
    if not simplified(names[-1].as_py()).endswith("features") or len(names) < 3:
        return grid
    rows: pa.Array = pc.list_slice(grid.rows, 0, len(names)).cast(ROWS_TYPE)
    return replace(grid, rows=rows)
