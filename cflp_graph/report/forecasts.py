"""What will happen to each kind of pairs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..analysis.experiment import NothingToRankError
from ..analysis.prediction import Predictor
from ..data.addresses import ONLY_EXTERNAL
from ..errors import CflpError
from ..messages import plural
from ..results.prediction import NAMED_NEIGHBOURS
from ..splits.candidates import Choice
from ..splits.task import PairKind
from .cells import Cell, about, amounts, moment, shares
from .contents import Contents, Forecast, Team, for_team
from .records import HEADINGS, Record, tried

SHARE_FOR_REASONS = 0.12
"""Of the page's bytes, for one table."""
CANDIDATES = {
    PairKind.CORE: "pairs of members who have no tie yet",
    PairKind.FRINGE: "pairs of a member and a known outsider who have no tie yet",
    PairKind.EXISTING: "ties",
    PairKind.FADING: "ties that had a contact in each of the last two periods",
}
EVENTS = {PairKind.EXISTING: "have another contact", PairKind.FADING: "have no contact"}
NOTHING_TO_RANK = "A test needs some pairs to which it happened and some to which it did not, and there were not both."


@dataclass(frozen=True, kw_only=True)
class ForecastSection:
    heading: str
    figure: str = ""
    """The number to show large, which `outlook` goes on from."""
    outlook: str
    meaning: str = ""
    rows: dict[str, list[object]] | None = None
    records: tuple[Record, ...] = ()
    untried: str = ""


def forecast_sections(contents: Contents, team: Team | None) -> Iterator[ForecastSection]:
    for kind, forecast in contents.forecasts.items():
        if isinstance(forecast, CflpError):
            yield ForecastSection(heading=HEADINGS[kind], outlook=f"There is no forecast. {forecast.message}")
            continue
        choice = for_team(forecast.choice, team)
        if not forecast.parts:
            yield _section(HEADINGS[kind], forecast, choice, contents, team)
        for test, part in forecast.parts.items():
            colleagues = "colleagues" if kind.are_ties else "colleagues who are not members"
            who = "external people" if test == ONLY_EXTERNAL else colleagues
            narrowed = Choice(
                choice.allowed & part.allowed,
                None if choice.wanted is None else choice.wanted & part.allowed,
                max(choice.least_second, part.least_second),
            )
            heading = f"{HEADINGS[kind].removesuffix(' with outsiders')} with {who}"
            yield _section(heading, forecast, narrowed, contents, team)


def _section(
    heading: str, forecast: Forecast, choice: Choice, contents: Contents, team: Team | None
) -> ForecastSection:
    predictor = forecast.fit.predictor
    kind = predictor.task.pairs
    listed = forecast.fit.top(contents.options.rows, choice)
    count = len(listed.ranks)
    if not count:
        return ForecastSection(heading=heading, outlook=f"There are no {CANDIDATES[kind]}.")
    rows = predictor.rows(listed)
    figure, outlook = _outlook(rows, predictor)
    which = (
        f"the first {count:,} of the {listed.candidates:,}" if count < listed.candidates else f"all {count:,} of the"
    )
    section = ForecastSection(
        heading=heading,
        figure=figure,
        outlook=outlook,
        meaning=f"These are {which} {CANDIDATES[kind]}. {meaning(predictor, rows['probability'])}",
        rows=_table(rows, kind, contents, team),
    )
    if isinstance(forecast.trials, NothingToRankError):
        return replace(section, untried=NOTHING_TO_RANK)
    if isinstance(forecast.trials, CflpError):
        return replace(section, untried=forecast.trials.message)
    records = (tried(heading, trial, count, choice, contents) for trial in forecast.trials)
    return replace(section, records=tuple(record for record in records if record.listed))


