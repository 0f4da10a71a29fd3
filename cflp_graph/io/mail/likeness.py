"""What two addresses and their display names say about being one person's."""

from collections import defaultdict
from collections.abc import Iterable

from ..tables.addresses import words_of
from .people import Person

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


def is_named_by(address: str, folder: str) -> bool:
    """As ada.lee@example.com is by `lee-a`."""
    return any(len(word) > MOST_INITIALS and word in _local_words(address) for word in words_of(folder))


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
