"""Write a network as CSV, Parquet, GraphML or MatrixMarket, and tables as a folder of Parquet files."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .. import limits
from ..data.forgetting import without_strangers
from ..data.names import listed
from ..data.network import Network, Role
from ..data.rules import Rules
from ..data.vectors import is_long, is_vector, unpacked
from ..errors import InputError
from ..writing import replacing, replacing_together
from .formats.graphml import VECTORS
from .formats.parquet import EXPORT_MARK
from .network.attribute_values import storable
from .tables.cells import csv_text, escape, matches
from .tables.vocabulary import BOOKKEEPING, CUTOFF_COLUMN, DIRECTED, ROLE_COLUMN, RULES_COLUMN


class Export:
    def __init__(self, file: Path, overwrite: bool) -> None:
        self.ending = file.suffix.lower()
        if self.ending not in _FORMATS:
            raise InputError(f"The ending of {file.name} must name a format: {listed(_FORMATS)}.")
        self.writer, node_table = _FORMATS[self.ending]
        self.files = [file, file.with_suffix(node_table)] if node_table else [file]
        for each in self.files:
            if each.exists() and not overwrite:
                raise InputError(f"{each} already exists. Choose another name, or give --overwrite.")

    def write(self, network: Network) -> list[Path]:
        if self.ending in (".mtx", ".graphml"):  # these hold only the graph
            network = network.over(network.ids[network.roles != Role.UNLINKED])
        with replacing_together(self.files) as streams:
            self.writer(without_strangers(network), *streams)
        return self.files


def _nodes(network: Network) -> pd.DataFrame:
    if taken := {"id", *BOOKKEEPING}.intersection(network.attributes):
        raise InputError(f"An export needs the name {listed(sorted(taken))} for itself. Rename that attribute.")
    roles = np.array([role.name.lower() for role in Role], object)[network.roles]
    frame = pd.DataFrame({"id": network.ids, ROLE_COLUMN: roles})
    if network.cutoff is not None:
        frame[CUTOFF_COLUMN] = network.cutoff
    if network.rules != Rules():  # said once, on a row that every format keeps
        frame[RULES_COLUMN] = pd.Series({network.roles.argmin(): network.rules.dumps()}, dtype=object)
    values = np.frompyfunc(_native, 1, 1)(network.attributes.to_numpy(object))  # DataFrame.map would change their types
    return frame.join(pd.DataFrame(values, network.attributes.index, network.attributes.columns, dtype=object))


def _native(value: Any) -> Any:
    """An attribute with Neo4j's dates and times as Python's."""
    if isinstance(value, list):
        return [_native(item) for item in value]
    return value.to_native() if hasattr(value, "to_native") else value


def _contacts(network: Network, ids: Any) -> pa.Table:
    source, target, times, is_known = network.links.sent()
    names = pa.array(ids, pa.large_string())
    columns = {"source": names.take(source), "target": names.take(target)}
    if times is not None and network.dates:
        unit, ticks = ("s", times) if times.dtype.kind == "i" else ("us", np.rint(times * 1e6).astype(np.int64))
        columns["time"] = pa.array(ticks, pa.timestamp(unit, "UTC"))
    elif times is not None:
        columns["time"] = times
    if is_known.any():
        columns[DIRECTED] = is_known
    return pa.table(columns)


def _csv(network: Network, links: BinaryIO, nodes: BinaryIO) -> None:
    from pyarrow import csv

    ids = escape(pd.Series(network.ids), reloadable=True)
    table = _contacts(network, ids)
    quoting = "needed" if matches(ids, '.*[,"\r\n].*').any() else "none"
    links.write(",".join(table.column_names).encode() + b"\n")
    csv.write_csv(table, links, csv.WriteOptions(include_header=False, quoting_style=quoting))
    _node_csv(network, nodes)


def _node_csv(network: Network, file: BinaryIO) -> None:
    text = csv_text(_nodes(network), reloadable=True)
    if "\0" in text:
        raise InputError("CSV cannot hold the NUL character in a node's id or attribute. Use Parquet.")
    file.write(text.encode())


def _arrow_column(column: pd.Series) -> pa.Array:
    """The column in its own type or, where one type would alter a value (1 beside 2.5), as text."""
    values = column.astype(object).where(column.notna(), None).tolist()
    if (known := column.dropna()).size and all(map(is_long, known)):
        kind = np.result_type(*{np.asarray(vector).dtype for vector in known})
        vectors = [None if value is None else np.asarray(value, kind) for value in values]
        return pa.array(vectors, pa.list_(pa.from_numpy_dtype(kind)))
    values = list(map(unpacked, values))
    text = [None if value is None else str(value) for value in values]
    with suppress(pa.ArrowException, TypeError, OverflowError):
        array = pa.array(values)
        if [None if value is None else str(storable(value)) for value in array.to_pylist()] == text:
            return array
    return pa.array(text, pa.large_string())


def _parquet(network: Network, links: BinaryIO, nodes: BinaryIO) -> None:
    columns = {name: _arrow_column(column) for name, column in _nodes(network).items()}
    for table, file in ((_contacts(network, network.ids), links), (pa.table(columns), nodes)):
        pq.write_table(table.replace_schema_metadata({EXPORT_MARK: "1"}), file)


def _matrix_market(network: Network, matrix: BinaryIO, nodes: BinaryIO) -> None:
    from scipy import io, sparse

    ends = (network.links.target, network.links.source)
    size = len(network.ids)
    lower = sparse.coo_array((np.ones(len(network.links)), ends), shape=(size, size))
    io.mmwrite(matrix, lower, field="pattern", symmetry="symmetric")
    _node_csv(network, nodes)


def _graphml(network: Network, file: BinaryIO) -> None:
    import networkx as nx

    limits.GRAPHML_LINKS.check(len(network.links), "The dataset")
    contacts = _contacts(network, network.ids)
    graph = nx.MultiDiGraph() if DIRECTED in contacts.column_names else nx.MultiGraph()
    if vectors := [name for name, values in network.attributes.items() if all(map(is_vector, values.dropna()))]:
        graph.graph[VECTORS] = json.dumps(vectors)
    for row in _nodes(network).to_dict("records"):
        simple = {
            name: value if isinstance(value, str | int | float | None) else str(unpacked(value))
            for name, value in row.items()
        }
        if re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "".join(map(str, [*simple, *simple.values()]))):
            raise InputError(f"GraphML cannot hold a control character of node {row['id']!r}. Use Parquet or CSV.")
        node = simple.pop("id")
        graph.add_nodes_from([(node, {name: value for name, value in simple.items() if pd.notna(value)})])
    # NetworkX cannot read GraphML's own mark of an undirected edge among directed ones, so ours is an attribute.
    alike = contacts.group_by([name for name in contacts.column_names if name != "time"], use_threads=False)
    edges = alike.aggregate([([], "count_all"), *([("time", "min")] if network.timed else [])])
    edges = edges.rename_columns({"count_all": "weight"} | ({"time_min": "time"} if network.timed else {}))
    if network.dates:
        edges = edges.drop_columns("time").append_column("time", edges["time"].cast(pa.string()))
    graph.add_edges_from((row.pop("source"), row.pop("target"), key, row) for key, row in enumerate(edges.to_pylist()))
    nx.write_graphml(graph, file)


_FORMATS: dict[str, tuple[Callable[..., None], str | None]] = {
    ".csv": (_csv, ".nodes.csv"),
    ".parquet": (_parquet, ".nodes.parquet"),
    ".mtx": (_matrix_market, ".nodes.csv"),
    ".graphml": (_graphml, None),
}
"""The writer for each ending, and the ending of the node table that it puts beside the file."""


class TableFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Whoever works in the current folder would not see one that took its place.
        if os.path.lexists(path) and (not path.is_dir() or any(path.iterdir()) or path.samefile(".")):
            raise InputError(f"{path} already exists. Choose a new folder, or remove that one.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent} to make {path.name} in.")

    def write(self, tables: Iterable[tuple[str, pd.DataFrame]]) -> None:
        """Each table with its file's path inside the folder. They are made one at a time."""
        target = self.path.resolve()
        try:
            with tempfile.TemporaryDirectory(prefix=".cflp-", dir=target.parent) as scratch:
                draft = Path(scratch, "draft")
                for name, frame in tables:
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    with replacing(draft / name) as stream:
                        pq.write_table(pa.table({key: _typed(column) for key, column in frame.items()}), stream)
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                    target.rmdir()  # which fails if anything has come into it
                draft.rename(target)
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error.strerror or error}.") from error


def _typed(column: pd.Series) -> pa.Array:
    may_mix_types = column.dtype == object and pd.api.types.infer_dtype(column) != "string"
    return _arrow_column(column.map(_native)) if may_mix_types else pa.array(column)
