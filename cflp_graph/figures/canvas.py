"""The figure that every plot is drawn on, and the look that they share."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from ..errors import InputError
from ..writing import replacing

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
CORE_COLOUR, FRINGE_COLOUR = COLOURS[2], COLOURS[4]
# Matplotlib's own font has no Chinese, Japanese or Korean. These come with Linux, macOS or Windows.
WIDER_FONTS = (
    "Noto Sans CJK JP", "Noto Sans JP", "IPAGothic", "WenQuanYi Zen Hei", "Hiragino Sans", "Arial Unicode MS",
    "Yu Gothic", "Microsoft YaHei", "Malgun Gothic",
)  # fmt: skip
INSTALLED_FONTS = set(fontManager.get_font_names())
STYLE: Any = {
    "font.family": ["sans-serif", *(name for name in WIDER_FONTS if name in INSTALLED_FONTS)],
    "text.parse_math": False,  # a name with dollar signs stays text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "axes.titlesize": 10.5,
    "font.size": 9.5,
    "legend.frameon": False,
}


class Canvas(Figure):
    """A figure that shows in a notebook without pyplot, and so needs no display."""

    def saved(self, file: str | Path | None) -> Self:
        if file is None:
            return self
        file = Path(file).expanduser()
        if not file.suffix and not file.is_char_device():
            file = file.with_suffix(".png")  # as Matplotlib names it
        try:
            picture = self.image(file.suffix[1:].lower() or "png", dpi=150)
        except ValueError as error:
            raise InputError(f"Cannot save the plot as {file}: {error}") from error
        with replacing(file) as stream:
            stream.write(picture)
        return self

    def _repr_png_(self) -> bytes:
        return self.image("png")

    def image(self, format: str, dpi: int = 120) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format=format, dpi=dpi)
        return buffer.getvalue()


@contextmanager
def panels(rows: int, columns: int, width: float = 4.4, height: float = 3.2) -> Iterator[tuple[Canvas, Any]]:
    """A figure and its grid of axes. On leaving, the unused axes go, and whatever has a label gets a legend below."""
    with matplotlib.rc_context(STYLE):
        figure = Canvas(figsize=(max(width * columns, 6), height * rows + 0.5), layout="constrained")
        yield figure, figure.subplots(rows, columns, squeeze=False)
        for axes in figure.axes[1:]:
            if not axes.has_data():
                axes.remove()
        _legend_below(figure)


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _legend_below(figure: Figure) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if not entries:
        return
    inches = 0.7 + 0.07 * max(map(len, entries))  # an entry's mark and its text
    columns = max(min(len(entries), int(figure.get_figwidth() // inches)), 1)
    legend = figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
    for line in legend.get_lines():  # those of a crowded picture are too faint alone
        line.set(alpha=1, linewidth=max(line.get_linewidth(), 1.2))
