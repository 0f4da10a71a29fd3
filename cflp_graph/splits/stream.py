"""The contacts in the order of time, for the task of ranking each sender's next target."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array, Ints, Mask, run_starts
from ..data.snapshot import Snapshot
from ..workers import cached_property

NEXT = "next"
"""Its name among the kinds of pairs."""
HELD_OUT = 0.15
"""The share of the contacts in the test part, and as many again in the validation part."""


@dataclass(frozen=True)
class Queries:
    """Senders who are about to write. Each may see only the first `known` contacts of the stream."""

    senders: Ints
    times: Array
    known: Ints

    def __len__(self) -> int:
        return len(self.senders)

    def __getitem__(self, which: Array | slice) -> "Queries":
        return Queries(self.senders[which], self.times[which], self.known[which])


@dataclass(frozen=True)
class Messages:
    """A member's contacts at one instant are one query, and its targets are the hits."""

    queries: Queries
    of_contact: Ints
    targets: Ints


@dataclass(frozen=True)
class Stream:
    """The contacts with a known sender, by time, sender and target."""

    snapshot: Snapshot
    two_mode: bool
    senders: Ints
    targets: Ints
    times: Array

    @staticmethod
    def of(snapshot: Snapshot, *, two_mode: bool) -> "Stream":
        """In two-mode data the member is the sender."""
        if two_mode:
            senders, targets, times = snapshot.links.contacts()
            is_known = np.ones(len(senders), bool)
        else:
            senders, targets, times, is_known = snapshot.links.sent()
        assert times is not None
        by_id = np.argsort(snapshot.ids.argsort())  # the fringe's numbers follow its degrees, later links included
        order = np.lexsort((by_id[targets], by_id[senders], times))
        order = order[is_known[order]]
        return Stream(snapshot, two_mode, senders[order], targets[order], times[order])

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def is_target(self) -> Mask:
        """Which nodes are ranked, seen yet or not. No sender is their own target."""
        return np.arange(self.snapshot.nodes) >= (self.snapshot.core if self.two_mode else 0)

    @property
    def choices(self) -> int:
        """How many targets each sender has to choose from."""
        return int(self.is_target.sum()) - (not self.two_mode)

    def parts(self, fraction: float = HELD_OUT, cutoff: float | None = None) -> tuple[int, int]:
        """Where the validation and the test part start. The test part is this last share, or from `cutoff` on."""
        if cutoff is None:
            bounds = np.searchsorted(self.times, np.quantile(self.times, [1 - 2 * fraction, 1 - fraction]), "right")
            return int(bounds[0]), int(bounds[1])
        test = int(np.searchsorted(self.times, cutoff))
        return int(np.searchsorted(self.times, self.times[int(test * (1 - 2 * fraction) / (1 - fraction))])), test

    def messages(self, start: int, stop: int) -> Messages:
        """The members' own among these contacts. What an outsider sends is seen only in part."""
        places = start + np.flatnonzero(self.senders[start:stop] < self.snapshot.core)
        senders, times = self.senders[places], self.times[places]
        opens = run_starts(senders) | run_starts(times)
        queries = Queries(senders[opens], times[opens], np.searchsorted(self.times, times[opens]))
        return Messages(queries, np.cumsum(opens) - 1, self.targets[places])
