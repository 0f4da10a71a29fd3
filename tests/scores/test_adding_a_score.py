"""One new file in a copy of the package is all that a new score takes."""

import json
import os
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

import cflp_graph

TESTS = Path(__file__).parents[1]

# Resource allocation, in each of the three short ways.
NEW_FILE = """
import numpy as np

from .score import Score
from .two_paths import Neighbourhood

BY_WEIGHT = Score.of_neighbours(
    Neighbourhood(weight=lambda degrees: 1 / degrees),
    name="byweight", title="By a weight", formula="A D^-1 A", source="A test",
)


def _of_pairs(matrix, pairs):
    common = matrix[pairs[:, 0]] * matrix[pairs[:, 1]]
    return common @ (1 / np.maximum(matrix.sum(axis=1), 1))


BY_FUNCTION = Score.of_function(
    _of_pairs, name="byfunction", title="By a function", formula="A D^-1 A", source="A test"
)


def _of_matrix(matrix):
    return (matrix / np.maximum(matrix.sum(axis=1), 1)) @ matrix


BY_MATRIX = Score.of_matrix(_of_matrix, name="bymatrix", title="By a matrix", formula="A D^-1 A", source="A test")
"""
NEW_NAMES = ["byweight", "byfunction", "bymatrix"]

EVALUATE = """
import json, sys
from graphs import in_order, random_graph
from cflp_graph.analysis.evaluation import MetricOptions, evaluate
from cflp_graph.analysis.experiment import Experiment
from cflp_graph.scores.registry import find_scores, registered
from cflp_graph.splits.splitters import RandomSplit

graph = random_graph(30, 10, 0.2, seed=0)
experiment = Experiment(graph, RandomSplit(0.2, seed=0), [in_order(graph)])
rows = evaluate([experiment], find_scores(sys.argv[1:]), "all", MetricOptions()).rows
print(json.dumps({"registered": list(registered()), "auc": dict(zip(rows["score"], rows["auc"]))}))
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python on the copy, and gives its output."""
    folder = tmp_path_factory.mktemp("copy")
    package = Path(cflp_graph.__file__).parent
    shutil.copytree(package, folder / "cflp_graph", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "cflp_graph" / "scores" / "new.py").write_text(NEW_FILE, encoding="utf-8")
    for name in ("cypher", "loaders"):  # in a checkout these lie beside the package
        shutil.copytree(files(f"cflp_graph.{name}"), folder / "cflp_graph" / name, dirs_exist_ok=True)

    def run(*arguments):
        # On so small a graph, compiling the loops again would take far longer than interpreting them.
        environment = os.environ | {"PYTHONPATH": f"{folder}{os.pathsep}{TESTS}", "NUMBA_DISABLE_JIT": "1"}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_new_scores_are_registered_and_evaluated_with_no_server(python):
    found = json.loads(python("-c", EVALUATE, "ra", *NEW_NAMES))
    assert set(NEW_NAMES) <= set(found["registered"])
    for name in NEW_NAMES:
        assert found["auc"][name] == pytest.approx(found["auc"]["ra"], abs=1e-12)


def test_new_scores_are_in_the_help(python):
    text = python("-m", "cflp_graph", "evaluate", "--help")
    assert [name for name in NEW_NAMES if name not in text] == []
