"""GML files."""

import re
from pathlib import Path

from ...data.links import FORWARD, UNKNOWN
from ..tables.files import read_text
from ..tables.graphs import from_links
from ..tables.table import Expected, Tables
from .reader import Reader

_STRING_OR_COMMENT = re.compile(r'("[^"]*")|#.*')
_UP_TO_THE_GRAPH = re.compile(r'\A(?:"[^"]*"|[^"])*?\bgraph\s*\[')


def read(path: Path, expected: Expected) -> Tables:
    import networkx as nx

    text = _STRING_OR_COMMENT.sub(r"\1", read_text(path))
    way = FORWARD if re.search(r"\bdirected\s+1\b", _STRING_OR_COMMENT.sub("", text)) else UNKNOWN
    # Published files repeat edges without declaring a multigraph, which NetworkX refuses.
    # Only in a directed graph does it keep the order of an edge's ends.
    text = _UP_TO_THE_GRAPH.sub(r"\g<0> multigraph 1 directed 1 ", text, count=1)
    graph = nx.parse_gml(text, label=None)
    labels = nx.get_node_attributes(graph, "label")
    if len(set(labels.values())) == len(graph):
        for node in graph:
            del graph.nodes[node]["label"]
        graph = nx.relabel_nodes(graph, labels)
    edges = [(source, target, way, data) for source, target, data in graph.edges(data=True)]
    return from_links(dict(graph.nodes(data=True)), edges, path.name, expected.two_mode)


READER = Reader(title="GML", endings=(".gml",), read=read)
