"""A writer's claim on a dataset. Each write checks it, and so fails once another writer has taken over."""

import uuid
from collections.abc import Callable
from typing import Any

from ..errors import UnavailableError
from .bolt import Database, Result, Rows, Run, cypher
from .records import FORMAT, State


class Claim:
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
