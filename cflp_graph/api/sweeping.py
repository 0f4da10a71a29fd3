"""Sweep a stored dataset."""

from ..analysis.sweep import sweep
from ..results.sweep import DatasetSweep, Sweep
from ..store import runs
from ..store.bolt import Database
from .reading import Request, read_experiments
from .splitting import SplitOptions


def sweep_dataset(
    database: Database,
    name: str,
    request: Request,
    options: SplitOptions,
    *,
    steps: int | None,
    verdict: bool,
    save: bool,
) -> Sweep:
    source, (experiment,) = read_experiments(database, name, request, options)
    curves = sweep(experiment, request.scores, steps, verdict)
    result = Sweep((DatasetSweep(name, experiment.snapshot.clock, request.by, experiment.basis, curves),))
    if save:
        given = {"by": request.by, "steps": steps, "horizon": request.task.horizon} | vars(options)
        runs.save(database, source.record, source.fingerprint, "sweep", given, result.records())
    return result
