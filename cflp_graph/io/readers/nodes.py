"""Tables about nodes: their attributes, and lists of ids."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data.names import listed, simplified
from ...data.network import Network, is_one_of, text_index
from ...errors import InputError
from ...messages import note, plural
from ..formats.registry import reader_for
from ..tables import vocabulary
from ..tables.cells import NUMBER, TEXT, exported_value, is_escaped, matches, text_of, unescaped
from ..tables.header import Expected
from ..tables.table import Column, Table, table_of_data_frame
from .ids import read_ids

RESERVED = ("id", "dataset")
# Among numbers these mean that there is none. Among words, NA may be Namibia.
_NO_NUMBER = r"(?i:na|n/a|nan|null|none|-|\?|#[a-z/0]+[!?]?)"
NodeColumns = str | Mapping[str, Column] | None


def read_node_table(source: Path | pd.DataFrame, columns: NodeColumns, known: pd.Index) -> pd.DataFrame:
    """Attributes by id."""
    if isinstance(columns, str):
        pairs = [pair.partition("=") for pair in columns.split(",")]
        columns = {name.strip(): column.strip() or name.strip() for name, _, column in pairs}
        if len(columns) < len(pairs):
            raise InputError("--node-columns gives one name twice.")
    given = map(str, (columns or {}).values())
    named = {simplified(column) for column in given if not column.isdecimal()}
    if isinstance(source, pd.DataFrame) and not any(source.index.names) and source.index.dtype.kind not in "iu":
        source = source.set_axis(source.index.to_flat_index().rename("id")).reset_index(allow_duplicates=True)
    table = _table_about_nodes(source, Expected(vocabulary.NODE | named, True if named else None, known))
    attributes = attributes_of(table, columns, known)
    matched = int(is_one_of(known, attributes.index).sum())
    if not matched:
        raise InputError(f"No id in {table.name} is a node of the graph. Name the id column with --node-columns id=N.")
    idless = int(table.text(_key(table, columns, known)).isna().sum())
    skipped = list(table.remarks)
    if idless:
        skipped.append(f"{plural(idless, 'row')} without an id")
    ending = f" Skipped {' and '.join(skipped)}." if skipped else ""
    note(
        f"{table.name} describes {matched:,} of the {plural(len(known), 'node')}: "
        f"{listed(attributes) or 'no attributes'}.{ending}"
    )
    return attributes


def _table_about_nodes(source: Path | pd.DataFrame, expected: Expected) -> Table:
    if isinstance(source, pd.DataFrame):
        return table_of_data_frame(source)
    if not isinstance(source, Path):
        raise InputError(f"A table is a path or a DataFrame, not a {type(source).__name__}.")
    reader = reader_for(source)
    if reader.is_mail:
        raise InputError(f"{source} is a folder or mail, and not a table of nodes or a list of ids.")
    tables = reader.tables(source, expected)
    return tables.rows if tables.nodes is None else tables.nodes


def attributes_of(table: Table, columns: Mapping[str, Column] | None, known: pd.Index) -> pd.DataFrame:
    key = _key(table, columns, known)
    chosen = {name: table.find(column) for name, column in (columns or {}).items() if name != "id"}
    chosen = chosen or _every_attribute(table, key)
    if table.overlong is not None and table.overlong.any():
        place = table.place(int(table.overlong.argmax()))
        raise InputError(f"{table.name}, {place}, has more cells than the table has columns.")
    rows, ids = _ids(table, key, known)
    values = {_unreserved(name): _values(table, index)[rows] for name, index in chosen.items()}
    frame = pd.DataFrame(values, index=ids, dtype=object).dropna(axis=1, how="all")
    if frame.index.has_duplicates:
        differing = frame[frame.index.duplicated() & ~frame.map(repr).reset_index().duplicated().to_numpy()]
        if len(differing):
            raise InputError(f"{table.name} describes {differing.index[0]!r} twice, in different ways.")
    return frame[~frame.index.duplicated()]


def _unreserved(name: str) -> str:
    return f"{name}_" if name in RESERVED else name


def _key(table: Table, columns: Mapping[str, Column] | None, known: pd.Index) -> int:
    return table.find(columns["id"]) if columns and "id" in columns else _id_column(table, known)


def _every_attribute(table: Table, key: int) -> dict[str, int]:
    """The columns other than the ids, under names that are distinct and not reserved."""
    header = table.header or [""] * len(table.columns)
    names = [name or f"column{index}" for index, name in enumerate(header, 1)]
    chosen: dict[str, int] = {}
    for index, name in enumerate(unescaped(pd.Series(names, dtype=TEXT)) if table.written else names):
        if index != key:
            while name in chosen or name in RESERVED:
                name += "_"
            chosen[name] = index
    return chosen


def annotate(network: Network, attributes: pd.DataFrame) -> Network:
    """Give nodes the attributes that they lack. Rows that name no node are kept as unlinked ones."""
    network = network.including(attributes.index)
    return network.described(attributes.set_axis(network.ids.get_indexer(attributes.index)))


def read_id_list(source: Path | Iterable[Any], known: pd.Index) -> pd.Index:
    if isinstance(source, list) and source and all(isinstance(part, Path) for part in source):
        return text_index([id for part in source for id in read_id_list(part, known)]).unique()
    expected = Expected(vocabulary.NODE, ids=known)
    if isinstance(source, Path) and (read_list := reader_for(source).read_list):
        tables = read_list(source, expected)
    elif isinstance(source, Path | pd.DataFrame):
        tables = [_table_about_nodes(source, expected)]
    else:
        tables = [Table.of_frame(pd.DataFrame({"id": list(source)}, dtype=object), "the list")]
    keys = [_id_column(table, known) for table in tables]
    lists = [_ids(table, key, known)[1].unique() for table, key in zip(tables, keys, strict=True)]
    best = int(np.argmax([is_one_of(ids, known).sum() for ids in lists]))
    if len(tables[best].columns) > 1:
        note(f"The core is every id in {tables[best].label(keys[best])} of {tables[best].name}.")
    return lists[best]


def _ids(table: Table, index: int, known: pd.Index) -> tuple[Any, pd.Index]:
    """Rows and their ids. Ids are tidied as the links' were, unless more of them match as they stand."""
    readings = [read_ids(each, index) for each in (table, replace(table, verbatim=True))]
    rows, codes, ids = max(readings, key=lambda reading: is_one_of(reading[2], known).sum())
    return rows, text_index(ids[codes])


