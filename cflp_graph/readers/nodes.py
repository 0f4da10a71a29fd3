"""Tables about nodes: their attributes, and lists of ids."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..messages import note, plural
from ..names import listed, simplified
from ..network import Network, text_index
from . import vocabulary
from .cells import NUMBER, is_escaped, matches, text_of
from .delimited import read_grid
from .files import read_text, suffix
from .grid import Expected
from .ids import read_ids
from .table import Column, Table
from .tables import PARQUET, WORKBOOKS, read_table

RESERVED = ("id", "dataset")
NodeColumns = str | Mapping[str, Column] | None


def read_node_table(source: Path | pd.DataFrame, columns: NodeColumns, known: pd.Index) -> pd.DataFrame:
    """Attributes by id."""
    if isinstance(columns, str):
        pairs = [pair.partition("=") for pair in columns.split(",")]
        columns = {name.strip(): column.strip() or name.strip() for name, _, column in pairs}
    named = {simplified(column) for column in (columns or {}).values() if not str(column).isdecimal()}  # type: ignore[arg-type]
    if isinstance(source, pd.DataFrame) and (
        source.index.name or not pd.api.types.is_integer_dtype(source.index)
    ):
        source = source.reset_index(names=source.index.name or "id", allow_duplicates=True)
    table = read_table(source, Expected(vocabulary.NODE | named, True if named else None, known))
    attributes = attributes_of(table, columns, known)
    matched = int(known.isin(attributes.index).sum())
    if not matched:
        raise InputError(
            f"No id in {table.name} is a node of the graph. Name the id column with --node-columns id=N."
        )
    note(
        f"{table.name} describes {matched:,} of the {plural(len(known), 'node')}: {listed(attributes) or 'no attributes'}."
    )
    return attributes


def attributes_of(table: Table, columns: Mapping[str, Column] | None, known: pd.Index) -> pd.DataFrame:
    chosen = {name: table.find(column) for name, column in (columns or {}).items()}
    key = chosen.pop("id") if "id" in chosen else _id_column(table, known)
    if not chosen:
        for index in range(len(table.columns)):
            name = (table.header[index] if table.header else "") or f"column{index + 1}"
            if table.written and is_escaped(pd.Series([name], dtype="string"))[0]:
                name = name[1:]
            while index != key and (name in chosen or name in RESERVED):
                name += "_"
            if index != key:
                chosen[name] = index
    if table.overlong is not None and table.overlong.any():
        raise InputError(
            f"{table.name}, {table.place(int(table.overlong.argmax()))}, has more cells than the table has columns."
        )
    rows, ids = _ids(table, key, known)
    values = {name + "_" * (name in RESERVED): _values(table, index)[rows] for name, index in chosen.items()}
    frame = pd.DataFrame(values, index=ids, dtype=object).dropna(axis=1, how="all")
    if frame.index.has_duplicates:
        differing = frame[frame.index.duplicated() & ~frame.map(repr).reset_index().duplicated().to_numpy()]
        if len(differing):
            raise InputError(f"{table.name} describes {differing.index[0]!r} twice, in different ways.")
    return frame[~frame.index.duplicated()]


def annotate(network: Network, attributes: pd.DataFrame) -> Network:
    """Give nodes the attributes that they lack. Rows that name no node are kept as unlinked ones."""
    network = network.including(attributes.index)
    return network.described(attributes.set_axis(network.ids.get_indexer(attributes.index)))


def read_id_list(source: Path | Iterable[Any], known: pd.Index) -> pd.Index:
    if isinstance(source, list) and source and all(isinstance(part, Path) for part in source):
        return text_index([id for part in source for id in read_id_list(part, known)]).unique()
    if not isinstance(source, Path):
        tables = [Table.of_frame(pd.DataFrame({"id": list(source)}, dtype=object), "the list")]
    elif suffix(source) in (*PARQUET, *WORKBOOKS):
        tables = [read_table(source, Expected(vocabulary.NODE, ids=known))]
    else:
        # An id may hold spaces or commas, so whole lines compete with cells.
        text, expected = read_text(source), Expected(vocabulary.NODE, ids=known)
        grids = [read_grid(text, source.name, "\x1f"), read_grid(text, source.name)]
        if len(grids[1].rows) == 1:  # all on one line
            cells = pd.DataFrame({"id": grids[1].rows[0].as_py()})
            tables = [grids[0].table(expected), Table.of_frame(cells, source.name)]
        else:
            tables = [grid.table(expected) for grid in grids]
    lists = [_ids(table, _id_column(table, known), known)[1].unique() for table in tables]
    return max(lists, key=lambda ids: ids.isin(known).sum())


def _ids(table: Table, index: int, known: pd.Index) -> tuple[Any, pd.Index]:
    """Rows and their ids. Ids are tidied as the links' were, unless more of them match as they stand."""
    readings = [read_ids(each, index) for each in (table, replace(table, verbatim=True))]
    rows, codes, ids = max(readings, key=lambda reading: reading[2].isin(known).sum())
    return rows, text_index(ids[codes])


def _id_column(table: Table, known: pd.Index) -> int:
    if table.verbatim or len(table.columns) == 1:
        return 0
    named = vocabulary.positions(table.header, vocabulary.NODE)
    found = {index: _ids(table, index, known)[1].unique().isin(known).sum() for index in named or [0]}
    if not any(found.values()):
        found = {
            index: _ids(table, index, known)[1].unique().isin(known).sum()
            for index in range(len(table.columns))
        }
    return max(found, key=found.__getitem__)


def _values(table: Table, index: int) -> Any:
    """A column as values that Neo4j can store. Text becomes numbers only if all of it is numbers (not 007)."""
    if not table.written:
        return pd.Series(
            [_storable(value) for value in table.columns[index].tolist()], dtype=object
        ).to_numpy()
    text = table.text(index)
    present = text.dropna()
    if (
        len(present)
        and matches(present, r"-?\d+(,\d+)?").all()
        and matches(present, r".*,(\d{1,2}|\d{4,})").any()
    ):
        present = present.str.replace(",", ".", regex=False)
    values = present.mask(is_escaped(present), present.str.slice(1)).tolist()
    if matches(present, r"0|-?[1-9]\d{0,17}").all():
        values = list(map(int, values))
    elif matches(present, NUMBER).all() and not matches(present, r"\+.*|-?0\d.*|\d{16,}").any():
        values = list(map(float, values))
    elif matches(present, "True|False").all():
        values = [value == "True" for value in values]
    column = np.full(len(text), None, object)
    column[present.index] = values
    return column


def _storable(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        items = [_storable(item) for item in value]
        alike = len(set(map(type, items))) <= 1 and all(isinstance(item, str | int | float) for item in items)
        return items if alike else [text_of(item) for item in items]
    if pd.isna(value):
        return None
    if isinstance(value, str | float | datetime.date) or (isinstance(value, int) and abs(value) < 2**63):
        return value.to_pydatetime() if isinstance(value, pd.Timestamp) else value
    return text_of(value)
