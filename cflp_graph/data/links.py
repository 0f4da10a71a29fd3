"""The links of a simple undirected graph, with the time and the way of each contact."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from .arrays import Array, Ints, Mask, key_pairs, offsets_of, pair_keys, places_in_runs, run_starts

UNKNOWN, FORWARD, BACKWARD, BOTH = 0, 1, 2, 3
"""A contact's way, as bits: from its link's source to the target, the reverse, or both at one instant."""


def turned(ways: Array, where: Mask) -> Array:
    """The ways, as they read where the ends change places."""
    return np.where(where, np.array([UNKNOWN, BACKWARD, FORWARD, BOTH], np.uint8)[ways], ways).astype(np.uint8)


def incidence(source: Ints, target: Ints, nodes: int) -> sparse.csr_array:
    """A row for each pair, which marks its source and then its target."""
    ends = np.column_stack([source, target]).ravel().astype(np.int32, copy=False)
    starts = np.arange(0, len(ends) + 1, 2, dtype=np.int32)
    return sparse.csr_array((np.ones(len(ends), bool), ends, starts), shape=(len(source), nodes))


@dataclass(frozen=True)
class Links:
    """Distinct pairs in order, `source < target`. Link `i` has `times[offsets[i]:offsets[i + 1]]`."""

    source: Ints
    target: Ints
    offsets: Ints
    times: Array | None
    first_only: bool = False
    """Whether the contacts after each link's first were left unread."""
    ways: Array | None = None
    """One for each contact. Without times, a link is one contact. None where no direction is known."""

    @staticmethod
    def from_contacts(
        source: Array, target: Array, times: Array | None = None, ways: Array | int | None = None
    ) -> "Links":
        """Drop self-loops and repeats. `ways` read from `source` to `target` as given, so FORWARD keeps that order."""
        proper = source != target
        keys = pair_keys(source, target)[proper]
        if times is None and ways is None:
            keys.sort()
            keys = keys[run_starts(keys)]
            return Links(*key_pairs(keys), np.arange(len(keys) + 1), None)
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        fresh = run_starts(keys)
        if times is not None:
            times = times[proper][order]
            if (~fresh[1:] & (times[1:] < times[:-1])).any():
                by_time = np.lexsort((times, keys))
                times, order = times[by_time], order[by_time]
            fresh |= run_starts(times)
            times = times[fresh]
        kept_ways = None
        if ways is not None and len(keys) and np.any(ways):
            each = turned(np.broadcast_to(np.asarray(ways, np.uint8), len(source)), source > target)[proper][order]
            kept_ways = np.bitwise_or.reduceat(each, np.flatnonzero(fresh))
        keys = keys[fresh]
        starts = np.flatnonzero(run_starts(keys))
        return Links(*key_pairs(keys[starts]), np.append(starts, len(keys)), times, ways=kept_ways)

    @staticmethod
    def of_keys(keys: Array) -> "Links":
        return Links.from_contacts(*key_pairs(keys))

    def __len__(self) -> int:
        return len(self.source)

    @property
    def keys(self) -> Ints:
        return pair_keys(self.source, self.target)

    @property
    def sizes(self) -> Ints:
        """How many contacts each link has."""
        return np.diff(self.offsets)

    @property
    def first(self) -> Array:
        """The time of each link's first contact."""
        assert self.times is not None
        return self.times[self.offsets[:-1]]

    @property
    def last(self) -> Array:
        """The time of each link's last contact."""
        assert self.times is not None
        if self.first_only:
            raise RuntimeError("Only the first contacts were read. A score that needs the rest sets uses_contacts.")
        return self.times[self.offsets[1:] - 1]

    def count_between(self, start: float, end: float) -> Ints:
        """How many contacts each link has from `start` up to, and not including, `end`."""
        assert self.times is not None and not self.first_only
        return np.diff(offsets_of((start <= self.times) & (self.times < end))[self.offsets])

    def degrees(self, nodes: int) -> Ints:
        return np.bincount(self.source, minlength=nodes) + np.bincount(self.target, minlength=nodes)

    def matrix(self, nodes: int, by_link: Array) -> sparse.csr_array:
        """Symmetric, with each link's value. Listing the lower neighbours first spares sorting the rows."""
        cells = np.append(self.target, self.source), np.append(self.source, self.target)
        return sparse.csr_array((np.tile(by_link, 2), cells), shape=(nodes, nodes))

    def contacts(self) -> tuple[Ints, Ints, Array | None]:
        """The source, target and time of every contact."""
        return np.repeat(self.source, self.sizes), np.repeat(self.target, self.sizes), self.times

    def sent(self) -> tuple[Ints, Ints, Array | None, Mask]:
        """Each contact with its sender first, and whether that is known. One that went both ways comes twice."""
        source, target, times = self.contacts()
        if self.ways is None:
            return source, target, times, np.zeros(len(source), bool)
        contact = np.repeat(np.arange(len(source)), 1 + (self.ways == BOTH))
        source, target, ways = source[contact], target[contact], self.ways[contact]
        is_back = (ways == BACKWARD) | ~run_starts(contact)
        ends = np.where(is_back, target, source), np.where(is_back, source, target)
        return *ends, None if times is None else times[contact], ways != UNKNOWN

    def _of_contacts(self, which: Array, source: Ints, target: Ints, sizes: Ints) -> "Links":
        times, ways = (None if each is None else each[which] for each in (self.times, self.ways))
        return Links(source, target, offsets_of(sizes), times, self.first_only, ways)

    def where(self, keep: Mask) -> "Links":
        if keep.all():
            return self
        return self._of_contacts(np.repeat(keep, self.sizes), self.source[keep], self.target[keep], self.sizes[keep])

    def before(self, cutoff: float) -> "Links":
        """The links as they stood at `cutoff`: later contacts of earlier links go too."""
        assert self.times is not None
        early = self.times < cutoff
        sizes = np.diff(offsets_of(early)[self.offsets])
        keep = sizes > 0
        return self._of_contacts(early, self.source[keep], self.target[keep], sizes[keep])

    def renumbered(self, numbers: Array) -> "Links":
        """The links under new node numbers, without those of nodes whose number is negative."""
        is_kept = numbers >= 0
        kept = self.where(is_kept[self.source] & is_kept[self.target])
        if (np.diff(numbers[is_kept]) > 0).all():  # the links stay in order
            numbers = numbers.astype(np.int32)
            return replace(kept, source=numbers[kept.source], target=numbers[kept.target])
        return replace(kept, source=numbers[kept.source], target=numbers[kept.target]).in_order()

    def in_order(self) -> "Links":
        """From links that stand in any order, or either way round. Sorting them is quicker than sorting contacts."""
        keys = pair_keys(self.source, self.target)
        order = np.argsort(keys, kind="stable")
        source, target = key_pairs(keys[order])
        if (source == target).any() or not run_starts(keys[order]).all():  # some are loops, or of one pair
            return replace(Links.from_contacts(*self.contacts(), self.ways), first_only=self.first_only)
        ways = None if self.ways is None else turned(self.ways, np.repeat(self.source > self.target, self.sizes))
        sizes = self.sizes[order]
        return replace(self, ways=ways)._of_contacts(places_in_runs(sizes, self.offsets[order]), source, target, sizes)

    def joined(self, other: "Links") -> "Links":
        """The contacts of both, with times only if both have them."""
        both = (self, other)
        source, target = np.append(self.source, other.source), np.append(self.target, other.target)
        ways = np.concatenate(
            [np.zeros(each.offsets[-1], np.uint8) if each.ways is None else each.ways for each in both]
        )
        times = None if self.times is None or other.times is None else np.concatenate([self.times, other.times])
        joined = Links(
            source, target, offsets_of(np.append(self.sizes, other.sizes)), times, ways=ways if ways.any() else None
        )
        if (self.times is None) != (other.times is None):
            return Links.from_contacts(*joined.contacts(), joined.ways)
        return joined.in_order()
