"""Run queries, and turn the driver's errors into the toolkit's."""

import random
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import AuthError, ClientError, DriverError, Neo4jError

from ..errors import InputError, ServerError
from ..network import Counts

Item = TypeVar("Item")
Result = TypeVar("Result")
Rows = list[list[Any]]
Run = Callable[..., Rows]
"""`run(query, **parameters)` inside one transaction."""

QUERIES = files("cflp_graph.cypher")
BATCHES_IN_FLIGHT = 2
DEADLOCK_ATTEMPTS = 100


@cache
def cypher(name: str, label: str = "Core") -> str:
    """The query of a file in cypher/. A label cannot be a parameter and still use its index."""
    text = QUERIES.joinpath(f"{name}.cypher").read_text(encoding="utf-8")
    return "CYPHER 5\n" + text.replace(":Core", f":{label}")


class Database:
    def __init__(self, uri: str, auth: tuple[str, str] | None, database: str | None) -> None:
        self.uri, self.name = uri, database
        self.check_room: Callable[[Counts], None] = lambda counts: None
        """Called with what a change is about to write. It raises if the server's disk cannot hold that."""
        try:
            self._driver = neo4j.GraphDatabase.driver(
                uri, auth=auth, notifications_min_severity="OFF", telemetry_disabled=True, connection_timeout=10
            )
        except (DriverError, ValueError) as error:
            raise InputError(f"{uri!r} is not a Neo4j address such as bolt://localhost:7687.") from error
        # Queries wait in these threads, because the driver holds Ctrl-C back until its query ends.
        self._threads = ThreadPoolExecutor(8, thread_name_prefix="cflp-bolt")

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._driver.close()

    def read(self, query: str, /, **parameters: Any) -> Rows:
        return self.transact(lambda run: run(query, **parameters), write=False)

    def write(self, query: str, /, **parameters: Any) -> Rows:
        return self.transact(lambda run: run(query, **parameters), write=True)

    def transact(self, work: Callable[[Run], Result], *, write: bool) -> Result:
        return self._threads.submit(self._transact, work, write).result()

    def each(self, work: Callable[[Run, Item], Result], items: Iterable[Item], *, write: bool) -> Iterator[Result]:
        """A transaction for each item, a few at once, with the results in order."""

        def transact(item: Item) -> Result:
            return self._transact(lambda run: work(run, item), write)

        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(self._threads.submit(transact, item))
            if len(waiting) == BATCHES_IN_FLIGHT:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def ask(self, query: str, parameters: Mapping[str, Any], *, write: bool = False) -> tuple[list[str], Rows]:
        """Run a query of the user's. The server itself refuses writes unless `write` is set."""

        def ask() -> tuple[list[str], Rows]:
            with self._own_errors(users_query=True), self._session(write) as session:
                result = session.run(query, dict(parameters))
                return list(result.keys()), result.values()

        return self._threads.submit(ask).result()

    @contextmanager
    def holding(self, query: str, metadata: dict[str, Any], /, **parameters: Any) -> Iterator[None]:
        """Run a query and keep its locks, without ever committing it."""
        session = self._session(write=True)

        def take() -> None:
            with self._own_errors():
                session.begin_transaction(metadata, timeout=0).run(query, parameters).consume()  # 0 is no timeout

        def release(_: Future[None]) -> None:
            with suppress(Neo4jError, DriverError):
                session.close()

        taken = self._threads.submit(take)
        try:
            taken.result()
            yield
        finally:
            taken.add_done_callback(release)  # at once, unless Ctrl-C came during the wait

    def _session(self, write: bool) -> neo4j.Session:
        return self._driver.session(
            database=self.name,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self._driver.execute_query_bookmark_manager,
        )

    def _transact(self, work: Callable[[Run], Result], write: bool) -> Result:
        attempt = 0
        with self._own_errors():
            while True:
                try:
                    with self._session(write) as session, session.begin_transaction() as transaction:
                        return work(lambda query, /, **values: transaction.run(query, values).values())
                except Neo4jError as error:
                    attempt += 1
                    if "DeadlockDetected" not in str(error.code) or attempt == DEADLOCK_ATTEMPTS:
                        raise
                    time.sleep(random.uniform(0, 0.01 * attempt))

    @contextmanager
    def _own_errors(self, users_query: bool = False) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise ServerError(
                f"Neo4j at {self.uri} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except Neo4jError as error:
            code = str(error.code)
            if users_query and ("AccessMode" in code or "read access mode" in str(error.message).lower()):
                raise InputError("This query writes, and only cflp query --write may do so.") from error
            if users_query and isinstance(error, ClientError):
                raise InputError(f"Neo4j refused the query: {error.message}") from error
            raise ServerError(f"Neo4j at {self.uri} failed: {error.message}") from error
        except (DriverError, OSError) as error:
            raise ServerError(
                f"Cannot reach Neo4j at {self.uri}. Check that it is running, then run the command again."
            ) from error
