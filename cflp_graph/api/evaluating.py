"""Evaluate scores on a stored dataset."""

from ..analysis.evaluation import MetricOptions, evaluate
from ..analysis.method import D
from ..results.evaluation import Evaluation
from ..store import runs
from ..store.bolt import Database
from .forecasting import framed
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
    source, (experiment,) = read_experiments(database, name, request, options)
    if giant_component:
        experiment = experiment.on_giant_component()
    measured = evaluate(experiment, request.scores, d, metric_options)
    result = Evaluation.of(name, framed(measured, source, request.task, experiment), experiment.snapshot.clock)
    if save:
        given = {"d": d, "order": request.orders[0], "by": request.by, "giant_component": giant_component}
        given |= {"k": metric_options.k, "bins": metric_options.bins} | vars(request.task) | vars(options)
        runs.save(database, source.record, source.fingerprint, "evaluate", given, result.to_frame())
    return result
