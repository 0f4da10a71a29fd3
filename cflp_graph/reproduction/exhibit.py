"""One figure or table of a paper, as we redraw it."""

from dataclasses import dataclass

import pandas as pd

from ..figures.canvas import Canvas


@dataclass(frozen=True)
class Exhibit:
    file: str
    """The name of its picture and its CSV file, without their endings."""
    title: str
    text: str
    figure: Canvas | None = None
    table: pd.DataFrame | None = None
