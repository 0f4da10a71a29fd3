"""A curve's landmarks, and its verdict as the answers to the report's questions."""

from dataclasses import dataclass

import numpy as np

from ..analysis.paired import Gain
from ..analysis.sweep import Curve
from ..analysis.verdict import Finding, Verdict
from ..messages import joined, plural
from ..results.base import signed
from ..results.wording.fringe_advice import EVERYDAY, NO_HARM, interval, needs_more_data


@dataclass(frozen=True)
class Advice:
    """What one curve says. Every figure that the page gives for its landmarks comes from here."""

    curve: Curve
    verdict: Verdict
    unit: str
    """What one step of d adds."""

    @property
    def steps(self) -> int:
        return int(self.curve.d[-1])

    @property
    def keep(self) -> int:
        return self.verdict.advised_d(self.steps)

    @property
    def landmarks(self) -> dict[int, tuple[float, Gain]]:
        """The accuracy and the gain with none, with all, and with the amount to keep."""
        names = {self.keep: "recommended"} | {0: "none", self.steps: "all"}
        gains = self.verdict.gains | {("none", "none"): Gain(0, 0)}
        return {d: (self.verdict.accuracy[name], gains[name, "none"]) for d, name in names.items()}

    @property
    def judged(self) -> int:
        """The amount whose gain stands for the outsiders': the one to keep or, if that is none, all."""
        return self.keep or self.steps

    @property
    def gain(self) -> Gain:
        return self.landmarks[self.judged][1]

    def amount(self, d: int) -> str:
        if d == 0:
            return "no outsiders"
        if d == self.steps:
            return "all the outsiders"
        return f"the {plural(d, f'best-connected {self.unit}')}"

    def finding(self) -> str:
        return f"{EVERYDAY.finding(self.verdict.finding).capitalize()}."

    def accuracies(self) -> str:
        landmarks = sorted(self.landmarks.items())
        accuracies = [f"{accuracy:.3f} with {self.amount(d)}" for d, (accuracy, _) in landmarks]
        return f"The accuracy is {joined(accuracies, 'and')}."

    def action(self) -> str:
        action = f"Keep {self.amount(self.keep)}" if self.keep else "Leave the outsiders out"
        action += " when you count common neighbours"
        if self.verdict.finding is not Finding.UNCLEAR:
            return f"{action}."
        if self.keep == self.steps:
            return f"{action}: {NO_HARM}."
        return f"{action}. That did clearly better than keeping them all."

    def certainty(self) -> str:
        hidden = plural(self.curve.test_links, "hidden tie")
        if np.isinf(self.gain.margin):
            return f"Not sure at all, with only {hidden}. Load more data, and look again."
        sentences = [
            f"{EVERYDAY.certainty(self.verdict, self.gain, self.curve.test_links).capitalize()}.",
            f"On {hidden}, adding {self.amount(self.judged)} changed the accuracy by {signed(self.gain.mean)}.",
            f"Allowing for luck, the true change is {interval(self.gain)} (the 95% interval).",
        ]
        if needs_more_data(self.verdict, self.gain):
            sentences.append("More data would tell: four times as many ties would about halve that interval.")
        return " ".join([*sentences, *EVERYDAY.exceptions(self.verdict)])
