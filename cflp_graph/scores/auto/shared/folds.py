"""Draw from each validation fold, on whatever workers there are."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .... import workers
from ....splits.split import Split

Drawn = TypeVar("Drawn")
Draw = Callable[[Split, np.random.Generator], Drawn]


def from_each_fold(
    draw: Draw[Drawn], folds: list[Split], rng: np.random.Generator, *, at_once: bool = True
) -> list[Drawn]:
    """Each has a generator of its own. Unless `at_once`, one machine has only one fold in memory at a time."""
    jobs = list(enumerate(rng.integers(2**32, size=len(folds)).tolist()))
    return list(workers.each(_drawn, (draw, folds), jobs, "Learning", threads=at_once))


def _drawn(shared: tuple[Draw[Drawn], list[Split]], job: tuple[int, int]) -> Drawn:
    draw, folds = shared
    number, seed = job
    return draw(folds[number].unbuilt(), np.random.default_rng(seed))
