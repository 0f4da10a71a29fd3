"""The teams and customers whose contact is changing, each with a small chart of its past and its forecast."""

from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..analysis.groups import GroupForecast, Groups
from ..analysis.outcomes import StoredList, outcome_of
from ..data.addresses import ADDRESS, CATEGORY, DOMAIN
from ..data.names import simplified
from ..data.snapshot import Snapshot
from ..errors import CflpError
from ..splits.candidates import Choice
from ..splits.task import PairKind
from ..workers import cached_property
from .cells import Cell, Name, about, amounts, moment
from .contents import Contents, Fit, Forecast, Team, for_team
from .records import Record, judged, period

TEAM_ATTRIBUTES = ("team", "dept", "department", "division", "unit")
SMALLEST_MEAN_TEAM = 3
WATCHED = 4
LEAST_CHANGE, LEAST_WEIGHT = 0.1, 2
"""To be watched, a row changes by this share, and by so many standard errors of a difference of counts."""
ROWS_OF_A_GROUP, MOST_HIDDEN_ROWS = 10, 400


def found_groups(snapshot: Snapshot) -> tuple[str, ...]:
    """The one attribute that plainly divides the members, and `domain`, as far as the nodes have them."""
    attributes = snapshot.attributes
    members = attributes[attributes.index < snapshot.core]
    dividing = [
        name
        for name, values in members.items()
        if not name.lower().startswith((ADDRESS, CATEGORY, DOMAIN))
        and 2 * values.count() >= snapshot.core
        and 2 <= values.dropna().map(str).nunique() <= values.count() / SMALLEST_MEAN_TEAM
    ]
    named = [name for known in TEAM_ATTRIBUTES for name in dividing if simplified(name) == known]
    in_words = [name for name in dividing if all(isinstance(value, str) for value in members[name].dropna())]
    teams = named[:1] or in_words * (len(in_words) == 1)
    return (*teams, *[DOMAIN] * (DOMAIN in attributes))


class _Sums:
    """One fit's pairs of groups, the weightiest change first. They are summed once for all the teams that can share."""

    def __init__(self, fit: Fit, choice: Choice, contents: Contents) -> None:
        self._fit, self._choice, self._contents = fit, choice, contents
        self._groups = Groups.of(fit.predictor.snapshot, contents.options.group)

    def rows(self, team: Team | None) -> pd.DataFrame:
        if team is None:
            return self._whole
        own = self._fit.own(for_team(self._choice, team))
        assert own.wanted is not None
        of_node = self._groups.of_node
        inside, outside = np.unique(of_node[own.wanted]), of_node[own.allowed & ~own.wanted]
        if (own.wanted & ~own.allowed).any() or np.isin(outside, inside[inside >= 0]).any():
            return self._summed(for_team(self._choice, team))  # the team is not made of whole groups
        names = self._groups.names[inside[inside >= 0]]
        return self._whole[self._whole["source"].isin(names) | self._whole["target"].isin(names)]

    @cached_property
    def _whole(self) -> pd.DataFrame:
        return self._summed(self._choice)

    def _summed(self, choice: Choice) -> pd.DataFrame:
        predictor, contents = self._fit.predictor, self._contents
        forecast = GroupForecast(predictor, self._groups, self._fit.own(choice))
        rows, past = forecast.rows(forecast.count)
        rows["past"] = list(past.to_numpy())
        rows["change"] = rows["expected"] - rows["usual"]
        # A change counts as far as the last period already shows it. A return to an old burst's level is no news.
        latest = (past.iloc[:, -1] - rows["usual"]) * np.sign(rows["change"])
        rows["weight"] = np.minimum(rows["change"].abs(), latest) / np.sqrt(rows["expected"] + rows["usual"])
        if self._fit.hits is not None and (window := predictor.task.window):
            group, (start, until) = contents.options.group, (window.start, window.end)
            stored = StoredList(rows=rows, pairs=PairKind.FADING, group=group, start=start, until=until)
            rows = rows.join(outcome_of(stored, contents.snapshot, choice).by_row.reindex(columns=["contacts", "hit"]))
        return rows.sort_values("weight", ascending=False, kind="stable")


