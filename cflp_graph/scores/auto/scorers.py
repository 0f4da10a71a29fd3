"""Score pairs with a fitted blend: all of them or, on a large core, a shortlist."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.special import expit

from ...data.arrays import Array, Floats, Mask
from ...data.snapshot import Snapshot
from ...splits.splitters import FOLDS
from ...splits.task import Task
from ..odds import rescaled
from ..scorer import Batch, Scorer
from ..two_paths import Neighbourhood, NeighbourhoodScorer
from .blend import Blend
from .examples import CLOSE, FAR, NEAR, Examples, Sampling, resource_allocation
from .features import Features, neighbour_weights

MOST_CHANCE_OFF_THE_LIST = 0.25
RATE_UPDATES = 100


class Learned(Scorer):
    """A pair's score is its chance of a link."""

    def __init__(self, graph: Snapshot, task: Task, features: Features, blend: Blend, missing: float | None) -> None:
        super().__init__(graph, task)
        self._features, self._blend, self._missing = features, blend, missing
        self._remembered: dict[int, Floats] = {}

    def pairs(self, first: Array, second: Array) -> Floats:
        chances: Floats = expit(self._blend.log_odds(self._features.of(first, second)))
        return self.for_horizon(chances)

    def for_horizon(self, rehearsed: Floats) -> Floats:
        """From the chance of being in a held-out fold to that of being among the links that are missing."""
        if self._missing is None:
            return rehearsed
        # A rehearsal counts the missing links as non-links, and lacks its fold as well as those.
        lacking = 1 + FOLDS * self._missing
        real = rehearsed * lacking
        real /= np.sqrt(np.sqrt(1 + np.square(np.square(real))))  # a soft cap at 1, which keeps the order
        return rescaled(real, (lacking - 1) / lacking)

    def block_scores(self, start: int, first: Array, second: Array) -> Floats:
        if start not in self._remembered:  # the metrics and the top list each pass over every pair
            self._remembered[start] = self.pairs(first, second)
        return self._remembered[start]

    def chances(self, scores: Floats) -> Floats:
        return scores


class Shortlisted(Scorer):
    """The model scores the close pairs. For the rest, each common neighbour adds a learnt amount to the chance."""

    def __init__(self, graph: Snapshot, task: Task, learned: Learned, sampling: Sampling, examples: Examples) -> None:
        super().__init__(graph, task)
        self._plain, self._learned, self._sampling = resource_allocation(graph, task), learned, sampling
        strata, linked = sampling.strata_of(examples.features), examples.linked
        stands_for = sampling.stands_for(examples)
        far, near, kinds = strata == FAR, strata == NEAR, np.array(neighbour_weights(graph))
        floor = (stands_for[far & linked].sum() + 0.5) / (stands_for[far].sum() + 1)
        sums = np.expm1(examples.features[: len(kinds), near], dtype=float)
        rates = _added_rates(sums, linked[near], stands_for[near], floor)
        scale = learned.for_horizon(np.array([1e-6]))[0] / 1e-6
        self._floor = floor * scale
        self._cheap = NeighbourhoodScorer(graph, task, Neighbourhood(), rates @ kinds * scale)
        self.rest = float(self._off_the_list(np.zeros(1))[0])

    def _off_the_list(self, added: Floats) -> Floats:
        chances: Floats = -MOST_CHANCE_OFF_THE_LIST * np.expm1(-(self._floor + added) / MOST_CHANCE_OFF_THE_LIST)
        return chances

    def pairs(self, first: Array, second: Array) -> Floats:
        scores = self._off_the_list(self._cheap.pairs(first, second))
        close = self._plain.pairs(first, second) > self._sampling.close
        scores[close] = self._learned.pairs(first[close], second[close])
        return scores

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        return self._plain.blocks

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        """Close pairs are few in each of the plain batches, so they wait and go to the model together."""
        waiting = []
        # Both weigh every node above zero, so they list the same pairs in the same order.
        both = zip(self._plain.batches(start, stop), self._cheap.batches(start, stop), strict=True)
        for (first, second, allocation), (_, _, added) in both:
            close = allocation > self._sampling.close
            waiting.append((first[close], second[close]))
            yield first[~close], second[~close], self._off_the_list(added[~close])
        first, second = (np.concatenate(ends) for ends in zip(*waiting, strict=True))
        yield first, second, self._learned.block_scores(start, first, second)

    def coverage(self, first: Array, second: Array) -> float:
        return float(np.mean(self._sampling.strata(self._plain.pairs(first, second)) == CLOSE))

    def chances(self, scores: Floats) -> Floats:
        return scores


def _added_rates(sums: Floats, linked: Mask, stands_for: Floats, floor: float) -> Floats:
    """The positive rates under which `floor + rates @ sums` best gives the links: Poisson's likelihood, by EM."""
    exposure, link_sums, links = sums @ stands_for + 1, sums[:, linked], stands_for[linked]
    rates: Floats = 1 / exposure
    for _ in range(RATE_UPDATES):
        credit = rates * (link_sums @ (links / (floor + rates @ link_sums)))
        rates = (credit + 0.1) / exposure
    return rates
