"""Sweep a stored dataset."""

from collections.abc import Sequence

from ..analysis.experiment import Experiment
from ..analysis.sweep import sweep_windows
from ..errors import InputError
from ..messages import note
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
        tested = _with_test_links(name, experiments)
        curves = sweep_windows(list(tested.values()), request.scores, steps, verdict)
        windows = [SweptWindow.of(number, experiment) for number, experiment in tested.items()]
        swept = DatasetSweep.over_windows(name, clock, request.by, windows, curves)
    result = Sweep((swept,))
    if save:
        given = {"by": request.by, "steps": steps, "horizon": request.task.horizon} | vars(options)
        runs.save(database, source.record, source.fingerprint, "sweep", given, result.records())
    return result


def _with_test_links(name: str, windows: Sequence[Experiment]) -> dict[int, Experiment]:
    """The windows that have something to rank, by their numbers from 1."""
    tested = {}
    empty = []
    for number, window in enumerate(windows, start=1):
        split = next(window.splitter.split(window.snapshot, window.task))
        if len(split.test_keys):
            tested[number] = window
        else:
            empty.append(str(number))
    if not tested:
        raise InputError(f"The core of {name!r} gained no link in any window. Choose another --horizon or --cutoff.")
    if empty:
        which = "window" if len(empty) == 1 else "windows"
        note(f"Left out {which} {', '.join(empty)} of {len(windows)}, in which the core of {name!r} gained no link.")
    return tested
