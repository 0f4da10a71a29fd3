"""Fit `auto` for missing links."""

import numpy as np

from ....data.arrays import Array, Floats
from ....data.snapshot import Snapshot
from ....splits.splitters import FEWEST_LINKS
from ....splits.task import Task
from ...neighbourhood import COMMON_NEIGHBOURS
from ...scorer import Scorer
from ..learning import MOST_CORE_FOR_ALL_PAIRS, SHORTLIST
from ..scorers import Learned, Shortlisted
from ..shared.estimator import Classifier
from .chances import MissingLinks
from .features import Reach, UntimedFeatures
from .left_out import from_left_out_links


def learn(snapshot: Snapshot, task: Task, rng: np.random.Generator, classifier: Classifier = None) -> Scorer:
    """With too little to learn from, this is plain common neighbours."""
    fallback = COMMON_NEIGHBOURS.fit(snapshot, task, rng)
    if len(snapshot.core_keys) < FEWEST_LINKS:
        return fallback
    scores_all_pairs = snapshot.core <= MOST_CORE_FOR_ALL_PAIRS
    features = UntimedFeatures(snapshot, task, Reach.affordable(snapshot.adjacency) if scores_all_pairs else Reach())
    lesson = from_left_out_links(features, 0 if scores_all_pairs else SHORTLIST, rng)
    if lesson is None:
        return fallback
    learned = _Learned(snapshot, task, lesson.missing_links)
    return learned if scores_all_pairs else Shortlisted(snapshot, task, learned, lesson.sampling, lesson.examples)


class _Learned(Learned):
    def __init__(self, snapshot: Snapshot, task: Task, missing_links: MissingLinks) -> None:
        Scorer.__init__(self, snapshot, task)
        self._model = missing_links
        self._answers_by_block = {}

    def _answers(self, first: Array, second: Array) -> Floats:
        return self._model.chances(first, second)

    def _chances(self, log_odds: Floats) -> Floats:
        return log_odds

    @property
    def rate_per_fold(self) -> float:
        return self._model.proportion
