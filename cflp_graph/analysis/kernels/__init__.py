"""The compiled loops. They release the GIL, so plain threads run them on every core."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# numba notices an edit only to the file of the cached function, not to the kernels that it calls.
_HERE = Path(__file__).parent
_EDITION = zlib.crc32(repr([file.stat().st_mtime_ns for file in sorted(_HERE.glob("*.py"))]).encode())


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result wherever numba finds a writable place."""
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(usual or _HERE / "__pycache__", f"cflp-{_EDITION:x}"))
    try:
        return cast(Function, numba.njit(function, nogil=True, error_model="numpy", cache=True))
    except RuntimeError:  # there is no such place
        return cast(Function, numba.njit(function, nogil=True, error_model="numpy"))
    finally:
        numba.config.CACHE_DIR = usual


def inlined(function: Function) -> Function:
    """A helper of other kernels. Inlined, it costs no reference counting for the arrays that it takes."""
    return cast(Function, numba.njit(function, error_model="numpy", inline="always"))
