"""A sweep in words: a table of landmarks, and an account of each curve."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...analysis.sweep import Curve
from ...analysis.verdict import Finding, Verdict
from ...messages import plural
from ..base import Block, Spelling, summarise
from ..sweep import ORDER_FINDINGS, DatasetSweep, Sweep, influential_steps
from .basis import describe_basis

NAMED_STEPS = 3
SHAPES = {
    "flat": "the curve is flat",
    "none": "no fringe is best",
    "intermediate": "an intermediate amount is best, at d = {:,}",
    "enough": "a little fringe hurts, and enough of it helps, from d = {:,}",
    "saturates": "it saturates from d = {:,}",
    "all": "all of the fringe is best",
}


@summarise.register
def _summary(result: Sweep, spell: Spelling) -> list[Block]:
    blocks: list[Block] = []
    for part in result.datasets:
        if part.windows:
            blocks.extend([_describe_windows(part), _window_table(part)])
        else:
            blocks.append(describe_basis(part.name, part.basis, part.clock))
        blocks.append(pd.DataFrame([_landmarks(curve) for curve in part.curves]))
        blocks.extend(_account(curve, spell) for curve in part.curves)
    return blocks


def _describe_windows(part: DatasetSweep) -> str:
    basis = part.basis
    return (
        f"{part.name}: {plural(basis.test_links, 'test link')} in {plural(len(part.windows), 'window')}, "
        f"{basis.unseen_test_links:,} of them touching a node unseen in training. Core of {basis.core:,}. "
        "Each window is trained on its own past, and counts by its test links."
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
        row["recommended"] = _recommendation(curve, curve.verdict)
    row["best in hindsight"] = f"{curve.accuracy[curve.best]:.3f} at d = {curve.d[curve.best]:,}"
    if not curve.complete:
        row["best in hindsight"] += f", of {len(curve.d):,} steps"
    return row


def _recommendation(curve: Curve, verdict: Verdict) -> str:
    advised = verdict.advised_d(int(curve.d[-1]))
    if advised != verdict.recommended_d:
        return "all, by the verdict" if advised else "none, by the verdict"
    amount = "each window's own d" if curve.windows else f"d = {advised:,}"
    return f"{verdict.accuracy['recommended']:.3f} at {amount}"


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
        return f"{name}: {curve.verdict.finding}."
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
    gains = ", ".join(f"{own.accuracy[-1] - own.accuracy[0]:+.3f}" for own in curve.windows)
    yield f"By window, all vs none: {gains}"
    if curve.verdict:
        yield f"By window, recommended d: {'; '.join(_amounts(curve))}"


def _evidence(curve: Curve, verdict: Verdict, spell: Spelling) -> Iterator[str]:
    steps = int(curve.d[-1])
    # A recommendation of none or all would only repeat that one contrast.
    contrasts = [("all", "none")] if set(_amounts(curve)) in ({"none"}, {"all"}) else list(verdict.gains)
    for one, other in contrasts:
        yield f"{one} vs {other}: {verdict.gains[one, other]}; seen pairs {verdict.seen_gains[one, other]}"
    advised = verdict.advised_d(steps)
    if advised != verdict.recommended_d:
        whose = "The latest window's" if curve.windows else "The"
        yield spell(
            f"Use --d {advised}. {whose} training links alone favoured d = {verdict.recommended_d:,}, as --d auto "
            "would, but the test links clearly overrule them."
        )
    if verdict.seen_finding != verdict.finding:
        yield f"On seen pairs alone: {verdict.seen_finding}."
    if lead := verdict.over_random:
        yield f"This order vs random ones: {ORDER_FINDINGS[lead.sign]}, {lead}"


def _hindsight(curve: Curve) -> Iterator[str]:
    shape, shape_d = curve.shape
    caveat = "in hindsight"
    if curve.verdict and curve.verdict.finding == Finding.UNCLEAR:
        caveat += " and perhaps by luck"
    yield f"Shape, {caveat}: {SHAPES[shape].format(shape_d)}."
    steps = influential_steps(curve, NAMED_STEPS)
    helped = [step for step in steps if step.change > 0]
    hurt = [step for step in steps if step.change < 0]
    for verb, chosen in (("Helped", helped), ("Hurt", hurt)):
        if chosen:
            names = ", ".join(f"{step.added} ({step.change:+.2g})" for step in chosen)
            yield f"{verb} most: {names}"
