"""GEXF files, as Gephi saves them."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

import pandas as pd

from ...data.links import BOTH, FORWARD, UNKNOWN
from ...errors import InputError
from ...messages import note, plural
from ..tables import vocabulary
from ..tables.files import read_xml
from ..tables.graphs import Edges, from_links
from ..tables.table import Expected, Tables
from .reader import Reader

NAMESPACE = "http://www.gexf.net/1.2draft"
_IN = f"{{{NAMESPACE}}}"
_BEGINNINGS = ("start", "startopen", "timestamp")
_WAYS = {"directed": FORWARD, "mutual": BOTH}
_PLAIN_TYPES = ("integer", "long", "float", "double", "boolean")


def read(path: Path, expected: Expected) -> Tables:
    from networkx.readwrite.gexf import GEXFReader

    graphs = read_xml(path, NAMESPACE).findall(_IN + "graph")
    if len(graphs) != 1:
        raise InputError(f"A GEXF file has one <graph>, and {path.name} has {len(graphs)}.")
    times = _edge_times(graphs[0], path.name)
    types = [edge.get("type", graphs[0].get("defaultedgetype", "")) for edge in graphs[0].iter(_IN + "edge")]
    _make_static(graphs[0])
    reader = GEXFReader(version="1.2draft")
    reader.simple_graph = False
    graph = reader.make_graph(graphs[0])
    # NetworkX reads a file's default values, and leaves it to us to apply them.
    nodes = {node: graph.graph.get("node_default", {}) | data for node, data in graph.nodes(data=True)}
    links = [(source, target, graph.graph["edge_default"] | data) for source, target, data in graph.edges(data=True)]
    for node, data in nodes.items():
        data.pop("viz", None)
        if data.get("label") == node:
            del data["label"]
    attributes = list({name for _, _, data in links for name in data})
    time_column = "start" if vocabulary.positions(attributes, vocabulary.TIME) else "time"
    edges: Edges = []
    for source, target, data in links:
        number = int(data.pop("id"))
        contacts = [data | {time_column: time} for time in times[number]] if times else [data]
        edges += [(source, target, _WAYS.get(types[number], UNKNOWN), contact) for contact in contacts]
    return from_links(nodes, edges, path.name, expected.two_mode)


def _beginnings(item: Element, zone: str) -> list[str]:
    """When a node or an edge appears: by its spells, or else its own start, or else an edge's changing values."""
    spells = [*item.findall(f"{_IN}spells/*"), *item.findall(f"{_IN}slices/*")]
    values = item.findall(f"{_IN}attvalues/*") if item.tag == _IN + "edge" else []
    for elements in (spells, [item], values):
        times = [element.attrib[name] for element in elements for name in _BEGINNINGS if element.get(name)]
        for element in elements:
            times += re.findall(r"[^\s<>\[\],]+", element.get("timestamps", ""))
            times += re.findall(r"[\[(]\s*([^\s,]+)\s*,", element.get("intervals", ""))
        if times := [time for time in dict.fromkeys(times) if "inf" not in time.lower()]:
            return [_in_utc(time, zone) for time in times]
    return []


def _in_utc(time: str, zone: str) -> str:
    """The graph's `timezone` holds for the dates that have none of their own."""
    if not zone or not re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+)?", time):
        return time
    local = pd.Timestamp(time).tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
    return str(local.tz_convert("UTC").isoformat())


def _edge_times(graph: Element, name: str) -> list[list[str]]:
    """Each edge's times, or nothing if the graph has none."""
    edges = list(graph.iter(_IN + "edge"))
    zone = re.sub("^GMT(?=[+-])", "UTC", graph.get("timezone", ""))  # Java's name for an offset
    of_the_slice = _beginnings(graph, zone) if graph.get("mode") == "slice" else []
    times = [_beginnings(edge, zone) or of_the_slice for edge in edges]
    if all(times):
        return times
    of_nodes = {node.get("id"): _beginnings(node, zone) for node in graph.iter(_IN + "node")}
    known = [time for each in (*times, *of_nodes.values()) for time in each]
    if not known:
        return []
    note(f"{name} gives no start for {plural(times.count([]), 'edge')}. Each counts from when both its ends are there.")
    # ISO dates sort as text, and files do not always declare them.
    order = str if any(re.match(r"\d{4}-\d\d", time) for time in known) else float
    earliest = min(known, key=order)

    def arrival(node: str | None) -> str:
        return min(of_nodes.get(node, []), key=order, default=earliest)

    return [
        each or [max(arrival(edge.get("source")), arrival(edge.get("target")), key=order)]
        for edge, each in zip(edges, times, strict=True)
    ]


def _make_static(graph: Element) -> None:
    """NetworkX fails on timestamps, open intervals, mixed directions and the newer types of attribute."""
    graph.attrib = {"defaultedgetype": "directed"}
    for attributes in graph.findall(_IN + "attributes"):
        attributes.set("mode", "static")
        for attribute in attributes:
            attribute.attrib.setdefault("title", attribute.attrib["id"])
            if attribute.get("type") not in _PLAIN_TYPES:
                attribute.set("type", "string")
    for item in [*graph.iter(_IN + "node"), *graph.iter(_IN + "edge")]:
        for name in ("start", "end", "type"):
            item.attrib.pop(name, None)
        item[:] = [child for child in item if child.tag != _IN + "spells"]
    for values in graph.iter(_IN + "attvalues"):
        values[:] = [value for value in values if value.get("value")]
        for value in values:
            value.attrib.setdefault("for", value.get("id", ""))
    for number, edge in enumerate(graph.iter(_IN + "edge")):
        edge.set("id", str(number))


READER = Reader(title="GEXF", endings=(".gexf",), read=read)
