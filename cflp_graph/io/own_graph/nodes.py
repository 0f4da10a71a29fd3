"""Rows that hold nodes and relationships, as a table of links and a table of attributes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...data.arrays import Array
from ...data.filters import Filter
from ...data.links import BACKWARD, FORWARD, UNKNOWN
from ...data.names import find_name, listed
from ...data.network import Network
from ...data.origins import ORIGIN, Origin, OwnNode, OwnRelationship
from ...errors import InputError
from ...messages import note
from ..network.columns import named_way
from ..network.contacts import Reading
from ..network.nodes import RESERVED, free_name
from ..tables.cells import TEXT
from ..tables.table import Table, Tables
from ..tables.vocabulary import BOOKKEEPING
from .keys import KeyOptions, id_of, labels_to_prefix, origins_of

LABEL = "label"
"""The attribute that holds the label by which a node is known."""
TYPE = "type"
"""The column that holds a relationship's type."""
_TAKEN = (*RESERVED, *BOOKKEEPING, ORIGIN, LABEL)


def holds_graph(table: Table) -> bool:
    return bool(_columns_of(table, OwnNode) or _columns_of(table, OwnRelationship))


def graph_tables(table: Table, reading: Reading, options: KeyOptions, stored: Network | None) -> tuple[Tables, Reading]:
    """The tables, and how to read them. `stored` is the network that is appended to."""
    end_columns = _ends(table, reading)
    ends = [table.columns[index] for index in end_columns]
    nodes = list(dict.fromkeys(node for column in ends for node in column if node is not None))
    if not all(isinstance(node, OwnNode) for node in nodes):
        raise InputError("--cypher returns nodes and plain values in one column.")
    known = stored.rules.keys if stored else {}
    origins = origins_of(nodes, options, known)
    keys = dict(sorted({(origin.label, origin.property) for origin in origins.values()}))
    note(f"Nodes are known by {listed(f'{label}.{key}' for label, key in keys.items())}.")
    prefixed = labels_to_prefix(origins.values(), stored)
    ids = {node: id_of(origin, prefixed) for node, origin in origins.items()}

    source, target = (pd.Series([ids.get(node) for node in column], dtype=TEXT) for column in ends)
    links = Table.of_frame(_links(table, source, target), table.name, verbatim=True)
    ways = _ways(table, *end_columns)
    links = replace(links, directed=ways != UNKNOWN, ways=np.where(ways == UNKNOWN, FORWARD, ways))
    attributes = Table.of_frame(_attributes(origins, ids), table.name, unit="node", verbatim=True)
    reading = replace(reading, source="source", target="target", keys={**known, **keys}, prefixed=prefixed)
    return Tables(replace(links, two_mode=bool(reading.two_mode)), attributes), reading


def label_test(table: Table, label: str, *, appending: bool) -> Filter:
    """`--core-label` as a test of an attribute. An append need not bring a node that has the label."""
    if not appending:
        label = find_name(label, sorted({name for node in _nodes_of(table) for name in node.labels}), "label")
    return Filter(_attribute_of(label), "=", "true")


def suggest_core_label(table: Table) -> None:
    """For a load with no core. A label that every node has would choose them all again."""
    nodes = _nodes_of(table)
    counts = Counter(label for node in nodes for label in node.labels)
    if choices := [f"{label} ({count:,})" for label, count in sorted(counts.items()) if count < len(nodes)]:
        note(
            f"No core was given, so all {len(nodes):,} nodes are core. Only some have these labels: {listed(choices)}. "
            "If only those of one were recorded, load again with --replace and give it as --core-label."
        )


def _nodes_of(table: Table) -> set[OwnNode]:
    columns = [table.columns[index] for index in _columns_of(table, OwnNode)]
    return {node for column in columns for node in column if isinstance(node, OwnNode)}


def _columns_of(table: Table, kind: type) -> list[int]:
    firsts = [next((cell for cell in column if cell is not None), None) for column in table.columns]
    return [index for index, cell in enumerate(firsts) if isinstance(cell, kind)]


def _ends(table: Table, reading: Reading) -> list[int]:
    columns = _columns_of(table, OwnNode)
    if len(columns) < 2:
        raise InputError("--cypher must return both nodes of each link, as in RETURN a, r, b, or else a path.")
    given = [None if name is None else table.find(name) for name in (reading.source, reading.target)]
    if wrong := [index for index in given if index is not None and index not in columns]:
        raise InputError(f"{table.label(wrong[0])} holds no nodes. To choose the property that is the id, give --key.")
    free = [index for index in columns if index not in given]
    if None in given and len(free) > given.count(None):
        raise InputError(
            f"--cypher returns nodes as {listed(map(table.label, columns))}. Choose two with --source and --target."
        )
    ends = [free.pop(0) if index is None else index for index in given]
    if ends[0] == ends[1]:
        raise InputError("--source and --target name the same column.")
    return ends


def _ways(table: Table, source: int, target: int) -> Array:
    """As the columns' names say, or else the relationships that join the two ends themselves."""
    ways = np.full(len(table), named_way(table, source, target), np.uint8)
    for index in () if ways.any() else _columns_of(table, OwnRelationship):
        rows = zip(table.columns[source], table.columns[target], table.columns[index], strict=True)
        for row, (one, other, link) in enumerate(rows):
            if isinstance(link, OwnRelationship) and link.ends:
                ways[row] |= {(one, other): FORWARD, (other, one): BACKWARD}.get(link.ends, UNKNOWN)
    return ways


def _links(table: Table, source: pd.Series, target: pd.Series) -> pd.DataFrame:
    """The ends, the query's plain values, and each relationship's type and properties."""
    columns = {"source": source, "target": target}
    relationships = _columns_of(table, OwnRelationship)
    not_plain = {*relationships, *_columns_of(table, OwnNode)}
    for index, name in enumerate(table.header or []):
        if index not in not_plain:
            columns[free_name(name, columns)] = table.columns[index]
    for index in relationships:
        cells = table.columns[index]
        columns[free_name(TYPE, columns)] = pd.Series([cell and cell.type for cell in cells], dtype=object)
        properties = pd.DataFrame([cell.properties if cell else {} for cell in cells], dtype=object)
        for name in sorted(properties):
            columns[free_name(name, columns)] = properties[name]
    return pd.DataFrame(columns)


def _attributes(origins: Mapping[OwnNode, Origin], ids: Mapping[OwnNode, str]) -> pd.DataFrame:
    """Each label is an attribute that is true or false. A property gives way to a name that is taken."""
    columns: dict[str, Any] = {
        "id": pd.Series([ids[node] for node in origins], dtype=TEXT),
        ORIGIN: [origin.dumps() for origin in origins.values()],
        LABEL: [origin.label for origin in origins.values()],
    }
    for label in sorted({label for node in origins for label in node.labels}):
        columns[free_name(_attribute_of(label), columns)] = [label in node.labels for node in origins]
    properties = pd.DataFrame([node.properties for node in origins], dtype=object)
    for name in sorted(properties):
        columns[free_name(name, {*columns, *_TAKEN})] = properties[name]
    return pd.DataFrame(columns)


def _attribute_of(label: str) -> str:
    """A name that can stand in a test such as ATTR=VALUE."""
    return free_name(label.replace("=", "_").strip(), _TAKEN)
