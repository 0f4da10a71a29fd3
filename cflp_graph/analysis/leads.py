"""One score's lead over another on the same test links, over trials and windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..data.arrays import Array, Floats, Ints
from ..splits.split import Split
from .paired import CONFIDENCE, Differences, Gain
from .ranking import Ranking

COMPARED = ("auc", "precision", "average_precision", "mrr")


@dataclass(frozen=True)
class HeldOut:
    """A split's test links, named so that they can be matched however the nodes were numbered."""

    ends: Array
    """Two rows, with a hash of each end's id. The links are in the order of these."""
    order: Array
    """Which of the split's test links each is."""
    negatives: int

    @staticmethod
    def of(split: Split) -> "HeldOut":
        return HeldOut.of_pairs(split.whole.ids, *split.test, split.negatives)

    @staticmethod
    def of_pairs(ids: pd.Index, first: Ints, second: Ints, negatives: int) -> "HeldOut":
        nodes, places = np.unique(np.concatenate([first, second]), return_inverse=True)
        hashes = pd.util.hash_array(ids[nodes].to_numpy(), categorize=False)
        ends = np.sort(hashes[places].reshape(2, -1), axis=0)
        order = np.lexsort(ends)
        return HeldOut(ends[:, order], order, negatives)

    def is_same(self, other: "HeldOut") -> bool:
        return self.negatives == other.negatives and np.array_equal(self.ends, other.ends)


def link_parts(ranking: Ranking) -> Array:
    """A row for each of `COMPARED`, whose mean is that metric and whose spread is how much it rests on single links."""
    assert ranking.members is not None
    rows = [ranking.placements, ranking.top_shares, ranking.average_precision_by_link, ranking.members.mrr_by_link]
    return np.array(rows, np.float32)


@dataclass(frozen=True)
class LinkMetrics:
    """How one method did on each test link."""

    held_out: Sequence[Sequence[HeldOut]]
    """By window, and then by split of it. Only random splits are several."""
    parts: Sequence[Sequence[Array]]
    """The `link_parts` for each of those, in its order. Trials on one split are averaged."""

    @staticmethod
    def of(held_out: Sequence[HeldOut], trials: Sequence[Array]) -> "LinkMetrics":
        """In one window."""
        if len(held_out) == 1:
            trials = [np.mean(trials, axis=0)]
        return LinkMetrics([held_out], [[parts[:, each.order] for each, parts in zip(held_out, trials, strict=True)]])

    @staticmethod
    def joined(windows: Sequence["LinkMetrics"]) -> "LinkMetrics":
        held_out = [splits for window in windows for splits in window.held_out]
        return LinkMetrics(held_out, [parts for window in windows for parts in window.parts])

    def has_links_of(self, other: "LinkMetrics") -> bool:
        mine = [each for window in self.held_out for each in window]
        theirs = [each for window in other.held_out for each in window]
        return len(mine) == len(theirs) and all(map(HeldOut.is_same, mine, theirs))

    def lead_over(self, other: "LinkMetrics", metric: str) -> Gain:
        """In the mean over the windows. More windows narrow its interval; more trials of one graph do not."""
        row = COMPARED.index(metric)
        gains = []
        for trial in range(len(self.held_out[0])):
            differences = [
                mine[trial][row].astype(float) - theirs[trial][row]
                for mine, theirs in zip(self.parts, other.parts, strict=True)
            ]
            gains.append(_over_windows(differences, [window[trial] for window in self.held_out]))
        return Gain.pooled(gains)


def _over_windows(differences: Sequence[Floats], held_out: Sequence[HeldOut]) -> Gain:
    """Each window weighs the same, as it does in the means."""
    mean_length = np.mean([len(window) for window in differences])
    return Gain.across(
        [
            Differences(values * mean_length / len(values), links.ends[0], links.ends[1], links.negatives)
            for values, links in zip(differences, held_out, strict=True)
        ]
    )


def among(gain: Gain, methods: int) -> Gain:
    """With an interval that holds for every pair of so many methods at once, and so for the best (Bonferroni)."""
    tail = (1 - CONFIDENCE) / 2
    pairs = methods * (methods - 1) / 2
    return replace(gain, margin=gain.margin * float(ndtri(tail / pairs) / ndtri(tail)))
