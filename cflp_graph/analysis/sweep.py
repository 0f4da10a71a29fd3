"""The accuracy of each score as each ordering adds the fringe, over trials and windows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import workers
from ..data.arrays import Array, Floats, Ints, offsets_of
from ..data.clock import Clock
from ..data.ordering import spread_points
from ..errors import InputError
from ..scores.score import Score
from ..splits.seeds import Purpose, Trial
from ..splits.split import Split
from .curves import is_affordable, whole_curve
from .experiment import Basis, Experiment, spread
from .points import curve_at
from .ranking import Ranking
from .verdict import Evidence, Shape, Verdict, examine, shape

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
    """What each step from 1 brings in, unless that differs between trials or windows."""
    accuracy: Floats
    accuracy_std: Floats
    gain_std: Floats
    """The spread of the gain over no fringe, which leaves out how hard each trial's test links were."""
    snr: Floats
    two_paths: Array
    verdict: Verdict | None
    test_links: int
    windows: tuple["Curve", ...] = ()
    """If this curve pools several windows, their own, earliest first."""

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
class SweptWindow:
    """One window of a sweep, and what its own curves rest on."""

    number: int
    """From 1, counting those that were left out."""
    start: float
    end: float
    basis: Basis


@dataclass(frozen=True)
class DatasetSweep:
    """One dataset's curves, and what they rest on."""

    name: str
    clock: Clock
    by: str | None
    basis: Basis
    curves: list[Curve]
    windows: tuple[SweptWindow, ...] = ()


class _Request:
    """One curve to compute in one window, at those `points` that its fringe reaches, and with all of it."""

    def __init__(self, experiment: Experiment, score: Score, order: int, points: Ints, incremental: bool) -> None:
        self.experiment, self.score = experiment, score
        self.ordering = experiment.orderings[order]
        self.points = np.append(points[points < len(self.ordering)], len(self.ordering))
        self.incremental = incremental
        """Whether to follow the score through every fringe node, which is then quicker than scoring each prefix."""
        self.trials = experiment.trial_count(self.ordering, score)


@dataclass(frozen=True)
class _TrialCurve:
    accuracy: Floats
    snr: Floats
    two_paths: Array
    evidence: list[Evidence]
    """That of each window, if a verdict is wanted."""


def sweep_windows(
    windows: Sequence[Experiment], scores: Sequence[Score], steps: int | None = None, verdict: bool = True
) -> list[Curve]:
    """A curve for each score and order, pooled over the windows, which come earliest first."""
    if steps is not None and steps < 2:
        raise InputError(f"--steps must be at least 2, for no fringe and all of it, not {steps}.")
    orders = range(len(windows[0].orderings))
    by_curve = [_requests(windows, score, order, steps) for score in scores for order in orders]
    requests = [request for of_curve in by_curve for request in of_curve]
    windows[0].note_if_trials_agree([request.trials for request in requests])
    jobs = [(index, trial) for index, request in enumerate(requests) for trial in range(request.trials)]
    threads = workers.fills_cores(len(jobs)) and all(score.neighbourhood for score in scores)
    results = iter(list(workers.each(_run_trial, (requests, verdict), jobs, "Sweeping", threads=threads)))
    return [_curve(of_curve, [list(islice(results, request.trials)) for request in of_curve]) for of_curve in by_curve]


def _requests(windows: Sequence[Experiment], score: Score, order: int, steps: int | None) -> list[_Request]:
    """One for each window. To pool exactly, they share their values of d as far as each one's fringe goes."""
    kind = score.neighbourhood
    longest = max(len(window.orderings[order]) for window in windows)
    incremental = [kind is not None and is_affordable(window.splits[0].train.adjacency, kind) for window in windows]
    if steps is None:
        every_step = all(incremental) or (kind is not None and longest <= FEW_STEPS)
        steps = longest + 1 if every_step else DEFAULT_POINTS
    points = spread_points(longest, steps)
    return [_Request(window, score, order, points, own) for window, own in zip(windows, incremental, strict=True)]


