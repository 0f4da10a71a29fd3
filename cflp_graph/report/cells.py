"""What a table's cell can be, beyond plain text. The page's script links, sorts, filters and downloads by these."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import pandas as pd
from markupsafe import escape

from ..data.clock import Clock
from ..results.base import shown
from ..results.wording.forecast import percent
from ..splits.task import Window

MISSING = "–"
LONGEST_SHORT_TEXT = 12


@dataclass(frozen=True)
class Name:
    text: str
    id: str | None = None
    """None for a group."""

    def __html__(self) -> str:
        kind, key = ("group", self.text) if self.id is None else ("member", self.id)
        return f'<bdi data-{kind}="{escape(key)}">{escape(self.text)}</bdi>'


@dataclass(frozen=True)
class Cell:
    content: object
    number: float | None = None
    """What is sorted by and downloaded."""
    order: float | None = None
    """What is only sorted by."""
    whole: str | None = None
    """What is downloaded, where less is shown."""

    def __html__(self) -> str:
        return escape(self.content)


def share(value: float) -> str:
    if math.isnan(value):
        return MISSING
    return "100%" if value == 1 else percent(value, 0)


def shares(values: Iterable[float]) -> list[Cell]:
    return [Cell(share(value), float(f"{value:.4g}")) for value in values]


def about(count: float) -> str:
    """An expected number, with a decimal only where that tells."""
    return f"{count:,.0f}" if count >= 10 else f"{round(count, 1 if count >= 0.1 else 2):g}"


def amounts(values: Iterable[float]) -> list[Cell]:
    return [Cell(MISSING if pd.isna(value) else about(value), round(value, 2)) for value in values]


def moment(time: float, window: Window, clock: Clock) -> str:
    """A time in the record that a forecast for `window` follows. Without a calendar, it is told from the end."""
    if clock.has_calendar:
        return clock.show_briefly(time, window.length)
    return f"{clock.show_length(window.start - time)} before the end" if time < window.start else "the end"


def laid_out(table: Mapping[str, Any] | pd.DataFrame) -> tuple[list[tuple[str, str]], list[Sequence[Cell]]]:
    """Each column's heading and class, and the rows."""
    columns = {str(heading): [_cell(value) for value in values] for heading, values in table.items()}
    return [(heading, _class(cells)) for heading, cells in columns.items()], list(zip(*columns.values(), strict=True))


def _cell(value: object) -> Cell:
    if isinstance(value, Cell):
        return value
    if isinstance(value, Name):
        return Cell(value)
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return Cell(shown(value), value if is_number else None)  # type: ignore[arg-type]


def _class(cells: list[Cell]) -> str:
    if all(cell.number is not None or cell.content == MISSING for cell in cells):
        return "number"
    is_short = all(isinstance(cell.content, str) and len(cell.content) <= LONGEST_SHORT_TEXT for cell in cells)
    return "short" if is_short else "long"
