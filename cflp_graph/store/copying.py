"""Copy a whole database into an empty one, which then holds nothing that was ever deleted."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import neo4j
import numpy as np
from neo4j.exceptions import DriverError, Neo4jError

from ..errors import ServerError
from ..workers import in_order
from .bolt import BATCHES_IN_FLIGHT, Rows, cypher, driver_for, text_of_query

BATCH_WEIGHT = 400_000  # values and characters, so that large properties make short batches
ROW_WEIGHT = 40
FETCHED_ROWS = 500
IDS_IN_A_WRITE = 2**16
MARK = "cflp_dataset_name"
"""The constraint by which a database is known as the toolkit's."""


@contextmanager
def opened(uri: str, auth: tuple[str, str], database: str) -> Iterator[neo4j.Session]:
    """A session that streams its rows, and repeats nothing."""
    try:
        with driver_for(uri, auth) as driver, driver.session(database=database, fetch_size=FETCHED_ROWS) as session:
            yield session
    except (Neo4jError, DriverError) as error:
        raise ServerError(f"Neo4j failed: {error}") from error


def copy(source: neo4j.Session, target: neo4j.Session, id_file: Path) -> None:
    """Copy nodes, relationships, indexes and constraints. Nobody may write to `source` meanwhile."""
    for name, _ in ask(target, "indexes"):
        ask(target, "drop_index", name=name)
    _copy_graph(source, target, id_file)
    for _, statement in ask(source, "constraints") + ask(source, "indexes"):
        target.run(statement).consume()
    target.run(cypher(f"schema/{MARK}")).consume()
    while ask(target, "populating") != [[0]]:
        time.sleep(0.1)


def _copy_graph(source: neo4j.Session, target: neo4j.Session, id_file: Path) -> None:
    # On disk, so that memory does not follow the graph. Written out, since a mapped hole crashes on a full disk.
    ((highest,),) = ask(source, "highest_id")
    with id_file.open("wb") as stream:
        for _ in range(0, highest + 1, IDS_IN_A_WRITE):
            stream.write(np.zeros(IDS_IN_A_WRITE, np.int64).data)
    new_ids = np.memmap(id_file, np.int64)

    create = cypher("copy/create_nodes") + text_of_query("copy/set_properties") + text_of_query("copy/new_ids")
    for ((originals, created),) in _written(target, create, _batches(source, "read_nodes")):
        new_ids[originals] = created

    def with_new_ends(rows: Rows) -> Rows:
        for row, ends in zip(rows, new_ids[[row[:2] for row in rows]].tolist(), strict=True):
            row[:2] = ends
        return rows

    create = cypher("copy/create_relationships") + text_of_query("copy/set_properties")
    for _ in _written(target, create, map(with_new_ends, _batches(source, "read_relationships"))):
        pass


def _written(target: neo4j.Session, query: str, batches: Iterable[Rows]) -> Iterator[Rows]:
    """What the query returns for each batch. One server writes a batch while the other reads the next."""

    def write(rows: Rows) -> Rows:
        return target.run(query, rows=rows).values()

    with ThreadPoolExecutor(1) as writer:
        yield from in_order(lambda rows: writer.submit(write, rows), batches, BATCHES_IN_FLIGHT)


def _batches(source: neo4j.Session, query: str) -> Iterator[Rows]:
    rows: Rows = []
    weight = 0
    for identity, pairs, temporal in source.run(cypher(f"copy/{query}") + text_of_query("copy/get_properties")):
        plain = dict(pairs)
        rows.append([*identity, plain, temporal])
        weight += ROW_WEIGHT + sum(map(_weight, plain.values())) + _weight(temporal)
        if weight >= BATCH_WEIGHT:
            yield rows
            rows = []
            weight = 0
    if rows:
        yield rows


def _weight(value: Any) -> int:
    if isinstance(value, list):
        return sum(map(_weight, value))
    return len(value) if isinstance(value, str | bytes) else 1


def ask(session: neo4j.Session, query: str, **parameters: Any) -> Rows:
    """Run a query of cypher/copy/."""
    return session.run(cypher(f"copy/{query}"), parameters).values()