class GroupForecasts:
    def __init__(self, contents: Contents, forecast: Forecast) -> None:
        self._contents = contents
        self.groups = Groups.of(contents.snapshot, contents.options.group)
        self._next = _Sums(forecast.fit, forecast.choice, contents)
        self._trial = None if isinstance(forecast.trials, CflpError) else forecast.trials[-1]
        self._last = self._trial and _Sums(self._trial, forecast.choice, contents)

    def section(self, team: Team | None) -> dict[str, Any] | None:
        """`count` is of all the pairs of groups. `more_rows` are out of sight, for the groups' own views."""
        rows, most = self._next.rows(team), self._contents.options.rows
        if rows.empty:
            return None
        shown = rows.head(most)
        ends = rows[["source", "target"]].stack().droplevel(1)
        ends = ends[~ends.reset_index().duplicated().to_numpy()]
        of_members = self.groups.names[: self.groups.of_node[: self._contents.snapshot.core].max() + 1]
        teams = sorted(ends[ends.isin(of_members)].unique()[:most])
        others = [name for name in ends[ends.index.isin(shown.index)].unique() if name not in teams]
        of_views = ends[ends.isin([*teams, *others]) & (ends.groupby(ends.to_numpy()).cumcount() < ROWS_OF_A_GROUP)]
        more = rows[most:][rows.index[most:].isin(of_views.index)].head(
            MOST_HIDDEN_ROWS // self._contents.options.datasets
        )
        matters = (shown["weight"] >= LEAST_WEIGHT) & (shown["change"].abs() >= LEAST_CHANGE * shown["usual"])
        if len(of_members) == 1:  # contact within the whole organisation is no team's and no customer's
            matters &= shown["source"] != shown["target"]
        return {
            "watched": [self._card(row, team) for row in shown[matters].head(WATCHED).itertuples()],
            "rows": self._table(shown),
            "count": len(rows),
            "more_rows": self._table(more),
            "teams": teams,
            "others": others,
            "record": self._record(team, len(shown)),
        }

    def _record(self, team: Team | None, count: int) -> Record | None:
        if not self._trial or not self._last or not (window := self._trial.predictor.task.window):
            return None
        rows = self._last.rows(team).head(count).dropna(subset="hit")
        when = period(window.start, window.end, self._contents)
        return None if rows.empty else judged(rows, PairKind.FADING, when, by_group=True)

    def _card(self, row: pd.Series, team: Team | None) -> dict[str, object]:
        window, ids = self._contents.window, self._contents.snapshot.ids
        assert window is not None
        quiet = {ids[each.member] for each in self._contents.quiet_members(team)} if row.change < 0 else set()
        return {
            "ends": [Name(name) for name in dict.fromkeys([row.source, row.target])],
            "quiet": self._contents.named([end for tie in row.ties[:1] for end in tie if end in quiet]),
            "falls": row.change < 0,
            "change": f"{abs(row.change) / row.usual:.0%}",
            "figures": [f"{value:,.0f}" for value in (row.expected, row.low, row.high, row.usual)],
            "chart": _chart(row),
            "since": moment(window.start - len(row.past) * window.length, window, self._contents.snapshot.clock),
        }

    def _table(self, rows: pd.DataFrame) -> dict[str, list[object]]:
        return {
            "Group": [Name(name) for name in rows["source"]],
            "With": [Name(name) for name in rows["target"]],
            "Past and forecast": [
                Cell(_chart(row), order=round(row.change, 1), whole="; ".join(f"{count:.0f}" for count in row.past))
                for row in rows.itertuples()
            ],
            "Usual": [*amounts(rows["usual"])],
            "Expected": [*amounts(rows["expected"])],
            "Range": [Cell(f"{row.low:,.0f} to {row.high:,.0f}", order=row.low) for row in rows.itertuples()],
            "Ties behind it": [self._ties(ties) for ties in rows["ties"]],
        }

    def _ties(self, ties: list[tuple[str, str]]) -> Cell:
        pairs = [self._contents.named(tie) for tie in ties]
        first = Markup(" and ").join(pairs[0]) + f" (+{len(pairs) - 1})" * (len(pairs) > 1) if pairs else "–"
        return Cell(first, whole="; ".join(f"{one.text} and {other.text}" for one, other in pairs))


def _chart(row: pd.Series) -> Markup:
    """A bar for each past period, and then the forecast's with its range. It starts at zero."""
    scale = 40 / max(*row.past, row.high, 1)
    last = 10 * len(row.past) + 5
    bars = "".join(f"M{10 * place + 5} 41v-{scale * count + 0.5:.1f}" for place, count in enumerate(row.past))
    return Markup(
        f'<svg class="bars {"falls" if row.change < 0 else "rises"}" viewBox="0 0 {last + 5} 41" '
        f'preserveAspectRatio="none" role="img" aria-label="{", ".join(map(about, row.past))}, '
        f'then about {about(row.expected)}"><path d="{bars}"/><path d="M{last} 41v-{scale * row.expected + 0.5:.1f}"/>'
        f'<path d="M{last} {41 - scale * row.low:.1f}V{41 - scale * row.high:.1f}"/></svg>'
    )
