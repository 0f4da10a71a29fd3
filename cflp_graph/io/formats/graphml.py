"""GraphML files."""

import json
from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from ...data.links import FORWARD, UNKNOWN
from ...errors import InputError
from ...messages import note
from ..tables.files import read_xml
from ..tables.graphs import Edges, from_links
from ..tables.table import Expected, Tables
from .reader import Reader

NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
VECTORS = "cflp_vectors"
"""GraphML has no lists. This attribute of an exported graph names those of its nodes that are vectors, as text."""
_IN = f"{{{NAMESPACE}}}"


def read(path: Path, expected: Expected) -> Tables:
    """NetworkX would keep only the first graph, and none that is nested in a node, so it only decodes the values."""
    root = read_xml(path, NAMESPACE)
    _check_graphs(root, path.name)
    for graph in root.iter(_IN + "graph"):
        for edge in graph.findall(_IN + "edge"):
            edge.attrib.setdefault("directed", "true" if graph.get("edgedefault") == "directed" else "false")
    edges: Edges = []
    defaults, values = _attributes(root, "edge")
    for edge, data in values.items():
        way = FORWARD if edge.get("directed") in ("true", "1") else UNKNOWN
        edges.append((edge.attrib["source"], edge.attrib["target"], way, defaults | data))
    defaults, values = _attributes(root, "node")
    ids = [node.attrib["id"] for node in values] + [end for edge in edges for end in edge[:2]]
    nodes = {id: dict(defaults) for id in dict.fromkeys(ids)}
    for node, data in values.items():
        nodes[node.attrib["id"]] |= data
    for key in root.findall(f"{_IN}key[@attr.name='{VECTORS}']"):
        for name in json.loads(root.findtext(f"{_IN}graph/{_IN}data[@key='{key.get('id')}']", "[]")):
            for data in (data for data in nodes.values() if name in data):
                data[name] = json.loads(data[name].replace("nan", "NaN").replace("inf", "Infinity"))
    return from_links(nodes, edges, path.name, expected.two_mode)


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


def _attributes(root: Element, domain: str) -> tuple[dict[str, Any], dict[Element, dict[str, Any]]]:
    """The defaults of nodes or of edges, and each one's values. Neo4j's export may use one key for both, or none."""
    from networkx.readwrite.graphml import GraphMLReader

    reader = GraphMLReader()
    items = list(root.iter(_IN + domain))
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
    values = {item: reader.decode_data_elements(keys, item) for item in items}
    return {keys[id]["name"]: value for id, value in defaults.items()}, values


READER = Reader(title="GraphML", endings=(".graphml",), read=read)
