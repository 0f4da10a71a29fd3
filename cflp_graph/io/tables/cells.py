"""What a cell means: its text, whether it is missing, a number, or escaped for a spreadsheet."""

import datetime
import json
import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...data.arrays import Mask
from ...data.vectors import unpacked
from ...errors import InputError

TEXT = "string[pyarrow]"
BOM = "\ufeff"
NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_FORMULA = "\\s*[=+\\-@\uff1d\uff0b\uff0d\uff20].*|[\t\r\n].*"  # with the full-width signs
_BLANK = "[\\s\x0b\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
NO_BREAK_SPACE = "[\xa0\u2007\u202f]"
WHOLE_WITH_POINT = r"-?\d+\.0"
# Besides formulas, whatever load would read as something else: a comment, a gap, the header again,
# a number with a needless point, or an address to tidy.
_FRAGILE = (
    rf"{_FORMULA}|[#%].*|\\N|{_BLANK}.*|.*{_BLANK}|{BOM}?source|{WHOLE_WITH_POINT}"
    r"|.*@.*[^a-z0-9.\-].*|.*[^a-z0-9._+\-].*@.*"
)
_TYPED = rf"{NUMBER}|True|False|Infinity|\[.*"


def containing(text: pd.Series | pa.Array, pattern: str) -> Mask:
    """In Arrow's regular expressions, whichever pandas would choose: they are fast, and `\\d` is only 0-9."""
    cells = pa.array(text.astype(TEXT)) if isinstance(text, pd.Series) else text
    return np.array(pc.match_substring_regex(cells, pattern).fill_null(False), bool)


def matches(text: pd.Series, pattern: str) -> Mask:
    return containing(text, f"^(?s:{pattern})$")


def text_of(value: Any) -> str:
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, Decimal) and value.is_finite() and value == int(value):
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


def composed(text: pd.Series) -> pd.Series:
    """With one spelling for a space and for each accented letter. macOS writes the accent as a character of its own."""
    foreign = containing(text, r"[^\x00-\x7f]")
    if not foreign.any():
        return text
    cells = text.to_numpy(object, copy=True)
    cells[foreign] = [unicodedata.normalize("NFC", cell) for cell in cells[foreign]]
    return pd.Series(cells, text.index, dtype=TEXT).str.replace(NO_BREAK_SPACE, " ", regex=True)


def escape(text: pd.Series, *, reloadable: bool, attribute: bool = False) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would run or, if `reloadable`, load would alter."""
    text = text.astype(TEXT)
    fragile = matches(text, _FORMULA)
    if reloadable:
        fragile |= matches(text, _FRAGILE + (f"|{_TYPED}|" if attribute else "")) | _is_decomposed(text)
    return text.mask(fragile | is_escaped(text, attribute=attribute), "'" + text)


def is_escaped(text: pd.Series, *, attribute: bool = False) -> Mask:
    """Only an attribute can be the empty text, which is escaped as a lone apostrophe."""
    escaped = containing(text, "^'")
    cells = text[escaped]
    protected = f"{_FRAGILE}|{_TYPED}"
    if attribute:
        protected += "|"
    escaped[escaped] = matches(cells, f"'+(?:{protected})") | _is_decomposed(cells)
    return escaped


def unescaped(text: pd.Series) -> pd.Series:
    """Attributes, or their names, as they were before `escape`."""
    return text.mask(is_escaped(text, attribute=True), text.str.slice(1))


def _is_decomposed(text: pd.Series) -> Mask:
    return np.array((composed(text) != text).fillna(False), bool)


def csv_text(frame: pd.DataFrame, *, reloadable: bool = False) -> str:
    """A frame as CSV in which no text is a formula."""
    columns = [
        _csv_cells(column, reloadable=reloadable, attribute=reloadable and name != "id")
        for name, column in frame.items()
    ]
    if not columns:
        return ""
    header = escape(pd.Series(list(map(str, frame))), reloadable=reloadable, attribute=reloadable).tolist()
    # With both characters as the line end, either one inside a cell gets it quoted.
    return str(pd.concat(columns, axis=1).to_csv(index=False, header=header, lineterminator="\r\n"))


def _csv_cells(column: pd.Series, *, reloadable: bool, attribute: bool) -> pd.Series:
    if column.dtype.kind != "O":
        return column
    cells = np.fromiter(map(unpacked, column), object, len(column))
    present = ~pd.isna(cells)
    is_text = present & np.array([not _is_bare(cell, attribute) for cell in cells], bool)
    text = pd.Series([str(cell) if reloadable else _shown(cell) for cell in cells[is_text]], dtype=object)
    cells[is_text] = escape(text, reloadable=reloadable, attribute=attribute).to_numpy(object)
    if attribute:
        for index in np.flatnonzero(present & ~is_text):
            if not isinstance(cells[index], bool):
                cells[index] = json.dumps(cells[index], ensure_ascii=False)
    return pd.Series(cells, column.index, dtype=object)


def _is_bare(cell: Any, attribute: bool) -> bool:
    """Whether the cell is written as a value, with no escape."""
    if isinstance(cell, list):
        return attribute and all(isinstance(item, str | int | float) for item in cell)
    return isinstance(cell, int | float | np.number) and cell != -np.inf  # -inf reads as a formula


def _shown(cell: Any) -> str:
    if isinstance(cell, list) and all(isinstance(item, str) for item in cell):
        return "; ".join(cell)
    return json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, list | dict) else str(cell)


def exported_value(cell: str) -> Any:
    """What `csv_text` wrote for an attribute, given that the cell has no escape."""
    if re.fullmatch(_TYPED, cell, re.ASCII | re.DOTALL):
        with suppress(ValueError):
            return json.loads(cell.lower() if cell in ("True", "False") else cell)
    return cell
