"""Whose mailboxes these are. Without good evidence, nobody is named."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import takewhile

from .files import Place
from .filing import folder_named
from .message import Message

NEARLY_ALL = 0.8
"""The share of a mailbox's messages that an owner must be on, if nothing else shows who they are."""
FEWEST_MESSAGES = 5
"""Below this, someone is on nearly all of them by chance."""
LEAST_SHARE_OF_AN_ADDRESS = 0.05
"""Of the sent or the delivered mail. Strays are filed in every mailbox."""


def mailboxes(messages: list[Message]) -> dict[Place, list[Message]]:
    """A mailbox is a folder with an inbox, a sent folder or the like in it, or else one entry of the top folder."""
    # A file of one message stands for its folder.
    folders = [message.file if message.number else message.file[:-1] for message in messages]
    distinct = set(folders)
    roots = {root for folder in distinct if (root := _above_usual_folder(folder)) is not None}
    shared_levels = takewhile(lambda names: len(set(names)) == 1, zip(*distinct, strict=False))
    depth = len(list(shared_levels))

    def mailbox_of(folder: Place) -> Place:
        above = (folder[:length] for length in range(len(folder) + 1))
        return next((root for root in above if root in roots), folder[: depth + 1])

    mailbox = {folder: mailbox_of(folder) for folder in distinct}
    grouped = defaultdict(list)
    for folder, message in zip(folders, messages, strict=True):
        grouped[mailbox[folder]].append(message)
    return grouped


def _above_usual_folder(folder: Place) -> Place | None:
    for level, name in enumerate(folder):
        if folder_named(name) or name in ("cur", "new"):
            return folder[:level]
    return None


def owners_of(messages: list[Message], names: Iterable[tuple[str, str]]) -> tuple[list[str], list[Place]]:
    """The owners' addresses, and the mailboxes whose owner the mail does not show."""
    names_of = defaultdict(set)
    for address, name in names:
        names_of[address].add(name.casefold())
    boxes = mailboxes(messages)
    found = {place: _owner(box, names_of) for place, box in boxes.items()}
    owners = {address for addresses in found.values() for address in addresses}
    if not owners and len(boxes) > 1:  # one person's mail, filed by correspondent
        owners = _on_nearly_all(messages, names_of)
    unknown = [place for place, box in boxes.items() if not found[place] and _share_with(owners, box) < NEARLY_ALL]
    return sorted(owners), unknown


def _owner(box: list[Message], names_of: dict[str, set[str]]) -> set[str]:
    """The addresses of one mailbox's owner."""
    appearances = _appearances(box)
    sent_from = Counter(message.sender for message in box if message.in_sent_folder and message.sender)
    delivered_to = Counter(message.delivered_to for message in box if message.delivered_to)
    owner = _frequent(delivered_to) & appearances.keys()
    if sent_from:
        # An assistant may send most of the mail, but the owner receives it.
        main = max(sorted(_frequent(sent_from) or sent_from), key=appearances.__getitem__)
        owner |= {main} | {address for address in sent_from if names_of[address] & names_of[main]}
        owner |= {address for address in _frequent(sent_from) - owner if _receives_without(address, main, box)}
    personal = [message for message in box if not message.has_list_header or owner & message.people] or box
    if _share_with(owner, personal) >= 0.5 or (sent_from and len(_frequent(sent_from)) == 1):
        return owner
    return _on_nearly_all(box, names_of)


def _appearances(box: list[Message]) -> Counter[str]:
    return Counter(address for message in box for address in message.people)


def _frequent(counts: Counter[str]) -> set[str]:
    least = LEAST_SHARE_OF_AN_ADDRESS * counts.total()
    return {address for address, count in counts.items() if count >= least}


def _share_with(addresses: set[str], box: list[Message]) -> float:
    return sum(message.sender in addresses or not addresses.isdisjoint(message.recipients) for message in box) / len(
        box
    )


def _receives_without(address: str, main: str, box: list[Message]) -> bool:
    """Mail to another address of the owner arrives here by itself. Mail to a colleague has the owner on it too."""
    received = [message for message in box if address in message.recipients]
    return bool(received) and _share_with({main}, received) < 0.5


def _on_nearly_all(box: list[Message], names_of: dict[str, set[str]]) -> set[str]:
    """The one address on nearly every message, or else the addresses of the one display name that is."""
    if len(box) < FEWEST_MESSAGES:
        return set()
    appearances = _appearances(box)
    if common := {address for address, count in appearances.items() if count >= NEARLY_ALL * len(box)}:
        return common if len(common) == 1 else set()
    bearers = defaultdict(set)
    for address, count in appearances.items():
        if count >= LEAST_SHARE_OF_AN_ADDRESS * len(box):
            for name in names_of[address]:
                bearers[name].add(address)
    people = {frozenset(addresses) for addresses in bearers.values() if _share_with(addresses, box) >= NEARLY_ALL}
    return set(*people) if len(people) == 1 else set()
