"""Grids of panels: metrics by score, by test fraction or through time, and the groups' contacts through time."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from ..data.clock import Clock
from ..splits.task import Window
from .canvas import Canvas, colour, panels

LINES = {"none": "-", "pnr": "--", "pnr-published": ":"}
LABELS = {"none": "plain", "pnr": "PNR", "pnr-published": "PNR as published"}
METRICS = {"auc": "AUC", "precision": "precision at L"}
THROUGH_TIME = METRICS | {
    "average_precision": "average precision",
    "hits_at_k": "hits at {k}",
    "mrr": "MRR of each member",
    "recall_at_k": "recall at {k} of each member",
}
MOST_GROUP_PANELS, PANELS_IN_A_ROW = 12, 3
BARS_WIDTH = 0.8
"""Of one score's bars together."""


def plot_evaluation(frame: pd.DataFrame, metrics: tuple[str, ...] = tuple(METRICS)) -> Canvas:
    """A row of panels for each dataset or, with one metric, three datasets to a row."""
    cells = [(name, rows, metric) for name, rows in frame.groupby("dataset", sort=False) for metric in metrics]
    columns = len(metrics) if len(metrics) > 1 else min(len(cells), PANELS_IN_A_ROW)
    with panels(math.ceil(len(cells) / columns), columns, height=2.9) as (figure, grid):
        for axes, (name, rows, metric) in zip(grid.flat, cells, strict=False):
            if rows["test_fraction"].nunique() > 1:
                _against_fraction(axes, rows, metric)
            else:
                _by_score(axes, rows, metric)
            axes.set(title=name, ylabel=METRICS.get(metric, metric.replace("_", " ").replace("mrr", "MRR")))
    return figure


def plot_through_time(datasets: Sequence[pd.DataFrame]) -> Canvas:
    """A panel for each metric of each dataset, from the rows of its splits."""
    cells = [(rows, metric) for rows in datasets for metric in THROUGH_TIME]
    scores = list(dict.fromkeys(score for rows in datasets for score in rows["score"]))
    with panels(math.ceil(len(cells) / PANELS_IN_A_ROW), PANELS_IN_A_ROW, width=3.8, height=2.6) as (figure, grid):
        for axes, (rows, metric) in zip(grid.flat, cells, strict=False):
            _through_time(axes, rows, metric, scores)
            axes.set(title=rows["dataset"].iloc[0], ylabel=THROUGH_TIME[metric].format(k=rows["k"].iloc[0]))
    return figure


def plot_groups(rows: pd.DataFrame, past: pd.DataFrame, window: Window, clock: Clock, counted: str) -> Canvas:
    """Pairs of groups: what they had in the last horizons, and their forecast."""
    rows, now = rows.head(MOST_GROUP_PANELS), past.shape[1]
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


def _through_time(axes: Axes, rows: pd.DataFrame, metric: str, scores: list[str]) -> None:
    """A window's mean over its trials is a point at its middle, on a faint bar that spans it."""
    rows = rows.assign(middle=rows["start"] + (rows["end"] - rows["start"]) / 2)
    for (score, calibration), own in rows.groupby(["score", "calibration"], sort=False):
        windows = own.groupby(["middle", "start", "end"], as_index=False)[[metric]].mean()
        line = _line(score, calibration, scores)
        axes.plot(windows["middle"], windows[metric], **line)
        axes.hlines(windows[metric], windows["start"], windows["end"], color=line["color"], lw=0.8, alpha=0.3)
    if metric == "auc":
        axes.axhline(0.5, color="black", lw=0.8, ls=":", label="chance")
    else:
        if metric == "precision":
            axes.plot(rows.groupby("middle")["chance_precision"].mean(), color="black", lw=0.8, ls=":")
        axes.set_ylim(bottom=0)
    if pd.api.types.is_datetime64_any_dtype(rows["start"]):
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.set_xlabel("time")


def _line(score: str, calibration: str, scores: list[str]) -> dict[str, Any]:
    label = score if calibration == "none" else f"{score}, {LABELS[calibration]}"
    return {"label": label, "ls": LINES[calibration], "marker": "o", "ms": 3, "color": colour(scores.index(score))}


def _by_score(axes: Axes, rows: pd.DataFrame, metric: str) -> None:
    scores = list(dict.fromkeys(rows["score"]))
    calibrations = list(dict.fromkeys(rows["calibration"]))
    width = BARS_WIDTH / len(calibrations)
    middle = (len(calibrations) - 1) / 2
    for index, calibration in enumerate(calibrations):
        own = rows[rows["calibration"] == calibration]
        axes.bar(
            own["score"].map(scores.index) + (index - middle) * width,
            own[metric],
            width,
            yerr=own.get(f"{metric}_std"),
            error_kw={"elinewidth": 0.8},
            color=colour(1 - index),
            label=LABELS[calibration],
        )
    if metric in METRICS:
        chance = 0.5 if metric == "auc" else rows["chance_precision"].iloc[0]
        axes.axhline(chance, color="black", lw=0.8, ls=":", label="chance")
    axes.set_xticks(range(len(scores)), scores, rotation=45 if len(scores) > 6 else 0)
    axes.grid(axis="x", visible=False)


def _against_fraction(axes: Axes, rows: pd.DataFrame, metric: str) -> None:
    scores = list(dict.fromkeys(rows["score"]))
    in_order = rows.sort_values("test_fraction", kind="stable")
    for (score, calibration), own in in_order.groupby(["score", "calibration"], sort=False):
        line = _line(score, calibration, scores)
        axes.errorbar(own["test_fraction"], own[metric], yerr=own.get(f"{metric}_std"), elinewidth=0.6, **line)
    axes.set_xlabel("test fraction")
