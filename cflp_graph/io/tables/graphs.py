"""Graphs and matrices to a table of links and a table of nodes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ... import limits
from ...data.links import BOTH, FORWARD, UNKNOWN, turned
from ...errors import InputError
from ...messages import note
from . import vocabulary
from .cells import TEXT, text_of
from .table import Table, Tables

SECOND_SIDE_PREFIX = "b"
Nodes = dict[Any, dict[str, Any]]
Edges = list[tuple[Any, Any, int, dict[str, Any]]]
"""Each with its source, its target, its way and its attributes."""


def from_networkx(graph: Any, name: str = "the graph", two_mode: bool | None = None) -> Tables:
    way = FORWARD if graph.is_directed() else UNKNOWN
    edges = [(one, other, way, data) for one, other, data in graph.edges(data=True)]
    return from_links(dict(graph.nodes(data=True)), edges, name, two_mode)


def from_links(
    nodes: Nodes, edges: Edges, name: str, two_mode: bool | None, first_side: set[Any] | None = None
) -> Tables:
    """`two_mode` is the user's word. `first_side` is the file's, in a format that has its own way to give it."""
    nodes = nodes | {end: {} for edge in edges for end in edge[:2] if end not in nodes}
    limits.NODES.check(len(nodes), name)
    ids = {node: text_of(node) for node in nodes}
    if len(set(ids.values())) < len(ids):
        raise InputError(f"Two nodes of {name} have the same id as text, as 1 and '1' would.")
    side = None if two_mode is False else _first_side(nodes, edges, name, first_side, required=bool(two_mode))
    stated = np.array([way for _, _, way, _ in edges], np.uint8)
    ways = np.where(stated == UNKNOWN, FORWARD, stated)
    if side is not None:
        ways = turned(ways, np.array([one not in side for one, *_ in edges], bool))
        edges = [edge if edge[0] in side else (edge[1], edge[0], *edge[2:]) for edge in edges]
    ends = {"source": [ids[edge[0]] for edge in edges], "target": [ids[edge[1]] for edge in edges]}
    attributes = pd.DataFrame([data for *_, data in edges], dtype=object)
    links = _link_table(name, ends, attributes, two_mode=side is not None, directed=stated != UNKNOWN, ways=ways)
    return Tables(links, _node_table(name, list(ids.values()), pd.DataFrame(list(nodes.values()), dtype=object)))


def _first_side(nodes: Nodes, edges: Edges, name: str, declared: set[Any] | None, *, required: bool) -> set[Any] | None:
    side = _marked_side(nodes, edges) if declared is None else declared
    if side is None:
        if not required:
            return None
        side = {source for source, *_ in edges}
    within = next(((one, other) for one, other, *_ in edges if (one in side) == (other in side)), None)
    if within is None:
        return side
    fault = f"the link from {text_of(within[0])!r} to {text_of(within[1])!r} stays within one side"
    if required:
        raise InputError(f"--two-mode does not fit {name}: {fault}. Mark the sides with a `bipartite` attribute.")
    note(f"{name} marks two kinds of node, but {fault}. It was read as having one kind.")
    return None


def _marked_side(nodes: Nodes, edges: Edges) -> set[Any] | None:
    """The nodes whose `bipartite` is 0, as NetworkX has it, or else is the same as the first node's."""
    if not any("bipartite" in data for data in nodes.values()):
        return None
    linked = {end for edge in edges for end in edge[:2]}
    marks = {node: data.get("bipartite") for node, data in nodes.items() if node in linked}
    kinds = list(dict.fromkeys(map(text_of, marks.values())))
    if len(kinds) != 2 or "None" in kinds:
        return None
    first = next((kind for kind in kinds if kind in ("0", "False")), kinds[0])
    return {node for node, mark in marks.items() if text_of(mark) == first}


def check_shape(shape: tuple[int, ...], name: str, two_mode: bool | None) -> bool:
    """Refuse a matrix that is too large or cannot be a graph, and tell whether it is two-mode."""
    size = " by ".join(map(str, shape))
    if len(shape) != 2:
        raise InputError(f"A matrix has rows and columns, and {name} has the shape {size}.")
    rows, columns = map(int, shape)
    if rows != columns and two_mode is False:
        raise InputError(f"The matrix of one kind of node is square, and {name} is {size}.")
    has_sides = rows != columns or bool(two_mode)
    limits.NODES.check(rows + columns if has_sides else rows, name)
    return has_sides


def from_matrix(matrix: Any, name: str = "the matrix", first_id: int = 0, two_mode: bool | None = None) -> Tables:
    """The rows and the columns of a matrix that is not square are two kinds of node."""
    has_sides = check_shape(matrix.shape, name, two_mode)
    limits.LINKS.check((matrix.nnz if sparse.issparse(matrix) else np.count_nonzero(matrix)) / 2, name)
    if hasattr(matrix, "check_format"):  # scipy's compiled code trusts the indices
        matrix.check_format(full_check=True)
    matrix = sparse.csr_array(matrix, copy=True)
    matrix.data[np.isnan(matrix.data)] = 0
    matrix.eliminate_zeros()
    is_symmetric = not has_sides and not (matrix != matrix.T).nnz
    entries = sparse.coo_array(sparse.triu(matrix) if is_symmetric else matrix)
    ends = {"source": entries.row + first_id, "target": entries.col + first_id}
    ids = pd.Series(np.arange(matrix.shape[0]) + first_id)
    if has_sides:
        ends["target"] = _on_second_side(ends["target"])
        ids = pd.concat([ids.astype(TEXT), _on_second_side(np.arange(matrix.shape[1]) + first_id)], ignore_index=True)
    weights = pd.DataFrame({"weight": entries.data})
    links = _link_table(name, ends, weights, two_mode=has_sides, ways=BOTH if is_symmetric else FORWARD)
    return Tables(links, _node_table(name, ids), unlinked_are_core=not has_sides)


def _on_second_side(numbers: Any) -> pd.Series:
    return SECOND_SIDE_PREFIX + pd.Series(numbers).astype(TEXT)


def _link_table(name: str, ends: dict[str, Any], data: pd.DataFrame, **fields: Any) -> Table:
    # An edge's own attributes must not pass for its ends.
    lookalikes = vocabulary.positions(list(map(str, data)), vocabulary.SOURCE | vocabulary.TARGET | vocabulary.COPIES)
    edges = pd.concat([pd.DataFrame(ends).astype(TEXT), data.drop(columns=data.columns[lookalikes])], axis=1)
    return Table.of_frame(edges, name, unit="edge", verbatim=True, **fields)


def _node_table(name: str, ids: Any, attributes: pd.DataFrame | None = None) -> Table:
    nodes = pd.concat([pd.DataFrame({"id": ids}).astype(TEXT), attributes], axis=1)
    return Table.of_frame(nodes, name, unit="node", verbatim=True)
