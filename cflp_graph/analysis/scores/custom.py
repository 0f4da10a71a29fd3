"""A score of the user's own: a function from a sparse matrix and pairs to scores."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from ...arrays import Array, Floats, Ints
from ...errors import InputError
from ..graph import Adjacency
from .base import Scorer

ScoreFunction = Callable[[sparse.csr_array, Ints], Any]


class CustomScorer(Scorer):
    threads = False  # the function need not be thread-safe

    def __init__(self, adjacency: Adjacency, function: ScoreFunction) -> None:
        super().__init__(adjacency)
        self._function = function

    def pairs(self, first: Array, second: Array) -> Floats:
        if not len(first):
            return np.zeros(0)
        result = self._function(self.adjacency.matrix.copy(), np.column_stack([first, second]))
        scores = np.array(result.toarray() if sparse.issparse(result) else result, float).ravel()
        if len(scores) != len(first):
            raise InputError(
                f"The score function must give one number a pair: it gave {len(scores):,} for {len(first):,}."
            )
        if not np.isfinite(scores).all():
            raise InputError("The score function gave NaN or infinity. Decide what a node with no link should score.")
        return scores
