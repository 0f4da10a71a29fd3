"""Each result in words. Importing a module here registers its summary with `results.base.summarise`."""

from . import check, dataset, evaluation, pnr, prediction, snr, sweep

__all__ = ["check", "dataset", "evaluation", "pnr", "prediction", "snr", "sweep"]
