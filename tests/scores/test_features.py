"""The quick ways to a forecast's features, each held to a slow and obvious one."""

from dataclasses import replace

import numpy as np
import pytest
from described import shortlist, table_of
from graphs import analysed, fitted, graph_of, random_graph, rng, unlinked_pairs

from cflp_graph import generate
from cflp_graph.scores.auto.features.messages import MessageSizes, SharedMessages
from cflp_graph.scores.auto.features.moment import LIFETIMES, LINKS_IN_AN_AGE, Moment
from cflp_graph.scores.auto.features.neighbours import ActiveNeighbours
from cflp_graph.scores.auto.features.nodes import Activity
from cflp_graph.scores.auto.features.peers import LEAST_SHARE, Votes
from cflp_graph.splits.task import PairKind, Task, Window

CORE, NODES, INSTANTS = 12, 40, 8
FORECAST = Task(forecast=True)
OUTSIDERS = Task(forecast=True, pairs=PairKind.FRINGE, window=Window(INSTANTS, INSTANTS + 4))


def mail(seed):
    """Few instants, so that many contacts share a message."""
    generator = rng(seed)
    pairs = np.column_stack([generator.integers(CORE, size=150), generator.integers(NODES, size=150)])
    return graph_of(CORE, NODES, pairs, generator.integers(INSTANTS, size=150))


def dense(graph, task):
    """Who met whom at each instant, the size of each contact's message, and each instant's age."""
    met = np.zeros((INSTANTS, NODES, NODES))
    source, target, times = graph.links.contacts()
    met[times, source, target] = met[times, target, source] = 1
    sizes = np.maximum(np.maximum(met.sum(axis=2)[:, :, None], met.sum(axis=2)[:, None, :]), 1)
    if task.window is not None:
        return met, sizes, (INSTANTS - np.arange(INSTANTS)) / task.window.length
    return met, sizes, np.array([np.mean(graph.links.first > time) for time in range(INSTANTS)]) / LINKS_IN_AN_AGE


@pytest.mark.parametrize("seed", range(3))
def test_active_neighbours_are_the_cosine_and_allocation_of_decayed_counts(seed):
    graph = mail(seed)
    first, second = unlinked_pairs(graph)
    table = table_of(ActiveNeighbours, graph, FORECAST, first, second)
    met, sizes, ages = dense(graph, FORECAST)
    for speed, lifetime in LIFETIMES.items():
        strengths = np.log1p(np.tensordot(np.exp(-ages / lifetime), met / sizes, 1))
        unit = strengths / np.sqrt(np.square(strengths).sum(axis=1, keepdims=True) + 0.1)
        allocation = strengths / (strengths.sum(axis=0) + 0.5) @ strengths
        assert np.exp(table[f"log_cosine_{speed}"]) - 0.02 == pytest.approx((unit @ unit.T)[first, second], abs=1e-5)
        found = np.exp(table[f"log_weighted_resource_allocation_{speed}"]) - 0.01
        assert found == pytest.approx(allocation[first, second], abs=1e-5)


@pytest.mark.parametrize("task", [FORECAST, OUTSIDERS])
@pytest.mark.parametrize("seed", range(3))
def test_shared_messages_are_counted_by_their_age_and_size(seed, task):
    graph = mail(seed)
    first, second = task.candidates(graph).block(0, CORE)
    met, _, ages = dense(graph, task)
    weights = np.exp(-ages / LIFETIMES["slow"])[:, None] / (met.sum(axis=2) + 1)
    expected = np.einsum("ts,tsm,tso->mo", weights, met, met)[first, second]
    assert expected.any()
    found = table_of(SharedMessages, graph, task, first, second)["log_shared_messages_slow"]
    assert np.exp(found) == pytest.approx(expected + 0.01, rel=1e-5)


