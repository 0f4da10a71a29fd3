"""Cells to node ids: text as it stands, except that mail addresses are split and made comparable."""

import re

import numpy as np
import pandas as pd

from .. import limits
from ..arrays import Ints, offsets_of
from ..errors import InputError
from ..network import text_index
from .cells import TEXT, as_text, is_escaped, matches
from .table import Table

# Looser than the standard, as real mail is: "a@x; b@y", and an unquoted "Lee, Ann <ann@x>".
_ADDRESS = re.compile(
    r"""<\s*([^<>@]+@[^<>\s]+)\s*>|"(?:[^"\\]|\\.)*"|\([^()]*\)|([^\s<>,;:"()\[\]]+@[^\s<>,;:"()\[\]]+)"""
)
_PLAIN_ADDRESS = r"[A-Za-z0-9._+\-]+@[A-Za-z0-9.\-]+"


def addresses(text: str) -> list[str]:
    """The addresses in a header, in lower case, without display names or comments."""
    found: list[str] = []
    for part in re.findall(r'(?:"(?:[^"\\]|\\.)*"|[^,;])+', text):
        pairs = _ADDRESS.findall(part)
        found += [angled for angled, _ in pairs if angled] or [bare for _, bare in pairs if bare]
        if not any(map(any, pairs)):  # an address in quotes and nothing else
            found += re.findall(r'^\s*"([^\s"@]+@[^\s"@]+)"\s*$', part)
    return [address.strip("' ").lower().removeprefix("mailto:") for address in found]


def read_ids(table: Table, index: int, *, lists: bool = False) -> tuple[Ints, Ints, pd.Index]:
    """The row of each id in a column, its code, and the ids by code. An empty cell has none, a list several.

    With `lists`, cells of plain names are split at commas and semicolons too.
    """
    column = table.columns[index]
    rows = np.arange(len(table))
    if column.dtype == object and any(isinstance(cell, list | tuple | np.ndarray) for cell in column):
        column = column.explode()
        rows, text = column.index.to_numpy(), as_text(column)
    else:
        text = table.text(index)
    codes, cells = pd.factorize(text)
    rows, codes, cells = rows[codes >= 0], codes[codes >= 0], pd.Series(cells, dtype=TEXT)
    ids = cells if table.verbatim else _tidied(cells, table.written, lists)
    if len(broken := ids.index[matches(ids, r".*\x00.*")]):
        raise InputError(
            f"An id in {table.name}, {table.place(rows[codes == broken[0]][0])}, holds a NUL character."
        )
    too_long = ids.index[ids.str.len().to_numpy() > limits.ID_LENGTH.most]
    if len(too_long):
        limits.ID_LENGTH.check(
            np.inf, f"An id in {table.name}, {table.place(rows[codes == too_long[0]][0])},"
        )
    sizes = np.bincount(ids.index.to_numpy(np.int64), minlength=len(cells))
    if (sizes != 1).any():
        repeats = sizes[codes]
        limits.CONTACTS.check(repeats.sum(), table.name)
        within = np.arange(repeats.sum()) - np.repeat(offsets_of(repeats)[:-1], repeats)
        rows, codes = np.repeat(rows, repeats), np.repeat(offsets_of(sizes)[codes], repeats) + within
    return rows, codes, text_index(ids.array)


def _tidied(cells: pd.Series, written: bool, lists: bool) -> pd.Series:
    """The ids of each cell, under that cell's index."""
    escaped = is_escaped(cells) & written
    plain = matches(cells, _PLAIN_ADDRESS) & ~escaped
    mail = matches(cells, r".*\S@\S.*") & ~plain & ~escaped
    several = matches(cells, ".*[,;].*") & lists & ~mail & ~escaped
    cells = cells.mask(escaped, cells.str.slice(1)).mask(plain, cells.str.lower())
    split = [
        cells[mail].astype(object).map(lambda cell: addresses(cell) or [cell]),
        cells[several]
        .astype(object)
        .map(lambda cell: list(filter(None, map(str.strip, re.split("[,;]", cell))))),
    ]
    parts = [cells[~mail & ~several], *(part.explode().dropna().astype(TEXT) for part in split if len(part))]
    return pd.concat(parts).sort_index(kind="stable")
