"""Start, find and stop the server that lives in one home folder."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

import filelock
import platformdirs
import psutil

from ..errors import ServerError
from ..messages import note
from ..writing import replacing
from . import config
from .java import find_java
from .release import PINNED, Release

USER = DATABASE = "neo4j"
START_SECONDS = 600  # recovery after a crash can take minutes
START_ATTEMPTS = 3


def default_home() -> Path:
    return Path(os.environ.get("CFLP_HOME") or platformdirs.user_data_dir("cflp-graph")).expanduser().resolve()


@dataclass(frozen=True)
class Address:
    pid: int
    bolt_port: int
    http_port: int
    password: str = field(repr=False)

    @property
    def uri(self) -> str:
        return f"bolt://{config.HOST}:{self.bolt_port}"

    @property
    def auth(self) -> tuple[str, str]:
        return USER, self.password

    def browser_url(self, query: str) -> str:
        server = f"bolt://{USER}@{config.HOST}:{self.bolt_port}"
        options = urlencode({"dbms": server, "db": DATABASE, "cmd": "edit", "arg": query})
        return f"http://{config.HOST}:{self.http_port}/browser/?{options}"


class PrivateServer:
    def __init__(self, home: Path | None = None, release: Release = PINNED) -> None:
        self.home = (home.resolve() if home else default_home()) / "neo4j"
        self.release = release
        self.password_file = self.home / "password"
        self.log_file = self.home / "console.log"
        self._state_file = self.home / "server.json"
        self._home_argument = f"--home-dir={self.home}"

    def status(self) -> Address | None:
        """Where the server answers, or None if it is not running."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            state = json.loads(self._state_file.read_text(encoding="utf-8"))
            if self._is_ours(state["pid"]):
                return Address(**state, password=self.password_file.read_text(encoding="utf-8"))
        return None

    def start(self) -> Address:
        if address := self.status():
            return address
        with self.locked():
            return self.status() or self._start()

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        with self.locked():
            return self.stop_while_locked()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other command from starting or stopping the server."""
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise ServerError(f"Cannot create {self.home}: {error.strerror}. Set CFLP_HOME.") from error
        with filelock.FileLock(self.home / "server.lock"):
            yield

    def stop_while_locked(self) -> bool:
        # Every process is looked at, since a start that was cut short has left no pid.
        running = [pid for pid in psutil.pids() if self._is_ours(pid)]
        self._state_file.unlink(missing_ok=True)
        for pid in running:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(pid).terminate()
        while any(self._is_ours(pid) for pid in running):
            time.sleep(0.05)
        if running:
            time.sleep(0.1)  # its command line goes just before its files close
        return bool(running)

    def admin(self, *arguments: str) -> None:
        """Run neo4j-admin. The arguments go in a file, which keeps a password out of the process list."""
        argument_file = self.home / "admin.args"
        words = ["org.neo4j.cli.AdminTool", *arguments]
        _write(argument_file, "\n".join(json.dumps(word, ensure_ascii=False) for word in words))
        try:
            done = subprocess.run(
                [*self._java(), f"@{argument_file}"], env=self._environment(), capture_output=True, check=False
            )
        finally:
            argument_file.unlink()
        if done.returncode:
            said = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()
            raise ServerError(f"neo4j-admin {' '.join(arguments[:2])} failed: {' '.join(said[-3:])}")

    def prepare(self) -> None:
        """Fetch the jars and set the password, where that is not yet done."""
        self._java()  # fail before a download that could not be used
        self.release.install(self.home / "lib")
        for folder in ("conf", "import"):
            (self.home / folder).mkdir(exist_ok=True)
        if self.password_file.exists():
            return
        self._configure(config.PREFERRED_PORTS)
        # The system database holds only the account, so a lost password costs no data.
        for folder in ("databases/system", "transactions/system", "dbms"):
            shutil.rmtree(self.home / "data" / folder, ignore_errors=True)
        password = secrets.token_hex(16)
        self.admin("dbms", "set-initial-password", password)
        _write(self.password_file, password)

    def _is_ours(self, pid: int) -> bool:
        try:
            return self._home_argument in psutil.Process(pid).cmdline()
        except psutil.Error:
            return False

    def _java(self) -> list[str]:
        java = find_java(self.release.java_versions)
        return [java, "-cp", str(self.home / "lib" / "*"), *config.java_options()]

    def _environment(self) -> dict[str, str]:
        # An inherited NEO4J_CONF would override this home.
        kept = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        return {**kept, "NEO4J_HOME": str(self.home)}

    def _configure(self, ports: tuple[int, int]) -> None:
        settings = {**config.settings(*ports), **self.release.settings}
        lines = "".join(f"{name}={value}\n" for name, value in settings.items())
        _write(self.home / "conf" / "neo4j.conf", lines)

    def _start(self) -> Address:
        self.stop_while_locked()
        self._clear_leftovers()
        self.prepare()
        note("Starting the private Neo4j server. It keeps running afterwards; stop it with: cflp db stop")
        for attempt in range(START_ATTEMPTS):
            bolt_port, http_port = config.free_ports((0, 0) if attempt else config.PREFERRED_PORTS)
            self._configure((bolt_port, http_port))
            if pid := self._launch():
                state = {"pid": pid, "bolt_port": bolt_port, "http_port": http_port}
                _write(self._state_file, json.dumps(state))
                return Address(**state, password=self.password_file.read_text(encoding="utf-8"))
            if "already in use" not in self._log():  # else another program took the port meanwhile
                break
        causes = [line for line in self._log().splitlines() if "Caused by" in line or "ERROR" in line]
        raise ServerError(f"Neo4j did not start. {''.join(causes[-1:])[:300]} Its log is {self.log_file}")

    def _clear_leftovers(self) -> None:
        """Finish or undo a backup or restore that was cut short."""
        scratch, data, data_next = self.home / "scratch", self.home / "data", self.home / "data-next"
        for state in scratch.rglob("server.lock"):
            PrivateServer(state.parent.parent, self.release).stop_while_locked()
        if scratch.exists():
            shutil.rmtree(scratch)
        if data_next.exists():
            if data.exists():
                shutil.rmtree(data_next)
            else:
                data_next.rename(data)

    def _launch(self) -> int | None:
        arguments = [self._home_argument, f"--config-dir={self.home / 'conf'}", "--console-mode"]
        # Detached, so that Ctrl-C or a closed terminal does not take the server along.
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with self.log_file.open("wb") as log:
            process = psutil.Popen(
                [*self._java(), self.release.main_class, *arguments],
                cwd=self.home,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=flags,
            )
        deadline = time.monotonic() + START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            # The log, not the port: whoever answers there might not be this server.
            if " Started." in self._log():
                return int(process.pid)
            time.sleep(0.05)
        with suppress(psutil.NoSuchProcess):
            process.kill()
        return None

    def _log(self) -> str:
        return self.log_file.read_text(encoding="utf-8", errors="replace")


def _write(file: Path, text: str) -> None:
    with replacing(file, private=True) as stream:
        stream.write(text.encode())
