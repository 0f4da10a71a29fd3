"""The list of likely links, and how far to trust it."""

from dataclasses import dataclass

import pandas as pd

from ..errors import InputError
from .base import Result
from .evaluation import Evaluation


@dataclass(frozen=True, repr=False, kw_only=True)
class Prediction(Result):
    dataset: str
    score: str
    pnr: bool
    rows: pd.DataFrame
    d: int
    new_links: int
    check: Evaluation | None = None
    check_error: InputError | None = None

    def __post_init__(self) -> None:
        if self.check_error is not None:  # a raised error's traceback would keep the whole graph in memory
            object.__setattr__(self, "check_error", InputError(self.check_error.message))

    def to_frame(self) -> pd.DataFrame:
        """A row for each pair, with the columns of `rows`."""
        return self.rows.copy()

    def record(self) -> pd.DataFrame:
        """The one row that a saved run keeps."""
        row = {"score": self.score, "d": self.d, "predictions": len(self.rows)}
        if self.check is not None:
            measured = self.check.to_frame().iloc[0]
            row["auc"] = float(measured["auc"])
            row["precision"] = float(measured["precision"])
        return pd.DataFrame([row])
