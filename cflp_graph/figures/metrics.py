"""Metrics by score or test fraction, and PNR's distributions."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from ..data.arrays import Floats
from .canvas import Canvas, colour, legend_below, panels

LINES = {"none": "-", "pnr": "--", "pnr-published": ":"}
LABELS = {"none": "plain", "pnr": "PNR", "pnr-published": "PNR as published"}
METRICS = {"auc": "AUC", "precision": "precision at L"}
NARROWEST_BIN = 1 / 150
"""As a share of the axis."""


def plot_evaluation(frame: pd.DataFrame, metrics: tuple[str, ...] = tuple(METRICS)) -> Canvas:
    """A row of panels for each dataset or, with one metric, three datasets to a row."""
    cells = [(name, rows, metric) for name, rows in frame.groupby("dataset", sort=False) for metric in metrics]
    columns = len(metrics) if len(metrics) > 1 else min(len(cells), 3)
    with panels(-(-len(cells) // columns), columns, height=2.9) as (figure, grid):
        for axes, (name, rows, metric) in zip(grid.flat, cells, strict=False):
            (_against_fraction if rows["test_fraction"].nunique() > 1 else _by_score)(axes, rows, metric)
            axes.set(title=name, ylabel=METRICS.get(metric, metric.replace("_", " ")))
        for axes in grid.flat[len(cells) :]:
            axes.remove()
        legend_below(figure)
    return figure


def _by_score(axes: Axes, rows: pd.DataFrame, metric: str) -> None:
    scores, kinds = list(dict.fromkeys(rows["score"])), list(dict.fromkeys(rows["calibration"]))
    for index, kind in enumerate(kinds):
        own = rows[rows["calibration"] == kind]
        places = own["score"].map(scores.index) + (index - (len(kinds) - 1) / 2) * 0.8 / len(kinds)
        spread = own.get(f"{metric}_std")
        style = {"elinewidth": 0.8}
        axes.bar(
            places,
            own[metric],
            0.8 / len(kinds),
            yerr=spread,
            error_kw=style,
            color=colour(1 - index),
            label=LABELS[kind],
        )
    if metric in METRICS:
        axes.axhline(
            0.5 if metric == "auc" else rows["chance_precision"].iloc[0], color="black", lw=0.8, ls=":", label="chance"
        )
    axes.set_xticks(range(len(scores)), scores, rotation=45 if len(scores) > 6 else 0)
    axes.grid(axis="x", visible=False)


def _against_fraction(axes: Axes, rows: pd.DataFrame, metric: str) -> None:
    scores = list(dict.fromkeys(rows["score"]))
    for (score, kind), own in rows.sort_values("test_fraction", kind="stable").groupby(
        ["score", "calibration"], sort=False
    ):
        label = score if kind == "none" else f"{score}, {LABELS[kind]}"
        style: dict[str, Any] = {"ls": LINES[kind], "marker": "o", "ms": 3, "color": colour(scores.index(score))}
        axes.errorbar(own["test_fraction"], own[metric], own.get(f"{metric}_std"), elinewidth=0.6, label=label, **style)
    axes.set_xlabel("test fraction")


def plot_pnr(bins: pd.DataFrame) -> Canvas:
    """Bins differ in width, so the distributions are drawn as densities."""
    edges = np.append(bins["low"], bins["high"].iloc[-1])
    positive = edges[edges > 0]
    long_tail = len(positive) and positive[-1] > 20 * np.median(positive)  # it would squeeze the rest
    with panels(2, 1, height=2.3) as (figure, grid):
        density, ratio = grid[:, 0]
        ratio.sharex(density)
        if long_tail:
            density.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(np.median(positive))))
        places = density.xaxis.get_transform().transform(edges)
        least = (places[-1] - places[0]) * NARROWEST_BIN
        starts = _visible_starts(places, least)
        merged = edges[[*starts, -1]]
        for index, (column, label) in enumerate({"p_links": "links", "p_non_links": "non-links"}.items()):
            heights = pd.Series(np.add.reduceat(bins[column].to_numpy(), starts)) / np.diff(merged)
            heights = heights.where(heights.between(0, np.inf, inclusive="neither"))
            density.stairs(heights, merged, baseline=None, color=colour(index), lw=1.2, label=label)
        # The ratio is never merged: that one common value differs from its neighbours is what PNR uses.
        values, narrow = bins["pnr"].where(bins["pnr"] > 0), np.diff(places) <= least
        ratio.stairs(values.mask(narrow), edges, baseline=None, color=colour(2), lw=1.2)
        ratio.plot(
            edges[:-1][narrow], values[narrow], ".", color=colour(2), ms=4, label="narrow bin" * int(narrow.any())
        )
        for low, high in bins.loc[bins["selected"] > 0, ["low", "high"]].to_numpy():
            ratio.axvspan(low, high, color=colour(2), alpha=0.18, lw=0, label="selected")
        for axes, label in ((density, "density"), (ratio, "PNR")):
            axes.set(yscale="log", ylabel=label, xlabel=bins["score"].iloc[0])
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
                axis.set_minor_formatter(NullFormatter())
        density.set(title=bins["dataset"].iloc[0], xlabel="")
        legend_below(figure)
    return figure


def _visible_starts(places: Floats, least: float) -> list[int]:
    """The first bins of runs that are wide enough to see. A bin for one common value would be a bare spike."""
    starts = [0]
    for index in range(1, len(places) - 1):
        if min(places[index] - places[starts[-1]], places[-1] - places[index]) >= least:
            starts.append(index)
    return starts
