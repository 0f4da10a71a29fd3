"""Mailboxes to a table of senders, recipients and dates. Nothing else of a message is kept."""

import datetime
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from email.parser import HeaderParser
from email.utils import parsedate_to_datetime
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

import pandas as pd
from fsspec.utils import infer_compression

from ...errors import InputError
from ...messages import progress
from ..tables.addresses import addresses
from ..tables.files import parsing, read_bytes, suffix
from ..tables.header import Expected
from ..tables.table import Table, Tables
from .reader import Reader

ENDINGS = (".mbox", ".mbx", ".eml")
FIRST_YEAR = 1971
BLANK_LINES = (b"\n", b"\r\n")


def is_mail(path: Path) -> bool:
    if path.is_dir() or suffix(path) in ENDINGS:
        return True
    if suffix(path) not in ("", ".txt") or not path.is_file():
        return False
    with parsing(path, "a file"), path.open("rb") as file:  # mail programs save an mbox with no ending
        return re.match(rb"From .*\n[\w-]+: ", file.read(2000)) is not None


def read(path: Path, _: Expected) -> Tables:
    places = []
    rows = []
    for place, head in _messages(path):
        places.append(place)
        rows.append(_headers(head))
    if not rows:
        raise InputError(f"{path} holds no mail: neither an mbox, a Maildir nor .eml files.")
    frame = pd.DataFrame(rows, columns=["From", "To", "Date"])
    frame["Date"] = pd.to_datetime(frame["Date"], utc=True, errors="coerce")
    table = Table.of_frame(frame, path.name, unit="message", verbatim=True)
    return Tables(replace(table, places=places))


def _messages(path: Path) -> Iterator[tuple[str, bytes]]:
    """Where each message is, and its header lines."""
    if path.is_dir():
        files = [file for file in sorted(path.rglob("*")) if file.is_file() and not file.name.startswith(".")]
        with progress(f"Reading {path.name}", len(files)) as advance:
            for file in files:
                if file.parent.name in ("cur", "new") and suffix(file) != ".mbox":
                    with file.open("rb") as message:
                        yield file.name, _head(message)
                elif file.suffix.lower() != ".zip" and is_mail(file):
                    yield from _messages(file)
                advance(1)
        return
    with io.BytesIO(read_bytes(path)) if infer_compression(path.name.lower()) else path.open("rb") as stream:
        if suffix(path) == ".eml":
            yield path.name, _head(stream)
        else:
            for number, head in enumerate(_mbox_heads(stream, path.name), 1):
                yield f"message {number} of {path.name}", head


def _head(lines: Iterable[bytes]) -> bytes:
    return b"".join(takewhile(lambda line: line not in BLANK_LINES, lines))


def _mbox_heads(box: BinaryIO, name: str) -> Iterator[bytes]:
    """The mailbox module reads only plain files, and unpacked mail must not be left on disk."""
    size = box.seek(0, io.SEEK_END)
    done = box.seek(0)
    head: list[bytes] | None = None
    with progress(f"Reading {name}", size) as advance:
        for line in box:
            opens_message = line.startswith(b"From ")
            if head is not None and (opens_message or line in BLANK_LINES):
                yield b"".join(head)
                advance(box.tell() - done)
                head = None
                done = box.tell()
            if opens_message:
                head = []
            elif head is not None:
                head.append(line)
    if head is not None:
        yield b"".join(head)


def _headers(head: bytes) -> tuple[list[str], list[str], datetime.datetime | None]:
    message = HeaderParser().parsestr(head.decode("utf-8-sig", errors="replace"))
    recipients = [value for field in ("To", "Cc", "Bcc") for value in message.get_all(field, [])]
    return addresses(message.get("From", ""))[:1], addresses(", ".join(recipients)), _date(message.get("Date", ""))


def _date(text: str) -> datetime.datetime | None:
    """None too for what only a wrong clock gives: it would put the message on the wrong side of a cutoff."""
    try:
        parse = datetime.datetime.fromisoformat if re.match(r"\s*\d{4}-", text) else parsedate_to_datetime
        date = parse(text.strip())
        date = date.replace(tzinfo=date.tzinfo or datetime.UTC).astimezone(datetime.UTC)
    except (ValueError, OverflowError):
        return None
    tomorrow = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=1)
    return date if date.year >= FIRST_YEAR and date <= tomorrow else None


READER = Reader(title="mail", endings=ENDINGS, recognises=is_mail, read=read, is_mail=True)
