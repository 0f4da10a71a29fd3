"""The features of vectors, held to a slow computation, and to what they must not see."""

import numpy as np
import pandas as pd
import pytest
from described import table_of
from graphs import graph_of, random_graph, rng, split_of, unlinked_pairs

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.data.arrays import key_pairs
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto.features.attributes import Attributes
from cflp_graph.scores.auto.features.moment import Moment
from cflp_graph.scores.auto.features.table import FeatureTable
from cflp_graph.scores.auto.learn import Learner
from cflp_graph.splits.task import PairKind, Task

WITH_WORDS = Task(features=("words",))


def with_words(graph, vectors, nodes=None):
    words = pd.DataFrame({"words": list(vectors)})
    return Snapshot(graph.ids, graph.core, graph.links, words if nodes is None else words.loc[nodes])


def test_cosines_are_of_averages_over_a_node_and_its_neighbours():
    vectors = np.tile(np.eye(3), (5, 1))
    vectors = np.vstack([vectors, -vectors])  # standardising leaves these as they are
    graph = with_words(random_graph(30, 0, 0.15, seed=0), vectors)
    first, second = unlinked_pairs(graph)
    table = table_of(Attributes, graph, WITH_WORDS, first, second)
    counted = graph.adjacency.matrix.toarray() + np.eye(30)
    for step in range(3):
        lengths = np.sqrt(np.square(vectors).sum(axis=1, keepdims=True) + 1e-6)
        cosines = vectors @ vectors.T / lengths / lengths.T
        assert table[f"words:cosine_after_{step}_steps"] == pytest.approx(cosines[first, second], abs=1e-4)
        vectors = counted @ vectors / counted.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("dimensions", [1, 8, 300])
@pytest.mark.parametrize("shape", [(12, 0, 0.15), (12, 6, 0.12), (10, 4, 0.6)])
def test_a_link_that_is_left_out_is_in_no_average(shape, dimensions):
    plain = random_graph(*shape, seed=1)
    graph = with_words(plain, rng().normal(size=(plain.nodes, dimensions)), np.arange(3, plain.nodes))
    left_out = FeatureTable.of(Attributes(Moment(graph, WITH_WORDS)).left_out(*key_pairs(graph.core_keys))[0])
    removed = [
        table_of(Attributes, graph.without(key), WITH_WORDS, *key_pairs(key)) for key in graph.core_keys[:, None]
    ]
    assert left_out.values == pytest.approx(FeatureTable.concatenate(removed).values, abs=1e-3)


@pytest.mark.parametrize("dimensions", [8, 300])
def test_nodes_that_are_yet_to_come_or_are_no_evidence_change_no_other_pair(dimensions):
    graph = graph_of(6, 9, [(0, 1), (1, 2), (2, 3), (0, 6), (3, 6), (0, 7)], np.arange(6))
    task = Task(forecast=True, pairs=PairKind.FRINGE, features=("words",), evidence=np.array([True, False, True]))
    vectors = rng().normal(size=(9, dimensions))
    changed = vectors.copy()
    changed[[4, 5, 7, 8]] *= -50
    pairs = np.array([[0, 1, 2], [2, 6, 6]])
    one, other = (table_of(Attributes, with_words(graph, each), task, *pairs).values for each in (vectors, changed))
    assert np.array_equal(one, other)


def test_places_find_the_links_between_near_nodes_and_noise_does_no_harm():
    places = rng().random((300, 2))
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    graph = graph_of(300, 300, np.argwhere(np.triu((distances < 0.15) & (rng(1).random((300, 300)) < 0.2), 1)))

    def auc(vectors, task=WITH_WORDS):
        split = split_of(with_words(graph, vectors))
        return Ranking.of(Learner().scorer(split.train, task, rng()), split).auc

    alone = auc(places, Task())
    assert auc(places) > 0.95 > alone + 0.05
    assert auc(rng(2).normal(size=(300, 300))) == pytest.approx(alone, abs=0.03)
