"""What all results share: rows for programs, and a short account for people."""

import html
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ..data.times import show_time
from ..messages import plural

if TYPE_CHECKING:
    from ..analysis.experiment import Basis

Block: TypeAlias = str | pd.DataFrame
"""A paragraph or a small table."""


class Result(ABC):
    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Every row."""

    @abstractmethod
    def describe(self) -> list[Block]:
        """The summary for a person."""

    def __repr__(self) -> str:
        return "\n\n".join(
            block if isinstance(block, str) else as_shown(block).to_string(index=False) for block in self.describe()
        )

    def _repr_html_(self) -> str:
        return "".join(
            f'<p style="white-space: pre-wrap">{html.escape(block)}</p>'
            if isinstance(block, str)
            else as_shown(block).to_html(index=False)
            for block in self.describe()
        )


def shown(value: Any) -> str:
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
        size = abs(float(value))
        return format(value, ".2g" if 0 < size < 0.001 else ",.3f" if size < 1000 else ",.0f")
    return str(value)


def as_shown(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(object).map(shown)


def describe_basis(name: str, basis: "Basis", dates: bool) -> str:
    chosen = "drawn at random" if basis.split == "random" else "as given"
    if basis.cutoff is not None:
        start = show_time(basis.cutoff, dates=dates)
        chosen = f"as given, with training up to {start}" if basis.split == "given" else f"from {start} on"
    return (
        f"{name}: {plural(basis.test_links, 'test link')} ({chosen}), {basis.unseen_test_links:,} of them touching "
        f"a node unseen in training, against {plural(basis.negatives, 'unlinked pair')}. "
        f"Core of {basis.core:,}; fringe of {basis.fringe:,} in training."
    )
