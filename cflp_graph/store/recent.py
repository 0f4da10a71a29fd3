"""What was read lately, kept in memory for as long as nobody commits anything to the database."""

import sys
import threading
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from typing import Any, TypeVar

from cachetools import LRUCache, cached

Part = TypeVar("Part")

MOST_BYTES = 500_000_000


class RecentReads:
    """Parts of the database as it was at `last_commit`. They are shared, so nothing may change them."""

    def __init__(self, last_commit: frozenset[str] = frozenset()) -> None:
        self.last_commit = last_commit
        # `get(key, read)` gives what is kept under the key, or else keeps what `read` gives if there is room.
        keep = cached(LRUCache(MOST_BYTES, _bytes_of), key=lambda key, _read: key, lock=threading.Lock())
        self.get: Callable[[Hashable, Callable[[], Part]], Part] = keep(lambda _key, read: read())


def _bytes_of(part: Any) -> int:
    if is_dataclass(part):
        return sum(map(_bytes_of, vars(part).values()))
    return int(part.nbytes) if hasattr(type(part), "nbytes") else sys.getsizeof(part)
