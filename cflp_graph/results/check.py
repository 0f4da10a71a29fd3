"""How stored predictions did against what was loaded since."""

import datetime
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.outcomes import Outcome, Status, StoredList
from ..data.clock import Clock
from ..messages import plural
from .base import Block, Result, Spelling, for_python
from .wording.forecast import SHOWN_ROWS, shortfall, thin_end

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
PART_OF_A_HORIZON = (
    "While a horizon is open, compare precision with chance, which covers the same time. Expected is for the whole "
    "horizon, and hits do not come evenly, so no share of it is due yet."
)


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
    stored: StoredList = field(compare=False, repr=False)
    clock: Clock
    outcome: Outcome

    @property
    def undecided(self) -> bool:
        """A silent tie has faded only once its whole window has passed."""
        return self.pairs == "fading" and not self.group and self.outcome.status in (Status.WAITING, Status.OPEN)

    @property
    def judged(self) -> int:
        return len(self.stored.rows) - self.outcome.left_out

    def row(self) -> dict[str, Any]:
        outcome = self.outcome
        hits = None if self.undecided else outcome.hits
        has_precision = self.judged and outcome.status is not Status.WAITING
        derived = {
            "until": None if outcome.until is None else self.clock.moment(outcome.until),
            "listed": len(self.stored.rows),
            "hits": hits,
            "precision": hits / self.judged if hits is not None and has_precision else np.nan,
            "chance_precision": np.nan if self.undecided else outcome.chance,
            "status": outcome.status.name.lower().replace("_", " "),
            "silent": outcome.hits if self.undecided and outcome.status is Status.OPEN else None,
            "group": ",".join(self.group) or None,
        }
        values = vars(self) | vars(outcome) | derived
        return {name: values[name] for name in COLUMNS}

    def rows(self) -> pd.DataFrame:
        """This run's part of `Check.rows`."""
        rows = self.stored.rows.rename(columns={"expected": "expected_contacts"}).join(self.outcome.by_row)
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

    def _summary(self, spell: Spelling) -> list[Block]:
        if not self.runs:
            return [f"Dataset {self.dataset!r} has no stored prediction. " + spell("Give --write to predict.")]
        frame = self.to_frame()
        contacts = frame.loc[:, "expected_contacts":].dropna(axis=1, how="all")
        table = frame.loc[:, "run":"chance_precision"].join(contacts)
        table["made"] = [f"{run.made:%Y-%m-%d %H:%M}" for run in self.runs]
        table["until"] = [_until(run) for run in self.runs]
        table["elapsed"] = [_share_passed(run.outcome.elapsed) for run in self.runs]
        blocks: list[Block] = [table]
        if self.end is not None:
            blocks.append(f"The record ends {'on' if self.clock.per_second else 'at'} {self.clock.show(self.end)}.")
        blocks.append("\n".join(f"{run.run} ({_title(run)}): {_account(run, self, spell)}" for run in self.runs))
        if any(run.outcome.status is Status.OPEN and not (run.undecided or run.group) for run in self.runs):
            blocks.append(PART_OF_A_HORIZON)
        if self.shows_rows and len(rows := self.rows()):
            blocks.append(rows.head(SHOWN_ROWS).drop(columns="run").dropna(axis=1, how="all"))
            if len(rows) > SHOWN_ROWS:
                place = "`rows()`" if spell is for_python else "--rows --format csv"
                blocks.append(f"{len(rows) - SHOWN_ROWS:,} more rows are in {place}.")
        return blocks


def _until(run: CheckedRun) -> str | None:
    until, stored = run.outcome.until, run.stored
    if until is None or stored.start is None:
        return None if stored.new_links is None else plural(stored.new_links, "new link")
    return run.clock.show_briefly(until, until - stored.start)


def _share_passed(elapsed: float) -> str | None:
    """Rounded down, so that an open horizon is never shown as over."""
    return None if pd.isna(elapsed) else f"{math.floor(round(100 * elapsed, 9))}%"


def _title(run: CheckedRun) -> str:
    kind = f"{run.pairs} {'ties' if run.pairs in ('existing', 'fading') else 'pairs'}"
    if run.group:
        kind += f" summed over {','.join(run.group)}"
    if run.per_node:
        return f"{kind} for each node, by {run.score}"
    whose = run.scope or run.owner
    return f"{kind} by {run.score}" if whose is None else f"{kind} for {whose}, by {run.score}"


