"""The cells of a node table as values that Neo4j can store."""

import datetime
from typing import Any

import numpy as np
import pandas as pd

from ...data.vectors import SHORTEST_ARRAY, packed
from ..tables.cells import NUMBER, exported_value, is_escaped, matches, text_of, unescaped
from ..tables.table import Table

# Among numbers these mean that there is none. Among words, NA may be Namibia.
_NO_NUMBER = r"(?i:na|n/a|nan|null|none|-|\?|#[a-z/0]+[!?]?)"
_GAP = " '\u2019\xa0\u202f"
_WITH_DECIMAL_COMMA = rf"-?(\d+|[1-9]\d{{0,2}}([.{_GAP}]\d{{3}})+)(,\d+)?([eE][+-]?\d+)?"
_WITH_DECIMAL_POINT = rf"-?(\d+|[1-9]\d{{0,2}}([,{_GAP}]\d{{3}})+)(\.\d+)?"
_ITEM = rf"\s*(?:{NUMBER}|(?i:nan|-?inf(?:inity)?))\s*"
# A short one may be a label, such as the interval [18, 25].
_LONG_VECTOR = rf"\[{_ITEM}(?:,{_ITEM}){{{SHORTEST_ARRAY - 1},}}\]"
_COMMA_MAY_MARK_THOUSANDS = r"-?[1-9]\d{0,2},\d{3}"


def column_values(table: Table, columns: dict[str, int], rows: Any) -> dict[str, pd.Series]:
    """The values of these columns, by place among these rows. Other rows have no say in a column's type."""
    if not table.written:
        cells = {name: table.columns[index].iloc[rows].tolist() for name, index in columns.items()}
        return {name: pd.Series(list(map(storable, column)), dtype=object) for name, column in cells.items()}
    texts = {name: table.text(index).iloc[rows].reset_index(drop=True).dropna() for name, index in columns.items()}
    decimal_comma = any(_shows_decimal_comma(_numerals(text)) for text in texts.values())
    return {name: _exported(text) if table.is_export else _typed(text, decimal_comma) for name, text in texts.items()}


def _exported(text: pd.Series) -> pd.Series:
    """An export escapes text that looks like anything else, so each cell has its own type."""
    cells = zip(text.tolist(), is_escaped(text, attribute=True), strict=True)
    values = [cell[1:] if escaped else storable(exported_value(cell)) for cell, escaped in cells]
    return pd.Series(values, text.index, dtype=object)


def _typed(text: pd.Series, decimal_comma: bool) -> pd.Series:
    """Text becomes numbers only if the whole column is numbers (not 007)."""
    if matches(text, _LONG_VECTOR).all():
        return pd.Series([np.array(cell[1:-1].split(","), float) for cell in text.tolist()], text.index, dtype=object)
    numerals = _in_plain_notation(_numerals(text), decimal_comma)
    is_whole = matches(numerals, r"0|-?[1-9]\d{0,17}").all()
    is_decimal = matches(numerals, NUMBER).all() and not matches(numerals, r"\+.*|-?0\d.*|\d{16,}").any()
    if len(numerals) and (is_whole or is_decimal):
        return pd.Series(list(map(int if is_whole else float, numerals.tolist())), numerals.index, dtype=object)
    if matches(text, "(?i:true|false)").all():
        return (text.str.lower() == "true").astype(object)
    return unescaped(text).astype(object)


def _numerals(text: pd.Series) -> pd.Series:
    return text[~matches(text, _NO_NUMBER)].str.replace("−", "-", regex=False)


def _shows_decimal_comma(text: pd.Series) -> bool:
    telling = matches(text, ".*,.*") & ~matches(text, _COMMA_MAY_MARK_THOUSANDS)
    return bool(telling.any() and matches(text, _WITH_DECIMAL_COMMA).all())


def _in_plain_notation(text: pd.Series, decimal_comma: bool) -> pd.Series:
    """With a decimal point, and no mark between thousands. A column of only 1,234 follows the table's others."""
    if decimal_comma and matches(text, ".*,.*").any() and matches(text, _WITH_DECIMAL_COMMA).all():
        return text.str.replace(f"[.{_GAP}]", "", regex=True).str.replace(",", ".", regex=False)
    if matches(text, rf".*[,{_GAP}].*\..*").any() and matches(text, _WITH_DECIMAL_POINT).all():
        return text.str.replace(f"[,{_GAP}]", "", regex=True)
    return text


def storable(value: Any) -> Any:
    """The nearest value that Neo4j can hold."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "if" and value.ndim == 1 and len(value) >= SHORTEST_ARRAY:
        return value
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        items = [storable(item) for item in value]
        kinds = set(map(type, items))
        if kinds <= {int, float, type(None)} and (len(kinds) > 1 or items[:1] == [None]):
            items = np.array(items, float).tolist()  # a gap is NaN, so that the vector's check finds it
        alike = len(set(map(type, items))) <= 1 and all(isinstance(item, str | int | float) for item in items)
        return packed(items) if alike else [text_of(item) for item in items]
    if pd.isna(value):
        return None
    if isinstance(value, str | float | datetime.date) or (isinstance(value, int) and -(2**63) <= value < 2**63):
        return value.to_pydatetime() if isinstance(value, pd.Timestamp) else value
    return text_of(value)
