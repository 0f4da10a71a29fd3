"""The links of a simple undirected graph, with their contact times."""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Array, Ints, Mask, key_pairs, offsets_of, pair_keys, run_starts


@dataclass(frozen=True)
class Links:
    """Distinct pairs in order, `source < target`. Link `i` has `times[offsets[i]:offsets[i + 1]]`."""

    source: Ints
    target: Ints
    offsets: Ints
    times: Array | None
    first_only: bool = False
    """Whether the contacts after each link's first were left unread."""

    @staticmethod
    def from_contacts(source: Array, target: Array, times: Array | None = None) -> "Links":
        """Drop self-loops and repeats, and forget the direction."""
        proper = source != target
        keys = pair_keys(source, target)[proper]
        if times is None:
            keys.sort()
            keys = keys[run_starts(keys)]
        else:
            order = np.argsort(keys, kind="stable")
            keys = keys[order]
            times = times[proper][order]
            is_repeat = ~run_starts(keys)[1:]
            goes_back = times[1:] < times[:-1]
            if (is_repeat & goes_back).any():
                times = times[np.lexsort((times, keys))]
            fresh = run_starts(keys) | run_starts(times)
            keys = keys[fresh]
            times = times[fresh]
        starts = np.flatnonzero(run_starts(keys))
        return Links(*key_pairs(keys[starts]), np.append(starts, len(keys)), times)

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

    def contacts(self) -> tuple[Ints, Ints, Array | None]:
        """The source, target and time of every contact."""
        return np.repeat(self.source, self.sizes), np.repeat(self.target, self.sizes), self.times

    def where(self, keep: Mask) -> "Links":
        if keep.all():
            return self
        times = None if self.times is None else self.times[np.repeat(keep, self.sizes)]
        return Links(self.source[keep], self.target[keep], offsets_of(self.sizes[keep]), times, self.first_only)

    def before(self, cutoff: float) -> "Links":
        """The links as they stood at `cutoff`: later contacts of earlier links go too."""
        assert self.times is not None
        early = self.times < cutoff
        sizes = np.diff(offsets_of(early)[self.offsets])
        keep = sizes > 0
        return Links(self.source[keep], self.target[keep], offsets_of(sizes[keep]), self.times[early], self.first_only)

    def renumbered(self, numbers: Array) -> "Links":
        """The links under new node numbers, without those of nodes whose number is negative."""
        is_kept = numbers >= 0
        kept = self.where(is_kept[self.source] & is_kept[self.target])
        if (np.diff(numbers[is_kept]) > 0).all():  # the links stay in order
            numbers = numbers.astype(np.int32)
            return replace(kept, source=numbers[kept.source], target=numbers[kept.target])
        keys = pair_keys(numbers[kept.source], numbers[kept.target])
        order = np.argsort(keys, kind="stable")
        source, target = key_pairs(keys[order])
        if (source == target).any() or not run_starts(keys[order]).all():  # some nodes were merged
            source, target, times = kept.contacts()
            return replace(Links.from_contacts(numbers[source], numbers[target], times), first_only=self.first_only)
        sizes = kept.sizes[order]
        offsets = offsets_of(sizes)
        if kept.times is None:
            return Links(source, target, offsets, None, self.first_only)
        moves = np.repeat(kept.offsets[order] - offsets[:-1], sizes)
        return Links(source, target, offsets, kept.times[np.arange(offsets[-1]) + moves], self.first_only)

    def joined(self, other: "Links") -> "Links":
        """The contacts of both, with times only if both have them."""
        source, target, times = self.contacts()
        other_source, other_target, other_times = other.contacts()
        return Links.from_contacts(
            np.concatenate([source, other_source]),
            np.concatenate([target, other_target]),
            None if times is None or other_times is None else np.concatenate([times, other_times]),
        )
