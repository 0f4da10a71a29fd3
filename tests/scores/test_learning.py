from dataclasses import replace

import numpy as np
import pytest
from graphs import analysed, fitted, graph_of, random_graph, rng, unlinked_pairs

from cflp_graph import generate
from cflp_graph.analysis.tally import Tally
from cflp_graph.analysis.top import top_pairs
from cflp_graph.scores.auto import learning
from cflp_graph.scores.auto.distant import Reach
from cflp_graph.scores.auto.examples import FEWEST_NON_LINKS, Sampling, draw_examples
from cflp_graph.scores.auto.features import Features
from cflp_graph.splits.cutoffs import cutoff_of
from cflp_graph.splits.splitters import TemporalSplit, validation_folds
from cflp_graph.splits.task import Task


@pytest.fixture(scope="module")
def split():
    graph = analysed(generate.demo())
    return next(TemporalSplit(cutoff_of(graph.links.first[graph.within_core], 0.2)).split(graph, Task()))


def test_features_are_symmetric_and_open_with_the_plain_scores(split):
    for graph, reach in ((split.train, None), (random_graph(30, 10, 0.1, seed=0), Reach(8, True))):
        first, second = unlinked_pairs(graph, 500)
        features = Features(graph, Task(forecast=graph.timed), reach)
        assert features.of(first, second) == pytest.approx(features.of(second, first), abs=1e-3)
        for row, name in enumerate(["cn", "ra"]):
            assert np.expm1(features.of(first, second)[row]) == pytest.approx(
                fitted(name, graph).pairs(first, second), rel=1e-5
            )


def test_auto_beats_common_neighbours_and_expects_about_the_hits_that_it_gets(split):
    scorer = learning.learn(split.train, split.task, rng())
    tally, length = Tally.of(scorer, split), len(split.test_keys)
    assert tally.auc > Tally.of(fitted("cn", split.train), split).auc
    assert 1 / 1.5 < top_pairs(scorer, length).scores.sum() / (tally.precision * length) < 1.5


def test_a_large_core_gets_a_shortlist_whose_coverage_is_known(split, monkeypatch):
    monkeypatch.setattr(learning, "MOST_CORE_FOR_ALL_PAIRS", 100)
    monkeypatch.setattr(learning, "SHORTLIST", 10_000)
    graph = split.train
    scorer = learning.learn(graph, split.task, rng())
    every = np.sort(scorer.pairs(*unlinked_pairs(graph)))
    shortlist = scorer.coverage(*unlinked_pairs(graph)) * len(every)
    assert 5_000 < shortlist <= 10_000
    assert 10_000 / len(every) < scorer.coverage(*split.test) < 1
    assert top_pairs(scorer, 50).scores == pytest.approx(every[:-51:-1])
    assert Tally.of(scorer, split).auc > Tally.of(fitted("cn", graph), split).auc


def test_with_next_to_no_links_auto_is_common_neighbours():
    graph = graph_of(5, 5, [(0, 1), (1, 2), (2, 3)])
    assert learning.learn(graph, Task(), rng()).pairs(np.array([0, 0]), np.array([2, 3])).tolist() == [1, 0]


@pytest.mark.parametrize("seed", range(12))
def test_small_and_odd_graphs_get_probabilities(seed):
    graph = random_graph(5 + seed, seed % 4, [0.3, 0.6, 0.95][seed % 3], seed)
    if seed % 2:  # few distinct times, down to one
        times = rng(seed).integers(1 + seed // 2, size=len(graph.links))
        graph = graph.with_links(replace(graph.links, times=times))
    scorer = learning.learn(graph, Task(forecast=graph.timed), rng())
    chances = scorer.chances(scorer.pairs(*np.triu_indices(graph.core, 1)))
    assert np.isnan(chances).all() or ((chances >= 0) & (chances <= 1)).all()


def test_a_star_draws_no_more_examples_than_its_links_call_for():
    # Every pair of leaves has the same score, and each rehearsal gives it another.
    graph = graph_of(600, 600, [(0, leaf) for leaf in range(1, 600)])
    plans = validation_folds(graph, Task(), 10, rng())
    sampling = Sampling.of(plans, None, 0)
    for number in range(len(plans)):
        assert len(draw_examples((plans, sampling, None), (number, 0)).keys) < 4 * FEWEST_NON_LINKS
