"""Each result in words. Importing a module here registers its summary with `results.base.summarise`."""

from . import check, evaluation, health, info, pnr, prediction, snr, sweep

__all__ = ["check", "evaluation", "health", "info", "pnr", "prediction", "snr", "sweep"]
