"""Measure scores, plain and re-ranked, on held-out links."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .. import workers
from ..errors import InputError
from ..scores.score import Score
from ..scores.scorer import Scorer
from ..splits.seeds import Purpose
from ..splits.split import Split
from ..splits.task import PairKind
from .distance import mean_distance
from .experiment import Basis, Experiment, spread
from .method import D, Method
from .pnr import calibrate, calibrate_as_published
from .ranking import Ranking
from .top import top_pairs

HITS_K = 20
Metrics = dict[str, float]


@dataclass(frozen=True)
class MetricOptions:
    """What to measure: which calibrations, PNR's number of bins, and the K of hits at K."""

    calibrations: Sequence[str] = ("none",)
    bins: int | None = None
    k: int = HITS_K
    lists: bool = True
    """Whether to draw up the list of predictions, for its mean distance and similarity."""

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
    """One for each score and calibration, with means over trials."""


def evaluate(experiment: Experiment, scores: Sequence[Score], d: D, metric_options: MetricOptions) -> Measured:
    """Each score on the first `d` steps of the experiment's ordering."""
    methods = [Method(score, experiment.orderings[0], d) for score in scores]
    basis = experiment.basis
    counts = [experiment.trial_count(method.ordering, method.score) for method in methods]
    experiment.note_if_trials_agree(counts)
    jobs = [(index, trial) for index, count in enumerate(counts) for trial in range(count)]
    threads = workers.fills_cores(len(jobs)) and all(score.neighbourhood for score in scores)
    results = iter(
        list(workers.each(_trial, (experiment, methods, metric_options), jobs, "Evaluating", threads=threads))
    )
    rows = []
    for score, count in zip(scores, counts, strict=True):
        by_trial = [next(results) for _ in range(count)]
        for calibration in metric_options.calibrations:
            row = {"score": score.name, "calibration": calibration, "trials": count}
            rows.append(row | _over_trials([each[calibration] for each in by_trial]))
    frame = pd.DataFrame(rows).assign(
        test_fraction=experiment.test_fraction, k=metric_options.k, test_links=basis.test_links
    )
    return Measured(basis, frame)


def _over_trials(trials: list[Metrics]) -> Metrics:
    values = pd.DataFrame(trials)
    means: Metrics = values.mean().to_dict()
    return means | {f"{name}_std": float(spread(values[name].to_numpy())) for name in ("auc", "precision")}


def _trial(shared: tuple[Experiment, Sequence[Method], MetricOptions], job: tuple[int, int]) -> dict[str, Metrics]:
    """One method's metrics in one trial, by calibration."""
    experiment, methods, metric_options = shared
    index, number = job
    method = methods[index]
    split = experiment.split(number)
    trial = experiment.trial(number)
    d, snapshot, task = method.prefix(split.train, split.task, trial)
    plain = method.score.scorer(snapshot, task, trial.rng(Purpose.SCORE))
    measured: dict[Scorer, Metrics] = {}
    results = {}
    for calibration in metric_options.calibrations:
        scorer = plain
        if calibration == "pnr":
            rng = trial.rng(Purpose.CALIBRATION)
            scorer = calibrate(snapshot, task, method.score, rng, metric_options.bins).rerank(plain)
        elif calibration == "pnr-published":
            scorer = calibrate_as_published(plain, metric_options.bins).rerank(plain)
        if scorer not in measured:  # PNR often keeps the plain ranking
            measured[scorer] = _metrics(scorer, plain, split, metric_options) | {"d": float(d)}
        results[calibration] = measured[scorer]
    return results


def _metrics(scorer: Scorer, plain: Scorer, split: Split, metric_options: MetricOptions) -> Metrics:
    ranking = Ranking.of(scorer, split)
    length = len(split.test_keys)
    distance = similarity = np.nan
    if metric_options.lists:
        top = top_pairs(scorer, length, fair=True).pairs
        if split.task.pairs is PairKind.CORE:
            distance = mean_distance(scorer.adjacency, *top)
        similarity = float(plain.pairs(*top).mean())
    return {
        "auc": ranking.auc,
        "auc_seen": ranking.auc_seen,
        "precision": ranking.precision,
        "average_precision": ranking.average_precision,
        "hits_at_k": ranking.hits_at(metric_options.k),
        "mean_distance": distance,
        "mean_similarity": similarity,
        "chance_precision": length / (length + split.negatives),
        "coverage": plain.coverage(*split.test),
    }
