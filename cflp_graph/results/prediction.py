"""The list of likely links, and how far to trust it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..data.addresses import NO_ROBOTS, ONLY_EXTERNAL
from ..data.clock import Clock
from ..errors import InputError
from ..messages import plural
from ..splits.stream import NEXT
from ..splits.task import PairKind, Window
from .base import Block, Result, Spelling, for_command_line, plotting
from .evaluation import Evaluation, Framing
from .wording.forecast import SHOWN_ROWS, TERMS, figure, figures, outcome, percent, period

if TYPE_CHECKING:
    from ..figures.canvas import Canvas

NAMED_NEIGHBOURS = 2
NAMED_QUIET = 5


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
        from ..figures.metrics import plot_groups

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

    def _summary(self, spell: Spelling) -> list[Block]:
        if self.rows.empty:
            return [horizon(self, spell)]
        sentences = []
        if self.per_node:
            sentences.append(f"These are the lists of {plural(self.rows['source'].nunique(), 'member')}.")
        if len(self.rows) > SHOWN_ROWS:
            sentences.append(spell(f"{len(self.rows) - SHOWN_ROWS:,} more rows are in --format csv."))
        if self.quiet:
            names = [self.names[id] for id in self.quiet]
            named = ", ".join(names if len(names) <= NAMED_QUIET else [*names[:NAMED_QUIET], "…"])
            last = "" if self.group else ", and their ties come last"
            sentences.append(f"{plural(len(self.quiet), 'member')} went quiet ({named}){last}; cflp health says more.")
        if _filters(self) and not self.group:
            candidates = plural(self.candidates, TERMS[self.pairs].candidate)
            sentences.append(f"The filter ({', '.join(_filters(self))}) left {candidates}.")
        if NO_ROBOTS in self.only:
            sentences.append("Automated addresses are left out.")
        if self.colleagues and not _filters(self):
            share = f"{self.colleagues:,} of the {plural(len(self.rows), 'row')}"
            sentences.append(f"Colleagues outside the core are in {share}.")
            sentences.append(spell(f"For external people, give --only {ONLY_EXTERNAL}."))
        sentences.append(horizon(self, spell))
        if trial := trust(self, spell):
            sentences.append(trial)
        return [_table(self), " ".join(sentences)]


def _filters(result: Prediction) -> list[str]:
    return [test for test in (result.scope, *result.only) if test and test != NO_ROBOTS]


def _table(result: Prediction) -> pd.DataFrame:
    rows = result.rows.head(SHOWN_ROWS)
    rows = rows.assign(**{name: rows[name].map("{:,.1f}".format) for name in ("usual", "expected") if name in rows})
    if result.group:
        rows = rows.assign(low=rows["low"].astype(int), high=rows["high"].astype(int))
        name = result.names
        return rows.assign(ties=["; ".join(f"{name[a]} – {name[b]}" for a, b in ties) for ties in rows["ties"]])
    table = rows.drop(columns=["via", "via_core", "via_fringe"], errors="ignore")
    scores = rows["score"]
    if result.score == "auto" and rows["probability"].notna().all() and not result.pnr:
        table = table.drop(columns="score")  # it is the probability
    elif (scores == scores.round()).all() and scores.abs().max() < 2**53:
        table["score"] = scores.astype(int)
    else:
        table["score"] = figures(scores)
    if "last_contact" in rows:
        table["last_contact"] = [_day(moment, result) for moment in rows["last_contact"]]
    if "via" in rows and rows["via"].map(len).any():
        table["via"] = [_reason(row.via, row.via_core, row.via_fringe, result.pairs) for row in rows.itertuples()]
    return table.dropna(axis="columns", how="all")


def _day(moment: pd.Timestamp | float, result: Prediction) -> str:
    clock = result.clock
    if pd.isna(moment):
        return "never"
    return clock.show_briefly(clock.time_of_moment(moment), result.window.length if result.window else 0)


def horizon(result: Prediction, spell: Spelling = for_command_line) -> str:
    """What the probabilities are the chance of, and what was decided for the user."""
    length = result.window.length if result.window else 0
    meaning = _why_empty(result) if result.rows.empty else _meaning(result, spell)
    return " ".join([meaning, *result.framing.caveats(length, result.clock, spell)])


def _why_empty(result: Prediction) -> str:
    terms = TERMS[result.pairs]
    if not result.unfiltered or result.pairs == NEXT:
        return f"{terms.nothing}."
    wanted = [
        *([] if result.owner is None else [f"has {result.owner} as an end"]),
        *(f"passes {test}" for test in _filters(result)),
    ]
    wanted += [f"joins two groups by {' or '.join(result.group)}"] if result.group else []
    return f"Of {plural(result.unfiltered, terms.candidate)}, none {' and '.join(wanted) or 'is between people'}."


def _meaning(result: Prediction, spell: Spelling) -> str:
    clock = result.clock
    if result.group and result.window is not None:
        counted = "contacts" if PairKind(result.pairs).are_ties else "new links"
        span = period(result.window.start, result.window.end, clock)
        usual = "Usual is the mean of the last two such spans."
        return f"These are the {counted} to expect in {span}, with an 80% range. {usual}"
    has_probabilities = result.rows["probability"].notna().any()
    if result.pairs == NEXT:
        if not has_probabilities:
            score = "recency, for lack of contacts to learn from" if result.score == "auto" else result.score
            return f"The rows are ranked by {score}."
        order = "" if result.owner or result.per_node else " Those of the members who write most count for more."
        return f"A probability is the chance that {TERMS[NEXT].event}.{order}"
    if (window := result.window) is not None:
        chance = f"chance that {TERMS[result.pairs].event} in {period(window.start, window.end, clock)}"
        if result.by_loss:
            order = "The ties that are expected to lose the most of their usual contacts come first."
            return f"{order} A probability is the {chance}." if has_probabilities else order
        if has_probabilities:
            return f"A probability is the {chance}."
        return f"The rows are ranked by the {chance}. Earlier windows hold too few hits to estimate probabilities."
    is_core = result.pairs == PairKind.CORE
    if not has_probabilities:
        return f"There are too few {'core links' if is_core else 'links to outsiders'} to estimate probabilities."
    links = plural(result.new_links or 0, "new link")
    among = f"the core's next {links}" if is_core else f"the next {links} between the core and its known fringe"
    if result.start is None:
        return f"A probability is the chance of being among {among}, or among as many missing ones."
    text = f"A probability is the chance of being among {among}."
    if result.new_links_took:
        took = clock.show_length(result.new_links_took)
        end = clock.show_briefly(result.start, result.new_links_took)
        text += f" That many lately took about {took}, up to the record's end ({end}); "
        text += spell("--horizon forecasts for a set time.")
    return text


def trust(result: Prediction, spell: Spelling = for_command_line) -> str:
    """How the method did on held-out links, or why it could not be tried. Empty if no check was asked for."""
    if result.check_error is not None:
        held_out = "held-out links" if result.window is None else "an earlier window"
        return f"The method could not be tried on {held_out}. {spell(result.check_error.message)}"
    if result.check is None:
        return ""
    row = result.check.to_frame().iloc[0]
    basis = result.check.parts[0].basis
    method = f"{result.score} with PNR" if result.pnr else result.score
    if _filters(result):
        method += ", with no filter,"
    if result.pairs == NEXT:
        tried = f"Tried on the last {plural(basis.test_links, 'contact')}, {method} had an MRR of {figure(row['mrr'])}"
        return f"{tried}, and the right target came first in {percent(row['hits_at_k'])}."
    beside_auc = "chance 0.5"
    if pd.notna(row["auc_seen"]) and not PairKind(result.pairs).are_ties:
        beside_auc = f"{figure(row['auc_seen'])} on seen pairs; {beside_auc}"
    if basis.cutoff is None or basis.end is None:
        opening = f"On {plural(basis.test_links, 'held-out link')},"
    else:
        happened = outcome(result.pairs, basis.test_links, basis.test_links + basis.negatives)
        opening = f"In {period(basis.cutoff, basis.end, result.clock)}, {happened}. Tried on that window,"
    text = (
        f"{opening} {method} had an AUC of {figure(row['auc'])} ({beside_auc}), "
        f"and {percent(row['precision'])} of its top {basis.test_links:,} were right "
        f"(chance {percent(row['chance_precision'])})."
    )
    if pd.notna(row["loss_caught"]):
        text += f" The top of its list caught {percent(max(row['loss_caught'], 0), 0)} of the loss that the best could."
    if row["coverage"] < 1:
        text += f" Its candidates covered {percent(row['coverage'], 0)} of the hits."
    return text


def _reason(via: list[str], core: int, fringe: int, pairs: str) -> str:
    if not via:
        return "no common neighbour"
    named = via[:NAMED_NEIGHBOURS]
    if len(via) > NAMED_NEIGHBOURS:
        named.append("…")
    # Outsiders are linked only to members, so only members can know both ends of such a pair.
    counts = plural(core, "member") if pairs == PairKind.FRINGE else f"{core:,} core, {fringe:,} fringe"
    return f"{counts}: {', '.join(named)}"
