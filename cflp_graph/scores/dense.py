"""Score pairs with a function that gives every pair's score at once, as a dense matrix."""

from collections.abc import Callable

import numpy as np

from .. import limits
from ..data.arrays import Floats
from ..data.snapshot import Snapshot
from ..splits.task import Task
from .scorer import MatrixScorer, Scorer

MatrixFunction = Callable[[Floats], Floats]


def fit_matrix(
    function: MatrixFunction, name: str, snapshot: Snapshot, task: Task, _rng: np.random.Generator
) -> Scorer:
    limits.check_dense_rows(limits.INVERSE_ROWS, snapshot.nodes, name, copies=3)
    matrix = snapshot.adjacency.matrix.toarray()
    scores = np.asarray(function(matrix), float)
    if scores.shape != matrix.shape:
        raise ValueError(f"{name} must give a matrix of shape {matrix.shape}, not {scores.shape}.")
    of_core = scores[: snapshot.core, : snapshot.core].copy()
    if not np.isfinite(np.triu(of_core, 1)).all():
        raise ValueError(f"{name} gave NaN or infinity. Decide what a node with no link should score.")
    return MatrixScorer(snapshot, task, of_core)
