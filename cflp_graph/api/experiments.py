"""Sweep a stored dataset or evaluate scores on it, and save the run."""

from ..analysis.evaluation import MetricOptions, evaluate
from ..analysis.experiment import Basis, rankable
from ..analysis.method import D
from ..analysis.next_contact import evaluate_next
from ..analysis.sweep import DatasetSweep, SweptWindow, sweep_windows
from ..results.evaluation import Evaluation, Framing
from ..results.sweep import Sweep
from ..store import runs
from ..store.bolt import Database
from .forecasting import framing_of
from .next_contact import read_stream_experiment, refuse
from .reading import Request, read_experiments
from .split_options import SplitOptions


def sweep_dataset(
    database: Database, name: str, request: Request, options: SplitOptions, *, steps: int | None, verdict: bool
) -> Sweep:
    source, experiments = read_experiments(database, name, request, options)
    tested = rankable(experiments)
    curves = sweep_windows(tested, request.scores, steps, verdict)
    windows: tuple[SweptWindow, ...] = ()
    if options.windows is not None:
        splitters = [experiment.splitter for experiment in experiments]
        windows = tuple(SweptWindow(splitters.index(each.splitter) + 1, *each.period, each.basis) for each in tested)
    result = Sweep((DatasetSweep(name, tested[0].snapshot.clock, request.by, Basis.over(tested), curves, windows),))
    if request.is_saved:
        given = {"by": request.by, "steps": steps, "horizon": request.task.horizon} | vars(options)
        runs.save(database, source.record, source.fingerprint, "sweep", given, result.records())
    return result


def evaluate_dataset(
    database: Database, name: str, request: Request, options: SplitOptions, d: D, metric_options: MetricOptions
) -> Evaluation:
    if request.task.is_next:
        refuse(pnr=len(metric_options.calibrations) > 1)
        source, experiment = read_stream_experiment(database, name, request, options, d)
        measured = evaluate_next(experiment, request.scores, metric_options.k)
        framing = Framing(features=experiment.task.features)
        result = Evaluation.of(name, measured, experiment.stream.snapshot.clock, framing)
    else:
        source, experiments = read_experiments(database, name, request, options)
        windows = rankable(experiments)
        measured = evaluate(windows, request.scores, d, metric_options)
        framing = framing_of(source, request.task, windows[0].task.features, measured.basis.end)
        left_out = len(experiments) - len(windows)
        result = Evaluation.of(name, measured, windows[0].snapshot.clock, framing, left_out)
    if request.is_saved:
        given = {"d": d, "order": request.orders[0], "by": request.by, "giant_component": request.giant_component}
        given |= {"k": metric_options.k, "bins": metric_options.bins} | vars(request.task) | vars(options)
        runs.save(database, source.record, source.fingerprint, "evaluate", given, result.to_frame())
    return result
