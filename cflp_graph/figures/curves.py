"""Accuracy and SNR against the amount of fringe."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from .canvas import Canvas, colour, legend_below, panels

if TYPE_CHECKING:
    from ..analysis.sweep import Curve
    from ..results import DatasetSweep

MOST_COLUMNS = 4
MOST_BAND_POINTS = 1_000


def plot_sweep(datasets: Sequence["DatasetSweep"], snr: bool) -> Canvas:
    scores = list(dict.fromkeys(curve.score for part in datasets for curve in part.curves))
    orders = list(dict.fromkeys(curve.order for part in datasets for curve in part.curves))
    # One dataset has its scores side by side. Several have a column each, as in the paper.
    width = min(len(datasets), MOST_COLUMNS)
    padded = [*datasets, *[None] * (-len(datasets) % width)]
    starts = range(0, len(padded), width)
    cells = [(part, score) for start in starts for score in scores for part in padded[start : start + width]]
    columns, depth = min(len(datasets) if len(datasets) > 1 else len(scores), MOST_COLUMNS), 1 + snr
    with panels(depth * -(-len(cells) // columns), columns, width=4.4 if columns < 3 else 3.6) as (figure, grid):
        for index, (part, score) in enumerate(cells):
            row, column = divmod(index, columns)
            for curve in part.curves if part else []:
                if part and curve.score == score:
                    _draw(grid[depth * row : depth * (row + 1), column], part, curve, colour(orders.index(curve.order)))
        for axes in grid.flat:
            if not axes.lines:
                axes.remove()
        key = figure.axes[0]
        key.plot([], [], "o", mfc="none", mec="black", ms=8, label="best in hindsight")
        if any(curve.verdict for part in datasets for curve in part.curves):
            key.plot([], [], "D", color="black", ms=4, label="recommended")
        if any(curve.trials > 1 for part in datasets for curve in part.curves):
            key.fill_between([], [], color="black", alpha=0.15, lw=0, label="± 1 s.d. of the gain")
        legend_below(figure)
    return figure


def _draw(column: Sequence[Axes], part: "DatasetSweep", curve: "Curve", shade: str) -> None:
    top, marker = column[0], None if curve.complete else "."
    top.plot(curve.d, curve.accuracy, color=shade, lw=1.4, marker=marker, label=curve.order)
    if curve.trials > 1:
        at = np.unique(np.geomspace(1, len(curve.d), MOST_BAND_POINTS).round().astype(int) - 1)
        middle, spread = curve.accuracy[at], curve.gain_std[at]
        top.fill_between(curve.d[at], middle - spread, middle + spread, color=shade, alpha=0.15, lw=0)
    top.plot(curve.d[curve.best], curve.accuracy[curve.best], "o", mfc="none", mec=shade, ms=9, mew=1.5, clip_on=False)
    if verdict := curve.verdict:
        top.plot(verdict.recommended_d, verdict.accuracy["recommended"], "D", color=shade, ms=4, clip_on=False)
    top.set(title=f"{part.name}: {curve.score}", ylabel="accuracy")
    for below in column[1:]:
        below.plot(curve.d, curve.snr, color=shade, lw=1.4, marker=marker)
        below.set_ylabel("empirical SNR")
    last = max(int(each.d[-1]) for each in part.curves)
    ticks = [0, *(10**power for power in range(len(str(max(last, 1)))))]
    for axes in column:
        axes.set_xscale("symlog", linthresh=1, linscale=0.35)
        axes.set_xticks(ticks, [f"{tick:,}" if tick < 10_000 else f"{tick // 1000:,}k" for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set(
            xlim=(-0.15, max(last, 1) * 1.15), xlabel=f"d, fringe {f'groups by {part.by}' if part.by else 'nodes'}"
        )


def plot_snr(models: Mapping[str, pd.DataFrame]) -> Canvas:
    simulated = all("accuracy" in rows for rows in models.values())
    with panels(1, 1 + simulated) as (figure, grid):
        for index, (name, rows) in enumerate(models.items()):
            shade, best = colour(index), rows.iloc[rows["snr"].fillna(-np.inf).argmax()]
            grid[0, 0].plot(rows["d"], rows["snr"], color=shade, label=name if len(models) > 1 else "formula")
            grid[0, 0].plot(best["d"], best["snr"], "o", mfc="none", mec="black", ms=9, label="best d")
            if simulated:
                grid[0, 0].plot(rows["d"], rows["simulated_snr"], ".", color=shade, label="simulated")
                grid[0, 1].plot(rows["d"], rows["accuracy"], ".", color=shade)
                grid[0, 1].plot(rows["d"], rows["cantelli"], "--", color=shade, label="Cantelli's bound")
        for axes, label in zip(grid[0], ("SNR", "accuracy"), strict=False):
            axes.set(xlabel="d", ylabel=label)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if len(models) == 1:
            figure.suptitle(next(iter(models)), fontsize=10.5)
        legend_below(figure)
    return figure
