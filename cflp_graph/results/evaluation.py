"""The metrics of scores on held-out links."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from .base import Result

if TYPE_CHECKING:
    from ..analysis.evaluation import Measured
    from ..analysis.experiment import Basis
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


@dataclass(frozen=True)
class DatasetEvaluation:
    """One dataset's rows at one test fraction, and what they rest on."""

    name: str
    dates: bool
    basis: "Basis"
    rows: pd.DataFrame


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    parts: tuple[DatasetEvaluation, ...]
    """For each dataset and test fraction: what the figures rest on, and the rows."""

    @staticmethod
    def of(name: str, measured: "Measured", dates: bool) -> "Evaluation":
        rows = measured.rows.assign(dataset=name, d=measured.rows["d"].round().astype(int))[COLUMNS]
        return Evaluation((DatasetEvaluation(name, dates, measured.basis, rows),))

    @staticmethod
    def joined(results: Sequence["Evaluation"]) -> "Evaluation":
        return Evaluation(tuple(part for result in results for part in result.parts))

    def to_frame(self) -> pd.DataFrame:
        """A row for each dataset, test fraction, score and calibration."""
        return pd.concat([part.rows for part in self.parts], ignore_index=True)

    def plot(self, file: str | Path | None = None) -> "Canvas":
        """AUC and precision by score or, with several test fractions, against the fraction."""
        from ..figures.metrics import plot_evaluation

        return plot_evaluation(self.to_frame()).saved(file)
