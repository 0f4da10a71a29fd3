"""Measure scores, plain and re-ranked, on held-out links."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .. import workers
from ..data.adjacency import Adjacency
from ..data.arrays import Array, Ints, distinct
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..scores.auto import AUTO
from ..scores.score import Score
from ..scores.scorer import Scorer
from ..splits.seeds import Purpose
from ..splits.split import Split
from ..splits.task import PairKind
from .experiment import Basis, Experiment, spread
from .leads import HeldOut, LinkMetrics, link_parts
from .method import D, Method
from .pnr import calibrate, calibrate_as_published
from .ranking import Ranking
from .top import top_pairs
from .volume import Volumes, lists_by_loss

HITS_K = 20
MOST_CONTACTS_SIDE_BY_SIDE, MOST_LINKS_SIDE_BY_SIDE = 5_000_000, 2_000_000
Job = tuple[int, int, int]
"""The numbers of a window, a score and a trial."""
SEARCH_BUDGET = 200_000_000  # links visited


@dataclass(frozen=True)
class MetricOptions:
    """What to measure: which calibrations, PNR's number of bins, and the K of hits and of recall at K."""

    calibrations: Sequence[str] = ("none",)
    bins: int | None = None
    k: int = HITS_K
    lists: bool = True
    """Whether to go beyond the one ranking: to its top list, to each member's own, and to what a comparison needs."""

    @staticmethod
    def asked(*, pnr: bool, pnr_published: bool, bins: int | None, k: int) -> "MetricOptions":
        if k < 1:
            raise InputError(f"--k must be at least 1, not {k}.")
        calibrations = ["none"]
        if pnr:
            calibrations.append("pnr")
        if pnr_published:
            calibrations.append("pnr-published")
        if bins is not None and len(calibrations) == 1:
            raise InputError("--bins is PNR's number of bins, so it needs --pnr or --pnr-published.")
        return MetricOptions(calibrations, bins, k)


@dataclass(frozen=True)
class Measured:
    basis: Basis
    rows: pd.DataFrame
    """One for each score and calibration, with means over trials and windows."""
    splits: pd.DataFrame
    """One for each of those in each window and trial."""
    link_metrics: tuple[LinkMetrics, ...]
    """How each of the `rows` did on each test link. None is kept without `MetricOptions.lists`."""


@dataclass(frozen=True)
class _Outcome:
    """Of one method in one trial."""

    metrics: dict[str, float]
    parts: Array | None


def evaluate(windows: Sequence[Experiment], scores: Sequence[Score], d: D, metric_options: MetricOptions) -> Measured:
    """Each score on the first `d` steps of the ordering, in each of these windows. They weigh the same in the means."""
    basis = Basis.over(windows)
    counts = [windows[0].trial_count(windows[0].orderings[0], score) for score in scores]
    windows[0].note_if_trials_agree(counts)
    runs = [(score, trial) for score, count in enumerate(counts) for trial in range(count)]
    numbers = range(len(windows))
    jobs = [(window, *run) for window in numbers for run in runs]
    shared = (windows, scores, d, metric_options)
    if AUTO in scores and all(score.neighbourhood or score is AUTO for score in scores):
        threads = nested = is_small(windows[-1].snapshot)
    else:
        threads, nested = workers.fills_cores(len(jobs)) and all(score.neighbourhood for score in scores), False
    results = workers.each(_trial, shared, jobs, "Evaluating", threads=threads, nested=nested)
    outcomes = dict(zip(jobs, results, strict=True))
    compared = windows if metric_options.lists else []
    held_out = [[HeldOut.of(each.split(trial)) for trial in range(len(each.splits))] for each in compared]
    rows, splits, link_metrics = [], [], []
    for (score, count), calibration in product(enumerate(counts), metric_options.calibrations):
        names = {"score": scores[score].name, "calibration": calibration}
        own = [[outcomes[window, score, trial][calibration] for trial in range(count)] for window in numbers]
        splits.append(pd.concat(map(partial(_by_trial, names), windows, own), ignore_index=True))
        rows.append(_means(names, splits[-1]) | {"trials": count, "test_links": basis.test_links})
        if metric_options.lists:
            parts = [[outcome.parts for outcome in trials if outcome.parts is not None] for trials in own]
            link_metrics.append(LinkMetrics.joined(list(map(LinkMetrics.of, held_out, parts))))
    return Measured(
        basis,
        pd.DataFrame(rows).assign(k=metric_options.k),
        pd.concat(splits, ignore_index=True).assign(k=metric_options.k),
        tuple(link_metrics),
    )


def is_small(snapshot: Snapshot) -> bool:
    """Whether a few fits go side by side. Part of each runs on one core, but a large one takes gigabytes."""
    links = snapshot.links
    return bool(links.offsets[-1] <= MOST_CONTACTS_SIDE_BY_SIDE and len(links) <= MOST_LINKS_SIDE_BY_SIDE)


