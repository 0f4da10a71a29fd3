"""Cells to node ids: text as it stands, except that mail addresses are split and made comparable."""

import re

import numpy as np
import pandas as pd

from ... import limits
from ...data.arrays import Ints, offsets_of, places_in_runs
from ...data.network import text_index
from ...errors import InputError
from ..tables.addresses import HOLDS_ADDRESS, addresses
from ..tables.cells import TEXT, as_text, composed, containing, is_escaped, matches
from ..tables.table import Table

_PLAIN_ADDRESS = r"[A-Za-z0-9._+\-]+@[A-Za-z0-9.\-]+"


def read_ids(table: Table, index: int, *, separators: str = "") -> tuple[Ints, Ints, pd.Index]:
    """The row of each id in a column, its code, and the ids by code. An empty cell has none, a list several.

    A cell of plain names is split too, at the first of `separators` that it holds.
    """
    column = table.columns[index]
    rows = np.arange(len(table))
    holds_objects = column.dtype.kind == "O" and not isinstance(column.dtype, pd.StringDtype)
    if holds_objects and any(isinstance(cell, list | tuple | set | np.ndarray) for cell in column):
        column = column.astype(object).explode()
        rows = column.index.to_numpy()
        text = as_text(column)
    else:
        text = table.text(index)
    codes, cells = pd.factorize(text)
    rows = rows[codes >= 0]
    codes = codes[codes >= 0]
    cells = pd.Series(cells, dtype=TEXT)
    ids = cells if table.verbatim else _tidied(cells, table, separators)
    if len(broken := ids.index[containing(ids, r"\x00")]):
        raise InputError(f"An id in {table.name}, {table.place(rows[codes == broken[0]][0])}, holds a NUL character.")
    too_long = ids.index[ids.str.len().to_numpy() > limits.ID_LENGTH.most]
    if len(too_long):
        limits.ID_LENGTH.check(np.inf, f"An id in {table.name}, {table.place(rows[codes == too_long[0]][0])},")
    sizes = np.bincount(ids.index.to_numpy(np.int64), minlength=len(cells))
    if (sizes != 1).any():
        repeats = sizes[codes]
        limits.CONTACTS.check(repeats.sum(), table.name)
        rows = np.repeat(rows, repeats)
        codes = places_in_runs(repeats, offsets_of(sizes)[codes])
    return rows, codes, text_index(ids.array)


def _tidied(cells: pd.Series, table: Table, separators: str) -> pd.Series:
    """The ids of each cell, under that cell's index."""
    mail = containing(cells, HOLDS_ADDRESS)
    # Outside an export, an apostrophe before an address is Outlook's quote.
    escaped = is_escaped(cells) & table.written & (table.may_be_export | ~mail)
    cells = composed(cells).mask(escaped, cells.str.slice(1))
    mail &= ~escaped
    several = mail.copy()
    if mail.any():
        plain = mail & matches(cells, _PLAIN_ADDRESS)
        cells = cells.mask(plain, cells.str.lower())
        several = mail & ~plain
    if separators:
        several |= containing(cells, f"[{separators}]") & ~escaped
    if not several.any():
        return cells
    split = cells[several].astype(object).map(lambda cell: _recipients(cell, separators))
    return pd.concat([cells[~several], split.explode().dropna().astype(TEXT)]).sort_index(kind="stable")


def _recipients(cell: str, separators: str) -> list[str]:
    if re.search(HOLDS_ADDRESS, cell):
        # Outlook lists colleagues by name alone, between the addresses of outsiders.
        parts = [part.strip() for part in re.findall(r'(?:"[^"]*"|[^;])+', cell)]
        return [id for part in parts if part for id in addresses(part) or [part]]
    separator = next((mark for mark in separators if mark in cell), None)
    return [name.strip() for name in cell.split(separator) if name.strip()] if separator else [cell]
