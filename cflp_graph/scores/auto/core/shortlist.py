"""On a large core, the model scores only a shortlist."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ....data.arrays import Array, Floats, Mask
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ...scorer import Batch, Scorer
from ...two_paths import Neighbourhood, NeighbourhoodScorer
from .common_neighbours import CommonNeighbours, neighbour_weights
from .examples import Examples
from .learned import Learned, Lesson
from .sampling import Sampling, Stratum, resource_allocation

MOST_CHANCE_OFF_THE_LIST = 0.25
EM_ITERATIONS = 100


class Shortlisted(Scorer):
    """The model scores the pairs of high resource allocation. Elsewhere, each common neighbour adds to the chance."""

    def __init__(self, snapshot: Snapshot, task: Task, lesson: Lesson) -> None:
        super().__init__(snapshot, task)
        self._allocation = resource_allocation(snapshot, task)
        self._learned = Learned(snapshot, task, lesson.model)
        self._sampling = lesson.sampling

        base_rate, rate_by_neighbour = _additive_model(snapshot, lesson.sampling, lesson.examples)
        to_task = lesson.model.proportion
        self._base_rate = base_rate * to_task
        self._added_rates = NeighbourhoodScorer(snapshot, task, Neighbourhood(), rate_by_neighbour * to_task)
        self.unlisted_score = self._off_the_list(np.zeros(1)).item()

    def _off_the_list(self, added_rates: Floats) -> Floats:
        rates = self._base_rate + added_rates
        chances: Floats = -MOST_CHANCE_OFF_THE_LIST * np.expm1(-rates / MOST_CHANCE_OFF_THE_LIST)
        return chances

    def _is_listed(self, first: Array, second: Array) -> Mask:
        return self._sampling.is_high(self._allocation.pairs(first, second))

    def pairs(self, first: Array, second: Array) -> Floats:
        scores = self._off_the_list(self._added_rates.pairs(first, second))
        listed = self._is_listed(first, second)
        scores[listed] = self._learned.pairs(first[listed], second[listed])
        return scores

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        return self._allocation.blocks

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        """Shortlisted pairs are few in each batch, so they wait and go to the model together."""
        listed_first = []
        listed_second = []
        # Both weigh every node above zero, so they give the same pairs in the same order.
        both = zip(self._allocation.batches(start, stop), self._added_rates.batches(start, stop), strict=True)
        for (first, second, allocation), (_, _, added_rates) in both:
            listed = self._sampling.is_high(allocation)
            listed_first.append(first[listed])
            listed_second.append(second[listed])
            yield first[~listed], second[~listed], self._off_the_list(added_rates[~listed])
        first = np.concatenate(listed_first)
        second = np.concatenate(listed_second)
        yield first, second, self._learned.block_scores(start, first, second)

    def coverage(self, first: Array, second: Array) -> float:
        return float(np.mean(self._is_listed(first, second)))

    def chances(self, scores: Floats) -> Floats:
        return scores


def _additive_model(snapshot: Snapshot, sampling: Sampling, examples: Examples) -> tuple[float, Floats]:
    """The rate of links among pairs with no common neighbour, and what each node adds to it by being one."""
    linked = examples.linked
    weights = examples.weights(sampling)
    strata = sampling.strata(examples.features)
    zero = strata == Stratum.ZERO_RA
    low = strata == Stratum.LOW_RA
    # A hub can leave no pair without a common neighbour. The imagined half link is then shared by all off the list.
    pairs = zero if (zero & linked).any() else zero | low
    base_rate = (weights[zero & linked].sum() + 0.5) / (weights[pairs].sum() + 1)

    node_weights = neighbour_weights(snapshot)
    log1p_sums = examples.features.select([CommonNeighbours.name_of_sum(name) for name in node_weights])
    sums = np.expm1(log1p_sums.rows(low).columns, dtype=float)
    rates = _poisson_rates(sums, linked[low], weights[low], base_rate)
    return base_rate, rates @ np.array(list(node_weights.values()))


def _poisson_rates(sums: Floats, linked: Mask, weights: Floats, base_rate: float) -> Floats:
    """The positive rates under which `base_rate + rates @ sums` best gives the links: Poisson's likelihood, by EM."""
    exposure = sums @ weights + 1
    link_sums = sums[:, linked]
    link_weights = weights[linked]
    rates: Floats = 1 / exposure
    for _ in range(EM_ITERATIONS):
        expected = base_rate + rates @ link_sums
        links_explained = rates * (link_sums @ (link_weights / expected))
        rates = (links_explained + 0.1) / exposure
    return rates
