"""Sweep a stored dataset."""

from ..analysis.experiment import Basis, rankable
from ..analysis.sweep import sweep_windows
from ..results.sweep import DatasetSweep, Sweep, SweptWindow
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
    source, experiments = read_experiments(database, name, request, options)
    clock = experiments[0].snapshot.clock
    if options.windows is None:
        curves = sweep_windows(experiments, request.scores, steps, verdict)
        swept = DatasetSweep(name, clock, request.by, experiments[0].basis, curves)
    else:
        tested = rankable(experiments)
        curves = sweep_windows(tested, request.scores, steps, verdict)
        splitters = [experiment.splitter for experiment in experiments]
        windows = [SweptWindow.of(splitters.index(window.splitter) + 1, window) for window in tested]
        swept = DatasetSweep(name, clock, request.by, Basis.over(tested), curves, tuple(windows))
    result = Sweep((swept,))
    if save:
        given = {"by": request.by, "steps": steps, "horizon": request.task.horizon} | vars(options)
        runs.save(database, source.record, source.fingerprint, "sweep", given, result.records())
    return result
