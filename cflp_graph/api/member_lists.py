"""Each member's own lists for the report, from models that are already fitted."""

import numpy as np
import pandas as pd

from ..analysis.prediction import Predictor
from ..data.arrays import Ints, pair_keys
from ..data.snapshot import Snapshot
from ..report.members import Members, pack_members
from ..splits.task import PairKind
from .model import Model
from .working import working

LIST_LENGTH = 10
FEWEST_BYTES_FOR_A_LIST = 100
MOST_PAIRS = 20_000_000
"""How many candidates may be scored for the lists of one kind."""


def gather_members(models: dict[PairKind, Model], budget_bytes: int) -> Members:
    """The lists that `predict --for` gives, for as many of the members with most contacts as fit in the budget."""
    predictors = {kind: model._predictor for kind, model in models.items()}
    snapshot = max((predictor.snapshot for predictor in predictors.values()), key=lambda each: each.nodes)
    by_contacts = np.argsort(-snapshot.adjacency.degrees[: snapshot.core], kind="stable")
    room = max(budget_bytes, 0) // (FEWEST_BYTES_FOR_A_LIST * len(models))
    members = by_contacts[: min(room, *map(_affordable, predictors.values()))]
    with working():
        lists = {kind: _lists(predictor, snapshot, members) for kind, predictor in predictors.items()}
    dataset = next(iter(models.values())).dataset
    return pack_members(dataset, snapshot, members, lists, budget_bytes)


def _affordable(predictor: Predictor) -> int:
    """How many members' candidates can be scored."""
    core = predictor.snapshot.core
    return max(MOST_PAIRS * core // max(predictor.plain.candidates.count, 1), 1)


def _lists(predictor: Predictor, snapshot: Snapshot, members: Ints) -> pd.DataFrame:
    """These members' lists. Each model numbers the nodes its own way, so they are given the `snapshot`'s numbers."""
    own = predictor.snapshot
    everyone = np.ones(own.nodes, bool)
    if len(members) == own.core or predictor.task.pairs.are_ties:
        parts = [predictor.top_per_member(LIST_LENGTH, everyone)]
    else:
        nodes = own.ids.get_indexer(snapshot.ids[members])
        parts = [predictor.top_for(node, LIST_LENGTH, everyone) for node in nodes]
    none = np.zeros(0, np.int32)
    sources = np.concatenate([none, *(part.sources for part in parts)])
    targets = np.concatenate([none, *(part.targets for part in parts)])
    scores = np.concatenate([none, *(part.ranked_by for part in parts)])
    numbers = snapshot.ids.get_indexer(own.ids)
    wanted = np.isin(numbers[sources], members)
    sources, targets, scores = sources[wanted], targets[wanted], scores[wanted]
    rows = pd.DataFrame(
        {"member": numbers[sources], "partner": numbers[targets], "probability": predictor.chances(scores)}
    )
    if predictor.task.pairs.are_ties:
        assert predictor.task.window is not None
        times = own.links.last[np.searchsorted(own.links.keys, pair_keys(sources, targets))]
        rows["last_contact"] = [own.clock.show_briefly(time, predictor.task.window.length) for time in times]
    return rows
