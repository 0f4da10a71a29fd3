"""What a report asks of each dataset, and the results that it is handed."""

from dataclasses import dataclass

from ..results import Evaluation, Pnr, Prediction, Prefix, Sweep

SWEPT_SCORES = ("cn", "jaccard")
"""The first is the one that the answer speaks of."""
PNR_SCORE = "jaccard"
LEARNED_SCORE = "auto"
PREDICTIONS = 15


@dataclass(frozen=True, kw_only=True)
class Contents:
    name: str
    by: str | None
    seed: int
    whole: Prefix
    sweep: Sweep
    evaluation: Evaluation
    too_large_for: tuple[str, ...]
    """The scores that are missing from the evaluation, because the dataset is past their limit of size."""
    pnr: Pnr
    prediction: Prediction
