"""Link prediction in networks that were only partly observed.

Start with `connect()`. Names load on first use, so that importing the package is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .data.version import VERSION
from .errors import CflpError, InputError, LimitError, ServerError, UnavailableError, UnknownDatasetError

if TYPE_CHECKING:
    from .api import snr
    from .api.dataset import Dataset
    from .api.model import Model
    from .api.splits import Split, Splits
    from .api.store import Store, connect
    from .data import generate
    from .data.network import Network
    from .results import Check, Evaluation, Health, Info, Pnr, Prediction, Prefix, Snr, Sweep, combine
    from .splits.training_graph import TrainingGraph

__version__ = VERSION
__all__ = [
    "CflpError",
    "Check",
    "Dataset",
    "Evaluation",
    "Health",
    "Info",
    "InputError",
    "LimitError",
    "Model",
    "Network",
    "Pnr",
    "Prediction",
    "Prefix",
    "ServerError",
    "Snr",
    "Split",
    "Splits",
    "Store",
    "Sweep",
    "TrainingGraph",
    "UnavailableError",
    "UnknownDatasetError",
    "combine",
    "connect",
    "generate",
    "snr",
]
_MODULES = {"generate": "data.generate", "snr": "api.snr"}
_HOMES = {
    "Store": "api.store",
    "connect": "api.store",
    "Dataset": "api.dataset",
    "Model": "api.model",
    "Split": "api.splits",
    "Splits": "api.splits",
    "TrainingGraph": "splits.training_graph",
    "Network": "data.network",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f".{_MODULES[name]}", __name__)
    if name in __all__:
        return getattr(import_module(f".{_HOMES.get(name, 'results')}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
