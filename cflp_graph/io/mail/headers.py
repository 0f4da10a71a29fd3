"""Tell how a file stores mail, and read its messages' headers without splitting the bodies into lines."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from typing import IO

from ..tables.files import ending
from .files import Place

Fields = dict[str, str]
"""A message's headers, by their names in lower case. All its recipients are under `to`."""

ENVELOPE = "envelope"
"""The key of the line that opens a message in an mbox."""
WANTED = (
    *("from", "to", "cc", "bcc", "date", "delivered-to"),
    *("message-id", "in-reply-to", "references", "list-id", "list-post", "reply-to", "x-original-from"),
    *("x-gmail-labels", "x-mozilla-status", "x-mozilla-status2", "x-status", "x-spam-flag", "x-unsent"),
    *("x-mozilla-draft-info", "x-libpst-forensic-sender", "x-libpst-forensic-bcc", "content-type", "subject"),
    *("auto-submitted", "return-path", "precedence", "x-autoreply", "x-autorespond", "x-ms-exchange-inbox-rules-loop"),
    *("list-unsubscribe", "sender", "x-ms-tnef-correlator"),
)
PIECE_BYTES = 1 << 18
MOST_HEADER_BYTES = 1 << 24  # far more than any mail server accepts
MOST_MEASURED_BYTES = 1 << 26  # a body is held in memory while its stated length is checked
FIELD_NAME = rb"[!-9;-~]+[ \t]*:"

_OPENING = b"\nFrom "
_HEAD_END = re.compile(rb"\n(?:\r?\n|From (?![ \t]*:))")
_FIELD = re.compile(rf"\n({'|'.join(WANTED)})[ \t]*:(.*(?:\n[ \t].*)*)".encode(), re.I)
_ENVELOPE_THEN_FIELD = re.compile(rb"\nFrom (.*)\n(?:>From .*\n)?" + FIELD_NAME)
_CONTENT_LENGTH = re.compile(rb"\ncontent-length:[ \t]*(\d{1,10})\s*?(?:\n|\Z)", re.I)
_BODY_END = re.compile(rb"[\r\n]{0,4}(?:(?<=\n)From |\Z)")
_BODY_END_BYTES = 10
_TIME_AND_YEAR = re.compile(r"\d:\d\d.{0,40} \d{4}\b")
START_BYTES = 1 << 16
APPLE_FLAGS = "apple-flags"
"""The key of the number that Apple Mail keeps after a message."""
OUTLOOK_ENDINGS = (".pst", ".ost")


def fields_of(head: bytes) -> Fields:
    """`head` has a line break before each line. Of a repeated field the first counts, but all recipients do."""
    fields: Fields = {}
    for raw_name, raw_value in _FIELD.findall(head):
        name = raw_name.decode().lower()
        value = raw_value.decode(errors="replace").replace("\r", "").replace("\n", "").strip()
        if name in ("to", "cc", "bcc", "x-libpst-forensic-bcc"):
            fields["to"] = f"{fields['to']}; {value}" if "to" in fields else value
        elif name not in fields:
            fields[name] = value
    return fields


def _message_fields(start: bytes, rest: IO[bytes]) -> Iterator[Fields]:
    """The headers of a file of one message, of which `start` has been read."""
    text = b"\n" + start
    if not (end := _HEAD_END.search(text, 1)):
        text += rest.read(MOST_HEADER_BYTES)
        end = _HEAD_END.search(text, 1)
    yield fields_of(text[: end.start()] if end else text)


def _apple_fields(start: bytes, rest: IO[bytes]) -> Iterator[Fields]:
    """An .emlx file is a line with the message's length, the message, and a property list."""
    start += rest.read(MOST_HEADER_BYTES)
    tail = start
    while piece := rest.read(START_BYTES):
        tail = tail[-START_BYTES:] + piece
    (fields,) = _message_fields(start.partition(b"\n")[2], io.BytesIO())
    properties = tail[tail.rfind(b"<plist") :]
    if flags := re.search(rb"<key>flags</key>\s*<integer>(\d{1,20})<", properties):
        fields[APPLE_FLAGS] = flags[1].decode()
    yield fields


def mbox_fields(start: bytes, rest: IO[bytes]) -> Iterator[Fields]:
    """The headers of each message in an mbox, of which `start` has been read."""
    for head in _heads(start, rest):
        if opening := _ENVELOPE_THEN_FIELD.match(head):
            fields = fields_of(head)
            envelope = opening[1].decode(errors="replace")
            if _opens_message(envelope, fields):
                fields[ENVELOPE] = envelope
                yield fields


def _opens_message(envelope: str, fields: Fields) -> bool:
    """Not every program escapes a line of a body that starts with "From "."""
    if fields and _TIME_AND_YEAR.search(envelope):
        return True
    return "from" in fields and ("date" in fields or len(envelope.split()) <= 1)


def _heads(start: bytes, rest: IO[bytes]) -> Iterator[bytes]:
    """From each line that starts with "From " to the next blank line, but not within a body of known length."""
    text = b"\n" + start
    position = 0
    while True:
        opening = text.find(_OPENING, position)
        if opening < 0:
            unfinished = text[max(position, len(text) - len(_OPENING)) :]
        elif end := _HEAD_END.search(text, opening + 1):
            position = end.start()
            head = text[opening:position]
            yield head
            stated = _CONTENT_LENGTH.search(head)
            if stated and end[0].endswith(b"\n") and int(stated[1]) <= MOST_MEASURED_BYTES:
                body_end = end.end() + int(stated[1])
                if (missing := body_end + _BODY_END_BYTES - len(text)) > 0:
                    text = text[position:] + rest.read(max(missing, PIECE_BYTES))
                    body_end -= position
                    position = 0
                # The length is often stale, so it counts only if the next message or the file's end is there.
                if body_end <= len(text) and _BODY_END.match(text, body_end):
                    position = body_end - 1
            continue
        elif len(text) - opening > MOST_HEADER_BYTES:
            position = opening + 1
            continue
        else:
            unfinished = text[opening:]
        piece = rest.read(PIECE_BYTES)
        if not piece:
            if opening >= 0:
                yield unfinished
            return
        text = unfinished + piece
        position = 0


_BY_ENDING = {".mbox": mbox_fields, ".mbx": mbox_fields, ".eml": _message_fields, ".emlx": _apple_fields}
ENDINGS = tuple(_BY_ENDING)


def start_of(stream: IO[bytes]) -> bytes:
    return stream.read(START_BYTES).removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")


def is_outlook(place: Place, start: bytes) -> bool:
    return start.startswith(b"!BDN") or ending(place[-1]) in OUTLOOK_ENDINGS


def scanner_for(place: Place, start: bytes) -> Callable[[bytes, IO[bytes]], Iterator[Fields]] | None:
    """What reads this file's headers, if it is mail. Programs name a file after its folder, so content counts too."""
    name = place[-1]
    if not start or name.startswith("._"):
        return None
    if start.startswith(b"From ") and next(mbox_fields(start, io.BytesIO()), None):
        return mbox_fields
    if ending(name) in _BY_ENDING:
        return _BY_ENDING[ending(name)]
    if not re.match(FIELD_NAME, start):
        return None
    found = fields_of(b"\n" + re.split(rb"\n\r?\n", start, maxsplit=1)[0]).keys()
    has_sender = "from" in found and found & {"date", "to", "message-id"}
    # A sender may also follow a very long list of recipients.
    return _message_fields if has_sender or found >= {"date", "message-id"} else None
