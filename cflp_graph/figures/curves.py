"""Accuracy and SNR against the amount of fringe."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from ..analysis.sweep import Curve, DatasetSweep
from ..data.arrays import Ints
from .canvas import Canvas, colour, panels

MOST_COLUMNS = 4
MOST_BAND_POINTS = 1_000
WINDOW_WIDTH = 0.7
WINDOW_ALPHA = 0.35


def plot_sweep(datasets: Sequence[DatasetSweep], snr: bool) -> Canvas:
    curves = [curve for dataset in datasets for curve in dataset.curves]
    scores = list(dict.fromkeys(curve.score for curve in curves))
    orders = list(dict.fromkeys(curve.order for curve in curves))
    # Several datasets have a column each, as in the paper. One alone has its scores side by side.
    across, down = (len(datasets), len(scores)) if len(datasets) > 1 else (len(scores), 1)
    rows, columns = down * math.ceil(across / MOST_COLUMNS), min(across, MOST_COLUMNS)
    depth = 2 if snr else 1
    with panels(depth * rows, columns, width=4.4 if columns < 3 else 3.6) as (figure, grid):
        for number, dataset in enumerate(datasets):
            for curve in dataset.curves:
                place = scores.index(curve.score)
                block, column = divmod(number if len(datasets) > 1 else place, MOST_COLUMNS)
                row = block * down + place % down
                stack = grid[depth * row : depth * (row + 1), column]
                shade = colour(orders.index(curve.order))
                _draw_accuracy(stack[0], dataset.name, curve, shade)
                if snr:
                    _draw_curve(stack[1], curve, "snr", shade)
                    stack[1].set_ylabel("empirical SNR")
                for axes in stack:
                    _scale_d(axes, dataset)
        _explain_marks(figure.axes[0], curves)
    return figure


def decade_ticks(last: int) -> dict[int, str]:
    """Zero and each power of ten up to `last`, with their labels."""
    ticks = {0: "0"}
    for power in range(len(str(last))):
        tick = 10**power
        ticks[tick] = f"{tick:,}" if tick < 10_000 else f"{tick // 1000:,}k"
    return ticks


def log_spaced(length: int, most: int) -> Ints:
    return np.unique(np.geomspace(1, length, most).round().astype(int) - 1)


def _draw_curve(axes: Axes, curve: Curve, quantity: str, shade: str, label: str | None = None) -> None:
    """Over its windows' own."""
    for own in curve.windows:
        axes.plot(own.d, getattr(own, quantity), color=shade, lw=WINDOW_WIDTH, alpha=WINDOW_ALPHA, zorder=1.5)
    width = 2.2 if curve.windows else 1.4
    marker = None if curve.complete else "."
    axes.plot(curve.d, getattr(curve, quantity), color=shade, lw=width, marker=marker, label=label)


def _draw_accuracy(axes: Axes, name: str, curve: Curve, shade: str) -> None:
    _draw_curve(axes, curve, "accuracy", shade, curve.order)
    if curve.trials > 1:
        places = log_spaced(len(curve.d), MOST_BAND_POINTS)
        middle = curve.accuracy[places]
        spread = curve.gain_std[places]
        axes.fill_between(curve.d[places], middle - spread, middle + spread, color=shade, alpha=0.15, lw=0)
    axes.plot(curve.d[curve.best], curve.accuracy[curve.best], "o", mfc="none", mec=shade, ms=9, mew=1.5, clip_on=False)
    # Each window has a recommendation of its own, so a pooled curve has no one point for it.
    alpha = 2 * WINDOW_ALPHA if curve.windows else 1
    for own in curve.windows or [curve]:
        if verdict := own.verdict:
            point = verdict.recommended_d, verdict.accuracy["recommended"]
            axes.plot(*point, "D", color=shade, ms=4, alpha=alpha, clip_on=False)
    pooling = f", {len(curve.windows)} windows" if curve.windows else ""
    axes.set(title=f"{name}: {curve.score}{pooling}", ylabel="accuracy")


def _scale_d(axes: Axes, dataset: DatasetSweep) -> None:
    last = max(1, *(int(curve.d[-1]) for curve in dataset.curves))
    ticks = decade_ticks(last)
    unit = f"groups by {dataset.by}" if dataset.by else "nodes"
    axes.set_xscale("symlog", linthresh=1, linscale=0.35)
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlim=(-0.15, last * 1.15), xlabel=f"d, fringe {unit}")


def _explain_marks(axes: Axes, curves: Sequence[Curve]) -> None:
    """Empty plots, for their entries in the legend."""
    if any(curve.windows for curve in curves):
        axes.plot([], [], color="grey", lw=WINDOW_WIDTH, label="one window")
    axes.plot([], [], "o", mfc="none", mec="black", ms=8, label="best in hindsight")
    if any(curve.verdict for curve in curves):
        axes.plot([], [], "D", color="black", ms=4, label="recommended")
    if any(curve.trials > 1 for curve in curves):
        axes.fill_between([], [], color="black", alpha=0.15, lw=0, label="± 1 s.d. of the gain")


def plot_snr(models: Mapping[str, pd.DataFrame]) -> Canvas:
    simulated = all("accuracy" in rows for rows in models.values())
    quantities = ["SNR", "accuracy"] if simulated else ["SNR"]
    with panels(1, len(quantities)) as (figure, grid):
        snr_axes = grid[0, 0]
        for index, (name, rows) in enumerate(models.items()):
            shade = colour(index)
            best = rows.iloc[rows["snr"].fillna(-np.inf).argmax()]
            snr_axes.plot(rows["d"], rows["snr"], color=shade, label=name if len(models) > 1 else "formula")
            snr_axes.plot(best["d"], best["snr"], "o", mfc="none", mec="black", ms=9, label="best d")
            if simulated:
                accuracy_axes = grid[0, 1]
                snr_axes.plot(rows["d"], rows["simulated_snr"], ".", color=shade, label="simulated")
                accuracy_axes.plot(rows["d"], rows["accuracy"], ".", color=shade)
                accuracy_axes.plot(rows["d"], rows["cantelli"], "--", color=shade, label="Cantelli's bound")
        for axes, quantity in zip(grid[0], quantities, strict=True):
            axes.set(xlabel="d", ylabel=quantity)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if len(models) == 1:
            figure.suptitle(next(iter(models)), fontsize=10.5)
    return figure