def _run_trial(shared: tuple[list[_Request], bool], job: tuple[int, int]) -> _TrialCurve:
    requests, wants_verdict = shared
    index, number = job
    request = requests[index]
    split = request.experiment.split(number)
    trial = request.experiment.trial(number)
    graph = split.train.adjacency
    ordering = trial.order(request.ordering)
    fringe = ordering.prefix(graph.core)
    sizes = ordering.sizes[request.points]

    accuracy, snr = _evaluate_prefixes(request, split, trial, fringe, sizes)
    core_paths = graph.paths_through[: graph.core].sum()
    fringe_paths = offsets_of(graph.paths_through[fringe])[sizes]
    evidence = [examine(split, request.score, request.ordering, trial, len(sizes))] if wants_verdict else []
    return _TrialCurve(accuracy, snr, 2 * (core_paths + fringe_paths), evidence)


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


def _curve(requests: list[_Request], by_window: list[list[_TrialCurve]]) -> Curve:
    """The one window's curve, or the windows' pooled. Each trial is pooled first, to give the spread over trials."""
    own = tuple(_mean_curve(request, trials) for request, trials in zip(requests, by_window, strict=True))
    if len(own) == 1:
        return own[0]
    longest = max(requests, key=lambda request: len(request.ordering))
    pooled = [_pooled_trial(own, windows, len(longest.points)) for windows in zip(*by_window, strict=True)]
    test_links = sum(curve.test_links for curve in own)
    return replace(_mean_curve(longest, pooled), added=None, test_links=test_links, windows=own)


def _pooled_trial(curves: Sequence[Curve], windows: Sequence[_TrialCurve], points: int) -> _TrialCurve:
    """Means by the number of test links. A window that has run out of fringe stays at its last value."""
    links = np.array([curve.test_links for curve in curves])
    means = np.zeros((3, points))
    for window, share in zip(windows, links / links.sum(), strict=True):
        rows = np.array([window.accuracy, window.snr, window.two_paths])
        means += share * np.pad(rows, [(0, 0), (0, points - rows.shape[1])], mode="edge")
    accuracy, snr, two_paths = means
    return _TrialCurve(accuracy, snr, two_paths, [evidence for window in windows for evidence in window.evidence])


def _mean_curve(request: _Request, trials: list[_TrialCurve]) -> Curve:
    accuracies = np.array([trial.accuracy for trial in trials])
    two_paths = np.array([trial.two_paths for trial in trials])
    verdicts = [Verdict.of(trial.evidence) for trial in trials if trial.evidence]
    order_varies = request.ordering.shuffled and request.trials > 1
    return Curve(
        score=request.score.name,
        order=request.ordering.name,
        trials=request.trials,
        d=request.points,
        added=None if order_varies else request.experiment.trial(0).order(request.ordering).labels,
        accuracy=accuracies.mean(axis=0),
        accuracy_std=spread(accuracies),
        gain_std=spread(accuracies - accuracies[:, :1]),
        snr=np.mean([trial.snr for trial in trials], axis=0),
        two_paths=two_paths[0] if request.trials == 1 else two_paths.mean(axis=0),
        verdict=Verdict.pooled(verdicts) if verdicts else None,
        test_links=len(request.experiment.splits[0].test_keys),
    )


class Step(NamedTuple):
    d: int
    added: str
    change: float


def influential_steps(curve: Curve, count: int) -> list[Step]:
    """The `count` steps that raised the accuracy most, and then those that lowered it most."""
    windows = curve.windows or [curve]
    if any(own.added is None or not own.complete for own in windows):
        return []
    steps = pd.concat(
        pd.DataFrame({"d": own.d[1:], "change": np.diff(own.accuracy) * (own.test_links / curve.test_links)}, own.added)
        for own in windows
    )
    if curve.windows:  # each node or group's latest step, and its part of the pooled gain, at whichever steps it came
        steps = steps.groupby(level=0, sort=False, dropna=False).agg({"d": "last", "change": "sum"})
    helped = steps[steps["change"] > 0].sort_values("change", ascending=False, kind="stable").head(count)
    hurt = steps[steps["change"] < 0].sort_values("change", kind="stable").head(count)
    return [Step(d, added, change) for added, d, change in (*helped.itertuples(), *hurt.itertuples())]
