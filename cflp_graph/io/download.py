"""Fetch files that are pinned by checksum, from an address or a folder."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ..errors import CflpError
from ..messages import progress
from ..writing import replacing

THREADS = 8
TIMEOUT_SECONDS = 60


class DownloadError(CflpError):
    """A file could not be fetched, or was not the pinned one."""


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


def download(files: Sequence[Pinned], label: str) -> None:
    """Put each file in place, whole and verified, or not at all."""
    import requests

    session = requests.Session()

    def pieces(source: str | Path) -> Iterator[bytes]:
        try:
            if isinstance(source, Path):
                yield source.read_bytes()
                return
            with session.get(source, stream=True, timeout=TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                yield from response.iter_content(1 << 16)
        except requests.HTTPError as error:
            raise DownloadError(f"Could not fetch {source} (HTTP {error.response.status_code}).") from error
        except OSError as error:
            raise DownloadError(f"Could not fetch {source} ({type(error).__name__}).") from error

    def fetch(file: Pinned) -> None:
        if file.is_in_place():
            return
        try:
            file.target.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DownloadError(f"Cannot create {file.target.parent}: {error.strerror}.") from error
        digest = hashlib.sha256()
        with replacing(file.target) as stream:
            for piece in pieces(file.source):
                digest.update(piece)
                stream.write(piece)
            if digest.hexdigest() != file.sha256.lower():
                raise DownloadError(f"{file.source} does not match its pinned SHA-256 checksum.")

    with session, ThreadPoolExecutor(THREADS) as pool, progress(label, len(files)) as advance:
        for _ in pool.map(fetch, files):
            advance(1)
