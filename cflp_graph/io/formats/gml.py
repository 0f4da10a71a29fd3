"""GML files."""

import re
from pathlib import Path

from ..tables.files import read_text
from ..tables.graphs import from_networkx
from ..tables.header import Expected
from ..tables.table import Tables
from .reader import Reader


def read(path: Path, _: Expected) -> Tables:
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


READER = Reader(title="GML", endings=(".gml",), read=read)