def _by_trial(names: dict[str, str], window: Experiment, outcomes: list[_Outcome]) -> pd.DataFrame:
    start, end = window.period
    rows = pd.DataFrame([outcome.metrics for outcome in outcomes])
    return rows.assign(**names, test_fraction=window.test_fraction, trial=rows.index + 1, start=start, end=end)


def _means(names: dict[str, str], splits: pd.DataFrame) -> dict[str, Any]:
    """One method's row, from those of its splits."""
    means = splits.drop(columns=[*names, "trial", "start", "end"]).mean().to_dict()
    if splits["test_fraction"].nunique() == 1:  # a mean of equal numbers can differ from them in the last digit
        means["test_fraction"] = splits["test_fraction"][0]
    spreads = {f"{name}_std": float(spread(splits[name].to_numpy())) for name in ("auc", "precision")}
    return {**names, **means, **spreads}


def _trial(shared: tuple[Sequence[Experiment], Sequence[Score], D, MetricOptions], job: Job) -> dict[str, _Outcome]:
    """One method's metrics in one trial, by calibration."""
    windows, scores, steps, metric_options = shared
    window, score, number = job
    experiment = windows[window]
    method = Method(scores[score], experiment.orderings[0], steps)
    split = experiment.split(number)
    trial = experiment.trial(number)
    d, snapshot, task = method.prefix(split.train, split.task, trial)
    plain = method.score.scorer(snapshot, task, trial.rng(Purpose.SCORE))
    measured: dict[Scorer, _Outcome] = {}
    results = {}
    for calibration in metric_options.calibrations:
        scorer = plain
        if calibration == "pnr":
            rng = trial.rng(Purpose.CALIBRATION)
            scorer = calibrate(snapshot, task, method.score, rng, metric_options.bins).rerank(plain)
        elif calibration == "pnr-published":
            scorer = calibrate_as_published(plain, metric_options.bins).rerank(plain)
        if scorer not in measured:  # PNR often keeps the plain ranking
            measured[scorer] = _measure(scorer, plain, split, d, metric_options)
            if task.pairs is PairKind.FADING:
                volumes = Volumes(snapshot, task)
                ranker = volumes.by_loss() if scorer is plain and lists_by_loss(method.score, task) else scorer
                measured[scorer].metrics["loss_caught"] = volumes.loss_caught(ranker, split.whole)
        results[calibration] = measured[scorer]
    return results


def _measure(scorer: Scorer, plain: Scorer, split: Split, d: int, metric_options: MetricOptions) -> _Outcome:
    ranking = Ranking.of(scorer, split, by_member=metric_options.lists)
    members = ranking.members
    length = len(split.test_keys)
    distance = similarity = np.nan
    if metric_options.lists:
        top = top_pairs(scorer, length, fair=True).pairs
        if split.task.pairs is PairKind.CORE:
            distance = mean_distance(scorer.adjacency, *top)
        similarity = float(plain.pairs(*top).mean())
    metrics = {
        "auc": ranking.auc,
        "auc_seen": ranking.auc_seen,
        "precision": ranking.precision,
        "average_precision": ranking.average_precision,
        "hits_at_k": ranking.hits_at(metric_options.k),
        "mean_distance": distance,
        "mean_similarity": similarity,
        "chance_precision": length / (length + split.negatives),
        "coverage": plain.coverage(*split.test),
        "mrr": members.mrr if members else np.nan,
        "recall_at_k": members.recall_at(metric_options.k) if members else np.nan,
        "loss_caught": np.nan,
        "d": d,
        "test_links": length,
    }
    return _Outcome(metrics, link_parts(ranking) if members else None)


def mean_distance(graph: Adjacency, first: Ints, second: Ints) -> float:
    """Over the pairs that a path joins. Past a budget of searches, the far pairs' mean is that of a sample."""
    near = np.zeros(len(first), bool)
    for positions, neighbours in graph.common_neighbours(first, second):
        near[positions] = np.diff(neighbours.indptr) > 0
    first = first[~near]
    second = second[~near]
    if len(first):
        joined = graph.components[first] == graph.components[second]
        first = first[joined]
        second = second[joined]
    sources = np.random.default_rng(0).permutation(distinct(first))
    searches = max(SEARCH_BUDGET // max(len(graph.indices), 1), 10)
    far = [
        sparse.csgraph.dijkstra(graph.matrix, unweighted=True, indices=source)[second[first == source]]
        for source in sources[:searches]
    ]
    if not far:
        return 2.0 if near.any() else np.nan
    total = 2.0 * near.sum() + np.concatenate(far).mean() * len(first)
    return float(total / (near.sum() + len(first)))
