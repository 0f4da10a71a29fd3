"""Score pairs with a plain function of a sparse matrix and the pairs, such as a user's own."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from ..data.arrays import Array, Floats, Ints, distinct, is_among, pair_keys
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..splits.task import Task
from .scorer import Scorer

ScoreFunction = Callable[[sparse.csr_array, Ints], Any]
ANCHORS = 32
"""Pairs that are scored again in every call, to see that the calls are on one scale."""
MOST_REMEMBERED_BLOCKS = 60
RELATIVE_NOISE = 1e-4  # single precision, summed in another order


def fit_function(function: ScoreFunction, snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> Scorer:
    try:
        inspect.signature(function).bind("matrix", "pairs")
    except TypeError as error:
        raise InputError("A score function takes (matrix, pairs), and gives a number for each pair.") from error
    return CustomScorer(snapshot, task, function)


class CustomScorer(Scorer):
    """The function only ever gets whole blocks of candidates, so no batch shows which of them are test links."""

    threads = False  # the function need not be thread-safe

    def __init__(self, snapshot: Snapshot, task: Task, function: ScoreFunction) -> None:
        super().__init__(snapshot, task)
        self._function = function
        self._block_starts = np.array([start for start, _ in self.blocks])
        pairs = np.column_stack(self.candidates.block(*self.blocks[0]))
        scores = self._call(pairs)
        self._remembered = {0: (pair_keys(*pairs.T), scores)}
        spread = np.linspace(0, len(scores) - 1, min(ANCHORS, len(scores))).astype(int)
        anchors = np.argsort(scores, kind="stable")[spread]
        self._anchors = pairs[anchors]
        self._anchor_scores = scores[anchors]
        # Where one call holds every pair, a function may scale by its batch, as long as it does so each time.
        if len(self.blocks) == 1 and not _agree(self._call(self._anchors), self._anchor_scores):
            _check_agreement(self._call(pairs), scores)

    def pairs(self, first: Array, second: Array) -> Floats:
        blocks = np.searchsorted(self._block_starts, first, side="right") - 1
        keys = pair_keys(first, second)
        scores = np.full(len(first), np.nan)
        for block in distinct(blocks).tolist():
            block_keys, block_scores = self._scored_block(block)
            wanted = np.flatnonzero(blocks == block)
            wanted = wanted[is_among(keys[wanted], block_keys)]
            scores[wanted] = block_scores[np.searchsorted(block_keys, keys[wanted])]
        others = np.isnan(scores)  # these are no candidates, and so no test links either
        if others.any():
            scores[others] = self._call_with_anchors(first[others], second[others])
        return scores

    def _scored_block(self, block: int) -> tuple[Ints, Floats]:
        if block in self._remembered:
            return self._remembered[block]
        first, second = self.candidates.block(*self.blocks[block])
        scored = pair_keys(first, second), self._call_with_anchors(first, second)
        if len(self._remembered) < MOST_REMEMBERED_BLOCKS:
            self._remembered[block] = scored
        return scored

    def _call_with_anchors(self, first: Array, second: Array) -> Floats:
        answers = self._call(np.vstack([self._anchors, np.column_stack([first, second])]))
        anchor_scores, scores = np.split(answers, [len(self._anchors)])
        _check_agreement(anchor_scores, self._anchor_scores)
        return scores

    def _call(self, pairs: Ints) -> Floats:
        if not len(pairs):
            return np.zeros(0)
        result = self._function(self.adjacency.matrix.copy(), pairs.copy())
        scores = np.array(result.toarray() if sparse.issparse(result) else result, float).ravel()
        if len(scores) != len(pairs):
            raise InputError(
                f"The score function must give one number a pair: it gave {len(scores):,} for {len(pairs):,}."
            )
        if not np.isfinite(scores).all():
            raise InputError("The score function gave NaN or infinity. Decide what a node with no link should score.")
        return scores


def _agree(scores: Floats, earlier: Floats) -> bool:
    return bool(np.allclose(scores, earlier, rtol=0, atol=RELATIVE_NOISE * np.abs(earlier).max(initial=0)))


def _check_agreement(scores: Floats, earlier: Floats) -> None:
    if not _agree(scores, earlier):
        raise InputError(
            "The score function gave one pair different scores in two calls on the same graph. Pairs come in "
            "batches and are ranked together, so a pair's score must not depend on its batch or on chance. "
            "Do not standardise or rank within a call, and seed anything random."
        )
