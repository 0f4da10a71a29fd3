"""How active links and nodes have been, on a clock that follows the horizon."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ....data.arrays import Array, Floats, Ints, Mask, offsets_of
from ....data.links import Links
from ....data.snapshot import Snapshot
from ....splits.horizons import HORIZONS_IN_A_HISTORY
from ....splits.task import Task
from ...kernels.activity import add_to_ends, find_messages, lower_at_ends, sort_by_sender, spread_to_entries, sum_runs

SPEEDS = {"fast": 0.1, "medium": 0.5, "slow": 2.5}
"""The age, in horizons, at which a contact's weight has decayed to 1/e."""
LONGEST_IDLE_TIME = 1000.0
"""In horizons. A node with no contact has it."""
LEAST_AGE = 0.01
"""In horizons. It is added to an age before the logarithm is taken."""


def decayed(ages: Floats, life: float) -> Floats:
    """Weights that fall to 1/e at the age `life`."""
    weights = ages / -life
    np.exp(weights, out=weights)
    return weights


def sum_of_runs(values: Array, offsets: Ints) -> Floats:
    """Several times quicker than `numpy.add.reduceat`, where the runs are short."""
    sums = np.empty(len(offsets) - 1)
    sum_runs(np.asarray(values, float), offsets, sums)
    return sums


def sum_by_node(links: Links, is_evidence: Mask, by_link: Array) -> Floats:
    """A link to an outsider who is not evidence counts for that outsider alone."""
    sums = np.zeros(len(is_evidence))
    add_to_ends(links.source, links.target, is_evidence, np.asarray(by_link, float), sums)
    return sums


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
        ages = np.asarray(float(self._now) - times)
        ages /= self._horizon
        return np.maximum(ages, 0, out=ages)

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
        return {speed: self.sum_by_link(decayed(self.contact_ages, life)) for speed, life in SPEEDS.items()}

    def sum_by_link(self, by_contact: Array) -> Floats:
        return sum_of_runs(by_contact, self.links.offsets)

    def sum_by_node(self, by_link: Array) -> Floats:
        return sum_by_node(self.links, self.is_evidence, by_link)

    def least_by_node(self, by_link: Floats, otherwise: float) -> Floats:
        """As `sum_by_node`, for the least value, which is at most `otherwise`."""
        least = np.full(self.snapshot.nodes, otherwise)
        lower_at_ends(self.links.source, self.links.target, self.is_evidence, by_link, least)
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
            traits[f"log1p_new_links_{speed}"] = np.log1p(self.sum_by_node(decayed(self.link_ages, life)))
            traits[f"log1p_active_links_{speed}"] = np.log1p(self.sum_by_node(decayed(self.link_idle_times, life)))
        return {name: values.astype(np.float32) for name, values in traits.items()}


class Messages:
    """A message is the contacts of one node, its sender, at one instant. The other ends are its recipients.

    Links have no direction, so each contact is in two messages, one for each end. These arrays are by message.
    """

    def __init__(self, activity: Activity) -> None:
        source, target, times = activity.links.contacts()
        assert times is not None
        self._is_evidence = activity.is_evidence
        nodes = activity.snapshot.nodes
        rows = offsets_of(np.bincount(source, minlength=nodes) + np.bincount(target, minlength=nodes))
        self._entries, self._recipients, senders = (np.empty(rows[-1], np.int32) for _ in range(3))
        offsets, message_times = np.empty(rows[-1] + 1, np.int32), np.empty(rows[-1], times.dtype)
        sort_by_sender(np.argsort(times), source, target, rows[:-1].copy(), self._entries)
        count = find_messages(
            rows, self._entries, source, target, times, self._recipients, senders, offsets, message_times
        )
        self.senders: Ints = senders[:count]
        self.ages = activity.age_of(message_times[:count])
        self._offsets = offsets[: count + 1]
        self.node_offsets = np.searchsorted(self.senders, np.arange(nodes + 1, dtype=np.int32))
        """Where each sender's messages start."""

    @property
    def sizes(self) -> Ints:
        return np.diff(self._offsets)

    @cached_property
    def evident_sizes(self) -> Ints:
        """Counting only the recipients that are evidence."""
        if self._is_evidence.all():
            return self.sizes
        sizes: Ints = np.add.reduceat(self._is_evidence[self._recipients], self._offsets[:-1], dtype=np.int32)
        return sizes

    def recipients(self) -> sparse.csr_array:
        """Messages by nodes, with a one where the node got the message."""
        ones = np.ones(len(self._recipients), np.float32)
        shape = (len(self.senders), len(self._is_evidence))
        # A copy, since scipy may sort a row in place.
        return sparse.csr_array((ones, self._recipients.copy(), self._offsets), shape=shape)

    def size_by_contact(self) -> Ints:
        """For each contact, the size of the larger of its two messages. Only recipients that are evidence count."""
        sizes: Ints = self._by_end_and_contact(self.evident_sizes).max(axis=0, initial=1)
        return sizes

    def later_by_contact(self) -> Ints:
        """How many messages the source has had since each contact and, in a second row, the target."""
        so_far = np.cumsum(self.evident_sizes > 0, dtype=np.int32)
        at_last = so_far[self.node_offsets[1:] - 1] if len(so_far) else so_far
        return self._by_end_and_contact(at_last[self.senders] - so_far)

    def _by_end_and_contact(self, by_message: Ints) -> Ints:
        values = np.empty(len(self._entries), np.int32)
        spread_to_entries(by_message, self._offsets, self._entries, values)
        return values.reshape(2, -1)
