"""Tell one split's training data from any other's."""

import hashlib
import json

import numpy as np

from ..data.snapshot import Snapshot
from .task import Task

DIGITS = 10


def fingerprint(snapshot: Snapshot, task: Task) -> str:
    """It depends on the contacts and on what is asked of them, and not on the order of the fringe."""
    outsiders = snapshot.core + np.flatnonzero(snapshot.linked[snapshot.core :])
    known = snapshot.with_fringe(outsiders[snapshot.ids[outsiders].argsort()])
    window = task.window and [float(task.window.start), float(task.window.end)]
    described = [task.pairs.value, window, sorted(task.features), known.core, known.ids.tolist()]
    digest = hashlib.sha256(json.dumps(described).encode())
    for column in known.links.contacts():
        if column is not None:
            digest.update(column.astype("<f8").tobytes())
    return digest.hexdigest()[:DIGITS]
