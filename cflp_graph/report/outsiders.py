"""The outsiders: whether they help, which to keep, which dataset gains most, and the network's picture."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.paired import Gain
from ..analysis.sweep import influential_steps
from ..errors import CflpError
from ..figures.canvas import Canvas
from ..figures.networks import MOST_CORE, MOST_FRINGE, MOST_LINES, plot_core_fringe
from ..messages import joined, plural
from ..results.base import signed
from ..results.wording.fringe_advice import interval, sureness
from ..results.wording.sweep import SMALLEST_NAMED_CHANGE
from ..splits.splitters import FEWEST_LINKS
from .answers import Advice
from .cells import Cell
from .chart import accuracy_chart, gains_chart, value_table
from .contents import Contents

INFLUENTIAL_STEPS = 5
KEPT_PER_ROW = 5
"""The list of outsiders to keep may be this many times as long as a forecast, as its rows are short."""


def outsider_section(contents: Contents, titles: dict[str, str]) -> dict[str, Any] | str:
    """The section, or why the outsiders could not be tested."""
    study = contents.study
    if not contents.has_outsiders:
        return "It has no outsiders."
    if study is None:
        return (
            "The data cannot tell. The test is whether outsiders help to predict ties between members, which takes "
            f"{FEWEST_LINKS} such ties, and this data has {len(contents.snapshot.core_keys) or 'none'}. "
            "Keep all the outsiders, since nothing speaks against them."
        )
    if isinstance(study, CflpError):
        return f"The data cannot tell, so keep all the outsiders. {study.message}"
    unit = f"{contents.options.by} group" if contents.options.by else "outsider"
    curves = [curve for curve in study.curves if curve.d[-1]]
    advices = {titles[curve.score]: Advice(curve, curve.verdict, unit) for curve in curves if curve.verdict}
    if not advices:
        return (
            "The data cannot tell, since no outsider had a tie before the ties that were hidden for the test. "
            "Keep all the outsiders, and look again when there is more data."
        )
    advice = next(iter(advices.values()))
    kept = _kept(advice, contents)
    return {
        "advice": advice,
        "kept": kept,
        "kept_note": _kept_note(advice, len(kept)),
        "influence": _influence(advice, contents),
        "charts": [accuracy_chart(each, title) for title, each in advices.items()],
        "tables": {title: value_table(each) for title, each in advices.items()},
    }


def _kept(advice: Advice, contents: Contents) -> pd.DataFrame:
    """Outsiders are in the order of all the data, which is the one that `--d` follows from now on."""
    whole = contents.snapshot
    to_keep = whole.counts().fringe if advice.keep == advice.steps and not contents.options.by else advice.keep
    count = min(to_keep, KEPT_PER_ROW * contents.options.rows)
    columns: dict[str, object] = {"Rank": np.arange(count) + 1}
    if contents.options.by:
        assert advice.curve.added is not None
        columns[advice.unit.capitalize()] = advice.curve.added[:count]
    else:
        rows = slice(whole.core, whole.core + count)
        columns["Outsider"] = contents.named(whole.ids[rows].tolist())
        columns["Ties with members"] = whole.adjacency.degrees[rows]
    return pd.DataFrame(columns)


def _kept_note(advice: Advice, listed: int) -> str:
    if advice.keep == advice.steps:
        return f"Keep them all. These are the {listed:,} best connected."
    if listed == advice.keep:
        return "The best connected come first."
    return f"These are the first {listed:,} of the {advice.keep:,}, the best connected first."


def _influence(advice: Advice, contents: Contents) -> pd.DataFrame:
    steps = influential_steps(advice.curve, INFLUENTIAL_STEPS)
    steps = [step for step in steps if abs(step.change) >= SMALLEST_NAMED_CHANGE]
    added = [step.added for step in steps]
    return pd.DataFrame(
        {
            advice.unit.capitalize(): added if contents.options.by else contents.named(added),
            "Effect": ["helped" if step.change > 0 else "hurt" for step in steps],
            "Change in accuracy": [Cell(signed(step.change), step.change) for step in steps],
        }
    )


def compare(advices: Mapping[str, Advice]) -> dict[str, object] | None:
    """None unless there are two datasets whose outsiders were tested."""
    if len(advices) < 2:
        return None
    gains = {name: advice.gain for name, advice in advices.items()}
    reply, evidence = verdict(gains)
    rows = pd.DataFrame(
        {
            "Dataset": name,
            "Adding": advices[name].amount(advices[name].judged),
            "Change in accuracy": Cell(signed(gains[name].mean), gains[name].mean),
            "95% interval": interval(gains[name]),
        }
        for name in _ranked(gains)
    )
    return {"reply": reply, "evidence": evidence, "rows": rows, "chart": gains_chart(advices)}


def verdict(gains: Mapping[str, Gain]) -> tuple[str, str]:
    """The answer, and how sure it is. A dataset leads only if it is clearly ahead of each other one."""
    first, *others = _ranked(gains)
    leads = {name: _lead(gains[first], gains[name]) for name in others}
    rival = min(others, key=lambda name: leads[name].low)
    lead = leads[rival]
    figures = f"{first} is ahead of {rival} by {signed(lead.mean)} in accuracy"
    luck = f"Allowing for luck, the true difference is {interval(lead)} (the 95% interval)."
    if close := [name for name in others if leads[name].sign <= 0]:
        return (
            f"It is too close to call between {joined([first, *close], 'and')}.",
            f"{figures}, which could be luck. {luck} Follow each dataset’s own advice below.",
        )
    rest = others[0] if len(others) == 1 else "any other dataset"
    reply = f"{first} gains more from its outsiders than {rest}."
    if gains[first].sign <= 0:
        reply = f"{first} does better with its outsiders than {rest}, though it has no clear gain from them."
    return reply, f"{sureness(lead).capitalize()}. {figures}. {luck}"


def _ranked(gains: Mapping[str, Gain]) -> list[str]:
    return sorted(gains, key=lambda name: -gains[name].mean)


def _lead(one: Gain, other: Gain) -> Gain:
    """Different datasets have different hidden links, so their errors are taken to be independent."""
    return Gain(one.mean - other.mean, float(np.hypot(one.margin, other.margin)))


def network_picture(contents: Contents) -> tuple[Canvas, str]:
    """The picture and its caption, which does the legend's work in the page's own words."""
    info = contents.snapshot.counts()
    picture = plot_core_fringe(contents.snapshot.adjacency.matrix, info.core)
    picture.legends.clear()
    picture.set_layout_engine(None)  # which would draw it twice
    picture.subplots_adjust(0, 0, 1, 1)
    caption = "Members are green, and cluster with those they have ties with."
    if contents.has_outsiders:
        caption += " Outsiders are orange, and lie nearer the more ties they have."
    limits = []
    if info.core > MOST_CORE:
        limits.append(f"the {plural(MOST_CORE, 'best-connected member')}")
    if info.fringe > MOST_FRINGE:
        limits.append(f"up to {MOST_FRINGE:,} outsiders, drawn at random")
    if max(info.core_core, info.core_fringe) > MOST_LINES:
        limits.append(f"up to {MOST_LINES:,} ties of each colour")
    if limits:
        caption += f" This is a sample: {'; '.join(limits)}."
    return picture, caption
