"""`auto` for missing links, which learns from each known link as if it alone were missing."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import fitted, graph_of, random_graph, rng, unlinked_pairs
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.data.arrays import key_pairs, pair_keys
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import learning
from cflp_graph.scores.auto.attributes import Attributes
from cflp_graph.scores.auto.shared.supplied import Supplied
from cflp_graph.scores.auto.table import FeatureTable
from cflp_graph.scores.auto.untimed import family, ridge
from cflp_graph.scores.auto.untimed.distance import FARTHEST
from cflp_graph.scores.auto.untimed.features import Reach, UntimedFeatures
from cflp_graph.scores.auto.untimed.near_misses import NearMisses
from cflp_graph.scores.auto.untimed.network import Network
from cflp_graph.splits.splitters import RandomSplit
from cflp_graph.splits.task import Task

EVERYTHING = Reach(longest_walk=16, ridge=True)
GRAPHS = [(12, 0, 0.15), (12, 6, 0.12), (10, 4, 0.6), (70, 20, 0.025)]


def of_networkx(graph):
    return graph_of(len(graph), len(graph), list(graph.edges))


def in_either_order(table):
    """Between ends of equal standing, either can be the minor one."""
    minor = table.select([name for name in table.names if name.startswith("minor_end")]).columns
    major = table.select([name for name in table.names if name.startswith("major_end")]).columns
    own = table.select([name for name in table.names if "_end_" not in name]).columns
    return np.vstack([own, minor[:1], np.minimum(minor, major), np.maximum(minor, major)])


@pytest.mark.parametrize("shape", GRAPHS)
def test_a_link_that_is_left_out_looks_as_it_does_once_it_is_removed(shape, monkeypatch):
    graph = random_graph(*shape, seed=1)
    left_out = UntimedFeatures(graph, Task(), EVERYTHING).left_out(*key_pairs(graph.core_keys))
    penalty = ridge.penalty_for(graph.adjacency)
    monkeypatch.setattr(ridge, "penalty_for", lambda _: penalty)
    removed = FeatureTable.concatenate(
        [
            UntimedFeatures(graph.without(key), Task(), EVERYTHING).table(*key_pairs(key))
            for key in graph.core_keys[:, None]
        ]
    )
    assert left_out.names == removed.names
    walks = [name for name in removed.names if name.startswith("log_walk")]
    others = [name for name in removed.names if name not in walks]
    assert np.exp(left_out.select(walks).columns) == pytest.approx(np.exp(removed.select(walks).columns), abs=2e-6)
    assert in_either_order(left_out.select(others)) == pytest.approx(in_either_order(removed.select(others)), abs=2e-3)


def test_a_link_that_is_left_out_is_not_counted_for_its_ends_attributes():
    plain = random_graph(40, 0, 0.3, seed=0)
    graph = Snapshot(
        plain.ids, plain.core, plain.links, pd.DataFrame({"team": rng().integers(12, size=40).astype(str)})
    )
    task = Task(features=("team",))
    for key in graph.core_keys[::10, None]:
        left_out = Attributes(graph, task).columns(*key_pairs(key), own_links=1)
        removed = Attributes(graph.without(key), task).columns(*key_pairs(key))
        assert np.ravel(left_out) == pytest.approx(np.ravel(removed), abs=0.01)  # the graph's totals keep the link


@pytest.mark.parametrize("values", [["x"] * 80, [None] + ["x"] * 79, ["y"] + ["x"] * 79, ["x", None] * 40])
def test_an_attribute_that_says_nothing_does_not_give_the_left_out_links_away(values):
    plain = of_networkx(nx.random_geometric_graph(80, 0.2, seed=0))
    graph = Snapshot(plain.ids, plain.core, plain.links, pd.DataFrame({"team": values}))
    without, with_team = (
        learning.learn(graph, Task(features=features), rng()).pairs(*unlinked_pairs(graph))
        for features in [(), ("team",)]
    )
    assert with_team.sum() == pytest.approx(without.sum(), rel=0.15)


@pytest.mark.filterwarnings("error")
def test_the_largest_float_is_an_attribute_like_any_other():
    plain = random_graph(20, 0, 0.3, seed=0)
    shares = np.append(rng().random(18), [np.finfo(float).max] * 2)
    graph = Snapshot(plain.ids, plain.core, plain.links, pd.DataFrame({"share": shares}))
    assert np.isfinite(Attributes(graph, Task(features=("share",))).columns(*np.triu_indices(20, 1))).all()


def test_a_huge_fringe_is_walked_from_fewer_sources_at_a_time_to_the_same_result(monkeypatch):
    graph = random_graph(20, 80, 0.05, seed=0)
    first, second = unlinked_pairs(graph)
    usual = UntimedFeatures(graph, Task(), EVERYTHING).table(first, second)
    monkeypatch.setattr(family, "MOST_VALUES_IN_A_BATCH", 3 * graph.nodes)
    assert max(len(sources) for sources, _, _ in family.by_sources(first, graph.nodes)) == 3
    assert np.array_equal(UntimedFeatures(graph, Task(), EVERYTHING).table(first, second).columns, usual.columns)


@pytest.mark.parametrize("shape", GRAPHS)
def test_features_hold_what_they_are_named_for(shape):
    graph = random_graph(*shape, seed=2)
    first, second = rng().permutation(np.array(unlinked_pairs(graph)), axis=1)
    table = UntimedFeatures(graph, Task(), EVERYTHING).table(first, second)
    matrix = graph.adjacency.matrix.toarray()
    degrees = matrix.sum(axis=1)
    assert np.expm1(table["log1p_common_neighbours"]) == pytest.approx((matrix @ matrix)[first, second], rel=1e-5)
    assert np.expm1(table["minor_end_log1p_degree"]) == pytest.approx(np.minimum(degrees[first], degrees[second]))

    distances = nx.floyd_warshall_numpy(nx.from_numpy_array(matrix))[first, second]
    assert np.exp(table["log_distance"]) == pytest.approx(np.minimum(distances, FARTHEST), rel=1e-5)

    scale = np.maximum(degrees, 1) ** -0.5
    walks = np.linalg.matrix_power(scale[:, None] * matrix * scale, 4)
    assert table["log_walk_of_4"] == pytest.approx(np.log(walks[first, second] + 1e-5), abs=1e-4)
    returns = table["minor_end_log_return_of_4"] + table["major_end_log_return_of_4"]
    assert returns == pytest.approx(np.log(np.diag(walks) + 1e-3)[[first, second]].sum(axis=0), abs=1e-4)

    fits = np.zeros((graph.core, graph.core))
    for member in range(graph.core):
        others = np.delete(matrix[:, : graph.core], member, axis=1)
        gram = others.T @ others + ridge.penalty_for(graph.adjacency) * np.eye(graph.core - 1)
        fits[member] = (others @ np.linalg.solve(gram, others.T @ matrix[:, member]))[: graph.core]
    highest = np.maximum(fits, fits.T)[first, second]
    assert ridge.LEAST_FIT * np.sinh(table["max_ridge_fit"]) == pytest.approx(highest, abs=1e-5)


def test_near_misses_are_drawn_at_the_rates_that_their_features_give():
    graph = random_graph(150, 50, 0.05, seed=0)
    first, second = unlinked_pairs(graph)
    near_misses = NearMisses(graph.adjacency)
    rates = near_misses.rates(UntimedFeatures(graph, Task(), EVERYTHING).table(first, second))
    drawn = np.mean([np.isin(pair_keys(first, second), near_misses.draw(rng(seed))) for seed in range(100)], axis=0)
    for fifth in np.array_split(np.argsort(rates), 5):
        assert drawn[fifth].mean() == pytest.approx(rates[fifth].mean(), rel=0.05)


def test_the_network_learns_a_bend_and_undoes_the_sampling():
    values = rng().normal(size=(2, 200_000)).astype(np.float32)
    log_odds = 2 * np.abs(values[0]) - 5
    linked = rng(1).random(len(log_odds)) < expit(log_odds)
    rates = np.where(values[1] > 0, 0.5, 0.05)
    drawn = linked | (rng(2).random(len(rates)) < rates)
    table = FeatureTable(("bent", "stratum"), values)
    network = Network.fit(table.rows(drawn), linked[drawn], -np.log(rates[drawn]), "stratum", rng())
    assert np.abs(network.log_odds(table) - log_odds).mean() < 0.15


@pytest.fixture(scope="module")
def split():
    graph = of_networkx(nx.random_geometric_graph(400, 0.09, seed=0))
    return next(RandomSplit(0.2).split(graph, Task(growth=0.25)))


def test_it_beats_resource_allocation_and_expects_about_the_hits_that_it_gets(split):
    scorer = learning.learn(split.train, split.task, rng())
    ranking, length = Ranking.of(scorer, split), len(split.test_keys)
    assert ranking.auc > Ranking.of(fitted("ra", split.train), split).auc
    assert top_pairs(scorer, length).scores.sum() == pytest.approx(ranking.precision * length, rel=0.2)


def test_a_users_trees_learn_on_folds_and_expect_about_the_hits_that_they_get(split):
    scorer = learning.learn(split.train, split.task, rng(), Supplied(RandomForestClassifier(10, min_samples_leaf=10)))
    ranking, length = Ranking.of(scorer, split), len(split.test_keys)
    assert ranking.precision > 0.9 * Ranking.of(fitted("ra", split.train), split).precision
    assert top_pairs(scorer, length).scores.sum() == pytest.approx(ranking.precision * length, rel=0.25)


@pytest.mark.parametrize("seed", range(6))
def test_with_few_links_pairs_with_two_common_neighbours_come_before_those_with_none(seed):
    graph = of_networkx(nx.gnm_random_graph(6, 7, seed=seed))
    first, second = unlinked_pairs(graph)
    scores = learning.learn(graph, Task(), rng()).pairs(first, second)
    common = fitted("cn", graph).pairs(first, second)
    assert scores[common >= 2].min(initial=1) > scores[common == 0].max(initial=0)


def test_a_pairs_chance_does_not_depend_on_the_others_that_are_asked_for(split):
    scorer = learning.learn(split.train, split.task, rng())
    first, second = unlinked_pairs(split.train)
    some = rng().choice(len(first), 300)
    assert np.array_equal(scorer.pairs(first[some], second[some]), scorer.pairs(first, second)[some])


@pytest.mark.parametrize("stray_links", [[], [(300, 301)]])
def test_a_stray_piece_is_not_given_every_missing_bridge(stray_links):
    tree = nx.barabasi_albert_graph(300, 1, seed=0)
    core = 301 + len(stray_links)
    graph = graph_of(core, core, [*tree.edges, *stray_links])
    first, second = unlinked_pairs(graph)
    chances = learning.learn(graph, Task(growth=0.25), rng()).pairs(first, second)
    assert chances[second >= 300].sum() < 3  # a quarter of the known bridges would be 75


def test_a_large_core_gets_a_shortlist(split, monkeypatch):
    monkeypatch.setattr(learning, "MOST_CORE_FOR_ALL_PAIRS", 100)
    monkeypatch.setattr(learning, "SHORTLIST", 1_000)
    scorer = learning.learn(split.train, split.task, rng())
    every = np.sort(scorer.pairs(*unlinked_pairs(split.train)))
    assert 0.9 < scorer.coverage(*split.test) < 1
    assert top_pairs(scorer, 50).scores == pytest.approx(every[:-51:-1])
    assert every.sum() == pytest.approx(len(split.test_keys), rel=0.25)


def test_a_hub_that_knows_everyone_does_not_make_every_pair_off_the_shortlist_likely(monkeypatch):
    monkeypatch.setattr(learning, "MOST_CORE_FOR_ALL_PAIRS", 100)
    monkeypatch.setattr(learning, "SHORTLIST", 1_000)
    hub = [(200, member) for member in range(200)]
    graph = graph_of(201, 201, [*nx.random_geometric_graph(200, 0.15, seed=0).edges, *hub])
    chances = learning.learn(graph, Task(growth=0.25), rng()).pairs(*unlinked_pairs(graph))
    assert chances.sum() < 0.25 * len(graph.core_keys)
