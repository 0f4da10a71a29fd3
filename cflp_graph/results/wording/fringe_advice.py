"""A sweep's answer: whether the fringe helps, how much of it to keep, and how sure that is."""

import shlex
from collections.abc import Iterator

import numpy as np

from ...analysis.paired import Gain
from ...analysis.sweep import Curve
from ...analysis.verdict import NEGLIGIBLE, Finding, Verdict
from ...messages import plural
from ...store.orderings import built_in
from ..base import Spelling, signed
from ..sweep import DatasetSweep

FIRST_NAMED = 3
WINDOWS_OF_ALL_TESTED_LINKS = 3
"""By default, more windows than this only share out the same links."""
VERY_SURE = 2
"""A gain of this many margins is about four standard errors from zero."""
FINDINGS = {
    Finding.HELPS: "the fringe helps",
    Finding.SOME_HELPS: "some of the fringe helps, and the rest hurts",
    Finding.HURTS: "the fringe hurts",
    Finding.UNCLEAR: "the data cannot tell whether the fringe helps",
}


def latest(curve: Curve) -> Curve:
    """The curve whose fringe is most like today's."""
    return curve.windows[-1] if curve.windows else curve


def sureness(gain: Gain) -> str:
    """Of a gain whose interval excludes zero."""
    return "very sure" if abs(gain.mean) >= VERY_SURE * gain.margin else "fairly sure"


def answer(part: DatasetSweep, spell: Spelling) -> str:
    """From the first curve."""
    curve = part.curves[0]
    if not curve.d[-1]:
        return f"{part.name}: there is no fringe to add. No outsider had a link to the core before the test."
    if curve.verdict is None:
        return f"{part.name}: these are the curves alone, since no verdict was asked for."
    verdict = curve.verdict
    heading = (
        f"{part.name}: {FINDINGS[verdict.finding]}. "
        "(The fringe is the outsiders, seen only through their links to the core's members.)"
    )
    lines = [heading, *_keep(part, curve, verdict, spell), *_how_sure(curve, verdict)]
    if verdict.finding is Finding.UNCLEAR and not _is_negligible(verdict.gains["all", "none"]):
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
        yield (
            "Keep: all the outsiders. That is the safe choice: "
            "no harm was shown, and dropping them may lose a real gain."
        )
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


def _how_sure(curve: Curve, verdict: Verdict) -> Iterator[str]:
    gains = verdict.gains
    amount = "all"
    if verdict.finding is Finding.UNCLEAR:
        words = _why_unclear(gains["all", "none"], curve.test_links)
    elif verdict.finding is Finding.HURTS:
        words = sureness(gains["all", "none"])
    elif verdict.finding is Finding.SOME_HELPS:
        amount = "recommended"
        harm = gains["recommended", "all"] if gains["recommended", "all"].sign > 0 else gains["all", "none"]
        words = f"{sureness(gains['recommended', 'none'])} that some helps, and {sureness(harm)} that the rest hurts"
    else:
        amount = "all" if gains["all", "none"].sign > 0 else "recommended"
        words = sureness(gains[amount, "none"])
    fringe = "all of it" if amount == "all" else "the outsiders chosen"
    yield f"How sure: {words}."
    yield (
        f"Accuracy of {curve.score} (guessing gets 0.5, the best is 1): {verdict.accuracy['none']:.3f} with no fringe "
        f"and {verdict.accuracy[amount]:.3f} with {fringe}, {change(gains[amount, 'none'])}."
    )
    if verdict.seen_finding != verdict.finding:
        yield f"Among members who already had a link, {FINDINGS[verdict.seen_finding]}."


def change(gain: Gain) -> str:
    if np.isinf(gain.margin):
        return "too few links for an interval"
    return f"{signed(gain.mean)} (95% interval {signed(gain.low)} to {signed(gain.high)})"


def _is_negligible(gain: Gain) -> bool:
    return max(-gain.low, gain.high) <= NEGLIGIBLE


def _why_unclear(gain: Gain, test_links: int) -> str:
    if _is_negligible(gain):
        return "fairly sure that any difference is too small to matter"
    return f"not sure, since with {plural(test_links, 'link')} to test on, the difference may be luck"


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
