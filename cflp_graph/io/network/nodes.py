"""Tables about nodes: their attributes, and lists of ids."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data.arrays import Ints, Mask
from ...data.names import listed, simplified
from ...data.network import Network, Role, is_one_of, text_index
from ...data.vectors import check_vectors, is_vector, unpacked
from ...errors import InputError
from ...messages import note, plural
from ..formats.reader import reader_for
from ..tables import vocabulary
from ..tables.cells import TEXT, as_text, matches, unescaped
from ..tables.files import parsing
from ..tables.table import Column, Expected, Table, table_of_data_frame
from .attribute_values import column_values
from .identities import canonical_ids
from .ids import read_ids

RESERVED = ("id", "dataset")
_SUBTOTAL = r"(?i:sub-?total|sous-total|zwischensumme):?"
_TOTAL = (
    r"(?i:(grand |overall )?totals?|sum|summe|summa|gesamt(summe|ergebnis)?|insgesamt|ergebnis"
    r"|total g[eé]n[eé]ral|totale|totaal|totalt|somme|suma|razem|итого|合计|合計)\s*(:|\(.*\))?"
)
NodeColumns = str | Mapping[str, Column] | None


class _IdColumn:
    """A column's ids, with the row of each. They are tidied as the links' were, unless more match as they stand."""

    def __init__(self, table: Table, index: int, network: Network) -> None:
        self.table = table
        self.index = index
        self.network = network
        readings = [read_ids(each, index) for each in (table, replace(table, verbatim=True))]
        self.rows, codes, ids = max(readings, key=lambda reading: self.are_known(reading[2]).sum())
        self.ids = text_index(ids[codes])

    def canonical(self, ids: pd.Index) -> pd.Index:
        return canonical_ids(ids, self.network, self.table.header[self.index] if self.table.header else None)

    def are_known(self, ids: pd.Index) -> Mask:
        return is_one_of(self.canonical(ids), self.network.ids)

    def total_rows(self) -> Mask:
        """The rows of sums that close a table, and its subtotals. A node of the graph may be called Total, though."""
        if self.table.verbatim or self.table.is_export:
            return np.zeros(len(self.table), bool)
        describes_node = np.zeros(len(self.table), bool)
        # Under the ids, a total row may hold their count, which can repeat an id.
        describes_node[self.rows[self.are_known(self.ids) & ~self.ids.duplicated()]] = True
        id_cells = self.table.text(self.index)
        totals = matches(id_cells, _SUBTOTAL) & ~describes_node
        for row in np.flatnonzero(id_cells.notna())[::-1]:
            cells = pd.Series([column.iloc[row] for column in self.table.columns], dtype=object)
            label = as_text(cells).dropna().head(1)
            if describes_node[row] or not matches(label, _TOTAL).any():
                break
            totals[row] = True
        return totals


def read_node_table(source: Path | pd.DataFrame, columns: NodeColumns, network: Network) -> pd.DataFrame:
    """Attributes by id. The table may use aliases, and other spellings of the network's ids."""
    if isinstance(columns, str):
        pairs = [pair.partition("=") for pair in columns.split(",")]
        columns = {name.strip(): column.strip() or name.strip() for name, _, column in pairs}
        if len(columns) < len(pairs):
            raise InputError("--node-columns gives one name twice.")
    given = map(str, (columns or {}).values())
    named = {simplified(column) for column in given if not column.isdecimal()}
    if isinstance(source, pd.DataFrame) and not any(source.index.names) and source.index.dtype.kind not in "iu":
        source = source.set_axis(source.index.to_flat_index().rename("id")).reset_index(allow_duplicates=True)
    expected = Expected(vocabulary.NODE | named, True if named else None, network.ids)
    if isinstance(source, Path) and (read_nodes := (reader := reader_for(source)).read_nodes):
        with parsing(source, reader.title):
            table = read_nodes(source, expected)
    else:
        table = _table_about_nodes(source, expected)
    places = {name: table.find(column) for name, column in (columns or {}).items()}
    key = _IdColumn(table, places.pop("id"), network) if "id" in places else _id_column(table, network)
    totals = key.total_rows()
    chosen = {free_name(name, RESERVED): index for name, index in places.items()} or _every_attribute(table, key.index)
    if table.overlong is not None and (overlong := table.overlong & ~totals).any():
        place = table.place(int(overlong.argmax()))
        raise InputError(f"{table.name}, {place}, has more cells than the table has columns.")
    attributes = _by_id(table, chosen, key.rows[~totals[key.rows]], key.ids[~totals[key.rows]])
    attributes = _one_row_each(attributes, key.canonical(attributes.index), table)
    described = is_one_of(network.ids, attributes.index)
    if not described.any():
        raise InputError(f"No id in {table.name} is a node of the graph. Name the id column with --node-columns id=N.")
    if not table.is_export:
        _check_vectors(attributes, network)
    idless = int(np.sum(table.text(key.index).isna() & ~totals))
    skipped = list(table.remarks)
    if idless:
        skipped.append(f"{plural(idless, 'row')} without an id")
    if totals.any():
        skipped.append(plural(int(totals.sum()), "total row"))
    in_graph = network.roles != Role.UNLINKED
    ending = f" Skipped {' and '.join(skipped)}." if skipped else ""
    note(
        f"{table.name} describes {np.sum(described & in_graph):,} of the {plural(int(in_graph.sum()), 'node')}: "
        f"{listed(attributes) or 'no attributes'}.{ending}"
    )
    return attributes


