"""Find the scores, and match what a user asked for to them."""

import pkgutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..data.names import find_name, simplified
from ..errors import InputError
from .custom import ScoreFunction
from .score import Score
from .user_model import UserModel, check_model, fit_model

ScoreLike = str | ScoreFunction | UserModel


@cache
def registered() -> dict[str, Score]:
    """Every built-in score by name, those of the neighbourhood family first."""
    found: dict[str, Score] = {}
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        for value in vars(import_module(f"{__package__}.{module.name}")).values():
            if not isinstance(value, Score):
                continue
            if value.name in found and found[value.name] is not value:
                raise RuntimeError(
                    f"Two scores are named {value.name!r}, one of them in scores/{module.name}.py. Rename one."
                )
            found[value.name] = value
    in_order = sorted(found.values(), key=lambda score: (score.neighbourhood is None, score.gives_chances))
    return {score.name: score for score in in_order}


def find_score(given: ScoreLike) -> Score:
    if not isinstance(given, str):
        return _users_own(given)
    for score in registered().values():
        if simplified(given) in map(simplified, (score.title, *score.aliases)):
            return score
    return registered()[find_name(given, registered(), "score")]


def find_scores(given: ScoreLike | Sequence[ScoreLike]) -> list[Score]:
    """Each once. A user's own gets a star if its name is taken."""
    # Some models can be iterated over, as a forest can over its trees.
    is_one = isinstance(given, str) or not isinstance(given, Iterable) or hasattr(given, "fit")
    several: Any = [given] if is_one else given
    found: dict[str, Score] = {}
    for each in {id(each): each for each in several}.values():
        score = find_score(each)
        while not isinstance(each, str) and (score.name in found or score.name in registered()):
            score = replace(score, name=f"{score.name}*")
        found[score.name] = score
    if not found:
        raise InputError("Name at least one score.")
    return list(found.values())


def _users_own(given: Any) -> Score:
    if isinstance(given, type):
        raise InputError(f"{given.__name__} is a class. Pass an instance of it: {given.__name__}().")
    is_model = hasattr(given, "fit") or hasattr(given, "score")
    if callable(given) and not hasattr(given, "fit"):
        name = getattr(given, "__name__", "custom").strip("<>")
        return Score.of_function(given, name=name, title=name, formula="", source="")
    if not is_model:
        raise InputError(
            "A score is a name, a function of (matrix, pairs), a model with fit(graph) and score(pairs), or a "
            f"scikit-learn classifier. This {type(given).__name__} is none of them."
        )
    name = given.name if isinstance(getattr(given, "name", None), str) else type(given).__name__
    check_model(given)
    fit = partial(fit_model, given)
    return Score(name=name, title=name, formula="", source="", fit=fit, uses_contacts=True, uses_attributes=True)
