"""The geometry of the report's own SVG curves, which show values to a pointer, a key or a touch without any script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from ..analysis.paired import Gain
from ..analysis.sweep import Curve
from ..data.arrays import Array, Floats, Ints
from ..figures.canvas import COLOURS
from ..figures.curves import decade_ticks
from ..results.base import signed
from ..results.wording.fringe_advice import interval
from .answers import Advice
from .cells import Cell

LEFT, RIGHT, TOP, BOTTOM = 46, 380, 44, 226
OVERHANG = 20
"""How far past the axis the first and the last spot answer the pointer."""
FINGER = 28
"""Spots are this far apart, unless both are landmarks."""
MOST_POINTS = 300
WIDEST_MARGIN = 0.5
DASHES = ("none", "7 3", "2 3")

Point = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Spot:
    """A point of the curve, and the strip in which pointing shows its values."""

    x: float
    y: float
    left: float
    width: float
    text: str
    interval: str


@dataclass(frozen=True, kw_only=True)
class Line:
    name: str
    points: str
    keep: Point
    """The amount to keep."""
    colour: str = COLOURS[0]
    dashes: str = DASHES[0]


@dataclass(frozen=True, kw_only=True)
class Chart:
    title: str
    unit: str
    lines: list[Line]
    level: float
    """The height of the accuracy with no fringe."""
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    band: str = ""
    spots: Sequence[Spot] = ()


@dataclass(frozen=True)
class _Axes:
    """From d, on a log scale, and accuracy to places in the SVG."""

    last_d: int
    ticks: Floats

    @staticmethod
    def around(last_d: int, heights: Array) -> "_Axes":
        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(heights.min() - 1e-3, heights.max() + 1e-3)
        return _Axes(last_d, np.array(ticks))

    def x(self, d: Array | int) -> Floats:
        places: Floats = LEFT + (RIGHT - LEFT) * np.log1p(d) / np.log1p(self.last_d)
        return places.round(1)

    def y(self, accuracy: Array | float) -> Floats:
        places = np.interp(accuracy, self.ticks[[0, -1]], [BOTTOM, TOP])
        return np.asarray(places).round(1)

    def point(self, d: int, accuracy: float) -> Point:
        return float(self.x(d)), float(self.y(accuracy))

    def path(self, d: Array, accuracy: Array) -> str:
        return " ".join(f"{x:g},{y:g}" for x, y in zip(self.x(d), self.y(accuracy), strict=True))

    def x_ticks(self) -> list[tuple[float, str]]:
        return [(float(self.x(d)), label) for d, label in decade_ticks(self.last_d).items()]

    def y_ticks(self) -> list[tuple[float, str]]:
        return [(float(self.y(tick)), f"{round(tick, 6) + 0:.4g}") for tick in self.ticks]


def accuracy_chart(advice: Advice, title: str) -> Chart:
    """One curve, with the interval of its gain."""
    curve = advice.curve
    values = _values(advice)
    d = np.array(list(values))
    middles = np.array([accuracy for accuracy, _ in values.values()])
    widths = np.array([min(gain.margin, WIDEST_MARGIN) for _, gain in values.values()])
    # Out along the band's lower edge, and back along the upper.
    outline = np.append(middles - widths, (middles + widths)[::-1]).clip(0, 1)
    axes = _Axes.around(advice.steps, np.append(curve.accuracy, outline))
    drawn = _drawn(curve)
    keep = axes.point(advice.keep, values[advice.keep][0])
    return Chart(
        title=title,
        unit=advice.unit,
        lines=[Line(name=title, points=axes.path(curve.d[drawn], curve.accuracy[drawn]), keep=keep)],
        level=float(axes.y(curve.accuracy[0])),
        x_ticks=axes.x_ticks(),
        y_ticks=axes.y_ticks(),
        band=axes.path(np.append(d, d[::-1]), outline),
        spots=_spots(advice, values, axes),
    )


def gains_chart(advices: Mapping[str, Advice]) -> Chart:
    """Several datasets' gains over no fringe, on one axis."""
    gains = {name: advice.curve.accuracy - advice.curve.accuracy[0] for name, advice in advices.items()}
    kept = {name: advice.landmarks[advice.keep][1].mean for name, advice in advices.items()}
    last_d = max(advice.steps for advice in advices.values())
    axes = _Axes.around(last_d, np.concatenate([*gains.values(), list(kept.values())]))
    styles = cycle((colour, dashes) for dashes in DASHES for colour in COLOURS)
    lines = []
    for (name, advice), (colour, dashes) in zip(advices.items(), styles, strict=False):
        drawn = _drawn(advice.curve)
        points = axes.path(advice.curve.d[drawn], gains[name][drawn])
        keep = axes.point(advice.keep, kept[name])
        lines.append(Line(name=name, points=points, keep=keep, colour=colour, dashes=dashes))
    return Chart(
        title="Change in accuracy",
        unit=next(iter(advices.values())).unit,
        lines=lines,
        level=float(axes.y(0)),
        x_ticks=axes.x_ticks(),
        y_ticks=axes.y_ticks(),
    )


def value_table(advice: Advice) -> pd.DataFrame:
    """The points that the curve's band goes through."""
    return pd.DataFrame(
        {
            f"{advice.unit.capitalize()}s": d,
            "Accuracy": accuracy,
            "Change": Cell(signed(gain.mean), gain.mean) if d else None,
            "95% interval": interval(gain) if d else None,
        }
        for d, (accuracy, gain) in _values(advice).items()
    )


def _drawn(curve: Curve) -> Ints:
    log_spaced = np.geomspace(1, len(curve.d), MOST_POINTS).round().astype(int) - 1
    return np.union1d(log_spaced, curve.best)


def _values(advice: Advice) -> dict[int, tuple[float, Gain]]:
    """The accuracy and the gain at each d whose interval is known, in order."""
    curve, margins = advice.curve, advice.verdict.margins
    values = {}
    for place in np.flatnonzero(np.isin(curve.d, list(margins))):
        d, accuracy = int(curve.d[place]), float(curve.accuracy[place])
        values[d] = accuracy, Gain(accuracy - curve.accuracy[0], margins[d])
    return dict(sorted((values | advice.landmarks).items()))


def _spots(advice: Advice, values: dict[int, tuple[float, Gain]], axes: _Axes) -> list[Spot]:
    chosen = list(advice.landmarks)
    for d in values:
        if np.abs(axes.x(np.array(chosen)) - axes.x(d)).min() >= FINGER:
            chosen.append(d)
    chosen.sort()
    xs = axes.x(np.array(chosen))
    edges = np.array([LEFT - OVERHANG, *(xs[1:] + xs[:-1]) / 2, RIGHT + OVERHANG]).round(1)
    spots = []
    for d, left, width in zip(chosen, edges, np.diff(edges).round(1), strict=False):
        accuracy, gain = values[d]
        x, y = axes.point(d, accuracy)
        amount = f"{d:,}"
        if d == advice.steps:
            amount = f"all {amount} known then"  # more may have come since, so it is no number to keep
        elif d == advice.keep:
            amount += ", the number to keep"
        text = f"With {amount}: accuracy {accuracy:.3f}"
        change = f"Change {signed(gain.mean)}, 95% interval {interval(gain)}" if d else ""
        spots.append(Spot(x=x, y=y, left=left, width=width, text=text, interval=change))
    return spots
