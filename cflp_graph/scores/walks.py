"""Scores that sum walks of every length. The fringe, having no links within, is folded into the core's matrix."""

import numpy as np
from scipy import sparse

from .. import limits
from ..data.arrays import Floats
from ..data.snapshot import Snapshot
from ..splits.task import PairKind, Task
from .score import Score
from .scorer import MatrixScorer, Scorer

KATZ_SHARE = 0.5
"""β as a share of 1/λ, past which the series diverges."""
CONTINUE_WALK = 0.85


def _core_of_inverse(matrix: sparse.csr_array, core: int) -> Floats:
    """The core's block of (I − matrix)⁻¹, by the Schur complement."""
    from scipy.linalg import inv

    outward = matrix[:core, core:]
    reduced = (sparse.eye_array(core) - matrix[:core, :core] - outward @ outward.T).toarray()
    inverse: Floats = inv(reduced, overwrite_a=True, check_finite=False)
    return inverse


def _fit_katz(snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> Scorer:
    from scipy.sparse.linalg import eigsh

    limits.check_dense_rows(limits.INVERSE_ROWS, snapshot.core, "katz", copies=3)
    matrix = snapshot.adjacency.matrix
    largest = 1.0
    if matrix.nnz:
        largest = eigsh(matrix, k=1, which="LA", v0=np.ones(snapshot.nodes), return_eigenvectors=False)[0]
    return MatrixScorer(snapshot, task, _core_of_inverse(matrix * (KATZ_SHARE / largest), snapshot.core))


KATZ = Score(
    name="katz",
    title="Katz",
    formula="Σ βˡAˡ over l ≥ 1, where β is half the inverse of the largest eigenvalue of A",
    source="Katz 1953",
    fit=_fit_katz,
    in_report=False,
    pairs=frozenset({PairKind.CORE}),
)


def _fit_rooted_pagerank(snapshot: Snapshot, task: Task, _rng: np.random.Generator) -> Scorer:
    core = snapshot.core
    limits.check_dense_rows(limits.INVERSE_ROWS, core, "pagerank", copies=3)
    roots = np.sqrt(np.maximum(snapshot.adjacency.degrees, 1))
    scale = sparse.diags_array(1 / roots)
    symmetric_walk = (scale @ snapshot.adjacency.matrix @ scale).tocsr()
    ranks = _core_of_inverse(CONTINUE_WALK * symmetric_walk, core)
    ranks *= (1 - CONTINUE_WALK) * roots[:core]
    ranks /= roots[:core, None]
    return MatrixScorer(snapshot, task, ranks + ranks.T)


ROOTED_PAGERANK = Score(
    name="pagerank",
    title="Rooted PageRank",
    formula="y's PageRank when walks restart at x, plus x's when they restart at y. A walk goes on with chance 0.85.",
    source="Liben-Nowell and Kleinberg 2007",
    fit=_fit_rooted_pagerank,
    in_report=False,
    pairs=frozenset({PairKind.CORE}),
)