@pytest.mark.parametrize("evidence", [None, np.arange(NODES - CORE) % 2 == 0])
@pytest.mark.parametrize("seed", range(3))
def test_a_fold_takes_from_the_whole_record_only_the_messages_that_it_had_itself(seed, evidence):
    task = replace(OUTSIDERS, evidence=evidence)
    fold = mail(seed).before(INSTANTS - 3)
    moment = Moment(fold, task, Moment(mail(seed), task))
    sizes = dense(fold, task)[0] @ task.is_evidence(fold)
    *ends, times = fold.links.contacts()
    assert moment.messages.sizes.T.tolist() == sizes[times, ends].tolist()
    assert moment.messages.so_far.T.tolist() == np.cumsum(sizes > 0, axis=0)[times, ends].tolist()
    assert moment.message_counts.tolist() == np.sum(sizes > 0, axis=0).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_traits_of_activity_follow_their_definitions(seed):
    graph = mail(seed)
    moment = Moment(graph, OUTSIDERS)
    traits = {key.name: values for family in (Activity, MessageSizes) for key, values in family(moment).traits.items()}
    met, sizes, ages = dense(graph, OUTSIDERS)
    link_ages = (met * ages[:, None, None]).max(axis=0)
    new_links = (met.any(axis=0) * np.exp(-link_ages / LIFETIMES["medium"])).sum(axis=1)
    assert np.exp(traits["log_new_links_medium"]) == pytest.approx(new_links + 0.3, rel=1e-5)
    idle = np.where(met.any(axis=2), ages[:, None], 1000).min(axis=0)
    assert np.exp(traits["log_idle_time"]) == pytest.approx(idle + 0.01)
    recency = met * np.exp(-ages)[:, None, None]
    mean_logs = (recency * np.log(sizes)).sum(axis=(0, 2)) / (recency.sum(axis=(0, 2)) + 0.01)
    assert traits["size_of_messages"] == pytest.approx(mean_logs, rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_votes_are_shares_of_the_members_by_their_cosine(seed):
    graph = random_graph(9, 14, 0.3, seed)
    rows = graph.adjacency.matrix.toarray()[:9]

    def shares(task):
        evident = rows * task.is_evidence(graph)
        unit = evident / np.sqrt(np.maximum(evident.sum(axis=1, keepdims=True), 1))
        likeness = (unit @ unit.T) ** 2 * (1 - np.eye(9))
        return likeness @ rows / (likeness.sum(axis=1, keepdims=True) + 1e-12) + LEAST_SHARE

    name = "log_votes_for_presence_by_alike_in_presence^2"
    task = Task(pairs=PairKind.FRINGE, evidence=np.arange(14) < 9)
    pairs = task.candidates(graph).block(0, 9)
    assert np.exp(table_of(Votes, graph, task, *pairs)[name]) == pytest.approx(shares(task)[pairs], abs=1e-5)
    first, second = unlinked_pairs(graph)
    either_way = np.maximum(shares(Task())[first, second], shares(Task())[second, first])
    assert np.exp(table_of(Votes, graph, Task(), first, second)[f"max_{name}"]) == pytest.approx(either_way, abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_members_are_voted_the_outsiders_of_those_whom_they_have_followed(seed):
    # Member 0 met outsiders 3 and 4 after member 1 did, and 5 and 6 before member 2 did.
    pairs = [(1, 3), (1, 4), (0, 5), (0, 6), (1, 7), (2, 8), (0, 3), (0, 4), (2, 5), (2, 6)]
    graph = graph_of(3, 9, pairs, np.sort(rng(seed).choice(100, len(pairs), replace=False)))
    task = Task(forecast=True, pairs=PairKind.FRINGE, window=Window(100, 200))
    candidates = task.candidates(graph).block(0, 3)
    votes = np.exp(table_of(Votes, graph, task, *candidates)["log_votes_for_presence_by_alike_in_following^1"])
    assert np.transpose(candidates)[votes > 2 * LEAST_SHARE].tolist() == [[0, 7], [2, 3], [2, 4]]


@pytest.fixture(params=[FORECAST, Task()], ids=["forecast", "missing"])
def described(request):
    graph = analysed(generate.demo()) if request.param.forecast else random_graph(30, 10, 0.1, seed=0)
    return graph, shortlist(graph, request.param).features


def test_features_are_symmetric_and_each_has_a_name_of_its_own(described):
    graph, features = described
    first, second = unlinked_pairs(graph, 500)
    table = features.table(first, second)
    assert table.values.shape == (len(set(table.names)), len(first))
    order = np.lexsort([first, second])
    assert table.values[:, order] == pytest.approx(features.table(second[order], first[order]).values, abs=1e-3)
    assert features.table(first[:0], second[:0]).values.shape == (len(table.names), 0)


def test_features_hold_the_plain_scores_that_they_are_named_for(described):
    graph, features = described
    first, second = unlinked_pairs(graph, 500)
    table = features.table(first, second)
    scores = {
        "cn": np.expm1(table["log1p_common_neighbours"]),
        "ra": np.expm1(table["log1p_resource_allocation"]),
        "jaccard": table["sqrt_jaccard"] ** 2,
        "hpi": table["sqrt_hub_promoted"] ** 2,
        "pa": np.prod([np.expm1(table[name]) for name in table.names if name.endswith("_log1p_degree")], axis=0),
    }
    for name, values in scores.items():
        assert values == pytest.approx(fitted(name, graph).pairs(first, second), rel=1e-5)
