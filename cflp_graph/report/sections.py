"""Lay out each dataset's results as a section of the report."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..figures.canvas import Canvas
from ..figures.networks import plot_core_fringe
from ..results import Prediction, Sweep, wording
from ..results.wording.basis import describe_basis
from ..scores.registry import registered
from .answers import Answer, about_fringe, about_predictions
from .chart import Chart, chart
from .commands import commands
from .contents import LEARNED_SCORE, SWEPT_SCORES, Contents
from .page import write_page

INFLUENTIAL_STEPS = 5
FEWEST_DECIMALS = 4


@dataclass(frozen=True, kw_only=True)
class Section:
    """What the template shows of one dataset."""

    name: str
    answers: list[Answer]
    basis: str
    landmarks: dict[str, object]
    """Its row in the comparison of several datasets."""
    unit: str
    """What one step of d adds."""
    picture: Canvas
    charts: list[Chart]
    influence: pd.DataFrame
    scores: pd.DataFrame
    too_large_for: tuple[str, ...]
    chance: float
    pnr_picture: Canvas
    pnr_verdict: str
    predictions: pd.DataFrame
    horizon: str
    commands: list[str]


def write_sections(datasets: Iterable[Contents], file: Path) -> Path:
    titles = {score.name: score.title for score in registered().values()}
    sections = [_section(contents, titles) for contents in datasets]
    comparison = pd.DataFrame([section.landmarks for section in sections])
    return write_page("report.html", file, sections=sections, comparison=comparison, titles=titles)


def _section(contents: Contents, titles: dict[str, str]) -> Section:
    (swept,) = contents.sweep.datasets
    metrics = contents.evaluation.to_frame()
    learned = metrics.set_index("score").loc[LEARNED_SCORE]
    unit = f"{contents.by} group" if contents.by else "outsider"
    return Section(
        name=contents.name,
        answers=[*about_fringe(swept, unit), about_predictions(learned)],
        basis=describe_basis(contents.name, swept.basis, swept.clock),
        landmarks=_landmarks(contents, learned["auc"], titles),
        unit=unit,
        picture=plot_core_fringe(contents.whole.matrix, contents.whole.core),
        charts=[chart(curve) for curve in swept.curves] if swept.basis.fringe else [],
        influence=_influence_table(contents.sweep, unit),
        scores=_score_table(metrics, titles),
        too_large_for=tuple(titles[name] for name in contents.too_large_for),
        chance=learned["chance_precision"],
        pnr_picture=contents.pnr.plot(),
        pnr_verdict=wording.pnr.verdict(contents.pnr),
        predictions=_prediction_table(contents.prediction),
        horizon=wording.prediction.horizon(contents.prediction),
        commands=commands(contents),
    )


def _landmarks(contents: Contents, learned_auc: float, titles: dict[str, str]) -> dict[str, object]:
    summary = contents.sweep.summary().iloc[0]
    return {
        "Dataset": contents.name,
        "Core": summary["core"],
        "Fringe": summary["fringe"],
        "No fringe": summary["accuracy_none"],
        "Recommended": summary["accuracy_recommended"],
        "All fringe": summary["accuracy_all"],
        titles[LEARNED_SCORE]: learned_auc,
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
            "Contacts in common": wording.prediction.reasons(rows),
        }
    )
