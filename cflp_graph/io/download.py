"""Fetch files that are pinned by checksum, from an address or a folder."""

import hashlib
import os
import re
import shutil
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import platformdirs

from ..errors import CflpError, UnavailableError
from ..messages import progress
from ..writing import replacing

THREADS = 8
RETRIES = 1
"""More would keep someone who is offline waiting, and a second run fetches only what is missing."""
CONNECT_SECONDS = 4
READ_SECONDS = 60


class DownloadError(CflpError):
    """A file could not be fetched, or was not the pinned one."""


class UnreachableError(DownloadError, UnavailableError):
    """The host did not answer, or is busy."""


@dataclass(frozen=True)
class Pinned:
    source: str | Path
    sha256: str
    target: Path

    def is_in_place(self) -> bool:
        if not self.target.is_file():
            return False
        with self.target.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


def default_home() -> Path:
    """The folder that holds the private server and the downloads."""
    return Path(os.environ.get("CFLP_HOME") or platformdirs.user_data_dir("cflp-graph")).expanduser().resolve()


def download(files: Sequence[Pinned], label: str) -> None:
    """Put each file in place, whole and verified, or not at all. After a failure, no further file is begun."""
    import pooch
    import requests

    session = requests.Session()
    failed = threading.Event()

    def fetch(file: Pinned) -> None:
        if failed.is_set() or file.is_in_place():
            return
        try:
            _put_in_place(file, session)
        except CflpError:
            failed.set()
            raise

    logger = pooch.get_logger()
    was_disabled, logger.disabled = logger.disabled, True  # it would print a line for every file
    try:
        with session, ThreadPoolExecutor(THREADS) as pool, progress(label, len(files)) as advance:
            for _ in pool.map(fetch, files):
                advance(1)
    finally:
        logger.disabled = was_disabled


def _put_in_place(file: Pinned, session: Any) -> None:
    import pooch

    def transfer(source: str, output: str, _: object) -> None:
        """pooch's HTTPDownloader connects anew for each file, which makes Neo4j's jars five times slower."""
        if isinstance(file.source, Path):
            shutil.copyfile(source, output)
            return
        with session.get(source, stream=True, timeout=(CONNECT_SECONDS, READ_SECONDS)) as response:
            response.raise_for_status()
            with Path(output).open("wb") as stream:
                stream.writelines(response.iter_content(1 << 16))

    try:
        file.target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DownloadError(f"Cannot create {file.target.parent}: {error.strerror}.") from error
    # pooch works in the system's temporary folder, so that a kill leaves no partial file among ours.
    with ExitStack() as stack:
        try:
            scratch = stack.enter_context(TemporaryDirectory(prefix="cflp-"))
            retries = 0 if isinstance(file.source, Path) else RETRIES
            fetcher = pooch.Pooch(scratch, "", {"copy": file.sha256}, {"copy": str(file.source)}, retries)
            copy = Path(fetcher.fetch("copy", downloader=transfer))
        except OSError as error:  # those of HTTP too
            response = getattr(error, "response", None)
            cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
            kind = UnreachableError if re.match("Connect|.*Timeout|Chunked|HTTP (5|429)", cause) else DownloadError
            raise kind(f"Could not fetch {file.source} ({cause}).") from error
        except ValueError as error:
            raise DownloadError(f"{file.source} does not match its pinned SHA-256 checksum.") from error
        with copy.open("rb") as content, replacing(file.target) as stream:
            shutil.copyfileobj(content, stream)
