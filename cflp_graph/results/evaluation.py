"""The metrics of scores on held-out links."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..analysis.evaluation import Measured
from ..data.clock import Clock
from ..data.health import Stretch
from ..splits.stream import NEXT
from .base import Result, plotting
from .comparison import Entry, compare, labels_of

if TYPE_CHECKING:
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
    "mrr",
    "recall_at_k",
    "loss_caught",
]
NEXT_COLUMNS = ["first_contacts", "mrr_repeated", "mrr_first", "hits_at_k_repeated", "hits_at_k_first"]
_OVER_SPLITS = ("auc_std", "precision_std", "trials")
SPLIT_COLUMNS = [*(name for name in COLUMNS if name not in _OVER_SPLITS), "trial", "start", "end"]


@dataclass(frozen=True, kw_only=True)
class Framing:
    """What a reader must know about how a forecast was posed."""

    default_horizon: bool = False
    """Whether the horizon is a round length that was chosen for the user."""
    record_end: float | None = None
    """Given where a window starts or ends there."""
    stray_contacts: int = 0
    """How many contacts trail on after that, and were set aside."""
    thin_end: Stretch | None = None
    """The end of the record, where a forecast took it to be only partly loaded."""
    features: tuple[str, ...] = ()
    """The node attributes that a score could use."""


@dataclass(frozen=True)
class DatasetEvaluation(Measured):
    """One dataset's rows at one test fraction, and what they rest on."""

    name: str
    clock: Clock
    framing: Framing
    windows_left_out: int

    @property
    def entries(self) -> list[Entry]:
        """The rows that can be compared. A prediction's check keeps none."""
        rows = zip(labels_of(self.rows), self.rows.to_dict("records"), self.link_metrics, strict=False)
        return [Entry(self.name, self.basis.pairs, label, row, by_link) for label, row, by_link in rows]


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """How well scores rank held-out links, from `Dataset.evaluate`.

    `to_frame` gives the metrics, and explains each. `per_split` gives them for each window and trial, and `compare`
    says which differences are real.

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
    def of(
        name: str, measured: Measured, clock: Clock, framing: Framing | None = None, windows_left_out: int = 0
    ) -> "Evaluation":
        """What was `measured` on the dataset `name`, whose times follow `clock`."""
        measured = replace(measured, rows=measured.rows.assign(d=measured.rows["d"].round().astype(int)))
        part = DatasetEvaluation(
            **vars(measured), name=name, clock=clock, framing=framing or Framing(), windows_left_out=windows_left_out
        )
        return Evaluation((part,))

    @staticmethod
    def joined(results: Sequence["Evaluation"]) -> "Evaluation":
        """The parts of all the `results`, in order."""
        return Evaluation(tuple(part for result in results for part in result.parts))

    def to_frame(self) -> pd.DataFrame:
        """A row for each dataset, test fraction, score and calibration.

        Returns
        -------
        pandas.DataFrame
            Metrics are means over the trials and windows. L is the number of test links in one.

            - `dataset`, `pairs`, `score`, `test_fraction`, `d`, `trials`: what was evaluated.
            - `calibration`: "none", "pnr" or "pnr-published".
            - `auc`: the chance that a test link outranks an unlinked pair, with a tie as half.
            - `auc_seen`: the same among the pairs whose nodes were both seen in training.
            - `precision`: the share of test links among the top L pairs.
            - `auc_std`, `precision_std`: standard deviations over the trials and windows.
            - `average_precision`: the mean of the precision at each test link's place in the ranking.
            - `hits_at_k`, `k`: the share of test links that fewer than k unlinked pairs outrank.
            - `mean_distance`, `mean_similarity`: the top L pairs' distance in training, and their plain score.
            - `test_links`, `chance_precision`: L, summed over the windows, and the precision of guessing.
            - `coverage`: the share of test links among the candidates that the score ranks.
            - `mrr`: the mean, over test links and their core ends, of 1 / rank among that end's unlinked pairs.
            - `recall_at_k`: the share of those that rank in the first k.
            - `loss_caught`: for fading ties, the contacts that the first 50 lost, over the most that any 50 did.

            For "next", a test link is a contact, which is ranked among its sender's targets. There is no precision.
            `first_contacts` counts those whose sender never had that target before, and `mrr` and `hits_at_k` are
            also given with the endings `_first` and `_repeated`.
        """
        frames = [part.rows.assign(dataset=part.name, pairs=part.basis.pairs) for part in self.parts]
        return _joined(frames, COLUMNS)

    def per_split(self) -> pd.DataFrame:
        """A row for each score and calibration in each window and trial.

        Returns
        -------
        pandas.DataFrame
            The columns of `to_frame`, without `trials` and the standard deviations, and with these.

            - `trial`: its number, from 1.
            - `start`, `end`: the period of the test links, as dates in UTC where times have a calendar. They are
              missing for a random split.

        Examples
        --------
        >>> rows = mail.evaluate("ra", windows=3).per_split()
        >>> len(rows), rows["start"].is_monotonic_increasing
        (3, True)
        """
        frames = []
        for part in self.parts:
            frame = part.splits.assign(dataset=part.name, pairs=part.basis.pairs)
            for column in ("start", "end"):
                frame[column] = frame[column].map(part.clock.moment)
            frames.append(frame)
        return _joined(frames, SPLIT_COLUMNS)

    def compare(self, baseline: str) -> pd.DataFrame:
        """Each score's lead over a baseline on the same test links, with a 95% interval.

        The interval allows for test links that share a node. More windows narrow it. More trials do not, as they
        reuse one graph. In a combined result, scores are compared wherever they had the same test links.

        Parameters
        ----------
        baseline : str
            One of the scores, as the summary names it, such as "ra" or "ra + pnr".

        Returns
        -------
        pandas.DataFrame
            A row for each dataset, test fraction, other score and metric.

            - `dataset`, `pairs`, `test_fraction`, `score`, `calibration`, `d`, `baseline`: what was compared.
            - `metric`: "auc", "precision", "average_precision" or "mrr".
            - `lead`, `low`, `high`: the score's figure less the baseline's, and the interval of that.
            - `verdict`: "better" or "worse" where the interval leaves out 0, and else "unclear".

        Raises
        ------
        InputError
            If the baseline was not evaluated on the same test links as every score, or is the only score.

        Examples
        --------
        >>> leads = mail.evaluate(["cn", "ra"], windows=3).compare("cn")
        >>> leads["metric"].tolist()
        ['auc', 'precision', 'average_precision', 'mrr']
        """
        return compare([entry for part in self.parts for entry in part.entries], baseline)

    @plotting
    def plot(self, file: str | Path | None = None) -> "Canvas":
        """AUC and precision by score or, with several test fractions, against the fraction.

        With several windows, each metric through time.
        """
        from ..figures.metrics import plot_evaluation, plot_through_time

        if all(part.basis.windows for part in self.parts):
            return plot_through_time([Evaluation((part,)).per_split() for part in self.parts]).saved(file)
        if self.parts[0].basis.pairs == NEXT:
            return plot_evaluation(self.to_frame(), ("mrr_repeated", "mrr_first")).saved(file)
        return plot_evaluation(self.to_frame()).saved(file)


def _joined(frames: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    frame = pd.concat(frames, ignore_index=True)
    return frame.reindex(columns=[*columns, *(name for name in NEXT_COLUMNS if name in frame)])
