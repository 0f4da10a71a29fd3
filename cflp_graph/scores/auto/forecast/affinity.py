"""How close two members have been without a link: the messages that both got, and the contacts that they share.

The pairs are looked up in a matrix of members by members, so these features are for small cores.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ....data.arrays import Array, Floats, Ints
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ..table import ENDS, FeatureFamily
from .contacts import TERMS, Contacts, Gatherings
from .ends import Ends, TraitsByEnd
from .near_pairs import NearPairs, side_by_side
from .recency import LONG_TERM
from .tiers import Tiers

ONE_WAY_FLOOR = 0.01
WALK_FLOOR = 0.002
"""A floor is about the least value that matters. Above it, a feature grows as the logarithm."""


class _Mutual(NamedTuple):
    by_pair: Floats
    floor: float


class _OneWay(NamedTuple):
    """From u to v: the sum, over u's core neighbours w, of the weight of that link times the value of w and v."""

    by_link: Floats
    by_pair: Floats
    slack: float | None = None
    """With this, each value is a share of v's total plus the slack, so that tiny values stay tiny."""


class Affinity(FeatureFamily):
    """For a snapshot with times."""

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        contacts = Contacts(snapshot, task)
        measures = _Measures(snapshot, contacts)
        self._row_of = contacts.row_of
        self._near = measures.near
        self._neighbours = measures.neighbours
        self._mutual = side_by_side([each.by_pair for each in measures.mutual.values()])
        self._mutual_floors = np.array([[each.floor] for each in measures.mutual.values()], np.float32)
        self._link_weights = side_by_side([each.by_link for each in measures.one_way.values()])
        self._pair_values = side_by_side([each.by_pair for each in measures.one_way.values()])
        self._one_way_floors = self._floors_by_target([each.slack for each in measures.one_way.values()])
        self._walks = np.ascontiguousarray(measures.walks)
        self._walk_floors = (WALK_FLOOR * measures.core_totals).astype(np.float32)

        self.tiers = measures.tiers()
        self._traits = TraitsByEnd(snapshot.adjacency, contacts.traits())
        self._ends = Ends(snapshot.adjacency)
        one_way = [f"{name}_of_{end}" for end in ENDS for name in [*measures.one_way, "log_core_walk"]]
        self.names = [*measures.mutual, *one_way, *self._traits.names, "closeness_tier"]

    def _floors_by_target(self, slacks: list[float | None]) -> Floats:
        totals = self._near.sum_by_member(self._pair_values).T
        divisors = [
            np.ones_like(total) if slack is None else total + slack for total, slack in zip(totals, slacks, strict=True)
        ]
        return ONE_WAY_FLOOR * side_by_side(divisors)

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        first_row = self._row_of[first]
        second_row = self._row_of[second]
        places = self._near.places[first_row, second_row]
        mutual = np.divide(self._mutual.take(places, axis=0).T, self._mutual_floors, order="C")
        sums = self._near.over_links(self._neighbours, self._link_weights, self._pair_values, first_row, second_row)
        walks = self._walks.take(places)
        forward = self._one_way(sums[0], walks, first_row, second_row)
        backward = self._one_way(sums[1], walks, second_row, first_row)
        return [
            *np.log1p(mutual, out=mutual),
            *self._ends.in_order(first, second, forward, backward),
            *self._traits.columns(first, second),
            self.tiers.of(first, second),
        ]

    def _one_way(self, sums: Floats, walks: Floats, source: Ints, target: Ints) -> Floats:
        sums /= self._one_way_floors.take(target, axis=0)
        features = np.empty((sums.shape[1] + 1, len(sums)), np.float32)
        features[:-1] = sums.T
        features[-1] = walks / self._walk_floors.take(source)
        return np.log1p(features, out=features)


