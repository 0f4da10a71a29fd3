"""The setting in which every analysis runs."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

import numpy as np

from .. import workers
from ..data.adjacency import Adjacency
from ..data.links import Links
from ..messages import progress
from ..scores.auto import AUTO
from ..scores.score import Score


@contextmanager
def working(executor: Executor | None = None) -> Iterator[None]:
    with workers.using(executor, progress):
        yield


@contextmanager
def warming_up(scores: Sequence[Score]) -> Iterator[None]:
    """Start numba and import the learner meanwhile. That takes as long as a small read, which mostly waits for Neo4j.

    Whatever goes wrong here is raised later, by the real call.
    """
    one_link = Links.from_contacts(np.array([0]), np.array([1]))
    with ThreadPoolExecutor(1) as thread:
        thread.submit(lambda: Adjacency.of(2, 2, one_link).rows)
        if AUTO in scores:
            thread.submit(import_module, "sklearn.linear_model")
            thread.submit(import_module, "..scores.auto.learn", __package__)
        yield
