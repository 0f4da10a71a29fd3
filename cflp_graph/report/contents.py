"""What a report asks of each dataset, and the results that it is handed."""

from dataclasses import dataclass

from ..errors import CflpError
from ..results import Evaluation, Pnr, Prediction, Prefix, Sweep
from ..splits.horizons import HorizonLike
from ..splits.task import PairKind

SWEPT_SCORES = ("cn", "jaccard")
"""The first is the one that the answer speaks of."""
PNR_SCORE = "jaccard"
LEARNED_SCORE = "auto"
PREDICTIONS = 15


@dataclass(frozen=True, kw_only=True)
class FringeStudy:
    """What the links between members say about the fringe and the scores."""

    sweep: Sweep
    evaluation: Evaluation
    too_large_for: tuple[str, ...]
    """The scores that are missing from the evaluation, because the dataset is past their limit of size."""
    pnr: Pnr


@dataclass(frozen=True, kw_only=True)
class Contents:
    name: str
    by: str | None
    horizon: HorizonLike | None
    seed: int
    whole: Prefix
    forecasts: dict[PairKind, Prediction | CflpError]
    """For each kind of pairs that the dataset has, its list or why there is none."""
    study: FringeStudy | None
    """None where there are too few links between members to test on."""
