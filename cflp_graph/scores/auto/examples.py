"""Draw the learner's examples from rehearsals inside the training graph."""

from dataclasses import dataclass

import numpy as np

from ... import workers
from ...data.arrays import Array, Floats, Ints, Mask, distinct, is_among, key_pairs, pair_count, pair_keys
from ...data.snapshot import Snapshot
from ...splits.split import Split
from ...splits.task import Task
from ..census import census
from ..neighbourhood import RESOURCE_ALLOCATION
from ..scorer import Scorer
from ..slots import Slots
from .distant import Reach
from .features import Features

FAR, NEAR, CLOSE = range(3)
"""Pairs with no common neighbour, with some, and with a resource allocation among the highest."""
CLOSE_PAIRS_PER_LINK = 3
MOST_LINKS = 20_000
FEWEST_NON_LINKS = 1_000
ROWS = 500
_RA_GRID = Slots(2.0 ** (np.arange(-24 * 16, 24 * 16) / 16) * 1.001)  # off the round values that sums take


def resource_allocation(graph: Snapshot, task: Task) -> Scorer:
    return RESOURCE_ALLOCATION.fit(graph, task, np.random.default_rng(0))


def unsplit(fold: Split) -> Split:
    """The same data with nothing held out."""
    return Split(fold.whole, fold.task, np.zeros(0, np.int64))


def _pairs_by_allocation(folds: list[Split], number: int) -> Ints:
    split = folds[number].unbuilt()
    return census(resource_allocation(split.train, split.task), _RA_GRID, split.train.seen).every


@dataclass(frozen=True)
class Sampling:
    """Almost all pairs are far, and almost all mistakes that matter are close, so each stratum has its own rate."""

    close: float
    """The resource allocation above which a pair is close."""
    link_rate: float
    row_rate: float
    rates: Floats
    """The chance that a non-link of each stratum is drawn."""

    @staticmethod
    def of(plans: list[Split], reach: Reach | None, fewest_close: int) -> "Sampling":
        # Hiding a few links of a hub can move millions of pairs to another stratum, so every rehearsal is counted.
        graph, counted = plans[0].whole, [unsplit(plans[0]), *plans]
        counts = np.array(list(workers.each(_pairs_by_allocation, counted, range(len(counted)), "Counting pairs")))
        above = np.cumsum(counts[:, ::-1], axis=1)[:, ::-1]
        most_close = max(CLOSE_PAIRS_PER_LINK * len(graph.core_keys), fewest_close)
        slot = max(int(np.argmax(above.max(axis=0) <= most_close)), 1)
        sizes = np.max([counts[:, 0], above[:, 1] - above[:, slot], above[:, slot]], axis=1)
        held_out = max(len(plan.test_keys) for plan in plans)
        links = min(held_out, MOST_LINKS)
        # Distant features are paid for by the row, so non-links then come from some of the rows.
        row_rate = min(ROWS / graph.core, 1) if reach else 1.0
        rates = np.minimum(max(2 * links, FEWEST_NON_LINKS) / np.maximum(sizes, 1), row_rate)
        return Sampling(float(_RA_GRID.edges[slot - 1]), links / held_out, row_rate, rates)

    def strata(self, allocation: Array) -> Ints:
        strata: Ints = (allocation > 0).astype(np.int64) + (allocation > self.close)
        return strata

    def strata_of(self, features: Floats) -> Ints:
        return self.strata(np.expm1(features[1]))

    def stands_for(self, examples: "Examples") -> Floats:
        """How many pairs each example represents: the inverse of its chance of being drawn."""
        return 1 / np.where(examples.linked, self.link_rate, self.rates[self.strata_of(examples.features)])

    @property
    def offsets(self) -> Floats:
        """By stratum, what the sampling adds to the log-odds of a link."""
        offsets: Floats = np.log(self.link_rate / self.rates)
        return offsets


@dataclass(frozen=True)
class Examples:
    features: Floats
    linked: Mask
    keys: Ints

    def where(self, keep: Mask) -> "Examples":
        return Examples(self.features[:, keep], self.linked[keep], self.keys[keep])

    @staticmethod
    def joined(parts: "list[Examples]") -> "Examples":
        return Examples(
            *(np.hstack([getattr(part, name) for part in parts]) for name in ("features", "linked", "keys"))
        )


def draw_examples(shared: tuple[list[Split], Sampling, Reach | None], job: tuple[int, int]) -> Examples:
    (folds, sampling, reach), (number, seed) = shared, job
    split, rng = folds[number].unbuilt(), np.random.default_rng(seed)
    graph, plain = split.train, resource_allocation(split.train, split.task)
    rows, chances = rng.random(graph.core) < sampling.row_rate, sampling.rates / sampling.row_rate
    drawn = [np.zeros(0, np.int64)]
    for block in plain.blocks:
        for first, second, scores in plain.batches(*block):
            keep = rows[first] & (
                rng.random(len(scores)) < np.where(scores > sampling.close, chances[CLOSE], chances[NEAR])
            )
            drawn.append(pair_keys(first[keep], second[keep]))
    first, second = _some_pairs(graph.core, chances[FAR], rng)
    first, second = first[rows[first]], second[rows[first]]
    drawn.append(pair_keys(first, second)[plain.pairs(first, second) == 0])
    others = distinct(np.concatenate(drawn))
    others = others[~is_among(others, split.test_keys) & ~is_among(others, graph.core_keys)]
    links = split.test_keys[rng.random(len(split.test_keys)) < sampling.link_rate]
    keys = np.concatenate([links, others])
    linked = np.arange(len(keys)) < len(links)
    if split.task.forecast:
        # A node with no link yet is here only because it gets one later. That must not be learnt.
        first, second = key_pairs(keys)
        both_seen = graph.seen[first] & graph.seen[second]
        keys, linked = keys[both_seen], linked[both_seen]
    return Examples(Features(graph, split.task, reach).of(*key_pairs(keys)), linked, keys)


def _some_pairs(nodes: int, chance: float, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Each pair `u < v`, with this chance."""
    count = rng.binomial(pair_count(nodes), min(chance, 1))
    places = rng.choice(pair_count(nodes), count, replace=False)
    second = np.searchsorted(np.cumsum(np.arange(nodes)), places, side="right")
    return (places - second * (second - 1) // 2).astype(np.int32), second.astype(np.int32)