def deadline(predictor: Predictor) -> str:
    """When the forecast ends, to follow a verb."""
    window, clock = predictor.task.window, predictor.snapshot.clock
    if window is None:
        return f"by the time that this kind has {plural(predictor.new_links or 0, 'more tie')}"
    if clock.has_calendar:
        return f"by {clock.show_briefly(window.end, window.length)}"
    return f"in the next {clock.show_length(window.length)}"


def _event(predictor: Predictor) -> str:
    return f"{EVENTS.get(predictor.task.pairs, 'form a tie')} {deadline(predictor)}"


def meaning(predictor: Predictor, probabilities: pd.Series) -> str:
    """Of a list's order and its probabilities."""
    order = "Those expected to lose the most contacts come first." if predictor.by_loss else "The likeliest come first."
    return f"{order} The probability is that the two {_event(predictor)}." if probabilities.notna().any() else order


def _outlook(rows: pd.DataFrame, predictor: Predictor) -> tuple[str, str]:
    listed = plural(len(rows), "tie" if predictor.task.pairs.are_ties else "pair")
    if predictor.by_loss:
        usual, expected = rows["usual"].sum(), rows["expected"].sum()
        contacts = f"contacts are expected on the {listed} listed {deadline(predictor)}"
        return f"About {about(expected)}", f"{contacts}, where {about(usual)} are usual."
    if rows["probability"].isna().any():
        return "", "The list is in order of likelihood, but there is too little to learn from to say how likely."
    expected = round(rows["probability"].sum())
    return f"About {expected:,}" if expected else "Perhaps none", f"of the {listed} listed should {_event(predictor)}."


def _table(rows: pd.DataFrame, kind: PairKind, contents: Contents, team: Team | None) -> dict[str, list[object]]:
    other = "Outsider" if kind is PairKind.FRINGE else "With"
    table: dict[str, list] = {"Member": contents.named(rows["source"]), other: contents.named(rows["target"])}  # type: ignore[type-arg]
    if kind.are_ties:
        table |= {"Usual": amounts(rows["usual"]), "Expected": amounts(rows["expected"])}
    if rows["probability"].notna().any():
        table["Probability"] = shares(rows["probability"])
    if kind.are_ties:
        window, clock = contents.window, contents.snapshot.clock
        assert window is not None
        times = map(clock.time_of_moment, rows["last_contact"])
        table["Last contact"] = [Cell(moment(time, window, clock), order=time) for time in times]
        table["Contacts ever"] = rows["contacts"].tolist()
    elif any(reasons := _reasons(rows, contents, team)):  # in two-mode data, no pair has one
        table["Common neighbours"] = _reason_cells(reasons, contents)
    return table


def _reasons(rows: pd.DataFrame, contents: Contents, team: Team | None) -> list[list[str]]:
    if team is None:
        return list(rows["via"])
    each = rows[["source", "target", "via"]].explode("via").dropna()
    shown = each[team.may_show(*(contents.numbers(each[column]) for column in each))]
    via = shown["via"].groupby(level=0).agg(list)
    return [via.get(row, []) for row in rows.index]


def _reason_cells(reasons: list[list[str]], contents: Contents) -> list[Cell]:
    """A download has them all, unless they would fill the page. Then it says how many each row lacks."""
    names = [[contents.names[id] for id in via] for via in reasons]
    size = sum(len(Markup.escape(name).encode()) + 2 for each in names for name in each)
    kept = min(SHARE_FOR_REASONS * contents.options.bytes / size, 1)
    cells = []
    for via, each in zip(reasons, names, strict=True):
        count = int(np.ceil(kept * len(via)))
        whole = "; ".join(each[:count] + [f"and {len(via) - count:,} more"] * (count < len(via)))
        shown = Markup(", ").join(contents.named(via[:NAMED_NEIGHBOURS]))
        if len(via) > NAMED_NEIGHBOURS:
            shown += f" and {len(via) - NAMED_NEIGHBOURS:,} more"
        cells.append(Cell(shown or "none", order=len(via), whole=whole))
    return cells
