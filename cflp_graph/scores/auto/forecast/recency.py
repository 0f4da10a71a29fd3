"""How lately nodes and links were active, as traits and weights for the local features."""

import numpy as np

from ....data.arrays import Array, Floats, Ints
from ....data.snapshot import Snapshot
from ...bins import ScoreBins
from ...kernels.ranks import find_bins
from ..shared.entries import link_of_each_entry

SHORT_TERM = 0.03
LONG_TERM = 0.2
"""The ages at which a contact's weight has decayed to 1/e."""


class SortedValues:
    """What `numpy.searchsorted` finds from the right, many times faster for values that come in no order."""

    def __init__(self, values: Array) -> None:
        self._lookup = ScoreBins(np.sort(values).astype(float)).lookup

    def count_up_to(self, values: Array) -> Ints:
        values = np.ascontiguousarray(values, float)
        counts = np.empty(len(values), np.int32)
        find_bins(values, values.view(np.int64), *self._lookup, counts)
        return counts


class Recency:
    """An age is the share of all links that have formed since, which no unit, gap or wild timestamp can distort."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        links = snapshot.links
        first_contacts = SortedValues(links.first)
        self._first_contact_age = _share_after(first_contacts.count_up_to(links.first), len(links))
        self._last_contact_age = _share_after(first_contacts.count_up_to(links.last), len(links))
        self._ends = links.source, links.target
        self._idle_time = np.ones(snapshot.nodes, np.float32)
        for ends in self._ends:
            np.minimum.at(self._idle_time, ends, self._last_contact_age)

    def traits(self) -> dict[str, Array]:
        snapshot = self._snapshot
        tenure = np.zeros(snapshot.nodes, np.float32)
        for ends in self._ends:
            np.maximum.at(tenure, ends, self._first_contact_age)
        traits: dict[str, Array] = {
            "log_idle_time": np.log(self._idle_time[: snapshot.core] + 0.01),
            "tenure": tenure[: snapshot.core],
        }
        for term, decay in {"short_term": SHORT_TERM, "long_term": LONG_TERM}.items():
            newness = np.exp(self._first_contact_age / -decay)
            activity = np.exp(self._last_contact_age / -decay)
            core_activity = activity * snapshot.within_core
            traits[f"log1p_new_links_{term}"] = np.log1p(self._weighted_degrees(newness))
            traits[f"log1p_active_links_{term}"] = np.log1p(self._weighted_degrees(activity))
            traits[f"log1p_active_core_links_{term}"] = np.log1p(self._weighted_degrees(core_activity))
        return traits

    def neighbour_weights(self) -> dict[str, Array]:
        return {"common_active_neighbours": np.exp(-self._idle_time / SHORT_TERM)}

    def link_weights(self) -> dict[str, Array]:
        """For each entry of the adjacency. A 2-path multiplies two, and so decays with the mean age of its links."""
        graph = self._snapshot.adjacency
        last_contact_age = self._last_contact_age
        short_term = np.exp(-last_contact_age / (2 * SHORT_TERM))
        long_term = np.exp(-last_contact_age / (2 * LONG_TERM))
        by_contacts = long_term * np.log1p(self._snapshot.links.sizes.astype(np.float32))
        link = link_of_each_entry(self._snapshot)
        contact_weights = by_contacts.take(link)
        allocation = np.maximum(graph.degrees, 1).astype(np.float32) ** -0.5
        return {
            "active_two_paths_short_term": short_term.take(link),
            "active_two_paths_long_term": long_term.take(link),
            "contact_weighted_two_paths": contact_weights,
            "contact_weighted_resource_allocation": contact_weights * allocation.take(graph.indices),
        }

    def _weighted_degrees(self, link_weights: Floats) -> Array:
        core = self._snapshot.core
        weights = link_weights.astype(float)
        at_source, at_target = (np.bincount(ends, weights, core)[:core] for ends in self._ends)
        return at_source + at_target


def _share_after(counts: Ints, links: int) -> Floats:
    shares: Floats = (links - counts).astype(np.float32) / np.float32(links)
    return shares
