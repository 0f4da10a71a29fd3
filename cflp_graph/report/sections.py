"""Lay out a dataset's results as a section of a page, with the commands that repeat its figures."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..data.clock import Clock
from ..messages import plural
from ..results.wording.forecast import shortfall
from ..scores.registry import registered
from ..splits.task import PairKind
from .answers import Advice
from .cells import moment, share, shares
from .contents import PNR_SCORE, SWEPT_SCORES, Contents, Study, Team
from .forecasts import deadline, forecast_sections
from .groups import GroupForecasts
from .members import MemberLists, Members
from .outsiders import compare, network_picture, outsider_section
from .page import rendered, write_page
from .records import Record, record_table, stored_records


@dataclass(frozen=True, kw_only=True)
class Section:
    name: str
    title: str
    html: str
    members: Members
    advice: Advice | str
    """On the outsiders, or why there is none."""


def write_sections(sections: Iterable[Section], file: Path) -> Path:
    sections = list(sections)
    comparison = compare({each.name: each.advice for each in sections if isinstance(each.advice, Advice)})
    return write_page("report.html", file, sections=sections, comparison=comparison)


class Layout:
    """What the pages of one dataset share."""

    def __init__(self, contents: Contents, teams: list[Team]) -> None:
        self._contents = contents
        fading = contents.fitted.get(PairKind.FADING)
        self._groups = GroupForecasts(contents, fading) if fading and contents.options.group else None
        wanted = np.any([team.nodes for team in teams], axis=0) if teams else None
        self._lists = MemberLists(contents, self._groups.groups if self._groups else None, wanted)

    def section(self, team: Team | None, number: int = 1) -> Section:
        """A team's has no study and no picture, since those are made of everyone's pairs."""
        contents, snapshot = self._contents, self._contents.snapshot
        titles = {score.name: score.title for score in registered().values()}
        groups = self._groups.section(team) if self._groups else None
        forecasts = list(forecast_sections(contents, team))
        tried = [groups["record"]] if groups and groups["record"] else []
        tried += [record for forecast in forecasts for record in forecast.records]
        stored = stored_records(contents, team)
        outsiders = "" if team else outsider_section(contents, titles)
        place = contents.name if team is None else f"{team.name}, in {contents.name},"
        until = deadline(next(iter(contents.fitted.values())).fit.predictor)
        title = f"What will happen {'to' if team else 'in'} {place} {until}"
        title = title if contents.window else f"The likeliest new ties {'for' if team else 'in'} {place.rstrip(',')}"
        html = rendered(
            "section.html",
            id=f"dataset-{number}",
            contents=contents,
            team=team,
            title=title,
            dates=_dates(contents),
            core=snapshot.core if team is None else int(team.nodes[: snapshot.core].sum()),
            fringe=0 if team else snapshot.counts().fringe,
            warnings=list(_warnings(contents)),
            quiet=_quiet(contents, team),
            groups=groups,
            forecasts=forecasts,
            latest=_latest(tried, stored),
            tried=tried and record_table(tried),
            stored=stored and record_table(stored),
            outsiders=outsiders,
            picture=None if team else network_picture(contents),
            methods=_methods(contents.study, titles, snapshot.clock) if isinstance(contents.study, Study) else None,
            commands=commands(contents, team),
        )
        room = contents.options.bytes - len(html.encode())
        return Section(
            name=contents.name,
            title=title,
            html=html,
            members=self._lists.pack(team, groups["teams"] + groups["others"] if groups else [], room),
            advice=outsiders if isinstance(outsiders, str) else outsiders["advice"],
        )


def _dates(contents: Contents) -> list[str]:
    """The forecast's start and end, where there is a calendar."""
    window, clock = contents.window, contents.snapshot.clock
    return [moment(time, window, clock) for time in (window.start, window.end)] if window and clock.has_calendar else []


def _warnings(contents: Contents) -> Iterator[str]:
    """What is amiss in the part of the record that says what is usual."""
    if contents.window is None:
        return
    health, clock = contents.snapshot.health, contents.snapshot.clock
    for stretch in reversed(health.stretches):
        if stretch is health.thin_end and health.is_whole:
            yield f"{shortfall(stretch, clock)}. That is taken for a real fall. If records are missing, it is not."
        elif stretch is health.thin_end:
            yield f"{shortfall(stretch, clock)}. Records may be missing, so the forecasts rest on older ones."
        elif stretch.is_gap and stretch.end > contents.window.two_before[0]:
            yield f"{shortfall(stretch, clock)}. Records may be missing, and the forecasts pass over that time."


