"""The likeliest new core links, each with its chance and the common neighbours behind it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.adjacency import Adjacency
from ..data.arrays import Floats, Ints
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..splits.seeds import Purpose, Trial
from ..splits.splitters import FEWEST_LINKS
from ..splits.task import Task
from .method import Method
from .pnr import calibrate
from .top import top_for, top_pairs


@dataclass(frozen=True)
class Predicted:
    rows: pd.DataFrame
    d: int
    new_links: int
    """The probabilities are for the time until the core has gained this many links."""


def predict(
    whole: Snapshot, task: Task, method: Method, trial: Trial, count: int, node: int | None = None, pnr: bool = False
) -> Predicted:
    """The `count` best pairs, or those of the member `node`."""
    d, snapshot = method.prefix(whole, task, trial)
    plain = method.score.fit(snapshot, task, trial.rng(Purpose.SCORE))
    can_calibrate = len(snapshot.core_keys) >= FEWEST_LINKS
    if pnr and not can_calibrate:
        raise InputError(f"--pnr needs at least {FEWEST_LINKS} links between core members to learn from.")
    calibration = None
    if can_calibrate and (pnr or not method.score.gives_chances):
        calibration = calibrate(snapshot, task, method.score, trial.rng(Purpose.CALIBRATION))
    scorer = calibration.rerank(plain) if calibration and pnr else plain
    ranked = top_pairs(scorer, count) if node is None else top_for(scorer, node, count)
    first, second = ranked.pairs
    scores = plain.pairs(first, second)
    chances = calibration.chance(scores, task.growth, pnr) if calibration else plain.chances(scores)
    if node is not None:
        second = np.where(first == node, second, first)
        first = np.full(len(first), node)
    new_links = max(round(task.growth * len(snapshot.core_keys)), 1)
    return Predicted(_rows(snapshot, first, second, scores, chances), d, new_links)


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
