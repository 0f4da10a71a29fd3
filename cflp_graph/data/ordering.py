"""The order in which the fringe joins the core."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..workers import cached_property
from .arrays import Ints, distinct, offsets_of

BY_ID = "by id"
"""The name of an order that stands in where any real one would give test links away."""


@dataclass(frozen=True)
class Ordering:
    """Each step brings in one fringe node, or one group of them."""

    name: str
    steps: Ints
    """For each fringe node, the step from 1 at which it joins, or 0 if it never does."""
    labels: pd.Index
    """The node or group that each step brings in."""
    shuffled: bool = False
    """Whether each trial takes the steps in a random order."""

    @staticmethod
    def one_by_one(name: str, ids: pd.Index, *, shuffled: bool = False) -> "Ordering":
        """The fringe nodes with these ids, as they are numbered."""
        return Ordering(name, np.arange(1, len(ids) + 1), ids, shuffled)

    def __len__(self) -> int:
        return len(self.labels)

    def shuffle(self, rng: np.random.Generator) -> "Ordering":
        order = rng.permutation(len(self))
        steps = np.append(0, np.argsort(order) + 1)[self.steps]
        return Ordering(self.name, steps, self.labels[order])

    def among(self, fringe: Ints) -> "Ordering":
        """The same order for these fringe nodes alone, counted from 0."""
        used = distinct(np.append(0, self.steps[fringe]))
        steps = np.searchsorted(used, self.steps[fringe])
        return replace(self, steps=steps, labels=self.labels[used[1:] - 1])

    @cached_property
    def sizes(self) -> Ints:
        """How many fringe nodes each prefix has, from d = 0."""
        return offsets_of(np.bincount(self.steps, minlength=len(self) + 1)[1:])

    @cached_property
    def _joining(self) -> Ints:
        never = len(self.steps) - self.sizes[-1]
        return np.argsort(self.steps, kind="stable")[never:]

    def prefix(self, core: int, d: int | None = None) -> Ints:
        """The numbers of the fringe nodes of prefix `d`, in the order in which they join."""
        steps = len(self) if d is None else min(d, len(self))
        return core + self._joining[: self.sizes[steps]]


def spread_points(last: int, count: int) -> Ints:
    """`count` values of d from 0 to `last`, evenly spaced on a log axis as far as whole numbers allow."""
    if count > last:
        return np.arange(last + 1)
    points = [0]
    while (left := count - len(points)) > 1:
        points.append(max(points[-1] + 1, round(points[-1] * (last / max(points[-1], 1)) ** (1 / left))))
    return np.array([*points, last])