def _check_vectors(attributes: pd.DataFrame, network: Network) -> None:
    """With those that other nodes have already. Whole numbers may be years or ids, of which nodes have any number."""
    for name, values in attributes.items():
        if any(is_vector(value) and isinstance(value[0], float | np.floating) for value in values):
            known = network.attributes.get(name, pd.Series(dtype=object))
            check_vectors(str(name), values.combine_first(known.set_axis(network.ids[known.index])))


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


def attributes_of(table: Table) -> pd.DataFrame:
    """The attributes of the nodes that a graph declares. Every row is a node, whatever its name."""
    rows, codes, ids = read_ids(table, 0)
    return _by_id(table, _every_attribute(table, 0), rows, text_index(ids[codes]))


def _by_id(table: Table, columns: dict[str, int], rows: Ints, ids: pd.Index) -> pd.DataFrame:
    frame = pd.DataFrame(column_values(table, columns, rows), range(len(rows)), dtype=object)
    frame = frame.set_axis(ids).dropna(axis=1, how="all")
    if frame.index.has_duplicates:
        repeated = frame[frame.index.duplicated(keep=False)].map(lambda value: repr(unpacked(value)))
        differing = repeated[repeated.index.duplicated() & ~repeated.reset_index().duplicated().to_numpy()]
        if len(differing):
            raise InputError(f"{table.name} describes {differing.index[0]!r} twice, in different ways.")
    return frame[~frame.index.duplicated()]


def _one_row_each(frame: pd.DataFrame, nodes: pd.Index, table: Table) -> pd.DataFrame:
    """Join the rows of a node's several ids. That of its own id comes first, and the others fill the gaps."""
    if nodes.is_unique:
        return frame.set_axis(nodes)
    order = np.argsort(np.array(frame.index != nodes, bool), kind="stable")
    several = nodes[nodes.duplicated()].unique()
    note(
        f"{table.name} describes {plural(len(several), 'node')} under several ids, such as {several[0]!r}. "
        "Where the rows differ, that of the node's own id wins, or else the first."
    )
    rows = frame.set_axis(nodes).iloc[order].groupby(level=0)
    joined = rows.first().astype(object)
    if vocabulary.ROLE_COLUMN in joined:
        joined[vocabulary.ROLE_COLUMN] = rows[vocabulary.ROLE_COLUMN].min()  # core, if any of its ids was
    return joined


def _every_attribute(table: Table, key: int) -> dict[str, int]:
    """The columns other than the ids, under names that are distinct and not reserved."""
    header = table.header or [""] * len(table.columns)
    names = [name or f"column{index}" for index, name in enumerate(header, 1)]
    chosen: dict[str, int] = {}
    for index, name in enumerate(unescaped(pd.Series(names, dtype=TEXT)) if table.written else names):
        if index != key:
            chosen[free_name(name, [*chosen, *RESERVED])] = index
    return chosen


def free_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name


def read_id_list(source: Path | Iterable[Any], network: Network) -> pd.Index:
    if isinstance(source, list) and source and all(isinstance(part, Path) for part in source):
        return text_index([id for part in source for id in read_id_list(part, network)]).unique()
    expected = Expected(vocabulary.NODE, ids=network.ids)
    if isinstance(source, Path) and (read_list := reader_for(source).read_list):
        tables = read_list(source, expected)
    elif isinstance(source, Path | pd.DataFrame):
        tables = [_table_about_nodes(source, expected)]
    else:
        tables = [Table.of_frame(pd.DataFrame({"id": list(source)}, dtype=object), "the list")]
    keys = [_id_column(table, network) for table in tables]
    lists = {key: key.ids[~key.total_rows()[key.rows]] if len(key.table.columns) > 1 else key.ids for key in keys}
    best = max(keys, key=lambda key: key.are_known(lists[key].unique()).sum())
    if len(best.table.columns) > 1:
        note(f"The core is every id in {best.table.label(best.index)} of {best.table.name}.")
    return lists[best].unique()


def _id_column(table: Table, network: Network) -> _IdColumn:
    """The one that names most nodes: of those with a usual name or, if they name none, of all."""
    if table.verbatim or table.is_export or len(table.columns) == 1:
        return _IdColumn(table, 0, network)
    for places in (vocabulary.positions(table.header, vocabulary.NODE) or [0], range(len(table.columns))):
        keys = (_IdColumn(table, index, network) for index in places)
        best = max(keys, key=lambda key: key.are_known(key.ids.unique()).sum())
        if best.are_known(best.ids).any():
            break
    return best


def is_exported(nodes: Any) -> bool:
    """Whether the table of `--nodes` is an export's, which must be known before the links are read."""
    if isinstance(nodes, pd.DataFrame):
        return vocabulary.ROLE_COLUMN in nodes
    if not isinstance(nodes, Path) or not nodes.is_file():
        return False
    with parsing(nodes, "a node table"):
        if nodes.suffix.lower() == ".parquet":
            import pyarrow.parquet as pq

            return vocabulary.ROLE_COLUMN in pq.read_schema(nodes).names
        with nodes.open("rb") as file:
            return vocabulary.ROLE_COLUMN.encode() in file.readline(100)
