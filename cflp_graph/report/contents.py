"""What a report asks of each dataset, and the results that it is handed."""

from dataclasses import dataclass, field

import pandas as pd

from ..errors import CflpError
from ..results import Check, Evaluation, Info, Pnr, Prediction, Prefix, Sweep
from ..splits.task import PairKind
from .members import Members

SWEPT_SCORES = ("cn", "jaccard")
"""The first is the one that the answer speaks of."""
PNR_SCORE = "jaccard"
LEARNED_SCORE = "auto"
PAST_WINDOWS = 3

MOST_ROWS = 100
MOST_ROWS_IN_ALL = 600
"""Of one kind of table, over all the datasets."""
PAGE_BYTES = 4_500_000
SECTION_BYTES = 130_000
"""For a dataset's text, charts and coarse pictures."""
ROW_BYTES = 2_300
"""For one more row in each of its tables, with ids as long as mail addresses."""
SHARP_DPI, COARSE_DPI = 120, 80


@dataclass(frozen=True)
class PageBudget:
    """One dataset's share of a page that stays under 5 MB."""

    datasets: int

    @property
    def rows(self) -> int:
        return min(MOST_ROWS, MOST_ROWS_IN_ALL // self.datasets)

    @property
    def dpi(self) -> int:
        return SHARP_DPI if self.rows == MOST_ROWS else COARSE_DPI

    @property
    def member_bytes(self) -> int:
        return PAGE_BYTES // self.datasets - SECTION_BYTES - self.rows * ROW_BYTES


@dataclass(frozen=True, kw_only=True)
class Forecast:
    prediction: Prediction
    past: Evaluation | CflpError
    """The same method on earlier windows or on hidden links, or why it could not be tried."""


@dataclass(frozen=True, kw_only=True)
class Study:
    """What one set of hidden links between members says about the fringe and the scores."""

    sweep: Sweep | None
    """None without a fringe."""
    evaluation: Evaluation
    too_large_for: tuple[str, ...]
    """The scores that are missing from the evaluation, because the dataset is past their limit of size."""
    pnr: Pnr


@dataclass(frozen=True, kw_only=True)
class Contents:
    info: Info
    by: str | None
    horizon: str | None
    """As the command line takes it: the one given, or else the default. None without times."""
    as_of: str | None = None
    seed: int
    budget: PageBudget
    whole: Prefix
    names: pd.Series
    """What to call a node, by its id."""
    forecasts: dict[PairKind, Forecast | CflpError]
    """For each kind of pairs that the dataset has, its forecast or why there is none."""
    external: dict[PairKind, Forecast] = field(default_factory=dict)
    """Where the outsiders are both colleagues and external people, the latter's lists, which `forecasts` then lack."""
    check: Check
    members: Members | None
    study: Study | CflpError | None
    """None where there are too few links between members to test on."""

    @property
    def has_outsiders(self) -> bool:
        return self.info.core_fringe > 0

    def named(self, ids: "pd.Series | pd.Index | list[str]") -> list[str]:
        return [self.names.get(id, id) for id in ids]
