"""The user's own Cypher, and the saved queries of cypher/explore."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from neo4j.graph import Node, Path, Relationship

from ..errors import InputError
from ..names import find_name
from ..readers.times import read_time
from .bolt import QUERIES, Database
from .records import existing_record

TEXT_PARAMETERS = ("dataset", "id", "node", "other")


@dataclass(frozen=True)
class Saved:
    """The first comment of its file is the question. A comment `// $name = value` gives a default."""

    name: str
    text: str

    @property
    def question(self) -> str:
        return self.text.splitlines()[0].removeprefix("// ")

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in re.findall(r"^// \$(\w+) = (.+)$", self.text, re.MULTILINE)}

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"\$(\w+)", self.text)))


def saved_queries() -> dict[str, Saved]:
    files = sorted(QUERIES.joinpath("explore").iterdir(), key=lambda file: file.name)
    names = [file.name.removesuffix(".cypher").replace("_", "-") for file in files]
    return {name: Saved(name, file.read_text(encoding="utf-8")) for name, file in zip(names, files, strict=True)}


def parameter_value(name: str, text: str) -> Any:
    """A value from the command line: JSON where it is spelt exactly so, and otherwise text."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    return text if name in TEXT_PARAMETERS or (isinstance(value, int | float) and "e" in text.lower()) else value


def ask(database: Database, query: str, parameters: Mapping[str, Any], *, write: bool) -> pd.DataFrame:
    if re.fullmatch(r"[\w-]+", query):
        queries = saved_queries()
        saved = queries[find_name(query, queries, "saved query")]
        query, parameters = saved.text, {**saved.defaults, **parameters}
        if missing := [name for name in saved.parameters if name not in parameters]:
            raise InputError(f"{saved.name} needs {' and '.join(f'--param {name}=…' for name in missing)}.")
        if "dataset" in parameters:
            record = existing_record(database, parameters["dataset"])
            if parameters.get("at") is not None:
                parameters["at"] = read_time(parameters["at"], dates=record.dates)
    columns, rows = database.ask(query, parameters, write=write)
    return pd.DataFrame([plain(row) for row in rows], columns=columns, dtype=object).infer_objects()


def edge_rows(database: Database, query: str) -> pd.DataFrame:
    columns, rows = database.ask(query, {})
    if rows and any(isinstance(value, Node | Relationship | Path) for value in rows[0]):
        raise InputError("--cypher must return properties, as in RETURN a.name AS source, b.name AS target.")
    return pd.DataFrame([plain(row) for row in rows], columns=columns, dtype=object)


def plain(value: Any) -> Any:
    """The driver's nodes, links, paths and dates as ordinary Python values."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Path):
        return plain(list(value.nodes))
    if isinstance(value, Node | Relationship | dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value.to_native() if hasattr(value, "to_native") else value
