"""The record at one moment, with the ages, decayed counts and messages that its families of features share."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ....data.arrays import Array, Floats, Ints, offsets_of, run_starts
from ....data.snapshot import Snapshot
from ....splits.horizons import HORIZONS_IN_A_HISTORY
from ....splits.task import PairKind, Task
from ...kernels.activity import add_to_ends, find_messages, lower_at_ends, sort_by_sender, spread_to_entries, sum_runs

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


def sum_of_runs(values: Array, offsets: Ints) -> Floats:
    """Several times quicker than `numpy.add.reduceat`, where the runs are short."""
    sums = np.empty(len(offsets) - 1)
    sum_runs(np.asarray(values, float), offsets, sums)
    return sums


class Moment:
    """Ages are in horizons before the task's window. Those for core pairs count links, and so suit any horizon."""

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self.snapshot = snapshot
        self.task = task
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
        return self.age_of(self.links.last)

    @cached_property
    def link_ages(self) -> Floats:
        return self.age_of(self.links.first)

    @cached_property
    def node_ages(self) -> Floats:
        return -self.least_by_node(-self.link_ages, 0.0)

    @cached_property
    def messages(self) -> "Messages":
        return Messages(self)

    @cached_property
    def message_sizes(self) -> Ints:
        """For each contact."""
        return self.messages.size_by_contact()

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
        return sum_of_runs(by_contact, self.links.offsets)

    def sum_by_node(self, by_link: Array) -> Floats:
        """A link to an outsider who is not evidence counts for that outsider alone."""
        sums = np.zeros(self.snapshot.nodes)
        add_to_ends(self.links.source, self.links.target, self.is_evidence, np.asarray(by_link, float), sums)
        return sums

    def least_by_node(self, by_link: Floats, otherwise: float) -> Floats:
        """As `sum_by_node`, for the least value, which is at most `otherwise`."""
        least = np.full(self.snapshot.nodes, otherwise)
        lower_at_ends(self.links.source, self.links.target, self.is_evidence, by_link, least)
        return least


class Messages:
    """A message is the contacts of one node, its sender, at one instant. The other ends are its recipients.

    Each contact is in two messages, one for each end. These arrays are by message.
    """

    def __init__(self, moment: Moment) -> None:
        source, target, times = moment.links.contacts()
        assert times is not None
        self._nodes = nodes = moment.snapshot.nodes
        rows = offsets_of(np.bincount(source, minlength=nodes) + np.bincount(target, minlength=nodes))
        self._entries, self._recipients, senders = (np.empty(rows[-1], np.int32) for _ in range(3))
        offsets, message_times = np.empty(rows[-1] + 1, np.int32), np.empty(rows[-1], times.dtype)
        sort_by_sender(np.argsort(times), source, target, rows[:-1].copy(), self._entries)
        count = find_messages(
            rows, self._entries, source, target, times, self._recipients, senders, offsets, message_times
        )
        self.senders: Ints = senders[:count]
        self.times = message_times[:count]
        self._offsets = offsets[: count + 1]
        self.node_offsets = np.searchsorted(self.senders, np.arange(nodes + 1, dtype=np.int32))
        """Where each sender's messages start."""
        self.all_sizes = np.diff(self._offsets)
        self.sizes = self.all_sizes
        """Counting only the recipients that are evidence."""
        if not moment.is_evidence.all():
            self.sizes = np.add.reduceat(moment.is_evidence[self._recipients], self._offsets[:-1], dtype=np.int32)

    def recipients(self) -> sparse.csr_array:
        """Messages by nodes, with a one where the node got the message."""
        ones = np.ones(len(self._recipients), np.int8)
        return sparse.csr_array((ones, self._recipients, self._offsets), shape=(len(self.senders), self._nodes))

    def size_by_contact(self) -> Ints:
        """The size of the larger of its two messages."""
        sizes: Ints = self._by_end_and_contact(self.sizes).max(axis=0, initial=1)
        return sizes

    def later_by_contact(self) -> Ints:
        """How many messages the source has had since each contact and, in a second row, the target."""
        so_far = np.cumsum(self.sizes > 0, dtype=np.int32)
        at_last = so_far[self.node_offsets[1:] - 1] if len(so_far) else so_far
        return self._by_end_and_contact(at_last[self.senders] - so_far)

    def _by_end_and_contact(self, by_message: Ints) -> Ints:
        values = np.empty(len(self._entries), np.int32)
        spread_to_entries(by_message, self._offsets, self._entries, values)
        return values.reshape(2, -1)
