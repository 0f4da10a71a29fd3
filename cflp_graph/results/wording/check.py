"""A check in words: each run's figures, and what they can be compared with."""

import math

import pandas as pd

from ...analysis.outcomes import Status
from ...messages import plural
from ..base import Block, Spelling, for_python, summarise
from ..check import Check, CheckedRun
from .forecast import shortfall, thin_end
from .prediction import SHOWN_ROWS

PART_OF_A_HORIZON = (
    "While a horizon is open, compare precision with chance, which covers the same time. Expected is for the whole "
    "horizon, and hits do not come evenly, so no share of it is due yet."
)


@summarise.register
def _summary(result: Check, spell: Spelling) -> list[Block]:
    if not result.runs:
        return [f"Dataset {result.dataset!r} has no stored prediction. " + spell("Give --write to predict.")]
    frame = result.to_frame()
    table = frame.loc[:, "run":"chance_precision"].join(frame.loc[:, "expected_contacts":].dropna(axis=1, how="all"))
    table["made"] = [f"{run.made:%Y-%m-%d %H:%M}" for run in result.runs]
    table["until"] = [_until(run) for run in result.runs]
    table["elapsed"] = [_share_passed(run.outcome.elapsed) for run in result.runs]
    blocks: list[Block] = [table]
    if result.end is not None:
        blocks.append(f"The record ends {'on' if result.clock.per_second else 'at'} {result.clock.show(result.end)}.")
    blocks.append("\n".join(f"{run.run} ({_title(run)}): {_account(run, result, spell)}" for run in result.runs))
    if any(run.outcome.status is Status.OPEN and not (run.undecided or run.group) for run in result.runs):
        blocks.append(PART_OF_A_HORIZON)
    if result.shows_rows and len(rows := result.rows()):
        blocks.append(rows.head(SHOWN_ROWS).drop(columns="run").dropna(axis=1, how="all"))
        if len(rows) > SHOWN_ROWS:
            place = "`rows()`" if spell is for_python else "--rows --format csv"
            blocks.append(f"{len(rows) - SHOWN_ROWS:,} more rows are in {place}.")
    return blocks


def _until(run: CheckedRun) -> str | None:
    until = run.outcome.until
    if until is None or run.start is None:
        return None if run.new_links is None else plural(run.new_links, "new link")
    return run.clock.show_briefly(until, until - run.start)


def _share_passed(elapsed: float) -> str | None:
    """Rounded down, so that an open horizon is never shown as over."""
    return None if pd.isna(elapsed) else f"{math.floor(round(100 * elapsed, 9))}%"


def _title(run: CheckedRun) -> str:
    kind = f"{run.pairs} {'ties' if run.pairs in ('existing', 'fading') else 'pairs'}"
    if run.group:
        kind += f" summed over {','.join(run.group)}"
    if run.per_node:
        return f"{kind} for each node, by {run.score}"
    whose = run.scope or run.owner
    return f"{kind} by {run.score}" if whose is None else f"{kind} for {whose}, by {run.score}"


def _account(run: CheckedRun, check: Check, spell: Spelling) -> str:
    status = run.outcome.status
    if status is Status.NO_ROWS:
        return "No rows are stored for it."
    if status is Status.WAITING:
        if check.as_of is not None:
            return spell("Nothing of its horizon is recorded before --as-of.")
        return "No later data has been loaded yet."
    if status is Status.NOT_COVERED:
        return (
            _gap(run, spell) or "The dataset lacks its horizon, or the history that places it, so it cannot be judged."
        )
    if not run.judged:
        return _left_out(run)
    sentences = [] if run.group else [_silence(run) if run.undecided else _hits(run), _basis(run)]
    return " ".join(filter(None, [*sentences, _contacts(run), _left_out(run), _gap(run, spell)]))


def _contacts(run: CheckedRun) -> str:
    outcome = run.outcome
    if outcome.contacts is None:
        return ""
    counted = plural(outcome.contacts, "new link" if run.pairs in ("core", "fringe") else "contact")
    if outcome.status is Status.OPEN:
        return f"Its rows have had {counted} so far, of {_amount(outcome.expected_contacts)} expected by the end."
    text = f"Its rows had {counted}, where it expected {_amount(outcome.expected_contacts)}."
    return f"{text} {outcome.ranges_held:,} of {run.judged:,} ranges held; 80% should." if run.group else text


def _hits(run: CheckedRun) -> str:
    outcome = run.outcome
    is_open = outcome.status is Status.OPEN
    verb = "faded" if run.pairs == "fading" else "hit"
    text = _beside_chance(run, f"{verb} so far" if is_open else verb)
    if pd.isna(outcome.expected):
        return f"{text}."
    return f"{text}. It expected {_amount(outcome.expected)}{' by the end' if is_open else ''}."


def _silence(run: CheckedRun) -> str:
    text = _beside_chance(run, "silent so far")
    return f"{text}. None is a hit yet: a tie has faded only if it stays silent until the window closes."


def _beside_chance(run: CheckedRun, what: str) -> str:
    text = f"{run.outcome.hits:,} of {run.judged:,} {what}"
    if pd.isna(run.outcome.chance):
        return text
    return f"{text}, where chance gives {_amount(run.outcome.chance * run.judged)}"


def _basis(run: CheckedRun) -> str:
    """Why a figure is missing, or means less than it seems to."""
    outcome = run.outcome
    if outcome.status is not Status.UNDATED:
        if pd.isna(outcome.chance):
            return "The dataset no longer shows which its candidates were, so chance is not known."
        if run.candidates is not None and outcome.candidates != run.candidates:
            return f"It had {run.candidates:,} candidates. Chance is that of the {outcome.candidates:,} found now."
        return ""
    if run.new_links is None:
        return "Its run recorded no horizon and no candidates, so every link since counts, and chance is not known."
    sentences = []
    if outcome.new_links is not None:
        sentences.append(f"Its horizon is {plural(run.new_links, 'new link')}, and {outcome.new_links:,} have come.")
    sentences.append("Without times, every link since counts.")
    if pd.isna(outcome.chance):
        sentences.append("Nor can its candidates be told from newer pairs, so chance is not known.")
    return " ".join(sentences)


def _left_out(run: CheckedRun) -> str:
    if not run.outcome.left_out:
        return ""
    causes = "an end is gone, or neither is a member now"
    if run.group:
        causes = "no node is in one of the groups now"
    elif run.pairs in ("core", "fringe") and run.outcome.status is not Status.UNDATED:
        causes = "an end is gone, neither is a member now, or they turn out to have been linked already"
    return f"{plural(run.outcome.left_out, 'row')} cannot be judged: {causes}."


def _gap(run: CheckedRun, spell: Spelling) -> str:
    gap = run.outcome.gap
    if gap is None:
        return ""
    if run.outcome.status is Status.OPEN:
        return thin_end(gap, run.clock, spell)
    return f"{shortfall(gap, run.clock)}, so it is not judged. Append what is missing."


def _amount(hits: float) -> str:
    return f"{hits:.2g}" if hits < 1 else f"{hits:,.1f}"
