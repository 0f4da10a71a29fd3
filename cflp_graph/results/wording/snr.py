"""A model's signal-to-noise ratio in words."""

import numpy as np

from ..base import Block, Spelling, summarise
from ..snr import Snr

SHOWN_ROWS = 15


@summarise.register
def _summary(result: Snr, spell: Spelling) -> list[Block]:
    best = result.best_d
    spaced = np.linspace(0, len(result.rows) - 1, SHOWN_ROWS).round().astype(int)
    table = result.rows.iloc[np.union1d(spaced, best)]
    table = table.drop(columns=["simulated_mean", "simulated_variance"], errors="ignore")
    return [table, f"{result.model}: the SNR is highest at d = {best:,}, at {result.rows['snr'][best]:.5f}."]