class _Measures:
    """What the features are the logarithms of."""

    def __init__(self, snapshot: Snapshot, contacts: Contacts) -> None:
        self._snapshot = snapshot
        self._contacts = contacts
        self._middles = contacts.neighbours(snapshot.adjacency.core_degrees > 1)
        self.neighbours = contacts.neighbours_by_row()
        self.near = NearPairs(contacts.row_count, self._middles)
        self.mutual: dict[str, _Mutual] = {}
        self.one_way: dict[str, _OneWay] = {}
        self._add_gatherings("messages", contacts.messages())
        self._add_gatherings("spells", contacts.spells())
        self._add_paths()
        self._add_peers()

    def _add_gatherings(self, name: str, gatherings: Gatherings) -> None:
        """Each gathering gives each of its recipients a weight of one, shared among the others."""
        reached = np.diff(gatherings.offsets)
        weights = {term: np.exp(gatherings.ages / -decay) / gatherings.others for term, decay in TERMS.items()}
        roots = [np.repeat(np.sqrt(each, dtype=np.float32), reached) for each in weights.values()]
        shared = dict(zip(TERMS, self.near.overlaps(gatherings, roots), strict=True))
        for term, by_pair in shared.items():
            self.mutual[f"log_shared_{name}_{term}"] = _Mutual(by_pair, floor=0.02)
        given = np.repeat(weights["long_term"] * (reached - 1), reached)
        totals = np.bincount(gatherings.rows, given, self._contacts.row_count)
        self.mutual[f"log_share_of_{name}"] = _Mutual(self.near.relative(shared["long_term"], totals), floor=0.001)

    def _add_paths(self) -> None:
        contacts, strengths = self._contacts, self._contacts.strengths
        totals = {term: contacts.sum_by_node(strengths[term]) + 0.5 for term in TERMS}
        core_strengths = strengths["long_term"] * self._snapshot.within_core
        core_totals = contacts.sum_by_node(core_strengths) + 0.5
        rarity = 1 / (self._snapshot.adjacency.degrees + 1)

        # One walk of the 2-paths serves them all. Each of a path's links carries the root of its middle's weight.
        links, middles = self._middles.links, self._middles.nodes
        weights = {f"products_{term}": strengths[term][links] for term in TERMS}
        weights |= {f"allocation_{term}": strengths[term][links] / np.sqrt(totals[term][middles]) for term in TERMS}
        weights["rare_products"] = strengths["all_time"][links] * np.sqrt(rarity[middles])
        weights["walks"] = core_strengths[links] / np.sqrt(core_totals[middles])
        sums = dict(zip(weights, self.near.overlaps(self._middles, list(weights.values())), strict=True))

        for term in TERMS:
            squares = contacts.by_row(contacts.sum_by_node(np.square(strengths[term])))
            cosine = self.near.relative(sums[f"products_{term}"], squares)
            allocation = sums[f"allocation_{term}"]
            self.mutual[f"log_cosine_{term}"] = _Mutual(cosine, floor=0.02)
            self.mutual[f"log_weighted_resource_allocation_{term}"] = _Mutual(allocation, floor=0.01)

            # One end's mean strength with the members who resemble the other.
            by_link = strengths[term][self.neighbours.links]
            self.one_way[f"log_strength_with_peers_{term}"] = _OneWay(by_link, np.square(cosine), slack=0.01)
            first_steps = by_link / np.sqrt(contacts.by_row(totals[term])[self.neighbours.rows])
            self.one_way[f"log_weighted_three_paths_{term}"] = _OneWay(first_steps, allocation)

        rare_squares = contacts.by_row(contacts.sum_over_neighbours(np.square(strengths["all_time"]), rarity))
        rare_cosine = self.near.relative(sums["rare_products"], rare_squares)
        self.mutual["log_cosine_by_rare_contacts"] = _Mutual(rare_cosine, floor=0.02)

        self.walks = sums["walks"]
        """Over one end's `core_totals`, the chance that two steps along strong core links lead from it to the other."""
        self.core_totals = contacts.by_row(core_totals - 0.5) + 0.5

    def _add_peers(self) -> None:
        """More ways to ask how one end stands with the members who resemble the other."""
        links = self.neighbours.links
        strengths = self._contacts.strengths["all_time"][links]
        squared = np.square(self.mutual["log_cosine_all_time"].by_pair)
        newness = self._contacts.newness(LONG_TERM)[links]
        self.one_way["log_new_links_with_peers"] = _OneWay(newness, squared, slack=0.01)

        closest = np.square(squared)
        self.one_way["log_strength_with_closest_peers"] = _OneWay(strengths, closest, slack=0.001)
        self.one_way["log_share_of_closest_peers_met"] = _OneWay(np.ones(len(links)), closest, slack=0.001)

        for gathering in ("messages", "spells"):
            company = self.mutual[f"log_share_of_{gathering}"].by_pair
            self.one_way[f"log_strength_with_peers_by_{gathering}"] = _OneWay(strengths, company, slack=0.05)

        likeness = np.square(self.mutual["log_cosine_by_rare_contacts"].by_pair)
        self.one_way["log_strength_with_peers_by_rare_contacts"] = _OneWay(strengths, likeness, slack=0.01)

    def tiers(self) -> Tiers:
        """By weighted 3-paths. A pair has them both ways only if both ends have a core link."""
        first_steps, allocation, _ = self.one_way["log_weighted_three_paths_long_term"]
        offsets = self.neighbours.offsets
        rows = np.flatnonzero(np.diff(offsets))
        arrays = (
            first_steps.astype(np.float32),
            np.searchsorted(rows, self.neighbours.rows),
            np.append(0, offsets[rows + 1]),
        )
        steps = sparse.csr_array(arrays, shape=(len(rows), len(rows)))
        places = self.near.places.take(rows, axis=0).take(rows, axis=1)
        return Tiers(self._snapshot, self._contacts.members[rows], steps @ allocation.take(places))
