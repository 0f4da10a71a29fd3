"""How well `auto` forecasts new links between members, and what node attributes add."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from harness import header, row, run

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.scores.auto import AUTO
from cflp_graph.splits.splitters import RandomSplit, WindowSplit
from cflp_graph.splits.task import Task, Window

GIVEN_CORES = ("email-Enron", "email-W3C")
CHOSEN_CORES = ("mathoverflow", "email-Eu-temporal", "bitcoin-alpha")
SHARES_FOR_CHOOSING = (0.4, 0.2, 0.1, 0.05)


def _windows(snapshot):
    """The last three tenths of the core's links, up to the end of the record."""
    end = snapshot.history.end
    times = snapshot.links.first[snapshot.within_core]
    starts = np.quantile(times[times < end], [0.7, 0.8, 0.9]).tolist()
    return [Window(*bounds) for bounds in pairwise([*starts, end])]


def _with_early_core(bench, name):
    """The windows depend on the core, so it is chosen from ever fewer contacts until that is before them all."""
    times = bench.snapshot(name).links.times
    for share in SHARES_FOR_CHOOSING:
        cutoff = int(np.quantile(times, share))
        snapshot = bench.snapshot(name, cutoff=cutoff)
        if cutoff <= _windows(snapshot)[0].start:
            return snapshot
    raise RuntimeError(f"No core of {name} is chosen before its first window.")


def splits(bench):
    """Each dataset's name, with each of its three windows."""
    for name in (*GIVEN_CORES, *CHOSEN_CORES):
        snapshot = bench.snapshot(name) if name in GIVEN_CORES else _with_early_core(bench, name)
        for window in _windows(snapshot):
            yield name, next(WindowSplit(window).split(snapshot, Task()))


def departments(bench):
    """auto on email-Eu-core, with everyone as core: 10% held out, mean of 3 splits"""
    snapshot = bench.snapshot("email-Eu-core", core_where=None)
    header("features", "AUC", "average precision", "precision at L")
    for features in ((), tuple(snapshot.attributes)):
        rankings = [
            Ranking.of(
                AUTO.scorer(split.train, replace(split.task, features=features), np.random.default_rng(0)), split
            )
            for split in RandomSplit(0.1, trials=3).split(snapshot, Task(growth=1 / 9))
        ]
        means = np.mean([[each.auc, each.average_precision, each.precision] for each in rankings], axis=0)
        row(", ".join(features) or "none", *(f"{mean:.4f}" for mean in means))


PARTS = [departments]

if __name__ == "__main__":
    run(__doc__, PARTS)
