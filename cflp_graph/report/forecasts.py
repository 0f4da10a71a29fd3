"""What will happen to each kind of pairs, and how well the same method did before."""

from dataclasses import dataclass, replace

import pandas as pd

from ..analysis.experiment import NothingToRankError
from ..analysis.outcomes import Status
from ..errors import CflpError
from ..messages import plural
from ..results import Evaluation, Prediction
from ..results.check import CheckedRun
from ..results.wording.prediction import NAMED_NEIGHBOURS
from ..splits.task import PairKind
from .contents import LEARNED_SCORE, Contents, Forecast
from .members import HEADINGS
from .phrases import deadline, moment, share

FEW_PICKS = 20
"""A share that rests on fewer is rough."""
MOST_STORED_RUNS = 20


@dataclass(frozen=True, kw_only=True)
class Words:
    candidate: str
    candidates: str
    """Says which pairs were ranked, given their number."""
    event: str
    """To follow "should"."""
    happened: str
    """Heads the count of a period's hits."""
    ends: tuple[str, str] = ("Member", "With")


WORDS = {
    PairKind.CORE: Words(
        candidate="pair",
        candidates="pairs of members who have no tie yet",
        event="form a tie",
        happened="New ties",
    ),
    PairKind.FRINGE: Words(
        candidate="pair",
        candidates="pairs of a member and a known outsider who have no tie yet",
        event="form a tie",
        happened="New ties",
        ends=("Member", "Outsider"),
    ),
    PairKind.EXISTING: Words(
        candidate="tie",
        candidates="ties",
        event="have another contact",
        happened="Ties that went on",
    ),
    PairKind.FADING: Words(
        candidate="tie",
        candidates="ties that had a contact in each of the last two periods",
        event="have no contact",
        happened="Ties that faded",
    ),
}


@dataclass(frozen=True, kw_only=True)
class ForecastSection:
    heading: str
    figure: str = ""
    """The number to show large, which `outlook` goes on from."""
    outlook: str
    likeliest: str = ""
    record: str = ""
    """How the method did before, in one sentence."""
    meaning: str = ""
    rows: pd.DataFrame | None = None
    trial: str = ""
    """How that record was measured, or why there is none."""
    periods: pd.DataFrame | None = None
    stored: pd.DataFrame | None = None
    stored_record: str = ""


def forecast_sections(contents: Contents) -> list[ForecastSection]:
    sections = []
    for kind, forecast in contents.forecasts.items():
        if kind not in contents.external:
            sections.append(forecast_section(kind, forecast, contents))
            continue
        ties = HEADINGS[kind].removesuffix(" with outsiders")
        colleagues = "colleagues outside the core" if kind is PairKind.FRINGE else "colleagues"
        for who, part in (("external people", contents.external[kind]), (colleagues, forecast)):
            section = forecast_section(kind, part, contents)
            record = f"{section.record} That test took colleagues and all other addresses together."
            sections.append(replace(section, heading=f"{ties} with {who}", record=record))
    return sections


def forecast_section(kind: PairKind, forecast: Forecast | CflpError, contents: Contents) -> ForecastSection:
    words = WORDS[kind]
    if isinstance(forecast, CflpError):
        return ForecastSection(heading=HEADINGS[kind], outlook=f"There is no forecast. {forecast.message}")
    prediction = forecast.prediction
    if prediction.rows.empty:
        return ForecastSection(heading=HEADINGS[kind], outlook=f"There are no {words.candidates}.")
    rows = _table(prediction, words, contents)
    figure, outlook = _outlook(prediction, words)
    runs = [run for run in contents.check.runs if run.pairs == kind and _has_result(run)][::-1]
    if isinstance(forecast.past, CflpError):
        record = "The method could not be tried on this data."
        trial, periods = _why_untried(forecast.past), None
    else:
        splits = _learned_splits(forecast.past)
        record, trial = _record(splits, prediction), _trial(splits, prediction)
        periods = _periods(splits, prediction, words) if prediction.window else None
    return ForecastSection(
        heading=HEADINGS[kind],
        figure=figure,
        outlook=outlook,
        likeliest=_likeliest(rows.iloc[0], words),
        record=record,
        meaning=_meaning(prediction, words),
        rows=rows,
        trial=trial,
        periods=periods,
        stored=_stored(runs[:MOST_STORED_RUNS]) if runs else None,
        stored_record=_stored_record(runs[0]) if runs else "",
    )


def _when(prediction: Prediction) -> str:
    return deadline(prediction) or f"by the time that this kind has {plural(prediction.new_links or 0, 'more tie')}"


