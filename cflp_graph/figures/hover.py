"""A curve's geometry for the report's own SVG, which shows values on hover without any script."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.ticker import MaxNLocator

from ..data.arrays import Array

if TYPE_CHECKING:
    from ..analysis.sweep import Curve

LEFT, RIGHT, TOP, BOTTOM = 46, 388, 44, 226
MOST_POINTS = 500


@dataclass(frozen=True)
class Spot:
    x: float
    y: float
    left: float
    width: float
    text: str
    interval: str


@dataclass(frozen=True)
class Chart:
    score: str
    line: str
    band: str
    level: float
    """The height of the accuracy with no fringe."""
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    spots: list[Spot]
    best: tuple[float, float]
    recommended: tuple[float, float]


def chart(curve: "Curve") -> Chart:
    verdict, last = curve.verdict, max(int(curve.d[-1]), 1)
    assert verdict is not None
    margins = {d: min(margin, 0.5) for d, margin in verdict.margins.items()}
    banded = np.flatnonzero(np.isin(curve.d, list(margins)))
    widths = np.array([margins[d] for d in curve.d[banded]])
    lows, highs = (np.maximum(curve.accuracy[banded] - widths, 0), np.minimum(curve.accuracy[banded] + widths, 1))
    heights = np.concatenate([curve.accuracy, lows, highs, [verdict.accuracy["recommended"]]])
    ticks = np.array(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(heights.min() - 1e-3, heights.max() + 1e-3))

    def x(d: Array) -> Array:
        places: Array = (LEFT + (RIGHT - LEFT) * np.log1p(d) / np.log1p(last)).round(1)
        return places

    def y(accuracy: Array) -> Array:
        places: Array = np.interp(accuracy, [ticks[0], ticks[-1]], [BOTTOM, TOP]).round(1)
        return places

    def path(xs: Array, ys: Array) -> str:
        return " ".join(f"{across:g},{down:g}" for across, down in zip(xs, ys, strict=True))

    xs, ys = x(curve.d), y(curve.accuracy)
    drawn = np.union1d(np.geomspace(1, len(xs), MOST_POINTS).round().astype(int) - 1, curve.best)
    spotted = np.union1d(banded if len(banded) > len(xs) / 2 or curve.complete else drawn, [0, curve.best, len(xs) - 1])
    bounds = np.concatenate([[LEFT - 6], (xs[spotted][1:] + xs[spotted][:-1]) / 2, [RIGHT + 6]])
    spots = []
    for index, at in enumerate(spotted):
        d, gain = int(curve.d[at]), curve.accuracy[at] - curve.accuracy[0]
        interval = f"{gain:+.3f} against no fringe" + (f", give or take {margins[d]:.3f}" if d in margins else "")
        text = f"d = {d:,}: accuracy {curve.accuracy[at]:.3f}"
        spots.append(Spot(xs[at], ys[at], bounds[index], bounds[index + 1] - bounds[index], text, interval * (d > 0)))
    decades = np.array([0, *(10**power for power in range(len(str(last))))])
    return Chart(
        curve.score,
        path(xs[drawn], ys[drawn]),
        path(np.append(xs[banded], xs[banded][::-1]), y(np.append(lows, highs[::-1]))),
        ys[0],
        [(place, f"{d:,}" if d < 10_000 else f"{d // 1000:,}k") for place, d in zip(x(decades), decades, strict=True)],
        [(place, f"{tick:.4g}") for place, tick in zip(y(ticks), ticks, strict=True)],
        spots,
        (xs[curve.best], ys[curve.best]),
        (float(x(np.array(verdict.recommended_d))), float(y(np.array(verdict.accuracy["recommended"])))),
    )
