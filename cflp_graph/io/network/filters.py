"""The rows or the nodes that pass a filter."""

import operator
import re
import unicodedata

import numpy as np
import pandas as pd

from ...data.arrays import Mask
from ...data.clock import Clock
from ...data.filters import SIGNS, Filter
from ...data.names import find_name, listed
from ...data.vectors import plain_values
from ...errors import InputError
from ..tables.cells import NUMBER, text_of
from ..tables.table import Table
from .times import read_cutoff, read_time, read_times

_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def row_filter(text: str) -> Filter:
    return Filter.parse(text, "--where", SIGNS, "COLUMN")


def compile_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except re.error as error:
        raise InputError(f"{pattern!r} is not a regular expression: {error}.") from error


def passing(table: Table, text: str, day_first: bool | None, epoch: str | None = None) -> Mask:
    test = row_filter(text)
    index = table.find(test.name)
    test.refuse_other_operator(table.header[index] if table.header else "")
    sign, value = test.sign, test.value
    if sign in _COMPARE:
        cells = read_times(table.columns[index], table.label(index), day_first)
        if not cells.known.any():
            raise InputError(f"--where {text!r}: {table.label(index)} holds neither numbers nor dates.")
        if cells.dates or re.fullmatch(NUMBER, value):
            bound = read_time(value, dates=cells.dates, day_first=day_first)
        else:  # a date, which is put in the cells' own unit
            bound = read_cutoff(value, Clock.of(cells.values[cells.known], dates=False, epoch=epoch), day_first)
        return np.array(cells.known & _COMPARE[sign](cells.values, bound))
    texts = table.text(index).fillna("")
    if sign == "~":
        pattern = compile_pattern(value)
        return np.array([bool(pattern.search(cell)) for cell in texts.tolist()], bool)
    equal = np.array(texts.str.lower() == value.lower(), bool)
    if re.fullmatch(NUMBER, value):  # 5 is also 5.0, but not the id 005
        equal |= np.array(texts.str.replace(r"[.,]0+$", "", regex=True) == re.sub(r"\.0+$", "", value), bool)
    return ~equal if sign == "!=" else equal


def having(attributes: pd.DataFrame, nodes: int, test: Filter) -> Mask:
    """Which nodes pass `=` or `!=`, in any letter case. One without the attribute passes neither."""
    name = find_name(test.name, attributes.columns, "node attribute", also="and --nodes adds more")
    test.refuse_other_operator(name)
    values = plain_values(attributes, name).map(text_of)
    equal = values.isin([text for text in values.unique() if _folded(text) == _folded(test.value)]).to_numpy()
    if test.option and not equal.any():
        raise InputError(
            f"No node has {name} = {test.value!r}. The commonest values: {listed(values.value_counts().index[:8])}."
        )
    found = values.index[~equal if test.sign == "!=" else equal]
    if test.option and not len(found):
        raise InputError(f"No node has a {name} other than {test.value!r}, and one without any does not pass.")
    return np.isin(np.arange(nodes), found)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().strip()
