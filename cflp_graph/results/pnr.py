"""A score's distribution among links and non-links, and the ranges that PNR selects."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .. import limits
from ..analysis.distributions import Lists
from ..analysis.pnr import Calibration
from ..data.arrays import run_starts
from .base import Block, Result, Spelling, plotting

if TYPE_CHECKING:
    from ..figures.canvas import Canvas


@dataclass(frozen=True, repr=False)
class Pnr(Result):
    """A score's distribution among links and non-links, and their ratio, from `Dataset.pnr`.

    That is the precision-to-noise ratio (PNR). Re-ranking by it predicts from the ranges of the score where the
    ratio is highest, which need not be the highest scores.

    Attributes
    ----------
    dataset : str
        The dataset's name.
    score : str
        The score's name.
    calibration : Calibration
        The bins behind `to_frame`. Its `reranks` says whether PNR departs from the plain order, `published`
        whether the paper's recipe was used, and `expected_precision` what the list should reach.
    lists : Lists or None
        The core's links and the two lists of predictions that `plot_communities` draws. None where the core
        has too many links to draw.

    Examples
    --------
    >>> result = mail.pnr("jaccard")
    >>> low, high = result.ranges()[-1]
    >>> figure = result.plot("pnr.png")
    """

    dataset: str
    score: str
    calibration: Calibration
    lists: Lists | None

    def to_frame(self) -> pd.DataFrame:
        """A row for each bin of scores.

        Returns
        -------
        pandas.DataFrame
            - `dataset`, `score`: what was binned.
            - `low`, `high`: the bin's edges.
            - `links`, `non_links`: how many of each have a score in it.
            - `p_links`, `p_non_links`: the same as shares of all links and of all non-links.
            - `pnr`: the ratio of the two shares.
            - `selected`: the share of the bin that the list of predictions takes.
            - `expected_precision`: that of the whole list.
        """
        bins = self.calibration
        lowest, highest = bins.bounds
        edges = np.array([_without_noise(edge) for edge in (lowest, *bins.edges, highest)])
        return pd.DataFrame(
            {
                "dataset": self.dataset,
                "score": self.score,
                "low": edges[:-1],
                "high": edges[1:],
                "links": bins.links,
                "non_links": bins.non_links,
                "p_links": bins.links / bins.links.sum(),
                "p_non_links": bins.non_links / max(bins.non_links.sum(), 1),
                "pnr": bins.ratio,
                "selected": bins.selected,
                "expected_precision": bins.expected_precision,
            }
        )

    def ranges(self) -> list[tuple[float, float]]:
        """The ranges of the score from which PNR takes its predictions.

        Returns
        -------
        list of (float, float)
            The low and the high end of each, in rising order.
        """
        rows = self.to_frame()
        selected = rows["selected"].to_numpy() > 0
        run_numbers = np.cumsum(run_starts(selected))
        runs = rows[selected].groupby(run_numbers[selected])
        return [(float(run["low"].iloc[0]), float(run["high"].iloc[-1])) for _, run in runs]

    @plotting
    def plot(self, file: str | Path | None = None) -> "Canvas":
        """The two distributions, and their ratio with the selected ranges shaded."""
        from ..figures.pnr import plot_pnr

        return plot_pnr(self.to_frame()).saved(file)

    @plotting
    def plot_communities(self, file: str | Path | None = None) -> "Canvas":
        """The predicted links over the core's communities: the plain score's beside PNR's."""
        from ..figures.networks import plot_communities

        if self.lists is None:
            limits.DRAWN_LINKS.check(np.inf, "This core")
        assert self.lists is not None
        named = {self.score: self.lists.plain, f"{self.score} with PNR": self.lists.reranked}
        return plot_communities(self.lists.core, self.lists.links, named).saved(file)

    def _summary(self, spell: Spelling) -> list[Block]:
        bins = self.to_frame()
        filled = bins["links"] + bins["non_links"] > 0
        highest = bins["high"].iloc[-1]
        ranges = ", ".join(_range(low, high, highest) for low, high in self.ranges())
        return [
            bins.loc[filled, "low":"selected"],
            f"{self.dataset}, {self.score}: PNR selects the scores {ranges}, and expects a precision of "
            f"{self.calibration.expected_precision:.3f}. {_verdict(self.calibration)}",
        ]


def _verdict(calibration: Calibration) -> str:
    if calibration.published:
        return "This is the published recipe, which scores links that are present and can mislead."
    if calibration.reranks:
        return "Re-ranking did clearly better on held-out links, so PNR departs from the plain order."
    return "Re-ranking did not do clearly better on held-out links, so PNR keeps the plain order."


def _range(low: float, high: float, highest: float) -> str:
    if high == highest:
        return f"{low:.3g} and above"
    return f"{low:.3g} to {high:.3g}"


def _without_noise(edge: float) -> float:
    """An edge lies a hair beside a score that many pairs share. This gives that score."""
    if abs(edge) <= 1e-17:
        return 0.0
    return float(f"{edge:.6g}")
