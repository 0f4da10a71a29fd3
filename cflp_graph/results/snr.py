"""A random graph model's signal-to-noise ratio at each d."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .base import Result

if TYPE_CHECKING:
    from ..figures.canvas import Canvas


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
