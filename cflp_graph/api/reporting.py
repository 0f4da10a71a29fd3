"""Run the analyses behind the report, each once, and hand their results down to the page."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from .. import limits
from ..data.addresses import NOT_EXTERNAL, ONLY_EXTERNAL, Category, display_names, in_category
from ..data.clock import DAY, HOUR
from ..errors import CflpError, InputError, LimitError
from ..messages import progress
from ..report.contents import (
    LEARNED_SCORE,
    PAST_WINDOWS,
    PNR_SCORE,
    SWEPT_SCORES,
    Contents,
    Forecast,
    PageBudget,
    Study,
)
from ..report.sections import write_sections
from ..results import Check, Evaluation, Info, Pnr, Prefix, Sweep
from ..scores.registry import registered
from ..splits.horizons import HorizonLike
from ..splits.splitters import FEWEST_LINKS
from ..splits.task import PairKind
from .member_lists import gather_members
from .model import Model

Outcome = TypeVar("Outcome")


class Reportable(Protocol):
    """The calls that a report makes on a `Dataset`."""

    _as_of: Any

    def info(self) -> Info: ...

    def prefix(self, *, by: str | None) -> Prefix: ...

    def fit(self, score: str, *, pairs: str, horizon: HorizonLike | None, as_of: Any, seed: int) -> Model: ...

    def check(self, *, as_of: Any) -> Check: ...

    def sweep(self, score: Sequence[str], *, by: str | None, seed: int) -> Sweep: ...

    def evaluate(self, score: Sequence[str], **options: Any) -> Evaluation: ...

    def pnr(self, score: str, *, seed: int) -> Pnr: ...


def write_report(
    datasets: Sequence[Reportable], file: Path, by: str | None, horizon: HorizonLike | None, seed: int
) -> Path:
    limits.REPORT_DATASETS.check(len(datasets), "This report")
    if not datasets or not file.parent.is_dir() or file.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"A report needs a dataset, and a name ending in .html in a folder that exists, unlike {file}."
        )
    with progress("Writing the report", len(datasets)) as advance:

        def in_turn() -> Iterator[Contents]:  # so that the graphs are not all in memory at once
            for dataset in datasets:
                yield gather(dataset, by, horizon, seed, PageBudget(len(datasets)))
                advance(1)

        return write_sections(in_turn(), file)


def gather(dataset: Reportable, by: str | None, horizon: HorizonLike | None, seed: int, budget: PageBudget) -> Contents:
    info = dataset.info()
    whole = dataset.prefix(by=by)
    typed_horizon, fitted = _fit_each_kind(dataset, info, horizon, seed)
    models = {kind: model for kind, model in fitted.items() if isinstance(model, Model)}
    errors = {kind: error for kind, error in fitted.items() if isinstance(error, CflpError)}
    if not models:
        raise next(iter(errors.values()))
    study = None
    if info.core_core >= FEWEST_LINKS:
        study = _or_why_not(partial(_study, dataset, info, by, seed))

    apart = [kind for kind, model in models.items() if kind is not PairKind.CORE and _has_mixed_fringe(model)]

    def forecast(kind: PairKind) -> Forecast:
        prediction = models[kind].predict(budget.rows, only=NOT_EXTERNAL if kind in apart else None)
        if kind is PairKind.CORE and not info.timed and isinstance(study, Study):
            return Forecast(prediction=prediction, past=study.evaluation)  # it is the very same test
        return Forecast(prediction=prediction, past=_past(dataset, kind, typed_horizon, seed))

    forecasts = {kind: errors.get(kind) or _or_why_not(partial(forecast, kind)) for kind in _kinds(info)}
    external: dict[PairKind, Forecast] = {
        kind: replace(each, prediction=models[kind].predict(budget.rows, only=ONLY_EXTERNAL))
        for kind, each in forecasts.items()
        if kind in apart and isinstance(each, Forecast)
    }
    return Contents(
        info=info,
        by=by,
        horizon=typed_horizon,
        as_of=None if dataset._as_of is None else str(dataset._as_of),
        seed=seed,
        budget=budget,
        whole=whole,
        names=display_names(next(iter(models.values()))._predictor.snapshot),
        forecasts=forecasts,
        external=external,
        check=dataset.check(as_of=dataset._as_of),
        members=gather_members(models, budget.member_bytes),
        study=study,
    )


def _has_mixed_fringe(model: Model) -> bool:
    snapshot = model._predictor.snapshot
    return all(in_category(snapshot, each)[snapshot.core :].any() for each in (Category.COLLEAGUE, Category.EXTERNAL))


def _or_why_not(analyse: Callable[[], Outcome]) -> Outcome | CflpError:
    try:
        return analyse()
    except (InputError, LimitError) as error:
        return error.with_traceback(None)  # which would keep the graph in memory


def _kinds(info: Info) -> list[PairKind]:
    kinds = []
    if info.core_core or not info.core_fringe:
        kinds.append(PairKind.CORE)
    if info.core_fringe and info.core > 1:
        kinds.append(PairKind.FRINGE)
    if info.timed:
        if not kinds:  # a core of one has no new tie to forecast
            kinds.append(PairKind.EXISTING)
        kinds.append(PairKind.FADING)
    return kinds or [PairKind.CORE]


def _fit_each_kind(
    dataset: Reportable, info: Info, horizon: HorizonLike | None, seed: int
) -> tuple[str | None, dict[PairKind, Model | CflpError]]:
    """The horizon as it is typed, and the models, which all look that far ahead."""
    typed = None if horizon is None else _as_typed(horizon)
    fitted = {}
    # Core pairs have no default horizon, so they come last and take that of the others.
    for kind in reversed(_kinds(info)):
        model = _or_why_not(
            partial(dataset.fit, LEARNED_SCORE, pairs=kind, horizon=typed, as_of=dataset._as_of, seed=seed)
        )
        if typed is None and isinstance(model, Model):
            typed = horizon_of(model)
        fitted[kind] = model
    return typed, {kind: fitted[kind] for kind in _kinds(info)}


def horizon_of(model: Model) -> str | None:
    """As the command line takes it."""
    window = model._predictor.task.window
    per_second = model._predictor.snapshot.clock.per_second
    if window is None:
        return None
    if per_second is None:
        return f"{float(f'{window.length:.3g}'):.15f}".rstrip("0").rstrip(".")
    return _as_typed(datetime.timedelta(seconds=round(window.length / per_second)))


def _as_typed(horizon: HorizonLike) -> str:
    if not isinstance(horizon, datetime.timedelta):
        return str(horizon)
    seconds = horizon.total_seconds()
    for length, unit in ((DAY, "d"), (HOUR, "h")):
        if seconds % length == 0:
            return f"{seconds // length:.0f}{unit}"
    return f"{seconds:.15g}s"


def _past(dataset: Reportable, kind: PairKind, horizon: str | None, seed: int) -> Evaluation | CflpError:
    """The method on as many earlier windows as the history holds or, without times, on one set of hidden links."""
    evaluate = partial(dataset.evaluate, [LEARNED_SCORE], pairs=kind, horizon=horizon, seed=seed)
    if horizon is None:
        return _or_why_not(partial(evaluate, trials=1))
    for windows in range(PAST_WINDOWS, 0, -1):
        past = _or_why_not(partial(evaluate, windows=windows))
        if not isinstance(past, InputError):
            break
    return past


def _study(dataset: Reportable, info: Info, by: str | None, seed: int) -> Study:
    """The sweep and the evaluation hide the same links, so a score's accuracy is one number in both."""
    sweep = dataset.sweep(SWEPT_SCORES, by=by, seed=seed) if info.core_fringe else None
    evaluation, too_large_for = _compare_scores(dataset, seed)
    pnr = dataset.pnr(PNR_SCORE, seed=seed)
    return Study(sweep=sweep, evaluation=evaluation, too_large_for=too_large_for, pnr=pnr)


def _compare_scores(dataset: Reportable, seed: int) -> tuple[Evaluation, tuple[str, ...]]:
    """The evaluation of the report's scores, and the names of those that are past a limit of size."""
    names = [score.name for score in registered().values() if score.in_report and PairKind.CORE in score.pairs]
    try:
        return dataset.evaluate(names, seed=seed), ()
    except LimitError:
        pass  # only one score at a time, each with a read of its own, tells which are past it
    evaluations = []
    too_large_for = []
    for name in names:
        try:
            evaluations.append(dataset.evaluate([name], seed=seed))
        except LimitError:
            if name == LEARNED_SCORE:  # the report's predictions come from it
                raise
            too_large_for.append(name)
    return Evaluation.joined(evaluations), tuple(too_large_for)
