"""A score's distribution among links and non-links, and their ratio."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from ..data.arrays import Array, Floats
from .canvas import Canvas, colour, panels

NARROWEST_BIN = 1 / 150
"""As a share of the axis."""
LONG_TAIL = 20
"""Scores this many times the median would squeeze the rest on a linear axis."""


def plot_pnr(bins: pd.DataFrame) -> Canvas:
    edges = np.append(bins["low"], bins["high"].iloc[-1])
    positive = edges[edges > 0]
    with panels(2, 1, height=2.3) as (figure, grid):
        density, ratio = grid[:, 0]
        ratio.sharex(density)
        if len(positive) and positive[-1] > LONG_TAIL * np.median(positive):
            density.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(np.median(positive))))
        places = density.xaxis.get_transform().transform(edges)
        least_width = (places[-1] - places[0]) * NARROWEST_BIN
        _draw_densities(density, bins, edges, _visible_starts(places, least_width))
        _draw_ratio(ratio, bins, edges, narrow=np.diff(places) <= least_width)
        density.set(yscale="log", ylabel="density", title=bins["dataset"].iloc[0])
        ratio.set(yscale="log", ylabel="PNR", xlabel=bins["score"].iloc[0])
        for axis in (density.xaxis, density.yaxis, ratio.xaxis, ratio.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_formatter(NullFormatter())
    return figure


def _draw_densities(axes: Axes, bins: pd.DataFrame, edges: Floats, starts: list[int]) -> None:
    """Bins differ in width, so each share is divided by it. Those from one of `starts` to the next are merged."""
    merged_edges = edges[[*starts, -1]]
    for index, (column, label) in enumerate({"p_links": "links", "p_non_links": "non-links"}.items()):
        shares = pd.Series(np.add.reduceat(bins[column].to_numpy(), starts))
        heights = shares / np.diff(merged_edges)
        drawable = heights.between(0, np.inf, inclusive="neither")
        axes.stairs(heights.where(drawable), merged_edges, baseline=None, color=colour(index), lw=1.2, label=label)


def _draw_ratio(axes: Axes, bins: pd.DataFrame, edges: Floats, narrow: Array) -> None:
    """The ratio is never merged: that one common value differs from its neighbours is what PNR uses."""
    shade = colour(2)
    values = bins["pnr"].where(bins["pnr"] > 0)
    axes.stairs(values.mask(narrow), edges, baseline=None, color=shade, lw=1.2)
    if narrow.any():
        axes.plot(edges[:-1][narrow], values[narrow], ".", color=shade, ms=4, label="narrow bin")
    for low, high in bins.loc[bins["selected"] > 0, ["low", "high"]].to_numpy():
        axes.axvspan(low, high, color=shade, alpha=0.18, lw=0, label="selected")


def _visible_starts(places: Floats, least_width: float) -> list[int]:
    """The first bins of runs that are wide enough to see. A bin for one common value would be a bare spike."""
    starts = [0]
    for index in range(1, len(places) - 1):
        behind = places[index] - places[starts[-1]]
        ahead = places[-1] - places[index]
        if min(behind, ahead) >= least_width:
            starts.append(index)
    return starts