def _id_column(table: Table, known: pd.Index) -> int:
    if table.verbatim or _is_export(table) or len(table.columns) == 1:
        return 0
    named = vocabulary.positions(table.header, vocabulary.NODE)
    found = {index: is_one_of(_ids(table, index, known)[1].unique(), known).sum() for index in named or [0]}
    if not any(found.values()):
        found = {
            index: is_one_of(_ids(table, index, known)[1].unique(), known).sum() for index in range(len(table.columns))
        }
    return max(found, key=found.__getitem__)


def _values(table: Table, index: int) -> Any:
    """Values that Neo4j can store. Text becomes numbers only if the whole column is numbers (not 007)."""
    if not table.written:
        return pd.Series([storable(value) for value in table.columns[index].tolist()], dtype=object).to_numpy()
    text = table.text(index)
    present = text.dropna()
    values = _exported(present) if _is_export(table) else _typed(present)
    column = np.full(len(text), None, object)
    column[present.index] = pd.Series(values, dtype=object).to_numpy()
    return column


def _is_export(table: Table) -> bool:
    return (table.header or [])[:2] == ["id", vocabulary.ROLE_COLUMN]


def _exported(text: pd.Series) -> list[Any]:
    """An export escapes text that looks like anything else, so each cell has its own type."""
    cells = zip(text.tolist(), is_escaped(text, attribute=True), strict=True)
    return [cell[1:] if escaped else storable(exported_value(cell)) for cell, escaped in cells]


def _typed(text: pd.Series) -> list[Any]:
    given = ~matches(text, _NO_NUMBER)
    numbers = _numbers(text[given].str.replace("−", "-", regex=False))
    if numbers:
        column = np.full(len(text), None, object)
        column[given] = numbers
        return list(column)
    if matches(text, "(?i:true|false)").all():
        return [cell.lower() == "true" for cell in text.tolist()]
    return list(unescaped(text).tolist())


def _numbers(text: pd.Series) -> list[int] | list[float] | None:
    # Three digits after every comma could be thousands.
    if matches(text, r"-?\d+(,\d+)?").all() and matches(text, r".*,(\d{1,2}|\d{4,})").any():
        text = text.str.replace(",", ".", regex=False)
    if matches(text, r"0|-?[1-9]\d{0,17}").all():
        return list(map(int, text.tolist()))
    if matches(text, NUMBER).all() and not matches(text, r"\+.*|-?0\d.*|\d{16,}").any():
        return list(map(float, text.tolist()))
    return None


def storable(value: Any) -> Any:
    """The nearest value that Neo4j can hold."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        items = [storable(item) for item in value]
        alike = len(set(map(type, items))) <= 1 and all(isinstance(item, str | int | float) for item in items)
        return items if alike else [text_of(item) for item in items]
    if pd.isna(value):
        return None
    if isinstance(value, str | float | datetime.date) or (isinstance(value, int) and -(2**63) <= value < 2**63):
        return value.to_pydatetime() if isinstance(value, pd.Timestamp) else value
    return text_of(value)
