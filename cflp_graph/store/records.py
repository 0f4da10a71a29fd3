"""The CflpDataset node: what a dataset is, how far a change to it has come, and whose change that is."""

import difflib
import json
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from .. import limits
from ..data.network import Counts
from ..data.rules import Rules
from ..data.vectors import Summary
from ..errors import CflpError, InputError, UnavailableError, UnknownDatasetError
from .bolt import Database, Result, Rows, Run, cypher

FORMAT = 2
"""Format 1 is format 2 with no direction known, so it needs no migration."""
NOTHING = Counts(0, 0, 0, 0, 0, 0)


class State(StrEnum):
    READY = "ready"
    CREATING = "creating"
    """A first load is writing under the final name. Undone if its writer dies."""
    STAGING = "staging"
    """The dataset is whole. Nodes under its working names are being written, or cleared away."""
    RETIRING = "retiring"
    PROMOTING = "promoting"
    """The two halves of a committed replacement: the old nodes give up the name, then the new take it."""
    MERGING = "merging"
    """A committed append is being copied in."""
    LINKING = "linking"
    """The dataset is whole. PREDICTED links are being made from the rows of committed runs."""
    DROPPING = "dropping"


@dataclass(frozen=True)
class Record:
    name: str
    format: int
    state: str = State.READY
    version: str = ""
    """Changes whenever a change commits."""
    timed: bool = False
    dates: bool = False
    directed: bool = False
    """Whether any contact has a way. If not, `ways` is never read."""
    cutoff: float | None = None
    stored_rules: str = "{}"
    stored_vectors: str = "{}"
    counts: Counts = NOTHING
    linking: str = ""
    """While LINKING, the run whose links are being made. Empty for every run."""
    absorbing: str = "{}"
    """While MERGING, the stored nodes that are to go, each with the id that it is an alias of, as JSON."""
    public_domains: Sequence[str] = ()
    outline: str = ""
    """An `Outline`, if the last change was a load or an append."""

    @staticmethod
    def of(properties: dict[str, Any]) -> "Record":
        known = {field.name: properties[field.name] for field in fields(Record) if field.name in properties}
        counts = Counts(*(properties.get(field.name, 0) for field in fields(Counts)))
        return Record(**known, stored_rules=properties.get("rules", "{}"), counts=counts)

    @property
    def rules(self) -> Rules:
        return Rules.loads(self.stored_rules)

    @property
    def vectors(self) -> dict[str, Summary]:
        """The attributes that are long vectors."""
        return {name: Summary(*summary) for name, summary in json.loads(self.stored_vectors).items()}

    @property
    def exists(self) -> bool:
        return self.state not in (State.CREATING, State.DROPPING)

    @property
    def readable(self) -> bool:
        return self.state in (State.READY, State.STAGING, State.LINKING)


def working_name(name: str, purpose: str) -> str:
    """A name for nodes on their way in or out. No dataset has it, since no name holds a NUL."""
    return f"{name}\0{purpose}"


def check_name(name: str) -> None:
    if not name.strip() or "\0" in name:
        raise InputError(f"{name!r} cannot be the name of a dataset.")
    limits.NAME_LENGTH.check(len(name), "The dataset's name")


def all_records(database: Database) -> list[Record]:
    return [Record.of(properties) for (properties,) in database.read(cypher("export/records"))]


def find_record(database: Database, name: str) -> Record | None:
    rows = database.read(cypher("export/record"), dataset=name)
    record = Record.of(rows[0][0]) if rows else None
    if record and record.format > FORMAT:
        raise CflpError(
            f"Dataset {name!r} is stored in format {record.format}, and this version of cflp-graph reads "
            f"formats up to {FORMAT}. Upgrade cflp-graph to use it."
        )
    return record


def existing_record(database: Database, name: str) -> Record:
    record = find_record(database, name)
    if record and record.exists:
        return record
    names = [other.name for other in all_records(database) if other.exists]
    close = difflib.get_close_matches(name, names, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else "cflp list shows those there are, and cflp load adds one."
    raise UnknownDatasetError(f"There is no dataset named {name!r}. {hint}")


class Claim:
    """A writer's claim on a dataset. Each write checks it, and so fails once another writer has taken over."""

    def __init__(self, database: Database, name: str) -> None:
        self.database = database
        self.name = name
        self._token = uuid.uuid4().hex
        database.write(cypher("write/claim_record"), dataset=name, writer=self._token, format=FORMAT)

    def create_record(self) -> None:
        properties = {"format": FORMAT, "state": State.CREATING.value, "writer": self._token}
        self.database.write(cypher("write/create_record"), dataset=self.name, properties=properties)

    def enter(self, state: State, **properties: Any) -> None:
        self.database.transact(self.entering(state, **properties), write=True)

    def entering(self, state: State, **properties: Any) -> Callable[[Run], Rows]:
        properties["state"] = state.value
        return self._fenced(lambda run: run(cypher("write/update_record"), dataset=self.name, properties=properties))

    def write(self, query: str, label: str = "Core", /, **parameters: Any) -> Rows:
        return self.transact(lambda run: run(cypher(query, label), **parameters))

    def delete_all(self, query: str, limit: int, label: str = "Core", /, **parameters: Any) -> None:
        """Repeat a query that deletes up to `limit` things and counts them, until none is left."""
        while self.write(query, label, limit=limit, **parameters) == [[limit]]:
            pass

    def transact(self, work: Callable[[Run], Result]) -> Result:
        return self.database.transact(self._fenced(work), write=True)

    def _fenced(self, work: Callable[[Run], Result]) -> Callable[[Run], Result]:
        """The same work, failing if the lock was lost to another writer."""

        def fenced(run: Run) -> Result:
            self.check_claim(run, "write/fence")
            return work(run)

        return fenced

    def check_claim(self, run: Run, query: str) -> None:
        if run(cypher(query), dataset=self.name, writer=self._token) != [[1]]:
            raise UnavailableError(f"Another command took over {self.name!r}. Run this one again.")
