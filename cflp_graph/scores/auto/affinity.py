"""How close two members have been without a link: the messages that both got, and the contacts that they share.

Each feature is an entry of a dense matrix over the members that have a link, so these are for small cores.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ...data.arrays import Array, Floats, Ints, key_pairs, pair_count, pair_keys, run_starts
from ...data.snapshot import Snapshot
from ...splits.task import Task
from .local_features import Ends, TraitsByEnd
from .recency import LONG_TERM, SHORT_TERM
from .sampling import random_pairs
from .shared.activity import LEAST_AGE, Activity
from .table import FeatureFamily

TERMS = {"short_term": SHORT_TERM, "long_term": LONG_TERM, "all_time": 2.0}
SPELLS_IN_A_HISTORY = 300
"""A spell is a short stretch of one node's contacts: about a day, in a record of a year."""
LARGEST_GATHERING = 100
"""A message or spell that reaches more members says little of any two, and would cost its size squared."""
FEWEST_PAIRS_IN_TOP_TIER = 800
LINKS_PER_PAIR_IN_TOP_TIER = 10


@dataclass(frozen=True)
class _Matrix:
    values: Floats
    floor: float
    """About the least value that matters. Above it, the feature grows as the logarithm."""

    def feature(self, rows: Ints, columns: Ints) -> Floats:
        logs: Floats = np.log1p(self.values[rows, columns] / self.floor)
        return logs


