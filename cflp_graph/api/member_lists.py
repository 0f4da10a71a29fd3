"""Each member's own lists for the report, from models that are already fitted."""

import numpy as np
import pandas as pd

from .. import limits
from ..analysis.prediction import Listed, Predictor
from ..data.addresses import is_automated
from ..data.arrays import Ints, pair_keys
from ..data.snapshot import Snapshot
from ..report.members import Members, pack_members
from ..report.phrases import moment
from ..splits.candidates import Choice
from ..splits.task import PairKind
from .model import Model
from .working import working

LONGEST_LIST = 10
SHORTEST_LIST = 5
FEWEST_BYTES_FOR_A_LIST = 150
MOST_PAIRS = 30_000_000
"""Where members are asked one by one, how many candidates may be scored for each kind."""


def gather_members(models: dict[PairKind, Model], budget_bytes: int) -> Members:
    """The lists that `predict --for` gives, for as many of the members with most ties as fit in the budget."""
    predictors = {kind: model._predictor for kind, model in models.items()}
    snapshot = max((predictor.snapshot for predictor in predictors.values()), key=lambda each: each.nodes)
    by_contacts = np.argsort(-snapshot.adjacency.degrees[: snapshot.core], kind="stable")
    by_contacts = by_contacts[~is_automated(snapshot)[by_contacts]]
    members = by_contacts[: max(budget_bytes, 0) // (FEWEST_BYTES_FOR_A_LIST * len(models))]
    # One pass gives every member's list, far sooner than asking each. But it has a limit of rows.
    length = min(LONGEST_LIST, limits.PREDICTIONS.most // snapshot.core)
    in_one_pass = length >= SHORTEST_LIST
    if not in_one_pass:
        length = LONGEST_LIST
        members = members[: max(MOST_PAIRS // snapshot.nodes, 1)]

    lists = {}
    for kind, predictor in predictors.items():
        own = predictor.snapshot
        people = Choice(~is_automated(own))
        with working():
            if in_one_pass:
                parts = [predictor.top_per_member(length, people)]
            else:
                parts = [predictor.top_for(node, length, people) for node in own.ids.get_indexer(snapshot.ids[members])]
        lists[kind] = _rows(predictor, parts, snapshot, members)
    dataset = next(iter(models.values())).dataset
    return pack_members(dataset, snapshot, members, lists, budget_bytes)


def _rows(predictor: Predictor, parts: list[Listed], snapshot: Snapshot, members: Ints) -> pd.DataFrame:
    """These members' rows. Each model numbers the nodes its own way, so they are given the `snapshot`'s numbers."""
    own = predictor.snapshot
    none = np.zeros(0, np.int32)
    sources = np.concatenate([none, *(part.sources for part in parts)])
    targets = np.concatenate([none, *(part.targets for part in parts)])
    scores = np.concatenate([np.zeros(0), *(predictor.scores_of(part) for part in parts)])
    numbers = snapshot.ids.get_indexer(own.ids)
    wanted = np.isin(numbers[sources], members)
    sources, targets, scores = sources[wanted], targets[wanted], scores[wanted]
    rows = pd.DataFrame(
        {"member": numbers[sources], "partner": numbers[targets], "probability": predictor.probabilities(scores)}
    )
    if predictor.task.pairs.are_ties:
        times = own.links.last[np.searchsorted(own.links.keys, pair_keys(sources, targets))]
        rows["last_contact"] = [moment(time, predictor.task.window, own.clock) for time in times]
    return rows
