"""Sweep a stored dataset or evaluate scores on it, and save the run."""

from ..analysis.evaluation import MetricOptions, backtest
from ..analysis.experiment import Basis, rankable
from ..analysis.method import D
from ..analysis.next_contact import evaluate_next
from ..analysis.sweep import sweep_windows
from ..results.evaluation import Evaluation
from ..results.framing import Framing
from ..results.sweep import DatasetSweep, Sweep, SweptWindow
from ..store import runs
from ..store.bolt import Database
from .forecasting import framing_of
from .next_contact import read_stream_experiment, refuse
from .reading import Request, read_experiments
from .split_options import SplitOptions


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


def evaluate_dataset(
    database: Database,
    name: str,
    request: Request,
    options: SplitOptions,
    d: D,
    metric_options: MetricOptions,
    *,
    giant_component: bool,
    save: bool,
) -> Evaluation:
    if request.task.is_next:
        refuse(pnr=len(metric_options.calibrations) > 1, giant_component=giant_component)
        source, experiment = read_stream_experiment(database, name, request, options, d)
        measured = evaluate_next(experiment, request.scores, metric_options.k)
        framing = Framing(features=experiment.task.features)
        result = Evaluation.of(name, measured, experiment.stream.snapshot.clock, framing)
    else:
        source, experiments = read_experiments(database, name, request, options)
        if giant_component:
            experiments = [experiment.on_giant_component() for experiment in experiments]
        windows = rankable(experiments)
        measured = backtest(windows, request.scores, d, metric_options)
        framing = framing_of(source, request.task, windows[0].task.features, measured.basis.end)
        left_out = len(experiments) - len(windows)
        result = Evaluation.of(name, measured, windows[0].snapshot.clock, framing, left_out)
    if save:
        given = {"d": d, "order": request.orders[0], "by": request.by, "giant_component": giant_component}
        given |= {"k": metric_options.k, "bins": metric_options.bins} | vars(request.task) | vars(options)
        runs.save(database, source.record, source.fingerprint, "evaluate", given, result.to_frame())
    return result