def _account(run: CheckedRun, check: Check, spell: Spelling) -> str:
    status = run.outcome.status
    if status is Status.NO_ROWS:
        return "No rows are stored for it."
    if status is Status.WAITING:
        if check.as_of is not None:
            return spell("Nothing of its horizon is recorded before --as-of.")
        return "No later data has been loaded yet."
    if status is Status.NOT_COVERED:
        return (
            _gap(run, spell) or "The dataset lacks its horizon, or the history that places it, so it cannot be judged."
        )
    if not run.judged:
        return _left_out(run)
    sentences = [] if run.group else [_silence(run) if run.undecided else _hits(run), _basis(run)]
    return " ".join(filter(None, [*sentences, _contacts(run), _left_out(run), _gap(run, spell)]))


def _contacts(run: CheckedRun) -> str:
    outcome = run.outcome
    if outcome.contacts is None:
        return ""
    counted = plural(outcome.contacts, "new link" if run.pairs in ("core", "fringe") else "contact")
    if outcome.status is Status.OPEN:
        return f"Its rows have had {counted} so far, of {_amount(outcome.expected_contacts)} expected by the end."
    text = f"Its rows had {counted}, where it expected {_amount(outcome.expected_contacts)}."
    return f"{text} {outcome.ranges_held:,} of {run.judged:,} ranges held; 80% should." if run.group else text


def _hits(run: CheckedRun) -> str:
    outcome = run.outcome
    is_open = outcome.status is Status.OPEN
    verb = "faded" if run.pairs == "fading" else "hit"
    text = _beside_chance(run, f"{verb} so far" if is_open else verb)
    if pd.isna(outcome.expected):
        return f"{text}."
    return f"{text}. It expected {_amount(outcome.expected)}{' by the end' if is_open else ''}."


def _silence(run: CheckedRun) -> str:
    text = _beside_chance(run, "silent so far")
    return f"{text}. None is a hit yet: a tie has faded only if it stays silent until the window closes."


def _beside_chance(run: CheckedRun, what: str) -> str:
    text = f"{run.outcome.hits:,} of {run.judged:,} {what}"
    if pd.isna(run.outcome.chance):
        return text
    return f"{text}, where chance gives {_amount(run.outcome.chance * run.judged)}"


def _basis(run: CheckedRun) -> str:
    """Why a figure is missing, or means less than it seems to."""
    outcome, stored = run.outcome, run.stored
    if outcome.status is not Status.UNDATED:
        if pd.isna(outcome.chance):
            return "The dataset no longer shows which its candidates were, so chance is not known."
        if stored.candidates is not None and outcome.candidates != stored.candidates:
            return f"It had {stored.candidates:,} candidates. Chance is that of the {outcome.candidates:,} found now."
        return ""
    if stored.new_links is None:
        return "Its run recorded no horizon and no candidates, so every link since counts, and chance is not known."
    sentences = []
    if outcome.new_links is not None:
        sentences.append(f"Its horizon is {plural(stored.new_links, 'new link')}, and {outcome.new_links:,} have come.")
    sentences.append("Without times, every link since counts.")
    if pd.isna(outcome.chance):
        sentences.append("Nor can its candidates be told from newer pairs, so chance is not known.")
    return " ".join(sentences)


def _left_out(run: CheckedRun) -> str:
    if not run.outcome.left_out:
        return ""
    causes = "an end is gone, or neither is a member now"
    if run.group:
        causes = "no node is in one of the groups now"
    elif run.pairs in ("core", "fringe") and run.outcome.status is not Status.UNDATED:
        causes = "an end is gone, neither is a member now, or they turn out to have been linked already"
    return f"{plural(run.outcome.left_out, 'row')} cannot be judged: {causes}."


def _gap(run: CheckedRun, spell: Spelling) -> str:
    gap = run.outcome.gap
    if gap is None:
        return ""
    if run.outcome.status is Status.OPEN:
        return thin_end(gap, run.clock, spell)
    return f"{shortfall(gap, run.clock)}, so it is not judged. Append what is missing."


def _amount(hits: float) -> str:
    return f"{hits:.2g}" if hits < 1 else f"{hits:,.1f}"
