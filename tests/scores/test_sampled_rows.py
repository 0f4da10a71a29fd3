"""On a large core, the strata are counted and drawn from a sample of the members' 2-paths."""

import numpy as np
import pytest
from graphs import analysed, rng, unlinked_pairs

from cflp_graph import generate
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import learning
from cflp_graph.scores.auto.core import sampling
from cflp_graph.scores.auto.core.sampling import Sampling, resource_allocation
from cflp_graph.scores.auto.untimed.features import Reach
from cflp_graph.scores.auto.untimed.folds import draw_examples
from cflp_graph.splits.splitters import hold_out
from cflp_graph.splits.task import Task


@pytest.fixture(scope="module")
def graph():
    return analysed(generate.heavy_tailed(1_500, 2_000, 5_000, 6_000))


def listed(scorer):
    batches = (batch for block in scorer.blocks for batch in scorer.batches(*block))
    return {(u, v): score for batch in batches for u, v, score in zip(*batch, strict=True)}


def test_a_scorer_from_some_sources_lists_their_pairs_alone(graph):
    allocation = resource_allocation(graph, Task())
    is_source = rng().random(graph.core) < 0.3
    some = listed(allocation.from_sources(is_source))
    assert some == {pair: score for pair, score in listed(allocation).items() if is_source[pair[0]]}
    assert len(some) > 1_000


def test_examples_from_sampled_rows_stand_for_all_the_pairs_of_each_stratum(graph, monkeypatch):
    split = hold_out(graph, Task(), 0.1, rng())
    exact = Sampling.for_folds([split])
    monkeypatch.setattr(sampling, "MOST_ROWS_WALKED", 200)
    sampled = Sampling.for_folds([split])
    assert sampled.high_ra == pytest.approx(exact.high_ra, rel=0.1)
    assert sampled.non_link_rates == pytest.approx(exact.non_link_rates, rel=0.15)

    allocation = resource_allocation(split.train, Task()).pairs(*unlinked_pairs(split.train, 2_000_000))
    every = np.bincount(np.searchsorted([0, sampled.high_ra], allocation))
    draws = [draw_examples(sampled, Reach(), split, rng(seed)) for seed in range(16)]
    estimates = [np.bincount(sampled.strata(each.features), each.weights(sampled)) for each in draws]
    assert np.mean(estimates, axis=0) == pytest.approx(every, rel=0.06)


@pytest.mark.parametrize("most_core_for_all_pairs", [100, 8_000])
def test_members_who_are_yet_to_come_change_no_forecast(graph, most_core_for_all_pairs, monkeypatch):
    monkeypatch.setattr(learning, "MOST_CORE_FOR_ALL_PAIRS", most_core_for_all_pairs)
    monkeypatch.setattr(learning, "SHORTLIST", 10_000)
    monkeypatch.setattr(sampling, "MOST_ROWS_WALKED", 200)
    members = np.flatnonzero(graph.seen)[:700]
    past = graph.with_core(members)
    past = past.with_core(np.flatnonzero(past.seen))
    newcomers = 50
    ids = past.ids[:newcomers].map("new-{}".format).append(past.ids)
    with_more = Snapshot(ids, past.core + newcomers, past.links.renumbered(np.arange(past.nodes) + newcomers))
    first, second = unlinked_pairs(past, 20_000)
    scores = learning.learn(past, Task(forecast=True), rng()).pairs(first, second)
    later = learning.learn(with_more, Task(forecast=True), rng()).pairs(first + newcomers, second + newcomers)
    assert later == pytest.approx(scores, rel=1e-5)
