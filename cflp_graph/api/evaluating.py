"""Evaluate scores on a stored dataset."""

from ..analysis.evaluation import MetricOptions, backtest
from ..analysis.experiment import rankable
from ..analysis.method import D
from ..results.evaluation import Evaluation
from ..store import runs
from ..store.bolt import Database
from .forecasting import framing_of
from .reading import Request, read_experiments
from .splitting import SplitOptions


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
