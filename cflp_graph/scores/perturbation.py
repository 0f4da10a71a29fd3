"""The structural perturbation method."""

import numpy as np
from scipy import sparse

from .. import limits
from ..data.adjacency import Adjacency
from ..data.arrays import Floats, Mask, run_starts
from ..data.snapshot import Snapshot
from ..splits.task import PairKind, Task
from .score import Score
from .scorer import MatrixScorer, Scorer

SHARE_SET_ASIDE = 0.1
DRAWS = 10
# Eigenvalues closer than this, relative to the largest, are one repeated value.
SAME_EIGENVALUE = 1e-9
# The solver's error is absolute, and far below this grid. On it, scores that are equal on paper tie.
GRID = 2.0**-32


def _fit(snapshot: Snapshot, task: Task, rng: np.random.Generator) -> Scorer:
    graph = snapshot.adjacency
    limits.check_dense_rows(limits.EIGEN_ROWS, min(graph.nodes, 3 * graph.core), "spm", copies=7)
    links = len(graph.indices) // 2
    set_aside = max(round(SHARE_SET_ASIDE * links), 1)
    total = np.zeros((graph.core, graph.core))
    for _ in range(DRAWS):
        total += perturbed(graph, rng.permutation(links) < set_aside)
    scores = np.rint(total / (DRAWS * GRID)) * GRID
    return MatrixScorer(snapshot, task, scores + 0.0)  # which turns −0 into 0


STRUCTURAL_PERTURBATION = Score(
    name="spm",
    title="Structural perturbation",
    formula="Set a tenth of the links aside as ΔA, and sum (λ + xᵀΔAx) xxᵀ over the eigenpairs of the rest. "
    "The mean of 10 draws.",
    source="Lü, Pan, Zhou, Zhang and Stanley 2015",
    fit=_fit,
    seeded=True,
    in_report=False,
    pairs=frozenset({PairKind.CORE}),
)


def perturbed(adjacency: Adjacency, aside: Mask) -> Floats:
    """The core's block of R + Σ P ΔA P, where ΔA is the links `aside` and P projects on an eigenspace of R.

    For a simple eigenvalue this is the usual (λ + xᵀΔAx) xxᵀ. For a repeated one it is what degenerate
    perturbation theory gives, and no choice of basis enters.
    """
    core = adjacency.core
    upper = sparse.triu(adjacency.matrix, format="coo")
    kept = _symmetric(upper, ~aside)
    set_aside = _symmetric(upper, aside)
    if adjacency.nodes > 3 * core:
        rest, delta = _compressed([kept, set_aside], core)
    else:
        rest = kept.toarray()
        delta = set_aside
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


def _symmetric(upper: sparse.coo_array, keep: Mask) -> sparse.csr_array:
    """The adjacency matrix of some of the links in an upper triangle."""
    half = sparse.csr_array((upper.data[keep], (upper.row[keep], upper.col[keep])), shape=upper.shape)
    return half + half.T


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
