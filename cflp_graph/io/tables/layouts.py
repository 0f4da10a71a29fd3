"""The table of links in a grid whose rows are links, a log's events, an adjacency matrix or an adjacency list."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ... import limits
from ...data.arrays import Mask
from ...data.names import simplified
from ...errors import InputError
from ...messages import plural
from . import vocabulary
from .cells import TEXT, containing, matches
from .grid import ROWS_TYPE, TOP_ROWS, Grid, table_of
from .matrices import evident_matrix, links_of_matrix
from .table import Expected, Table

ROWS_TO_JUDGE = 20_000
_SQL_TYPE = r"INTEGER|UNIQUEIDENTIFIER|VARCHAR\(\d+\)"
_CONFERENCE_BRIDGE = r"b\d{7,}"


def laid_out(grid: Grid, expected: Expected) -> Table:
    """A table with a row for each link or, where a table of nodes is expected, for each node."""
    if expected.ids is not None or not len(grid):
        return table_of(grid, expected)
    if expected.layout == "adjacency":
        return _links_of_list(grid, expected)
    if expected.layout == "matrix":
        return links_of_matrix(grid, expected)
    grid = _without_feature_list(grid)
    user_named_columns = bool(set(expected.names) - vocabulary.EDGE)
    if expected.layout is None and not grid.header and not user_named_columns:
        top = pc.list_slice(grid.rows[:TOP_ROWS], 0, limits.COLUMNS.most).to_pylist()
        has_usual_header = any(len(vocabulary.positions(row, vocabulary.EDGE)) > 1 for row in top)
        if evident_matrix(grid, expected, has_usual_header=has_usual_header):
            return links_of_matrix(grid, expected)
        if not has_usual_header:
            _refuse_lookalike(grid)
    return _contacts_of_log(table_of(grid, expected), expected)


def _without_feature_list(grid: Grid) -> Grid:
    """JODIE's files name one last column, `comma_separated_list_of_features`, for any number of cells."""
    names = grid.rows[0]
    if not simplified(names[-1].as_py()).endswith("features") or len(names) < 3:
        return grid
    rows: pa.Array = pc.list_slice(grid.rows, 0, len(names)).cast(ROWS_TYPE)
    return replace(grid, rows=rows)


def _links_of_list(grid: Grid, expected: Expected) -> Table:
    has_header = _opens_with_header(grid) if expected.header is None else expected.header
    if has_header:
        grid = grid[1:]
    cells = _cells(grid, 1)
    nodes = grid.column(0)
    if matches(nodes, r"[^:]+:(?:\s.*)?").all():  # as in `ada: bo, cy`
        parts = nodes.str.partition(":")
        nodes = parts[0].astype(TEXT)
        cells = pd.concat([parts[2].astype(TEXT), cells]).sort_index(kind="stable")
    # Neighbours may share one cell, divided by a mark that no node's id holds.
    marks = "".join(mark for mark in ",;" if not containing(nodes, mark).any())
    if matches(nodes, r"\d+").all():
        marks += " "
    if marks and containing(cells, f"[{marks}]").any():
        cells = cells.str.split(f"[{marks}]", regex=True).explode().astype(TEXT)
    cells = cells.str.strip()
    cells = cells[cells != ""]
    rows = cells.index.to_numpy(np.int64)
    ends = [nodes.take(rows).reset_index(drop=True), cells.reset_index(drop=True)]
    return Table(
        grid.name, ["node", "neighbour"], ends, grid.lines[rows], grid.unit, written=True, remarks=grid.remarks
    )


