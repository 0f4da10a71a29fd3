"""Which of several datasets gains most from its outsiders."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..analysis.paired import Gain
from ..messages import joined
from ..results.base import signed
from ..results.wording.fringe_advice import interval, sureness
from .answers import Advice
from .cells import Cell
from .chart import Chart, gains_chart


@dataclass(frozen=True, kw_only=True)
class Comparison:
    reply: str
    evidence: str
    rows: pd.DataFrame
    chart: Chart


def compare(advices: Mapping[str, Advice]) -> Comparison | None:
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
    return Comparison(reply=reply, evidence=evidence, rows=rows, chart=gains_chart(advices))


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
