"""Score pairs with a fitted blend: all of them or, on a large core, a shortlist."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.special import expit

from ... import workers
from ...data.arrays import Array, Floats, Mask
from ...data.snapshot import Snapshot
from ...splits.candidates import Block
from ...splits.splitters import FOLDS
from ...splits.task import Task
from ..scorer import Batch, Scorer
from ..two_paths import Neighbourhood, NeighbourhoodScorer
from .blend import Blend
from .examples import Examples
from .features import Features
from .local_features import CommonNeighbours, neighbour_weights
from .missing import MissingLinks
from .sampling import Sampling, Stratum, resource_allocation
from .shared.calibration import HIGHEST_CHANCE

MOST_CHANCE_OFF_THE_LIST = 0.25
EM_ITERATIONS = 100
PAIRS_IN_A_TABLE = 8_192
"""So few stay in a core's cache."""
NODES_FOR_A_PAIR_IN_A_TABLE = 32
"""But each table clears scratch space for every node, so a large graph's must have more."""


class Learned(Scorer):
    """A pair's score is its chance of a link. `missing_links` is None for a forecast."""

    def __init__(
        self, snapshot: Snapshot, task: Task, features: Features, blend: Blend, missing_links: MissingLinks | None
    ) -> None:
        super().__init__(snapshot, task)
        self._features = features
        self._blend = blend
        self._missing_links = missing_links
        self._answers_by_block: dict[int, Floats] = {}

    def pairs(self, first: Array, second: Array) -> Floats:
        return self._chances(self._answers(first, second))

    def _answers(self, first: Array, second: Array) -> Floats:
        answers = np.empty(len(first))
        order = np.argsort(first, kind="stable")
        size = max(PAIRS_IN_A_TABLE, self.snapshot.nodes // NODES_FOR_A_PAIR_IN_A_TABLE)
        for start in range(0, len(first), size):
            batch = order[start : start + size]
            answers[batch] = self._blend.log_odds(self._features.table(first[batch], second[batch]))
        return answers

    def level_missing_links(self) -> None:
        """Set the level of their chances from the answers for every candidate, which are kept for later passes."""
        if self._missing_links is None or not self.candidates.count:
            return
        missing = math.ceil(self.task.growth * len(self.snapshot.core_keys))
        top = np.zeros(0)
        by_block = workers.each(_block_answers, self, self.blocks, "Scoring pairs", remote=False)
        for (start, _), answers in zip(self.blocks, by_block, strict=True):
            self._answers_by_block[start] = answers
            top = np.concatenate([top, answers])
            if len(top) > missing:
                top = np.partition(top, -missing)[-missing:]
        self._missing_links = self._missing_links.meeting(float(np.sort(top).mean()))

    def _chances(self, log_odds: Floats) -> Floats:
        if self._missing_links is not None:
            log_odds = self._missing_links.log_odds(log_odds)
        chances: Floats = HIGHEST_CHANCE * expit(log_odds)
        return chances

    @property
    def rate_per_fold(self) -> float:
        """How many links there are to predict, for each that a validation fold holds out."""
        return float(np.exp(self._blend.shift)) if self._missing_links is None else FOLDS * self.task.growth

    def block_scores(self, start: int, first: Array, second: Array) -> Floats:
        if start not in self._answers_by_block:  # the metrics and the top list each pass over every pair
            self._answers_by_block[start] = self._answers(first, second)
        return self._chances(self._answers_by_block[start])

    def chances(self, scores: Floats) -> Floats:
        return scores


def _block_answers(learned: Learned, block: Block) -> Floats:
    first, second = learned.candidates.block(*block)
    return learned._answers(first, second) if len(first) else np.zeros(0)


class Shortlisted(Scorer):
    """The blend scores the pairs of high resource allocation. Elsewhere, each common neighbour adds to the chance."""

    def __init__(
        self, snapshot: Snapshot, task: Task, learned: Learned, sampling: Sampling, examples: Examples
    ) -> None:
        super().__init__(snapshot, task)
        self._allocation = resource_allocation(snapshot, task)
        self._learned = learned
        self._sampling = sampling

        base_rate, rate_by_neighbour = _additive_model(snapshot, sampling, examples)
        to_task = learned.rate_per_fold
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
        """Shortlisted pairs are few in each batch, so they wait and go to the blend together."""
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
    base_rate = (weights[zero & linked].sum() + 0.5) / (weights[zero].sum() + 1)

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
