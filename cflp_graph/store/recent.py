"""What was read lately, kept in memory for as long as nobody commits anything to the database."""

import sys
import threading
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from typing import Any, TypeVar

from cachetools import LRUCache

Part = TypeVar("Part")

MOST_BYTES = 500_000_000


class RecentReads:
    """Parts of the database as it was at `last_commit`. They are shared, so nothing may change them."""

    def __init__(self, last_commit: frozenset[str] = frozenset()) -> None:
        self.last_commit = last_commit
        self._parts: LRUCache[Hashable, tuple[Any, int]] = LRUCache(MOST_BYTES, getsizeof=lambda entry: entry[1])
        self._lock = threading.Lock()

    def get(self, key: Hashable, read: Callable[[], Part]) -> Part:
        with self._lock:
            entry = self._parts.get(key)
        if entry is not None:
            kept: Part = entry[0]
            return kept
        part = read()
        size = _bytes_of(part)
        if size <= MOST_BYTES:
            with self._lock:
                self._parts[key] = (part, size)
        return part


def _bytes_of(part: Any) -> int:
    if is_dataclass(part):
        return sum(map(_bytes_of, vars(part).values()))
    return int(part.nbytes) if hasattr(type(part), "nbytes") else sys.getsizeof(part)
