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
from .ranking import Ranking
from .verdict import Shape, Verdict, judge, shape

DEFAULT_POINTS = 20
FEW_STEPS = 64
"""A neighbourhood score gets every step of an ordering this short, whatever the graph's size."""


@dataclass(frozen=True)
class Curve:
    """One score's accuracy at each d of one ordering, as means over the trials."""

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
    def shape(self) -> tuple[Shape, int]:
        return shape(self.d, self.accuracy)

    @property
    def complete(self) -> bool:
        return bool(len(self.d) == self.d[-1] + 1)


@dataclass(frozen=True)
class _Request:
    """One curve to compute."""

    score: Score
    ordering: Ordering
    points: Ints
    """The values of d."""
    incremental: bool
    """Whether to follow the score through every fringe node, which is then quicker than scoring each prefix."""
    trials: int


@dataclass(frozen=True)
class _TrialCurve:
    accuracy: Floats
    snr: Floats
    two_paths: Ints
    verdict: Verdict | None


def sweep(
    experiment: Experiment, scores: Sequence[Score], steps: int | None = None, verdict: bool = True
) -> list[Curve]:
    """A curve for each score and each of the experiment's orderings."""
    if steps is not None and steps < 2:
        raise InputError(f"--steps must be at least 2, for no fringe and all of it, not {steps}.")
    requests = [_request(experiment, score, ordering, steps) for score in scores for ordering in experiment.orderings]
    experiment.note_if_trials_agree([request.trials for request in requests])
    jobs = [(index, trial) for index, request in enumerate(requests) for trial in range(request.trials)]
    threads = workers.fills_cores(len(jobs)) and all(score.neighbourhood for score in scores)
    results = workers.each(_run_trial, (experiment, requests, verdict), jobs, "Sweeping", threads=threads)
    by_request: list[list[_TrialCurve]] = [[] for _ in requests]
    for (index, _), result in zip(jobs, results, strict=True):
        by_request[index].append(result)
    first_trial = experiment.trial(0)
    return [_mean_curve(request, first_trial, trials) for request, trials in zip(requests, by_request, strict=True)]


def _request(experiment: Experiment, score: Score, ordering: Ordering, steps: int | None) -> _Request:
    kind = score.neighbourhood
    incremental = kind is not None and is_affordable(experiment.splits[0].train.adjacency, kind)
    if steps is None:
        every_step = incremental or (kind is not None and len(ordering) <= FEW_STEPS)
        steps = len(ordering) + 1 if every_step else DEFAULT_POINTS
    points = spread_points(len(ordering), steps)
    return _Request(score, ordering, points, incremental, experiment.trial_count(ordering, score))


def _run_trial(shared: tuple[Experiment, list[_Request], bool], job: tuple[int, int]) -> _TrialCurve:
    experiment, requests, wants_verdict = shared
    index, number = job
    request = requests[index]
    split = experiment.split(number)
    trial = experiment.trial(number)
    graph = split.train.adjacency
    ordering = trial.order(request.ordering)
    fringe = ordering.prefix(graph.core)
    sizes = ordering.sizes[request.points]

    accuracy, snr = _evaluate_prefixes(request, split, trial, fringe, sizes)
    core_paths = graph.paths_through[: graph.core].sum()
    fringe_paths = offsets_of(graph.paths_through[fringe])[sizes]
    verdict = judge(split, request.score, request.ordering, trial, len(sizes)) if wants_verdict else None
    return _TrialCurve(accuracy, snr, 2 * (core_paths + fringe_paths), verdict)


def _evaluate_prefixes(
    request: _Request, split: Split, trial: Trial, fringe: Ints, sizes: Ints
) -> tuple[Floats, Floats]:
    """Accuracy and SNR with each of these numbers of fringe nodes, by the quickest way that the score allows."""
    graph = split.train.adjacency
    kind = request.score.neighbourhood
    if kind and request.incremental:
        accuracy, snr = whole_curve(graph.with_fringe(fringe), split, kind)
        return accuracy[sizes], snr[sizes]
    if kind and not kind.everywhere:
        return curve_at(graph.with_fringe(fringe), split, kind, sizes)
    threads = kind is not None and workers.fills_cores(len(sizes))
    shared = (split, request.score, fringe, trial)
    points = workers.each(_evaluate_prefix, shared, sizes.tolist(), "Evaluating prefixes", threads=threads)
    accuracy, snr = np.array(list(points)).T
    return accuracy, snr


def _evaluate_prefix(shared: tuple[Split, Score, Ints, Trial], size: int) -> tuple[float, float]:
    split, score, fringe, trial = shared
    scorer = score.fit(split.train.with_fringe(fringe[:size]), split.task, trial.rng(Purpose.SCORE))
    ranking = Ranking.of(scorer, split)
    return ranking.auc, ranking.snr


def _mean_curve(request: _Request, first: Trial, trials: list[_TrialCurve]) -> Curve:
    accuracies = np.array([trial.accuracy for trial in trials])
    two_paths = np.array([trial.two_paths for trial in trials])
    verdicts = [trial.verdict for trial in trials if trial.verdict]
    order_varies = request.ordering.shuffled and request.trials > 1
    return Curve(
        score=request.score.name,
        order=request.ordering.name,
        trials=request.trials,
        d=request.points,
        added=None if order_varies else first.order(request.ordering).labels,
        accuracy=accuracies.mean(axis=0),
        accuracy_std=spread(accuracies),
        gain_std=spread(accuracies - accuracies[:, :1]),
        snr=np.mean([trial.snr for trial in trials], axis=0),
        two_paths=two_paths[0] if request.trials == 1 else two_paths.mean(axis=0),
        verdict=Verdict.pooled(verdicts) if verdicts else None,
    )
