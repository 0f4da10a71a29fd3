"""Pajek files."""

import re
from pathlib import Path

from ... import limits
from ...errors import InputError
from ..tables.files import read_text
from ..tables.graphs import from_networkx
from ..tables.header import Expected
from ..tables.table import Tables
from .reader import Reader


def read(path: Path, _: Expected) -> Tables:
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


READER = Reader(title="Pajek", endings=(".net", ".pajek"), read=read)
