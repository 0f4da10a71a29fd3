"""Mailboxes to a table of senders, recipients and dates. Nothing else of a message is kept."""

import datetime
import mailbox
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from email.parser import HeaderParser
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

import pandas as pd
from fsspec.utils import infer_compression

from ..errors import InputError
from ..messages import progress
from .files import parsing, read_bytes, suffix
from .ids import addresses
from .table import Table

Opener = Callable[[], IO[bytes] | Any]
FIRST_YEAR = 1971


def is_mail(path: Path) -> bool:
    if path.is_dir() or suffix(path) in (".mbox", ".mbx", ".eml"):
        return True
    if suffix(path) not in ("", ".txt") or not path.is_file():
        return False
    with parsing(path, "a file"), path.open("rb") as file:  # mail programs save an mbox with no ending
        return re.match(rb"From .*\n[\w-]+: ", file.read(2000)) is not None


def read_mail(path: Path) -> Table:
    places, rows = [], []
    with parsing(path, "mail"):
        for place, opener in _messages(path):
            places.append(place)
            rows.append(_headers(opener))
    if not rows:
        raise InputError(f"{path} holds no mail: neither an mbox, a Maildir nor .eml files.")
    frame = pd.DataFrame(rows, columns=["From", "To", "Date"])
    frame["Date"] = pd.to_datetime(frame["Date"], utc=True, errors="coerce")
    return replace(Table.of_frame(frame, path.name, unit="message", verbatim=True), places=places)


def _messages(path: Path) -> Iterator[tuple[str, Opener]]:
    """Where each message is, and how to open it."""
    if path.is_dir():
        files = [file for file in sorted(path.rglob("*")) if file.is_file() and not file.name.startswith(".")]
        with progress(f"Reading {path.name}", len(files)) as advance:
            for file in files:
                if file.parent.name in ("cur", "new") and suffix(file) != ".mbox":
                    yield file.name, partial(file.open, "rb")
                elif file.suffix.lower() != ".zip" and is_mail(file):
                    yield from _messages(file)
                advance(1)
    elif infer_compression(path.name.lower()):
        with tempfile.TemporaryDirectory() as scratch:  # the mailbox module reads only plain files
            unpacked = Path(scratch, path.stem).with_suffix(suffix(path))
            unpacked.write_bytes(read_bytes(path))
            yield from _messages(unpacked)
    elif suffix(path) == ".eml":
        yield path.name, partial(path.open, "rb")
    else:
        box = mailbox.mbox(path.resolve(strict=True), create=False)
        with closing(box), progress(f"Reading {path.name}", len(box)) as advance:
            for number, key in enumerate(box.iterkeys(), 1):
                yield f"message {number} of {path.name}", partial(box.get_file, key)
                advance(1)


def _headers(opener: Opener) -> tuple[list[str], list[str], datetime.datetime | None]:
    with opener() as file:
        head = b"".join(takewhile(lambda line: line not in (b"\n", b"\r\n"), file))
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
