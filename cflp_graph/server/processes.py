"""Find and end server processes."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

HOME_OPTION = "--home-dir="
TERMINATE_IS_A_KILL = sys.platform == "win32"
STOP_SECONDS = 600  # a last checkpoint can take minutes
POLL_SECONDS = 0.05


def home_of(pid: int) -> Path | None:
    """The home folder of this process, if it is a server."""
    with suppress(psutil.Error, OSError, SystemError):  # macOS raises the last two for some processes
        for argument in psutil.Process(pid).cmdline():
            if argument.startswith(HOME_OPTION):
                return Path(argument.removeprefix(HOME_OPTION))
    return None


def servers() -> dict[int, Path]:
    """Each server's home. Every process is looked at, since a start that was cut short has left no pid."""
    return {pid: home for pid in psutil.pids() if (home := home_of(pid))}


def end(pids: Sequence[int], *, kill: bool) -> None:
    """End these processes, and wait until their files and ports are free."""
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            if kill:
                process.kill()
            else:
                process.terminate()
            deadline = time.monotonic() + STOP_SECONDS
            while _holds_files(process):
                time.sleep(POLL_SECONDS)
                if time.monotonic() > deadline:
                    process.kill()


def kill_child(process: psutil.Popen) -> None:
    with suppress(psutil.NoSuchProcess):
        process.kill()
    process.wait()


def _holds_files(process: psutil.Process) -> bool:
    # Linux calls a process a zombie while its other threads are still ending.
    return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
