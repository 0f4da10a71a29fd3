"""Read the user's own graph through their query, which never sees a prediction of ours."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd
from neo4j.graph import Node, Path, Relationship

from ..data.origins import OwnNode, OwnRelationship
from ..errors import InputError
from ..messages import note, plural
from .bolt import Database, ForbiddenError, Rows, cypher
from .explore import plain
from .records import all_records
from .schema import LABELS
from .write_back import WRITER

BOOKKEEPING_LABELS = frozenset({"CflpDataset", "CflpRun", "CflpRows", "CflpLock"})
_PLAIN = str | int | float | None
_TYPED_RELATIONSHIP = re.compile(r"-\s*\[\s*\w*\s*:\s*\w+(?:\s*\|\s*:?\s*\w+)*\s*[\]{*]")
# Another relationship, a procedure, a plug-in's function, or a comment, escape or foreign dash that could hide one.
_MAY_FOLLOW_ANY_TYPE = re.compile(r"-\s*[-\[]|\bCALL\s+[\w`]|\.[\w`]+\s*\(|/[/*]|\\|[^ -~\s]", re.IGNORECASE)


def query_rows(database: Database, query: str) -> pd.DataFrame:
    """Plain values, `OwnNode`s and `OwnRelationship`s. A path gives a row for each of its relationships."""
    datasets = [record.name for record in all_records(database)]
    columns, rows = _without_predictions(database, query, datasets)
    columns, rows = _with_paths_unrolled(columns, rows)
    return pd.DataFrame(_converted(rows, set(datasets)), columns=columns, dtype=object)


def constrained_keys(database: Database) -> dict[str, list[str]]:
    """For each label, the properties that a constraint keeps unique."""
    keys: dict[str, list[str]] = {}
    with suppress(ForbiddenError):
        for label, name in database.read(cypher("own_graph/keys")):
            keys.setdefault(label, []).append(name)
    return keys


def may_follow_predictions(query: str) -> bool:
    """False only where the query plainly names the type of every relationship, and none is PREDICTED."""
    return "PREDICTED" in query or bool(_MAY_FOLLOW_ANY_TYPE.search(_TYPED_RELATIONSHIP.sub(" ", query)))


def _without_predictions(database: Database, query: str, datasets: Sequence[str]) -> tuple[list[str], Rows]:
    """A row need not show which relationships led to it, so no filter afterwards could take ours out."""
    if not may_follow_predictions(query):
        return database.ask(query, {})
    # A query that names the type may be meant to copy a dataset's own links.
    parameters = {"writer": WRITER, "datasets": [] if "PREDICTED" in query else datasets}
    ours = cypher("own_graph/predictions")
    if not database.read(f"{ours} RETURN 1 LIMIT 1", **parameters):
        return database.ask(query, {})
    note("The query does not see the PREDICTED relationships that cflp-graph wrote.")
    return database.ask_as_if(query, f"{ours} DELETE p", parameters)


def _with_paths_unrolled(columns: list[str], rows: Rows) -> tuple[list[str], Rows]:
    kinds = [_first_value(rows, index) for index in range(len(columns))]
    paths = [index for index, value in enumerate(kinds) if isinstance(value, Path)]
    if not paths:
        return columns, rows
    others = [index for index, value in enumerate(kinds) if not isinstance(value, Path | Node | Relationship)]
    unrolled = [
        [link.start_node, link.end_node, link, *(row[index] for index in others)]
        for row in rows
        for path in paths
        for link in row[path] or ()
    ]
    return ["source", "target", "relationship", *(columns[index] for index in others)], unrolled


def _first_value(rows: Rows, column: int) -> Any:
    return next((row[column] for row in rows if row[column] is not None), None)


def _converted(rows: Rows, datasets: Collection[str]) -> Rows:
    """Without the rows that name a node of the toolkit's own."""
    nodes: dict[str, OwnNode] = {}
    stored: set[str] = set()

    def convert(value: Any) -> Any:
        if isinstance(value, _PLAIN):
            return value
        if isinstance(value, Node):
            if value.element_id not in nodes:
                nodes[value.element_id] = OwnNode(value.labels, plain(value))
                if _is_stored(value, datasets):
                    stored.add(value.element_id)
            return nodes[value.element_id]
        if isinstance(value, Relationship):
            return OwnRelationship(value.type, plain(value), (convert(value.start_node), convert(value.end_node)))
        if isinstance(value, list) and any(isinstance(item, Node | Relationship | Path) for item in value):
            raise InputError("--cypher returns a list of nodes or relationships. UNWIND it, or return the path.")
        return plain(value)

    converted = [[convert(value) for value in row] for row in rows]
    if not stored:
        return converted
    ours = {nodes[element] for element in stored}
    kept = [row for row in converted if not any(isinstance(value, OwnNode) and value in ours for value in row)]
    if not kept:
        raise InputError("--cypher returns only nodes that cflp-graph stored itself. To copy a dataset, use derive.")
    note(f"Left out {plural(len(rows) - len(kept), 'row')} with nodes that cflp-graph stored itself.")
    return kept


def _is_stored(node: Node, datasets: Collection[str]) -> bool:
    if node.labels & BOOKKEEPING_LABELS:
        return True
    name = node.get("dataset")
    has_role = not node.labels.isdisjoint(LABELS.values())
    return has_role and isinstance(name, str) and name.partition("\0")[0] in datasets  # working names too
