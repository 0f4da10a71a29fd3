"""The geometry of the report's own SVG curves, which show values to a pointer, a key or a touch without any script."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from ..analysis.paired import Gain
from ..data.arrays import Array, Floats
from ..figures.canvas import COLOURS, colour
from ..figures.curves import decade_ticks, log_spaced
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


class Chart:
    """From d, on a log scale, and accuracy to places in the SVG, with what is drawn there."""

    def __init__(self, title: str, unit: str, last_d: int, heights: Array, with_no_fringe: float) -> None:
        self.title, self.unit, self._last_d = title, unit, last_d
        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(heights.min() - 1e-3, heights.max() + 1e-3)
        self._range = ticks[0], ticks[-1]
        self.x_ticks = [(float(self.x(d)), label) for d, label in decade_ticks(last_d).items()]
        self.y_ticks = [(float(self.y(tick)), f"{round(tick, 6) + 0:.4g}") for tick in ticks]
        self.level = float(self.y(with_no_fringe))
        self.band = ""
        self.lines: list[dict[str, object]] = []
        self.spots: list[dict[str, object]] = []

    def x(self, d: Array | int) -> Floats:
        places: Floats = LEFT + (RIGHT - LEFT) * np.log1p(d) / np.log1p(self._last_d)
        return places.round(1)

    def y(self, accuracy: Array | float) -> Floats:
        places = np.interp(accuracy, self._range, [BOTTOM, TOP])
        return np.asarray(places).round(1)

    def point(self, d: int, accuracy: float) -> tuple[float, float]:
        return float(self.x(d)), float(self.y(accuracy))

    def path(self, d: Array, accuracy: Array) -> str:
        return " ".join(f"{x:g},{y:g}" for x, y in zip(self.x(d), self.y(accuracy), strict=True))

    def add_line(self, name: str, advice: Advice, heights: Floats, height_kept: float) -> None:
        """With a mark at the amount to keep."""
        curve, number = advice.curve, len(self.lines)
        drawn = np.union1d(log_spaced(len(curve.d), MOST_POINTS), curve.best)
        points, keep = self.path(curve.d[drawn], heights[drawn]), self.point(advice.keep, height_kept)
        dashes = DASHES[number // len(COLOURS) % len(DASHES)]
        self.lines.append({"name": name, "points": points, "keep": keep, "colour": colour(number), "dashes": dashes})


def accuracy_chart(advice: Advice, title: str) -> Chart:
    """One curve, with the interval of its gain."""
    curve = advice.curve
    values = _values(advice)
    d = np.array(list(values))
    middles = np.array([accuracy for accuracy, _ in values.values()])
    widths = np.array([min(gain.margin, WIDEST_MARGIN) for _, gain in values.values()])
    # Out along the band's lower edge, and back along the upper.
    outline = np.append(middles - widths, (middles + widths)[::-1]).clip(0, 1)
    chart = Chart(title, advice.unit, advice.steps, np.append(curve.accuracy, outline), curve.accuracy[0])
    chart.add_line(title, advice, curve.accuracy, values[advice.keep][0])
    chart.band = chart.path(np.append(d, d[::-1]), outline)
    chart.spots = list(_spots(advice, values, chart))
    return chart


def gains_chart(advices: Mapping[str, Advice]) -> Chart:
    """Several datasets' gains over no fringe, on one axis."""
    gains = {name: advice.curve.accuracy - advice.curve.accuracy[0] for name, advice in advices.items()}
    kept = {name: advice.landmarks[advice.keep][1].mean for name, advice in advices.items()}
    last_d = max(advice.steps for advice in advices.values())
    heights = np.concatenate([*gains.values(), list(kept.values())])
    chart = Chart("Change in accuracy", next(iter(advices.values())).unit, last_d, heights, 0)
    for name, advice in advices.items():
        chart.add_line(name, advice, gains[name], kept[name])
    return chart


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


def _values(advice: Advice) -> dict[int, tuple[float, Gain]]:
    """The accuracy and the gain at each d whose interval is known, in order."""
    curve, margins = advice.curve, advice.verdict.margins
    values = {}
    for place in np.flatnonzero(np.isin(curve.d, list(margins))):
        d, accuracy = int(curve.d[place]), float(curve.accuracy[place])
        values[d] = accuracy, Gain(accuracy - curve.accuracy[0], margins[d])
    return dict(sorted((values | advice.landmarks).items()))


def _spots(advice: Advice, values: dict[int, tuple[float, Gain]], chart: Chart) -> Iterator[dict[str, object]]:
    """Points of the curve, each with the strip in which pointing shows its values."""
    chosen = list(advice.landmarks)
    for d in values:
        if np.abs(chart.x(np.array(chosen)) - chart.x(d)).min() >= FINGER:
            chosen.append(d)
    chosen.sort()
    xs = chart.x(np.array(chosen))
    edges = np.array([LEFT - OVERHANG, *(xs[1:] + xs[:-1]) / 2, RIGHT + OVERHANG]).round(1)
    for d, left, width in zip(chosen, edges, np.diff(edges).round(1), strict=False):
        accuracy, gain = values[d]
        x, y = chart.point(d, accuracy)
        amount = f"{d:,}"
        if d == advice.steps:
            amount = f"all {amount} known then"  # more may have come since, so it is no number to keep
        elif d == advice.keep:
            amount += ", the number to keep"
        text = f"With {amount}: accuracy {accuracy:.3f}"
        change = f"Change {signed(gain.mean)}, 95% interval {interval(gain)}" if d else ""
        yield {"x": x, "y": y, "left": left, "width": width, "text": text, "interval": change}
