"""Keep the rows that pass a test such as `rating>0`."""

import operator
import re

import numpy as np

from ...data.arrays import Mask
from ...data.clock import Clock
from ...errors import InputError
from ..tables.cells import NUMBER
from ..tables.table import Table
from .times import Times, read_cutoff, read_time, read_times

_TEST = re.compile(r"\s*(.+?)\s*(<=|>=|!=|==|=|<|>|~)\s*(.*?)\s*", re.DOTALL)
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def parse_test(test: str) -> tuple[str, str, str]:
    parts = _TEST.fullmatch(test)
    if not parts:
        raise InputError(f"--where {test!r} is not COLUMN, one of = != < <= > >= ~, and a value, as in 'rating>0'.")
    return parts[1], parts[2], re.sub(r"""^(["'])(.*)\1$""", r"\2", parts[3])


def compile_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except re.error as error:
        raise InputError(f"{pattern!r} is not a regular expression: {error}.") from error


def passing(table: Table, test: str, day_first: bool | None, epoch: str | None = None) -> Mask:
    column, sign, value = parse_test(test)
    index = table.find(column)
    if sign in _COMPARE:
        cells = read_times(table.columns[index], table.label(index), day_first)
        if not cells.known.any():
            raise InputError(f"--where {test!r}: {table.label(index)} holds neither numbers nor dates.")
        bound = _bound(value, cells, day_first, epoch)
        return np.array(cells.known & _COMPARE[sign](cells.values, bound))
    text = table.text(index).fillna("")
    if sign == "~":
        pattern = compile_pattern(value)
        return np.array([bool(pattern.search(cell)) for cell in text.tolist()], bool)
    equal = np.array(text.str.lower() == value.lower(), bool)
    if re.fullmatch(NUMBER, value):  # 5 is also 5.0, but not the id 005
        equal |= np.array(text.str.replace(r"[.,]0+$", "", regex=True) == re.sub(r"\.0+$", "", value), bool)
    return ~equal if sign == "!=" else equal


def _bound(value: str, cells: Times, day_first: bool | None, epoch: str | None) -> float:
    """What the cells are compared with. A date is put in their own unit."""
    if cells.dates or re.fullmatch(NUMBER, value):
        return read_time(value, dates=cells.dates, day_first=day_first)
    return read_cutoff(value, Clock.of(cells.values[cells.known], dates=False, epoch=epoch), day_first)
