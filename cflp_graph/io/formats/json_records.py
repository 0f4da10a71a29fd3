"""JSON records: a list of them, or one to a line."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from ...errors import InputError
from ..tables.files import read_text, suffix
from ..tables.header import Expected
from ..tables.table import Table, Tables, check_width
from .reader import Reader


def read(path: Path, _: Expected) -> Tables:
    text = read_text(path)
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


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """With `{"from": {"id": 1}}` as `{"from.id": 1}`."""
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat.update({f"{name}.{inner}": cell for inner, cell in _flattened(value).items()})
        else:
            flat[name] = value
    return flat


READER = Reader(title="JSON records", endings=(".json", ".jsonl", ".ndjson"), read=read)
