"""The verdict on the fringe, for the sweep and the report: whether it helps, how much to keep, and how sure that is."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...analysis.paired import Gain
from ...analysis.sweep import Curve, DatasetSweep
from ...analysis.verdict import NEGLIGIBLE, Finding, Verdict
from ...messages import plural
from ...store.orderings import built_in
from ..base import Spelling, signed

FIRST_NAMED = 3
WINDOWS_OF_ALL_TESTED_LINKS = 3
"""By default, more windows than this only share out the same links."""
VERY_SURE = 2
"""A gain of this many margins is about four standard errors from zero."""
NO_HARM = "no harm was shown, and dropping them may lose a real gain"


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """A verdict's sentences, in the papers' terms or in everyday ones."""

    fringe: str
    helps: str
    hurts: str
    link: str

    def finding(self, finding: Finding) -> str:
        return {
            Finding.HELPS: f"{self.fringe} {self.helps}",
            Finding.SOME_HELPS: f"some of {self.fringe} {self.helps}, and the rest {self.hurts}",
            Finding.HURTS: f"{self.fringe} {self.hurts}",
            Finding.UNCLEAR: f"the data cannot tell whether {self.fringe} {self.helps}",
        }[finding]

    def certainty(self, verdict: Verdict, gain: Gain, test_links: int) -> str:
        """How sure the finding is. `gain` is the one that the reader is shown."""
        gains = verdict.gains
        if needs_more_data(verdict, gain):
            return f"not sure, since with {plural(test_links, self.link)} to test on, the difference may be luck"
        if verdict.finding is Finding.UNCLEAR:
            return "fairly sure that any difference is too small to matter"
        if verdict.finding is Finding.SOME_HELPS:
            harm = gains["recommended", "all"] if gains["recommended", "all"].sign > 0 else gains["all", "none"]
            some = f"{sureness(gains['recommended', 'none'])} that some {self.helps}"
            return f"{some}, and {sureness(harm)} that the rest {self.hurts}"
        if gain.sign:
            return sureness(gain)
        clear = gains[_judged_amount(verdict), "none"]
        return f"{sureness(clear)} that {self.finding(verdict.finding)}, but not sure of the best number to keep"

    def exceptions(self, verdict: Verdict) -> Iterator[str]:
        if verdict.seen_finding != verdict.finding:
            yield f"Among members who already had a {self.link}, {self.finding(verdict.seen_finding)}."


TECHNICAL = Vocabulary(fringe="the fringe", helps="helps", hurts="hurts", link="link")
EVERYDAY = Vocabulary(fringe="the outsiders", helps="help", hurts="hurt", link="tie")


def latest(curve: Curve) -> Curve:
    """The curve whose fringe is most like today's."""
    return curve.windows[-1] if curve.windows else curve


def sureness(gain: Gain) -> str:
    if not gain.sign:
        return "not sure"
    return "very sure" if abs(gain.mean) >= VERY_SURE * gain.margin else "fairly sure"


def needs_more_data(verdict: Verdict, gain: Gain) -> bool:
    """The finding is unclear, and the gain could be large enough to matter."""
    return verdict.finding is Finding.UNCLEAR and max(-gain.low, gain.high) > NEGLIGIBLE


def answer(part: DatasetSweep, spell: Spelling) -> str:
    """From the first curve."""
    curve = part.curves[0]
    if not curve.d[-1]:
        return f"{part.name}: there is no fringe to add. No outsider had a link to the core before the test."
    if curve.verdict is None:
        return f"{part.name}: these are the curves alone, since no verdict was asked for."
    verdict = curve.verdict
    heading = (
        f"{part.name}: {TECHNICAL.finding(verdict.finding)}. "
        "(The fringe is the outsiders, seen only through their links to the core's members.)"
    )
    lines = [heading, *_keep(part, curve, verdict, spell), *_how_sure(curve, verdict)]
    if needs_more_data(verdict, verdict.gains["all", "none"]):
        lines.append(f"To find out: {spell(_more_evidence(part))}")
    if any(other.verdict and other.verdict.finding != verdict.finding for other in part.curves):
        lines.append(f"That is for the score {curve.score} in the order {curve.order}. Others below find otherwise.")
    return "\n  ".join(lines)


