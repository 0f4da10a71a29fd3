"""The little that is kept of a message: who wrote it, to whom and when.

Where a list, an archive or readpst took someone's address away, a name, an Exchange address or a masked address stands
in for it.
"""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from email.utils import parsedate_to_datetime

from ..tables.addresses import addresses, decoded, masked, named_addresses, words_of
from ..tables.vocabulary import ZONES
from .files import Place
from .headers import ENVELOPE, Fields

FIRST_YEAR = 1971

_MESSAGE_ID = re.compile(r"<([^<>]+)>")
_NAMED_ZONE = re.compile(rf"(?<=:\d\d) +\(?({'|'.join(ZONES)})( DST)?\b\)?(?! *[+-]\d)", re.I)
_LOOSE_OFFSET = re.compile(r"(?<=:\d\d) +(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?\b")
_ENVELOPE_DATE = re.compile(
    r"([A-Z][a-z]{2}) +(\d\d?) (\d\d?:\d\d(?::\d\d)?)( [+-]\d{4}| [A-Z]{3,4})? (\d{4})( [+-]\d{4})?"
)
Person = tuple[str, str]
"""An id and a display name, which may be empty."""

# List archives hide addresses from harvesters: "ada at example.com (Ada)", or "ad...@example.com".
_AT = r" at | en |\(a\)| [^\s<>@A-Z]{1,5} (?=\S+ \()"  # Mailman translates the word, and then gives a name
_HIDDEN_AT = re.compile(rf"(?:^|(?<=<))([^\s<>@]+)(?:{_AT})([^\s<>@]+\.[^\s<>@]+)(?=$|>| \()")
_CUT_SHORT = re.compile(r"(?:\.\.\.|…|\*\*\*)(?:@| at )|@\S*(?:\.\.\.|…|xxxx)(?:[>\s]|$)")
_VIA = re.compile(r"(.+) via (.+)")


class Message:
    """`number` is its position in an mbox, from 1. `names` gains each of its addresses with its display name."""

    def __init__(
        self, fields: Fields, file: Place, number: int | None, names: set[Person], *, in_sent_folder: bool
    ) -> None:
        recipients = _recipients_of(fields)
        sender = _sender_of(fields, recipients)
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
        self.delivered_to = _first_address(fields.get("delivered-to"))
        self.id: str | None = ids[0] if ids else None
        self.answers: str | None = answered[0] if answered else None  # the id of the message that it replies to
        self.has_list_header = "list-id" in fields or "list-post" in fields
        self.list_address = _first_address(fields.get("list-post"))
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


def _first_address(text: str | None) -> str | None:
    return next(iter(addresses(text)), None) if text else None


def _recipients_of(fields: Fields) -> list[Person]:
    text = fields.get("to", "")
    if not _is_from_readpst(fields):
        return named_addresses(text)
    parts = re.findall(r'(?:"[^"]*"|[^;])+', text)
    return [person for part in parts for person in named_addresses(part) or _shown_by_outlook(part)]


def _sender_of(fields: Fields, recipients: list[Person]) -> Person | None:
    origin = fields.get("from", "")
    senders = named_addresses(origin) or named_addresses(_HIDDEN_AT.sub(r"\1@\2", origin))
    if not senders and _is_from_readpst(fields):
        name = decoded(origin.partition("<")[0].strip('" '))
        sender = _first_address(fields.get("x-libpst-forensic-sender")) or name
        return (sender, name) if sender else None
    if not senders:
        return None
    address, name = senders[0]
    via = _VIA.fullmatch(name)
    is_list = via and ("list-id" in fields or words_of(via[2]) == words_of(address.partition("@")[0]))
    if is_list or address == _first_address(fields.get("list-post")):
        author = via[1].strip("'\"") if via else name
        return _author(fields, recipients, address, author) or (author if via else address, author)
    if name and _CUT_SHORT.search(origin):  # many people share what is left
        return f"{'-'.join(words_of(name))}+{address}", name
    return address, name


def _author(fields: Fields, recipients: list[Person], mailing_list: str, name: str) -> Person | None:
    """A list that puts its own address in From moves the author's to Reply-To or Cc."""
    if original := _first_address(fields.get("x-original-from")):
        return original, name
    reply_to = named_addresses(fields.get("reply-to", ""))
    for address, shown in reply_to + recipients:
        is_namesake = words_of(name) in (words_of(shown), words_of(address.partition("@")[0]))
        if name and is_namesake and address != mailing_list:
            return address, shown
    domain = mailing_list.partition("@")[2]
    return next((person for person in reply_to if person[0].partition("@")[2] != domain), None)


def _is_from_readpst(fields: Fields) -> bool:
    return "x-libpst-forensic-sender" in fields or "boundary-LibPST" in fields.get("content-type", "")


def _shown_by_outlook(text: str) -> list[Person]:
    """Of mail that never left Exchange, readpst has only what Outlook shows: `Bo Chen; Cy (cy@example.com)`."""
    people = []
    for part in decoded(text).split(";"):
        name = part.strip("'\" \t")
        if named := named_addresses(re.sub(r"\((\S+@\S+)\)", r"<\1>", name)):
            people += named
        elif words_of(name) and ":" not in name:
            people.append((name, name))
    return people


def addresses_of_stand_ins(people: set[Person]) -> dict[str, str]:
    """For each stand-in, the better id of that person, if the mail shows exactly one."""
    stand_ins = {id for id, _ in people if "@" not in id or "*" in id}
    if not stand_ins:
        return {}
    bearers: defaultdict[Hashable, set[str]] = defaultdict(set)
    for id, name in people:
        if id not in stand_ins:
            bearers[masked(id)].add(id)
        if name and (id not in stand_ins or id.startswith("/o=")):
            bearers[frozenset(words_of(name))].add(id)
    better = {}
    for id, name in sorted(people):
        if id in stand_ins:
            found = bearers[id if "@" in id else frozenset(words_of(name))]
            internet = found - stand_ins
            if len(internet or found) == 1 and len(found - internet) <= 1:
                (better[id],) = internet or found
    return better
