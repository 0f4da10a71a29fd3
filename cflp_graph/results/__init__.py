"""What the analyses give back: small frozen objects that become frames, text and plots."""

from .base import Block, Result
from .check import Check
from .evaluation import Evaluation
from .health import Health
from .info import Info, Prefix
from .pnr import Pnr
from .prediction import Prediction
from .snr import Snr
from .sweep import Sweep, combine

__all__ = [
    "Block",
    "Check",
    "Evaluation",
    "Health",
    "Info",
    "Pnr",
    "Prediction",
    "Prefix",
    "Result",
    "Snr",
    "Sweep",
    "combine",
]
