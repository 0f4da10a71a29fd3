"""A score's distribution among links and non-links, and the ranges that PNR selects."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .. import limits
from ..data.arrays import run_starts
from .base import Result

if TYPE_CHECKING:
    from ..analysis.distributions import Lists
    from ..analysis.pnr import Calibration
    from ..figures.canvas import Canvas


@dataclass(frozen=True, repr=False)
class Pnr(Result):
    dataset: str
    score: str
    calibration: "Calibration"
    lists: "Lists | None"

    def to_frame(self) -> pd.DataFrame:
        """A row for each bin of scores. `selected` is the share of the bin that the list of predictions takes."""
        bins = self.calibration
        edges = np.concatenate([bins.bounds[:1], bins.edges, bins.bounds[1:]])
        edges = np.array([float(f"{edge:.6g}") if abs(edge) > 1e-17 else 0.0 for edge in edges])
        return pd.DataFrame(
            {
                **{"dataset": self.dataset, "score": self.score, "low": edges[:-1], "high": edges[1:]},
                **{"links": bins.links, "non_links": bins.non_links, "p_links": bins.links / bins.links.sum()},
                **{"p_non_links": bins.non_links / max(bins.non_links.sum(), 1), "pnr": bins.ratio},
                **{"selected": bins.selected, "expected_precision": bins.expected_precision},
            }
        )

    def ranges(self) -> list[tuple[float, float]]:
        """The ranges of the score from which PNR takes its predictions."""
        rows = self.to_frame()
        runs = rows.groupby(np.cumsum(run_starts(rows["selected"].to_numpy() > 0)))
        return [(run["low"].iloc[0], run["high"].iloc[-1]) for _, run in runs if run["selected"].any()]

    def plot(self, file: str | Path | None = None) -> "Canvas":
        """The two distributions, and their ratio with the selected ranges shaded."""
        from ..figures.metrics import plot_pnr

        return plot_pnr(self.to_frame()).saved(file)

    def plot_communities(self, file: str | Path | None = None) -> "Canvas":
        """The predicted links over the core's communities: the plain score's beside PNR's."""
        from ..figures.networks import plot_communities

        if self.lists is None:
            limits.DRAWN_LINKS.check(np.inf, "This core")
        assert self.lists is not None
        named = {self.score: self.lists.plain, f"{self.score} with PNR": self.lists.reranked}
        return plot_communities(self.lists.core, self.lists.links, named).saved(file)
