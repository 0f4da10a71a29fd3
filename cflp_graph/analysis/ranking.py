"""Every metric, from one histogram of all the candidates' scores. Ties take their expected value."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma

from ..data.arrays import Array, Floats, Ints, Mask
from ..scores.bins import ScoreBins
from ..scores.histogram import MemberBins, score_histogram
from ..scores.scorer import Scorer
from ..splits.split import Split
from ..workers import cached_property


def snr(sums: Array, positives: int, negatives: int) -> Floats:
    """(mean⁺ − mean⁻) / √(var⁺ + var⁻), from the sums of negatives and of positives, then of their squares."""
    moments = sums / np.array([negatives, positives, negatives, positives], float)
    negative_mean = moments[..., 0]
    positive_mean = moments[..., 1]
    mean_squares = moments[..., 2] + moments[..., 3]
    variance = mean_squares - negative_mean**2 - positive_mean**2
    variance = np.where(variance > 1e-12 * mean_squares, variance, np.nan)  # any less is rounding error
    ratio: Floats = (positive_mean - negative_mean) / np.sqrt(variance)
    return ratio


def beaten(negatives: Array) -> Floats:
    """For each bin, how many negatives a score in it beats, a tie counting a half."""
    counts: Floats = np.cumsum(negatives) - negatives / 2
    return counts


def hits_in_top(positives: Array, negatives: Array, length: float) -> float:
    """The expected positives among the first `length` pairs, for groups of tied pairs in rising order."""
    return float(np.sum((positives * shares_in_top(positives + negatives, length))[::-1]))


def shares_in_top(sizes: Array, length: float) -> Floats:
    """How much of each group of tied pairs, in rising order, is among the first `length`."""
    ahead = np.cumsum(sizes[::-1])[::-1] - sizes
    shares: Floats = np.clip(length - ahead, 0, sizes) / np.maximum(sizes, 1)
    return shares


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
class Ranking:
    """How the test links rank among all the negatives.

    Each distinct score of a test link has a bin, as has each gap between two, and the negatives are counted by bin.
    """

    scores: Floats
    """Each test link's score."""
    score_bins: Ints
    """Each test link's bin."""
    seen: Mask
    """Whether each test link has a training link at both ends."""
    negatives: Ints
    """How many negatives each bin holds."""
    seen_negatives: Ints
    """How many of those have a training link at both ends."""
    sums: Floats
    """The four sums that `snr` takes."""
    members: MemberRanks | None = None
    """How they rank among their own members' negatives, if that was asked for."""

    @staticmethod
    def of(scorer: Scorer, split: Split, *, by_member: bool = False) -> "Ranking":
        scores = scorer.pairs(*split.test)
        seen = split.test_seen
        score_bins = ScoreBins.around(scores)
        test_bins = score_bins.of(scores)
        # The candidates include the test links, which are taken off to leave the negatives.
        member_bins = MemberBins(split, score_bins, test_bins, scorer.snapshot.nodes) if by_member else None
        candidates = score_histogram(scorer, score_bins, split.train.linked, member_bins)
        positives = np.bincount(test_bins, minlength=len(score_bins))
        seen_positives = np.bincount(test_bins[seen], minlength=len(score_bins))
        total = scores.sum()
        squares = np.square(scores).sum()
        return Ranking(
            scores=scores,
            score_bins=test_bins,
            seen=seen,
            negatives=np.maximum(candidates.every - positives, 0),
            seen_negatives=np.maximum(candidates.seen - seen_positives, 0),
            sums=np.array([candidates.sums[0] - total, total, candidates.sums[1] - squares, squares]),
            members=MemberRanks(*member_bins.ranks(scorer, candidates.by_member)) if member_bins else None,
        )

    @cached_property
    def positives(self) -> Ints:
        return np.bincount(self.score_bins, minlength=len(self.negatives))

    @property
    def placements(self) -> Floats:
        """For each test link, the share of negatives that it beats."""
        shares: Floats = beaten(self.negatives)[self.score_bins] / self.negatives.sum()
        return shares

    @property
    def seen_placements(self) -> Floats:
        if not self.seen_negatives.any():
            return np.zeros(0)
        shares: Floats = beaten(self.seen_negatives)[self.score_bins[self.seen]] / self.seen_negatives.sum()
        return shares

    @property
    def auc(self) -> float:
        return float(beaten(self.negatives)[self.score_bins].sum() / self.negatives.sum() / len(self.score_bins))

    @property
    def auc_seen(self) -> float:
        return float(self.seen_placements.mean()) if len(self.seen_placements) else np.nan

    @property
    def snr(self) -> float:
        return float(snr(self.sums, len(self.score_bins), int(self.negatives.sum())))

    @property
    def precision(self) -> float:
        """Among the top L pairs, where L is the number of test links."""
        return hits_in_top(self.positives, self.negatives, len(self.score_bins)) / len(self.score_bins)

    @property
    def top_shares(self) -> Floats:
        """For each test link, its chance of a place among the top L."""
        return shares_in_top(self.positives + self.negatives, len(self.score_bins))[self.score_bins]

    def hits_at(self, k: int) -> float:
        """The share of test links that fewer than `k` negatives outrank."""
        above = self.negatives.sum() - np.cumsum(self.negatives)
        return float(share_in_first(k, above, self.negatives)[self.score_bins].mean())

    @property
    def average_precision(self) -> float:
        """The mean, over test links and over all orders of tied pairs, of the precision at the link's rank."""
        tied, precisions, _ = self._at_test_scores
        return float(np.sum(tied * precisions) / len(self.score_bins))

    @property
    def average_precision_by_link(self) -> Floats:
        """What each test link adds: its own precision, and its part in that of the links below it.

        They are shifted so that their mean is the average precision.
        """
        tied, precisions, reciprocals = self._at_test_scores
        to_those_below = np.cumsum(tied * reciprocals) - (tied + 1) / 2 * reciprocals
        place = np.cumsum(self.positives > 0) - 1
        influences: Floats = (precisions + to_those_below)[place[self.score_bins]]
        return influences + (self.average_precision - float(influences.mean()))

    @cached_property
    def _at_test_scores(self) -> tuple[Ints, Floats, Floats]:
        """For each bin that has test links: how many, and the expected precision and reciprocal of the rank at one."""
        sizes = (self.positives + self.negatives).astype(float)
        held = self.positives > 0
        ahead = (sizes.sum() - np.cumsum(sizes))[held]
        found = (len(self.score_bins) - np.cumsum(self.positives))[held]
        tied = self.positives[held]
        sizes = sizes[held]
        # At place j of its tie, a link expects found + 1 + (j − 1) × share hits among ahead + j pairs.
        share = (tied - 1) / np.maximum(sizes - 1, 1)
        short = sizes * sizes < 1e-3 * ahead  # where the difference of digammas would lose its digits
        harmonic = np.where(short, sizes / (ahead + (sizes + 1) / 2), digamma(ahead + sizes + 1) - digamma(ahead + 1))
        precisions = share + (found + 1 - share * (ahead + 1)) * harmonic / sizes
        return tied, precisions, harmonic / sizes
