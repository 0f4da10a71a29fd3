"""Score pairs with a plain function, such as a user's own: of a sparse matrix and the pairs, or of a dense matrix."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .. import limits
from ..data.arrays import Array, Floats, Ints, blocks_of, distinct, key_pairs, looked_up, pair_keys
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..splits.candidates import Block
from ..splits.task import PairKind, Task
from ..workers import cached_property
from .scorer import Batch, MatrixScorer, Scorer

ScoreFunction = Callable[[sparse.csr_array, Ints], Any]
MatrixFunction = Callable[[Floats], Floats]
ANCHORS = 32
"""Pairs that are scored again in every call, to see that the calls are on one scale."""
PAIRS_IN_A_CALL = 2_500_000
NEIGHBOURS_IN_A_CALL = 25_000_000
"""A function often takes each pair's rows of the matrix, so a dense graph gets smaller calls."""
MOST_REMEMBERED_PAIRS = 30_000_000
RELATIVE_NOISE = 1e-4  # single precision, summed in another order


def fit_function(function: ScoreFunction, snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> Scorer:
    try:
        inspect.signature(function).bind("matrix", "pairs")
    except TypeError as error:
        raise InputError("A score function takes (matrix, pairs), and gives a number for each pair.") from error
    check_whole_fringe(task)
    return CustomScorer(snapshot, task, partial(_on_copy, function, snapshot.adjacency.matrix), "The score function")


def _on_copy(function: ScoreFunction, matrix: sparse.csr_array, pairs: Ints) -> Any:
    return function(matrix.copy(), pairs)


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


def check_whole_fringe(task: Task) -> None:
    if task.evidence is not None:
        raise InputError(
            f"With --pairs {task.pairs}, outsiders are ends of the pairs, so this score gets all of them. "
            "Drop --d, --order and --by."
        )


class CustomScorer(Scorer):
    """The function only ever gets whole blocks of candidates, so no batch shows which of them are test links."""

    threads = False  # the function need not be thread-safe

    def __init__(self, snapshot: Snapshot, task: Task, function: Callable[[Ints], Any], name: str) -> None:
        super().__init__(snapshot, task)
        self._function = function
        self._name = name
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
            self._check_agreement(self._call(pairs), scores)

    @cached_property
    def blocks(self) -> list[Block]:
        """The candidates' blocks, joined: each is one call, and a call may have much to set up."""
        core = self.snapshot.core
        small = self.candidates.blocks
        if self.task.pairs is PairKind.CORE:
            by_member = np.arange(core)[::-1]
        else:
            by_member = self.candidates.counts_by_member(np.ones(self.snapshot.nodes, bool))
        sizes = np.add.reduceat(by_member + 1, [start for start, _ in small])
        degree = max(self.adjacency.degrees[:core].mean(), 1)
        joined = blocks_of(sizes, min(PAIRS_IN_A_CALL, NEIGHBOURS_IN_A_CALL / degree))
        return [(small[start][0], small[stop - 1][1]) for start, stop in joined]

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        keys, scores = self._scored_block(self.blocks.index((start, stop)))
        if len(keys):
            yield *key_pairs(keys), scores.copy()

    def pairs(self, first: Array, second: Array) -> Floats:
        blocks = np.searchsorted(self._block_starts, first, side="right") - 1
        keys = pair_keys(first, second)
        scores = np.full(len(first), np.nan)
        for block in distinct(blocks).tolist():
            block_keys, block_scores = self._scored_block(block)
            wanted = np.flatnonzero(blocks == block)
            scores[wanted] = looked_up(keys[wanted], block_keys, block_scores, np.nan)
        others = np.isnan(scores)  # these are no candidates, and so no test links either
        if others.any():
            scores[others] = self._call_with_anchors(first[others], second[others])
        return scores

    def _scored_block(self, block: int) -> tuple[Ints, Floats]:
        if block in self._remembered:
            return self._remembered[block]
        first, second = self.candidates.block(*self.blocks[block])
        scored = pair_keys(first, second), self._call_with_anchors(first, second)
        if sum(len(keys) for keys, _ in self._remembered.values()) < MOST_REMEMBERED_PAIRS:
            self._remembered[block] = scored
        return scored

    def _call_with_anchors(self, first: Array, second: Array) -> Floats:
        answers = self._call(np.vstack([self._anchors, np.column_stack([first, second])]))
        anchor_scores, scores = np.split(answers, [len(self._anchors)])
        self._check_agreement(anchor_scores, self._anchor_scores)
        return scores

    def _call(self, pairs: Ints) -> Floats:
        if not len(pairs):
            return np.zeros(0)
        result = self._function(pairs.copy())
        scores = np.array(result.toarray() if sparse.issparse(result) else result, float).ravel()
        if len(scores) != len(pairs):
            raise InputError(f"{self._name} must give one number a pair: it gave {len(scores):,} for {len(pairs):,}.")
        if not np.isfinite(scores).all():
            raise InputError(f"{self._name} gave NaN or infinity. Decide what a node with no link should score.")
        return scores

    def _check_agreement(self, scores: Floats, earlier: Floats) -> None:
        if not _agree(scores, earlier):
            raise InputError(
                f"{self._name} gave one pair different scores in two calls on the same graph. Pairs come in "
                "batches and are ranked together, so a pair's score must not depend on its batch or on chance. "
                "Do not standardise or rank within a call, and seed anything random."
            )


def _agree(scores: Floats, earlier: Floats) -> bool:
    return bool(np.allclose(scores, earlier, rtol=0, atol=RELATIVE_NOISE * np.abs(earlier).max(initial=0)))
