"""How alike two nodes' vectors are: as given, and after one and two steps of averaging over neighbours."""

import numpy as np
import pandas as pd
from scipy import sparse

from ....data.arrays import Floats, Ints, Mask
from .moment import Moment
from .table import Columns, Feature, falling, rising

MOST_DIMENSIONS = 256
"""Longer vectors are reduced to their principal components, so that a pair costs the same whatever their length."""
LARGEST_NUMBER = 1e100
"""Some files mark a gap with the largest float, on which arithmetic would overflow."""
PAIRS_IN_A_BATCH = 256
LEAST_LENGTH = 1e-3
"""Anything much shorter is rounding, such as what remains of a left-out link, and has no direction."""


class Vectors:
    """A node without a vector has zeros, and so is known by its neighbours' alone."""

    def __init__(self, name: str, values: pd.Series, moment: Moment) -> None:
        self._name = name
        snapshot = moment.snapshot
        # In a forecast, a node with no link is here only because of what happens later.
        is_known = snapshot.linked.copy()
        is_known[: snapshot.core] |= not moment.task.forecast
        nodes = values.index.to_numpy(np.int64)
        given = _standardised(values, (is_known & moment.is_evidence)[nodes])
        self._lengths = np.zeros(snapshot.nodes, np.float32)
        self._lengths[nodes] = _lengths(given)

        counted = snapshot.adjacency.matrix * moment.is_evidence + sparse.eye_array(snapshot.nodes)
        counted = sparse.csr_array(counted, dtype=np.float32)
        self._counts = counted.sum(axis=1)[:, None]
        """How many vectors each node's average is of: its neighbours' and its own."""
        self._averages = np.zeros((snapshot.nodes, 3, given.shape[1]), np.float32)
        """By node and number of steps."""
        self._averages[nodes, 0] = given / self._lengths[nodes, None]
        for step in (1, 2):
            self._averages[:, step] = counted @ self._averages[:, step - 1] / self._counts

    def columns(self, first: Ints, second: Ints, own_links: int) -> Columns:
        cosines, coherence = np.empty((2, 3, len(first)), np.float32)
        for start in range(0, len(first), PAIRS_IN_A_BATCH):
            batch = slice(start, start + PAIRS_IN_A_BATCH)
            ends = np.array([first[batch], second[batch]])
            averages = self._without_the_link(ends) if own_links else self._averages[ends]
            lengths = _lengths(averages).prod(axis=0)
            cosines[:, batch] = (np.einsum("psd,psd->ps", *averages) / lengths).T
            coherence[:, batch] = lengths.T
        one, other = self._lengths[first], self._lengths[second]
        missing_ends = np.count_nonzero([one == 0, other == 0], axis=0)
        squared_distance = np.where(missing_ends, 2, one**2 + other**2 - 2 * one * other * cosines[0])
        name = self._name
        return {
            Feature(f"{name}:missing_ends"): missing_ends,
            falling(f"{name}:log_distance"): np.log(np.maximum(squared_distance, 0) + 0.01),
            **{rising(f"{name}:cosine_after_{step}_steps"): cosines[step] for step in (0, 1, 2)},
            **{Feature(f"{name}:coherence_after_{step}_steps"): coherence[step] for step in (1, 2)},
        }

    def _without_the_link(self, ends: Ints) -> Floats:
        """Only the two ends' first averages had the link in them, so their second ones can be mended exactly."""
        averages, counts = self._averages[ends], self._counts[ends]
        given, first, second = np.moveaxis(averages, 2, 0)
        mended_first = (counts * first - given[::-1]) / (counts - 1)
        mended_second = (counts * second - first[::-1] - first + mended_first) / (counts - 1)
        return np.stack([given, mended_first, mended_second], axis=2)


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("...d,...d->...", vectors, vectors) + LEAST_LENGTH**2)
    return lengths


def _standardised(values: pd.Series, is_known: Mask) -> Floats:
    """About the mean of the known ones, whose typical length is 1. Rare words and small units are given more say."""
    from sklearn.utils.extmath import randomized_svd

    vectors = np.array(values.tolist(), float)
    np.clip(vectors, -LARGEST_NUMBER, LARGEST_NUMBER, out=vectors)
    if not is_known.any():
        return np.zeros((len(vectors), min(vectors.shape[1], MOST_DIMENSIONS)), np.float32)
    vectors -= vectors.mean(axis=0, where=is_known[:, None])
    variances = np.square(vectors).mean(axis=0, where=is_known[:, None])
    vectors /= np.where(variances > 0, variances, np.inf) ** 0.25
    if vectors.shape[1] > MOST_DIMENSIONS:
        known = (vectors[is_known] / _lengths(vectors[is_known])[:, None]).astype(np.float32)
        _, strengths, axes = randomized_svd(known, MOST_DIMENSIONS, n_iter=2, transpose=False, random_state=0)
        vectors = vectors @ (axes.T * np.sqrt(strengths))
    vectors /= np.sqrt(np.square(vectors).sum(axis=1)[is_known].mean()) or 1
    return vectors.astype(np.float32)
