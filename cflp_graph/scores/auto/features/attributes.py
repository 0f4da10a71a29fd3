"""Features from the node attributes that the task names. They suit any kind of pairs, and nothing else reads them."""

import numpy as np
import pandas as pd
from scipy import sparse

from ....data.arrays import Floats, Ints, Mask, looked_up, ordered_keys
from ....data.snapshot import Snapshot
from ....data.vectors import is_vector
from ....splits.task import Task
from .moment import Moment
from .table import Columns, Family, Feature, falling, rising

LEAST_SPREAD_OF_A_RATIO = 0.25
"""Where an attribute says little, its ratios differ by hardly more than the link that is left out of their counts.
Magnified, that would give the link away."""
MOST_DIMENSIONS = 256
"""Longer vectors are reduced to their principal components, so that a pair costs the same whatever their length."""
LARGEST_NUMBER = 1e100
"""Some files mark a gap with the largest float, on which arithmetic would overflow."""
PAIRS_IN_A_BATCH = 256
LEAST_LENGTH = 1e-3
"""Anything much shorter is rounding, such as what remains of a left-out link, and has no direction."""


class Attributes(Family):
    """What each of `task.features` says of a pair. With none, it has no columns. No value is ever NaN."""

    def __init__(self, moment: Moment) -> None:
        snapshot, task = moment.snapshot, moment.task
        self._parts: list[_Categories | _Numbers | _Vectors] = []
        for name in task.features:
            values = snapshot.attributes[name]
            if any(map(is_vector, values)):
                self._parts.append(_Vectors(name, values.dropna(), moment))
            else:
                self._parts += [_Categories(name, values, snapshot, task), _Numbers(name, values, snapshot)]

    def columns(self, first: Ints, second: Ints, own_links: int = 0) -> Columns:
        """`own_links` is 1 for linked pairs, whose link is then not counted."""
        return {key: value for part in self._parts for key, value in part.columns(first, second, own_links).items()}

    def left_out(self, first: Ints, second: Ints) -> tuple[Columns, Columns]:
        return self.columns(first, second, own_links=1), {}


class _Categories:
    """Whether the ends have the same value, and how often such values link. A missing value matches nothing."""

    def __init__(self, name: str, values: pd.Series, snapshot: Snapshot, task: Task) -> None:
        self._name = name
        codes, distinct_values = pd.factorize(values)
        self._missing = missing = len(distinct_values)
        self._codes = np.full(snapshot.nodes, missing)
        self._codes[values.index.to_numpy(np.int64)] = np.where(codes < 0, missing, codes)

        counted = task.is_evidence(snapshot)[snapshot.links.target]
        source, target = snapshot.links.source[counted], snapshot.links.target[counted]
        ends = np.concatenate([source, target])
        of_other_ends = self._codes[np.concatenate([target, source])]
        self._links_between = np.unique(ordered_keys(self._codes[ends], of_other_ends), return_counts=True)
        self._neighbours_with = np.unique(ordered_keys(ends, of_other_ends), return_counts=True)
        self._degrees = np.bincount(ends, minlength=snapshot.nodes)
        self._link_ends = np.bincount(self._codes[ends], minlength=missing + 1).astype(float)
        # Only nodes with a link are counted: the others may be here because of what happens later.
        self._sizes = np.bincount(self._codes[self._degrees > 0], minlength=missing + 1).astype(float)
        self._all_link_ends = max(len(ends), 1)
        self._density = self._all_link_ends / max(self._sizes.sum(), 1) ** 2

    def columns(self, first: Ints, second: Ints, own_links: int) -> Columns:
        of_first = self._codes[first]
        of_second = self._codes[second]
        missing_ends = np.count_nonzero([of_first == self._missing, of_second == self._missing], axis=0)

        own_ends = own_links * np.where(of_first == of_second, 2, 1)

        # One imagined link draws the figures of rare values towards those of the whole graph.
        links = looked_up(ordered_keys(of_first, of_second), *self._links_between, 0) - own_ends + 1
        by_size = self._sizes[of_first] * self._sizes[of_second] * self._density + 1
        link_ends = (self._link_ends[of_first] - own_ends) * (self._link_ends[of_second] - own_ends)
        by_degree = link_ends / self._all_link_ends + 1
        ends = np.array([first, second])
        alike = [looked_up(keys, *self._neighbours_with, 0) for keys in ordered_keys(ends, self._codes[ends[::-1]])]
        forward, backward = (np.array(alike) - own_links) / (self._degrees[ends] - own_links + 1)
        name = self._name
        where_known = {
            Feature(f"{name}:same"): of_first == of_second,
            Feature(f"{name}:log_link_density", least_spread=LEAST_SPREAD_OF_A_RATIO): np.log(links / by_size),
            Feature(f"{name}:log_links_over_expected", least_spread=LEAST_SPREAD_OF_A_RATIO): np.log(links / by_degree),
            Feature(f"{name}:min_sqrt_share_of_neighbours"): np.sqrt(np.minimum(forward, backward)),
            Feature(f"{name}:max_sqrt_share_of_neighbours"): np.sqrt(np.maximum(forward, backward)),
        }
        columns: Columns = {feature: np.where(missing_ends == 0, values, 0) for feature, values in where_known.items()}
        return {Feature(f"{name}:missing_ends"): missing_ends} | columns


class _Numbers:
    """The ends' values and their difference, on a scale that no unit or wild value can distort.

    A value that does not read as a number counts as missing here.
    """

    def __init__(self, name: str, values: pd.Series, snapshot: Snapshot) -> None:
        self._name = name
        numbers = np.full(snapshot.nodes, np.nan)
        numbers[values.index.to_numpy(np.int64)] = pd.to_numeric(values, errors="coerce").to_numpy(
            float, na_value=np.nan
        )
        numbers[np.isinf(numbers)] = np.nan
        numbers = numbers.clip(-LARGEST_NUMBER, LARGEST_NUMBER)
        self._standardised = _standardised(numbers, numbers[snapshot.linked & ~np.isnan(numbers)])

    def columns(self, first: Ints, second: Ints, own_links: int) -> Columns:
        lower = np.minimum(self._standardised[first], self._standardised[second])
        higher = np.maximum(self._standardised[first], self._standardised[second])
        columns = {"difference": higher - lower, "min": lower, "max": higher}
        return {Feature(f"{self._name}:{what}"): np.arcsinh(np.nan_to_num(values)) for what, values in columns.items()}


def _standardised(numbers: Floats, known: Floats) -> Floats:
    """In typical distances from the median of those `known`."""
    if not len(known):
        return np.zeros(len(numbers))
    median = np.median(known)
    distances = np.abs(known[known != median] - median)
    standardised: Floats = (numbers - median) / (np.median(distances) if len(distances) else 1)
    return standardised


class _Vectors:
    """How alike the ends' vectors are: as given, and after one and two steps of averaging over neighbours.

    A node without a vector has zeros, and so is known by its neighbours' alone.
    """

    def __init__(self, name: str, values: pd.Series, moment: Moment) -> None:
        self._name = name
        snapshot = moment.snapshot
        # In a forecast, a node with no link is here only because of what happens later.
        is_known = snapshot.linked.copy()
        is_known[: snapshot.core] |= not moment.task.forecast
        nodes = values.index.to_numpy(np.int64)
        given = _standardised_vectors(values, (is_known & moment.is_evidence)[nodes])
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


def _standardised_vectors(values: pd.Series, is_known: Mask) -> Floats:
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
