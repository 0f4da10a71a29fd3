"""Measure scores, plain and re-ranked, on held-out links."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csgraph

from .. import workers
from ..data.arrays import Floats, Ints, distinct
from ..data.snapshot import Adjacency, Graph, Ordering
from ..scores import Score
from ..scores.base import Scorer
from ..splits.splitters import Protocol, Purpose
from .pnr import calibrate, calibrate_as_published
from .recommendation import recommend
from .sweep import Trials, spread
from .tally import Tally
from .top import top_pairs

HITS_K = 20
SEARCH_BUDGET = 200_000_000  # links visited


@dataclass(frozen=True)
class Method:
    """A score on a prefix. `d` is a number, `all` or `auto`."""

    score: Score
    ordering: Ordering
    d: int | str = "all"

    def fringe(self, graph: Graph, protocol: Protocol, trial: int = 0) -> tuple[int, Ints]:
        ordering = protocol.order(self.ordering, trial)
        if self.d == "auto":
            d = recommend(graph, self.score, ordering, protocol.rng(trial, Purpose.ADVICE))
        else:
            d = len(ordering) if self.d == "all" else min(int(self.d), len(ordering))
        return d, ordering.prefix(graph.core, d)


@dataclass(frozen=True)
class Measuring:
    calibrations: Sequence[str] = ("none",)
    bins: int | None = None
    k: int = HITS_K
    lists: bool = True
    """Whether to draw up the list of predictions, for its mean distance and similarity."""


def evaluate(trials: Trials, methods: Sequence[Method], measuring: Measuring) -> list[dict[str, object]]:
    """A row for each method and calibration, with means over trials."""
    protocol = trials.protocol
    counts = [protocol.trial_count(method.ordering, method.score.seeded) for method in methods]
    protocol.note_if_trials_agree(counts)
    jobs = [(index, trial) for index, count in enumerate(counts) for trial in range(count)]
    threads = workers.fills_cores(len(jobs)) and all(method.score.neighbourhood for method in methods)
    results = iter(list(workers.each(_trial, (trials, methods, measuring), jobs, "Evaluating", threads=threads)))
    rows: list[dict[str, object]] = []
    for method, count in zip(methods, counts, strict=True):
        by_trial = [next(results) for _ in range(count)]
        for index, calibration in enumerate(measuring.calibrations):
            values = {name: np.array([each[index][name] for each in by_trial]) for name in by_trial[0][index]}
            means = {name: _mean(column) for name, column in values.items()}
            spreads = {f"{name}_std": float(spread(values[name])) for name in ("auc", "precision")}
            rows.append({"score": method.score.name, "calibration": calibration, **means, **spreads, "trials": count})
    return rows


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def _trial(shared: tuple[Trials, Sequence[Method], Measuring], job: tuple[int, int]) -> list[dict[str, float]]:
    (trials, methods, measuring), (index, trial) = shared, job
    method, split, protocol = methods[index], trials.split(trial), trials.protocol
    d, fringe = method.fringe(split.training, protocol, trial)
    graph = split.training.with_fringe(fringe)
    plain, length = method.score.on(graph, protocol.rng(trial, Purpose.SCORE)), len(split.test_keys)
    measured: dict[Scorer, dict[str, float]] = {}
    results = []
    for calibration in measuring.calibrations:
        scorer = plain
        if calibration == "pnr":
            rng = protocol.rng(trial, Purpose.CALIBRATION)
            scorer = calibrate(graph, method.score, rng, measuring.bins).rerank(plain)
        elif calibration == "pnr-published":
            scorer = calibrate_as_published(graph, plain, measuring.bins).rerank(plain)
        if scorer not in measured:  # PNR often keeps the plain ranking
            tally = Tally.of(scorer, split)
            top = top_pairs(scorer, graph, length, fair=True).pairs if measuring.lists else None
            measured[scorer] = {
                "auc": tally.auc,
                "auc_seen": tally.auc_seen,
                "precision": tally.precision,
                "average_precision": tally.average_precision,
                "hits_at_k": tally.hits_at(measuring.k),
                "mean_distance": mean_distance(graph.adjacency, *top) if top else np.nan,
                "mean_similarity": float(plain.pairs(*top).mean()) if top else np.nan,
                "chance_precision": length / (length + split.negatives),
                "coverage": plain.coverage(*split.test),
                "d": float(d),
            }
        results.append(measured[scorer])
    return results


def mean_distance(graph: Adjacency, first: Ints, second: Ints) -> float:
    """Over the pairs that a path joins. Past a budget of searches, the far pairs' mean is that of a sample."""
    near = np.zeros(len(first), bool)
    for positions, neighbours in graph.common_neighbours(first, second):
        near[positions] = np.diff(neighbours.indptr) > 0
    first, second = first[~near], second[~near]
    if len(first):
        components = csgraph.connected_components(graph.matrix, directed=False)[1]
        joined = components[first] == components[second]
        first, second = first[joined], second[joined]
    sources = np.random.default_rng(0).permutation(distinct(first))
    searches = max(SEARCH_BUDGET // max(len(graph.indices), 1), 10)
    far = [
        csgraph.dijkstra(graph.matrix, unweighted=True, indices=source)[second[first == source]]
        for source in sources[:searches]
    ]
    total = 2.0 * near.sum() + (np.concatenate(far).mean() * len(first) if far else 0)
    return float(total / (near.sum() + len(first))) if near.any() or far else np.nan


def giant_component(graph: Graph, cutoff: float | None) -> Ints:
    """As it stood at `cutoff`, since a node that only a test link joins to it would give that link away."""
    if cutoff is not None:
        graph = replace(graph, links=graph.links.before(cutoff))
    components = csgraph.connected_components(graph.adjacency.matrix, directed=False)[1]
    return np.flatnonzero(components == np.bincount(components).argmax())
