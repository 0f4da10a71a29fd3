"""The metrics of scores on held-out links."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..data.clock import Clock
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
    "pairs",
]


@dataclass(frozen=True)
class DatasetEvaluation:
    """One dataset's rows at one test fraction, and what they rest on."""

    name: str
    clock: Clock
    basis: "Basis"
    rows: pd.DataFrame


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """How well scores rank held-out links, from `Dataset.evaluate`.

    `to_frame` gives the metrics, and explains each.

    Attributes
    ----------
    parts : tuple of DatasetEvaluation
        One for each dataset and test fraction. Each has the dataset's `name`, the `clock` of its times,
        its `rows` of the frame, and their `basis`: the kind of split, its cutoff, and the numbers of nodes,
        test links and unlinked pairs.

    Examples
    --------
    >>> metrics = mail.evaluate(["cn", "ra"]).to_frame().set_index("score")
    >>> (metrics["auc"] > 0.5).to_dict()
    {'cn': True, 'ra': True}
    """

    parts: tuple[DatasetEvaluation, ...]

    @staticmethod
    def of(name: str, measured: "Measured", clock: Clock) -> "Evaluation":
        """What was `measured` on the dataset `name`, whose times follow `clock`."""
        mean_d = measured.rows["d"].round().astype(int)
        rows = measured.rows.assign(d=mean_d)
        return Evaluation((DatasetEvaluation(name, clock, measured.basis, rows),))

    @staticmethod
    def joined(results: Sequence["Evaluation"]) -> "Evaluation":
        """The parts of all the `results`, in order."""
        return Evaluation(tuple(part for result in results for part in result.parts))

    def to_frame(self) -> pd.DataFrame:
        """A row for each dataset, test fraction, score and calibration.

        Returns
        -------
        pandas.DataFrame
            Metrics are means over the trials. L is the number of test links.

            - `dataset`, `pairs`, `score`, `test_fraction`, `d`, `trials`: what was evaluated.
            - `calibration`: "none", "pnr" or "pnr-published".
            - `auc`: the chance that a test link outranks an unlinked pair, with a tie as half.
            - `auc_seen`: the same among the pairs whose nodes were both seen in training.
            - `precision`: the share of test links among the top L pairs.
            - `auc_std`, `precision_std`: standard deviations over the trials.
            - `average_precision`: the mean of the precision at each test link's place in the ranking.
            - `hits_at_k`, `k`: the share of test links that fewer than k unlinked pairs outrank.
            - `mean_distance`, `mean_similarity`: the top L pairs' distance in training, and their plain score.
            - `test_links`, `chance_precision`: L, and the precision of guessing.
            - `coverage`: the share of test links among the candidates that the score ranks.
        """
        frames = [part.rows.assign(dataset=part.name, pairs=part.basis.pairs) for part in self.parts]
        return pd.concat(frames, ignore_index=True)[COLUMNS]

    def plot(self, file: str | Path | None = None) -> "Canvas":
        """AUC and precision by score or, with several test fractions, against the fraction.

        Parameters
        ----------
        file : str or Path, optional
            Where to save the figure, in the format that its ending names.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from ..figures.metrics import plot_evaluation

        return plot_evaluation(self.to_frame()).saved(file)
