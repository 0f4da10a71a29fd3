"""Fetch files that are pinned by checksum, from an address or a folder."""

import hashlib
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .errors import CflpError
from .messages import progress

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
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    session = requests.Session()

    def fetch(file: Pinned) -> None:
        def write(_url: str, scratch: str, _pooch: object) -> None:
            if isinstance(file.source, Path):
                shutil.copyfile(file.source, scratch)
                return
            with session.get(file.source, stream=True, timeout=TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                with Path(scratch).open("wb") as out:
                    out.writelines(response.iter_content(1 << 16))

        try:
            file.target.parent.mkdir(parents=True, exist_ok=True)
            pooch.retrieve(
                str(file.source), file.sha256, fname=file.target.name, path=file.target.parent, downloader=write
            )
        except requests.HTTPError as error:
            raise DownloadError(f"Could not fetch {file.source} (HTTP {error.response.status_code}).") from error
        except OSError as error:
            raise DownloadError(f"Could not fetch {file.source} ({type(error).__name__}).") from error
        except ValueError as error:
            raise DownloadError(f"{file.source} does not match its pinned SHA-256 checksum.") from error

    with session, ThreadPoolExecutor(THREADS) as pool, progress(label, len(files)) as advance:
        for _ in pool.map(fetch, files):
            advance(1)
