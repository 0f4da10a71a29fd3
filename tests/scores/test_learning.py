from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from described import shortlist, with_places
from graphs import analysed, fitted, graph_of, random_graph, rng, unlinked_pairs

from cflp_graph import generate
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.data.links import Links
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto.calibration import CalibratedModel
from cflp_graph.scores.auto.learn import Learner
from cflp_graph.scores.auto.scorers import resource_allocation
from cflp_graph.scores.auto.shortlist import _least_allocation
from cflp_graph.splits.splitters import TemporalSplit, cutoff_of, hold_out
from cflp_graph.splits.task import Task, Window


@pytest.fixture(scope="module")
def split():
    graph = analysed(generate.demo())
    return next(TemporalSplit(cutoff_of(graph.links.first[graph.within_core], 0.2)).split(graph, Task()))


def test_auto_beats_common_neighbours_and_expects_about_the_hits_that_it_gets(split):
    scorer = Learner().scorer(split.train, split.task, rng())
    ranking, length = Ranking.of(scorer, split), len(split.test_keys)
    assert ranking.auc > Ranking.of(fitted("cn", split.train), split).auc
    assert 1 / 1.5 < top_pairs(scorer, length).scores.sum() / (ranking.precision * length) < 1.5


def test_a_large_core_gets_a_shortlist_whose_coverage_is_known(split, monkeypatch):
    with_places(monkeypatch, 10_000)
    graph = split.train
    scorer = Learner().scorer(graph, split.task, rng())
    every = np.sort(scorer.pairs(*unlinked_pairs(graph)))
    listed = scorer.coverage(*unlinked_pairs(graph)) * len(every)
    assert 5_000 < listed <= 10_000
    assert 10_000 / len(every) < scorer.coverage(*split.test) < 1
    assert top_pairs(scorer, 50).scores == pytest.approx(every[:-51:-1])
    assert Ranking.of(scorer, split).auc > Ranking.of(fitted("cn", graph), split).auc


def test_with_next_to_no_links_auto_is_common_neighbours():
    graph = graph_of(5, 5, [(0, 1), (1, 2), (2, 3)])
    assert Learner().scorer(graph, Task(), rng()).pairs(np.array([0, 0]), np.array([2, 3])).tolist() == [1, 0]


def timed(core, nodes, contacts):
    return Snapshot(pd.RangeIndex(nodes).astype(str), core, Links.from_contacts(*np.transpose(contacts)))


@pytest.mark.parametrize("length", [2, 100, 1500])
def test_the_chances_over_a_window_add_up_to_the_links_that_it_brings(length):
    # One new link in each unit of time. The longest window is longer than the history, so no earlier one fits.
    pairs = rng().permutation(np.transpose(np.triu_indices(100, 1)))[:1000]
    graph = timed(100, 100, np.column_stack([pairs, np.arange(1000)]))
    scorer = Learner().scorer(graph, Task(forecast=True, window=Window(1000, 1000 + length)), rng())
    assert scorer.pairs(*unlinked_pairs(graph)).sum() == pytest.approx(length, rel=0.15)


@pytest.mark.parametrize("horizon", [None, 2])
@pytest.mark.parametrize("seed", range(12))
def test_small_and_odd_graphs_get_probabilities(seed, horizon):
    graph = random_graph(9 + seed, seed % 4, [0.3, 0.6, 0.85][seed % 3], seed)
    if seed % 2 or horizon:  # few distinct times, down to one
        times = rng(seed).integers(1 + seed // 2, size=len(graph.links))
        graph = graph.with_links(replace(graph.links, times=times))
    window = horizon and Window(1 + seed // 2, 1 + seed // 2 + horizon)
    scorer = Learner().scorer(graph, Task(forecast=graph.timed, window=window), rng())
    probabilities = scorer.probabilities(scorer.pairs(*unlinked_pairs(graph)))
    assert len(probabilities) and ((probabilities >= 0) & (probabilities < 1)).all()


def test_a_star_draws_no_more_rows_than_it_is_asked_for():
    split = hold_out(graph_of(600, 600, [(0, leaf) for leaf in range(1, 600)]), Task(), 0.1, rng())
    sample, _ = shortlist(split.train, split.task, misses=1_000).sample(split, rng())
    assert len(sample.hit) < 4_000


@pytest.mark.parametrize("forecast", [False, True])
def test_the_misses_that_are_drawn_stand_for_all_the_pairs_that_are_like_them(split, forecast):
    split = replace(split, task=Task(forecast=forecast))
    pairs = shortlist(split.train, split.task, misses=5_000)
    samples = [pairs.sample(split, rng(seed))[0] for seed in range(8)]
    first, second = unlinked_pairs(split.train)
    counted = split.train.seen[first] & split.train.seen[second] if forecast else slice(None)
    every = pairs.features.table(first[counted], second[counted])
    for name in {"log_resource_allocation", "log_walk_of_3", "minor_end_log1p_degree"} & set(every.names):
        edges = np.unique(np.quantile(every[name], [0.5, 0.9, 0.98]))
        estimates = [np.bincount(np.searchsorted(edges, each.features[name]), each.weights) for each in samples]
        assert np.mean(estimates, axis=0) == pytest.approx(np.bincount(np.searchsorted(edges, every[name])), rel=0.06)


@pytest.fixture(scope="module")
def large():
    return analysed(generate.heavy_tailed(1_500, 2_000, 5_000, 6_000))


def test_the_shortlists_threshold_is_the_same_from_a_sample_of_the_members(large):
    allocation = resource_allocation(large, Task())
    exact = np.sort(allocation.pairs(*unlinked_pairs(large, 2_000_000)))[-15_000]
    assert _least_allocation(allocation, 15_000) == pytest.approx(exact, rel=0.05)
    assert _least_allocation(allocation, 15_000, most_rows=500) == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize("is_large", [False, True])
def test_members_who_are_yet_to_come_change_no_forecast(large, is_large, monkeypatch):
    if is_large:
        with_places(monkeypatch, 10_000)
    past = large.with_core(np.flatnonzero(large.seen)[:700])
    past = past.with_core(np.flatnonzero(past.seen))
    newcomers = 50
    ids = past.ids[:newcomers].map("new-{}".format).append(past.ids)
    with_more = Snapshot(ids, past.core + newcomers, past.links.renumbered(np.arange(past.nodes) + newcomers))
    first, second = unlinked_pairs(past, 20_000)
    scores = Learner().scorer(past, Task(forecast=True), rng()).pairs(first, second)
    later = Learner().scorer(with_more, Task(forecast=True), rng()).pairs(first + newcomers, second + newcomers)
    assert later == pytest.approx(scores, rel=1e-5)


def test_a_learner_applies_its_first_model_to_a_later_snapshot(split, monkeypatch):
    learner, earlier = Learner(), split.train.before(np.quantile(split.train.links.first, 0.8))
    pairs = unlinked_pairs(earlier, 500)
    first = learner.scorer(earlier, split.task, rng()).pairs(*pairs)
    assert np.array_equal(first, Learner().scorer(earlier, split.task, rng()).pairs(*pairs))
    afresh = Ranking.of(Learner().scorer(split.train, split.task, rng()), split).auc
    monkeypatch.setattr(CalibratedModel, "fit", None)
    assert Ranking.of(learner.scorer(split.train, split.task, rng()), split).auc == pytest.approx(afresh, abs=0.02)
