"""The setting in which every analysis runs."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from .. import workers
from ..data.adjacency import Adjacency
from ..data.kernels.announcing import announcing
from ..data.links import Links
from ..messages import progress


@contextmanager
def working(executor: Executor | None = None) -> Iterator[None]:
    with workers.using(executor, progress), announcing():
        yield


@contextmanager
def warming_up() -> Iterator[None]:
    """Start numba meanwhile. Its first call takes as long as a small read, which mostly waits for Neo4j."""
    one_link = Links.from_contacts(np.array([0]), np.array([1]))
    with ThreadPoolExecutor(1) as thread:
        thread.submit(Adjacency.of, 2, 2, one_link)  # whatever goes wrong there is raised by the real call
        yield
