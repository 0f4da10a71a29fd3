"""Find the scores, and match what a user asked for to them."""

import pkgutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard

import pandas as pd

from ..data.names import find_name, simplified
from ..errors import InputError
from .custom import ScoreFunction
from .score import Score
from .users_own import UserModel, users_score

ScoreLike: TypeAlias = str | ScoreFunction | UserModel | pd.DataFrame | Path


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
    in_order = sorted(found.values(), key=lambda score: (score.neighbourhood is None, score.gives_probabilities))
    return {score.name: score for score in in_order}


def find_score(given: ScoreLike) -> Score:
    if not _is_name(given):
        return users_score(given)
    for score in registered().values():
        if simplified(given) in map(simplified, (score.title, *score.aliases)):
            return score
    return registered()[find_name(given, registered(), "score")]


def find_scores(given: ScoreLike | Sequence[ScoreLike]) -> list[Score]:
    """Each once. A user's own gets a star if its name is taken."""
    # Some models can be iterated over, as a forest can over its trees.
    is_one = isinstance(given, str | pd.DataFrame) or not isinstance(given, Iterable) or hasattr(given, "fit")
    several: Any = [given] if is_one else given
    found: dict[str, Score] = {}
    for each in {id(each): each for each in several}.values():
        score = find_score(each)
        while not _is_name(each) and (score.name in found or score.name in registered()):
            score = replace(score, name=f"{score.name}*")
        found[score.name] = score
    if not found:
        raise InputError("Name at least one score.")
    return list(found.values())


def _is_name(given: object) -> TypeGuard[str]:
    return isinstance(given, str) and not given.lower().endswith(".parquet")
