"""What all results share: rows for programs, and a summary for people."""

import html
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from ..messages import in_python

Block: TypeAlias = str | pd.DataFrame
"""A paragraph or a small table."""
Spelling: TypeAlias = Callable[[str], str]
"""Respells the options in a sentence for its reader. Users' own names and ids are not passed through it."""
Method = TypeVar("Method")
_PLOT_SECTIONS = """

Parameters
----------
file : str or Path, optional
    Where to save the figure, in the format that its ending names.

Returns
-------
matplotlib.figure.Figure"""


def plotting(method: Method) -> Method:
    """Complete the docstring of a method that takes a `file` and gives a figure."""
    method.__doc__ = inspect.cleandoc(method.__doc__ or "") + _PLOT_SECTIONS
    return method


def for_command_line(text: str) -> str:
    return text


def for_python(text: str) -> str:
    return in_python(text.replace("--format csv", "`to_frame()`"))


class Result(ABC):
    """Frozen data that becomes a frame, and shows a summary when printed or in a notebook."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Every row."""

    @abstractmethod
    def _summary(self, spell: Spelling) -> list[Block]:
        """For a person."""

    def describe(self) -> list[Block]:
        """The summary's paragraphs and tables, with options spelt as on the command line."""
        return self._summary(for_command_line)

    def __repr__(self) -> str:
        return "\n\n".join(map(_as_text, self._summary(for_python)))

    def _repr_html_(self) -> str:
        return "".join(map(_as_html, self._summary(for_python)))


def _as_text(block: Block) -> str:
    if isinstance(block, str):
        return block
    return str(as_shown(block).to_string(index=False))


def _as_html(block: Block) -> str:
    if isinstance(block, str):
        return f'<p style="white-space: pre-wrap">{html.escape(block)}</p>'
    return str(as_shown(block).to_html(index=False))


def shown(value: Any) -> str:
    """One cell of a table, for a person."""
    if isinstance(value, list | np.ndarray):
        return ", ".join(map(shown, value))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {shown(item)}" for name, item in value.items()) + "}"
    if pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if isinstance(value, float | np.floating):
        return _rounded(float(value))
    return str(value)


def signed(difference: float) -> str:
    """A change in accuracy. One that rounds to nothing has no minus."""
    return f"{difference:+z.3f}"


def _rounded(value: float) -> str:
    if 0 < abs(value) < 0.001:
        return f"{value:.2g}"
    if abs(value) < 1000:
        return f"{value:z,.3f}"
    return f"{value:,.0f}"


def as_shown(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(object).map(shown)
