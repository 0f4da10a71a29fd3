"""How stored predictions did against what was loaded since."""

import datetime
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.outcomes import Outcome, Status
from ..data.clock import Clock
from .base import Result

COLUMNS = [
    "run", "made", "until", "elapsed", "listed", "expected", "hits", "precision", "chance_precision",
    "pairs", "score", "owner", "per_node", "status", "left_out", "silent",
    "scope", "group", "expected_contacts", "contacts", "ranges_held",
]  # fmt: skip
TYPES = dict.fromkeys(["hits", "silent", "contacts", "ranges_held"], "Int64")
ROW_COLUMNS = [
    "run",
    "rank",
    "source",
    "target",
    "probability",
    "usual",
    "expected_contacts",
    "low",
    "high",
    "contacts",
    "hit",
]
ROW_TYPES = dict.fromkeys(["low", "high", "contacts"], "Int64") | {"hit": "boolean"}


@dataclass(frozen=True, kw_only=True)
class CheckedRun:
    """What one prediction's run recorded, and its outcome. Times are in the data's own unit, which `clock` reads."""

    run: str
    made: datetime.datetime
    score: str
    pairs: str
    owner: str | None
    per_node: bool
    scope: str | None
    group: tuple[str, ...]
    is_filtered: bool = False
    """Whether `--only` left out more than automated addresses."""
    listed: int
    stored: pd.DataFrame = field(compare=False, repr=False)
    start: float | None
    new_links: int | None
    candidates: int | None
    clock: Clock
    outcome: Outcome

    @property
    def undecided(self) -> bool:
        """A silent tie has faded only once its whole window has passed."""
        return self.pairs == "fading" and not self.group and self.outcome.status in (Status.WAITING, Status.OPEN)

    @property
    def judged(self) -> int:
        return self.listed - self.outcome.left_out

    def row(self) -> dict[str, Any]:
        outcome = self.outcome
        hits = None if self.undecided else outcome.hits
        has_precision = self.judged and outcome.status is not Status.WAITING
        return {
            "run": self.run,
            "made": self.made,
            "until": None if outcome.until is None else self.clock.moment(outcome.until),
            "elapsed": outcome.elapsed,
            "listed": self.listed,
            "expected": outcome.expected,
            "hits": hits,
            "precision": hits / self.judged if hits is not None and has_precision else np.nan,
            "chance_precision": np.nan if self.undecided else outcome.chance,
            "pairs": self.pairs,
            "score": self.score,
            "owner": self.owner,
            "per_node": self.per_node,
            "status": outcome.status.name.lower().replace("_", " "),
            "left_out": outcome.left_out,
            "silent": outcome.hits if self.undecided and outcome.status is Status.OPEN else None,
            "scope": self.scope,
            "group": ",".join(self.group) or None,
            "expected_contacts": outcome.expected_contacts,
            "contacts": outcome.contacts,
            "ranges_held": outcome.ranges_held,
        }

    def rows(self) -> pd.DataFrame:
        """This run's part of `Check.rows`."""
        rows = self.stored.rename(columns={"expected": "expected_contacts"}).join(self.outcome.by_row)
        return rows.assign(run=self.run).reindex(columns=ROW_COLUMNS).astype(ROW_TYPES)


@dataclass(frozen=True, repr=False, kw_only=True)
class Check(Result):
    """How each stored prediction did within its horizon, from `Dataset.check`.

    Attributes
    ----------
    dataset : str
        The dataset's name.
    runs : tuple of CheckedRun
        The predictions that were stored with `write=True`, the oldest first. `to_frame` gives their figures.
    end : float or None
        Where the record ends now, in the data's own unit. Stray late dates do not count. None without times.
    clock : Clock
        Its `moment(time)` turns such a time into a date, where the data has a calendar.
    as_of : float or None
        The time from which nothing was used, if one was given.
    shows_rows : bool
        Whether the summary shows the rows, as it does when one run was asked for.

    Examples
    --------
    >>> stored = mail.predict(3, score="ra", check=False, write=True)
    >>> mail.check().to_frame()["status"].iloc[-1]
    'waiting'
    """

    dataset: str
    runs: tuple[CheckedRun, ...]
    end: float | None = None
    clock: Clock = field(default_factory=Clock)
    as_of: float | None = None
    shows_rows: bool = False

    def to_frame(self) -> pd.DataFrame:
        """A row for each run. What the data cannot tell is missing.

        `made` is when the run was stored, and `until` is where its horizon ends. `elapsed` is the share of the horizon
        that the record covers: of its time or, without a window, of its new links.

        Of the `listed` rows, `left_out` cannot be judged. For the others, `expected` is the sum of the probabilities,
        which is for the whole horizon, `hits` counts those so far, and `precision` is their share. `chance_precision`
        is that of rows drawn at random from the run's own candidates, over the same time.

        A fading tie is no hit until its window has closed. Until then, `silent` counts those with no contact so far.

        For ties and groups, `expected_contacts` is for the whole horizon, and `contacts` counts those so far, without
        mass mail. For groups of "core" or "fringe" pairs, both count new links. Groups have `ranges_held`, not `hits`.

        `pairs`, `score`, `owner`, `per_node`, `scope` and `group` say which list it was. `status` is "waiting", "open",
        "closed", "undated", "not covered" or "no rows".
        """
        return pd.DataFrame([run.row() for run in self.runs], columns=COLUMNS).astype(TYPES)

    def rows(self) -> pd.DataFrame:
        """Every run's stored rows, each with its `contacts` in the horizon so far and whether it is a `hit`.

        A row of groups is a hit if its range held. `hit` is missing while it may go either way, and both are missing
        for a row that cannot be judged.
        """
        return pd.concat([run.rows() for run in self.runs] or [pd.DataFrame(columns=ROW_COLUMNS)], ignore_index=True)
