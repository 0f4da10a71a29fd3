"""Whose mailboxes these are, and which addresses are theirs. Without good evidence, nobody is named."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import takewhile

from ..tables.addresses import words_of
from .files import Place
from .filing import folder_named
from .message import Message, Person

NEARLY_ALL = 0.8
"""The share of a mailbox's messages that an owner must be on, if nothing else shows who they are."""
FEWEST_MESSAGES = 5
"""Below this, someone is on nearly all of them by chance."""
LEAST_SHARE_OF_AN_ADDRESS = 0.05
"""Of the sent or the delivered mail. Strays are filed in every mailbox."""
MOST_INITIALS = 2


class Names:
    def __init__(self, people: Iterable[Person]) -> None:
        self._shown: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
        for address, name in people:
            if words := words_of(name):
                self._shown[address].add(frozenset(words))

    def are_alike(self, first: str, second: str) -> bool:
        """They share a display name, or spell one name, as ada.lee, a..lee and alee do."""
        return bool(self._shown[first] & self._shown[second]) or _shortens(first, second) or _shortens(second, first)

    def are_colleagues(self, first: str, second: str) -> bool:
        """They are in one domain, and have full names with no word in common."""
        ours, theirs = self._words(first), self._words(second)
        is_one_domain = first.partition("@")[2] == second.partition("@")[2]
        return is_one_domain and min(len(ours), len(theirs)) > 1 and ours.isdisjoint(theirs)

    def _words(self, address: str) -> set[str]:
        return set(_local_words(address)).union(*self._shown[address])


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


def owners_of(messages: list[Message], people: list[Person], title: str) -> tuple[dict[str, str], list[Place]]:
    """Each address of an owner with that owner's main one, and the mailboxes whose owner the mail does not show.

    `title` is the name of the top folder.
    """
    names = Names(people)
    boxes = mailboxes(messages)
    found = {place: _owners(box, names, people, (title, *place)[-1]) for place, box in boxes.items()}
    owners = _by_main_address([addresses for in_box in found.values() for addresses in in_box])
    if not owners and len(boxes) > 1:  # one person's mail, filed by correspondent
        owners = _by_main_address(_on_nearly_all(messages, people))
    known = set(owners)
    unknown = [place for place, box in boxes.items() if not found[place] and _share_with(known, box) < NEARLY_ALL]
    return owners, unknown


def _by_main_address(owners: list[list[str]]) -> dict[str, str]:
    """An address that several owners use is none's, unless it is the main address of one."""
    users = defaultdict(set)
    for main, *others in owners:
        for address in others:
            users[address].add(main)
    mains = {addresses[0]: addresses[0] for addresses in owners}
    return {address: min(found) for address, found in users.items() if len(found) == 1} | mains


def _owners(box: list[Message], names: Names, people: list[Person], folder: str) -> list[list[str]]:
    """The addresses of a mailbox's owner, the main one first. Only mail delivered to several people has several."""
    appearances = _appearances(box)
    sent_from = Counter(message.sender for message in box if message.in_sent_folder and message.sender)
    delivered_to = Counter(message.delivered_to for message in box if message.delivered_to)
    received_by = Counter(address for message in box for address in set(message.recipients))
    usual = {address for address, count in received_by.items() if count >= LEAST_SHARE_OF_AN_ADDRESS * len(box)}
    # Any other folder may be named after a correspondent.
    is_mailbox = any(_above_usual_folder(message.file) is not None for message in box)
    words = {word for word in words_of(folder) if is_mailbox and len(word) > MOST_INITIALS}  # `lee`, of `lee-a`
    named = {address for address in usual | _frequent(sent_from) if words.intersection(_local_words(address))}
    delivered = _frequent(delivered_to) & appearances.keys()
    if not (candidates := named | (_frequent(sent_from) or set(sent_from) or delivered)):
        return _on_nearly_all(box, people)
    # An assistant may send most of the mail, but the owner receives it.
    main = max(
        sorted(candidates), key=lambda address: (address in named and address in sent_from, appearances[address])
    )
    owner = {main} | _other_addresses(main, box, sent_from, usual, names)
    owner |= {address for address in delivered if sent_from and not names.are_colleagues(address, main)}
    recorded = owner | delivered
    personal = [message for message in box if not message.has_list_header or recorded & message.people] or box
    sent_most = 2 * sum(sent_from[address] for address in owner) > sent_from.total()
    if not (sent_most or main in named or _share_with(recorded, personal) >= 0.5):
        return _on_nearly_all(box, people)
    ranked = sorted(
        owner, key=lambda address: ("@" not in address, -sent_from[address], -appearances[address], address)
    )
    return [ranked, *([address] for address in delivered - owner)]


