"""Plain scores where an outsider is an end of the pair, held to dense matrices."""

import numpy as np
import pytest
from graphs import random_graph, rng

from cflp_graph.analysis.top import top_pairs
from cflp_graph.data.arrays import key_pairs
from cflp_graph.scores.bins import ScoreBins
from cflp_graph.scores.histogram import score_histogram
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.task import PairKind, Task, Window

CORE, FRINGE = 9, 14


def dense_scores(graph, task, name):
    matrix = graph.adjacency.matrix.toarray()
    inward = matrix * task.is_evidence(graph)
    degrees = inward.sum(axis=1)
    common = inward @ matrix
    union = degrees[:, None] + degrees - common
    return {
        "cn": common,
        "ra": inward / np.maximum(degrees, 2) @ matrix,
        "jaccard": common / np.maximum(union, 1),
        "pa": np.outer(degrees, degrees),
        "tn": union,
        "lp": common + 0.01 * inward @ inward @ matrix,
    }[name]


def check_against_every_pair(scorer):
    """The histogram and the lists, which skip most pairs, agree with scoring each."""
    graph = scorer.snapshot
    first, second = scorer.candidates.block(0, graph.core)
    scores = scorer.pairs(first, second)
    bins = ScoreBins.around(scores)
    histogram = score_histogram(scorer, bins, graph.linked)
    assert histogram.every.tolist() == bins.count(scores).tolist()
    assert histogram.seen.tolist() == bins.count(scores[graph.linked[first]]).tolist()
    assert [histogram.total, histogram.squares] == pytest.approx([scores.sum(), scores @ scores])
    for count in (1, 7, 1000):
        best = np.sort(scores)[::-1][:count]
        assert top_pairs(scorer, count).scores == pytest.approx(best)
        assert top_pairs(scorer.contenders(count), count).scores == pytest.approx(best)
    contenders = scorer.contenders(2, per_member=True)
    listed = np.full((graph.core, graph.nodes), contenders.unlisted_score)
    for block in contenders.blocks:
        for members, outsiders, batch_scores in contenders.batches(*block):
            listed[members, outsiders] = batch_scores
    for member in range(graph.core):
        own = first == member
        assert np.sort(listed[member, second[own]])[-2:] == pytest.approx(np.sort(scores[own])[-2:])


@pytest.mark.parametrize("name", ["cn", "ra", "jaccard", "pa", "tn", "lp"])
@pytest.mark.parametrize("seed", range(6))
def test_fringe_pairs_score_by_the_definition(name, seed):
    graph = random_graph(CORE, FRINGE, [0.08, 0.2, 0.5][seed % 3], seed)
    task = Task(pairs=PairKind.FRINGE, evidence=rng(seed).random(FRINGE) < 0.5 if seed % 2 else None)
    scorer = find_score(name).scorer(graph, task, rng())
    expected = dense_scores(graph, task, name)
    for pairs in (scorer.candidates.block(0, CORE), key_pairs(scorer.candidates.of_node(CORE + 1))):
        assert scorer.pairs(*pairs) == pytest.approx(expected[pairs])
    check_against_every_pair(scorer)


def test_local_path_of_ties_passes_only_through_evidence():
    graph = random_graph(CORE, FRINGE, 0.3, 0)
    graph = graph.with_links(graph.links.from_contacts(*graph.links.contacts()[:2], np.zeros(len(graph.links))))
    task = Task(pairs=PairKind.EXISTING, window=Window(1, 2), evidence=np.arange(FRINGE) < 5)
    scorer = find_score("lp").scorer(graph, task, rng())
    ties = key_pairs(graph.links.keys)
    assert scorer.pairs(*ties) == pytest.approx(dense_scores(graph, task, "lp")[ties])
    check_against_every_pair(scorer)
