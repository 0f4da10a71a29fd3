"""Scores that need a dense matrix over the core. The fringe, having no links within, is folded into it."""

import numpy as np
from scipy import sparse

from .. import limits
from ..data.arrays import Array, Floats, Mask, run_starts
from ..data.snapshot import Adjacency
from ..errors import LimitError
from .base import Scorer

KATZ_SHARE = 0.5
"""β as a share of 1/λ, past which the series diverges."""
CONTINUE_WALK = 0.85
SPM_SHARE, SPM_DRAWS = 0.1, 10
# Eigenvalues closer than this, relative to the largest, are one repeated value.
SAME_EIGENVALUE = 1e-9
# The solver's error is absolute, and far below this grid. On it, scores that are equal on paper tie.
SPM_GRID = 2.0**-32


class MatrixScorer(Scorer):
    def __init__(self, adjacency: Adjacency, scores: Floats) -> None:
        super().__init__(adjacency)
        self._scores = scores

    def pairs(self, first: Array, second: Array) -> Floats:
        scores: Floats = self._scores[first, second]
        return scores


def _refuse_past(most: int, size: int, name: str, copies: int) -> None:
    if size > most:
        raise LimitError(
            f"{name} needs dense matrices of {size:,} rows here, about {copies * 8 * size**2 / 1e9:,.1f} GB, and "
            f"its limit is {most:,} rows. Use lp, ra or auto instead."
        )


def _core_of_inverse(matrix: sparse.csr_array, core: int) -> Floats:
    """The core's block of (I − matrix)⁻¹, by the Schur complement."""
    from scipy.linalg import inv

    outward = matrix[:core, core:]
    reduced = (sparse.eye_array(core) - matrix[:core, :core] - outward @ outward.T).toarray()
    inverse: Floats = inv(reduced, overwrite_a=True, check_finite=False)
    return inverse


def katz(adjacency: Adjacency) -> Scorer:
    """Σ βˡAˡ over walks of every length l ≥ 1 (Katz 1953)."""
    from scipy.sparse.linalg import eigsh

    _refuse_past(limits.INVERSE_ROWS, adjacency.core, "katz", copies=3)
    matrix, largest = adjacency.matrix, 1.0
    if matrix.nnz:
        largest = eigsh(matrix, k=1, which="LA", v0=np.ones(adjacency.nodes), return_eigenvectors=False)[0]
    return MatrixScorer(adjacency, _core_of_inverse(matrix * (KATZ_SHARE / largest), adjacency.core))


def rooted_pagerank(adjacency: Adjacency) -> Scorer:
    """y's PageRank when walks restart at x, plus x's when they restart at y (Liben-Nowell and Kleinberg 2007)."""
    _refuse_past(limits.INVERSE_ROWS, adjacency.core, "pagerank", copies=3)
    roots = np.sqrt(np.maximum(adjacency.degrees, 1))
    scale = sparse.diags_array(1 / roots)
    scores = _core_of_inverse(CONTINUE_WALK * (scale @ adjacency.matrix @ scale).tocsr(), adjacency.core)
    scores *= (1 - CONTINUE_WALK) * roots[: adjacency.core]
    scores /= roots[: adjacency.core, None]
    return MatrixScorer(adjacency, scores + scores.T)


def spm(adjacency: Adjacency, rng: np.random.Generator) -> Scorer:
    """The structural perturbation method (Lü, Pan, Zhou, Zhang and Stanley 2015)."""
    core, links = adjacency.core, len(adjacency.indices) // 2
    _refuse_past(limits.EIGEN_ROWS, min(adjacency.nodes, 3 * core), "spm", copies=7)
    total = np.zeros((core, core))
    for _ in range(SPM_DRAWS):
        total += perturbed(adjacency, rng.permutation(links) < max(round(SPM_SHARE * links), 1))
    return MatrixScorer(adjacency, np.rint(total / (SPM_DRAWS * SPM_GRID)) * SPM_GRID + 0.0)


def perturbed(adjacency: Adjacency, aside: Mask) -> Floats:
    """The core's block of R + Σ P ΔA P, where ΔA is the links `aside` and P projects on an eigenspace of R.

    For a simple eigenvalue this is the usual (λ + xᵀΔAx) xxᵀ. For a repeated one it is what degenerate
    perturbation theory gives, and no choice of basis enters.
    """
    core = adjacency.core
    upper = sparse.triu(adjacency.matrix, format="coo")
    parts = []
    for keep in (~aside, aside):
        half = sparse.csr_array((upper.data[keep], (upper.row[keep], upper.col[keep])), shape=upper.shape)
        parts.append(half + half.T)
    rest, delta = _compressed(parts, core) if adjacency.nodes > 3 * core else (parts[0].toarray(), parts[1])
    values, vectors = np.linalg.eigh(rest)
    moved = delta @ vectors
    mixed = vectors[:core] * np.einsum("ij,ij->j", vectors, moved)
    spaces = np.cumsum(np.diff(values, prepend=values[0]) > SAME_EIGENVALUE * max(values[-1], 1))
    starts = np.flatnonzero(run_starts(spaces))
    for start, stop in zip(starts, [*starts[1:], len(values)], strict=True):
        if stop - start > 1:
            mixed[:, start:stop] = vectors[:core, start:stop] @ (vectors[:, start:stop].T @ moved[:, start:stop])
    scores: Floats = rest[:core, :core] + mixed @ vectors[:core].T
    return scores


def _compressed(parts: list[sparse.csr_array], core: int) -> list[Floats]:
    """The same two operators on the core and the at most 2 × core directions of the fringe that they reach."""
    outward = sparse.vstack([part[:core, core:] for part in parts])
    values, vectors = np.linalg.eigh((outward @ outward.T).toarray())
    reached = values > 1e-12 * max(values[-1], 1)
    blocks = np.split(vectors[:, reached] * np.sqrt(values[reached]), 2)
    empty = np.zeros((reached.sum(), reached.sum()))
    return [
        np.block([[part[:core, :core].toarray(), block], [block.T, empty]])
        for part, block in zip(parts, blocks, strict=True)
    ]
