"""The list of likely links, and how far to trust it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..data.clock import Clock
from ..errors import InputError
from ..splits.task import Window
from .base import Result, plotting
from .evaluation import Evaluation, Framing

if TYPE_CHECKING:
    from ..figures.canvas import Canvas


@dataclass(frozen=True, repr=False, kw_only=True)
class Prediction(Result):
    """The likeliest hits, from `Dataset.predict` or `Model.predict`.

    Attributes
    ----------
    dataset : str
        The dataset's name.
    score : str
        The name of the score that ranked the pairs.
    pnr : bool
        Whether the score was re-ranked by PNR.
    rows : pandas.DataFrame
        A row for each pair, the likeliest first: `rank`, `source`, `target`, `score` and `probability`; `via`,
        its common neighbours, those with the fewest contacts first; and `via_core` and `via_fringe`, how many
        of them are members and outsiders. The probability is missing where there are too few links to estimate it.
        Ties also have `last_contact`, a date where there is a calendar, their number of `contacts`, and the
        `usual` and the `expected` number in a horizon. Each
        attribute of `show` adds `source_ATTR` and `target_ATTR`.
    d : int
        The number of steps of the fringe that were used.
    new_links : int or None
        Without a window, a probability is the chance of being among this many next new links.
    new_links_took : float or None
        How long the latest that many took, in the data's own unit. None with a window, or without times.
    pairs : str
        The kind of pairs: "core", "fringe", "existing" or "fading".
    window : Window or None
        A probability is the chance of a hit from its `start`, where the record ends, to its `end`. Both are in the
        data's own unit.
    start : float or None
        Where the record ends, in the data's own unit. None without times.
    clock : Clock
        Its `moment(time)` turns such a time into a date, where the data has a calendar.
    candidates : int
        How many pairs the list was chosen from.
    framing : Framing
        Whether the window is a `default_horizon`, how many `stray_contacts` after the `record_end` were set aside,
        and the node attributes that were the score's `features`.
    owner : str or None
        The id of the node whose list this is. It is every row's source.
    scope : str or None
        The test, such as "dept=Sales", that at least one end of each row passes.
    group : tuple of str
        The attributes whose values are the rows' `source` and `target`. Such rows have `usual`, `expected`, the `low`
        and `high` of an 80% range, and the few `ties` behind them.
    past : pandas.DataFrame or None
        For groups, what each row had in each of the last horizons. Their starts name the columns.
    by_loss : bool
        Whether fading ties are in the order of `usual` less `expected`.
    quiet : tuple of str
        In that order, the members who went quiet, whose ties come last.
    names : dict
        By id, the name or address of those members and of the ends of the groups' `ties`.
    unfiltered : int
        How many candidates there are before any filter.
    per_node : bool
        Whether the rows are every member's list. `source` is then a list's owner, and `rank` counts within it.
    only : tuple of str
        The tests that filtered the candidates, with "category!=automated" where that was the default.
    colleagues : int
        How many rows have a colleague outside the core as their target.
    check : Evaluation or None
        The same method on held-out links. None with `check=False`, or if it could not be tried.
    check_error : InputError or None
        Why it could not be tried, if so.
    run : str or None
        The id under which it was stored, for `Dataset.check`. None unless it was written.

    Examples
    --------
    >>> prediction = mail.predict(3, score="ra")
    >>> prediction.to_frame()["rank"].tolist()
    [1, 2, 3]
    >>> prediction.check.to_frame()["score"].tolist()
    ['ra']
    """

    dataset: str
    score: str
    pnr: bool
    rows: pd.DataFrame
    d: int
    new_links: int | None
    new_links_took: float | None = None
    pairs: str = "core"
    window: Window | None = None
    start: float | None = None
    candidates: int = 0
    clock: Clock = field(default_factory=Clock)
    framing: Framing = field(default_factory=Framing)
    owner: str | None = None
    scope: str | None = None
    group: tuple[str, ...] = ()
    past: pd.DataFrame | None = None
    by_loss: bool = False
    quiet: tuple[str, ...] = ()
    names: dict[str, str] = field(default_factory=dict)
    unfiltered: int = 0
    per_node: bool = False
    only: tuple[str, ...] = ()
    colleagues: int = 0
    check: Evaluation | None = None
    check_error: InputError | None = None
    run: str | None = None

    def __post_init__(self) -> None:
        if self.check_error is not None:  # a raised error's traceback would keep the whole graph in memory
            object.__setattr__(self, "check_error", InputError(self.check_error.message))

    def to_frame(self) -> pd.DataFrame:
        """A row for each pair, with the columns of `rows`."""
        return self.rows.copy()

    @plotting
    def plot(self, file: str | Path | None = None) -> "Canvas":
        """For the first 12 rows of a forecast for groups: the last horizons, and the next with its range."""
        from ..figures.groups import plot_groups

        if self.past is None or self.window is None:
            raise InputError("Only a forecast for groups has a plot. Give --group.")
        if self.rows.empty:
            raise InputError("The forecast has no rows to plot.")
        counted = "new links" if self.pairs in ("core", "fringe") else "contacts"
        return plot_groups(self.rows, self.past, self.window, self.clock, counted).saved(file)

    def record(self) -> pd.DataFrame:
        """The one row that a saved run keeps."""
        row = {
            "score": self.score,
            "d": self.d,
            "predictions": len(self.rows),
            "pairs": self.pairs,
            "candidates": self.candidates,
            "start": self.start,
            "until": self.window.end if self.window else None,
            "new_links": self.new_links,
        }
        if self.check is not None:
            measured = self.check.to_frame().iloc[0]
            row["auc"] = float(measured["auc"])
            row["precision"] = float(measured["precision"])
        return pd.DataFrame([row])
