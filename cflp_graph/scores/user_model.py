"""Score pairs with a user's model: any object with `fit(graph)` and `score(pairs)`."""

import inspect
from functools import partial
from typing import Any, Protocol

import numpy as np

from ..data.arrays import Ints
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..splits.task import Task
from ..splits.training_graph import TrainingGraph, known_outsiders
from .custom import CustomScorer, check_whole_fringe
from .scorer import Scorer


class UserModel(Protocol):
    def fit(self, graph: TrainingGraph, /) -> Any: ...

    def score(self, pairs: Ints, /) -> Any: ...


def check_model(model: object) -> None:
    name = type(model).__name__
    for method, argument in (("fit", "graph"), ("score", "pairs")):
        if not callable(getattr(model, method, None)):
            raise InputError(f"A model needs the methods fit(graph) and score(pairs), and {name} has no {method}.")
        try:
            inspect.signature(getattr(model, method)).bind(argument)
        except TypeError as error:
            raise InputError(
                f"{name}.{method} must take one argument, as in {method}({argument}). Of scikit-learn's estimators, "
                "only a classifier can be a score."
            ) from error


def fit_model(model: UserModel, snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> Scorer:
    from sklearn.base import clone  # slow to import

    check_whole_fringe(task)
    try:
        copy = clone(model, safe=False)
    except (TypeError, RuntimeError) as error:
        raise InputError(
            f"A model is copied for each split, and {type(model).__name__} cannot be: {error}. "
            "Keep only settings in it, and build the rest in fit."
        ) from error
    returned = copy.fit(TrainingGraph.of(snapshot, task))
    fitted = returned if hasattr(returned, "score") else copy
    nodes = np.concatenate([np.arange(snapshot.core), known_outsiders(snapshot, task)])
    rows = np.full(snapshot.nodes, -1)
    rows[nodes] = np.arange(len(nodes))
    return CustomScorer(snapshot, task, partial(_score_rows, fitted, rows), f"{type(model).__name__}.score")


def _score_rows(model: UserModel, rows: Ints, pairs: Ints) -> Any:
    return model.score(rows[pairs])
