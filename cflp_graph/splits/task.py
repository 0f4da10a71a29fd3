"""What is to be predicted from a snapshot."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from ..data.arrays import Ints, Mask
from ..data.links import Links
from ..data.snapshot import Snapshot
from .candidates import Candidates, Ties, UnlinkedCorePairs, UnlinkedFringePairs


class PairKind(StrEnum):
    CORE = "core"
    """Two members with no link. A hit is their first contact."""
    FRINGE = "fringe"
    """A member and a known outsider with no link. A hit is their first contact."""
    EXISTING = "existing"
    """A link. A hit is another contact."""
    FADING = "fading"
    """A link with a contact in each of the last two horizons. A hit is no contact."""

    @property
    def are_ties(self) -> bool:
        return self in (PairKind.EXISTING, PairKind.FADING)

    @property
    def horizons_of_history(self) -> int:
        """How much of the past it takes to say which pairs are candidates, and to describe them."""
        return 2 if self is PairKind.FADING else 1


@dataclass(frozen=True)
class Window:
    """The period that a forecast is for: from `start` up to, and not including, `end`."""

    start: float
    end: float
    last_two: tuple[float, float] | None = field(default=None, compare=False, repr=False)
    """Where the two horizons before it start, if time that was not observed is to be passed over."""

    @staticmethod
    def after(past: Snapshot, end: float) -> "Window":
        """From where this record ends."""
        start, health = past.history.end, past.health
        length = health.observed_length(start, end)
        return Window(start, end, (health.time_before_end(2 * length), health.time_before_end(length)))

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def two_before(self) -> tuple[float, float]:
        return self.last_two or (self.start - 2 * self.length, self.start - self.length)

    def earlier(self, by: float) -> "Window":
        return Window(self.start - by, self.end - by)


@dataclass(frozen=True)
class Task:
    forecast: bool = False
    """Whether the links to be predicted come later in time, rather than being missing at random."""
    growth: float = 0.25
    """Without a window: how many they are meant to be, as a share of those known. Probabilities refer to this."""
    pairs: PairKind = PairKind.CORE
    window: Window | None = None
    """When a hit must come. The snapshot holds what happened before its start."""
    features: tuple[str, ...] = ()
    """The node attributes that a learner may use."""
    evidence: Mask | None = None
    """Where outsiders are ends of candidates, `--d` cannot remove them. This then marks, for each, whether it is among
    the first d. The others' links describe only themselves, and add nothing to a member's degree or paths."""

    def candidates(self, snapshot: Snapshot) -> Candidates:
        if self.pairs is PairKind.CORE:
            return UnlinkedCorePairs(snapshot)
        if self.pairs is PairKind.FRINGE:
            return UnlinkedFringePairs(snapshot)
        return Ties(snapshot, self._are_candidates(snapshot.links))

    def within_reach(self, snapshot: Snapshot) -> "Task":
        """Asking for no more new links than half the candidates. Where nearly all must link, a list says nothing."""
        most = self.candidates(snapshot).count / 2 / max(len(self.known_keys(snapshot)), 1)
        return replace(self, growth=most) if 0 < most < self.growth else self

    def known_keys(self, snapshot: Snapshot) -> Ints:
        """The snapshot's links that are of the kind to be predicted."""
        if self.pairs is PairKind.CORE:
            return snapshot.core_keys
        if self.pairs is PairKind.FRINGE:
            return snapshot.links.keys[~snapshot.within_core]
        return snapshot.links.keys

    def hits(self, whole: Snapshot) -> Ints:
        """The keys of the candidates that hit in the window, from a snapshot that includes it."""
        assert self.window is not None
        links, start, end = whole.links, self.window.start, self.window.end
        if self.pairs.are_ties:
            in_contact = links.count_between(start, end) > 0
            is_hit = ~in_contact if self.pairs is PairKind.FADING else in_contact
            return links.keys[self._are_candidates(links) & is_hit]
        is_new = (start <= links.first) & (links.first < end)
        if self.pairs is PairKind.CORE:
            return links.keys[is_new & whole.within_core]
        known = np.zeros(whole.nodes, bool)
        known[links.target[links.first < start]] = True
        return links.keys[is_new & ~whole.within_core & known[links.target]]

    def is_evidence(self, snapshot: Snapshot) -> Mask:
        """For each node, whether its links say something about others."""
        if self.evidence is None:
            return np.ones(snapshot.nodes, bool)
        return np.concatenate([np.ones(snapshot.core, bool), self.evidence])

    def _are_candidates(self, links: Links) -> Mask:
        assert self.window is not None
        start = self.window.start
        if self.pairs is PairKind.EXISTING:
            return links.first < start
        earlier, later = self.window.two_before
        lately = links.count_between(later, start) > 0
        before_that = links.count_between(earlier, later) > 0
        return lately & before_that
