"""How earlier lists did against what they expected: those that were stored, and those made again from the past."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..analysis.outcomes import Status
from ..data.arrays import is_among, key_pairs, pair_keys
from ..data.filters import Filter
from ..results.check import CheckedRun
from ..scores.auto import AUTO
from ..splits.candidates import Choice
from ..splits.task import PairKind
from .cells import about, amounts, moment
from .contents import Contents, Fit, Team

HEADINGS = {
    PairKind.CORE: "New ties between members",
    PairKind.FRINGE: "New ties with outsiders",
    PairKind.FADING: "Fading ties",
    PairKind.EXISTING: "Ties that will go on",
}
GROUPS = "Teams and customers"
HAPPENED = {PairKind.EXISTING: "went on", PairKind.FADING: "had no contact"}
SHARE_WITHIN_RANGE = 0.8
RUNS_OF_A_LIST, MOST_RUNS = 6, 40


@dataclass(frozen=True, kw_only=True)
class Record:
    heading: str
    period: str
    listed: int
    hits: int
    happened: str
    """What the hits did."""
    expected: float = np.nan
    guessing: float = np.nan
    """The hits of as many rows drawn at random."""
    contacts: float = np.nan
    expected_contacts: float = np.nan
    stored: str = ""
    """When, and how it differs from the page's own list."""
    is_like_the_page: bool = True

    @property
    def outcome(self) -> str:
        text = f"{self.hits:,} of {self.listed:,} {self.happened}"
        if pd.notna(self.expected):
            return f"{text}, where it expected {about(self.expected)}"
        if pd.notna(self.contacts):
            total, expected = about(self.contacts), about(self.expected_contacts)
            return f"{text}; the {self.listed:,} had {total} contacts, where it expected {expected}"
        return text


def period(start: float | None, end: float | None, contents: Contents) -> str:
    if contents.window is None or start is None:
        return ""
    first = moment(start, contents.window, contents.snapshot.clock)
    return f"from {first}" if end is None else f"{first} to {moment(end, contents.window, contents.snapshot.clock)}"


def tried(heading: str, trial: Fit, count: int, choice: Choice, contents: Contents) -> Record:
    """The list of this length and choice, as it would have been."""
    assert trial.hits is not None
    predictor, listed = trial.predictor, trial.top(count, choice)
    window = predictor.task.window
    keys = pair_keys(trial.numbers[listed.sources], trial.numbers[listed.targets])
    record = Record(
        heading=heading,
        period=period(window.start, window.end, contents) if window else "on ties hidden at random",
        listed=len(keys),
        hits=int(is_among(keys, trial.hits).sum()),
        happened="fell"
        if predictor.by_loss
        else HAPPENED.get(predictor.task.pairs, "formed" if window else "were found"),
        expected=np.nan if predictor.by_loss else predictor.probabilities(predictor.scores_of(listed)).sum(),
        guessing=choice.keeps(*key_pairs(trial.hits)).sum() * len(keys) / max(listed.candidates, 1),
    )
    if trial.contacts is None:
        return record
    links = np.searchsorted(predictor.snapshot.links.keys, pair_keys(listed.sources, listed.targets))
    return replace(
        record, contacts=trial.contacts[links].sum(), expected_contacts=predictor.volumes.expected[links].sum()
    )


def judged(rows: pd.DataFrame, kind: PairKind, period: str, *, by_group: bool) -> Record:
    """From a list's rows, each with its outcome."""
    has_contacts = kind.are_ties and "expected" in rows
    return Record(
        heading=GROUPS if by_group and kind.are_ties else HEADINGS[kind] + ", by group" * by_group,
        period=period,
        listed=len(rows),
        hits=int(rows["hit"].eq(True).sum()),
        happened="were within their range" if by_group else HAPPENED.get(kind, "formed"),
        expected=SHARE_WITHIN_RANGE * len(rows) if by_group else rows["probability"].sum(skipna=False),
        contacts=rows["contacts"].sum() if has_contacts else np.nan,
        expected_contacts=rows["expected"].sum() if has_contacts else np.nan,
    )


def stored_records(contents: Contents, team: Team | None) -> list[Record]:
    """The latest few of each list, with those whose period is over first."""
    records: list[Record] = []
    counts: Counter[tuple[object, ...]] = Counter()
    runs = sorted(contents.check.runs, key=lambda run: (run.outcome.status is not Status.OPEN, run.made), reverse=True)
    for run in runs:
        same = (run.pairs, run.group, run.owner, run.scope, run.per_node, run.outcome.status)
        if counts[same] < RUNS_OF_A_LIST and len(records) < MOST_RUNS and (record := _stored(run, contents, team)):
            counts[same] += 1
            records.append(record)
    return records


def _stored(run: CheckedRun, contents: Contents, team: Team | None) -> Record | None:
    """A team's page has the team's own runs, and its rows of those for everyone."""
    outcome = run.outcome
    is_open = outcome.status is Status.OPEN
    if outcome.by_row.empty or run.undecided or (run.group and is_open):
        return None
    rows = run.stored.rows.drop(columns="contacts", errors="ignore").join(outcome.by_row, how="inner")
    whose = run.scope or run.owner
    is_own = whose is None if team is None else whose is not None and _is_same(whose, team.test)
    is_whole = team is None or is_own
    if team is not None and not is_own:
        if run.scope or run.group:
            return None
        is_in = team.nodes[contents.numbers(rows["source"])]
        rows = rows[is_in if run.owner else is_in | team.nodes[contents.numbers(rows["target"])]]
    if rows.empty:
        return None
    when = period(run.stored.start, outcome.until, contents)
    record = judged(rows, PairKind(run.pairs), when, by_group=bool(run.group))
    return replace(
        record,
        happened=f"{record.happened} so far" if is_open else record.happened,
        guessing=outcome.chance * len(rows) if is_whole else np.nan,
        stored=", ".join(_particulars(run, contents, is_whole)),
        is_like_the_page=is_own and not (run.per_node or run.is_filtered or contents.options.only),
    )


def _is_same(scope: str, test: str) -> bool:
    if "=" not in scope or "=" not in test:
        return scope == test
    return Filter.parse(scope.lower(), "--for") == Filter.parse(test.lower(), "--for")


def _particulars(run: CheckedRun, contents: Contents, is_whole: bool) -> Iterator[str]:
    yield f"{run.made:%Y-%m-%d %H:%M}"
    if whose := run.scope or run.owner:
        yield f"for {contents.names.get(whose, whose)}"
    if run.per_node:
        yield "for each member"
    if run.is_filtered:
        yield "filtered"
    if not is_whole:
        yield "this page’s rows of it"
    if run.score != AUTO.name:
        yield f"by another method ({run.score})"


def record_table(records: Sequence[Record]) -> dict[str, Sequence[object]]:
    table: dict[str, Sequence[object]] = {"List": [each.heading for each in records]}
    if any(each.stored for each in records):
        table["Stored"] = [each.stored for each in records]
    if any(each.period for each in records):
        table["Period"] = [each.period for each in records]
    table["What happened"] = [f"{each.hits:,} of {each.listed:,} {each.happened}" for each in records]
    figures = {
        "Expected": [each.expected for each in records],
        "By guessing": [each.guessing for each in records],
        "Contacts": [each.contacts for each in records],
        "Contacts expected": [each.expected_contacts for each in records],
    }
    return table | {heading: amounts(values) for heading, values in figures.items() if pd.notna(values).any()}
