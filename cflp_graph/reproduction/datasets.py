"""Scratch copies of the public datasets, and the exhibits that are made from them."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..api.dataset import Dataset
from ..api.store import Store
from ..figures.canvas import Canvas
from ..io.recipes import Recipe
from ..results import Info, Sweep


@dataclass(frozen=True)
class Exhibit:
    """One figure or table of a paper, as we redraw it."""

    file: str
    """The name of its picture and its CSV file, without their endings."""
    title: str
    text: str
    figure: Canvas | None = None
    table: pd.DataFrame | None = None


class PublicDatasets:
    """Loads each on first use, under a scratch name, and drops them all when it is closed."""

    def __init__(self, store: Store, folder: Path | None, trials: int) -> None:
        self.store = store
        self.folder = folder
        self.trials = trials
        self.recipes: list[Recipe] = []
        self._prefix = f"reproduce-{uuid.uuid4().hex[:6]}-"

    def close(self) -> None:
        for name in list(self.store):
            if name.startswith(self._prefix):
                self.store.drop(name)

    def dataset(self, name: str) -> Dataset:
        if self._prefix + name not in self.store:
            recipe = Recipe.named(name)
            self.store.load(self._prefix + name, **recipe.options(self.folder))
            self.recipes.append(recipe)
        return self.store[self._prefix + name]

    def derive(self, name: str, new: str, core_where: str) -> str:
        self.store.derive(self.dataset(name).name, self._prefix + new, core_where=core_where)
        return new

    def counts(self, names: Sequence[str]) -> pd.DataFrame:
        return Info.frame([replace(self.dataset(name).info(), name=name) for name in names])

    def sweep(self, names: Sequence[str], orders: Sequence[str], by: str | None = None) -> Sweep:
        parts = []
        for name in names:
            sweep = self.dataset(name).sweep(["cn", "jaccard"], orders, by=by, trials=self.trials)
            parts.append(replace(sweep.datasets[0], name=name))
        return Sweep(tuple(parts))

    def evaluate(self, name: str, scores: Sequence[str], test_fraction: object = 0.1, **options: Any) -> pd.DataFrame:
        evaluation = self.dataset(name).evaluate(scores, trials=self.trials, test_fraction=test_fraction, **options)
        return evaluation.to_frame().assign(dataset=name)
