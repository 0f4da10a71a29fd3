"""The compiled loops. They release the GIL, so plain threads run them on every core."""

import zlib
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from ...messages import note
from ..version import VERSION

Function = TypeVar("Function", bound=Callable[..., object])

# numba notices an edit only to the file of the cached function, not to the kernels that it calls.
_FILES = sorted(Path(__file__).parents[2].glob("*/kernels/*.py"))
_EDITION = zlib.crc32(b"".join([VERSION.encode(), *map(Path.read_bytes, _FILES)]))

# Kernels allocate nothing, so they can do without reference counting, which is slow inside a loop.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

index = cast(Callable[[Any], int], np.uint64)
"""Marks an index as not negative, which spares numba a check on every use."""


class _Kernel:
    """Stands for numba's dispatcher, also in other kernels. Commands that run none are spared importing numba."""

    def __init__(self, function: Callable[..., object], *, is_inlined: bool) -> None:
        self._function = function
        self._is_inlined = is_inlined

    def __call__(self, *arguments: object, **keywords: object) -> object:
        return self._dispatcher(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # whoever inspects a module asks for those
            raise AttributeError(name)
        return getattr(self._dispatcher, name)

    @cached_property
    def _dispatcher(self) -> Any:
        function, numba = self._function, _numba()
        if self._is_inlined:
            return numba.njit(function, **_OPTIONS, inline="always")
        # numba names its files after this, wherever it keeps them.
        function.__qualname__ = f"{function.__name__}_{_EDITION:x}"
        try:
            return numba.njit(function, **_OPTIONS, cache=True)
        except RuntimeError:  # there is no writable place
            return numba.njit(function, **_OPTIONS)


@cache
def _numba() -> Any:
    import numba

    class Listener(numba.core.event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"].py_func.__module__.startswith("cflp_graph."):
                _announce()

        def on_end(self, _ended: Any) -> None:
            pass

    numba.core.event.register("numba:compile", Listener())
    return numba


@cache
def _announce() -> None:
    note("Compiling the fast loops. This takes a few seconds, once for each kind of analysis.")


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result wherever numba finds a writable place."""
    return cast(Function, _Kernel(function, is_inlined=False))


def inlined(function: Function) -> Function:
    """A helper of other kernels."""
    return cast(Function, _Kernel(function, is_inlined=True))
