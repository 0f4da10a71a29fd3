"""A random graph model's signal-to-noise ratio at each d."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .base import Block, Result

if TYPE_CHECKING:
    from ..figures.canvas import Canvas

SHOWN_ROWS = 15


@dataclass(frozen=True, repr=False)
class Snr(Result):
    model: str
    rows: pd.DataFrame

    @property
    def best_d(self) -> int:
        return int(self.rows["snr"].fillna(-np.inf).argmax())

    def to_frame(self) -> pd.DataFrame:
        return self.rows.copy()

    def plot(self, file: str | Path | None = None) -> "Canvas":
        """The SNR against d and, after a simulation, the true accuracy beside its bound."""
        from ..figures.curves import plot_snr

        return plot_snr({self.model: self.rows}).saved(file)

    def describe(self) -> list[Block]:
        spaced = np.linspace(0, len(self.rows) - 1, SHOWN_ROWS).round().astype(int)
        return [
            self.rows.iloc[np.unique([*spaced, self.best_d])].drop(
                columns=["simulated_mean", "simulated_variance"], errors="ignore"
            ),
            f"{self.model}: the SNR is highest at d = {self.best_d:,}, at {self.rows['snr'][self.best_d]:.5f}.",
        ]
