"""The little that is kept of a message."""

import datetime
import re
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from ..tables.addresses import addresses, named_addresses
from .files import Place
from .headers import ENVELOPE, Fields

FIRST_YEAR = 1971

_MESSAGE_ID = re.compile(r"<([^<>]+)>")
# List archives hide addresses from harvesters: "ada at example.com (Ada)".
_HIDDEN_AT = re.compile(r"(?:^|(?<=<))([^\s<>@]+)(?: at | en |\(a\))([^\s<>@]+\.[^\s<>@]+)(?=$|>| \()")
_ENVELOPE_DATE = re.compile(
    r"([A-Z][a-z]{2}) +(\d\d?) (\d\d?:\d\d(?::\d\d)?)( [+-]\d{4}| [A-Z]{3})? (\d{4})( [+-]\d{4})?"
)


@dataclass(slots=True)
class Message:
    file: Place
    number: int | None
    """Its position in an mbox, from 1."""
    sender: str | None
    recipients: list[str]
    date: datetime.datetime | None
    in_sent_folder: bool
    delivered_to: str | None
    id: str | None
    answers: str | None
    """The id of the message that it replies to."""
    has_list_header: bool
    list_address: str | None
    author: str | None
    """Who wrote it, should the sender be a list that puts its own address in their place."""

    @property
    def place(self) -> str:
        name = "/".join(self.file)
        return name if self.number is None else f"message {self.number} of {name}"

    @property
    def people(self) -> set[str]:
        return {self.sender, *self.recipients} if self.sender else set(self.recipients)


def message_of(
    fields: Fields, file: Place, number: int | None, names: set[tuple[str, str]], *, in_sent_folder: bool
) -> Message:
    """Adds to `names` each address with its display name."""
    origin = fields.get("from", "")
    senders = (named_addresses(origin) or named_addresses(_HIDDEN_AT.sub(r"\1@\2", origin)))[:1]
    recipients = named_addresses(fields.get("to", ""))
    names.update(senders, recipients)
    has_list_header = "list-id" in fields or "list-post" in fields
    ids = _MESSAGE_ID.findall(fields.get("message-id", ""))
    answered = _MESSAGE_ID.findall(fields.get("in-reply-to", ""))[:1]
    answered = answered or _MESSAGE_ID.findall(fields.get("references", ""))[-1:]
    return Message(
        file=file,
        number=number,
        sender=senders[0][0] if senders else None,
        recipients=[address for address, _ in recipients],
        date=_date(fields),
        in_sent_folder=in_sent_folder,
        delivered_to=_first_address(fields.get("delivered-to")),
        id=ids[0] if ids else None,
        answers=answered[0] if answered else None,
        has_list_header=has_list_header,
        list_address=_first_address(fields.get("list-post")),
        author=_first_address(fields.get("x-original-from") or fields.get("reply-to")) if has_list_header else None,
    )


def _first_address(text: str | None) -> str | None:
    return next(iter(addresses(text)), None) if text else None


def _date(fields: Fields) -> datetime.datetime | None:
    """None too for what only a wrong clock gives: it would put the message on the wrong side of a cutoff."""
    date = _parsed(fields.get("date", ""))
    if date is None and (found := _ENVELOPE_DATE.search(fields.get(ENVELOPE, ""))):
        month, day, time, zone, year, late_zone = found.groups("")
        date = _parsed(f"{day} {month} {year} {time}{zone or late_zone}")
    if date is None or date.year < FIRST_YEAR:
        return None
    return date if (date - datetime.datetime.now(datetime.UTC)).days < 1 else None


def _parsed(text: str) -> datetime.datetime | None:
    try:
        parse = datetime.datetime.fromisoformat if text[:4].isdecimal() else parsedate_to_datetime
        date = parse(text)
        return date.astimezone(datetime.UTC) if date.tzinfo else date.replace(tzinfo=datetime.UTC)
    except (ValueError, OverflowError):
        return None
