"""Whether the server's disk has room."""

import shutil
import sys
from contextlib import suppress
from math import ceil, inf
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from ..errors import LimitError, ServerError
from .address import DATABASE
from .config import MEGABYTE

if TYPE_CHECKING:
    from ..data.network import Counts

TO_START = 16 * MEGABYTE
SIGNS_OF_A_FULL_DISK = ("No space left", "not enough space", "quota exceeded", "File too large")

# The fewest bytes that each takes: short ids, no attributes, no index entries. docs/server.md has the method.
LOG_PER_NODE, LOG_PER_LINK = 150, 115
STORE_PER_NODE, STORE_PER_LINK = 56, 34
PER_CONTACT = 4
LOG_FILE = 256 * MEGABYTE  # Neo4j then begins another, and may delete this one


def free(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def size_of(*paths: Path) -> int:
    """The bytes in these files and folders."""
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):  # a running server deletes files
            total += size_of(*path.iterdir()) if path.is_dir() else path.stat().st_size
    return total


def is_full(home: Path, log: str = "") -> bool:
    return free(home) < MEGABYTE or any(sign in log for sign in SIGNS_OF_A_FULL_DISK)


def require(home: Path, needed: int) -> None:
    if (left := free(home)) < needed:
        raise ServerError(
            f"The disk of {home} is too full for Neo4j to start: it needs {_megabytes(needed)}, and "
            f"{_megabytes(left)} is free. Your data is kept. Free some space, then run the command again."
        )


def check_load(home: Path, pid: int | None, counts: "Counts") -> None:
    """Refuse what cannot fit even at best. What passes may still fill the disk, which loses nothing."""
    nodes = counts.core + counts.fringe
    links = counts.core_core + counts.core_fringe + counts.fringe_fringe
    times = counts.contacts * PER_CONTACT
    log = min(nodes * LOG_PER_NODE + links * LOG_PER_LINK + times, LOG_FILE)
    store = nodes * STORE_PER_NODE + links * STORE_PER_LINK + times
    # Neo4j reuses the records of dropped data, and all of the present store might be such.
    growth = max(store - size_of(home / "data" / "databases" / DATABASE), 0)
    if log + growth > (left := free(home)):
        raise LimitError(
            f"This needs at least {_megabytes(log + growth)} on the disk of {home}, and {_megabytes(left)} is free. "
            "Nothing was changed. Free some space, or set CFLP_HOME to a folder on a larger disk."
        )
    logs = (home / "data" / "transactions" / DATABASE).glob("neostore.transaction.db.*")
    newest = sorted(logs, key=lambda file: int(file.suffix[1:]))[-1:]
    largest_file = max(min(size_of(*newest) + log, LOG_FILE), links * STORE_PER_LINK)
    if largest_file > (cap := file_size_cap(pid)):
        raise LimitError(
            f"This needs a file of at least {_megabytes(largest_file)} on the disk of {home}, and the server may "
            f"write none over {_megabytes(cap)}. Nothing was changed. Lift the limit (ulimit -f), then: cflp db stop"
        )


def file_size_cap(pid: int | None) -> float:
    """Only Linux shows the limits of another process."""
    if sys.platform == "linux" and pid is not None:
        with suppress(psutil.Error):
            cap, _ = psutil.Process(pid).rlimit(psutil.RLIMIT_FSIZE)
            if cap != psutil.RLIM_INFINITY:
                return cap
    return inf


def _megabytes(size: float) -> str:
    return f"{ceil(size / MEGABYTE):,} MB"
