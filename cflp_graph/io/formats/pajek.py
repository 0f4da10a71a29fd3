"""Pajek files. NetworkX reads only one plain section of links, so it is given the sections one by one."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ... import limits
from ...data.links import FORWARD, UNKNOWN
from ...errors import InputError
from ...messages import note
from ..tables.files import read_text
from ..tables.graphs import SECOND_SIDE_PREFIX, Edges, Nodes, from_links
from ..tables.table import Expected, Tables
from .reader import Reader

_LINK_SECTIONS = ("*edges", "*arcs", "*matrix")
_RELATION = re.compile(r"(\d+)\s*:\s*(.*)")


class _Section(NamedTuple):
    kind: str
    arguments: str
    lines: list[str]


def read(path: Path, expected: Expected) -> Tables:
    import networkx as nx

    vertices, *sections = _sections(path)
    sizes = [int(size) for size in re.findall(r"\d+", vertices.arguments.partition("%")[0])]
    count = sizes[0]
    limits.NODES.check(count, path.name)
    first_count = sizes[1] if len(sizes) > 1 and 0 < sizes[1] < count else 0
    first = _vertices(vertices, range(1, first_count + 1), path)
    second = _vertices(vertices, range(first_count + 1, count + 1), path)
    while first.keys() & second.keys():
        second = {SECOND_SIDE_PREFIX + label: data for label, data in second.items()}
    labels = {data.pop("id"): label for label, data in (first | second).items()}
    edges: Edges = []
    for section in sections:
        way = FORWARD if section.kind == "*arcs" else UNKNOWN
        lines = _matrix_lines(section, count, first_count, path) if section.kind == "*matrix" else section.lines
        for relation, group in _by_relation(lines, section).items():
            marked = {"relation": relation} if relation else {}
            for source, target, data in nx.parse_pajek(["*vertices 0", "*arcs", *group]).edges(data=True):
                edges.append((labels.get(source, source), labels.get(target, target), way, data | marked))
    return from_links(first | second, edges, path.name, expected.two_mode, first_side=set(first) or None)


def _sections(path: Path) -> list[_Section]:
    """The vertices, and then each section of links."""
    sections: list[_Section] = []
    for line in map(str.strip, read_text(path).splitlines()):
        if title := re.match(r"(\*[a-zA-Z]+)(.*)", line):
            sections.append(_Section(title[1].lower(), title[2], []))
        elif sections and line and line[0] != "%":
            sections[-1].lines.append(line)
    if any(section.kind in ("*edgeslist", "*arcslist") and section.lines for section in sections):
        raise InputError(f"{path} has a list section. Save it with *Edges or *Arcs, one link to a line.")
    # A project's partitions and vectors have a *Vertices of their own, with no links after it.
    networks = []
    for section in sections:
        if section.kind == "*vertices":
            networks.append([section])
        elif networks and section.kind in _LINK_SECTIONS:
            networks[-1].append(section)
    networks = [network for network in networks if len(network) > 1 and re.match(r"\s*\d", network[0].arguments)]
    if not networks:
        raise InputError(f"{path} is not Pajek: it needs *Vertices, and then *Edges, *Arcs or *Matrix.")
    if len(networks) > 1:
        raise InputError(f"{path} holds {len(networks)} networks. Save the one that you want in a file of its own.")
    if any(section.kind in ("*partition", "*vector") for section in sections):
        note(f"The partitions and vectors of {path.name} were not read.")
    return networks[0]


def _vertices(section: _Section, numbers: range, path: Path) -> Nodes:
    """Attributes by label. NetworkX needs a line with a label for every vertex."""
    import networkx as nx

    labelled = {line.split()[0]: line for line in section.lines if len(line.split()) > 1}
    lines = [labelled.get(str(number), f"{number} {number}") for number in numbers]
    graph = nx.parse_pajek([f"*vertices {len(lines)}", *lines])
    if len(graph) < len(lines):
        raise InputError(f"Vertices of {path} share a label, so they cannot be told apart. Make the labels distinct.")
    return dict(graph.nodes(data=True))


def _matrix_lines(section: _Section, count: int, first_count: int, path: Path) -> list[str]:
    """A line for each entry. In a two-mode matrix, the columns are the second side."""
    values = np.array(" ".join(section.lines).split(), float)
    rows = first_count if first_count and len(values) != count**2 else count
    skipped = first_count if rows < count else 0
    if len(values) != rows * (count - skipped):
        raise InputError(f"The matrix of {path} should be {rows} by {count - skipped}, and has {len(values)} entries.")
    matrix = values.reshape(rows, -1)
    return [f"{row + 1} {skipped + column + 1} {matrix[row, column]}" for row, column in np.argwhere(matrix)]


def _by_relation(lines: list[str], section: _Section) -> dict[str, list[str]]:
    """A relation's number follows the section's title, or opens the line."""
    titled = re.match(r"\s*:\s*(\d+)", section.arguments)
    groups = defaultdict(list)
    for line in lines:
        if numbered := _RELATION.match(line):
            groups[numbered[1]].append(numbered[2])
        else:
            groups[titled[1] if titled else ""].append(line)
    return groups


READER = Reader(title="Pajek", endings=(".net", ".pajek", ".paj"), read=read)
