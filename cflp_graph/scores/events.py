"""A stream's contacts by any key, such as the pair or the target, looked up as of any moment."""

import numpy as np
import pandas as pd

from ..data.arrays import Array, Floats, Ints, run_starts
from ..splits.stream import Stream
from .kernels.stream import add_latest, decay_counts

STEPS_FOR_EACH_PLACE = 8
"""How far back a search for distinct nodes goes."""


class Events:
    """Some of a stream's contacts, by key and then by time. Event 0 stands for none."""

    def __init__(self, stream: Stream, keys: Array, contacts: Ints | None = None) -> None:
        """`keys` has one for each of the `contacts`, which are by default all."""
        contacts = np.arange(len(stream)) if contacts is None else contacts
        order = np.lexsort((contacts, keys))
        opens = run_starts(keys[order])
        self.stream, self._keys = stream, pd.Index(keys[order][opens])
        self.contacts = np.append(0, contacts[order])
        self.codes = np.append(-1, np.cumsum(opens) - 1)
        self._places = self.codes * (len(stream) + 1) + self.contacts
        self.counts = np.append(0, np.arange(len(order)) - np.flatnonzero(opens)[self.codes[1:]] + 1)
        """How many events its key has had, with itself."""
        self.times = np.append(-np.inf, stream.times[self.contacts[1:]])
        self._levels: dict[float, Floats] = {}

    def latest(self, keys: Array, known: Ints) -> Ints:
        """Each key's last event among the first `known` contacts."""
        codes = self._keys.get_indexer(keys)
        events = np.zeros(len(keys), np.int64)
        has_any = np.flatnonzero(codes >= 0)
        found = np.searchsorted(self._places, codes[has_any] * (len(self.stream) + 1) + known[has_any]) - 1
        events[has_any] = found * (self.codes[found] == codes[has_any])
        return events

    def count(self, keys: Array, known: Ints) -> Ints:
        return self.counts[self.latest(keys, known)]

    def previous(self, events: Ints) -> Ints:
        return np.where(self.counts[events] > 1, events - 1, 0)

    def of(self, by_contact: Array, events: Ints) -> Array:
        """The events' values, and -1 for none."""
        return np.where(events > 0, by_contact[self.contacts[events]], -1)

    def decayed(self, events: Ints, times: Array, lifetime: float) -> Floats:
        """The key's count at these later times."""
        if lifetime not in self._levels:
            levels = np.zeros(len(self.counts))
            decay_counts(self.counts, self.times, lifetime, levels)
            self._levels[lifetime] = levels
        counts: Floats = self._levels[lifetime][events] * np.exp((self.times[events] - times) / lifetime)
        return counts


class Latest:
    """The distinct nodes of each key's latest events."""

    def __init__(self, events: Events, nodes: Ints) -> None:
        """`nodes` has one for each contact of the stream."""
        self._events, self._nodes = events, nodes[events.contacts]
        opens = run_starts(self._nodes) | (events.counts == 1)
        self._earlier = events.previous(np.maximum.accumulate(np.arange(len(opens)) * opens))
        """The key's last earlier event with another node."""
        self._node_count = events.stream.snapshot.nodes

    def add_to(self, lists: Ints, keys: Array, known: Ints, quota: int) -> None:
        """Up to `quota` that each row lacks, in its first places that hold -1."""
        latest, listed_by = self._events.latest(keys, known), np.full(self._node_count, -1)
        add_latest(latest, self._earlier, self._nodes, quota, STEPS_FOR_EACH_PLACE * quota, lists, listed_by)