def _quiet(contents: Contents, team: Team | None) -> dict[str, list[object]] | None:
    window, snapshot = contents.window, contents.snapshot
    if window is None:
        return None
    quiet = contents.quiet_members(team)
    return {
        "Member": [*contents.named([snapshot.ids[each.member] for each in quiet])],
        "Quiet since": [moment(each.since, window, snapshot.clock) for each in quiet],
        "Contacts since": [each.contacts for each in quiet],
        "Usual in that time": [round(each.usual) for each in quiet],
    }


def _latest(tried: list[Record], stored: list[Record]) -> dict[str, list[Record]]:
    """Each list's last result, by its period. One that was really stored takes the place of one made again."""
    latest = {record.heading: record for record in tried}
    latest |= {record.heading: record for record in reversed(stored) if record.is_like_the_page}
    by_period: dict[str, list[Record]] = {}
    for record in latest.values():
        by_period.setdefault(record.period, []).append(record)
    return by_period


def _methods(study: Study, titles: dict[str, str], clock: Clock) -> dict[str, object]:
    metrics = study.metrics
    names, accuracies, precisions = metrics["score"].map(titles), metrics["auc"], shares(metrics["precision"])
    picture = study.pnr.plot()
    picture.axes[0].set_title("")  # the page has the name, in the reader's own fonts
    for axes in picture.axes:
        axes.minorticks_off()  # they take most of the time to draw
    return {
        "hidden": _hidden(study, clock),
        "scores": {"Score": names, "Accuracy": accuracies, "Picks right": precisions},
        "too_large_for": [titles[name] for name in study.too_large_for],
        "guessing": share(metrics["chance_precision"].iloc[0]),
        "pnr_picture": picture,
        "pnr_reranks": study.pnr.calibration.reranks,
    }


def _hidden(study: Study, clock: Clock) -> str:
    """Which ties were hidden for the test."""
    basis = study.basis
    ties = f"{plural(basis.test_links, 'tie')} between members"
    if basis.cutoff is None:
        return f"{ties}, drawn at random in each of {plural(int(study.metrics['trials'].iloc[0]), 'trial')},"
    if clock.has_calendar:
        return f"the newest {ties}, from {clock.show(basis.cutoff).partition(' ')[0]} on,"
    return f"the newest {ties}"


def commands(contents: Contents, team: Team | None) -> list[str]:
    options = contents.options
    by, horizon = _option("--by", options.by), _option("--horizon", options.horizon)
    chosen = _option("--for", team and team.test) + [word for test in options.only for word in ("--only", test)]
    group = _option("--group", ",".join(options.group) or None)
    lines = []
    for kind, forecast in contents.fitted.items():
        task = ["--pairs", kind, *horizon, *chosen, "--top", str(options.rows)]
        lines += [["predict", *task, *_option("--only", test)] for test in forecast.parts or [None]]
        if group and kind is PairKind.FADING:
            lines += [["predict", "--pairs", each, *task[2:], *group] for each in (kind, PairKind.EXISTING)]
    if isinstance(study := contents.study, Study):
        if study.curves:
            lines.append(["sweep", "--score", ",".join(SWEPT_SCORES), *by])
        lines.append(["evaluate", "--score", ",".join(study.metrics["score"])])
        lines.append(["pnr", "--score", PNR_SCORE])
    lines.append(["report", *by, *horizon, *chosen, *group])
    lines = [[*line, *_option("--seed", options.seed or None)] for line in lines]
    lines[-1:-1] = [["health"]] * (contents.window is not None) + [["check"]] * bool(contents.check.runs)
    if options.as_of is not None:
        lines = [
            [*line, "--as-of", str(options.as_of)] for line in lines if line[0] not in ("sweep", "evaluate", "pnr")
        ]
    ending = ["--", contents.name] if contents.name.startswith("-") else [contents.name]
    return [shlex.join(["cflp", *line, *ending]) for line in lines]


def _option(name: str, value: object) -> list[str]:
    return [] if value is None else [name, str(value)]
