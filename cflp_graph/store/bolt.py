"""Run queries, and turn the driver's errors into the toolkit's."""

import logging
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import Any, Protocol, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import AuthError, ClientError, ConfigurationError, DriverError, IncompleteCommit, Neo4jError

from ..data.network import Counts
from ..errors import CflpError, InputError, ServerError, UnavailableError
from ..workers import in_order
from .recent import RecentReads

Item = TypeVar("Item")
Result = TypeVar("Result")
Rows = list[list[Any]]
Run = Callable[..., Rows]
"""`run(query, **parameters)` inside one transaction."""

QUERIES = files("cflp_graph.cypher")
BATCHES_IN_FLIGHT = 2
SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")
OLDEST_SERVER = (5, 21)  # the first to take the prefix CYPHER 5
SECONDS_TO_RETRY = 2
SECONDS_TO_RETRY_A_BATCH = 15  # batches in flight together deadlock, and the loser must outlast the winner
CUT_SHORT = re.compile(r"Terminated|LockClientStopped|TimedOut|Timeout|DatabaseError\.Transaction")
"""The codes of a transaction that an administrator, a time limit or a failing server ended."""
SECONDS_TO_NOTICE_A_DEATH = 0.15  # the server frees a dead client's lock in about 0.04

# With no handler at all, Python would print the driver's note of each retry.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class ForbiddenError(ServerError):
    """This user may not write, or nobody may."""


class _RollBackError(Exception):
    """The only way to end a managed transaction without committing it."""


def text_of_query(name: str) -> str:
    return QUERIES.joinpath(f"{name}.cypher").read_text(encoding="utf-8")


@cache
def cypher(name: str, label: str = "Core") -> str:
    """The query of a file in cypher/. A label cannot be a parameter and still use its index."""
    return pinned(text_of_query(name).replace(":Core", f":{label}"))


def pinned(query: str) -> str:
    """The query in Cypher 5, whichever language the server defaults to."""
    return f"CYPHER 5\n{query}"


def driver_for(uri: str, auth: tuple[str, str] | None) -> neo4j.Driver:
    if "@" in uri:  # not shown, since it may hold a password
        raise InputError("A Neo4j address cannot hold a login. Give that in NEO4J_USERNAME and NEO4J_PASSWORD.")
    try:
        parts = urlsplit(uri)
        if not parts.hostname or parts.port == 0 or parts.scheme not in SCHEMES:
            raise ValueError(uri)
        parts.hostname.encode("idna")  # as the socket will
        return neo4j.GraphDatabase.driver(
            uri,
            auth=auth,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
            connection_timeout=10,
            initial_retry_delay=0.02,
            retry_delay_multiplier=1.5,
        )
    except (DriverError, ValueError) as error:
        message = f"{uri!r} is not a Neo4j address such as bolt://localhost:7687."
        if uri.startswith("http"):
            message += " An http address is Neo4j Browser's; its :server status shows the other."
        raise InputError(message) from error


class Disk(Protocol):
    """What is known of a server's disk, which a connection does not show."""

    def check_room(self, counts: Counts) -> None: ...
    def blame_the_disk(self, error: ServerError) -> None: ...