def _outlook(prediction: Prediction, words: Words) -> tuple[str, str]:
    probabilities = prediction.rows["probability"]
    listed = plural(len(probabilities), words.candidate)
    if probabilities.isna().any():
        return "", "The list is in order of likelihood, but there is too little to learn from to say how likely."
    expected = round(probabilities.sum())
    figure = f"About {expected:,}" if expected else "Perhaps none"
    return figure, f"of the {listed} listed should {words.event} {_when(prediction)}."


def _likeliest(row: pd.Series, words: Words) -> str:
    pair = " and ".join(row[end] for end in words.ends)
    return f"{pair} ({row['Probability']})" if "Probability" in row else pair


def _meaning(prediction: Prediction, words: Words) -> str:
    listed, candidates = len(prediction.rows), prediction.candidates
    which = f"the {listed:,} likeliest of the {candidates:,}" if listed < candidates else f"all {listed:,} of the"
    text = f"These are {which} {words.candidates}."
    if prediction.rows["probability"].notna().any():
        text += f" The probability is that the two {words.event} {_when(prediction)}."
    return text


def _table(prediction: Prediction, words: Words, contents: Contents) -> pd.DataFrame:
    rows = prediction.rows
    first, second = words.ends
    table = pd.DataFrame({first: contents.named(rows["source"]), second: contents.named(rows["target"])})
    if rows["probability"].notna().any():
        table["Probability"] = rows["probability"].map(share)
    if "last_contact" in rows:
        table["Last contact"] = [moment(time, prediction.window, prediction.clock) for time in rows["last_contact"]]
        table["Contacts"] = rows["contacts"]
    elif rows["via"].map(len).any():  # in two-mode data, no pair has one
        table["Common neighbours"] = [_neighbours(via, contents) for via in rows["via"]]
    return table


def _neighbours(via: list[str], contents: Contents) -> str:
    if not via:
        return "0"
    text = f"{len(via):,}: {', '.join(contents.named(via[:NAMED_NEIGHBOURS]))}"
    return f"{text}…" if len(via) > NAMED_NEIGHBOURS else text


def _learned_splits(past: Evaluation) -> pd.DataFrame:
    splits = past.per_split()
    return splits[splits["score"] == LEARNED_SCORE].reset_index(drop=True)


def _record(splits: pd.DataFrame, prediction: Prediction) -> str:
    """Each period counts the same, as in `evaluate`."""
    picks = plural(round(splits["test_links"].mean()), "pick")
    tests = plural(len(splits), "past period" if prediction.window else "test")
    tried = f"In {tests}, the method made {picks if len(splits) == 1 else f'about {picks} each time'}"
    right, guessing = splits["precision"].mean(), splits["chance_precision"].mean()
    text = f"{tried}, and {share(right)} were right."
    if right <= guessing:
        return f"{text} That is no better than guessing, which gets {share(guessing)}."
    return f"{text} Guessing gets {share(guessing)}."


def _trial(splits: pd.DataFrame, prediction: Prediction) -> str:
    if prediction.window:
        picks = int(splits["test_links"].sum())
        text = "For each period it learned only from what came before, and picked as many pairs as the table counts."
    else:
        picks = int(splits["test_links"].iloc[0])
        text = "That many ties were hidden from it at random, for it to find."
    if picks < FEW_PICKS:
        text += f" With only {plural(picks, 'pick')} in all, the figure is rough."
    elif splits["test_links"].mean() > 2 * len(prediction.rows):
        text += " Those lists were much longer than the one above, and the top of a list is usually right more often."
    return text


def _why_untried(error: CflpError) -> str:
    if isinstance(error, NothingToRankError):
        return "A test needs some pairs to which it happened and some to which it did not, and there were not both."
    return error.message


def _periods(splits: pd.DataFrame, prediction: Prediction, words: Words) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Period from": [moment(time, prediction.window, prediction.clock) for time in splits["start"]],
            words.happened: splits["test_links"].astype(int),
            "Picks right": splits["precision"].map(share),
            "By guessing": splits["chance_precision"].map(share),
        }
    )


def _has_result(run: CheckedRun) -> bool:
    return bool(pd.notna(run.row()["precision"]))


def _stored_record(run: CheckedRun) -> str:
    so_far = "" if run.outcome.status is Status.CLOSED else " so far"
    return f"Of the list stored on {run.made:%Y-%m-%d}, {run.outcome.hits:,} of {run.judged:,} came true{so_far}."


def _label(run: CheckedRun) -> str:
    label = f"{run.made:%Y-%m-%d %H:%M}"
    if run.score != LEARNED_SCORE:
        label += f", by another method ({run.score})"
    if run.outcome.status is Status.OPEN:
        label += ", period not over"
    return label


def _stored(runs: list[CheckedRun]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Stored": _label(run),
            "Picks": run.judged,
            "Picks right": share(run.row()["precision"]),
            "By guessing": share(run.outcome.chance),
        }
        for run in runs
    )
