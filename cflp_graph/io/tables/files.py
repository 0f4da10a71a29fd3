"""A path to bytes, text or an XML tree, unpacked."""

import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from bs4 import UnicodeDammit
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import infer_compression

from ... import limits
from ...data.names import listed
from ...errors import CflpError, InputError, NoContactsError
from ...messages import note

# What is published beside data: its description, pictures, and Network Repository's and KONECT's lists about nodes.
_COMPANION = re.compile(
    r"(?:read_?me|licen[cs]e|copying|citation|changelog)\b.*|(?:meta|ent)\..*"
    r"|.*\.(?:html?|md|rst|pdf|docx?|rtf|bib|png|jpe?g|svg|nodes|node_labels|node_attrs|types)",
    re.IGNORECASE,
)


def is_companion(name: str) -> bool:
    return _COMPANION.fullmatch(name) is not None


def ending(name: str) -> str:
    """The ending that names the format, under any compression."""
    path = Path(name.lower())
    return Path(path.stem).suffix if infer_compression(path.name) else path.suffix


def suffix(path: Path) -> str:
    """As `ending`, but a zip archive has that of the file inside."""
    return Path(_zipped_name(path).lower()).suffix if path.suffix.lower() == ".zip" else ending(path.name)


def _zipped_name(path: Path) -> str:
    with parsing(path, "a zip archive"), zipfile.ZipFile(path) as archive:
        # macOS adds hidden files of its own.
        names = [name for name in archive.namelist() if name[-1] != "/" and Path(name).name[0] != "."]
    if len(names) > 1:
        names = [name for name in names if not is_companion(Path(name).name)] or names
    if len(names) != 1:
        raise InputError(f"{path} must hold one file of data, and holds {listed(names) or 'none'}. Unpack it first.")
    return names[0]


@contextmanager
def _unpacked(path: Path) -> Iterator[IO[bytes]]:
    if path.suffix.lower() == ".zip":
        name = _zipped_name(path)
        with parsing(path, "a zip archive"), zipfile.ZipFile(path) as archive, archive.open(name) as file:
            yield file
    else:
        with LocalFileSystem().open(str(path), compression=infer_compression(path.name.lower())) as file:
            yield file


def read_bytes(path: Path) -> bytes:
    content = bytearray()
    try:
        with _unpacked(path) as file:
            while piece := file.read(1 << 24):
                content += piece
                limits.FILE_BYTES.check(len(content), path.name)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if not content or content.isspace():
        raise NoContactsError(f"{path} is empty.")
    return bytes(content)


def read_text(path: Path) -> str:
    content = read_bytes(path)
    # Microsoft 365 writes UTF-16 with no byte-order mark.
    decoded = UnicodeDammit(content, user_encodings=[json.detect_encoding(content), "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path} is not a text file: line {line} holds a NUL character. "
            "Does its name end as its format's usually does?"
        )
    if not str(decoded.original_encoding).startswith("utf"):
        note(f"{path.name} is not UTF-8, and was read as {decoded.original_encoding}.")
    return text


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Report whatever a format's library raises as a fault of the file."""
    try:
        yield
    except (CflpError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"Cannot read {path} as {kind}: {str(error) or type(error).__name__}") from error


def read_xml(path: Path, namespace: str) -> ElementTree.Element:
    """The root, with the format's own elements in `namespace`, whichever version of it the file gives, or none."""

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(f"{path.name} declares the XML entity {name!r}, which could expand to any size. Write it out.")

    content = read_bytes(path)
    guard = expat.ParserCreate()
    guard.EntityDeclHandler = refuse_entity
    guard.Parse(content, True)
    root = ElementTree.fromstring(content)
    given = root.tag.rpartition("}")[0]
    if given != "{" + namespace:
        for element in root.iter():
            prefix, _, name = element.tag.rpartition("}")
            if prefix == given:
                element.tag = f"{{{namespace}}}{name}"
    return root