def _keep(part: DatasetSweep, curve: Curve, verdict: Verdict, spell: Spelling) -> Iterator[str]:
    now = latest(curve)
    steps = int(now.d[-1])
    d = verdict.advised_d(steps)
    # The sweep counts only those seen in training, and all or none is advice about the later ones too.
    whole = plural(steps, "outsider") if part.by is None else f"{plural(steps, 'group')} of outsiders by {part.by}"
    whole += " seen in training"
    if d == steps and verdict.finding is Finding.UNCLEAR:
        yield f"Keep: all the outsiders. That is the safe choice: {NO_HARM}."
    elif d == steps:
        yield "Keep: all the outsiders, as every command does by default."
    elif d == 0:
        yield f"Keep: none of the outsiders. {spell('Use --d 0.')}"
    elif now.added is None:
        yield f"Keep: {d:,} of the {whole}, in the order {curve.order}. {spell(f'Use --d {d}.')}"
    else:
        names = ", ".join(map(str, now.added[: min(d, FIRST_NAMED)]))
        more = f" and {d - FIRST_NAMED:,} more" if d > FIRST_NAMED else ""
        yield f"Keep: the first {d:,} of the {whole}, in the order {curve.order}: {names}{more}."
        yield f"To export the first {d:,}, ordered on all the data: {_export_command(part, curve, d)}"


def _export_command(part: DatasetSweep, curve: Curve, d: int) -> str:
    options = ["--d", str(d)]
    if curve.order != "most-connected":
        is_file = curve.order not in built_in()
        options += ["--order", f"{curve.order.removesuffix('.cypher')}.cypher" if is_file else curve.order]
    if part.by is not None:
        options += ["--by", part.by]
    if part.name.startswith("-"):
        return shlex.join(["cflp", "export", *options, "--", part.name, "kept.csv"])
    return shlex.join(["cflp", "export", part.name, "kept.csv", *options])


def _judged_amount(verdict: Verdict) -> str:
    """The amount of fringe on whose gain the finding rests."""
    only_a_part_helps = verdict.finding is Finding.HELPS and verdict.gains["all", "none"].sign <= 0
    return "recommended" if only_a_part_helps or verdict.finding is Finding.SOME_HELPS else "all"


def _how_sure(curve: Curve, verdict: Verdict) -> Iterator[str]:
    amount = _judged_amount(verdict)
    gain = verdict.gains[amount, "none"]
    fringe = "all of it" if amount == "all" else "the outsiders chosen"
    yield f"How sure: {TECHNICAL.certainty(verdict, gain, curve.test_links)}."
    yield (
        f"Accuracy of {curve.score} (guessing gets 0.5, the best is 1): {verdict.accuracy['none']:.3f} with no fringe "
        f"and {verdict.accuracy[amount]:.3f} with {fringe}, {change(gain)}."
    )
    yield from TECHNICAL.exceptions(verdict)


def interval(gain: Gain) -> str:
    return f"{signed(gain.low)} to {signed(gain.high)}"


def change(gain: Gain) -> str:
    if np.isinf(gain.margin):
        return "too few links for an interval"
    return f"{signed(gain.mean)} (95% interval {interval(gain)})"


def _more_evidence(part: DatasetSweep) -> str:
    basis = part.basis
    if part.windows and basis.end is not None:
        return "give more --windows, or sweep again when the record is longer. More links narrow the interval."
    if len(part.windows) >= WINDOWS_OF_ALL_TESTED_LINKS:
        return "sweep again when the record is longer. More links narrow the interval, and more windows add none."
    if basis.split == "given":
        return "give more links in --test. More links narrow the interval."
    if basis.split == "random":
        return "give a larger --test-fraction. More links narrow the interval, and more trials do not."
    return "give --windows 6, which tests on six periods in turn. More links narrow the interval."
