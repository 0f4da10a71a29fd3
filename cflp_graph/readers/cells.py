"""What a cell means: its text, whether it is missing, a number, or escaped for a spreadsheet."""

import datetime
import json
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Mask
from ..errors import InputError

TEXT = "string[pyarrow]"
NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_FORMULA = r"[=+\-@\t\r].*"
_BLANK = "[\\s\x0b\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
# Besides formulas, whatever load would read as something else: a comment, a gap, or an address to tidy.
_FRAGILE = rf"{_FORMULA}|[#%].*|\\N|{_BLANK}.*|.*{_BLANK}|.*@.*[^a-z0-9.\-].*|.*[^a-z0-9._+\-].*@.*"
_ESCAPED = rf"'+(?:{_FRAGILE}|{NUMBER}|True|False)"


def matches(text: pd.Series, pattern: str) -> Mask:
    return np.array(text.str.fullmatch(f"(?s:{pattern})").fillna(False), bool)


def text_of(value: Any) -> str:
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def as_text(column: pd.Series) -> pd.Series:
    """The cells as text, with `7` for 7.0, and with empty cells and `\\N` missing."""
    if isinstance(column.dtype, pd.StringDtype) or column.dtype.kind in "iu":
        text = column.astype(TEXT)
    else:
        try:
            text = column.astype(object).map(text_of, na_action="ignore").astype(TEXT)
        except UnicodeError as error:
            raise InputError(f"A value is not valid Unicode text: {error}") from error
    return text.mask(text.isin(["", "\\N"]))


def escape(text: pd.Series, *, reloadable: bool, attribute: bool = False) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would run or, if `reloadable`, that load would alter."""
    fragile = _FRAGILE if reloadable else _FORMULA
    if attribute:
        fragile += f"|{NUMBER}|True|False"
    text = text.astype(TEXT)
    return text.mask(matches(text, fragile) | is_escaped(text), "'" + text)


def is_escaped(text: pd.Series) -> Mask:
    return matches(text, _ESCAPED)


def csv_text(frame: pd.DataFrame, *, reloadable: bool = False) -> str:
    """A frame as CSV in which no text is a formula."""
    columns = []
    for name, column in frame.items():
        if column.dtype.kind == "O":
            column = column.astype(object)
            is_text = np.array([isinstance(cell, str | list | dict) for cell in column], bool)
            text = column[is_text].map(lambda cell: cell if isinstance(cell, str) else _listed(cell))
            column = column.copy()
            column[is_text] = escape(
                text, reloadable=reloadable, attribute=reloadable and name != "id"
            ).astype(object)
        columns.append(column)
    header = escape(pd.Series(list(map(str, frame))), reloadable=reloadable).tolist()
    if not columns:
        return ""
    # With both characters as the line end, either one inside a cell gets it quoted.
    return str(pd.concat(columns, axis=1).to_csv(index=False, header=header, lineterminator="\r\n"))


def _listed(cell: Any) -> str:
    simple = isinstance(cell, list) and all(isinstance(item, str) for item in cell)
    return "; ".join(cell) if simple else json.dumps(cell, ensure_ascii=False, default=str)
