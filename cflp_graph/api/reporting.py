"""Run the analyses behind the report, and put their answer in plain sentences."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .. import limits
from ..errors import InputError
from ..figures.canvas import Canvas
from ..figures.hover import Chart, chart
from ..figures.networks import plot_core_fringe
from ..figures.page import write_page
from ..messages import plural, progress
from ..results import DatasetSweep, Sweep
from ..results.wording.basis import describe_basis
from ..results.wording.pnr import verdict as pnr_verdict
from ..results.wording.prediction import horizon, reasons

SCORE_NAMES = {
    "cn": "Common neighbours",
    "jaccard": "Jaccard",
    "ra": "Resource allocation",
    "aa": "Adamic–Adar",
    "auto": "Learned model",
}
SWEPT, PREDICTIONS = ("cn", "jaccard"), 15
REPLIES = {
    "the fringe helps": "Yes. Links between members are predicted better with the outsiders than without them.",
    "some fringe helps, the rest hurts": "Some of it does. The best-connected outsiders help, and the rest add noise.",
    "the fringe hurts": "No. Links between members are predicted better without the outsiders.",
    "no clear difference": "The data cannot tell: there is no clear difference with and without the outsiders.",
}


@dataclass(frozen=True)
class Section:
    name: str
    answer: list[tuple[str, str]]
    basis: str
    landmarks: dict[str, object]
    unit: str
    picture: Canvas
    charts: list[Chart]
    movers: pd.DataFrame
    scores: pd.DataFrame
    chance: float
    pnr_picture: Canvas
    pnr_verdict: str
    predictions: pd.DataFrame
    horizon: str
    commands: list[str]


def write_report(datasets: Sequence[Any], file: Path, by: str | None, seed: int) -> Path:
    limits.REPORT_DATASETS.check(len(datasets), "This report")
    if not datasets or not file.parent.is_dir() or file.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"A report needs a dataset, and a name ending in .html in a folder that exists, unlike {file}."
        )
    sections = []
    with progress("Writing the report", len(datasets)) as advance:
        for dataset in datasets:
            sections.append(_section(dataset, by, seed))
            advance(1)
    comparison = pd.DataFrame([section.landmarks for section in sections])
    return write_page("report.html", file, sections=sections, comparison=comparison, score_names=SCORE_NAMES)


def _section(dataset: Any, by: str | None, seed: int) -> Section:
    sweep = dataset.sweep(SWEPT, by=by, seed=seed)
    scores = dataset.evaluate(list(SCORE_NAMES), trials=1, seed=seed).to_frame()
    pnr, whole = dataset.pnr("jaccard", seed=seed), dataset.prefix()
    prediction = dataset.predict(PREDICTIONS, seed=seed, check=False)
    part, summary, learned = sweep.datasets[0], sweep.summary().iloc[0], scores.iloc[-1]
    unit, rows = f"{by} group" if by else "outsider", prediction.to_frame()
    trust = (
        f"In a trial on {plural(learned['test_links'], 'hidden link')}, {learned['precision']:.0%} of the learned "
        f"model's top {learned['test_links']:,} guesses were right, where chance gives "
        f"{100 * learned['chance_precision']:.2g}%."
    )
    columns = {"auc": "Accuracy", "auc_seen": "On seen pairs", "precision": "Precision"}
    name, options = shlex.quote(dataset.name), f" --seed {seed}" * (seed != 0)
    name, grouped = "-- " * name.startswith("-") + name, f" --by {shlex.quote(by)}" if by else ""
    commands = [
        ("sweep", f" --score {','.join(SWEPT)}{grouped}"),
        ("evaluate", f" --score {','.join(SCORE_NAMES)} --trials 1"),
        ("pnr", " --score jaccard"),
        ("predict", f" --top {PREDICTIONS}"),
        ("report", grouped),
    ]
    return Section(
        dataset.name,
        [*_answer(part, unit), ("How good are the predictions?", trust)],
        describe_basis(dataset.name, part.basis, part.dates),
        {
            **{"Dataset": dataset.name, "Core": part.basis.core, "Fringe": part.basis.fringe},
            **{"No fringe": summary["accuracy_none"], "Recommended": summary["accuracy_recommended"]},
            **{"All fringe": summary["accuracy_all"], "Learned model": learned["auc"]},
        },
        unit,
        plot_core_fringe(whole.matrix, whole.core),
        [chart(curve) for curve in part.curves if part.basis.fringe],
        _movers(sweep, unit),
        pd.DataFrame({"Score": scores["score"].map(SCORE_NAMES)}).join(scores[list(columns)].rename(columns=columns)),
        learned["chance_precision"],
        pnr.plot(),
        pnr_verdict(pnr),
        pd.DataFrame(
            {
                "Pair": rows["source"] + " and " + rows["target"],
                "Probability": ["–" if pd.isna(chance) else f"{chance:.0%}" for chance in rows["probability"]],
                "Contacts in common": reasons(rows),
            }
        ),
        horizon(prediction),
        [f"cflp {verb}{more}{options} {name}" for verb, more in commands],
    )


def _answer(part: DatasetSweep, unit: str) -> list[tuple[str, str]]:
    curve, links = part.curves[0], plural(part.basis.test_links, "hidden link")
    verdict, total = curve.verdict, int(curve.d[-1])
    if not total or verdict is None:
        return [("Does the fringe help?", "There is none to use: no outsider had a link to the core.")]
    d, accuracy, gain = verdict.recommended_d, verdict.accuracy, verdict.gains["all", "none"]
    keep = f"All {plural(total, unit)}: no smaller amount did clearly better on the earlier links."
    figures, subject = (f"{accuracy['none']:.3f} with no fringe and {accuracy['all']:.3f} with all of it", "all of it")
    if d < total:
        keep = f"The {d:,} best connected of the {plural(total, unit)}." if d else "None of it."
    if 0 < d < total:
        figures = figures.replace(" and", f", {accuracy['recommended']:.3f} with those, and")
        gain, subject = verdict.gains["recommended", "none"], "that amount"
    # The amount comes from the earlier links and the finding from the hidden ones, so they can disagree.
    if verdict.finding == "the fringe hurts" and d:
        keep = f"None of it, on this evidence, though the earlier links alone favoured {plural(d, unit)}."
    elif verdict.finding == "the fringe helps" and not d:
        keep = "All of it, on this evidence, though the earlier links alone favoured none."
    sure = f"With only {links}, not at all."
    if gain.margin < 1:
        sure = (
            f"It rests on {links}. With 95% confidence, {subject} changes the accuracy by between "
            f"{gain.low:+.3f} and {gain.high:+.3f}."
        )
    if verdict.seen_finding != verdict.finding:
        sure += f" Among members who already had a link, the finding differs: {verdict.seen_finding}."
    return [
        ("Does the fringe help?", REPLIES[verdict.finding]),
        ("How much to keep?", f"{keep} Counting contacts in common has an accuracy of {figures}."),
        ("How sure is that?", sure),
    ]


def _movers(sweep: Sweep, unit: str) -> pd.DataFrame:
    movers = sweep.influence(5).query("score == 'cn'")
    decimals = max([4, *(-math.floor(math.log10(abs(change))) for change in movers["change"])])
    changes = [f"{change:+.{decimals}f}" for change in movers["change"]]
    effects = ["helped" if change > 0 else "hurt" for change in movers["change"]]
    return pd.DataFrame(
        {unit.capitalize(): movers["added"], "Added at d": movers["d"], "Effect": effects, "Change": changes}
    )
