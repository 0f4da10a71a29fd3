"""A short-lived Neo4j on a data folder, at a port that no other command knows."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import ServerError
from . import config
from .java import find_java
from .private import PrivateServer
from .program import START_SECONDS

JAVA_OPTIONS = ("-Xmx1g", "-XX:TieredStopAtLevel=1")  # the quick compiler alone suits a short life
PAGE_CACHE = "256m"


@dataclass(frozen=True)
class TemporaryServer:
    process: "subprocess.Popen[bytes]"
    port: int
    log: Path

    def uri(self) -> str:
        """Where it answers, once it has started."""
        deadline = time.monotonic() + START_SECONDS
        while " Started." not in (said := self.log.read_text(encoding="utf-8", errors="replace")):
            if self.process.poll() is not None or time.monotonic() > deadline:
                causes = [line for line in said.splitlines() if "Caused by" in line or "ERROR" in line]
                raise ServerError(f"Neo4j did not start. {''.join(causes[-1:])[:300]}")
            time.sleep(0.05)
        return f"bolt://{config.HOST}:{self.port}"

    def kill(self) -> None:
        """What was committed stays. A graceful stop after a full disk would damage the log."""
        self.process.kill()
        self.process.wait()


@contextmanager
def temporary_server(server: PrivateServer, data: Path, scratch: Path, port: int = 0) -> Iterator[TemporaryServer]:
    """Launch on `data`, at `port` or a free one, while `server` is locked and stopped.

    It names the same home as `server`, whose next start or stop therefore ends one that a killed command left.
    """
    folder = Path(tempfile.mkdtemp(dir=scratch))
    port = port or config.free_ports(config.ANY_PORTS)[0]
    settings = {
        **config.settings(port, port),
        **server.release.settings,
        "server.http.enabled": "false",
        "server.memory.pagecache.size": PAGE_CACHE,
        "server.directories.data": data.relative_to(server.home).as_posix(),
        "server.directories.logs": folder.relative_to(server.home).as_posix(),
    }
    lines = "".join(f"{name}={value}\n" for name, value in settings.items())
    (folder / "neo4j.conf").write_text(lines, encoding="utf-8")
    java = [find_java(server.release.java_versions), "-cp", str(server.home / "lib" / "*"), *config.java_options()]
    arguments = [server.release.main_class, f"--home-dir={server.home}", f"--config-dir={folder}", "--console-mode"]
    log = folder / "console.log"
    with log.open("wb") as stream:
        process = subprocess.Popen(
            [*java, *JAVA_OPTIONS, *arguments],
            cwd=server.home,
            env={name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")},
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
        )
    running = TemporaryServer(process, port, log)
    try:
        yield running
    finally:
        running.kill()


def close_cleanly(server: PrivateServer, data: Path, scratch: Path) -> None:
    """Without a signal: a server whose port is taken recovers its database, closes it and leaves."""
    with (
        socket.create_server((config.HOST, 0)) as taken,
        temporary_server(server, data, scratch, taken.getsockname()[1]) as running,
    ):
        running.process.wait()
