"""Which pairs are ranked."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from .. import limits
from ..data.arrays import (
    Ints,
    Mask,
    blocks_of,
    distinct,
    is_among,
    key_pairs,
    pair_count,
    pair_keys,
    places_in_runs,
)
from ..data.snapshot import Snapshot
from ..workers import cached_property

CELLS_IN_A_BLOCK = 500_000
TIES_IN_A_BLOCK = 100_000
Pairs = tuple[Ints, Ints]
"""The lower node number of each pair, which is a member's, and the higher one."""
Block = tuple[int, int]
"""A range of members."""


@dataclass(frozen=True)
class Choice:
    """Which pairs a list may hold: those with one end `wanted` and the other `allowed`."""

    allowed: Mask
    wanted: Mask | None = None
    """By default, the same as `allowed`."""
    least_second: int = 0
    """The core's size, where a tie must have an outsider."""

    def keeps(self, first: Ints, second: Ints) -> Mask:
        allowed, wanted = self.allowed, self.wanted
        if wanted is None:
            kept = allowed[first] & allowed[second]
        else:
            kept = (wanted[first] & allowed[second]) | (allowed[first] & wanted[second])
        return kept & (second >= self.least_second) if self.least_second else kept

    @property
    def terms(self) -> list[tuple[int, Mask]]:
        """Signs and sets of nodes. A sum over the chosen pairs is that of the signed sums over each set's own pairs."""
        allowed, wanted = self.allowed, self.wanted
        if wanted is None:
            return [(1, allowed)]
        return [(1, allowed | wanted), (-1, allowed & ~wanted), (-1, wanted & ~allowed)]


