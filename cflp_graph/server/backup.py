"""The stopped server's folders: serve one, dump one, load one, and put one in place so that a crash loses nothing."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError, ServerError, UnavailableError
from ..writing import replacing
from . import config, processes
from .address import DATABASE, USER
from .mending import ACCOUNT_FOLDERS, make_durable
from .private import PrivateServer
from .program import Program

DUMP = f"{DATABASE}.dump"
BEFORE_RESTORE = "data-before-restore"
TEMPORARY_JAVA_OPTIONS = ("-Xmx1g", config.QUICK_COMPILER)


@contextmanager
def stopped(server: PrivateServer, *, reads_data: bool = True) -> Iterator[Path]:
    """Keep the server stopped. Yields the scratch folder, which goes afterwards or, after a kill, at the next start."""
    was_running = server.status() is not None
    try:
        server.start()  # a server that crashed must recover before its files can be read
    except ServerError:
        if reads_data or not server.password_file.exists():  # else data that cannot be mended is about to go
            raise
    scratch = server.scratch
    try:
        with server.locked():
            server.stop_while_locked()
            try:
                server.clear_leftovers()  # of a command that was killed while this one waited for the lock
                scratch.mkdir(mode=0o700)
                yield scratch
                shutil.rmtree(scratch)
            except OSError as error:
                raise ServerError(f"Cannot work in {server.home}: {error.strerror or error}.") from error
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    finally:
        if was_running:
            server.start()


class TemporaryServer:
    """A short-lived Neo4j on `data`, at a port that no other command knows, while `server` is locked and stopped.

    It names the same home as `server`, whose next start or stop therefore ends one that a killed command left.
    """

    def __init__(self, server: PrivateServer, data: Path) -> None:
        folder = Path(tempfile.mkdtemp(dir=server.scratch))
        settings = {
            "server.http.enabled": "false",
            "server.memory.pagecache.size": "256m",
            "server.directories.data": data.relative_to(server.home).as_posix(),
            "server.directories.logs": (folder / "logs").relative_to(server.home).as_posix(),
        }
        self._program = Program(server.home, server.release, folder, settings, TEMPORARY_JAVA_OPTIONS)
        ports = config.free_ports(config.ANY_PORTS)
        self._program.configure(ports)
        self._login = f"bolt://{config.HOST}:{ports[0]}", (USER, server.password()), DATABASE
        self._process = self._program.spawn(detached=False)

    def login(self) -> tuple[str, tuple[str, str], str]:
        """Its address, account and database, once it has started."""
        if not self._program.wait_for_start(self._process):
            raise UnavailableError(f"Neo4j did not start. {self._program.last_cause()}")
        return self._login

    def close(self) -> None:
        """Kill it. What was committed stays, while a graceful stop after a full disk would damage the log."""
        processes.kill_child(self._process)

    def stop(self) -> None:
        """Leave the files fit for neo4j-admin."""
        processes.end([self._process.pid], kill=processes.TERMINATE_IS_A_KILL)
        if processes.TERMINATE_IS_A_KILL:
            self._program.close_cleanly()


def empty_data(server: PrivateServer, scratch: Path) -> Path:
    """A data folder with the server's account and no graph."""
    live, fresh = server.home / "data", scratch / "data"
    for folder in ACCOUNT_FOLDERS:
        if (live / folder).exists():
            shutil.copytree(live / folder, fresh / folder)
    return fresh


def dump(server: PrivateServer, data: Path, scratch: Path, file: Path) -> None:
    server.program.admin("database", "dump", DATABASE, f"--to-path={scratch}", _selecting(server, data, scratch))
    with (scratch / DUMP).open("rb") as dumped, replacing(file, private=True) as stream:
        shutil.copyfileobj(dumped, stream)


def load(server: PrivateServer, file: Path, data: Path, scratch: Path) -> None:
    try:
        shutil.copyfile(file, scratch / DUMP)
    except OSError as error:
        raise InputError(f"Cannot copy {file}, and nothing was changed: {error.strerror}.") from error
    try:
        server.program.admin("database", "load", DATABASE, f"--from-path={scratch}", _selecting(server, data, scratch))
    except ServerError as error:
        raise InputError(f"Cannot unpack {file} as a Neo4j dump, and nothing was changed. ({error})") from error
    (scratch / DUMP).unlink()


def swap(server: PrivateServer, fresh: Path, old: Path, scratch: Path) -> None:
    """Make `fresh` the live data, and move the live data to `old`.

    A start deletes data-next where there is data, and else makes it the data. So one of the two is whole throughout.
    """
    live, ready = server.home / "data", server.home / "data-next"
    make_durable(fresh)
    fresh.rename(ready)
    discard(old, scratch)
    live.rename(old)
    ready.rename(live)


def discard_history(server: PrivateServer, scratch: Path) -> None:
    """Discard all that can hold deleted data, besides the live store."""
    crash_reports = [*server.home.glob("hs_err_pid*"), *server.home.glob("*.hprof")]
    for path in (server.home / BEFORE_RESTORE, server.home / "logs", server.program.console_log, *crash_reports):
        discard(path, scratch)


def discard(path: Path, scratch: Path) -> None:
    """In one step, so that no half of a folder stays."""
    if path.exists():
        path.rename(scratch / f"discarded-{path.name}")


def _selecting(server: PrivateServer, data: Path, scratch: Path) -> str:
    """The option that points neo4j-admin at `data`."""
    settings = scratch / "admin.conf"
    settings.write_text(f"server.directories.data={data.relative_to(server.home).as_posix()}\n", encoding="utf-8")
    return f"--additional-config={settings}"
