"""Keep scikit-learn's own threads out of the way of ours."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    import sklearn  # noqa: F401  # a controller knows only the libraries that are loaded already

    return ThreadpoolController()


def one_openmp_thread() -> AbstractContextManager[object]:
    """Our own threads already fill the cores, and OpenMP's would spin against them. This holds for one thread."""
    limit: AbstractContextManager[object] = _libraries().select(user_api="openmp").limit(limits=1)
    return limit