def _other_addresses(main: str, box: list[Message], sent_from: Counter[str], usual: set[str], names: Names) -> set[str]:
    others = {address for address in sent_from if names.are_alike(address, main)}
    received = [message for message in box if not message.in_sent_folder]
    # Mail to another address of the owner arrives here by itself. Mail to a colleague has the owner on it too.
    own = others | {main}
    alone = [message for message in received if own.isdisjoint(message.people)]
    arrivals = Counter(address for message in alone for address in set(message.recipients))
    in_all = Counter(address for message in received for address in set(message.recipients))
    senders = _frequent(sent_from)
    for address in (usual | senders) & arrivals.keys():
        if 2 * arrivals[address] <= in_all[address] or arrivals[address] < LEAST_SHARE_OF_AN_ADDRESS * len(received):
            continue
        also_sends = address in senders and not names.are_colleagues(address, main)
        # Exchange knows the sender by an address of its own, and outsiders write to the internet one.
        is_internet_form = "@" not in main and 2 * arrivals[address] > len(alone)
        if also_sends or is_internet_form or names.are_alike(address, main):
            others.add(address)
    return others


def _appearances(box: list[Message]) -> Counter[str]:
    return Counter(address for message in box for address in message.people)


def _frequent(counts: Counter[str]) -> set[str]:
    least = LEAST_SHARE_OF_AN_ADDRESS * counts.total()
    return {address for address, count in counts.items() if count >= least}


def _share_with(addresses: set[str], box: list[Message]) -> float:
    return sum(not addresses.isdisjoint(message.people) for message in box) / len(box)


def _on_nearly_all(box: list[Message], people: list[Person]) -> list[list[str]]:
    """The one address on nearly every message, or else the addresses of the one display name that is."""
    if len(box) < FEWEST_MESSAGES:
        return []
    appearances = _appearances(box)
    if common := [address for address, count in appearances.items() if count >= NEARLY_ALL * len(box)]:
        return [common] if len(common) == 1 else []
    bearers = defaultdict(set)
    for address, name in people:
        if appearances[address] >= LEAST_SHARE_OF_AN_ADDRESS * len(box):
            bearers[name.casefold()].add(address)
    found = {frozenset(addresses) for addresses in bearers.values() if _share_with(addresses, box) >= NEARLY_ALL}
    return [sorted(found.pop(), key=lambda address: (-appearances[address], address))] if len(found) == 1 else []


def _local_words(address: str) -> list[str]:
    return words_of(address.partition("@")[0]) if "@" in address else []


def _shortens(short: str, full: str) -> bool:
    """Whether `short` has the surname of `full`, after initials or the start of its first name."""
    words = _local_words(full)
    spelled = "".join(_local_words(short))
    if len(words) < 2 or len(words[-1]) <= MOST_INITIALS or not spelled.endswith(words[-1]):
        return False
    start = spelled.removesuffix(words[-1])
    is_initials = len(start) <= MOST_INITIALS and all(len(word) == 1 for word in _local_words(short)[:-1])
    return is_initials or "".join(words[:-1]).startswith(start)
