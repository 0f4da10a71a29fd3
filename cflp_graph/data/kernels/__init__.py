"""The compiled loops. They release the GIL, so plain threads run them on every core."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., object])

# numba notices an edit only to the file of the cached function, not to the kernels that it calls.
_HERE = Path(__file__).parent
_FILES = sorted(_HERE.parents[1].glob("*/kernels/*.py"))
_EDITION = zlib.crc32(repr([file.stat().st_mtime_ns for file in _FILES]).encode())

# Kernels allocate nothing, so they can do without reference counting, which is slow inside a loop.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}

index = cast(Callable[[Any], int], np.uint64)
"""Marks an index as not negative, which spares numba a check on every use."""


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result wherever numba finds a writable place."""
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(usual or _HERE / "__pycache__", f"cflp-{_EDITION:x}"))
    try:
        return cast(Function, numba.njit(function, **_OPTIONS, cache=True))
    except RuntimeError:  # there is no such place
        return cast(Function, numba.njit(function, **_OPTIONS))
    finally:
        numba.config.CACHE_DIR = usual


def inlined(function: Function) -> Function:
    """A helper of other kernels."""
    return cast(Function, numba.njit(function, **_OPTIONS, inline="always"))
