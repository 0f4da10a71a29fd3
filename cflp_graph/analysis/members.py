"""Where each test link stands among the negatives of each of its core ends. Ties take their expected value."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import digamma

from ..data.arrays import Array, Floats, Ints, distinct, offsets_of, run_starts
from ..scores.bins import ScoreBins
from ..scores.graded import ClassScores, Graded
from ..scores.scorer import Scorer
from ..splits.split import Split
from .kernels.members import count_for_members


def share_in_first(k: int, above: Array, tied: Array) -> Floats:
    """The chance of a place among the first `k`, with so many negatives above and tied."""
    shares: Floats = np.clip((k - above) / (tied + 1), 0, 1)
    return shares


@dataclass(frozen=True)
class MemberRanks:
    """An entry for each core end of each test link."""

    links: Ints
    """Which test link it is."""
    above: Ints
    """How many of that end's negatives outscore it."""
    tied: Ints
    """How many tie with it."""

    @property
    def reciprocals(self) -> Floats:
        harmonic: Floats = digamma(self.above + self.tied + 2) - digamma(self.above + 1)
        return harmonic / (self.tied + 1)

    @property
    def mrr(self) -> float:
        return float(self.reciprocals.mean())

    @property
    def mrr_by_link(self) -> Floats:
        """Each test link's part, scaled so that their mean is `mrr`."""
        sums: Floats = np.bincount(self.links, self.reciprocals).astype(float)
        return sums * len(sums) / len(self.links)

    def recall_at(self, k: int) -> float:
        return float(share_in_first(k, self.above, self.tied).mean())


class MemberBins:
    """A histogram's bins for each member who has a test link: around those links' scores, and up to infinity."""

    def __init__(self, split: Split, score_bins: ScoreBins, test_bins: Ints, nodes: int) -> None:
        ends = np.concatenate(split.test)
        is_member = ends < split.train.core
        self._members = ends[is_member].astype(np.int64)
        self._links = np.tile(np.arange(len(test_bins)), 2)[is_member]
        size = len(score_bins)
        own = self._members * size + test_bins[self._links]
        last = self._members * size + size - 1
        keys = distinct(np.concatenate([own - 1, own, last]))
        self._owners, upper = np.divmod(keys, size)
        self.edges: Floats = np.append(score_bins.edges, np.inf)[upper]
        """The upper edge of each bin."""
        self._indptr = offsets_of(np.bincount(self._owners, minlength=nodes))
        """Where each node's edges start."""
        self._places = np.searchsorted(keys, own)
        """The bin of each core end of a test link."""

    def add(self, counts: Ints, members: Array, scores: Floats, weights: Ints | int = 1) -> None:
        weights = np.atleast_1d(weights).astype(np.int64)
        count_for_members(members.astype(np.int32, copy=False), scores, weights, self._indptr, self.edges, counts)

    def ranks(self, scorer: Scorer, listed: Ints) -> MemberRanks:
        """From a histogram's counts `by_member`."""
        rest = self._by_class(scorer.classes) if isinstance(scorer, Graded) else self._unlisted(scorer, listed)
        negatives = np.maximum(listed + rest - np.bincount(self._places, minlength=len(listed)), 0)
        before = offsets_of(negatives)
        above = before[self._indptr[self._members + 1]] - before[self._places + 1]
        return MemberRanks(self._links, above, negatives[self._places])

    def _unlisted(self, scorer: Scorer, listed: Ints) -> Ints:
        """The candidates that no batch listed all have one score."""
        core, counts = scorer.snapshot.core, np.zeros_like(listed)
        by_member = np.diff(offsets_of(listed)[self._indptr[: core + 1]])
        unlisted = scorer.candidates.counts_by_member(np.ones(scorer.snapshot.nodes, bool)) - by_member
        self.add(counts, np.arange(core), np.full(core, scorer.unlisted_score), unlisted)
        return counts

    def _by_class(self, classes: ClassScores) -> Ints:
        """Every outsider, where its class puts it."""
        lower = offsets_of(classes.outsider_sizes)
        below = np.zeros(len(self.edges), np.int64)
        member_classes = classes.of_node[self._owners]
        for member_class, places in pd.Series(member_classes).groupby(member_classes).indices.items():
            below[places] = lower[np.searchsorted(classes.table[member_class], self.edges[places])]
        return np.where(run_starts(self._owners), below, np.diff(below, prepend=0))
