"""JSON with a list of nodes and a list of links, as NetworkX, D3, vis.js and Cytoscape write it."""

import json
import re
from pathlib import Path
from typing import Any

from ...data.links import FORWARD, UNKNOWN
from ...errors import InputError
from ..tables.cells import text_of
from ..tables.files import read_bytes, read_text, suffix
from ..tables.graphs import WAY, from_networkx
from ..tables.header import Expected
from ..tables.table import Tables
from .reader import Reader

Record = dict[str, Any]

_SIGNS = (rb"\A(?:\xef\xbb\xbf)?\s*\{", rb'"nodes"\s*:\s*[\[{]', rb'"(?:links|edges)"\s*:\s*\[')
_ID_FIELDS = ("id", "key", "name", "label")
_END_FIELDS = (("source", "target"), ("from", "to"))


def recognises(path: Path) -> bool:
    if not path.is_file() or suffix(path) != ".json":
        return False
    content = read_bytes(path)  # the second list may begin anywhere
    return all(re.search(sign, content) for sign in _SIGNS)


def read(path: Path, expected: Expected) -> Tables:
    import networkx as nx

    nodes, links, is_directed = _lists(json.loads(read_text(path)), path.name)
    ends = next((pair for pair in _END_FIELDS if all(link.keys() >= set(pair) for link in links)), None)
    if ends is None:
        raise InputError(f"Each link of {path.name} needs a source and a target, or a from and a to.")
    _identify(nodes, links, ends, path.name)
    for link in links:
        link.pop("key", None)  # NetworkX would keep only the last of two links that share one
        link[WAY] = FORWARD if is_directed else UNKNOWN
    graph = nx.node_link_graph(
        {"nodes": nodes, "edges": links}, directed=True, source=ends[0], target=ends[1], edges="edges"
    )
    return from_networkx(graph, path.name, expected.two_mode)


def _lists(document: Record, name: str) -> tuple[list[Record], list[Record], bool]:
    parts = [document] if "nodes" in document else document.values()
    graphs = [part for part in parts if isinstance(part, dict) and "nodes" in part]
    if len(graphs) != 1:
        raise InputError(f"{name} must hold one graph, with its nodes and links at the top or one level down.")
    nodes = graphs[0]["nodes"]
    if isinstance(nodes, dict):
        nodes = [_flat(node) | {"id": id} for id, node in nodes.items()]
    links = [*graphs[0].get("links", []), *graphs[0].get("edges", [])]
    return (
        [_flat(node) if isinstance(node, dict) else {"id": node} for node in nodes],
        [_flat(link) if isinstance(link, dict) else dict(zip(_END_FIELDS[0], link, strict=False)) for link in links],
        graphs[0].get("directed", document.get("directed")) is True,
    )


def _flat(record: Record) -> Record:
    for wrapper in ("data", "attributes"):
        if isinstance(record.get(wrapper), dict):
            record = record.pop(wrapper) | record
    return record


def _identify(nodes: list[Record], links: list[Record], ends: tuple[str, str], name: str) -> None:
    """Give each node an id, and make the links use it. They may name nodes by a field, or by position."""
    fields = [field for field in _ID_FIELDS if all(field in node for node in nodes)]
    for link in links:
        for end in ends:
            if isinstance(link[end], dict):  # D3 puts the node itself there
                link[end] = link[end][fields[0]] if fields else link[end]["index"]
            if link[end] is None:
                raise InputError(f"A link of {name} has no {end}.")
    values = [link[end] for link in links for end in ends]
    used = set(map(text_of, values))
    ids_by_field = {field: [text_of(node[field]) for node in nodes] for field in fields}
    distinct = [field for field, ids in ids_by_field.items() if len(set(ids)) == len(ids)]
    named = [field for field in fields if used <= set(ids_by_field[field])]
    by_position = not named and all(isinstance(value, int) and 0 <= value < len(nodes) for value in values)
    field = next(iter(distinct if by_position else named or fields), None)
    for position, node in enumerate(nodes):
        node["id"] = text_of(node.pop(field) if field else node.get("id", position))
    for link in links:
        for end in ends:
            link[end] = nodes[link[end]]["id"] if by_position else text_of(link[end])


READER = Reader(title="node-link JSON", recognises=recognises, read=read)
