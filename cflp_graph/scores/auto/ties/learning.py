"""Fit the score `auto` for ties."""

import numpy as np

from ....data.snapshot import Snapshot
from ....splits.task import Task
from ...scorer import Scorer
from ...ties import DECAY


def learn(snapshot: Snapshot, task: Task, rng: np.random.Generator) -> Scorer:
    return DECAY.scorer(snapshot, task, rng)
