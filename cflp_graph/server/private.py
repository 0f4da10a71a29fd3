"""Start, find and stop the server that lives in one home folder."""

import json
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import filelock

from ..errors import ServerError, UnavailableError
from ..io.download import default_home
from ..messages import note
from ..writing import write_text
from . import config, processes, room
from .address import ANSWER_SECONDS, Address, Health
from .mending import CUT_AT_THE_TEAR, DataFolder
from .program import Program
from .release import PINNED, Release

if TYPE_CHECKING:
    from ..data.network import Counts

PORT_ATTEMPTS = 3
SYSTEM_DATABASE_FAILED = re.compile(r"(Failed|Unable) to start `?DatabaseId\{\w+\[system\]|\[system/\w+\] Fail to read")


class PrivateServer:
    def __init__(self, home: Path | None = None, release: Release = PINNED) -> None:
        self.home = (home.resolve() if home else default_home()) / "neo4j"
        self.release = release
        self.password_file = self.home / "password"
        self.scratch = self.home / "scratch"
        self._state_file = self.home / "server.json"  # outlasts a stop, so that the next start has the same ports
        self.program = Program(self.home, release)
        self._data = DataFolder(self.home)
        self._full_disk = f"the disk of {self.home} is full, or a limit on file size was reached."

    def status(self) -> Address | None:
        """Where the database answers, or None if it does not."""
        address = self._address()
        return address if address and address.health() == Health.ANSWERS else None

    def start(self) -> Address:
        """Leave the database answering, whatever state a crash or a full disk has left it in."""
        if address := self.status():
            return address
        with self.locked():
            address = self._address()
            health = address.health() if address else Health.CLOSED
            if address and health == Health.ANSWERS:
                return address
            if health == Health.SILENT:
                raise UnavailableError(f"Neo4j gave no answer in {ANSWER_SECONDS} s. Try again, or run: cflp db stop")
            if health == Health.FAILED:
                note("The database has failed, as it does on a full disk. Restarting it.")
            return self._start()

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        with self.locked():
            return self.stop_while_locked()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other command from starting or stopping the server."""
        with ExitStack() as held:
            try:
                self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
                held.enter_context(filelock.FileLock(self.home / "server.lock"))
            except OSError as error:
                raise ServerError(f"Cannot write in {self.home}: {error.strerror}. Set CFLP_HOME.") from error
            yield

    def stop_while_locked(self) -> bool:
        """Stop the server. If its database was sound, the files are then fit for neo4j-admin."""
        address = self._address()
        health = address.health() if address else Health.CLOSED
        # Asked to stop, a failed database writes on after the tear in its log, and then cannot recover.
        # One that a killed command left, at ports unknown, may have failed too.
        may_have_failed = health in (Health.FAILED, Health.CLOSED)
        was_running = self._end(kill=may_have_failed or processes.TERMINATE_IS_A_KILL)
        if health == Health.ANSWERS and processes.TERMINATE_IS_A_KILL:
            self.program.close_cleanly()
        return was_running

    def clear_leftovers(self) -> None:
        """Finish or undo a backup, restore or mending that was cut short. The server must be locked and stopped."""
        if self.scratch.exists():
            shutil.rmtree(self.scratch)
        self._data.finish_swap()
        self._data.undo_unfinished_cut()

    def prepare(self) -> None:
        """Fetch the jars and set the password, where that is not yet done."""
        self.program.install()
        if not self.password_file.exists():
            self._create_account(secrets.token_hex(16))

    def check_room(self, counts: "Counts") -> None:
        """Raise LimitError if this many nodes, links and contacts plainly will not fit on the disk."""
        address = self._address()
        room.check_load(self.home, address.pid if address else None, counts)

    def blame_the_disk(self, error: ServerError) -> None:
        """Raise a clearer error where a full disk is behind this one. Neo4j's own does not name it."""
        address = self._address()
        failed = address is not None and address.health() == Health.FAILED
        if room.is_full(self.home, self.program.said() if failed else str(error)):
            raise ServerError(
                f"Neo4j could not write: {self._full_disk} Free some space. The next command, or connect(), "
                "then brings back every dataset whole."
            ) from error

    def _state(self) -> tuple[int, tuple[int, int]] | None:
        """The pid and ports of the latest start."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            state = json.loads(self._state_file.read_text(encoding="utf-8"))
            return int(state["pid"]), (int(state["bolt_port"]), int(state["http_port"]))
        return None

    def _address(self) -> Address | None:
        if state := self._state():
            pid, ports = state
            if processes.home_of(pid) == self.home:
                with suppress(OSError):
                    return Address(pid, *ports, self.password())
        return None

    def password(self) -> str:
        return self.password_file.read_text(encoding="utf-8")

    def _create_account(self, password: str) -> None:
        self.password_file.unlink(missing_ok=True)  # so that the next start does this again, if it is cut short
        self.program.configure(config.PREFERRED_PORTS)
        self._data.forget_accounts()
        self.program.set_password(password)
        write_text(self.password_file, password, private=True)

    def _end(self, *, kill: bool) -> bool:
        running = [pid for pid, home in processes.servers().items() if home == self.home]
        processes.end(running, kill=kill)
        return bool(running)

    def _start(self) -> Address:
        self.stop_while_locked()
        self.clear_leftovers()
        room.require(self.home, room.TO_START)
        self.prepare()
        note("Starting the private Neo4j server. It keeps running afterwards; stop it with: cflp db stop")
        state = self._state()
        ports = state[1] if state else config.PREFERRED_PORTS
        address = self._launch(ports)
        if not address and self._system_failed():
            self._create_account(self.password())
            address = self._launch(ports)
        if not address and self._data.is_blank():
            self._data.begin_again()
            address = self._launch(ports)
        if not address and self.program.found_a_tear() and not self._system_failed():
            self._cut_the_log()
            address = self._launch(ports)
        if not address:
            raise self._failure()
        started = {"pid": address.pid, "bolt_port": address.bolt_port, "http_port": address.http_port}
        write_text(self._state_file, json.dumps(started), private=True)
        return address

    def _launch(self, wanted: tuple[int, int], *, cutting: bool = False) -> Address | None:
        """A server whose database answers, or no server at all. A full disk raises, since nothing mends that."""
        for _ in range(PORT_ATTEMPTS):
            ports = config.free_ports(wanted)
            self.program.configure(ports, CUT_AT_THE_TEAR if cutting else None)
            if pid := self.program.launch(give_up_at_a_tear=not cutting):
                address = Address(pid, *ports, self.password())
                if address.health() == Health.ANSWERS:
                    return address
                self._end(kill=True)
            self._refuse_if_full()
            if "already in use" not in self.program.said():  # else another program took the port meanwhile
                break
        return None

    def _system_failed(self) -> bool:
        return bool(SYSTEM_DATABASE_FAILED.search(self.program.said()))

    def _cut_the_log(self) -> None:
        note("Mending Neo4j's transaction log.")
        with self._data.cutting_the_log():
            self._data.cut_torn_checkpoint(self.program.said())
            # On other ports, so that no open Store writes while the cut may yet be undone.
            if not self._launch(config.ANY_PORTS, cutting=True):
                raise self._failure()
            self._end(kill=False)
            self._refuse_if_full()

    def _refuse_if_full(self) -> None:
        if room.is_full(self.home, self.program.said()):
            raise ServerError(
                f"Neo4j did not start: {self._full_disk} Your data is kept. Free some space, then try again."
            )

    def _failure(self) -> ServerError:
        logs = f"{self.program.console_log} and {self.program.debug_log}"
        return UnavailableError(f"Neo4j did not start. {self.program.last_cause()} Its logs are {logs}")