class Affinity(FeatureFamily):
    """For a snapshot with times. As in `Recency`, an age is the share of all links that have formed since."""

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        contacts = _Contacts(snapshot, task)
        self._rows = np.full(snapshot.core, len(contacts.members) - 1)
        self._rows[contacts.members[:-1]] = np.arange(len(contacts.members) - 1)
        self._mutual: dict[str, _Matrix] = {}
        self._one_way: dict[str, _Matrix] = {}
        traits = contacts.traits()

        self._add_gatherings("messages", *contacts.messages(), contacts.members)
        self._add_gatherings("spells", *contacts.spells(), contacts.members)
        strengths = {term: contacts.strengths(decay) for term, decay in TERMS.items()}
        for term, of_term in strengths.items():
            self._add_paths(term, of_term, contacts.members)
            traits[f"log_core_strength_{term}"] = np.log(of_term[:, : snapshot.core].sum(axis=1) + 0.1)
        self._add_peers(strengths["all_time"], contacts)
        self._add_walks(strengths["long_term"], contacts.members)

        self._members = contacts.members[:-1]
        self._closeness = self._one_way["log_weighted_three_paths_long_term"].values
        self._tier_floors = self._floors_of_tiers(snapshot)
        self._traits = TraitsByEnd(snapshot.adjacency, traits)
        self._ends = Ends(snapshot.adjacency)
        one_way = [f"{name}_of_{end}" for end in Ends.NAMES for name in self._one_way]
        self.names = [*self._mutual, *one_way, *self._traits.names, "closeness_tier"]

    def _add_gatherings(self, name: str, recipients: sparse.csr_array, ages: Floats, members: Ints) -> None:
        """Each gathering gives each of its recipients a weight of one, shared among the others."""
        others = np.diff(recipients.indptr) - 1
        recipients = recipients[:, members]
        reached = np.diff(recipients.indptr)
        useful = (reached > 1) & (reached <= LARGEST_GATHERING)
        recipients = recipients[useful]
        for term, decay in TERMS.items():
            weights = np.exp(-ages[useful] / decay) / others[useful]
            self._mutual[f"log_shared_{name}_{term}"] = _Matrix(_overlaps(recipients.T, weights), floor=0.02)
        shared = self._mutual[f"log_shared_{name}_long_term"].values
        self._mutual[f"log_share_of_{name}"] = _Matrix(_relative(shared, shared.sum(axis=1)), floor=0.001)

    def _add_paths(self, term: str, strengths: sparse.csr_array, members: Ints) -> None:
        totals = strengths.sum(axis=1) + 0.5
        rows = strengths[members]
        among_members = rows[:, members]
        cosine = _relative(_overlaps(rows, np.ones(len(totals))), (rows * rows).sum(axis=1))
        allocation = _overlaps(rows, 1 / totals)
        self._mutual[f"log_cosine_{term}"] = _Matrix(cosine, floor=0.02)
        self._mutual[f"log_weighted_resource_allocation_{term}"] = _Matrix(allocation, floor=0.01)

        # One end's mean strength with the members who resemble the other.
        likeness = _shares(np.square(cosine), slack=0.01)
        self._one_way[f"log_strength_with_peers_{term}"] = _Matrix(among_members @ likeness, floor=0.01)
        first_steps = among_members @ sparse.diags_array(totals[members] ** -0.5)
        self._one_way[f"log_weighted_three_paths_{term}"] = _Matrix(first_steps @ allocation, floor=0.01)

    def _add_peers(self, strengths: sparse.csr_array, contacts: "_Contacts") -> None:
        """More ways to ask how one end stands with the members who resemble the other."""
        members = contacts.members
        rows = strengths[members]
        among_members = rows[:, members]
        squared = np.square(self._mutual["log_cosine_all_time"].values)
        new_links = contacts.newness(LONG_TERM)[members][:, members]
        self._one_way["log_new_links_with_peers"] = _Matrix(new_links @ _shares(squared, slack=0.01), floor=0.01)

        closest = _shares(np.square(squared), slack=0.001)
        self._one_way["log_strength_with_closest_peers"] = _Matrix(among_members @ closest, floor=0.01)
        self._one_way["log_share_of_closest_peers_met"] = _Matrix(among_members.sign() @ closest, floor=0.01)

        for gathering in ("messages", "spells"):
            company = _shares(self._mutual[f"log_share_of_{gathering}"].values, slack=0.05)
            self._one_way[f"log_strength_with_peers_by_{gathering}"] = _Matrix(among_members @ company, floor=0.01)

        rarity = 1 / (np.diff(strengths.indptr).astype(np.float32) + 1)
        cosine = _relative(_overlaps(rows, rarity), (rows * rows) @ rarity)
        self._mutual["log_cosine_by_rare_contacts"] = _Matrix(cosine, floor=0.02)
        likeness = _shares(np.square(cosine), slack=0.01)
        self._one_way["log_strength_with_peers_by_rare_contacts"] = _Matrix(among_members @ likeness, floor=0.01)

    def _add_walks(self, strengths: sparse.csr_array, members: Ints) -> None:
        """The chance that a walk of two steps within the core, along strong links, leads from one end to the other."""
        among_members = strengths[members][:, members]
        step = sparse.diags_array(1 / (among_members.sum(axis=1) + 0.5)) @ among_members
        self._one_way["log_core_walk"] = _Matrix((step @ step).toarray(), floor=0.002)

    def _floors_of_tiers(self, snapshot: Snapshot) -> Floats:
        """In rising order, the closeness that so many unlinked pairs exceed, and twice as many, and so on."""
        closeness = np.minimum(self._closeness, self._closeness.T)
        first, second = (self._rows[ends] for ends in key_pairs(snapshot.core_keys))
        closeness[first, second] = 0
        closest_first = np.sort(closeness[np.triu(closeness > 0, 1)])[::-1]
        in_top_tier = max(len(snapshot.core_keys) // LINKS_PER_PAIR_IN_TOP_TIER, FEWEST_PAIRS_IN_TOP_TIER)
        ranks = in_top_tier << np.arange((pair_count(len(self._members)) // in_top_tier).bit_length())
        floors: Floats = np.append(closest_first, np.float32(0)).take(ranks[::-1], mode="clip")
        return floors

    def _tiers(self, first_row: Ints, second_row: Ints) -> Ints:
        """0 for the pairs with most weighted 3-paths, 1 for as many again, 2 for twice as many, and so on."""
        closeness = np.minimum(self._closeness[first_row, second_row], self._closeness[second_row, first_row])
        return len(self._tier_floors) - np.searchsorted(self._tier_floors, closeness)

    def draw_pairs(self, rate_by_tier: Floats, rng: np.random.Generator) -> Ints:
        """The keys of a sample of the pairs whose ends both have a link."""
        # Most pairs are in the last tier. They are found among random pairs, and only the others are listed.
        last_tier = len(self._tier_floors)
        first, second = random_pairs(len(self._members), rate_by_tier[last_tier], rng)
        keep = self._tiers(first, second) == last_tier
        drawn = [pair_keys(self._members[first[keep]], self._members[second[keep]])]
        if last_tier:
            first, second = np.nonzero(np.triu(self._closeness > self._tier_floors[0], 1))
            tiers = self._tiers(first, second)
            keep = (tiers < last_tier) & (rng.random(len(tiers)) < rate_by_tier[tiers])
            drawn.append(pair_keys(self._members[first[keep]], self._members[second[keep]]))
        return np.sort(np.concatenate(drawn))

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        first_row = self._rows[first]
        second_row = self._rows[second]
        columns: list[Array] = [matrix.feature(first_row, second_row) for matrix in self._mutual.values()]
        forward = np.array([matrix.feature(first_row, second_row) for matrix in self._one_way.values()])
        backward = np.array([matrix.feature(second_row, first_row) for matrix in self._one_way.values()])
        columns += self._ends.in_order(first, second, forward, backward)
        return [*columns, *self._traits.columns(first, second), self._tiers(first_row, second_row)]


class _Contacts:
    """Its matrices have one more node than the snapshot. That one has no link, and stands for all such members."""

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self._snapshot = snapshot
        self._nodes = snapshot.nodes + 1
        self.members = np.append(np.flatnonzero(snapshot.seen), snapshot.nodes)
        self._activity = activity = Activity(snapshot, replace(task, window=None))
        self._clock = np.sort(activity.link_ages)
        self._link_ages = self._in_links(activity.link_ages)
        self._contact_ages = self._in_links(activity.contact_ages)
        self._message_sizes = activity.messages.size_by_contact()
        self._recipients = activity.messages.recipients()
        self._recipients.resize((self._recipients.shape[0], self._nodes))

    def _in_links(self, ages: Floats) -> Floats:
        shares: Floats = np.searchsorted(self._clock, ages) / len(self._clock)
        return shares

    def strengths(self, decay: float) -> sparse.csr_array:
        """Nodes by nodes: the logarithm of a decayed count of contacts. A message to many counts for less."""
        counts = self._activity.sum_by_link(np.exp(-self._contact_ages / decay) / self._message_sizes)
        return self._matrix(np.log1p(counts))

    def newness(self, decay: float) -> sparse.csr_array:
        """Nodes by nodes: a weight that has decayed since the first contact."""
        return self._matrix(np.exp(-self._link_ages / decay))

    def _matrix(self, by_link: Floats) -> sparse.csr_array:
        links = self._snapshot.links
        entries = (by_link.astype(np.float32), (links.source, links.target))
        upper = sparse.csr_array(entries, shape=(self._nodes, self._nodes))
        return upper + upper.T

    def messages(self) -> tuple[sparse.csr_array, Floats]:
        """Each one's recipients, and its age."""
        return self._recipients, self._in_links(self._activity.messages.ages)

    def spells(self) -> tuple[sparse.csr_array, Floats]:
        """As `messages`, with those that one node sent close in time taken together."""
        messages = self._activity.messages
        length = self._activity.age_of(np.array(self._snapshot.history.start)) / SPELLS_IN_A_HISTORY
        starts = np.flatnonzero(run_starts(messages.senders) | run_starts(messages.ages // length))
        by_message = self._recipients
        offsets = np.append(by_message.indptr[starts], by_message.nnz)
        arrays = (by_message.data, by_message.indices, offsets)
        recipients = sparse.csr_array(arrays, shape=(len(starts), self._nodes), copy=True)
        recipients.sum_duplicates()
        return recipients.sign(), self._in_links(messages.ages[starts])

    def traits(self) -> dict[str, Array]:
        snapshot, activity = self._snapshot, self._activity
        traits: dict[str, Array] = {"log_time_since_contact": np.log(activity.node_idle_times + LEAST_AGE)}
        for term in ("short_term", "long_term"):
            newness = np.exp(-self._link_ages / TERMS[term])
            traits[f"log_new_core_links_{term}"] = np.log(activity.sum_by_node(newness * snapshot.within_core) + 0.1)
            new_share = (activity.sum_by_node(newness) + 0.3) / (snapshot.adjacency.degrees + 1)
            traits[f"log_new_share_of_links_{term}"] = np.log(new_share)
        return traits


def _overlaps(rows: sparse.sparray, weights: Floats) -> Floats:
    """The weighted inner product of each two different rows."""
    products: Floats = (rows @ sparse.diags_array(weights.astype(np.float32)) @ rows.T).toarray(order="C")
    np.fill_diagonal(products, 0)
    return products


def _shares(weights: Floats, slack: float) -> Floats:
    """Each column over its sum. With the slack, a column of tiny weights stays tiny."""
    shares: Floats = weights / (weights.sum(axis=0) + slack)
    return shares


def _relative(overlaps: Floats, sizes: Floats) -> Floats:
    """Over the geometric mean of the two ends' sizes. A little is added to each, so that one contact proves little."""
    scale = (sizes + 0.1) ** -0.5
    relative: Floats = overlaps * scale
    relative *= scale[:, None]
    return relative
