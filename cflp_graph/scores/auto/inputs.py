"""Prepare features and labels for the blend's members, once for them all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...data.arrays import Floats, Mask
from .examples import Examples
from .sampling import Sampling, Stratum
from .table import FeatureTable

LEAST_SPREAD = 1e-4
"""A feature whose standard deviation is no more than this counts as constant."""


@dataclass(frozen=True)
class Scaler:
    """Brings each feature to a weighted mean of 0 and a variance of 1."""

    mean: Floats
    scale: Floats

    @staticmethod
    def fit(features: FeatureTable, weights: Floats) -> "Scaler":
        mean = np.average(features.columns, axis=1, weights=weights)
        spread = np.sqrt(np.average((features.matrix - mean) ** 2, axis=0, weights=weights))
        scale = np.where(spread > LEAST_SPREAD, 1 / np.maximum(spread, LEAST_SPREAD), 0)
        return Scaler(mean, scale)

    def transform(self, features: FeatureTable, out: Floats | None = None) -> FeatureTable:
        columns = np.subtract(features.columns, self.mean[:, None], out=out)
        columns *= self.scale[:, None]
        return FeatureTable(features.names, columns)


class Inputs:
    """The features of some pairs, in each form that a member takes."""

    def __init__(self, features: FeatureTable, sampling: Sampling) -> None:
        self.features = features
        self._strata = sampling.strata(features)
        self.sampling_offsets = sampling.offsets(self._strata)
        self._standardised: tuple[Scaler, FeatureTable] | None = None

    def standardised(self, scaler: Scaler) -> FeatureTable:
        # It shares the other table's memory, as a copy would take as long as a linear model does.
        names = self.features.names
        return FeatureTable(names, self.standardised_with_stratum(scaler).columns[: len(names)])

    def standardised_with_stratum(self, scaler: Scaler) -> FeatureTable:
        if self._standardised is None or self._standardised[0] is not scaler:
            self._standardised = scaler, self._standardise(scaler)
        return self._standardised[1]

    def _standardise(self, scaler: Scaler) -> FeatureTable:
        features = self.features
        indicators = {
            "has_common_neighbour": self._strata != Stratum.ZERO_RA,
            "has_high_resource_allocation": self._strata == Stratum.HIGH_RA,
        }
        names = (*features.names, *indicators)
        columns = np.empty((len(names), len(features)))
        feature_columns, indicator_columns = np.split(columns, [len(features.names)])
        indicator_columns[:] = list(indicators.values())
        scaler.transform(features, out=feature_columns)
        return FeatureTable(names, columns)

    def raw_with_stratum(self, rows: Mask | slice = slice(None)) -> FeatureTable:
        features = self.features.rows(rows)
        columns = np.vstack([features.columns, self._strata[rows]], dtype=float)
        return FeatureTable((*features.names, "stratum"), columns)


class TrainingSet:
    def __init__(self, examples: Examples, sampling: Sampling) -> None:
        self.linked = linked = examples.linked
        self.folds = examples.folds
        self._weights = weights = examples.weights(sampling)
        links = weights[linked].sum()
        non_links = weights[~linked].sum()
        self.base_log_odds = float(np.log(links / non_links))
        """Of a link, among all pairs."""
        self.balanced_weights = weights * (examples.distinct_links / np.where(linked, links, non_links))
        """Under these the two classes are equal, and the non-links are in their true proportions."""
        self.inputs = Inputs(examples.features, sampling)

    @cached_property
    def scaler(self) -> Scaler:
        return Scaler.fit(self.inputs.features, self.balanced_weights)

    def reached_by(self, log_odds: Floats, pairs: int) -> float:
        """What about this many of a fold's non-links reach, given the log-odds of each example."""
        non_links = np.flatnonzero(~self.linked)
        likeliest_first = non_links[np.argsort(-log_odds[non_links])]
        pairs_above = np.cumsum(self._weights[likeliest_first]) / np.count_nonzero(np.bincount(self.folds))
        past_the_limit = likeliest_first[pairs_above > pairs]
        return float(log_odds[past_the_limit[0]]) if len(past_the_limit) else -np.inf
