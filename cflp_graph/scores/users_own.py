"""The score that a user has brought: a function, a model with `fit` and `score`, a classifier or a table."""

import inspect
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ..data.arrays import Ints
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..splits.task import Task
from ..splits.training_graph import TrainingGraph, known_outsiders
from .auto import auto_with
from .custom import CustomScorer, check_whole_fringe
from .from_table import fit_table, read_table, score_column
from .score import Score
from .scorer import Scorer


class UserModel(Protocol):
    def fit(self, graph: TrainingGraph, /) -> Any: ...

    def score(self, pairs: Ints, /) -> Any: ...


def users_score(given: Any) -> Score:
    if isinstance(given, type):
        raise InputError(f"{given.__name__} is a class. Pass an instance of it: {given.__name__}().")
    if isinstance(given, str | Path):
        return _of_table(read_table(Path(given)), Path(given).stem)
    if isinstance(given, pd.DataFrame):
        return _of_table(given, "score")
    if callable(given) and not hasattr(given, "fit"):
        name = getattr(given, "__name__", "custom").strip("<>")
        return Score.of_function(given, **_named(name))
    if not hasattr(given, "fit") and not hasattr(given, "score"):
        raise InputError(
            "A score is a name, a function of (matrix, pairs), a model with fit(graph) and score(pairs), a "
            f"scikit-learn classifier, or a table of scores. This {type(given).__name__} is none of them."
        )
    if _is_classifier(given):
        return auto_with(given, _name_of(given))
    _check_model(given)
    return Score(**_named(_name_of(given)), fit=partial(_fit_model, given), uses_contacts=True, uses_attributes=True)


def _is_classifier(given: Any) -> bool:
    from sklearn.base import BaseEstimator, is_classifier  # slow to import

    return isinstance(given, BaseEstimator) and bool(is_classifier(given))


def _name_of(model: Any) -> str:
    """A pipeline goes by its last step."""
    if isinstance(name := getattr(model, "name", None), str):
        return name
    if hasattr(model, "named_steps"):
        return _name_of(model[-1])
    return type(model).__name__


def _of_table(table: pd.DataFrame, default_name: str) -> Score:
    column = score_column(table)
    name = default_name if column == "score" else column
    fit = partial(fit_table, table)
    return Score(**_named(name), fit=fit, uses_contacts=True, uses_attributes=True, ranks_hits=True)


def _named(name: str) -> dict[str, Any]:
    return {"name": name, "title": name, "formula": "", "source": ""}


def _check_model(model: object) -> None:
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


def _fit_model(model: UserModel, snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> Scorer:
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
