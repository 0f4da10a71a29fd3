"""The score that a user has brought: a function, a model with `fit` and `score`, a classifier or a table."""

import inspect
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ..data.arrays import Floats, Ints, key_pairs, pair_keys, run_starts
from ..data.names import listed
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..splits.task import PairKind, Task
from ..splits.training_graph import TrainingGraph, fingerprint, known_outsiders, rows_of
from .auto import auto_with
from .custom import CustomScorer, check_whole_fringe
from .score import Score
from .scorer import Batch, ListedScorer, Scorer

KEY_COLUMNS = ["split", "source", "target"]


class UserModel(Protocol):
    def fit(self, graph: TrainingGraph, /) -> Any: ...

    def score(self, pairs: Ints, /) -> Any: ...


def users_score(given: Any) -> Score:
    if isinstance(given, type):
        raise InputError(f"{given.__name__} is a class. Pass an instance of it: {given.__name__}().")
    if isinstance(given, str | Path):
        return _of_table(_read_table(Path(given)), Path(given).stem)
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
    column = _score_column(table)
    name = default_name if column == "score" else column
    fit = partial(_fit_table, table)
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


def _read_table(file: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(file.expanduser())
    except FileNotFoundError as error:
        raise InputError(f"Cannot read scores from {file}: there is no such file.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read scores from {file}, which must be Parquet: {error}") from error


def _score_column(table: pd.DataFrame) -> str:
    """The one column besides those that say which pair is meant."""
    others = [name for name in table.columns if name not in KEY_COLUMNS]
    if len(others) != 1 or sorted(table.columns.drop(others)) != sorted(KEY_COLUMNS):
        raise InputError(
            "A table of scores has the columns split, source and target, as a split's candidates do, and one more "
            f"for the score. This one has {listed(map(str, table.columns))}."
        )
    scores = table[others[0]]
    if not pd.api.types.is_numeric_dtype(scores) or not np.isfinite(scores.to_numpy(float, na_value=np.nan)).all():
        raise InputError(f"Every score in the column {others[0]!r} must be a finite number.")
    return str(others[0])


def _fit_table(table: pd.DataFrame, snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> Scorer:
    """Its scores count only on the very split that they were computed from."""
    check_whole_fringe(task)
    rows = _rows_of_split(table, fingerprint(snapshot, task))
    keys = pair_keys(*rows_of(rows, snapshot.ids).T)
    scores = rows.drop(columns=KEY_COLUMNS).to_numpy(float).ravel()
    kept = np.flatnonzero(task.candidates(snapshot).contains(*key_pairs(keys)))
    if not len(kept):
        raise InputError(f"The table scores no candidate of split {rows['split'].iloc[0]}.")
    kept = kept[np.argsort(keys[kept], kind="stable")]
    keys, scores = keys[kept], scores[kept]
    is_first = run_starts(keys)
    if (conflicts := ~is_first & run_starts(scores)).any():
        source, target = (snapshot.ids[ends[0]] for ends in key_pairs(keys[conflicts]))
        raise InputError(f"The table gives {source!r} and {target!r} two different scores. A pair has no direction.")
    if task.pairs is PairKind.FADING:
        scores = -scores
    return _Table(snapshot, task, keys[is_first], scores[is_first])


def _rows_of_split(table: pd.DataFrame, wanted: str) -> pd.DataFrame:
    for name in table["split"].unique():
        if str(name).endswith(f"-{wanted}"):
            return table[table["split"] == name]
    raise InputError(
        f"The table has no scores for this training data, whose split's name would end in -{wanted}. Score every "
        "split, and evaluate with the options that made them, on the same data. A table cannot be fitted again, "
        "so it cannot predict, sweep, or take --pnr or --d."
    )


class _Table(ListedScorer):
    """The candidates that are not among the `keys` tie for last place."""

    def __init__(self, snapshot: Snapshot, task: Task, keys: Ints, scores: Floats) -> None:
        super().__init__(snapshot, task, keys, scores)
        self.blocks = self.exception_blocks
        self.unlisted_score = float(scores.min() - (np.abs(scores).max() or 1))

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        yield self.exceptions(start, stop)
