"""Tell how a file stores mail, and read the headers of its messages."""

import codecs
import io
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import IO

from .files import Place, ending
from .headers import FIELD_NAME, MOST_HEADER_BYTES, Fields, fields_of, mbox_fields, message_fields

START_BYTES = 1 << 16
APPLE_FLAGS = "apple-flags"
"""The key of the number that Apple Mail keeps after a message."""
OUTLOOK_ENDINGS = (".pst", ".ost")


class Kind(Enum):
    MBOX = auto()
    MESSAGE = auto()
    APPLE_MESSAGE = auto()
    OUTLOOK = auto()


_BY_ENDING = {".mbox": Kind.MBOX, ".mbx": Kind.MBOX, ".eml": Kind.MESSAGE, ".emlx": Kind.APPLE_MESSAGE}
ENDINGS = tuple(_BY_ENDING)


def start_of(stream: IO[bytes]) -> bytes:
    return stream.read(START_BYTES).removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")


def kind_of(place: Place, start: bytes) -> Kind | None:
    """By content where the name does not say: mail programs name a file after its folder, or with a number."""
    name = place[-1]
    if start.startswith(b"!BDN") or ending(name) in OUTLOOK_ENDINGS:
        return Kind.OUTLOOK
    if not start or name.startswith("._"):
        return None
    if start.startswith(b"From ") and next(mbox_fields(start, io.BytesIO()), None):
        return Kind.MBOX
    if ending(name) in _BY_ENDING:
        return _BY_ENDING[ending(name)]
    if re.match(FIELD_NAME, start):
        fields = fields_of(b"\n" + re.split(rb"\n\r?\n", start, maxsplit=1)[0])
        if "from" in fields and fields.keys() & {"date", "to", "message-id"}:
            return Kind.MESSAGE
        if "date" in fields and "message-id" in fields:  # its sender may follow a very long list of recipients
            return Kind.MESSAGE
    return None


def headers_in(kind: Kind, start: bytes, rest: IO[bytes]) -> Iterator[Fields]:
    if kind is Kind.MBOX:
        yield from mbox_fields(start, rest)
    elif kind is Kind.MESSAGE:
        yield message_fields(start, rest)
    elif kind is Kind.APPLE_MESSAGE:
        yield _apple_fields(start, rest)


def _apple_fields(start: bytes, rest: IO[bytes]) -> Fields:
    """An .emlx file is a line with the message's length, the message, and a property list."""
    start += rest.read(MOST_HEADER_BYTES)
    tail = start
    while piece := rest.read(START_BYTES):
        tail = tail[-START_BYTES:] + piece
    fields = message_fields(start.partition(b"\n")[2], io.BytesIO())
    properties = tail[tail.rfind(b"<plist") :]
    if flags := re.search(rb"<key>flags</key>\s*<integer>(\d{1,20})<", properties):
        fields[APPLE_FLAGS] = flags[1].decode()
    return fields
