"""How well `auto` forecasts which ties go on, and which fade."""

from functools import cache

import numpy as np
from harness import header, row, run

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.data.clock import DAY
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.splitters import WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window

HORIZON_DAYS = {"email-Enron": 90, "call-Reality": 30, "text-Reality": 30, "email-Eu-temporal": 60, "email-W3C": 90}
PROTOTYPE_AUC = {"email-Enron": 0.913, "call-Reality": 0.930, "text-Reality": 0.922, "email-Eu-temporal": 0.852}
TIMED_SCORES = ("recency", "decay")
GRAPH_SCORES = ("cn", "jaccard", "ra", "aa", "pa")
WINDOWS = 3


@cache
def _snapshot(bench, name):
    if name != "email-Eu-temporal":
        return bench.snapshot(name)
    cutoff = np.percentile(bench.snapshot(name).links.times, 40)
    return bench.snapshot(name, core_top=300, cutoff=int(cutoff))


def _split(bench, name, kind, horizons_back=0):
    """The latest window starts at the 80th percentile of the contacts' times."""
    snapshot = _snapshot(bench, name)
    start, length = np.percentile(snapshot.links.times, 80), HORIZON_DAYS[name] * DAY
    window = Window(start, start + length).earlier(horizons_back * length)
    (split,) = WindowSplit(window).split(snapshot, Task(pairs=kind))
    return split


def _scorer(score, split):
    return find_score(score).scorer(split.train, split.task, np.random.default_rng(0))


def _compare(bench, kind, prototype):
    header("dataset", "ties", "hits", "auto", "prototype", *TIMED_SCORES, "best other", "auto's precision at L")
    aucs = {}
    for name, days in HORIZON_DAYS.items():
        split = _split(bench, name, kind)
        rankings = {score: Ranking.of(_scorer(score, split), split) for score in ("auto", *TIMED_SCORES, *GRAPH_SCORES)}
        aucs[name] = rankings["auto"].auc
        other = max(GRAPH_SCORES, key=lambda score, rankings=rankings: rankings[score].auc)
        row(
            f"{name}, {days} days",
            f"{split.negatives + len(split.test_keys):,}",
            f"{len(split.test_keys):,}",
            f"{aucs[name]:.3f}",
            f"{prototype[name]:.3f}" if name in prototype else "",
            *(f"{rankings[score].auc:.3f}" for score in TIMED_SCORES),
            f"{rankings[other].auc:.3f} ({other})",
            f"{rankings['auto'].precision:.3f}",
        )
    if prototype:
        means = np.mean([[aucs[name], auc] for name, auc in prototype.items()], axis=0)
        row("mean of the prototype's rows", "", "", *(f"{mean:.4f}" for mean in means), *[""] * 4)


def existing(bench):
    """AUC for another contact within the horizon"""
    _compare(bench, PairKind.EXISTING, PROTOTYPE_AUC)


def fading(bench):
    """AUC for no contact within the horizon, among ties with one in each of the last two"""
    _compare(bench, PairKind.FADING, {})


def splits(bench, kind):
    """Each dataset's name, with each of its three windows."""
    for name in HORIZON_DAYS:
        for horizons_back in reversed(range(WINDOWS)):
            yield name, _split(bench, name, kind, horizons_back)


PARTS = [existing, fading]

if __name__ == "__main__":
    run(__doc__, PARTS)