def _refuse_lookalike(grid: Grid) -> None:
    """Read as links, an adjacency list would silently lose all but each node's first neighbour."""
    top = grid[:ROWS_TO_JUDGE]
    if top.sizes.max() <= 2 or top.column(0).duplicated().mean() > 0.01:
        return
    cells = _cells(top, 0)
    place = cells.groupby(level=0).cumcount()[(cells != "").to_numpy(bool)].to_numpy()
    cells = cells[cells != ""]  # a spreadsheet pads the short rows
    if (place != cells.groupby(level=0).cumcount()).any():  # but a list has no gaps
        return
    sizes = cells.groupby(level=0).size()
    if (sizes == sizes.mode()[0]).mean() > 0.8:
        return
    further = cells[place >= 2]
    are_ids = len(further) > 1 and further.isin(cells[place < 2]).mean() > 0.5
    if are_ids or sizes[sizes > 1].nunique() > 3:
        raise InputError(
            f"The rows of {grid.name} differ in length, as in an adjacency list. Give --layout adjacency if "
            "each is a node and its neighbours, or --layout edges if each is one link."
        )


def _cells(grid: Grid, first_column: int) -> pd.Series:
    """The cells from that column on, each under its row's index."""
    rows = pc.list_slice(grid.rows, first_column)
    return pd.Series(pd.arrays.ArrowStringArray(rows.flatten()), pc.list_parent_indices(rows).to_numpy()).astype(TEXT)


def _opens_with_header(grid: Grid) -> bool:
    first = grid.rows[0][0].as_py()
    is_usual = simplified(first) in vocabulary.NODE | vocabulary.SOURCE | vocabulary.ACTORS
    if is_usual and len(first) > 1:
        return not _cells(grid[1:], 0).isin([first]).any()
    is_number = matches(grid.column(0), r"\d+:?")
    return len(grid) > 2 and not is_number[0] and bool(is_number[1:].all())


def _contacts_of_log(table: Table, expected: Expected) -> Table:
    """Without what phone systems and mail servers write besides one row for each contact."""
    if not table.header:
        return table
    names = list(map(simplified, table.header))
    ends = vocabulary.ends_of_known_log(names)
    if "cdrrecordtype" in names:
        table = _cisco_calls(table, names.index("cdrrecordtype"), ends or ())
    if "recipientstatus" in names:  # Microsoft 365's trace writes `bo@example.com##Receive, Deliver`
        index = names.index("recipientstatus")
        table = table.with_column(index, table.columns[index].str.replace("##[^;]*", "", regex=True))
    user_chooses_events = "eventid" in expected.names
    if ends and {"eventid", "messageid"} <= set(names) and not user_chooses_events:
        table = _one_row_for_each_message(table, names.index("messageid"), *ends)
    return table


def _cisco_calls(table: Table, record_type: int, ends: tuple[int, ...]) -> Table:
    """Cisco's second row gives each column's type. It escapes a plus, and writes a conference as a party."""
    table = _without(table, matches(table.columns[record_type], _SQL_TYPE), "row", "of column types")
    is_conference = np.zeros(len(table), bool)
    for end in ends:
        numbers = table.text(end).str.removeprefix("\\")
        is_conference |= matches(numbers, _CONFERENCE_BRIDGE)
        table = table.with_column(end, numbers)
    return _without(table, is_conference, "call", "with a conference bridge")


def _one_row_for_each_message(table: Table, message: int, sender: int, recipients: int) -> Table:
    """Exchange logs each step of a message's route, and a step may name only some of the recipients."""
    events = pd.DataFrame({"message": table.text(message), "sender": table.text(sender).str.lower()})
    events["recipients"] = table.text(recipients)
    if times := vocabulary.positions(table.header, vocabulary.TIME):
        events = events.loc[table.text(times[0]).sort_values(kind="stable").index]
    events = events.dropna()
    by_message = events.groupby(["message", "sender"], sort=False)["recipients"]
    is_first = (by_message.cumcount() == 0).to_numpy()
    everyone = by_message.agg(lambda cells: ";".join(dict.fromkeys(cells)))
    column = table.columns[recipients].astype(TEXT).copy()
    column[events.index[is_first]] = everyone.to_numpy()
    later = np.zeros(len(table), bool)
    later[events.index[~is_first]] = True
    return _without(table.with_column(recipients, column), later, "further event", "of the same messages")


def _without(table: Table, rows: Mask, noun: str, description: str) -> Table:
    if not rows.any():
        return table
    return replace(table.keeping(~rows), remarks=[*table.remarks, f"{plural(int(rows.sum()), noun)} {description}"])
