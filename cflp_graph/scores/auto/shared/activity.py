"""How active links and nodes have been, on a clock that follows the horizon."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ....data.arrays import Array, Floats, Ints, run_starts
from ....data.snapshot import Snapshot
from ....splits.horizons import HORIZONS_IN_A_HISTORY
from ....splits.task import Task

SPEEDS = {"fast": 0.1, "medium": 0.5, "slow": 2.5}
"""The age, in horizons, at which a contact's weight has decayed to 1/e."""
LONGEST_IDLE_TIME = 1000.0
"""In horizons. A node with no contact has it."""
LEAST_AGE = 0.01
"""In horizons. It is added to an age before the logarithm is taken."""


class Activity:
    """For a snapshot with times. Ages are in horizons, counted back from the start of the task's window.

    Without a window, they count from the end of the record, and a horizon is a fixed share of its length.
    """

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self.snapshot = snapshot
        self.links = snapshot.links
        self.is_evidence = task.is_evidence(snapshot)
        if task.window is not None:
            self._now, self._horizon = task.window.start, task.window.length
        else:
            self._now, self._horizon = snapshot.history.end, snapshot.history.length / HORIZONS_IN_A_HISTORY

    def age_of(self, times: Array) -> Floats:
        ages: Floats = np.maximum((float(self._now) - times) / self._horizon, 0)
        return ages

    @cached_property
    def contact_ages(self) -> Floats:
        assert self.links.times is not None
        return self.age_of(self.links.times)

    @cached_property
    def link_idle_times(self) -> Floats:
        """The age of each link's last contact."""
        return self.age_of(self.links.last)

    @cached_property
    def link_ages(self) -> Floats:
        """The age of each link's first contact."""
        return self.age_of(self.links.first)

    @cached_property
    def link_counts(self) -> dict[str, Floats]:
        """At each of `SPEEDS`, each link's decayed count of contacts."""
        return {speed: self.sum_by_link(np.exp(-self.contact_ages / life)) for speed, life in SPEEDS.items()}

    def sum_by_link(self, by_contact: Array) -> Floats:
        sums: Floats = np.add.reduceat(by_contact, self.links.offsets[:-1], dtype=float)
        return sums

    def sum_by_node(self, by_link: Array) -> Floats:
        """A link to an outsider who is not evidence counts for that outsider alone."""
        links, nodes = self.links, self.snapshot.nodes
        at_source = np.bincount(links.source, by_link * self.is_evidence[links.target], nodes)
        return np.add(at_source, np.bincount(links.target, by_link, nodes), dtype=float)

    def least_by_node(self, by_link: Floats, otherwise: float) -> Floats:
        """As `sum_by_node`, for the least value, which is at most `otherwise`."""
        counts_for_source = self.is_evidence[self.links.target]
        least = np.full(self.snapshot.nodes, otherwise)
        np.minimum.at(least, self.links.source[counts_for_source], by_link[counts_for_source])
        np.minimum.at(least, self.links.target, by_link)
        return least

    @cached_property
    def node_idle_times(self) -> Floats:
        return self.least_by_node(self.link_idle_times, LONGEST_IDLE_TIME)

    @cached_property
    def node_ages(self) -> Floats:
        return -self.least_by_node(-self.link_ages, 0.0)

    def node_traits(self) -> dict[str, Array]:
        """Named features with a value for each node."""
        traits = {
            "log_idle_time": np.log(self.node_idle_times + LEAST_AGE),
            "log_age": np.log(self.node_ages + LEAST_AGE),
        }
        for speed, life in SPEEDS.items():
            traits[f"log1p_contacts_{speed}"] = np.log1p(self.sum_by_node(self.link_counts[speed]))
            traits[f"log1p_new_links_{speed}"] = np.log1p(self.sum_by_node(np.exp(-self.link_ages / life)))
            traits[f"log1p_active_links_{speed}"] = np.log1p(self.sum_by_node(np.exp(-self.link_idle_times / life)))
        return {name: values.astype(np.float32) for name, values in traits.items()}

    @cached_property
    def messages(self) -> "Messages":
        return Messages(self)


class Messages:
    """A message is the contacts of one node, its sender, at one instant. The other ends are its recipients.

    Links have no direction, so each contact is in two messages, one for each end. These arrays are by message.
    """

    def __init__(self, activity: Activity) -> None:
        source, target, times = activity.links.contacts()
        assert times is not None
        self._links = activity.links
        self._is_evidence = activity.is_evidence
        self._order = _by_sender_and_time(source, target, times)
        senders = np.concatenate([source, target])[self._order]
        times = times[self._order % max(len(times), 1)]
        starts = np.flatnonzero(run_starts(senders) | run_starts(times))
        self.senders: Ints = senders[starts]
        self.ages = activity.age_of(times[starts])
        self._offsets = np.append(starts, len(senders))
        self.sizes: Ints = np.diff(self._offsets)

    def recipients(self) -> sparse.csr_array:
        """Messages by nodes, with a one where the node got the message."""
        ones = np.ones(len(self._order), np.float32)
        shape = (len(self.sizes), len(self._is_evidence))
        return sparse.csr_array((ones, self._recipients(), self._offsets), shape=shape)

    def size_by_contact(self) -> Ints:
        """For each contact, the size of the larger of its two messages. Only recipients that are evidence count."""
        sizes: Ints = np.maximum(self._by_end_and_contact(self._evident_sizes).max(axis=0), 1)
        return sizes

    def later_by_contact(self) -> Ints:
        """How many messages the source has had since each contact and, in a second row, the target."""
        so_far = np.cumsum(self._evident_sizes > 0)
        last_of_node = np.cumsum(np.bincount(self.senders)) - 1
        return self._by_end_and_contact(so_far[last_of_node[self.senders]] - so_far)

    @cached_property
    def _evident_sizes(self) -> Ints:
        is_evidence = self._is_evidence[self._recipients()]
        sizes: Ints = np.add.reduceat(is_evidence, self._offsets[:-1], dtype=np.int32)
        return sizes

    def _recipients(self) -> Ints:
        source, target, _ = self._links.contacts()
        recipients: Ints = np.concatenate([target, source])[self._order]
        return recipients

    def _by_end_and_contact(self, by_message: Ints) -> Ints:
        values = np.empty(len(self._order), np.int32)
        values[self._order] = np.repeat(by_message.astype(np.int32), self.sizes)
        return values.reshape(2, -1)


def _by_sender_and_time(source: Ints, target: Ints, times: Array) -> Ints:
    """The order of the contacts as their sources have them, followed by the same as their targets do.

    Sorting packed integers is several times faster than `numpy.lexsort`.
    """
    by_time = np.argsort(times)
    entries = np.column_stack([by_time, by_time + len(times)]).ravel()
    packed = np.concatenate([source, target])[entries].astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(packed))
    packed.sort()
    packed &= 0xFFFFFFFF
    order: Ints = entries[packed]
    return order
