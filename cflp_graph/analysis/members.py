"""Where each test link stands among the negatives of each of its core ends. Ties take their expected value."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import digamma

from ..data.arrays import Array, Floats, Ints, distinct, key_pairs, offsets_of
from ..scores.bins import ScoreBins
from ..scores.graded import Graded
from ..scores.histogram import ScoreHistogram, histograms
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


@dataclass(frozen=True)
class _MemberBins:
    """A histogram's bins for each member who has a test link: around those links' scores, and up to infinity."""

    indptr: Ints
    """Where each node's edges start."""
    edges: Floats
    """The upper edge of each bin."""
    places: Ints
    """The bin of each end that they were made from."""

    @staticmethod
    def around(members: Ints, bins: Ints, score_bins: ScoreBins, nodes: int) -> "_MemberBins":
        """For these ends, whose links lie in these of the `score_bins`."""
        size = len(score_bins)
        own = members.astype(np.int64) * size + bins
        last = members.astype(np.int64) * size + size - 1
        keys = distinct(np.concatenate([own - 1, own, last]))
        owners, upper = np.divmod(keys, size)
        edges = np.append(score_bins.edges, np.inf)[upper]
        return _MemberBins(offsets_of(np.bincount(owners, minlength=nodes)), edges, np.searchsorted(keys, own))

    @property
    def owners(self) -> Ints:
        return np.repeat(np.arange(len(self.indptr) - 1), np.diff(self.indptr))

    def empty(self) -> Ints:
        return np.zeros(len(self.edges), np.int64)

    def add(self, counts: Ints, members: Array, scores: Floats, weights: Ints | int = 1) -> None:
        weights = np.atleast_1d(weights).astype(np.int64)
        count_for_members(members.astype(np.int32, copy=False), scores, weights, self.indptr, self.edges, counts)


def histogram_and_member_ranks(
    scorer: Scorer, split: Split, score_bins: ScoreBins, test_bins: Ints
) -> tuple[ScoreHistogram, MemberRanks]:
    """What `score_histogram` gives, and the test links' ranks for their members."""
    ends = np.concatenate(split.test)
    is_member = ends < split.train.core
    members = ends[is_member]
    links = np.tile(np.arange(len(test_bins)), 2)[is_member]
    bins = _MemberBins.around(members, test_bins[links], score_bins, scorer.snapshot.nodes)
    histogram, candidates = histograms(scorer, score_bins, split.train.linked, bins)
    if isinstance(scorer, Graded):
        candidates += _count_by_class(scorer, bins)
    else:
        _add_unlisted(scorer, bins, candidates)
    negatives = np.maximum(candidates - np.bincount(bins.places, minlength=len(candidates)), 0)
    before = offsets_of(negatives)
    above = before[bins.indptr[members + 1]] - before[bins.places + 1]
    return histogram, MemberRanks(links, above, negatives[bins.places])


def _add_unlisted(scorer: Scorer, bins: _MemberBins, counts: Ints) -> None:
    """The candidates that no batch listed all have one score."""
    core = scorer.snapshot.core
    listed = np.diff(offsets_of(counts)[bins.indptr[: core + 1]])
    unlisted = scorer.candidates.counts_by_member(np.ones(scorer.snapshot.nodes, bool)) - listed
    bins.add(counts, np.arange(core), np.full(core, scorer.unlisted_score), unlisted)


def _count_by_class(scorer: Graded, bins: _MemberBins) -> Ints:
    """Count every outsider by class, and take off the links."""
    classes = scorer.classes
    lower = offsets_of(np.bincount(classes.of_node[classes.outsiders], minlength=classes.table.shape[1]))
    owners = bins.owners
    below = bins.empty()
    member_classes = classes.of_node[owners]
    for member_class, places in pd.Series(member_classes).groupby(member_classes).indices.items():
        below[places] = lower[np.searchsorted(classes.table[member_class], bins.edges[places])]
    is_lowest = np.diff(owners, prepend=-1) > 0
    counts: Ints = np.where(is_lowest, below, np.diff(below, prepend=0))
    members, outsiders = key_pairs(scorer.task.known_keys(scorer.snapshot))
    bins.add(counts, members, classes.pairs(members, outsiders), -1)
    return counts
