"""How well `auto` forecasts new links between members, and what node attributes add.

CFLP_RELEASE names a folder that holds the package as of commit 6c4814a. CFLP_RELEASE_PYTHON names its interpreter,
if that is not this one.
"""

import os
import pickle
import subprocess
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from harness import geometric_mean, header, released_python, row, run

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.scores.auto import AUTO
from cflp_graph.scores.scorer import MatrixScorer
from cflp_graph.splits.splitters import RandomSplit, WindowSplit
from cflp_graph.splits.task import Task, Window

GIVEN_CORES = ("email-Enron", "email-W3C")
CHOSEN_CORES = ("mathoverflow", "email-Eu-temporal", "bitcoin-alpha")
SHARES_FOR_CHOOSING = (0.4, 0.2, 0.1, 0.05)
SEEDS = (0, 1)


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


def _splits(bench, name):
    snapshot = bench.snapshot(name) if name in GIVEN_CORES else _with_early_core(bench, name)
    return [next(WindowSplit(window).split(snapshot, Task())) for window in _windows(snapshot)]


def _without_window(split):
    """The same test links, asked for by their number."""
    return Task(forecast=True, growth=len(split.test_keys) / len(split.train.core_keys))


def _fitted(split, task, seed):
    return AUTO.scorer(split.train, task, np.random.default_rng(seed))


def _released(bench, split, seed):
    train, task = split.train, _without_window(split)
    links = {name: getattr(train.links, name) for name in ("source", "target", "offsets", "times")}
    graph_file, scores_file = bench.scratch / "graph.pickle", bench.scratch / "scores.npy"
    graph_file.write_bytes(pickle.dumps((train.core, train.nodes, links, task.growth, seed)))
    python, environment = released_python()
    command = [*python, Path(__file__).with_name("released_auto.py"), graph_file, scores_file]
    subprocess.run(command, env=environment, check=True)
    return MatrixScorer(train, task, np.load(scores_file))


def _top(scorer, split):
    top = top_pairs(scorer, len(split.test_keys))
    return top.scores, np.isin(top.keys, split.test_keys)


def core(bench):
    """average precision of auto on new core links: geometric means over three windows and two seeds"""
    if "CFLP_RELEASE" not in os.environ:
        print("Skipped: set CFLP_RELEASE to a folder with the package as of commit 6c4814a.")
        return
    header("dataset", "6c4814a", "times that, with a window", "and without")
    gains = []
    for name in (*GIVEN_CORES, *CHOSEN_CORES):
        runs = []
        for split in _splits(bench, name):
            for seed in SEEDS:
                ours = [_fitted(split, task, seed) for task in (split.task, _without_window(split))]
                runs.append(
                    [Ranking.of(each, split).average_precision for each in (_released(bench, split, seed), *ours)]
                )
        released, windowed, unwindowed = map(geometric_mean, np.transpose(runs))
        gains.append([windowed / released, unwindowed / released])
        row(name, released, *gains[-1])
    row("geometric mean", "", *map(geometric_mean, np.transpose(gains)))


def reliability(bench):
    """The top L's probabilities and hits, for each dataset and window."""
    for name in (*GIVEN_CORES, *CHOSEN_CORES):
        for split in _splits(bench, name):
            yield name, *_top(_fitted(split, split.task, SEEDS[0]), split)


def departments(bench):
    """auto on email-Eu-core, with everyone as core: 10% held out, mean of 3 splits"""
    snapshot = bench.snapshot("email-Eu-core", core_where=None)
    header("features", "AUC", "average precision", "precision at L")
    for features in ((), tuple(snapshot.attributes)):
        rankings = [
            Ranking.of(_fitted(split, replace(split.task, features=features), SEEDS[0]), split)
            for split in RandomSplit(0.1, trials=3).split(snapshot, Task(growth=1 / 9))
        ]
        means = np.mean([[each.auc, each.average_precision, each.precision] for each in rankings], axis=0)
        row(", ".join(features) or "none", *(f"{mean:.4f}" for mean in means))


PARTS = [core, departments]

if __name__ == "__main__":
    run(__doc__, PARTS)
