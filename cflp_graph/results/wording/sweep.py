"""A sweep in words: the answer, how it was tested, a table of landmarks, and an account of each curve."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from ...analysis.paired import Gain
from ...analysis.sweep import Curve, DatasetSweep, influential_steps
from ...analysis.verdict import Finding, Verdict
from ...messages import plural
from ..base import Block, Spelling, signed
from .forecast import describe_basis
from .fringe_advice import TECHNICAL, answer, change, latest, sureness

NAMED_STEPS = 3
SMALLEST_NAMED_CHANGE = 0.001
"""In accuracy, which is shown to three decimals."""
METHOD = (
    "The test hides some links between members, the test links, and trains on the rest. Accuracy is how often a test "
    "link scores above an unlinked pair. The fringe is added step by step, and d is the number of steps."
)
RECOMMENDED = "The recommended d was chosen in training, so its accuracy is what to expect."
HINDSIGHT = "The best d in hindsight saw the test links, and flatters."
SHAPES = {
    "flat": "the amount of fringe makes no difference",
    "none": "no fringe is best",
    "intermediate": "a part of the fringe is best, at d = {:,}",
    "enough": "a little fringe hurts, and enough of it helps, from d = {:,}",
    "saturates": "more fringe adds nothing from d = {:,}",
    "all": "all of the fringe is best",
}


def describe_sweep(datasets: Sequence[DatasetSweep], spell: Spelling) -> list[Block]:
    blocks: list[Block] = [answer(part, spell) for part in datasets]
    recommends = any(curve.verdict for part in datasets for curve in part.curves)
    blocks.append(f"{METHOD} {RECOMMENDED} {HINDSIGHT}" if recommends else f"{METHOD} {HINDSIGHT}")
    for part in datasets:
        if part.windows:
            blocks.extend([_describe_windows(part), _window_table(part)])
        else:
            blocks.append(describe_basis(part.name, part.basis, part.clock))
        blocks.append(pd.DataFrame([_landmarks(curve) for curve in part.curves]))
        blocks.extend(_account(curve, spell) for curve in part.curves if curve.d[-1])
    return blocks


def _describe_windows(part: DatasetSweep) -> str:
    basis = part.basis
    return (
        f"{part.name}: {plural(basis.test_links, 'test link')} in {plural(len(part.windows), 'window')}, "
        f"{basis.unseen_test_links:,} of them touching a node unseen in training. Core of {basis.core:,}. "
        "Each window is a period that is trained on its own past, and counts by its test links."
    )


def _window_table(part: DatasetSweep) -> pd.DataFrame:
    shortest = min(window.end - window.start for window in part.windows)
    return pd.DataFrame(
        {
            "window": window.number,
            "from": part.clock.show_briefly(window.start, shortest),
            "to": part.clock.show_briefly(window.end, shortest),
            "test links": window.basis.test_links,
            "fringe": window.basis.fringe,
        }
        for window in part.windows
    )


def _landmarks(curve: Curve) -> dict[str, Any]:
    row = {"score": curve.score, "order": curve.order, "no fringe": curve.accuracy[0], "all": curve.accuracy[-1]}
    if curve.verdict:
        amount = "each window's own d" if curve.windows else f"d = {curve.verdict.recommended_d:,}"
        row["recommended"] = f"{curve.verdict.accuracy['recommended']:.3f} at {amount}"
    row["best in hindsight"] = f"{curve.accuracy[curve.best]:.3f} at d = {curve.d[curve.best]:,}"
    if not curve.complete:
        row["best in hindsight"] += f", of {len(curve.d):,} tried"
    return row


def _account(curve: Curve, spell: Spelling) -> str:
    steps = int(curve.d[-1])
    lines = [_heading(curve)]
    if curve.verdict:
        lines.extend(_evidence(curve, curve.verdict, spell))
    if curve.windows:
        lines.extend(_by_window(curve))
    lines.extend(_hindsight(curve))
    if not curve.complete:
        lines.append(
            spell(
                f"Exact at {plural(len(curve.d), 'value')} of d out of {steps + 1:,}, too few to name what "
                "helped most; --steps sets how many."
            )
        )
    return "\n  ".join(lines)


def _heading(curve: Curve) -> str:
    name = f"{curve.score}, {curve.order}"
    if curve.trials > 1:
        name += f" (mean of {curve.trials} trials)"
    if curve.verdict:
        return f"{name}: {TECHNICAL.finding(curve.verdict.finding)}."
    return f"{name}:"


def _amounts(curve: Curve) -> list[str]:
    """What was recommended in each window, or on the one split."""
    amounts = []
    for own in curve.windows or [curve]:
        if own.verdict:
            d = own.verdict.recommended_d
            amounts.append({int(own.d[-1]): "all", 0: "none"}.get(d, f"{d:,}"))
    return amounts


def _by_window(curve: Curve) -> Iterator[str]:
    gains = ", ".join(signed(own.accuracy[-1] - own.accuracy[0]) for own in curve.windows)
    yield f"By window, all against none: {gains}"
    if curve.verdict:
        yield f"By window, recommended d: {'; '.join(_amounts(curve))}"


def _evidence(curve: Curve, verdict: Verdict, spell: Spelling) -> Iterator[str]:
    # A recommendation of none or all would only repeat that one contrast.
    contrasts = [("all", "none")] if set(_amounts(curve)) in ({"none"}, {"all"}) else list(verdict.gains)
    for one, other in contrasts:
        yield f"{one.capitalize()} against {other}: {_judged(verdict.gains[one, other])}"
        if verdict.seen_gains[one, other].sign != verdict.gains[one, other].sign:
            yield f"  Among members who already had a link: {_judged(verdict.seen_gains[one, other])}"
    if verdict.over_random:
        yield f"This order against random ones: {_judged(verdict.over_random)}"
    kept = verdict.advised_d(int(latest(curve).d[-1]))
    if kept != verdict.recommended_d:
        reason = "do not bear it out" if verdict.finding is Finding.UNCLEAR else "clearly overrule it"
        whose = "The latest window's training" if curve.windows else "Training"
        yield spell(
            f"Use --d {'all' if kept else 0}. {whose} recommended d = {verdict.recommended_d:,}, as --d auto "
            f"would, but the test links {reason}."
        )


def _judged(gain: Gain) -> str:
    if not gain.sign:
        return f"the data cannot tell, {change(gain)}"
    return f"{'better' if gain.sign > 0 else 'worse'}, {sureness(gain)}, {change(gain)}"


def _hindsight(curve: Curve) -> Iterator[str]:
    shape, shape_d = curve.shape
    caveat = "In hindsight"
    if curve.verdict and curve.verdict.finding is Finding.UNCLEAR:
        caveat += ", and perhaps by luck"
    yield f"{caveat}, {SHAPES[shape].format(shape_d)}."
    steps = influential_steps(curve, NAMED_STEPS)
    helped = [step for step in steps if step.change >= SMALLEST_NAMED_CHANGE]
    hurt = [step for step in steps if step.change <= -SMALLEST_NAMED_CHANGE]
    for verb, chosen in (("Helped", helped), ("Hurt", hurt)):
        if chosen:
            names = ", ".join(f"{step.added} ({signed(step.change)})" for step in chosen)
            yield f"{verb} most: {names}"
