"""Each member's links, fitted by ridge regression on those of all the others (EASE, Steck 2019).

With B the matrix of nodes by members and P the inverse of BᵀB plus the penalty, the fitted value of the unlinked
pair (u, v) is −(BP)[u, v] / P[v, v].
"""

import numpy as np
from scipy.linalg import lapack

from ....data.adjacency import Adjacency
from ....data.arrays import Array, Floats, Ints
from ...kernels.features import sum_neighbours
from .moment import Moment
from .table import Columns, Family, Feature, rising

PENALTY = 2.0
"""As a multiple of the mean degree."""
LEAST_FIT = 1 / 30
"""About the least fitted value that matters. Above it, the feature grows as the logarithm."""


class Ridge(Family):
    def __init__(self, moment: Moment) -> None:
        self._graph = graph = moment.snapshot.adjacency
        links = graph.matrix[:, : graph.core].astype(np.float32)
        self._penalty = penalty_for(graph)
        self._inverse = _penalised_inverse((links.T @ links).toarray(order="F"), self._penalty)
        self._diagonal = np.diag(self._inverse).copy()
        self._among_members = links[: graph.core]
        self._product = self._over_neighbours(self._inverse, np.float32)
        self.traits = self._traits(self._diagonal)

    def columns(self, first: Ints, second: Ints) -> Columns:
        forward = self._product.take(first * self._graph.core + second) / self._diagonal.take(second)
        backward = self._product.take(second * self._graph.core + first) / self._diagonal.take(first)
        return _fits(-forward, -backward)

    def left_out(self, first: Ints, second: Ints) -> tuple[Columns, Columns]:
        """[[I, B], [Bᵀ, −penalty]] has the inverse [[I − BPBᵀ, BP], [PBᵀ, −P]], and a link is four of its entries.

        So, by Woodbury's identity, the inverse's block at the link's ends is all that it takes to remove it there.
        """
        ends = np.column_stack([first, second])
        rows, columns = np.broadcast_arrays(ends[:, :, None], ends[:, None, :])
        product = self._product[rows, columns].astype(float)
        fitted = self._over_neighbours(self._product.T.copy(), float)[columns, rows]  # of BPBᵀ
        block = np.block([[np.eye(2) - fitted, product], [product.mT, -self._inverse[rows, columns]]])
        block = np.linalg.solve(np.eye(4) - block[:, :, ::-1], block)
        diagonal = -np.array([block[:, 2, 2], block[:, 3, 3]])
        return (_fits(-block[:, 0, 3] / diagonal[1], -block[:, 1, 2] / diagonal[0]), self._traits(diagonal))

    def _over_neighbours(self, values: Floats, precision: type) -> Floats:
        """The members' rows of B, times these."""
        links = self._among_members
        sums: Floats = np.empty(values.shape, precision)
        sum_neighbours(links.indptr.astype(np.int64), links.indices, np.ones(len(sums), np.float32), values, sums)
        return sums

    def _traits(self, diagonal: Array) -> Columns:
        return {Feature("log_ridge_novelty"): -np.log(diagonal * self._penalty)}


def penalty_for(graph: Adjacency) -> float:
    return PENALTY * max(float(graph.degrees[: graph.core].mean()), 1)


def _fits(forward: Array, backward: Array) -> Columns:
    """A pair has a fitted value from each end."""
    return {
        rising("min_ridge_fit"): np.arcsinh(np.minimum(forward, backward) / LEAST_FIT),
        rising("max_ridge_fit"): np.arcsinh(np.maximum(forward, backward) / LEAST_FIT),
    }


def _penalised_inverse(gram: Floats, penalty: float) -> Floats:
    gram[np.diag_indices(len(gram))] += penalty
    cholesky, _ = lapack.spotrf(gram, lower=True, overwrite_a=True)
    lower, _ = lapack.spotri(cholesky, lower=True, overwrite_c=True)
    inverse: Floats = np.add(lower, lower.T, order="C")
    np.fill_diagonal(inverse, np.diag(lower))
    return inverse
