"""`auto` for missing links, which learns from each known link as if it alone were missing."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from described import table_of, with_places
from graphs import fitted, graph_of, random_graph, rng, unlinked_pairs
from sklearn.ensemble import RandomForestClassifier

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.data.arrays import key_pairs
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import recipes
from cflp_graph.scores.auto.features import ridge, walks
from cflp_graph.scores.auto.features.attributes import Attributes
from cflp_graph.scores.auto.features.moment import Moment
from cflp_graph.scores.auto.features.table import Features, FeatureTable
from cflp_graph.scores.auto.learn import Learner
from cflp_graph.scores.auto.models import UsersClassifier
from cflp_graph.splits.splitters import RandomSplit
from cflp_graph.splits.task import Task

GRAPHS = [(12, 0, 0.15), (12, 6, 0.12), (10, 4, 0.6), (70, 20, 0.025)]


def everything(graph):
    families = [recipes.LONG_WALKS if each is walks.Walks else each for each in recipes.MISSING_CORE_LINKS.families]
    return Features([family(Moment(graph, Task())) for family in families], graph.core)


def select(table, names):
    return np.array([table[name] for name in names])


def of_networkx(graph):
    return graph_of(len(graph), len(graph), list(graph.edges))


def in_either_order(table):
    """Between ends of equal standing, either can be the minor one."""
    minor = select(table, [name for name in table.names if name.startswith("minor_end")])
    major = select(table, [name for name in table.names if name.startswith("major_end")])
    own = select(table, [name for name in table.names if "_end_" not in name and "walk" not in name])
    return np.vstack([own, minor[:1], np.minimum(minor, major), np.maximum(minor, major)])


@pytest.mark.parametrize("shape", GRAPHS)
def test_a_link_that_is_left_out_looks_as_it_does_once_it_is_removed(shape, monkeypatch):
    graph = random_graph(*shape, seed=1)
    left_out = everything(graph).left_out(*key_pairs(graph.core_keys))
    penalty = ridge.penalty_for(graph.adjacency)
    monkeypatch.setattr(ridge, "penalty_for", lambda _: penalty)
    removed = FeatureTable.concatenate(
        [everything(graph.without(key)).table(*key_pairs(key)) for key in graph.core_keys[:, None]]
    )
    assert left_out.names == removed.names
    joining = [name for name in removed.names if name.startswith("log_walk")]
    assert np.exp(select(left_out, joining)) == pytest.approx(np.exp(select(removed, joining)), abs=2e-6)
    assert in_either_order(left_out) == pytest.approx(in_either_order(removed), abs=2e-3)


def test_a_link_that_is_left_out_is_not_counted_for_its_ends_attributes():
    plain = random_graph(40, 0, 0.3, seed=0)
    graph = Snapshot(
        plain.ids, plain.core, plain.links, pd.DataFrame({"team": rng().integers(12, size=40).astype(str)})
    )
    task = Task(features=("team",))
    for key in graph.core_keys[::10, None]:
        left_out = FeatureTable.of(Attributes(Moment(graph, task)).left_out(*key_pairs(key))[0]).values
        removed = table_of(Attributes, graph.without(key), task, *key_pairs(key)).values
        assert np.ravel(left_out) == pytest.approx(np.ravel(removed), abs=0.01)  # the graph's totals keep the link


@pytest.mark.parametrize("values", [["x"] * 80, [None] + ["x"] * 79, ["y"] + ["x"] * 79, ["x", None] * 40])
def test_an_attribute_that_says_nothing_does_not_give_the_left_out_links_away(values):
    plain = of_networkx(nx.random_geometric_graph(80, 0.2, seed=0))
    graph = Snapshot(plain.ids, plain.core, plain.links, pd.DataFrame({"team": values}))
    without, with_team = (
        Learner().scorer(graph, Task(features=features), rng()).pairs(*unlinked_pairs(graph))
        for features in [(), ("team",)]
    )
    assert with_team.sum() == pytest.approx(without.sum(), rel=0.15)


@pytest.mark.filterwarnings("error")
def test_the_largest_float_is_an_attribute_like_any_other():
    plain = random_graph(20, 0, 0.3, seed=0)
    shares = np.append(rng().random(18), [np.finfo(float).max] * 2)
    graph = Snapshot(plain.ids, plain.core, plain.links, pd.DataFrame({"share": shares}))
    assert np.isfinite(table_of(Attributes, graph, Task(features=("share",)), *np.triu_indices(20, 1)).values).all()


def test_a_huge_fringe_is_walked_from_fewer_sources_at_a_time_to_the_same_result(monkeypatch):
    graph = random_graph(20, 80, 0.05, seed=0)
    first, second = unlinked_pairs(graph)
    usual = everything(graph).table(first, second)
    monkeypatch.setattr(walks, "MOST_VALUES_IN_A_BATCH", 3 * graph.nodes)
    assert np.array_equal(everything(graph).table(first, second).values, usual.values)


@pytest.mark.parametrize("shape", GRAPHS)
def test_features_hold_what_they_are_named_for(shape):
    graph = random_graph(*shape, seed=2)
    first, second = rng().permutation(np.array(unlinked_pairs(graph)), axis=1)
    table = everything(graph).table(first, second)
    matrix = graph.adjacency.matrix.toarray()
    degrees = matrix.sum(axis=1)
    assert np.expm1(table["log1p_common_neighbours"]) == pytest.approx((matrix @ matrix)[first, second], rel=1e-5)
    assert np.expm1(table["minor_end_log1p_degree"]) == pytest.approx(np.minimum(degrees[first], degrees[second]))

    distances = nx.floyd_warshall_numpy(nx.from_numpy_array(matrix))[first, second]
    assert (table["disconnected"] == np.isinf(distances)).all()

    scale = np.maximum(degrees, 1) ** -0.5
    steps = np.linalg.matrix_power(scale[:, None] * matrix * scale, 4)
    assert table["log_walk_of_4"] == pytest.approx(np.log(steps[first, second] + 1e-5), abs=1e-4)
    returns = table["minor_end_log_return_of_4"] + table["major_end_log_return_of_4"]
    assert returns == pytest.approx(np.log(np.diag(steps) + 1e-3)[[first, second]].sum(axis=0), abs=1e-4)

    fits = np.zeros((graph.core, graph.core))
    for member in range(graph.core):
        others = np.delete(matrix[:, : graph.core], member, axis=1)
        gram = others.T @ others + ridge.penalty_for(graph.adjacency) * np.eye(graph.core - 1)
        fits[member] = (others @ np.linalg.solve(gram, others.T @ matrix[:, member]))[: graph.core]
    highest = np.maximum(fits, fits.T)[first, second]
    assert ridge.LEAST_FIT * np.sinh(table["max_ridge_fit"]) == pytest.approx(highest, abs=1e-5)


@pytest.fixture(scope="module")
def split():
    graph = of_networkx(nx.random_geometric_graph(400, 0.09, seed=0))
    return next(RandomSplit(0.2).split(graph, Task(growth=0.25)))


def test_it_beats_resource_allocation_and_expects_about_the_hits_that_it_gets(split):
    scorer = Learner().scorer(split.train, split.task, rng())
    ranking, length = Ranking.of(scorer, split), len(split.test_keys)
    assert ranking.auc > Ranking.of(fitted("ra", split.train), split).auc
    assert top_pairs(scorer, length).scores.sum() == pytest.approx(ranking.precision * length, rel=0.2)


def test_a_users_trees_learn_on_folds_and_expect_about_the_hits_that_they_get(split):
    scorer = Learner(UsersClassifier(RandomForestClassifier(10, min_samples_leaf=10))).scorer(
        split.train, split.task, rng()
    )
    ranking, length = Ranking.of(scorer, split), len(split.test_keys)
    assert ranking.precision > 0.9 * Ranking.of(fitted("ra", split.train), split).precision
    assert top_pairs(scorer, length).scores.sum() == pytest.approx(ranking.precision * length, rel=0.25)


@pytest.mark.parametrize("seed", range(6))
def test_with_few_links_pairs_with_two_common_neighbours_come_before_those_with_none(seed):
    graph = of_networkx(nx.gnm_random_graph(6, 7, seed=seed))
    first, second = unlinked_pairs(graph)
    scores = Learner().scorer(graph, Task(), rng()).pairs(first, second)
    common = fitted("cn", graph).pairs(first, second)
    assert scores[common >= 2].min(initial=1) > scores[common == 0].max(initial=0)


def test_a_pairs_chance_does_not_depend_on_the_others_that_are_asked_for(split):
    scorer = Learner().scorer(split.train, split.task, rng())
    first, second = unlinked_pairs(split.train)
    some = rng().choice(len(first), 300)
    assert np.array_equal(scorer.pairs(first[some], second[some]), scorer.pairs(first, second)[some])


@pytest.mark.parametrize("stray_links", [[], [(300, 301)]])
def test_a_stray_piece_is_not_given_every_missing_bridge(stray_links):
    tree = nx.barabasi_albert_graph(300, 1, seed=0)
    core = 301 + len(stray_links)
    graph = graph_of(core, core, [*tree.edges, *stray_links])
    first, second = unlinked_pairs(graph)
    probabilities = Learner().scorer(graph, Task(growth=0.25), rng()).pairs(first, second)
    assert probabilities[second >= 300].sum() < 3  # a quarter of the known bridges would be 75


def test_a_large_core_gets_a_shortlist(split, monkeypatch):
    with_places(monkeypatch, 1_000)
    scorer = Learner().scorer(split.train, split.task, rng())
    every = np.sort(scorer.pairs(*unlinked_pairs(split.train)))
    assert 0.9 < scorer.coverage(*split.test) < 1
    assert top_pairs(scorer, 50).scores == pytest.approx(every[:-51:-1])
    assert every.sum() == pytest.approx(len(split.test_keys), rel=0.25)


def test_a_hub_that_knows_everyone_does_not_make_every_pair_off_the_shortlist_likely(monkeypatch):
    with_places(monkeypatch, 1_000)
    hub = [(200, member) for member in range(200)]
    graph = graph_of(201, 201, [*nx.random_geometric_graph(200, 0.15, seed=0).edges, *hub])
    probabilities = Learner().scorer(graph, Task(growth=0.25), rng()).pairs(*unlinked_pairs(graph))
    assert probabilities.sum() < 0.25 * len(graph.core_keys)


def test_the_top_of_a_block_models_list_is_not_taken_in_by_noise():
    expected = hits = 0
    for seed in range(8):
        graph = of_networkx(nx.planted_partition_graph(6, 40, 0.3, 0.02, seed=seed))
        split = next(RandomSplit(0.2).split(graph, Task(growth=0.25)))
        top = top_pairs(Learner().scorer(split.train, split.task, rng()), 20)
        expected += top.scores.sum()
        hits += 20 * 0.06 / (0.06 + 0.7)  # every unlinked pair within a block is as likely
    assert expected == pytest.approx(hits, rel=0.5)
