"""Each result in words. Importing a module here registers its summary with `results.base.summarise`."""

from . import evaluation, info, pnr, prediction, snr, sweep

__all__ = ["evaluation", "info", "pnr", "prediction", "snr", "sweep"]
