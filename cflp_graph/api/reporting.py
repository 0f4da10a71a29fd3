"""Run the analyses behind the report, and hand their results down to the page."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from .. import limits
from ..errors import CflpError, InputError, LimitError
from ..messages import progress
from ..report.contents import LEARNED_SCORE, PNR_SCORE, PREDICTIONS, SWEPT_SCORES, Contents, FringeStudy
from ..report.sections import write_sections
from ..results import Evaluation, Pnr, Prediction, Prefix, Sweep
from ..results.info import Info
from ..scores.registry import registered
from ..splits.horizons import HorizonLike
from ..splits.splitters import FEWEST_LINKS
from ..splits.task import PairKind


class Reportable(Protocol):
    """The calls that a report makes on a `Dataset`."""

    @property
    def name(self) -> str: ...

    def prefix(self, *, by: str | None) -> Prefix: ...

    def sweep(self, score: Sequence[str], *, by: str | None, seed: int) -> Sweep: ...

    def evaluate(self, score: Sequence[str], *, trials: int, seed: int) -> Evaluation: ...

    def pnr(self, score: str, *, seed: int) -> Pnr: ...

    def info(self) -> Info: ...

    def predict(self, top: int, *, pairs: str, horizon: HorizonLike | None, score: str, seed: int) -> Prediction: ...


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
                yield _gather(dataset, by, horizon, seed)
                advance(1)

        return write_sections(in_turn(), file)


def _gather(dataset: Reportable, by: str | None, horizon: HorizonLike | None, seed: int) -> Contents:
    info = dataset.info()
    whole = dataset.prefix(by=by)
    forecasts = {kind: _forecast(dataset, kind, horizon, seed) for kind in _kinds(info)}
    errors = [each for each in forecasts.values() if isinstance(each, CflpError)]
    if len(errors) == len(forecasts):
        raise errors[0]
    study = _study(dataset, by, seed) if info.core_core >= FEWEST_LINKS else None
    return Contents(name=info.name, by=by, horizon=horizon, seed=seed, whole=whole, forecasts=forecasts, study=study)


def _kinds(info: Info) -> list[PairKind]:
    kinds = []
    if info.core_core or not info.core_fringe:
        kinds.append(PairKind.CORE)
    if info.core_fringe and info.core > 1:
        kinds.append(PairKind.FRINGE)
    if info.timed:
        kinds += [PairKind.EXISTING, PairKind.FADING]
    return kinds or [PairKind.CORE]


def _forecast(dataset: Reportable, kind: PairKind, horizon: HorizonLike | None, seed: int) -> Prediction | CflpError:
    try:
        return dataset.predict(PREDICTIONS, pairs=kind, horizon=horizon, score=LEARNED_SCORE, seed=seed)
    except (InputError, LimitError) as error:
        return error


def _study(dataset: Reportable, by: str | None, seed: int) -> FringeStudy:
    sweep = dataset.sweep(SWEPT_SCORES, by=by, seed=seed)
    evaluation, too_large_for = _compare_scores(dataset, seed)
    pnr = dataset.pnr(PNR_SCORE, seed=seed)
    return FringeStudy(sweep=sweep, evaluation=evaluation, too_large_for=too_large_for, pnr=pnr)


def _compare_scores(dataset: Reportable, seed: int) -> tuple[Evaluation, tuple[str, ...]]:
    """The evaluation of the report's scores, and the names of those that are past a limit of size."""
    names = [score.name for score in registered().values() if score.in_report and PairKind.CORE in score.pairs]
    try:
        return dataset.evaluate(names, trials=1, seed=seed), ()
    except LimitError:
        pass  # only one score at a time, each with a read of its own, tells which are past it
    evaluations = []
    too_large_for = []
    for name in names:
        try:
            evaluations.append(dataset.evaluate([name], trials=1, seed=seed))
        except LimitError:
            if name == LEARNED_SCORE:  # the report's predictions come from it
                raise
            too_large_for.append(name)
    return Evaluation.joined(evaluations), tuple(too_large_for)
