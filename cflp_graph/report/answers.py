"""Whether the outsiders help, how sure that is, and what to do, in plain sentences."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..analysis.paired import Gain
from ..analysis.sweep import Curve
from ..analysis.verdict import NEGLIGIBLE, Finding, Verdict
from ..messages import plural
from ..results.base import signed
from .phrases import interval, sureness

REPLIES = {
    Finding.HELPS: "Yes. Ties between members are predicted better with the outsiders than without them.",
    Finding.SOME_HELPS: "Some do. The best-connected outsiders help, and the rest add noise.",
    Finding.HURTS: "No. Ties between members are predicted better without the outsiders.",
    Finding.UNCLEAR: "The data cannot tell.",
}
AMONG_THE_SEEN = {
    Finding.HELPS: "the outsiders help",
    Finding.SOME_HELPS: "only the best-connected outsiders help",
    Finding.HURTS: "the outsiders hurt",
    Finding.UNCLEAR: "the data cannot tell",
}


class Answer(NamedTuple):
    question: str
    reply: str


@dataclass(frozen=True)
class Advice:
    """What one curve says. Every figure that the page gives for its landmarks comes from here."""

    curve: Curve
    unit: str
    """What one step of d adds."""

    @property
    def verdict(self) -> Verdict:
        assert self.curve.verdict is not None
        return self.curve.verdict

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

    def answers(self) -> list[Answer]:
        return [
            Answer("Do they help?", REPLIES[self.verdict.finding]),
            Answer("What should you do?", self._action()),
            Answer("How sure is that?", self._certainty()),
        ]

    def accuracies(self) -> str:
        landmarks = sorted(self.landmarks.items())
        *others, last = (f"{accuracy:.3f} with {self.amount(d)}" for d, (accuracy, _) in landmarks)
        return f"The accuracy is {', '.join(others)} and {last}."

    def _action(self) -> str:
        action = f"Keep {self.amount(self.keep)}" if self.keep else "Leave the outsiders out"
        action += " when you count common neighbours"
        if self.verdict.finding is not Finding.UNCLEAR:
            return f"{action}."
        if self.keep == self.steps:
            return f"{action}. They did no clear harm, and dropping them may lose a real gain."
        return f"{action}. That did clearly better than keeping them all."

    def _certainty(self) -> str:
        hidden = plural(self.curve.test_links, "hidden tie")
        if np.isinf(self.gain.margin):
            return f"Not sure at all, with only {hidden}. Load more data, and look again."
        text = (
            f"{self._sureness()}. On {hidden}, adding {self.amount(self.judged)} changed the accuracy by "
            f"{signed(self.gain.mean)}. Allowing for luck, the true change is {interval(self.gain)} (the 95% interval)."
        )
        verdict = self.verdict
        if verdict.finding is Finding.UNCLEAR and not self._is_negligible:
            text += " More data would tell: four times as many ties would about halve that interval."
        if verdict.seen_finding != verdict.finding:
            text += f" Leaving out members who had no tie yet, {AMONG_THE_SEEN[verdict.seen_finding]}."
        return text

    @property
    def _is_negligible(self) -> bool:
        return max(-self.gain.low, self.gain.high) <= NEGLIGIBLE

    def _sureness(self) -> str:
        finding, gains = self.verdict.finding, self.verdict.gains
        if finding is Finding.UNCLEAR:
            if self._is_negligible:
                return "Fairly sure that any change is too small to matter"
            return "Not sure, since the change could be a gain or a loss"
        if finding is Finding.SOME_HELPS:
            harm = gains["recommended", "all"] if gains["recommended", "all"].sign > 0 else gains["all", "none"]
            helps = sureness(gains["recommended", "none"])
            return f"{helps} that some help, and {sureness(harm).lower()} that the rest add noise"
        if self.gain.sign:
            return sureness(self.gain)
        clear = gains["all", "none"] if gains["all", "none"].sign else gains["recommended", "none"]
        return f"{sureness(clear)} that they help, but not sure of the best number to keep"
