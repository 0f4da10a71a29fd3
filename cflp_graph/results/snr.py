"""A random graph model's signal-to-noise ratio at each d."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .base import Block, Result, Spelling, plotting

if TYPE_CHECKING:
    from ..figures.canvas import Canvas

SHOWN_ROWS = 15


@dataclass(frozen=True, repr=False)
class Snr(Result):
    """The signal-to-noise ratio of common neighbours in a random graph model, from `snr.sbm` or `snr.lattice`.

    The signal is the likelier pair's number of common neighbours less the other pair's.

    Attributes
    ----------
    model : str
        The model's name and parameters, as a label.
    rows : pandas.DataFrame
        A row for each `d` from 0: the signal's `mean` and `variance`, `snr` (its mean over its standard
        deviation), and `cantelli`, the lower bound on the accuracy that follows. A simulation adds
        `simulated_mean`, `simulated_variance`, `simulated_snr` and the `accuracy` that it found.
    best_d : int
        The d with the highest SNR.

    Examples
    --------
    >>> result = cflp.snr.sbm(nc=10, p=0.5, q=0.3, r=0.2, s=0.0, max_d=20)
    >>> result.best_d
    20
    """

    model: str
    rows: pd.DataFrame

    @property
    def best_d(self) -> int:
        """The d with the highest SNR."""
        return int(self.rows["snr"].fillna(-np.inf).argmax())

    def to_frame(self) -> pd.DataFrame:
        """A row for each d, with the columns of `rows`."""
        return self.rows.copy()

    @plotting
    def plot(self, file: str | Path | None = None) -> "Canvas":
        """The SNR against d and, after a simulation, the true accuracy beside its bound."""
        from ..figures.curves import plot_snr

        return plot_snr({self.model: self.rows}).saved(file)

    def _summary(self, spell: Spelling) -> list[Block]:
        best = self.best_d
        spaced = np.linspace(0, len(self.rows) - 1, SHOWN_ROWS).round().astype(int)
        table = self.rows.iloc[np.union1d(spaced, best)]
        table = table.drop(columns=["simulated_mean", "simulated_variance"], errors="ignore")
        return [table, f"{self.model}: the SNR is highest at d = {best:,}, at {self.rows['snr'][best]:.5f}."]
