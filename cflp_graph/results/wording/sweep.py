"""A sweep in words: a table of landmarks, and an account of each curve."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...analysis.sweep import Curve
from ...analysis.verdict import Finding, Verdict
from ...messages import plural
from ..base import Block, Spelling, summarise
from ..sweep import ORDER_FINDINGS, Sweep, influential_steps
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
        blocks.append(describe_basis(part.name, part.basis, part.clock))
        blocks.append(pd.DataFrame([_landmarks(curve) for curve in part.curves]))
        blocks.extend(_account(curve, spell) for curve in part.curves)
    return blocks


def _landmarks(curve: Curve) -> dict[str, Any]:
    row = {"score": curve.score, "order": curve.order, "no fringe": curve.accuracy[0], "all": curve.accuracy[-1]}
    if curve.verdict:
        row["recommended"] = _recommendation(curve.verdict, int(curve.d[-1]))
    row["best in hindsight"] = f"{curve.accuracy[curve.best]:.3f} at d = {curve.d[curve.best]:,}"
    if not curve.complete:
        row["best in hindsight"] += f", of {len(curve.d):,} steps"
    return row


def _recommendation(verdict: Verdict, steps: int) -> str:
    advised = verdict.advised_d(steps)
    if advised == verdict.recommended_d:
        return f"{verdict.accuracy['recommended']:.3f} at d = {advised:,}"
    return "all, by the verdict" if advised else "none, by the verdict"


def _account(curve: Curve, spell: Spelling) -> str:
    steps = int(curve.d[-1])
    lines = [_heading(curve)]
    if curve.verdict:
        lines.extend(_evidence(curve.verdict, steps, spell))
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


def _evidence(verdict: Verdict, steps: int, spell: Spelling) -> Iterator[str]:
    # A recommendation of none or all would only repeat that one contrast.
    contrasts = list(verdict.gains) if 0 < verdict.recommended_d < steps else [("all", "none")]
    for one, other in contrasts:
        yield f"{one} vs {other}: {verdict.gains[one, other]}; seen pairs {verdict.seen_gains[one, other]}"
    advised = verdict.advised_d(steps)
    if advised != verdict.recommended_d:
        yield spell(
            f"Use --d {advised}. The training links alone favoured d = {verdict.recommended_d:,}, as --d auto "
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
