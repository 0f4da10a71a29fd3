"""The labels, constraints and indexes that the store relies on."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from ..data.network import Role
from ..errors import ServerError
from .bolt import QUERIES, Database, Run, cypher

LABELS = {Role.CORE: "Core", Role.FRINGE: "Fringe", Role.UNLINKED: "CflpUnlinked"}


def find_refs(run: Run, name: str, ids: Collection[str], roles: Iterable[Role] = Role) -> dict[str, int]:
    """Neo4j's internal id for each of these that is a node."""
    found = (run(cypher("write/find_nodes", LABELS[role]), dataset=name, ids=list(ids))[0] for role in roles)
    return {id: ref for page in found for id, ref in zip(*page, strict=True)}


def ensure_schema(database: Database) -> None:
    wanted = {file.name.removesuffix(".cypher") for file in QUERIES.joinpath("schema").iterdir()}
    present = {name for (name,) in database.read(cypher("schema/indexes"))}
    missing = sorted(name for name in wanted - present if name.startswith("cflp_"))
    for name in missing:
        with suppress(ServerError):  # a command that is creating the same rule makes this one fail, once
            database.write(cypher(f"schema/{name}"))
            continue
        database.write(cypher(f"schema/{name}"))
    if missing:
        database.read(cypher("schema/await"))
