"""The labels, constraints and indexes that the store relies on."""

from contextlib import suppress

from ..data.network import Role
from ..errors import ServerError
from .bolt import QUERIES, Database, cypher

LABELS = {Role.CORE: "Core", Role.FRINGE: "Fringe", Role.UNLINKED: "CflpUnlinked"}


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
