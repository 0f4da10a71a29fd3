"""The likeliest hits, each with its chance and the common neighbours behind it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..data.adjacency import Adjacency
from ..data.arrays import Floats, Ints
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..scores.scorer import Scorer
from ..splits.seeds import Purpose, Trial
from ..splits.splitters import FEWEST_LINKS
from ..splits.task import Task
from .method import Method
from .pnr import Calibration, NoValidationFolds, calibrate
from .top import top_for, top_pairs

MOST_CHANCE = 0.99
"""No forecast is certain, however well the past bore it out."""


@dataclass(frozen=True)
class Predictor:
    """A method that is fitted on all the data, and ready to list."""

    d: int
    plain: Scorer
    calibration: Calibration | None
    pnr: bool

    @staticmethod
    def fit(whole: Snapshot, task: Task, method: Method, trial: Trial, pnr: bool = False) -> "Predictor":
        d, snapshot, task = method.prefix(whole, task, trial)
        plain = method.score.scorer(snapshot, task, trial.rng(Purpose.SCORE))
        can_calibrate = len(task.known_keys(snapshot)) >= FEWEST_LINKS
        if pnr and not can_calibrate:
            raise InputError(f"--pnr needs at least {FEWEST_LINKS} links to learn from.")
        calibration = None
        if can_calibrate and (pnr or not method.score.gives_chances):
            try:
                calibration = calibrate(snapshot, task, method.score, trial.rng(Purpose.CALIBRATION))
            except NoValidationFolds:
                if pnr:
                    raise
        return Predictor(d, plain, calibration, pnr)

    @property
    def snapshot(self) -> Snapshot:
        return self.plain.snapshot

    @property
    def task(self) -> Task:
        return self.plain.task

    @cached_property
    def ranker(self) -> Scorer:
        """What orders the lists."""
        return self.calibration.rerank(self.plain) if self.calibration and self.pnr else self.plain

    @property
    def new_links(self) -> int | None:
        """Without a window, the probabilities are for the time until there are this many more links of the kind."""
        if self.task.window is not None:
            return None
        return max(round(self.task.growth * len(self.task.known_keys(self.snapshot))), 1)

    @property
    def start(self) -> float | None:
        """Where the record ends."""
        if self.task.window is not None:
            return self.task.window.start
        return self.snapshot.history.end if self.snapshot.timed and len(self.snapshot.links) else None

    def chances(self, scores: Floats) -> Floats:
        if self.calibration is None:
            return np.minimum(self.plain.chances(scores), MOST_CHANCE)
        return np.minimum(self.calibration.chance(scores, self.task, self.pnr), MOST_CHANCE)

    def top(self, count: int, node: int | None = None) -> pd.DataFrame:
        """The `count` best pairs, or those of one node, which is then their source."""
        ranked = top_pairs(self.ranker, count) if node is None else top_for(self.ranker, node, count)
        first, second = ranked.pairs
        scores = self.plain.pairs(first, second)
        if node is not None:
            second = np.where(first == node, second, first)
            first = np.full(len(first), node)
        return _rows(self.snapshot, first, second, scores, self.chances(scores))


def _rows(snapshot: Snapshot, first: Ints, second: Ints, scores: Floats, chances: Floats) -> pd.DataFrame:
    ids = snapshot.ids.to_numpy(object)
    via = _common_neighbours(snapshot.adjacency, first, second)
    return pd.DataFrame(
        {
            "rank": np.arange(1, len(first) + 1),
            "source": ids[first],
            "target": ids[second],
            "score": scores,
            "probability": chances,
            "via": pd.Series([ids[nodes].tolist() for nodes in via], dtype=object),
            "via_core": [int(np.sum(nodes < snapshot.core)) for nodes in via],
            "via_fringe": [int(np.sum(nodes >= snapshot.core)) for nodes in via],
        }
    )


def _common_neighbours(graph: Adjacency, first: Ints, second: Ints) -> list[Ints]:
    """Each pair's, the most particular to it (lowest degree) first."""
    shared = graph.shared(first, second)
    rows = np.split(shared.indices, shared.indptr[1:-1])[: len(first)]
    return [row[np.lexsort((row, graph.degrees[row]))] for row in rows]
