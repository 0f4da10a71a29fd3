"""Metrics by score or by test fraction."""

import math

import pandas as pd
from matplotlib.axes import Axes

from .canvas import Canvas, colour, legend_below, panels

LINES = {"none": "-", "pnr": "--", "pnr-published": ":"}
LABELS = {"none": "plain", "pnr": "PNR", "pnr-published": "PNR as published"}
METRICS = {"auc": "AUC", "precision": "precision at L"}
BARS_WIDTH = 0.8
"""Of one score's bars together."""


def plot_evaluation(frame: pd.DataFrame, metrics: tuple[str, ...] = tuple(METRICS)) -> Canvas:
    """A row of panels for each dataset or, with one metric, three datasets to a row."""
    cells = [(name, rows, metric) for name, rows in frame.groupby("dataset", sort=False) for metric in metrics]
    columns = len(metrics) if len(metrics) > 1 else min(len(cells), 3)
    with panels(math.ceil(len(cells) / columns), columns, height=2.9) as (figure, grid):
        for axes, (name, rows, metric) in zip(grid.flat, cells, strict=False):
            if rows["test_fraction"].nunique() > 1:
                _against_fraction(axes, rows, metric)
            else:
                _by_score(axes, rows, metric)
            axes.set(title=name, ylabel=METRICS.get(metric, metric.replace("_", " ")))
        for axes in grid.flat[len(cells) :]:
            axes.remove()
        legend_below(figure)
    return figure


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
        axes.errorbar(
            own["test_fraction"],
            own[metric],
            yerr=own.get(f"{metric}_std"),
            elinewidth=0.6,
            label=score if calibration == "none" else f"{score}, {LABELS[calibration]}",
            ls=LINES[calibration],
            marker="o",
            ms=3,
            color=colour(scores.index(score)),
        )
    axes.set_xlabel("test fraction")
