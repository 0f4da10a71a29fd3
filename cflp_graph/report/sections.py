"""Lay out each dataset's results as a section of the report, with the commands that repeat its figures."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..data.addresses import NOT_EXTERNAL, ONLY_EXTERNAL
from ..errors import CflpError
from ..figures.canvas import Canvas
from ..messages import plural
from ..results import Evaluation, Prediction
from ..scores.registry import registered
from .comparison import compare
from .contents import LEARNED_SCORE, PNR_SCORE, SWEPT_SCORES, Contents, Forecast, Study
from .forecasts import ForecastSection, forecast_sections
from .members import Members
from .outsiders import OutsiderSection, network_picture, outsider_section
from .page import write_page
from .phrases import deadline, share


@dataclass(frozen=True, kw_only=True)
class MethodSection:
    hidden: str
    """Which ties were hidden for the test."""
    scores: pd.DataFrame
    too_large_for: tuple[str, ...]
    guessing: str
    pnr_picture: Canvas
    pnr_reranks: bool


@dataclass(frozen=True, kw_only=True)
class Section:
    """What the template shows of one dataset."""

    name: str
    title: str
    members_count: int
    outsiders_count: int
    period: str
    forecasts: list[ForecastSection]
    members: Members | None
    outsiders: OutsiderSection | None
    untested: str
    """Why there is no section on the outsiders."""
    picture: Canvas
    caption: str
    dpi: int
    methods: MethodSection | None
    commands: list[str]


def write_sections(datasets: Iterable[Contents], file: Path) -> Path:
    titles = {score.name: score.title for score in registered().values()}
    sections = [_section(contents, titles) for contents in datasets]
    comparison = compare({section.name: section.outsiders.advice for section in sections if section.outsiders})
    return write_page("report.html", file, sections=sections, comparison=comparison)


def _section(contents: Contents, titles: dict[str, str]) -> Section:
    info = contents.info
    predictions = [each.prediction for each in contents.forecasts.values() if isinstance(each, Forecast)]
    until = deadline(predictions[0]) if predictions else None
    outsiders = outsider_section(contents, titles)
    picture, caption = network_picture(contents)
    return Section(
        name=info.name,
        title=f"What will happen in {info.name} {until}" if until else f"The likeliest new ties in {info.name}",
        members_count=info.core,
        outsiders_count=info.fringe if contents.has_outsiders else 0,
        period=_period(predictions[0]) if predictions else "",
        forecasts=forecast_sections(contents),
        members=contents.members,
        outsiders=None if isinstance(outsiders, str) else outsiders,
        untested=outsiders if isinstance(outsiders, str) else "",
        picture=picture,
        caption=caption,
        dpi=contents.budget.dpi,
        methods=_methods(contents.study, titles) if isinstance(contents.study, Study) else None,
        commands=commands(contents),
    )


def _period(prediction: Prediction) -> str:
    window, clock = prediction.window, prediction.clock
    if window is None:
        return "The data has no times, so a new tie may also be one that exists and was not recorded."
    text = f"The forecast is for a period of {clock.show_length(window.length)} from the end of the data"
    if clock.has_calendar:
        text += f", {clock.show_briefly(window.start, window.length)}"
    if stray := prediction.framing.stray_contacts:
        text += f" (setting aside {plural(stray, 'stray later contact')})"
    return f"{text}."


def _methods(study: Study, titles: dict[str, str]) -> MethodSection:
    metrics = study.evaluation.to_frame()
    scores = pd.DataFrame(
        {
            "Score": metrics["score"].map(titles),
            "Accuracy": metrics["auc"],
            "Picks right": metrics["precision"].map(share),
        }
    )
    picture = study.pnr.plot()
    picture.axes[0].set_title("")  # the page has the name, in the reader's own fonts
    return MethodSection(
        hidden=_hidden(study.evaluation),
        scores=scores,
        too_large_for=tuple(titles[name] for name in study.too_large_for),
        guessing=share(metrics["chance_precision"].iloc[0]),
        pnr_picture=picture,
        pnr_reranks=study.pnr.calibration.reranks,
    )


def _hidden(evaluation: Evaluation) -> str:
    part = evaluation.parts[0]
    basis, clock = part.basis, part.clock
    ties = f"{plural(basis.test_links, 'tie')} between members"
    if basis.cutoff is None:
        return f"{ties}, drawn at random in each of {plural(int(part.rows['trials'].max()), 'trial')},"
    if clock.has_calendar:
        return f"the newest {ties}, from {clock.show(basis.cutoff).partition(' ')[0]} on,"
    return f"the newest {ties}"


def commands(contents: Contents) -> list[str]:
    by = [] if contents.by is None else ["--by", contents.by]
    horizon = [] if contents.horizon is None else ["--horizon", contents.horizon]
    study = contents.study if isinstance(contents.study, Study) else None
    lines = []
    for kind, forecast in contents.forecasts.items():
        if isinstance(forecast, CflpError):
            continue
        task = ["--pairs", kind, *horizon]
        for only in (["--only", ONLY_EXTERNAL], ["--only", NOT_EXTERNAL]) if kind in contents.external else ([],):
            lines.append(["predict", *task, *only, "--top", str(contents.budget.rows)])
        is_the_study = study is not None and forecast.past is study.evaluation
        if isinstance(forecast.past, Evaluation) and not is_the_study:
            lines.append(["evaluate", *task, "--score", LEARNED_SCORE, *_splits(forecast.past)])
    if study:
        if study.sweep:
            lines.append(["sweep", "--score", ",".join(SWEPT_SCORES), *by])
        lines.append(["evaluate", "--score", ",".join(study.evaluation.to_frame()["score"])])
        lines.append(["pnr", "--score", PNR_SCORE])
    lines.append(["report", *by, *horizon])
    if contents.seed:
        lines = [[*line, "--seed", str(contents.seed)] for line in lines]
    if contents.check.runs:
        lines.insert(-1, ["check"])
    if contents.as_of is not None:
        lines = [[*line, "--as-of", contents.as_of] for line in lines if line[0] in ("predict", "check", "report")]
    name = contents.info.name
    ending = ["--", name] if name.startswith("-") else [name]
    return [shlex.join(["cflp", *line, *ending]) for line in lines]


def _splits(past: Evaluation) -> list[str]:
    (part,) = past.parts
    if part.basis.end is None:
        return ["--trials", "1"]
    return ["--windows", str(len(part.splits) + part.windows_left_out)]
