"""`auto` beside the last release's, and beside itself without each family of features.

CFLP_RELEASE names a folder that holds the package as of commit f51d754. CFLP_RELEASE_PYTHON names its interpreter,
if that is not this one.
"""

import os
import pickle
import subprocess
from pathlib import Path
from unittest import mock

import accuracy_core
import accuracy_fringe
import accuracy_ties
import numpy as np
from harness import geometric_mean, header, released_python, row, run
from released_auto import measured

from cflp_graph.scores.auto import recipes
from cflp_graph.splits.task import PairKind

RECIPES = {"core": "NEW_CORE_LINKS", "fringe": "OUTSIDERS", "existing": "TIES"}
NEEDED = ("Degrees", "CommonNeighbours", "Attributes")
"""The first tells the ends apart, the second gives the rates of sampling, and the third is empty by default."""


def _windows(bench, kind):
    """Three of each of five datasets, as plain data."""
    if kind == "core":
        splits = accuracy_core.splits(bench)
    else:
        splits = accuracy_fringe.splits(bench) if kind == "fringe" else accuracy_ties.splits(bench, PairKind(kind))
    wholes = ((split.whole, split.start, split.end) for _, split in splits)
    return [(each.ids, each.core, _undirected(each.links), each.clock, kind, start, end) for each, start, end in wholes]


def _undirected(links):
    return {name: getattr(links, name) for name in ("source", "target", "offsets", "times")}


def _figures(results):
    """The geometric mean of the datasets' hits, and the mean AUC."""
    hits, aucs = np.transpose(results)
    return geometric_mean(hits.reshape(-1, 3).sum(axis=1)), aucs.mean()


def release(bench):
    """hits in the top L and AUC, beside commit f51d754"""
    if "CFLP_RELEASE" not in os.environ:
        print("Skipped: set CFLP_RELEASE to a folder with the package as of commit f51d754.")
        return
    header("pairs", "hits, times the release's", "AUC", "the release's")
    python, environment = released_python()
    files = bench.scratch / "windows.pickle", bench.scratch / "results.npy"
    for kind in ("core", "fringe", "existing", "fading"):
        windows = _windows(bench, kind)
        files[0].write_bytes(pickle.dumps(windows))
        subprocess.run([*python, Path(__file__).with_name("released_auto.py"), *files], env=environment, check=True)
        before, now = _figures(np.load(files[1])), _figures([measured(*window) for window in windows])
        row(kind, f"{now[0] / before[0]:.3f}", f"{now[1]:.4f}", f"{before[1]:.4f}")


def families(bench):
    """what is lost without each family of features"""
    header("pairs", "without", "hits, times those with it", "AUC, less that with it")
    for kind, name in RECIPES.items():
        windows, recipe = _windows(bench, kind), getattr(recipes, name)
        hits, auc = _figures([measured(*window) for window in windows])
        for family in recipe.families:
            if family.__name__ not in NEEDED and (kind, family.__name__) != ("fringe", "Votes"):  # they make the list
                with mock.patch.object(recipes, name, recipe.without(family)):
                    without = _figures([measured(*window) for window in windows])
                row(kind, family.__name__, f"{without[0] / hits:.3f}", f"{without[1] - auc:+.4f}")


PARTS = [release, families]

if __name__ == "__main__":
    run(__doc__, PARTS)
