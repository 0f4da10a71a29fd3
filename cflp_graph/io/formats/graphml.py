"""GraphML files."""

import json
import warnings
from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from ...data.links import FORWARD, UNKNOWN
from ...errors import InputError
from ...messages import note
from ..tables.files import read_xml
from ..tables.graphs import WAY, from_networkx, with_defaults
from ..tables.header import Expected
from ..tables.table import Tables
from .reader import Reader

NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
VECTORS = "cflp_vectors"
"""GraphML has no lists. This attribute of an exported graph names those of its nodes that are vectors, as text."""
_IN = f"{{{NAMESPACE}}}"


def read(path: Path, expected: Expected) -> Tables:
    import networkx as nx
    from networkx.readwrite.graphml import GraphMLReader

    root = read_xml(path, NAMESPACE)
    _check_graphs(root, path.name)
    # read_graphml would keep only the first graph, and none that is nested in a node.
    reader = GraphMLReader()
    nodes = list(root.iter(_IN + "node"))
    edges = list(root.iter(_IN + "edge"))
    node_keys, node_defaults = _keys(reader, root, "node", nodes)
    edge_keys, edge_defaults = _keys(reader, root, "edge", edges)
    for part in root.iter(_IN + "graph"):
        for edge in part.findall(_IN + "edge"):
            edge.attrib.setdefault("directed", "true" if part.get("edgedefault") == "directed" else "false")
    graph = nx.MultiDiGraph()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "GraphML port tag")
        for node in nodes:
            node.attrib = {"id": node.attrib["id"]}
            reader.add_node(graph, node, node_keys, {})
        for number, edge in enumerate(edges):
            way = FORWARD if edge.get("directed") in ("true", "1") else UNKNOWN
            source, target = edge.attrib["source"], edge.attrib["target"]
            edge.attrib = {"id": str(number), "source": source, "target": target}
            reader.add_edge(graph, edge, edge_keys)
            graph.edges[source, target, number][WAY] = way
    for key in root.findall(f"{_IN}key[@attr.name='{VECTORS}']"):
        for name in json.loads(root.findtext(f"{_IN}graph/{_IN}data[@key='{key.get('id')}']", "[]")):
            for node, text in nx.get_node_attributes(graph, name).items():
                graph.nodes[node][name] = json.loads(text.replace("nan", "NaN").replace("inf", "Infinity"))
    return from_networkx(with_defaults(graph, node_defaults, edge_defaults), path.name, expected.two_mode)


def _check_graphs(root: Element, name: str) -> None:
    graphs = root.findall(_IN + "graph")
    if not graphs:
        raise InputError(f"{name} is not GraphML: it has no <graph>.")
    if root.find(f".//{_IN}hyperedge") is not None:
        raise InputError(f"{name} has hyperedges, which cflp does not read. Save each as links between two nodes.")
    if len(graphs) > 1:
        uses = Counter(id for graph in graphs for id in {node.get("id") for node in graph.iter(_IN + "node")})
        if shared := [id for id, count in uses.items() if count > 1]:
            raise InputError(
                f"{name} holds {len(graphs)} graphs, and {min(shared, key=str)!r} may or may not be the same node in "
                "each. Save each graph in a file of its own, and load together those that belong together."
            )
        note(f"{name} holds {len(graphs)} graphs, which were read as one.")


def _keys(reader: Any, root: Element, domain: str, items: list[Element]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keys of nodes or of edges, and their defaults by name. Neo4j's export may use one id for both, or none."""
    declared = Element("keys")
    declared.extend(key for key in root.findall(_IN + "key") if key.get("for", "all") in (domain, "all"))
    used = {data.attrib["key"] for item in items for data in item.findall(_IN + "data")}
    for id in sorted(used - {key.attrib["id"] for key in declared}):
        SubElement(declared, _IN + "key", id=id)
    for key in declared:
        key.attrib.setdefault("attr.name", key.attrib["id"])
        if key.get("attr.type") not in reader.python_type or "attr.list" in key.attrib:
            key.set("attr.type", "string")
        key[:] = [child for child in key if (child.text or "").strip()]
    keys, defaults = reader.find_graphml_keys(declared)
    return keys, {keys[id]["name"]: value for id, value in defaults.items()}


READER = Reader(title="GraphML", endings=(".graphml",), read=read)
