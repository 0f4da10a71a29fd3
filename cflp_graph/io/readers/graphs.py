"""Graph files and objects to a table of links and a table of nodes."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ... import limits
from ...errors import InputError
from . import vocabulary
from .cells import BOM, TEXT, text_of
from .files import parsing, read_bytes, read_text, suffix
from .table import Table

GraphTables = tuple[Table, Table]


def from_networkx(graph: Any, name: str = "the graph") -> GraphTables:
    ids = {node: text_of(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        raise InputError(f"Two nodes of {name} have the same id as text, as 1 and '1' would.")
    edges = list(graph.edges(data=True))
    nodes = pd.DataFrame([data for _, data in graph.nodes(data=True)], dtype=object)
    return _tables(
        name,
        {"source": [ids[edge[0]] for edge in edges], "target": [ids[edge[1]] for edge in edges]},
        pd.DataFrame([edge[2] for edge in edges], dtype=object),
        list(ids.values()),
        nodes,
    )


def from_matrix(matrix: Any, name: str = "the matrix", first_id: int = 0) -> GraphTables:
    from scipy import sparse

    if matrix.shape != (matrix.shape[0],) * 2:
        raise InputError(f"An adjacency matrix is square, and {name} is {' by '.join(map(str, matrix.shape))}.")
    limits.NODES.check(matrix.shape[0], name)
    matrix = sparse.csr_array(matrix, copy=True)
    matrix.eliminate_zeros()
    entries = sparse.coo_array(matrix if (matrix != matrix.T).nnz else sparse.triu(matrix))
    ends = {"source": entries.row + first_id, "target": entries.col + first_id}
    return _tables(name, ends, pd.DataFrame({"weight": entries.data}), np.arange(matrix.shape[0]) + first_id)


def _tables(
    name: str, ends: dict[str, Any], data: pd.DataFrame, ids: Any, attributes: pd.DataFrame | None = None
) -> GraphTables:
    # An edge's own attributes must not pass for its ends.
    lookalikes = vocabulary.positions(list(map(str, data)), vocabulary.SOURCE | vocabulary.TARGET | vocabulary.COPIES)
    edges = pd.concat([pd.DataFrame(ends).astype(TEXT), data.drop(columns=data.columns[lookalikes])], axis=1)
    nodes = pd.concat([pd.DataFrame({"id": ids}).astype(TEXT), attributes], axis=1)
    return (
        Table.of_frame(edges, name, unit="edge", verbatim=True),
        Table.of_frame(nodes, name, unit="node", verbatim=True),
    )


def _graphml(path: Path) -> GraphTables:
    import networkx as nx

    return from_networkx(nx.read_graphml(io.BytesIO(read_bytes(path))), path.name)


def _gml(path: Path) -> GraphTables:
    import networkx as nx

    # Published files repeat edges without declaring a multigraph, which NetworkX refuses.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", read_text(path), count=1)
    graph = nx.parse_gml(text, label=None)
    labels = nx.get_node_attributes(graph, "label")
    if len(set(labels.values())) == len(graph):
        for node in graph:
            del graph.nodes[node]["label"]
        graph = nx.relabel_nodes(graph, labels)
    return from_networkx(graph, path.name)


def _pajek(path: Path) -> GraphTables:
    import networkx as nx

    lines = [line.strip() for line in read_text(path).splitlines() if line.strip() and line.lstrip()[0] != "%"]
    if any(re.match(r"\*(edges|arcs)list", line, re.IGNORECASE) for line in lines):
        raise InputError(f"{path} has a list section. Save it with *Edges or *Arcs, one link to a line.")
    sections = [index for index, line in enumerate(lines) if re.match(r"\*(edges|arcs|matrix)", line, re.I)]
    declared = re.search(r"^\*vertices\s+(\d+)", "\n".join(lines[:2]), re.IGNORECASE | re.MULTILINE)
    if not declared or not sections:
        raise InputError(f"{path} is not Pajek: it needs *Vertices, and then *Edges, *Arcs or *Matrix.")
    count = int(declared[1])
    limits.NODES.check(count, path.name)
    # NetworkX needs a line with a label for every vertex, and takes a later section's title for a link.
    labelled = {line.split()[0]: line for line in lines[: sections[0]] if len(line.split()) > 1}
    vertices = [labelled.get(str(number), f"{number} {number}") for number in range(1, count + 1)]
    links = [line for line in lines[sections[0] + 1 :] if line[0] != "*"]
    graph = nx.parse_pajek([f"*vertices {count}", *vertices, lines[sections[0]], *links])
    if len(graph) < count:
        raise InputError(f"Vertices of {path} share a label, so they cannot be told apart. Make the labels distinct.")
    for _, data in graph.nodes(data=True):
        data.pop("id", None)
    return from_networkx(graph, path.name)


def _matrix_market(path: Path) -> GraphTables:
    from scipy.io import mminfo, mmread

    content = b"%%" + read_bytes(path).removeprefix(BOM.encode()).lstrip(b"%")  # Network Repository's banner has one %
    limits.LINKS.check(mminfo(io.BytesIO(content))[2] / 2, path.name)
    return from_matrix(mmread(io.BytesIO(content)), path.name, first_id=1)


FORMATS = {
    ".graphml": ("GraphML", _graphml),
    ".gml": ("GML", _gml),
    ".net": ("Pajek", _pajek),
    ".pajek": ("Pajek", _pajek),
    ".mtx": ("MatrixMarket", _matrix_market),
}


def read_graph_file(path: Path) -> GraphTables:
    kind, read = FORMATS[suffix(path)]
    with parsing(path, kind):
        return read(path)
