"""The questions at the head of a report, answered in plain sentences."""

from typing import NamedTuple

import pandas as pd

from ..analysis.verdict import Finding, Verdict
from ..messages import plural
from ..results import DatasetSweep

REPLIES = {
    Finding.HELPS: "Yes. Links between members are predicted better with the outsiders than without them.",
    Finding.SOME_HELPS: "Some of it does. The best-connected outsiders help, and the rest add noise.",
    Finding.HURTS: "No. Links between members are predicted better without the outsiders.",
    Finding.UNCLEAR: "The data cannot tell: there is no clear difference with and without the outsiders.",
}


class Answer(NamedTuple):
    question: str
    reply: str


def about_fringe(swept: DatasetSweep, unit: str) -> list[Answer]:
    """From the first curve. `unit` is what one step of d adds."""
    curve = swept.curves[0]
    verdict = curve.verdict
    steps = int(curve.d[-1])
    if not steps or verdict is None:
        return [Answer("Does the fringe help?", "There is none to use: no outsider had a link to the core.")]
    return [
        Answer("Does the fringe help?", REPLIES[verdict.finding]),
        Answer("How much to keep?", f"{_amount(verdict, steps, unit)} {_accuracies(verdict, steps)}"),
        Answer("How sure is that?", _certainty(verdict, steps, swept.basis.test_links)),
    ]


def about_predictions(learned: pd.Series) -> Answer:
    """From the learned model's row of an evaluation."""
    links = learned["test_links"]
    return Answer(
        "How good are the predictions?",
        f"In a trial on {plural(links, 'hidden link')}, {learned['precision']:.0%} of the learned model's "
        f"top {links:,} guesses were right, where chance gives {100 * learned['chance_precision']:.2g}%.",
    )


def _amount(verdict: Verdict, steps: int, unit: str) -> str:
    d = verdict.recommended_d
    advised = verdict.advised_d(steps)
    # The amount comes from the earlier links and the finding from the hidden ones, so they can disagree.
    if advised < d:
        return f"None of it, on this evidence, though the earlier links alone favoured {plural(d, unit)}."
    if advised > d:
        return "All of it, on this evidence, though the earlier links alone favoured none."
    if d == 0:
        return "None of it."
    if d < steps:
        return f"The {d:,} best connected of the {plural(steps, unit)}."
    return f"All {plural(steps, unit)}: no smaller amount did clearly better on the earlier links."


def _accuracies(verdict: Verdict, steps: int) -> str:
    accuracy = verdict.accuracy
    text = f"Counting contacts in common has an accuracy of {accuracy['none']:.3f} with no fringe"
    if 0 < verdict.recommended_d < steps:
        text += f", {accuracy['recommended']:.3f} with those,"
    return f"{text} and {accuracy['all']:.3f} with all of it."


def _certainty(verdict: Verdict, steps: int, test_links: int) -> str:
    links = plural(test_links, "hidden link")
    if 0 < verdict.recommended_d < steps:
        subject = "that amount"
        gain = verdict.gains["recommended", "none"]
    else:
        subject = "all of it"
        gain = verdict.gains["all", "none"]
    if gain.margin < 1:
        text = (
            f"It rests on {links}. With 95% confidence, {subject} changes the accuracy by between "
            f"{gain.low:+.3f} and {gain.high:+.3f}."
        )
    else:
        text = f"With only {links}, not at all."
    if verdict.seen_finding != verdict.finding:
        text += f" Among members who already had a link, the finding differs: {verdict.seen_finding}."
    return text
