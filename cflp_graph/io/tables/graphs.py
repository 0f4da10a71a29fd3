"""NetworkX graphs and sparse matrices to a table of links and a table of nodes."""

from typing import Any

import numpy as np
import pandas as pd

from ... import limits
from ...errors import InputError
from . import vocabulary
from .cells import TEXT, text_of
from .table import Table, Tables


def from_networkx(graph: Any, name: str = "the graph") -> Tables:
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


def from_matrix(matrix: Any, name: str = "the matrix", first_id: int = 0) -> Tables:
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
) -> Tables:
    # An edge's own attributes must not pass for its ends.
    lookalikes = vocabulary.positions(list(map(str, data)), vocabulary.SOURCE | vocabulary.TARGET | vocabulary.COPIES)
    edges = pd.concat([pd.DataFrame(ends).astype(TEXT), data.drop(columns=data.columns[lookalikes])], axis=1)
    nodes = pd.concat([pd.DataFrame({"id": ids}).astype(TEXT), attributes], axis=1)
    return Tables(
        Table.of_frame(edges, name, unit="edge", verbatim=True),
        Table.of_frame(nodes, name, unit="node", verbatim=True),
    )
