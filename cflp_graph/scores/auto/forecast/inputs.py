"""Prepare features and labels for the blend's members, once for them all."""

import numpy as np

from ....data.arrays import Floats
from ..core.examples import Examples
from ..core.sampling import Sampling
from ..table import FeatureTable


class Inputs:
    """The features of some pairs, and what the sampling adds to each one's log-odds."""

    def __init__(self, features: FeatureTable, sampling: Sampling) -> None:
        self.features = features
        self.sampling_offsets = sampling.offsets(sampling.strata(features))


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

    def reached_by(self, log_odds: Floats, pairs: int) -> float:
        """What about this many of a fold's non-links reach, given the log-odds of each example."""
        non_links = np.flatnonzero(~self.linked)
        likeliest_first = non_links[np.argsort(-log_odds[non_links])]
        pairs_above = np.cumsum(self._weights[likeliest_first]) / np.count_nonzero(np.bincount(self.folds))
        past_the_limit = likeliest_first[pairs_above > pairs]
        return float(log_odds[past_the_limit[0]]) if len(past_the_limit) else -np.inf
