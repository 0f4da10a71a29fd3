"""Link prediction in networks that were only partly observed.

Start with `connect()`. Names load on first use, so that importing the package is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .data.version import VERSION
from .errors import CflpError, InputError, LimitError, ServerError, UnknownDatasetError

if TYPE_CHECKING:
    from .api import snr
    from .api.dataset import Dataset
    from .api.store import Store, connect
    from .data import generate
    from .results import combine

__version__ = VERSION
__all__ = [
    "CflpError",
    "Dataset",
    "InputError",
    "LimitError",
    "ServerError",
    "Store",
    "UnknownDatasetError",
    "combine",
    "connect",
    "generate",
    "snr",
]
_MODULES = {"generate": "data.generate", "snr": "api.snr"}
_HOMES = {"Store": "api.store", "connect": "api.store", "Dataset": "api.dataset", "combine": "results"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    if name in _MODULES:
        return import_module(f".{_MODULES[name]}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
