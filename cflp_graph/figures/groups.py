"""Pairs of groups: what they had in the last horizons, and their forecast."""

import math
import textwrap

import pandas as pd
from matplotlib.ticker import MaxNLocator

from ..data.clock import Clock
from ..splits.task import Window
from .canvas import Canvas, colour, panels

MOST_PANELS, PANELS_IN_A_ROW = 12, 3


def plot_groups(rows: pd.DataFrame, past: pd.DataFrame, window: Window, clock: Clock, counted: str) -> Canvas:
    rows, now = rows.head(MOST_PANELS), past.shape[1]
    starts = [clock.show_briefly(start, window.length) for start in (*past.columns, window.start)]
    ticks = range(now, -1, -max(now // 2, 1))
    columns = min(len(rows), PANELS_IN_A_ROW)
    with panels(math.ceil(len(rows) / columns), columns, width=3.6, height=2.3) as (figure, grid):
        for axes, row, counts in zip(grid.flat, rows.itertuples(), past.to_numpy(), strict=False):
            axes.plot(counts, "o-", color=colour(1), ms=3.5, label="recorded")
            axes.vlines(now, row.low, row.high, color=colour(0), alpha=0.3, lw=7, label="80% range")
            axes.plot(now, row.expected, "o", color=colour(0), label="expected")
            axes.set_title(textwrap.fill(f"{row.source} – {row.target}", 38))
            axes.set_xticks(ticks, [starts[tick] for tick in ticks])
            axes.set_ylim(0, max(axes.get_ylim()[1], 1))
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        figure.supylabel(f"{counted} in the {clock.show_length(window.length)} from each time", size="medium")
    return figure
