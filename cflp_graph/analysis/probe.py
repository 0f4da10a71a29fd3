"""Rank one fixed set of links against one fixed set of non-links, under many choices of fringe."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats, Ints, distinct, is_among, key_pairs, pair_keys
from ..data.snapshot import Snapshot
from ..scores.score import Score
from ..scores.slots import Slots
from ..scores.two_paths import Neighbourhood
from ..splits.candidates import UnlinkedCorePairs
from ..splits.split import Split
from .paired import Gain
from .tally import Tally, beaten

MOST_LINKS = 5_000
MOST_NON_LINKS = 50_000
MOST_NEIGHBOURS = 10_000_000


@dataclass(frozen=True)
class Probe:
    first: Ints
    second: Ints
    negatives: int
    placements: Callable[[Ints], Floats]
    """With these fringe nodes, the share of the non-links that each link beats."""

    def gain(self, differences: Floats) -> Gain:
        return Gain.of(differences, self.first, self.second, max(self.negatives, 1))


def probe_test(split: Split, score: Score, rng: np.random.Generator) -> Probe:
    """The split's test links against its negatives."""
    graph = split.train
    if score.neighbourhood:
        keys = pair_keys(*split.task.candidates(graph).sample(_sample_size(graph), rng))
        return _sampled(graph, score.neighbourhood, split.test_keys, keys[~is_among(keys, split.test_keys)], rng, 0)
    seed = rng.integers(2**32)

    def placements(fringe: Ints) -> Floats:
        return Tally.of(score.fit(graph.with_fringe(fringe), split.task, np.random.default_rng(seed)), split).placements

    return Probe(*split.test, split.negatives, placements)


def probe_training(graph: Snapshot, kind: Neighbourhood, rng: np.random.Generator) -> Probe:
    """The graph's own core links, each scored as if it were absent, against its other pairs.

    Only seen nodes take part, since which others are in the core can depend on the test period.
    """
    non_links = UnlinkedCorePairs(graph).sample_among(np.flatnonzero(graph.seen), _sample_size(graph), rng)
    return _sampled(graph, kind, graph.core_keys, pair_keys(*non_links), rng, 1)


def _sample_size(graph: Snapshot) -> int:
    mean_degree = 2 * len(graph.links) / max(graph.seen.sum(), 1)
    return int(np.clip(MOST_NEIGHBOURS / max(mean_degree, 1), MOST_LINKS, MOST_NON_LINKS))


def _sampled(
    graph: Snapshot, kind: Neighbourhood, links: Ints, non_links: Ints, rng: np.random.Generator, own_link: int
) -> Probe:
    if len(links) > MOST_LINKS:
        links = np.sort(rng.choice(links, MOST_LINKS, replace=False))
    first, second = key_pairs(np.concatenate([links, non_links]))
    adjacency, count = graph.adjacency, len(links)
    shared = adjacency.shared(first, second)
    # Most non-links score 0 under any fringe, and need only be counted.
    scoring = np.flatnonzero((np.diff(shared.indptr) > 0) | (np.arange(len(first)) < count) | kind.everywhere)
    first, second, shared = first[scoring], second[scoring], shared[scoring]
    zeros, absent = count + len(non_links) - len(scoring), own_link * (scoring < count)
    # What the core adds is the same under any fringe, unless a common neighbour counts by its degree.
    settled = (np.arange(graph.nodes) < graph.core) & (kind.weight is None)
    base, involved = shared @ settled.astype(float), np.zeros(graph.nodes, bool)
    involved[shared.indices] = True
    middles = np.flatnonzero(involved & ~settled)
    ends = distinct(np.concatenate([first, second, middles]))
    rows, shared = adjacency.matrix[ends][:, graph.core :], shared[:, middles]
    inner, places = adjacency.core_degrees[ends], np.searchsorted(ends, middles)
    left, right = np.searchsorted(ends, first), np.searchsorted(ends, second)

    def placements(fringe: Ints) -> Floats:
        inside = np.zeros(graph.nodes)
        inside[: graph.core] = inside[fringe] = 1
        degrees = inner + rows @ inside[graph.core :]
        common = base + shared @ (kind.weights(degrees[places]) * inside[middles])
        scores = kind.score(common, degrees[left] - absent, degrees[right] - absent)
        slots = Slots.around(scores[:count])
        negatives = slots.count(scores[count:])
        negatives[slots.of(0.0)] += zeros
        return beaten(negatives)[slots.of(scores[:count])] / max(len(non_links), 1)

    return Probe(first[:count], second[:count], len(non_links), placements)
