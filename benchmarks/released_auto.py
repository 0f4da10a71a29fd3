"""Run under either version by accuracy_release.py: how `auto` does on pickled windows."""

import pickle
import sys
from pathlib import Path

import numpy as np

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.data.links import Links
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import AUTO
from cflp_graph.splits.splitters import WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window

SEEDS = (0, 1)


def measured(ids, core, links, clock, kind, start, end):
    """The hits in the top L and the AUC, as means over the seeds."""
    snapshot = Snapshot(ids, core, Links(**links), clock=clock)
    (split,) = WindowSplit(Window(start, end)).split(snapshot, Task(pairs=PairKind(kind)))
    rankings = [Ranking.of(AUTO.scorer(split.train, split.task, np.random.default_rng(seed)), split) for seed in SEEDS]
    return np.mean([[each.precision * len(split.test_keys), each.auc] for each in rankings], axis=0)


if __name__ == "__main__":
    windows_file, results_file = sys.argv[1:]
    np.save(results_file, [measured(*window) for window in pickle.loads(Path(windows_file).read_bytes())])
