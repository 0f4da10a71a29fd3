"""Run the analyses behind the report, and hand their results down to the page."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from .. import limits
from ..errors import InputError, LimitError
from ..messages import progress
from ..report.contents import LEARNED_SCORE, PNR_SCORE, PREDICTIONS, SWEPT_SCORES, Contents
from ..report.sections import write_sections
from ..results import Evaluation, Pnr, Prediction, Prefix, Sweep
from ..scores.registry import registered


class Reportable(Protocol):
    """The calls that a report makes on a `Dataset`."""

    @property
    def name(self) -> str: ...

    def prefix(self) -> Prefix: ...

    def sweep(self, score: Sequence[str], *, by: str | None, seed: int) -> Sweep: ...

    def evaluate(self, score: Sequence[str], *, trials: int, seed: int) -> Evaluation: ...

    def pnr(self, score: str, *, seed: int) -> Pnr: ...

    def predict(self, top: int, *, score: str, seed: int, check: bool) -> Prediction: ...


def write_report(datasets: Sequence[Reportable], file: Path, by: str | None, seed: int) -> Path:
    limits.REPORT_DATASETS.check(len(datasets), "This report")
    if not datasets or not file.parent.is_dir() or file.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"A report needs a dataset, and a name ending in .html in a folder that exists, unlike {file}."
        )
    with progress("Writing the report", len(datasets)) as advance:

        def in_turn() -> Iterator[Contents]:  # so that the graphs are not all in memory at once
            for dataset in datasets:
                yield _gather(dataset, by, seed)
                advance(1)

        return write_sections(in_turn(), file)


def _gather(dataset: Reportable, by: str | None, seed: int) -> Contents:
    sweep = dataset.sweep(SWEPT_SCORES, by=by, seed=seed)
    evaluation, too_large_for = _compare_scores(dataset, seed)
    return Contents(
        name=dataset.name,
        by=by,
        seed=seed,
        sweep=sweep,
        evaluation=evaluation,
        too_large_for=too_large_for,
        pnr=dataset.pnr(PNR_SCORE, seed=seed),
        whole=dataset.prefix(),
        prediction=dataset.predict(PREDICTIONS, score=LEARNED_SCORE, seed=seed, check=False),
    )


def _compare_scores(dataset: Reportable, seed: int) -> tuple[Evaluation, tuple[str, ...]]:
    """The evaluation of the report's scores, and the names of those that are past a limit of size."""
    names = [score.name for score in registered().values() if score.in_report]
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