class Database:
    def __init__(self, uri: str, auth: tuple[str, str] | None, database: str | None, disk: Disk | None = None) -> None:
        self.disk = disk
        self.uri = uri
        self.name = database
        self._driver = driver_for(uri, auth)
        # Only a cluster needs bookmarks. A server that was purged or restored would wait in vain to reach an old one.
        is_routed = urlsplit(uri).scheme.startswith("neo4j")
        self._bookmarks = self._driver.execute_query_bookmark_manager if is_routed else None
        self._has_answered = False
        self._closed = False
        self._recent = RecentReads()
        # Queries wait in these threads, because the driver holds Ctrl-C back until its query ends.
        self._threads = ThreadPoolExecutor(8, thread_name_prefix="cflp-bolt")

    def close(self) -> None:
        self._closed = True
        self._recent = RecentReads()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._driver.close()

    def recent_reads(self) -> RecentReads:
        """Empty if anyone has committed anything since the last call."""
        last_commit = self._threads.submit(self._last_commit).result()
        recent = self._recent
        if not last_commit or last_commit != recent.last_commit:
            recent = self._recent = RecentReads(last_commit)
        return recent

    def read(self, query: str, /, **parameters: Any) -> Rows:
        return self.transact(lambda run: run(query, **parameters), write=False)

    def write(self, query: str, /, **parameters: Any) -> Rows:
        return self.transact(lambda run: run(query, **parameters), write=True)

    def transact(self, work: Callable[[Run], Result], *, write: bool) -> Result:
        return self._threads.submit(self._transact, work, write).result()

    def each(self, work: Callable[[Run, Item], Result], items: Iterable[Item], *, write: bool) -> Iterator[Result]:
        """A transaction for each item, a few at once, with the results in order."""
        seconds_to_retry = SECONDS_TO_RETRY_A_BATCH if write else SECONDS_TO_RETRY

        def transact(item: Item) -> Result:
            return self._transact(lambda run: work(run, item), write, seconds_to_retry)

        return in_order(lambda item: self._threads.submit(transact, item), items, BATCHES_IN_FLIGHT)

    def ask(self, query: str, parameters: Mapping[str, Any], *, write: bool = False) -> tuple[list[str], Rows]:
        """Run a query of the user's. The server itself refuses writes unless `write` is set."""

        def answer(runner: neo4j.Session | neo4j.ManagedTransaction) -> tuple[list[str], Rows]:
            self._refuse_if_closed()
            result = runner.run(query, dict(parameters))
            return list(result.keys()), result.values()

        def ask() -> tuple[list[str], Rows]:
            with self._own_errors(users_query=True), self._session(write) as session:
                if not write:
                    return session.execute_read(answer)
                # It may commit as it goes, so it is never repeated. An empty transaction finds a live connection.
                session.execute_write(lambda _: None)
                return answer(session)

        return self._threads.submit(ask).result()

    def ask_as_if(self, query: str, change: str, parameters: Mapping[str, Any]) -> tuple[list[str], Rows]:
        """Run a read-only query of the user's on the database as `change` would leave it. Nothing is committed."""

        def answer(transaction: neo4j.ManagedTransaction) -> None:
            self._refuse_if_closed()
            transaction.run(change, dict(parameters)).consume()
            result = transaction.run(query)
            raise _RollBackError(list(result.keys()), result.values())

        def ask() -> tuple[list[str], Rows]:
            with self._own_errors(users_query=True), self._session(write=False) as session:
                session.execute_read(lambda transaction: transaction.run(query).consume())  # refused if it writes
                try:
                    session.execute_write(answer)
                except _RollBackError as ending:
                    columns, rows = ending.args
                return columns, rows

        return self._threads.submit(ask).result()

    @contextmanager
    def holding(
        self, query: str, metadata: dict[str, Any], if_taken: Callable[[], None], /, **parameters: Any
    ) -> Iterator[None]:
        """Run a query and keep its locks, without ever committing it.

        `if_taken` is called if someone else has them. It may raise, to give up the wait.
        """
        taken: Future[None] = Future()
        finished = threading.Event()

        @neo4j.unit_of_work(metadata, timeout=0)  # 0 is no timeout
        def hold(transaction: neo4j.ManagedTransaction) -> None:
            if not finished.is_set():
                transaction.run(query, parameters).consume()
                taken.set_result(None)
                finished.wait()
            raise _RollBackError

        def keep() -> None:
            try:
                with self._own_errors(), self._session(write=True) as session:
                    session.execute_write(hold)
            except Exception as error:
                if not taken.done():
                    taken.set_exception(error)

        # A daemon, because Neo4j cannot be asked to stop waiting, and a wait given up must not delay the exit.
        keeper = threading.Thread(target=keep, name="cflp-lock", daemon=True)
        keeper.start()
        try:
            if not wait([taken], SECONDS_TO_NOTICE_A_DEATH).done:
                self.read(f"EXPLAIN {query}", **parameters)  # a server that is merely slow is as slow at this
                if not wait([taken], SECONDS_TO_NOTICE_A_DEATH).done:
                    if_taken()
            taken.result()
            yield
        finally:
            finished.set()
            if taken.done():
                keeper.join()

    def _last_commit(self) -> frozenset[str]:
        """Even a read's bookmark names the database's latest transaction, and our later reads see that one."""
        with self._own_errors(), self._session(write=False) as session:
            session.execute_read(lambda transaction: transaction.run(pinned("RETURN 1")).consume())
            return session.last_bookmarks().raw_values

    def _session(self, write: bool, seconds_to_retry: float = SECONDS_TO_RETRY) -> neo4j.Session:
        return self._driver.session(
            database=self.name,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
            max_transaction_retry_time=seconds_to_retry if self._has_answered else 0,
        )

    def _transact(
        self, work: Callable[[Run], Result], write: bool, seconds_to_retry: float = SECONDS_TO_RETRY
    ) -> Result:
        """The driver repeats `work` after a deadlock or a lost connection, but never once it may have committed."""

        def attempt(transaction: neo4j.ManagedTransaction) -> Result:
            self._refuse_if_closed()
            return work(lambda query, /, **values: transaction.run(query, values).values())

        with self._own_errors(), self._session(write, seconds_to_retry) as session:
            result = session.execute_write(attempt) if write else session.execute_read(attempt)
        self._has_answered = True
        return result

    @contextmanager
    def _own_errors(self, users_query: bool = False) -> Iterator[None]:
        try:
            yield
        except (Neo4jError, DriverError, OSError) as error:
            failure = self._translated(error, users_query)
            if self.disk and isinstance(failure, ServerError):
                self.disk.blame_the_disk(failure)
            raise failure from error

    def _translated(self, error: Exception, users_query: bool) -> CflpError:
        if isinstance(error, AuthError):
            return ServerError(f"Neo4j at {self.uri} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.")
        if isinstance(error, Neo4jError):
            return self._refusal(error, users_query)
        if isinstance(error, ConfigurationError):  # before 5.7, its protocol cannot turn notifications off
            return self._too_old("an older version")
        if isinstance(error, IncompleteCommit):
            return UnavailableError(
                f"The connection to Neo4j at {self.uri} broke before it confirmed the last step. A change is made "
                "whole or not at all: see which with cflp list or cflp runs before you run the command again."
            )
        said = f"{error} {error.__cause__!r}"  # a routed connection gives its reasons only in the cause
        if "looks like HTTP" in said:
            return ServerError(f"{self.uri} answers in HTTP. Give Neo4j's Bolt port, usually 7687.")
        if "[SSL" in said:
            return ServerError(f"Neo4j at {self.uri} offers no encryption, or a certificate that is not trusted.")
        return UnavailableError(
            f"Cannot reach Neo4j at {self.uri}. Check that it is running, then run the command again."
        )

    def _refusal(self, error: Neo4jError, users_query: bool) -> CflpError:
        code, message = str(error.code), str(error.message).lower()
        failure = f"Neo4j at {self.uri} failed: {error.message}"
        if users_query and ("AccessMode" in code or re.search("read access mode|an implicit transaction", message)):
            return InputError("This query writes, and only cflp query --write may do so.")
        if users_query and isinstance(error, ClientError) and not CUT_SHORT.search(code):
            return InputError(f"Neo4j refused the query: {error.message}")
        if re.search("Forbidden|ReadOnly", code):
            return ForbiddenError(failure)
        if "Statement" in code and not self._has_answered:
            self._check_version()
        return UnavailableError(failure) if error.is_retryable() or CUT_SHORT.search(code) else ServerError(failure)

    def _refuse_if_closed(self) -> None:
        """Closing, as after Ctrl-C, breaks the connections in use, and the driver would start their work again."""
        if self._closed:
            raise ServerError(f"The connection to Neo4j at {self.uri} was closed.")

    def _check_version(self) -> None:
        """Asked only once the first query has failed, as it does on a server that is too old."""
        with suppress(Neo4jError, DriverError):
            version = re.match(r"Neo4j/(\d+)\.(\d+)", self._driver.get_server_info().agent)
            if version and (int(version[1]), int(version[2])) < OLDEST_SERVER:
                raise self._too_old(f"version {version[1]}.{version[2]}")

    def _too_old(self, version: str) -> ServerError:
        major, minor = OLDEST_SERVER
        return ServerError(f"Neo4j at {self.uri} is {version}, and cflp-graph needs {major}.{minor} or later.")
