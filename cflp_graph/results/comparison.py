"""The scores of an evaluation, each set against a baseline that had the same test links."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..analysis.leads import COMPARED, LinkMetrics
from ..analysis.paired import Gain
from ..errors import InputError

VERDICTS = {1: "better", 0: "unclear", -1: "worse"}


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
