"""The setting in which every analysis runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .. import workers
from ..data.kernels.announcing import announcing
from ..messages import progress

if TYPE_CHECKING:
    from concurrent.futures import Executor


@contextmanager
def working(executor: "Executor | None" = None) -> Iterator[None]:
    with workers.using(executor, progress), announcing():
        yield
