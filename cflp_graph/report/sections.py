"""Lay out each dataset's results as a section of the report."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..errors import CflpError
from ..figures.canvas import Canvas
from ..figures.networks import plot_core_fringe
from ..results import Prediction, Sweep, wording
from ..results.wording.basis import describe_basis
from ..scores.registry import registered
from ..splits.task import PairKind
from .answers import Answer, about_fringe, about_predictions
from .chart import Chart, chart
from .commands import commands
from .contents import LEARNED_SCORE, SWEPT_SCORES, Contents, FringeStudy
from .page import write_page

INFLUENTIAL_STEPS = 5
FEWEST_DECIMALS = 4


HEADINGS = {
    PairKind.CORE: "New ties between members",
    PairKind.FRINGE: "New ties with outsiders",
    PairKind.EXISTING: "Ties that will go on",
    PairKind.FADING: "Ties that are fading",
}


@dataclass(frozen=True, kw_only=True)
class Forecast:
    heading: str
    text: str
    rows: pd.DataFrame | None = None


@dataclass(frozen=True, kw_only=True)
class StudySection:
    answers: list[Answer]
    basis: str
    unit: str
    """What one step of d adds."""
    charts: list[Chart]
    influence: pd.DataFrame
    scores: pd.DataFrame
    too_large_for: tuple[str, ...]
    chance: float
    pnr_picture: Canvas
    pnr_verdict: str


@dataclass(frozen=True, kw_only=True)
class Section:
    """What the template shows of one dataset."""

    name: str
    forecasts: list[Forecast]
    picture: Canvas
    study: StudySection | None
    landmarks: dict[str, object]
    """Its row in the comparison of several datasets."""
    commands: list[str]


def write_sections(datasets: Iterable[Contents], file: Path) -> Path:
    titles = {score.name: score.title for score in registered().values()}
    sections = [_section(contents, titles) for contents in datasets]
    comparison = pd.DataFrame([section.landmarks for section in sections])
    return write_page("report.html", file, sections=sections, comparison=comparison, titles=titles)


def _section(contents: Contents, titles: dict[str, str]) -> Section:
    study = contents.study
    return Section(
        name=contents.name,
        forecasts=[_forecast(kind, result) for kind, result in contents.forecasts.items()],
        picture=plot_core_fringe(contents.whole.matrix, contents.whole.core),
        study=_study(contents, study, titles) if study else None,
        landmarks={"Dataset": contents.name} | (_landmarks(study, titles) if study else {}),
        commands=commands(contents),
    )


def _forecast(kind: PairKind, result: Prediction | CflpError) -> Forecast:
    if isinstance(result, CflpError):
        return Forecast(heading=HEADINGS[kind], text=result.message)
    text = f"{wording.prediction.horizon(result)} {wording.prediction.trust(result)}"
    return Forecast(heading=HEADINGS[kind], text=text, rows=_prediction_table(result))


def _study(contents: Contents, study: FringeStudy, titles: dict[str, str]) -> StudySection:
    (swept,) = study.sweep.datasets
    metrics = study.evaluation.to_frame()
    learned = metrics.set_index("score").loc[LEARNED_SCORE]
    unit = f"{contents.by} group" if contents.by else "outsider"
    return StudySection(
        answers=[*about_fringe(swept, unit), about_predictions(learned)],
        basis=describe_basis(contents.name, swept.basis, swept.clock),
        unit=unit,
        charts=[chart(curve) for curve in swept.curves] if swept.basis.fringe else [],
        influence=_influence_table(study.sweep, unit),
        scores=_score_table(metrics, titles),
        too_large_for=tuple(titles[name] for name in study.too_large_for),
        chance=learned["chance_precision"],
        pnr_picture=study.pnr.plot(),
        pnr_verdict=wording.pnr.verdict(study.pnr),
    )


def _landmarks(study: FringeStudy, titles: dict[str, str]) -> dict[str, object]:
    summary = study.sweep.summary().iloc[0]
    return {
        "Core": summary["core"],
        "Fringe": summary["fringe"],
        "No fringe": summary["accuracy_none"],
        "Recommended": summary["accuracy_recommended"],
        "All fringe": summary["accuracy_all"],
        titles[LEARNED_SCORE]: study.evaluation.to_frame().set_index("score").loc[LEARNED_SCORE, "auc"],
    }


def _influence_table(sweep: Sweep, unit: str) -> pd.DataFrame:
    steps = sweep.influence(INFLUENTIAL_STEPS)
    steps = steps[steps["score"] == SWEPT_SCORES[0]]
    first_digits = [-math.floor(math.log10(abs(change))) for change in steps["change"]]
    decimals = max([FEWEST_DECIMALS, *first_digits])
    return pd.DataFrame(
        {
            unit.capitalize(): steps["added"],
            "Added at d": steps["d"],
            "Effect": ["helped" if change > 0 else "hurt" for change in steps["change"]],
            "Change": [f"{change:+.{decimals}f}" for change in steps["change"]],
        }
    )


def _score_table(metrics: pd.DataFrame, titles: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Score": metrics["score"].map(titles),
            "Accuracy": metrics["auc"],
            "On seen pairs": metrics["auc_seen"],
            "Precision": metrics["precision"],
        }
    )


def _prediction_table(prediction: Prediction) -> pd.DataFrame:
    rows = prediction.rows
    return pd.DataFrame(
        {
            "Pair": rows["source"] + " and " + rows["target"],
            "Probability": ["–" if pd.isna(chance) else f"{chance:.0%}" for chance in rows["probability"]],
            "Contacts in common": wording.prediction.reasons(rows, prediction.pairs),
        }
    )
