"""The metrics of scores on held-out links."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from .base import Block, Result, describe_basis

if TYPE_CHECKING:
    from ..analysis.evaluation import Measured
    from ..figures.canvas import Canvas

COLUMNS = [
    "dataset",
    "score",
    "calibration",
    "test_fraction",
    "auc",
    "auc_std",
    "auc_seen",
    "precision",
    "precision_std",
    "average_precision",
    "hits_at_k",
    "mean_distance",
    "mean_similarity",
    "k",
    "d",
    "trials",
    "test_links",
    "chance_precision",
    "coverage",
]


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    parts: tuple[tuple[str, pd.DataFrame], ...]
    """For each dataset and test fraction: what the figures rest on, and the rows."""

    @staticmethod
    def of(name: str, measured: "Measured", dates: bool) -> "Evaluation":
        rows = measured.rows.assign(dataset=name, d=measured.rows["d"].round().astype(int))[COLUMNS]
        return Evaluation(((describe_basis(name, measured.basis, dates), rows),))

    @staticmethod
    def joined(results: Sequence["Evaluation"]) -> "Evaluation":
        return Evaluation(tuple(part for result in results for part in result.parts))

    def to_frame(self) -> pd.DataFrame:
        """A row for each dataset, test fraction, score and calibration."""
        return pd.concat([rows for _, rows in self.parts], ignore_index=True)

    def plot(self, file: str | Path | None = None) -> "Canvas":
        """AUC and precision by score or, with several test fractions, against the fraction."""
        from ..figures.metrics import plot_evaluation

        return plot_evaluation(self.to_frame()).saved(file)

    def describe(self) -> list[Block]:
        blocks: list[Block] = []
        for basis, rows in self.parts:
            blocks += [
                f"{basis} Chance has AUC 0.5 and precision {rows['chance_precision'].iloc[0]:.2g}.",
                _table(rows),
            ]
            blocks += [
                f"{row.score} scores only likely candidates here, and they cover {row.coverage:.0%} of the test links."
                for row in rows[rows["coverage"] < 1].drop_duplicates("score").itertuples()
            ]
        return blocks


def _table(rows: pd.DataFrame) -> pd.DataFrame:
    def with_spread(name: str) -> list[str]:
        values = zip(rows[name], rows[f"{name}_std"], rows["trials"], strict=True)
        return [f"{mean:.3f}" + (f" ±{spread:.3f}" if trials > 1 else "") for mean, spread, trials in values]

    table = {
        "score": rows["score"] + (" + " + rows["calibration"]).where(rows["calibration"] != "none", ""),
        "d": rows["d"],
        "AUC": with_spread("auc"),
        "seen": rows["auc_seen"],
        "precision": with_spread("precision"),
        "avg prec": rows["average_precision"],
        f"hits@{rows['k'].iloc[0]}": rows["hits_at_k"],
        "distance": rows["mean_distance"],
    }
    return pd.DataFrame(table).drop(columns=[] if rows["d"].any() else ["d"])
