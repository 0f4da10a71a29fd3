"""The setting in which every analysis runs."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from importlib import import_module

import numpy as np

from .. import workers
from ..data.adjacency import Adjacency
from ..data.links import Links
from ..messages import progress
from ..scores.auto import AUTO
from ..scores.auto.models import import_sklearn
from ..scores.score import Score

SHARED_WITH_SKLEARN = ("..scores.auto.learn", "scipy.optimize", "scipy.sparse.csgraph", "rich.progress")


@contextmanager
def working(executor: Executor | None = None) -> Iterator[None]:
    with workers.using(executor, progress):
        yield


@contextmanager
def warming_up(scores: Sequence[Score]) -> Iterator[None]:
    """Start numba and import the learner meanwhile. That takes as long as a small read, which mostly waits for Neo4j.

    scikit-learn goes on loading while the first features are built, so all that they share is loaded before it.
    Whatever goes wrong here is raised later, by the real call.
    """
    thread = ThreadPoolExecutor(1)
    first = [thread.submit(Adjacency.of, 2, 2, Links.from_contacts(np.array([0]), np.array([1])))]
    if AUTO in scores:
        first += [thread.submit(import_module, name, __package__) for name in SHARED_WITH_SKLEARN]
        first.append(thread.submit(workers.blas))
        thread.submit(import_sklearn)
    thread.shutdown(wait=False)
    yield
    wait(first)
