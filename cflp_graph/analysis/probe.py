"""Rank one fixed set of links against one fixed set of non-links, under many choices of fringe."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..data.arrays import Floats, Ints, distinct, is_among, key_pairs, pair_keys
from ..data.ordering import Ordering
from ..data.snapshot import Snapshot
from ..scores.bins import ScoreBins
from ..scores.score import Score
from ..scores.two_paths import Neighbourhood
from ..splits.candidates import UnlinkedCorePairs
from ..splits.split import Split
from .ranking import Ranking, beaten

MOST_LINKS = 5_000
MOST_NON_LINKS = 50_000
MOST_NEIGHBOURS = 10_000_000


@dataclass(frozen=True)
class Probe:
    """A fixed sample of links and non-links. Every fringe is measured on the same pairs, so comparisons are paired."""

    first: Ints
    second: Ints
    """The two ends of each link."""
    negatives: int
    """The number of non-links."""
    placements: Callable[[Ints], Floats]
    """With these fringe nodes, the share of the non-links that each link beats."""
    core: int

    def along(self, ordering: Ordering, points: Ints) -> Floats:
        """A row of placements for each of these values of d."""
        return np.array([self.placements(ordering.prefix(self.core, d)) for d in points])


def probe_test(split: Split, score: Score, rng: np.random.Generator) -> Probe:
    """The split's test links against its negatives."""
    graph = split.train
    if score.neighbourhood:
        keys = pair_keys(*split.task.candidates(graph).sample(_sample_size(graph), rng))
        non_links = keys[~is_among(keys, split.test_keys)]
        return _sampled(graph, score.neighbourhood, split.test_keys, non_links, rng, in_graph=False)
    seed = rng.integers(2**32)

    def placements(fringe: Ints) -> Floats:
        scorer = score.fit(graph.with_fringe(fringe), split.task, np.random.default_rng(seed))
        return Ranking.of(scorer, split).placements

    return Probe(*split.test, split.negatives, placements, graph.core)


def probe_training(graph: Snapshot, kind: Neighbourhood, rng: np.random.Generator) -> Probe:
    """The graph's own core links, each scored as if it were absent, against its other pairs.

    Only seen nodes take part, since which others are in the core can depend on the test period.
    """
    non_links = UnlinkedCorePairs(graph).sample(_sample_size(graph), rng, graph.seen)
    return _sampled(graph, kind, graph.core_keys, pair_keys(*non_links), rng, in_graph=True)


def _sample_size(graph: Snapshot) -> int:
    mean_degree = 2 * len(graph.links) / max(graph.seen.sum(), 1)
    return int(np.clip(MOST_NEIGHBOURS / max(mean_degree, 1), MOST_LINKS, MOST_NON_LINKS))


def _sampled(
    graph: Snapshot, kind: Neighbourhood, links: Ints, non_links: Ints, rng: np.random.Generator, *, in_graph: bool
) -> Probe:
    """A probe of a neighbourhood score. Links that are `in_graph` are scored as if they were absent."""
    if len(links) > MOST_LINKS:
        links = np.sort(rng.choice(links, MOST_LINKS, replace=False))
    count = len(links)
    first, second = key_pairs(np.concatenate([links, non_links]))
    shared = graph.adjacency.shared(first, second)

    # Most non-links score 0 under any fringe, and need only be counted.
    can_score = (np.diff(shared.indptr) > 0) | kind.everywhere
    can_score[:count] = True
    scored = np.flatnonzero(can_score)
    zeros = len(first) - len(scored)
    own_links = np.zeros(len(scored))
    if in_graph:
        own_links[:count] = 1
    scores_with = _scoring(graph, kind, first[scored], second[scored], shared[scored], own_links)

    def placements(fringe: Ints) -> Floats:
        link_scores, non_link_scores = np.split(scores_with(fringe), [count])
        score_bins = ScoreBins.around(link_scores)
        negatives = score_bins.count(non_link_scores)
        negatives[score_bins.of(0.0)] += zeros
        return beaten(negatives)[score_bins.of(link_scores)] / max(len(non_links), 1)

    return Probe(first[:count], second[:count], len(non_links), placements, graph.core)


def _scoring(
    graph: Snapshot, kind: Neighbourhood, first: Ints, second: Ints, shared: sparse.csr_array, own_links: Floats
) -> Callable[[Ints], Floats]:
    """Cut some pairs and their common neighbours out of the graph, to score them quickly under any fringe.

    `shared` has a row of common neighbours for each pair, and `own_links` is taken off the degrees of its ends.
    """
    # What the core adds is the same under any fringe, unless a common neighbour counts by its degree.
    settled = np.zeros(graph.nodes, bool)
    if kind.weight is None:
        settled[: graph.core] = True
    settled_common = shared @ settled.astype(float)
    is_common_neighbour = np.zeros(graph.nodes, bool)
    is_common_neighbour[shared.indices] = True
    middles = np.flatnonzero(is_common_neighbour & ~settled)
    shared_middles = shared[:, middles]

    # Only these nodes' degrees are needed.
    nodes = distinct(np.concatenate([first, second, middles]))
    core_degrees = graph.adjacency.core_degrees[nodes]
    fringe_links = graph.adjacency.matrix[nodes][:, graph.core :]
    first_rows, second_rows, middle_rows = (np.searchsorted(nodes, each) for each in (first, second, middles))

    def scores(fringe: Ints) -> Floats:
        present = np.zeros(graph.nodes)
        present[: graph.core] = 1
        present[fringe] = 1
        degrees = core_degrees + fringe_links @ present[graph.core :]
        weights = kind.weights(degrees[middle_rows]) * present[middles]
        common = settled_common + shared_middles @ weights
        return kind.score(common, degrees[first_rows] - own_links, degrees[second_rows] - own_links)

    return scores
