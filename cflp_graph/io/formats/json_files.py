"""JSON: records in a list or one to a line, or nodes and links as NetworkX, D3, vis.js and Cytoscape write them."""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd

from ...data.links import FORWARD, UNKNOWN
from ...errors import InputError
from ..tables.cells import text_of
from ..tables.files import read_text, suffix
from ..tables.graphs import Nodes, from_links
from ..tables.table import Expected, Table, Tables, check_width
from .reader import Reader

Record = dict[str, Any]

_SIGNS_OF_A_GRAPH = (r"\A\s*\{", r'"nodes"\s*:\s*[\[{]', r'"(?:links|edges)"\s*:\s*\[')
_ID_FIELDS = ("id", "key", "name", "label")
_END_FIELDS = (("source", "target"), ("from", "to"))


def read(path: Path, expected: Expected) -> Tables:
    text = read_text(path)
    if suffix(path) == ".json" and all(re.search(sign, text) for sign in _SIGNS_OF_A_GRAPH):
        return _graph(json.loads(text), path.name, expected.two_mode)
    records = _records(text, path.name) if suffix(path) == ".json" else _line_records(text, path.name)
    if all(isinstance(record, dict) for record in records):
        records = [_flattened(record) for record in records]
        check_width(list({name: None for record in records for name in record}), path.name)
    elif all(isinstance(record, list) for record in records):
        check_width(max(records, key=len), path.name)
    elif any(isinstance(record, dict | list) for record in records):
        raise InputError(f"The records of {path.name} are not alike: make each an object, or each a list.")
    # As objects, since a gap would turn long whole numbers into rounded floats.
    return Tables(Table.of_frame(pd.DataFrame(records, dtype=object), path.name, unit="record"))


def _records(text: str, name: str) -> list[Any]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return _line_records(text, name)  # Spark and BigQuery call these .json too
    if isinstance(document, list):
        return document
    values = document.values() if isinstance(document, dict) else []
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict | list)]
    if len(lists) != 1:
        raise InputError(f'{name} must hold one list of records, such as [{{"source": "ada", "target": "bo"}}].')
    return lists[0]


def _line_records(text: str, name: str) -> list[Any]:
    records = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                records.append(json.loads(line))
        except json.JSONDecodeError as error:
            raise InputError(f"Cannot read {name} as JSON, at line {number}: {error.msg}.") from error
    return records


def _flattened(record: Record) -> Record:
    """With `{"from": {"id": 1}}` as `{"from.id": 1}`."""
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat.update({f"{name}.{inner}": cell for inner, cell in _flattened(value).items()})
        else:
            flat[name] = value
    return flat


def _graph(document: Record, name: str, two_mode: bool | None) -> Tables:
    parts = [document] if "nodes" in document else document.values()
    graphs = [part for part in parts if isinstance(part, dict) and "nodes" in part]
    if len(graphs) != 1:
        raise InputError(f"{name} must hold one graph, with its nodes and links at the top or one level down.")
    nodes = graphs[0]["nodes"]
    if isinstance(nodes, dict):
        nodes = [_unwrapped(node) | {"id": id} for id, node in nodes.items()]
    nodes = [_unwrapped(node) if isinstance(node, dict) else {"id": node} for node in nodes]
    links = [
        _unwrapped(link) if isinstance(link, dict) else dict(zip(_END_FIELDS[0], link, strict=False))
        for link in [*graphs[0].get("links", []), *graphs[0].get("edges", [])]
    ]
    ends = _identified_ends(nodes, links, name)
    by_id: Nodes = {}
    for node in nodes:
        by_id.setdefault(node.pop("id"), {}).update(node)
    way = FORWARD if graphs[0].get("directed", document.get("directed")) is True else UNKNOWN
    for link in links:
        link.pop("key", None)  # it only tells parallel links apart
    edges = [(source, target, way, link) for source, target, link in zip(ends[::2], ends[1::2], links, strict=True)]
    return from_links(by_id, edges, name, two_mode)


def _unwrapped(record: Record) -> Record:
    for wrapper in ("data", "attributes"):
        if isinstance(record.get(wrapper), dict):
            record = record.pop(wrapper) | record
    return record


def _identified_ends(nodes: list[Record], links: list[Record], name: str) -> list[str]:
    """Give each node an id, and take each link's two out of it. Links may name nodes by a field, or by position."""
    pair = next((pair for pair in _END_FIELDS if all(link.keys() >= set(pair) for link in links)), None)
    if pair is None:
        raise InputError(f"Each link of {name} needs a source and a target, or a from and a to.")
    fields = [field for field in _ID_FIELDS if all(field in node for node in nodes)]
    ends = [link.pop(end) for link in links for end in pair]
    # D3 puts the node itself there.
    ends = [end[fields[0] if fields else "index"] if isinstance(end, dict) else end for end in ends]
    if None in ends:
        raise InputError(f"A link of {name} has no {pair[ends.index(None) % 2]}.")
    used = set(map(text_of, ends))
    ids_by_field = {field: [text_of(node[field]) for node in nodes] for field in fields}
    distinct = [field for field, ids in ids_by_field.items() if len(set(ids)) == len(ids)]
    named = [field for field in fields if used <= set(ids_by_field[field])]
    by_position = not named and all(isinstance(end, int) and 0 <= end < len(nodes) for end in ends)
    field = next(iter(distinct if by_position else named or fields), None)
    for position, node in enumerate(nodes):
        node["id"] = text_of(node.pop(field) if field else node.get("id", position))
    return [nodes[end]["id"] if by_position else text_of(end) for end in ends]


READER = Reader(title="JSON", endings=(".json", ".jsonl", ".ndjson"), read=read)
