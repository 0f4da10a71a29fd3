"""The accuracy of each score as each ordering adds the fringe, over trials."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .. import workers
from ..data.arrays import Array, Floats, Ints, offsets_of
from ..data.ordering import Ordering, spread_points
from ..errors import InputError
from ..scores.score import Score
from ..splits.seeds import Purpose, Trial
from ..splits.split import Split
from .curves import is_affordable, whole_curve
from .experiment import Experiment, spread
from .points import curve_at
from .tally import Tally
from .verdict import Verdict, judge, shape

DEFAULT_POINTS = 20
FEW_STEPS = 64
"""A neighbourhood score gets every step of an ordering this short, whatever the graph's size."""


@dataclass(frozen=True)
class Curve:
    score: str
    order: str
    trials: int
    d: Ints
    added: pd.Index | None
    """What each step from 1 brings in, unless that differs between trials."""
    accuracy: Floats
    accuracy_std: Floats
    gain_std: Floats
    """The spread of the gain over no fringe, which leaves out how hard each trial's test links were."""
    snr: Floats
    two_paths: Array
    verdict: Verdict | None

    @property
    def best(self) -> int:
        """The place of the highest accuracy, the first of equals."""
        return int(np.argmax(self.accuracy >= self.accuracy.max() - 1e-14))

    @property
    def shape(self) -> tuple[str, int]:
        return shape(self.d, self.accuracy)

    @property
    def complete(self) -> bool:
        return bool(len(self.d) == self.d[-1] + 1)


@dataclass(frozen=True)
class _Plan:
    score: Score
    ordering: Ordering
    points: Ints
    incremental: bool
    trials: int


def sweep(
    experiment: Experiment, scores: Sequence[Score], steps: int | None = None, verdict: bool = True
) -> list[Curve]:
    """A curve for each score and each of the experiment's orderings."""
    if steps is not None and steps < 2:
        raise InputError(f"--steps must be at least 2, for no fringe and all of it, not {steps}.")
    plans = [_plan(experiment, score, ordering, steps) for score in scores for ordering in experiment.orderings]
    experiment.note_if_trials_agree([plan.trials for plan in plans])
    jobs = [(index, trial) for index, plan in enumerate(plans) for trial in range(plan.trials)]
    threads = workers.fills_cores(len(jobs)) and all(score.neighbourhood for score in scores)
    results = iter(list(workers.each(_run, (experiment, plans, verdict), jobs, "Sweeping", threads=threads)))
    return [_curve(plan, experiment.trial(0), [next(results) for _ in range(plan.trials)]) for plan in plans]


def _plan(experiment: Experiment, score: Score, ordering: Ordering, steps: int | None) -> _Plan:
    kind = score.neighbourhood
    incremental = kind is not None and is_affordable(experiment.splits[0].train.adjacency, kind)
    every = incremental or (kind is not None and len(ordering) <= FEW_STEPS)
    points = spread_points(len(ordering), steps or (len(ordering) + 1 if every else DEFAULT_POINTS))
    return _Plan(score, ordering, points, incremental, experiment.trial_count(ordering, score))


def _run(shared: tuple[Experiment, list[_Plan], bool], job: tuple[int, int]) -> tuple[Floats, Verdict | None]:
    """One trial's accuracy, SNR and 2-paths at each point, and its verdict."""
    (experiment, plans, verdict), (index, number) = shared, job
    plan, split, trial = plans[index], experiment.split(number), experiment.trial(number)
    ordering, graph, kind = (trial.order(plan.ordering), split.train.adjacency, plan.score.neighbourhood)
    fringe, sizes = ordering.prefix(graph.core), ordering.sizes[plan.points]
    paths = graph.paths_through[: graph.core].sum() + offsets_of(graph.paths_through[fringe])[sizes]
    if plan.incremental and kind:
        values = np.array(whole_curve(graph.with_fringe(fringe), split, kind))[:, sizes]
    elif kind and not kind.everywhere:
        values = np.array(curve_at(graph.with_fringe(fringe), split, kind, sizes))
    else:
        threads = kind is not None and workers.fills_cores(len(sizes))
        context = (split, plan.score, fringe, trial)
        values = np.array(list(workers.each(_point, context, sizes.tolist(), "Evaluating prefixes", threads=threads))).T
    judged = judge(split, plan.score, plan.ordering, trial, len(sizes)) if verdict else None
    return np.vstack([values, 2 * paths]), judged


def _point(shared: tuple[Split, Score, Ints, Trial], size: int) -> tuple[float, float]:
    split, score, fringe, trial = shared
    tally = Tally.of(score.fit(split.train.with_fringe(fringe[:size]), split.task, trial.rng(Purpose.SCORE)), split)
    return tally.auc, tally.snr


def _curve(plan: _Plan, first: Trial, results: list[tuple[Floats, Verdict | None]]) -> Curve:
    values = np.array([values for values, _ in results])
    accuracy, snr, paths = values.mean(axis=0)
    verdicts = [verdict for _, verdict in results if verdict]
    varies = plan.ordering.shuffled and plan.trials > 1
    return Curve(
        plan.score.name,
        plan.ordering.name,
        plan.trials,
        plan.points,
        None if varies else first.order(plan.ordering).labels,
        accuracy,
        spread(values[:, 0]),
        spread(values[:, 0] - values[:, 0, :1]),
        snr,
        paths.astype(np.int64) if plan.trials == 1 else paths,
        Verdict.pooled(verdicts) if verdicts else None,
    )