class Candidates(ABC):
    """The pairs of one snapshot that a prediction chooses from. There can be too many to list at once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    @property
    def count(self) -> int:
        return self.count_among(np.ones(self.snapshot.core, bool))

    @abstractmethod
    def count_among(self, seen: Mask) -> int:
        """How many have both ends `seen`, which is true of every node that has a link here."""

    @cached_property
    @abstractmethod
    def blocks(self) -> list[Block]:
        """Pieces that are small enough to list."""

    @abstractmethod
    def block(self, start: int, stop: int) -> Pairs:
        """Those whose lower end is in this range."""

    @abstractmethod
    def of_node(self, node: int) -> Ints:
        """The keys of those that have this node as an end."""

    @abstractmethod
    def sample(self, count: int, rng: np.random.Generator, allowed: Mask | None = None) -> Pairs:
        """About `count` distinct ones at random, or all if there are few. Both ends are `allowed`, if that is given."""

    @abstractmethod
    def contains(self, first: Ints, second: Ints) -> Mask:
        """Which of these pairs, `first <= second`, are candidates."""

    @abstractmethod
    def counts_by_member(self, allowed: Mask) -> Ints:
        """How many each member has with both ends `allowed`."""

    def count_allowed(self, allowed: Mask) -> int:
        """How many have both ends `allowed`."""
        members = allowed.copy()
        members[self.snapshot.core :] = False
        counted_twice = self.counts_by_member(members).sum() // 2
        return int(self.counts_by_member(allowed).sum() - counted_twice)


class UnlinkedPairs(Candidates):
    """A member and one of the `partners`, with no link."""

    @cached_property
    @abstractmethod
    def partners(self) -> Mask:
        """Which nodes can be the other end."""

    @cached_property
    def _partner_numbers(self) -> Ints:
        return np.flatnonzero(self.partners)

    @cached_property
    @abstractmethod
    def _links(self) -> Ints:
        """The keys of the links between members and partners."""

    def _unlinked(self, keys: Ints) -> Ints:
        return keys[~is_among(keys, self._links)]

    def block(self, start: int, stop: int) -> Pairs:
        width = self._partner_numbers.max(initial=0) + 1
        wanted = self.partners[:width] & (np.arange(width) > np.arange(start, stop)[:, None])
        wanted[self.snapshot.adjacency.matrix[start:stop, :width].nonzero()] = False
        rows, columns = np.nonzero(wanted)
        return (rows + start).astype(np.int32), columns.astype(np.int32)

    def of_node(self, node: int) -> Ints:
        core = self.snapshot.core
        others = self._partner_numbers if node < core else np.arange(core if self.partners[node] else 0)
        return self._unlinked(pair_keys(others[others != node], np.array(node)))

    def contains(self, first: Ints, second: Ints) -> Mask:
        has_ends = (first < self.snapshot.core) & (first != second) & self.partners[second]
        contained: Mask = has_ends & ~is_among(pair_keys(first, second), self._links)
        return contained

    def counts_by_member(self, allowed: Mask) -> Ints:
        core = self.snapshot.core
        partners = self.partners & allowed
        return np.where(allowed[:core], partners.sum() - self._ruled_out(partners), 0)

    def first_partners(self, members: Ints, count: int, allowed: Mask) -> tuple[Ints, Ints]:
        """These members, repeated, and at least the `count` lowest `allowed` other ends of each, if it has so many."""
        partners = self.partners & allowed
        sizes = np.minimum(count + self._ruled_out(partners)[members], partners.sum())
        owners = np.repeat(members, sizes).astype(np.int32)
        others = np.flatnonzero(partners)[places_in_runs(sizes)].astype(np.int32)
        keep = self.contains(np.minimum(owners, others), np.maximum(owners, others))
        return owners[keep], others[keep]

    def _ruled_out(self, partners: Mask) -> Ints:
        """How many of these each member is linked to, or is."""
        linked = (self.snapshot.adjacency.matrix @ partners.astype(float)).astype(np.int64)
        ruled_out: Ints = (linked + partners)[: self.snapshot.core]
        return ruled_out


class UnlinkedCorePairs(UnlinkedPairs):
    """Two members with no link."""

    @cached_property
    def partners(self) -> Mask:
        return np.arange(self.snapshot.nodes) < self.snapshot.core

    @cached_property
    def _links(self) -> Ints:
        return self.snapshot.core_keys

    def count_among(self, seen: Mask) -> int:
        graph = self.snapshot.adjacency
        links = int(graph.core_degrees[: graph.core].sum()) // 2
        return pair_count(int(seen[: graph.core].sum())) - links

    @cached_property
    def blocks(self) -> list[Block]:
        core = self.snapshot.core
        limits.ALL_PAIRS.check(pair_count(core), "This core")
        return blocks_of(np.full(core, core), CELLS_IN_A_BLOCK)

    def sample(self, count: int, rng: np.random.Generator, allowed: Mask | None = None) -> Pairs:
        members = _those(np.arange(self.snapshot.core), allowed)
        if pair_count(len(members)) <= count + len(self.snapshot.core_keys):
            first, second = np.triu_indices(len(members), 1)
        else:
            first, second = rng.integers(len(members), size=(2, count))
        keys = pair_keys(members[first], members[second])[first != second]
        return key_pairs(self._unlinked(distinct(keys)))


def _those(nodes: Ints, allowed: Mask | None) -> Ints:
    return nodes if allowed is None else nodes[allowed[nodes]]


class UnlinkedFringePairs(UnlinkedPairs):
    """A member and an outsider who has been seen, with no link."""

    @cached_property
    def partners(self) -> Mask:
        return self.snapshot.linked & (np.arange(self.snapshot.nodes) >= self.snapshot.core)

    @cached_property
    def _links(self) -> Ints:
        return self.snapshot.links.keys[~self.snapshot.within_core]

    def count_among(self, seen: Mask) -> int:
        return int(seen[: self.snapshot.core].sum()) * len(self._partner_numbers) - len(self._links)

    @cached_property
    def blocks(self) -> list[Block]:
        limits.ALL_PAIRS.check(self.count, "This task")
        return blocks_of(np.full(self.snapshot.core, len(self._partner_numbers) + 1), CELLS_IN_A_BLOCK)

    def sample(self, count: int, rng: np.random.Generator, allowed: Mask | None = None) -> Pairs:
        members = _those(np.arange(self.snapshot.core), allowed)
        outsiders = _those(self._partner_numbers, allowed)
        cells = len(members) * len(outsiders)
        drawn = np.arange(cells) if cells <= count + len(self._links) else distinct(rng.integers(cells, size=count))
        rows, columns = np.divmod(drawn, max(len(outsiders), 1))
        return key_pairs(self._unlinked(pair_keys(members[rows], outsiders[columns])))


class Ties(Candidates):
    """Those of the snapshot's own links for which `chosen` is true."""

    def __init__(self, snapshot: Snapshot, chosen: Mask) -> None:
        super().__init__(snapshot)
        self.chosen = chosen
        self.keys = snapshot.links.keys[chosen]
        self._first, self._second = key_pairs(self.keys)

    def count_among(self, seen: Mask) -> int:
        return len(self.keys)

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_of(np.bincount(self._first, minlength=self.snapshot.core) + 1, TIES_IN_A_BLOCK)

    def block(self, start: int, stop: int) -> Pairs:
        places = slice(*np.searchsorted(self._first, [start, stop]))
        return self._first[places], self._second[places]

    def of_node(self, node: int) -> Ints:
        keys: Ints = self.keys[(self._first == node) | (self._second == node)]
        return keys

    def sample(self, count: int, rng: np.random.Generator, allowed: Mask | None = None) -> Pairs:
        keys = self.keys if allowed is None else self.keys[allowed[self._first] & allowed[self._second]]
        return key_pairs(np.sort(rng.permutation(keys)[:count]))

    def contains(self, first: Ints, second: Ints) -> Mask:
        return is_among(pair_keys(first, second), self.keys)

    def counts_by_member(self, allowed: Mask) -> Ints:
        keep = allowed[self._first] & allowed[self._second]
        ends = np.concatenate([self._first[keep], self._second[keep]])
        return np.bincount(ends, minlength=self.snapshot.core)[: self.snapshot.core]
