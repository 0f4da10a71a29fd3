"""The little that is kept of a message."""

import datetime
import re
from collections import Counter
from email.utils import parsedate_to_datetime

from ..tables.vocabulary import ZONES
from .files import Place
from .headers import ENVELOPE, Fields
from .people import Person, first_address, recipients_of, sender_of

FIRST_YEAR = 1971

_MESSAGE_ID = re.compile(r"<([^<>]+)>")
_NAMED_ZONE = re.compile(rf"(?<=:\d\d) +\(?({'|'.join(ZONES)})( DST)?\b\)?(?! *[+-]\d)", re.I)
_LOOSE_OFFSET = re.compile(r"(?<=:\d\d) +(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?\b")
_ENVELOPE_DATE = re.compile(
    r"([A-Z][a-z]{2}) +(\d\d?) (\d\d?:\d\d(?::\d\d)?)( [+-]\d{4}| [A-Z]{3,4})? (\d{4})( [+-]\d{4})?"
)


class Message:
    """`number` is its position in an mbox, from 1. `names` gains each of its addresses with its display name."""

    def __init__(
        self, fields: Fields, file: Place, number: int | None, names: set[Person], *, in_sent_folder: bool
    ) -> None:
        recipients = recipients_of(fields)
        sender = sender_of(fields, recipients)
        names.update(recipients, [sender] if sender else [])
        ids = _MESSAGE_ID.findall(fields.get("message-id", ""))
        answered = _MESSAGE_ID.findall(fields.get("in-reply-to", ""))[:1]
        answered = answered or _MESSAGE_ID.findall(fields.get("references", ""))[-1:]
        self.file = file
        self.number = number
        self.sender = sender[0] if sender else None
        self.recipients = [address for address, _ in recipients]
        self.date = _date(fields)
        self.in_sent_folder = in_sent_folder
        self.delivered_to = first_address(fields.get("delivered-to"))
        self.id: str | None = ids[0] if ids else None
        self.answers: str | None = answered[0] if answered else None  # the id of the message that it replies to
        self.has_list_header = "list-id" in fields or "list-post" in fields
        self.list_address = first_address(fields.get("list-post"))
        self.is_bulk = _is_bulk(fields)

    @property
    def place(self) -> str:
        name = "/".join(self.file)
        return name if self.number is None else f"message {self.number} of {name}"

    @property
    def people(self) -> set[str]:
        return {self.sender, *self.recipients} if self.sender else set(self.recipients)


def _is_bulk(fields: Fields) -> bool:
    """Sent by a machine (RFC 3834), or to subscribers who cannot post (RFC 2369)."""
    precedence = fields.get("precedence", "").lower()
    if fields.get("auto-submitted", "").lower().startswith("auto-"):
        # A calendar marks a person's invitation so too, but names itself as the sender, or is Outlook.
        return "sender" not in fields and "x-ms-tnef-correlator" not in fields
    if "mailto:" in fields.get("list-post", "").lower() or "in-reply-to" in fields:
        return False
    return "list-unsubscribe" in fields or precedence in ("bulk", "junk")


def bulk_senders(messages: list[Message]) -> dict[str, bool]:
    """Whether each sender sent nothing but bulk or machine mail."""
    people = {message.sender for message in messages if not message.is_bulk or message.in_sent_folder}
    return {message.sender: message.sender not in people for message in messages if message.sender}


def display_names(messages: list[Message], names: list[Person]) -> dict[str, str]:
    """One for each address in these messages. Of several, it is the first that most other addresses have too."""
    people = {address for message in messages for address in message.people}
    shown = [(address, name) for address, name in names if address in people and "@" not in name]
    bearers = Counter(name for _, name in {(address, name.lower()) for address, name in shown})
    shown.sort(key=lambda person: -bearers[person[1].lower()])
    return dict(reversed(shown))


def _date(fields: Fields) -> datetime.datetime | None:
    """None too for what only a wrong clock gives: it would put the message on the wrong side of a cutoff."""
    date = _parsed(fields.get("date", ""))
    if date is None and (found := _ENVELOPE_DATE.search(fields.get(ENVELOPE, ""))):
        month, day, time, zone, year, late_zone = found.groups("")
        date = _parsed(f"{day} {month} {year} {time}{zone or late_zone}")
    if date is None or date.year < FIRST_YEAR:
        return None
    return date if (date - datetime.datetime.now(datetime.UTC)).days < 1 else None


def _with_plain_offset(text: str) -> str:
    """Python knows only the American zones by name, and reads neither GMT+2 nor +02:00."""
    text = _NAMED_ZONE.sub(lambda zone: f" {ZONES[zone[1].upper()] + bool(zone[2]):+03d}00", text)
    return _LOOSE_OFFSET.sub(lambda offset: f" {offset[1]}{offset[2]:0>2}{offset[3] or '00'}", text)


def _parsed(text: str) -> datetime.datetime | None:
    try:
        is_iso = text[:4].isdecimal()
        date = datetime.datetime.fromisoformat(text) if is_iso else parsedate_to_datetime(_with_plain_offset(text))
        return date.astimezone(datetime.UTC) if date.tzinfo else date.replace(tzinfo=datetime.UTC)
    except (ValueError, OverflowError):
        return None
