"""A curve's geometry for the report's own SVG, which shows values on hover without any script."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from ..analysis.sweep import Curve
from ..data.arrays import Array, Floats, Ints
from ..figures.curves import decade_ticks

LEFT, RIGHT, TOP, BOTTOM = 46, 388, 44, 226
OVERHANG = 6
"""How far past the axis the first and the last spot answer the pointer."""
MOST_POINTS = 500
WIDEST_MARGIN = 0.5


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


@dataclass(frozen=True)
class _Axes:
    """From d, on a log scale, and accuracy to places in the SVG."""

    last_d: int
    accuracy_ticks: Floats

    def x(self, d: Array | int) -> Floats:
        places: Floats = LEFT + (RIGHT - LEFT) * np.log1p(d) / np.log1p(self.last_d)
        return places.round(1)

    def y(self, accuracy: Array | float) -> Floats:
        places = np.interp(accuracy, self.accuracy_ticks[[0, -1]], [BOTTOM, TOP])
        return np.asarray(places).round(1)

    def point(self, d: int, accuracy: float) -> tuple[float, float]:
        return float(self.x(d)), float(self.y(accuracy))

    def path(self, d: Array, accuracy: Array) -> str:
        return " ".join(f"{x:g},{y:g}" for x, y in zip(self.x(d), self.y(accuracy), strict=True))


def chart(curve: Curve) -> Chart:
    verdict = curve.verdict
    assert verdict is not None
    margins = {d: min(margin, WIDEST_MARGIN) for d, margin in verdict.margins.items()}
    banded = np.flatnonzero(np.isin(curve.d, list(margins)))
    band_d, band_accuracy = _outline(curve, banded, margins)

    heights = np.concatenate([curve.accuracy, band_accuracy, [verdict.accuracy["recommended"]]])
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(heights.min() - 1e-3, heights.max() + 1e-3)
    axes = _Axes(max(int(curve.d[-1]), 1), np.array(ticks))

    count = len(curve.d)
    log_spaced = np.geomspace(1, count, MOST_POINTS).round().astype(int) - 1
    drawn = np.union1d(log_spaced, curve.best)
    band_is_enough = curve.complete or len(banded) > count / 2
    spotted = np.union1d(banded if band_is_enough else drawn, [0, curve.best, count - 1])
    return Chart(
        score=curve.score,
        line=axes.path(curve.d[drawn], curve.accuracy[drawn]),
        band=axes.path(band_d, band_accuracy),
        level=float(axes.y(curve.accuracy[0])),
        x_ticks=[(float(axes.x(d)), label) for d, label in decade_ticks(axes.last_d).items()],
        y_ticks=[(float(axes.y(tick)), f"{tick:.4g}") for tick in ticks],
        spots=_spots(curve, spotted, margins, axes),
        best=axes.point(curve.d[curve.best], curve.accuracy[curve.best]),
        recommended=axes.point(verdict.recommended_d, verdict.accuracy["recommended"]),
    )


def _outline(curve: Curve, places: Ints, margins: dict[int, float]) -> tuple[Ints, Floats]:
    """The corners of the band: out along its lower edge, and back along the upper."""
    d = curve.d[places]
    widths = np.array([margins[each] for each in d])
    lows = np.maximum(curve.accuracy[places] - widths, 0)
    highs = np.minimum(curve.accuracy[places] + widths, 1)
    return np.append(d, d[::-1]), np.append(lows, highs[::-1])


def _spots(curve: Curve, places: Ints, margins: dict[int, float], axes: _Axes) -> list[Spot]:
    xs = axes.x(curve.d[places])
    midpoints = (xs[1:] + xs[:-1]) / 2
    lefts = [LEFT - OVERHANG, *midpoints]
    rights = [*midpoints, RIGHT + OVERHANG]
    spots = []
    for place, left, right in zip(places, lefts, rights, strict=True):
        d = int(curve.d[place])
        accuracy = curve.accuracy[place]
        x, y = axes.point(d, accuracy)
        text = f"d = {d:,}: accuracy {accuracy:.3f}"
        interval = _gain(d, accuracy - curve.accuracy[0], margins)
        spots.append(Spot(x=x, y=y, left=left, width=right - left, text=text, interval=interval))
    return spots


def _gain(d: int, gain: float, margins: dict[int, float]) -> str:
    if d == 0:
        return ""
    text = f"{gain:+.3f} against no fringe"
    if d in margins:
        text += f", give or take {margins[d]:.3f}"
    return text
