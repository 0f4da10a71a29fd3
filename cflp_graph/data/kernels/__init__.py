"""The compiled loops. They release the GIL, so plain threads run them on every core."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

from ..version import VERSION

Function = TypeVar("Function", bound=Callable[..., object])

# numba notices an edit only to the file of the cached function, not to the kernels that it calls.
_FILES = sorted(Path(__file__).parents[2].glob("*/kernels/*.py"))
_EDITION = zlib.crc32(b"".join([VERSION.encode(), *map(Path.read_bytes, _FILES)]))

# Kernels allocate nothing, so they can do without reference counting, which is slow inside a loop.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}

index = cast(Callable[[Any], int], np.uint64)
"""Marks an index as not negative, which spares numba a check on every use."""


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result wherever numba finds a writable place."""
    name = function.__qualname__
    function.__qualname__ = f"{name}_{_EDITION:x}"  # numba names its files after this, wherever it keeps them
    try:
        return cast(Function, numba.njit(function, **_OPTIONS, cache=True))
    except RuntimeError:  # there is no such place
        return cast(Function, numba.njit(function, **_OPTIONS))
    finally:
        function.__qualname__ = name


def inlined(function: Function) -> Function:
    """A helper of other kernels."""
    return cast(Function, numba.njit(function, **_OPTIONS, inline="always"))
