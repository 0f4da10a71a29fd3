"""One score's lead over another on the same test links, over trials and windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..data.arrays import Array, Floats, Ints
from ..errors import InputError
from ..splits.split import Split
from .paired import CONFIDENCE, Differences, Gain
from .ranking import Ranking

COMPARED = ("auc", "precision", "average_precision", "mrr")
VERDICTS = {1: "better", 0: "unclear", -1: "worse"}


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


def labels_of(rows: pd.DataFrame) -> pd.Series:
    """What each row is called, such as "ra" or "ra + pnr"."""
    return rows["score"].where(rows["calibration"] == "none", rows["score"] + " + " + rows["calibration"])


@dataclass(frozen=True, eq=False)
class Entry:
    """One row of an evaluation, with how it did on each test link."""

    dataset: str
    pairs: str
    label: str
    row: dict[Any, Any]
    by_link: LinkMetrics

    def had_test_of(self, other: "Entry") -> bool:
        return (self.dataset, self.pairs) == (other.dataset, other.pairs) and self.by_link.has_links_of(other.by_link)

    def lead_over(self, other: "Entry", metric: str) -> Gain:
        margin = self.by_link.lead_over(other.by_link, metric).margin
        return Gain(self.row[metric] - other.row[metric], margin)  # the links' own figures keep fewer digits


def compare(entries: Sequence[Entry], baseline: str) -> pd.DataFrame:
    if len(entries) < 2:
        raise InputError("There is nothing to compare. Evaluate two scores or more.")
    baselines = [entry for entry in entries if entry.label == baseline]
    if not baselines:
        names = ", ".join(dict.fromkeys(entry.label for entry in entries))
        raise InputError(f"The baseline must be one of the scores evaluated ({names}), and {baseline!r} is not.")
    rows = []
    for entry in entries:
        base = next((each for each in baselines if each.had_test_of(entry)), None)
        if base is None:
            raise InputError(
                f"{baseline} was not evaluated on the test links that {entry.label} had in {entry.dataset!r}. "
                "Evaluate both in one call."
            )
        if base is not entry:
            rows += [_row(entry, base, metric) for metric in COMPARED if metric in entry.row]
    if not rows:
        raise InputError(f"No other score had the same test links as {baseline}. Evaluate two scores or more.")
    return pd.DataFrame(rows)


def _row(entry: Entry, base: Entry, metric: str) -> dict[str, Any]:
    gain = entry.lead_over(base, metric)
    return {
        "dataset": entry.dataset,
        "pairs": entry.pairs,
        "test_fraction": entry.row["test_fraction"],
        "score": entry.row["score"],
        "calibration": entry.row["calibration"],
        "d": entry.row["d"],
        "baseline": base.label,
        "metric": metric,
        "lead": gain.mean,
        "low": gain.low,
        "high": gain.high,
        "verdict": VERDICTS[gain.sign],
    }
