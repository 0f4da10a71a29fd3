"""The files at a path, be it one file, a folder or an archive, each as a stream that is unpacked as it is read."""

import io
import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import IO, Any

from fsspec.compression import compr
from fsspec.utils import infer_compression

from ..tables.files import parsing

Place = tuple[str, ...]
"""The folders that lead to a file from the path that was given, and then its name."""
Files = Generator[tuple[Place, IO[bytes]], None, None]

TAR_ENDINGS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_APPLE_ATTACHMENT = re.compile(r"(?:^|/)Attachments/\d+/[\d.]+/|\.emlxpart$")
_ENCRYPTED = 0x1


def is_collection(path: Path) -> bool:
    return path.is_dir() or path.name.lower().endswith((".zip", *TAR_ENDINGS))


def size_on_disk(path: Path) -> int:
    return sum(file.stat().st_size for _, file in _on_disk(path))


def files_at(path: Path, advance: Callable[[float], None] = lambda _: None) -> Files:
    """`advance` is told of the bytes that are read from disk."""
    for place, file in _on_disk(path):
        with parsing(file, "mail"), io.BufferedReader(_CountedFile(file, advance)) as stream:
            yield from _within(place, stream, is_given=file == path)


class _CountedFile(io.FileIO):
    def __init__(self, path: Path, advance: Callable[[float], None]) -> None:
        super().__init__(path)
        self.advance = advance

    def readinto(self, buffer: Any) -> int | None:
        count = super().readinto(buffer)
        self.advance(count or 0)
        return count


def _on_disk(path: Path) -> Iterator[tuple[Place, Path]]:
    if not path.is_dir():
        yield (path.name,), path
        return
    for folder, subfolders, names in os.walk(path, onerror=_raise):
        subfolders.sort()
        folders = Path(folder).relative_to(path).parts
        for name in sorted(names):
            file = Path(folder, name)
            if file.is_file() and not _APPLE_ATTACHMENT.search(file.relative_to(path).as_posix()):
                yield (*folders, name), file


def _raise(error: OSError) -> None:
    raise error


def _within(place: Place, stream: IO[bytes], *, is_given: bool) -> Files:
    name = place[-1].lower()
    folders = () if is_given else place
    if name.endswith(".zip"):
        with zipfile.ZipFile(stream) as archive:
            for entry in archive.infolist():
                if entry.is_dir() or _APPLE_ATTACHMENT.search(entry.filename):
                    continue
                inside = (*folders, *Path(entry.filename).parts)
                if entry.flag_bits & _ENCRYPTED and not is_given:  # a saved attachment must not stop the load
                    yield inside, io.BytesIO()
                else:
                    with archive.open(entry) as member:
                        yield from _unpacked(inside, member)
    elif name.endswith(TAR_ENDINGS):
        with tarfile.open(fileobj=stream) as tar:
            for item in tar:
                if item.isfile() and not _APPLE_ATTACHMENT.search(item.name) and (content := tar.extractfile(item)):
                    yield from _unpacked((*folders, *Path(item.name).parts), content)
    else:
        yield from _unpacked(place, stream)


def _unpacked(place: Place, stream: IO[bytes]) -> Files:
    compression = infer_compression(place[-1].lower())
    if compression in (None, "zip") or place[-1].startswith("._"):  # macOS's notes on a file take its name
        yield place, stream
    else:
        with compr[compression](stream, mode="rb") as unpacked:
            yield place, unpacked
