"""Who wrote a message and to whom, also where a list, an archive or readpst took their addresses away.

Someone with no address has a stand-in for an id: a name, an Exchange address or a masked address.
"""

import re
from collections import defaultdict
from collections.abc import Hashable

from ..tables.addresses import addresses, decoded, masked, named_addresses, words_of
from .headers import Fields

Person = tuple[str, str]
"""An id and a display name, which may be empty."""

# List archives hide addresses from harvesters: "ada at example.com (Ada)", or "ad...@example.com".
_AT = r" at | en |\(a\)| [^\s<>@A-Z]{1,5} (?=\S+ \()"  # Mailman translates the word, and then gives a name
_HIDDEN_AT = re.compile(rf"(?:^|(?<=<))([^\s<>@]+)(?:{_AT})([^\s<>@]+\.[^\s<>@]+)(?=$|>| \()")
_CUT_SHORT = re.compile(r"(?:\.\.\.|…|\*\*\*)(?:@| at )|@\S*(?:\.\.\.|…|xxxx)(?:[>\s]|$)")
_VIA = re.compile(r"(.+) via (.+)")


def first_address(text: str | None) -> str | None:
    return next(iter(addresses(text)), None) if text else None


def recipients_of(fields: Fields) -> list[Person]:
    text = fields.get("to", "")
    if not _is_from_readpst(fields):
        return named_addresses(text)
    parts = re.findall(r'(?:"[^"]*"|[^;])+', text)
    return [person for part in parts for person in named_addresses(part) or _shown_by_outlook(part)]


def sender_of(fields: Fields, recipients: list[Person]) -> Person | None:
    origin = fields.get("from", "")
    senders = named_addresses(origin) or named_addresses(_HIDDEN_AT.sub(r"\1@\2", origin))
    if not senders and _is_from_readpst(fields):
        name = decoded(origin.partition("<")[0].strip('" '))
        sender = first_address(fields.get("x-libpst-forensic-sender")) or name
        return (sender, name) if sender else None
    if not senders:
        return None
    address, name = senders[0]
    via = _VIA.fullmatch(name)
    is_list = via and ("list-id" in fields or words_of(via[2]) == words_of(address.partition("@")[0]))
    if is_list or address == first_address(fields.get("list-post")):
        author = via[1].strip("'\"") if via else name
        return _author(fields, recipients, address, author) or (author if via else address, author)
    if name and _CUT_SHORT.search(origin):  # many people share what is left
        return f"{'-'.join(words_of(name))}+{address}", name
    return address, name


def _author(fields: Fields, recipients: list[Person], mailing_list: str, name: str) -> Person | None:
    """A list that puts its own address in From moves the author's to Reply-To or Cc."""
    if original := first_address(fields.get("x-original-from")):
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
