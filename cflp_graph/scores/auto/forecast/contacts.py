"""What `Affinity` reads from the contacts: the strength of each link, and the members who were reached together."""

from dataclasses import dataclass, replace

import numpy as np

from ....data.arrays import Array, Floats, Ints, Mask, offsets_of, run_starts
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ...kernels.affinity import members_reached
from ..shared.activity import LEAST_AGE, Activity, Messages
from ..shared.entries import link_of_each_entry
from .near_pairs import Groups
from .recency import LONG_TERM, SHORT_TERM, SortedValues

TERMS = {"short_term": SHORT_TERM, "long_term": LONG_TERM, "all_time": 2.0}
SPELLS_IN_A_HISTORY = 300
"""A spell is a short stretch of one node's contacts: about a day, in a record of a year."""
LARGEST_GATHERING = 100
"""A message or spell that reaches more members says little of any two, and would cost its size squared."""
LEAST_STRENGTH = 1e-7
"""Any less counts as none, since arithmetic on the products of such numbers is slow."""


@dataclass(frozen=True)
class Neighbours(Groups):
    """Some nodes' core neighbours. These are by entry."""

    nodes: Ints
    links: Ints


@dataclass(frozen=True)
class Gatherings(Groups):
    """The members that each message or spell reached. These are by gathering."""

    ages: Floats
    others: Ints
    """How many nodes each recipient shared it with."""


class Contacts:
    """As in `Recency`, an age is the share of all links that have formed since.

    Each member with a link has a row. One more row, the last, stands for all the others.
    """

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self._snapshot = snapshot
        self.members = np.flatnonzero(snapshot.seen)
        self.row_count = len(self.members) + 1
        self.row_of = np.full(snapshot.core, len(self.members), np.int32)
        self.row_of[self.members] = np.arange(len(self.members))
        self._activity = activity = Activity(snapshot, replace(task, window=None))
        self._clock = SortedValues(np.nextafter(activity.link_ages, np.inf))  # a link of the same age is not since
        self._link_ages = self._in_links(activity.link_ages)
        self._link_of_entry = link_of_each_entry(snapshot)
        self._messages = Messages(activity)
        self._recipients = self._messages.recipients()

        contact_ages = self._in_links(activity.contact_ages)
        sizes = self._messages.size_by_contact().astype(np.float32)
        self.strengths: dict[str, Floats] = {}
        """By term and link: the logarithm of a decayed count of contacts. A message to many counts for less."""
        for term, decay in TERMS.items():
            strengths = np.log1p(activity.sum_by_link(np.exp(contact_ages / -decay) / sizes), dtype=np.float32)
            self.strengths[term] = np.where(strengths < LEAST_STRENGTH, 0, strengths)

    def _in_links(self, ages: Floats) -> Floats:
        return np.divide(self._clock.count_up_to(ages), len(self._snapshot.links), dtype=np.float32)

    def newness(self, decay: float) -> Floats:
        """By link: a weight that has decayed since the first contact."""
        weights: Floats = np.exp(self._link_ages / -decay)
        return weights

    def sum_by_node(self, by_link: Array) -> Floats:
        return self._activity.sum_by_node(by_link)

    def sum_over_neighbours(self, by_link: Floats, by_node: Floats) -> Floats:
        """For each node, the sum of its links' values times those of their other ends."""
        links, nodes = self._snapshot.links, self._snapshot.nodes
        at_source = np.bincount(links.source, by_link * by_node[links.target], nodes)
        return np.add(at_source, np.bincount(links.target, by_link * by_node[links.source], nodes), dtype=float)

    def by_row(self, by_node: Floats) -> Floats:
        return np.append(by_node[self.members], 0)

    def neighbours(self, of: Mask) -> Neighbours:
        """A group for each of these nodes."""
        graph = self._snapshot.adjacency
        entries = np.flatnonzero(np.repeat(of, graph.degrees) & (graph.indices < graph.core))
        sizes = graph.core_degrees[of]
        nodes = np.repeat(np.flatnonzero(of), sizes)
        return Neighbours(offsets_of(sizes), self.row_of[graph.indices[entries]], nodes, self._link_of_entry[entries])

    def neighbours_by_row(self) -> Neighbours:
        snapshot = self._snapshot
        neighbours = self.neighbours(snapshot.linked & (np.arange(snapshot.nodes) < snapshot.core))
        return replace(neighbours, offsets=np.append(neighbours.offsets, len(neighbours.rows)))

    def messages(self) -> Gatherings:
        return self._gatherings(np.arange(len(self._messages.sizes)))

    def spells(self) -> Gatherings:
        """As `messages`, with those that one node sent close in time taken together."""
        messages = self._messages
        length = self._activity.age_of(np.array(self._snapshot.history.start)) / SPELLS_IN_A_HISTORY
        return self._gatherings(
            np.flatnonzero(run_starts(messages.senders) | run_starts(np.floor(messages.ages / length)))
        )

    def _gatherings(self, starts: Ints) -> Gatherings:
        """Each runs from one of these messages to the next."""
        recipients = self._recipients
        offsets = np.append(recipients.indptr[starts], recipients.nnz).astype(np.int64)
        nodes = recipients.indices.astype(np.int32, copy=False)
        met_in = np.full(self._snapshot.nodes, -1)
        sizes, reached = np.empty((2, len(starts)), np.int32)
        rows = np.empty(len(nodes), np.int32)
        listed = members_reached(offsets, nodes, self.row_of, LARGEST_GATHERING, met_in, sizes, reached, rows)
        useful = np.flatnonzero(reached)
        ages = self._in_links(self._messages.ages[starts[useful]])
        return Gatherings(offsets_of(reached[useful]), rows[:listed], ages, sizes[useful] - 1)

    def traits(self) -> dict[str, Array]:
        snapshot, within_core = self._snapshot, self._snapshot.within_core
        traits: dict[str, Array] = {"log_time_since_contact": np.log(self._activity.node_idle_times + LEAST_AGE)}
        for term in ("short_term", "long_term"):
            newness = self.newness(TERMS[term])
            traits[f"log_new_core_links_{term}"] = np.log(self.sum_by_node(newness * within_core) + 0.1)
            new_share = (self.sum_by_node(newness) + 0.3) / (snapshot.adjacency.degrees + 1)
            traits[f"log_new_share_of_links_{term}"] = np.log(new_share)
        for term, strengths in self.strengths.items():
            traits[f"log_core_strength_{term}"] = np.log(self.sum_by_node(strengths * within_core) + 0.1)
        return traits
