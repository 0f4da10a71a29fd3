"""Scratch copies of the public datasets, and what is made from them."""

import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ..api.dataset import Dataset
from ..api.store import Store
from ..figures.canvas import Canvas
from ..io.recipes import Recipe
from ..results import Sweep


@dataclass(frozen=True)
class Exhibit:
    file: str
    title: str
    text: str
    figure: Canvas | None = None
    table: pd.DataFrame | None = None


class Workshop:
    def __init__(self, store: Store, folder: Path | None, trials: int) -> None:
        self.store, self.folder, self.trials = store, folder, trials
        self.recipes: list[Recipe] = []
        self._prefix = f"reproduce-{uuid.uuid4().hex[:6]}-"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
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

    def sweep(self, names: list[str], orders: list[str], by: str | None = None) -> Sweep:
        sweeps = [self.dataset(name).sweep(["cn", "jaccard"], orders, by=by, trials=self.trials) for name in names]
        return Sweep(tuple(replace(each.datasets[0], name=name) for each, name in zip(sweeps, names, strict=True)))

    def evaluate(self, name: str, scores: Any, **options: Any) -> pd.DataFrame:
        options = {"trials": self.trials, "test_fraction": 0.1, **options}
        return self.dataset(name).evaluate(scores, **options).to_frame().assign(dataset=name)
