"""The record at one moment, with the ages, decayed counts and messages that its families of features share."""

from threading import Condition
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from ....data.arrays import Array, Floats, Ints, Mask, run_starts
from ....data.snapshot import Snapshot
from ....splits.horizons import HORIZONS_IN_A_HISTORY
from ....splits.task import PairKind, Task
from ....workers import cached_property
from ...kernels.features import add_to_ends, find_messages

LIFETIMES = {"fast": 0.1, "medium": 0.5, "slow": 2.5}
"""The age at which a contact's weight has decayed to 1/e."""
LONGEST_IDLE_TIME = 1000.0
"""That of a node with no contact."""
LEAST_AGE = 0.01
"""It is added to an age before the logarithm is taken."""
LINKS_IN_AN_AGE = 0.3
"""For core pairs, an age of 1 is the time in which this share of all links formed."""
LEAST_WEIGHT = 1e-7
"""Arithmetic on the products of smaller numbers is slow."""


def decayed(ages: Floats, lifetime: float) -> Floats:
    weights = ages / -lifetime
    np.exp(weights, out=weights)
    return weights


def log_age(ages: Floats) -> Floats:
    logs: Floats = np.log(ages + LEAST_AGE)
    return logs


class Messages(NamedTuple):
    """A message is the contacts of one node, its sender, at one instant. The other ends are its recipients.

    Each contact is in two: these have a row for it, with a column for its source's message and one for its target's.
    Only recipients that are evidence count. No value depends on a later contact.
    """

    sizes: Ints
    so_far: Ints
    """How many messages the sender has had, with this one."""


def _find_messages(snapshot: Snapshot, is_evidence: Mask) -> Ints:
    *ends, times = snapshot.links.contacts()
    assert times is not None
    by_time, found = np.argsort(times), np.empty((len(times), 4), np.int32)
    sizes, so_far = np.zeros((2, snapshot.nodes), np.int32)
    find_messages(by_time, times[by_time], np.take(ends, by_time, axis=1), is_evidence, sizes, so_far, found)
    return found


@cached(WeakKeyDictionary(), key=lambda snapshot: snapshot, condition=Condition())
def _all_messages(snapshot: Snapshot) -> Ints:
    """They serve every kind of pairs."""
    return _find_messages(snapshot, np.ones(snapshot.nodes, bool))


class Moment:
    """Ages are in horizons before the task's window. Those for core pairs count links, and so suit any horizon."""

    def __init__(self, snapshot: Snapshot, task: Task, later: "Moment | None" = None) -> None:
        """If the snapshot is a `later` moment's up to some time, it shares that one's messages."""
        self.snapshot = snapshot
        self.task = task
        self._later = later
        self.links = snapshot.links
        self.is_evidence = task.is_evidence(snapshot)

    def age_of(self, times: Array) -> Floats:
        if self.task.pairs is PairKind.CORE:
            ages: Floats = np.interp(times, *self._link_clock)
            return ages
        if (window := self.task.window) is not None:
            now, horizon = window.start, window.length
        else:
            now, horizon = self.snapshot.history.end, self.snapshot.history.length / HORIZONS_IN_A_HISTORY
        return np.maximum((float(now) - times) / horizon, 0)

    @cached_property
    def _link_clock(self) -> tuple[Array, Floats]:
        """Some times, and their ages."""
        first = np.sort(self.links.first)[::-1]
        places = np.arange(0, len(first), max(len(first) // 256, 1))
        places = places[run_starts(first[places])][::-1]
        return first[places], places / len(first) / LINKS_IN_AN_AGE

    @cached_property
    def contact_ages(self) -> Floats:
        assert self.links.times is not None
        return self.age_of(self.links.times)

    @cached_property
    def link_idle_times(self) -> Floats:
        return self.contact_ages[self.links.offsets[1:] - 1]

    @cached_property
    def link_ages(self) -> Floats:
        return self.contact_ages[self.links.offsets[:-1]]

    @cached_property
    def node_ages(self) -> Floats:
        return -self.least_by_node(-self.link_ages, 0.0)

    @cached_property
    def _found(self) -> Ints:
        if (later := self._later) is not None:
            assert later.links.times is not None and self.links.times is not None
            return later._found.compress(later.links.times <= self.links.times.max(), axis=0)
        if self.task.evidence is None:
            return _all_messages(self.snapshot)
        return _find_messages(self.snapshot, self.is_evidence)

    @property
    def messages(self) -> Messages:
        return Messages(self._found[:, :2], self._found[:, 2:])

    @cached_property
    def message_sizes(self) -> Ints:
        """For each contact, that of the larger of its two messages."""
        sizes: Ints = np.maximum(*self.messages.sizes.T)
        return sizes

    @cached_property
    def message_counts(self) -> Ints:
        """For each node."""
        counts = np.zeros(self.snapshot.nodes, np.int32)
        at_last_contacts = self.messages.so_far[self.links.offsets[1:] - 1]
        for ends, so_far in zip((self.links.source, self.links.target), at_last_contacts.T, strict=True):
            np.maximum.at(counts, ends, so_far)
        return counts

    @cached_property
    def strengths(self) -> dict[str, Floats]:
        """By lifetime and link, log(1 + a decayed count). For core pairs, a message to many counts for less."""
        sizes = self.message_sizes.astype(np.float32) if self.task.pairs is PairKind.CORE else 1
        ages = self.contact_ages.astype(np.float32)
        return {
            speed: np.log1p(self.sum_by_link(decayed(ages, lifetime) / sizes) + LEAST_WEIGHT, dtype=np.float32)
            for speed, lifetime in LIFETIMES.items()
        }

    @cached_property
    def presence(self) -> Floats:
        """For each link, how likely it is to matter still."""
        if not self.task.forecast:
            return np.ones(len(self.links), np.float32)
        return 1 / (1 + self.link_idle_times.astype(np.float32)) ** 2

    @cached_property
    def prominence(self) -> Floats:
        """For each node, the sum of its links' presence."""
        return self.sum_by_node(self.presence)

    @cached_property
    def degrees(self) -> Floats:
        return self.sum_by_node(np.ones(len(self.links)))

    def sum_by_link(self, by_contact: Array) -> Floats:
        sums: Floats = np.add.reduceat(by_contact, self.links.offsets[:-1], dtype=float)
        return sums

    def sum_by_node(self, by_link: Array) -> Floats:
        """A link to an outsider who is not evidence counts for that outsider alone."""
        sums = np.zeros(self.snapshot.nodes)
        add_to_ends(self.links.source, self.links.target, self.is_evidence, np.asarray(by_link, float), sums)
        return sums

    def least_by_node(self, by_link: Floats, otherwise: float) -> Floats:
        """As `sum_by_node`, for the least value, which is at most `otherwise`."""
        least = np.full(self.snapshot.nodes, otherwise)
        np.minimum.at(least, self.links.source, np.where(self.is_evidence[self.links.target], by_link, otherwise))
        np.minimum.at(least, self.links.target, by_link)
        return least
