"""A short-lived Neo4j on a data folder, at a port that no other command knows."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from ..errors import UnavailableError
from . import config, processes
from .private import PrivateServer
from .program import Program

JAVA_OPTIONS = ("-Xmx1g", config.QUICK_COMPILER)
PAGE_CACHE = "256m"


@dataclass(frozen=True)
class TemporaryServer:
    program: Program
    process: psutil.Popen
    port: int

    def uri(self) -> str:
        """Where it answers, once it has started."""
        if not self.program.wait_for_start(self.process):
            raise UnavailableError(f"Neo4j did not start. {self.program.last_cause()}")
        return f"bolt://{config.HOST}:{self.port}"

    def kill(self) -> None:
        """What was committed stays. A graceful stop after a full disk would damage the log."""
        processes.kill_child(self.process)

    def close(self) -> None:
        """Stop, and leave the files fit for neo4j-admin."""
        processes.end([self.process.pid], kill=processes.TERMINATE_IS_A_KILL)
        if processes.TERMINATE_IS_A_KILL:
            self.program.close_cleanly()


@contextmanager
def temporary_server(server: PrivateServer, data: Path, scratch: Path) -> Iterator[TemporaryServer]:
    """Launch on `data`, while `server` is locked and stopped.

    It names the same home as `server`, whose next start or stop therefore ends one that a killed command left.
    """
    folder = Path(tempfile.mkdtemp(dir=scratch))
    settings = {
        "server.http.enabled": "false",
        "server.memory.pagecache.size": PAGE_CACHE,
        "server.directories.data": data.relative_to(server.home).as_posix(),
        "server.directories.logs": (folder / "logs").relative_to(server.home).as_posix(),
    }
    program = Program(server.home, server.release, folder, settings, JAVA_OPTIONS)
    ports = config.free_ports(config.ANY_PORTS)
    program.configure(ports)
    running = TemporaryServer(program, program.spawn(detached=False), ports[0])
    try:
        yield running
    finally:
        running.kill()
