"""Tell which kind of score a user has brought: a function, a model, a classifier or a table."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .auto import auto_with
from .from_table import fit_table, read_table, score_column
from .score import Fit, Score
from .user_model import check_model, fit_model


def users_score(given: Any) -> Score:
    if isinstance(given, type):
        raise InputError(f"{given.__name__} is a class. Pass an instance of it: {given.__name__}().")
    if isinstance(given, str | Path):
        return _of_table(read_table(Path(given)), Path(given).stem)
    if isinstance(given, pd.DataFrame):
        return _of_table(given, "score")
    if callable(given) and not hasattr(given, "fit"):
        name = getattr(given, "__name__", "custom").strip("<>")
        return Score.of_function(given, name=name, title=name, formula="", source="")
    if not hasattr(given, "fit") and not hasattr(given, "score"):
        raise InputError(
            "A score is a name, a function of (matrix, pairs), a model with fit(graph) and score(pairs), a "
            f"scikit-learn classifier, or a table of scores. This {type(given).__name__} is none of them."
        )
    if _is_classifier(given):
        return auto_with(given, _name_of(given))
    check_model(given)
    return _on_all_the_training_data(_name_of(given), partial(fit_model, given))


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
    return _on_all_the_training_data(name, partial(fit_table, table), ranks_hits=True)


def _on_all_the_training_data(name: str, fit: Fit, *, ranks_hits: bool = False) -> Score:
    return Score(
        name=name,
        title=name,
        formula="",
        source="",
        fit=fit,
        uses_contacts=True,
        uses_attributes=True,
        ranks_hits=ranks_hits,
    )
