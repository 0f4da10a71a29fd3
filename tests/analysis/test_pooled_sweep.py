"""A sweep over several windows, held to the slow computation and to pure noise."""

from itertools import pairwise

import numpy as np
import pytest
from graphs import analysed, graph_of, rng, slow_accuracy, slow_scores

from cflp_graph import generate
from cflp_graph.analysis.experiment import Experiment
from cflp_graph.analysis.sweep import influential_steps, sweep_windows
from cflp_graph.data.ordering import Ordering
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.splitters import TemporalSplit

CN = find_score("cn")


def at_random_times(network, seed):
    graph = analysed(network)
    pairs = np.column_stack([graph.links.source, graph.links.target])
    return graph_of(graph.core, graph.nodes, pairs, rng(seed).random(len(pairs)))


def windows_of(graph, bounds, *, shuffled=False, **options):
    """Each with the outsiders known by then, the most connected first."""
    windows = []
    for start, end in pairwise(bounds):
        degrees = graph.before(start).adjacency.degrees[graph.core :]
        known = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)]
        snapshot = graph.with_nodes(np.arange(graph.core), graph.core + known)
        ordering = Ordering.one_by_one("order", snapshot.ids[graph.core :], shuffled=shuffled)
        windows.append(Experiment(snapshot, TemporalSplit(start, end), [ordering], **options))
    return windows


@pytest.fixture(scope="module")
def graph():
    return at_random_times(generate.block_model(8, 0.5, 0.2, 0.2, 0.02, 12, seed=1), 1)


BOUNDS = (0.3, 0.4, 0.7, 1)


def slow_pooled(windows, name, amounts):
    """The mean over all test links, with this much fringe in each window."""
    total = links = 0
    for window, d in zip(windows, amounts, strict=True):
        split = window.split(0)
        fringe = window.orderings[0].prefix(split.train.core, d)
        total += len(split.test_keys) * slow_accuracy(*slow_scores(split, name, fringe))
        links += len(split.test_keys)
    return total / links


@pytest.mark.parametrize("steps", [None, 5])
@pytest.mark.parametrize("name", ["cn", "jaccard", "pa"])
def test_the_pooled_curve_and_verdict_are_means_over_all_test_links(graph, name, steps):
    windows = windows_of(graph, BOUNDS)
    sizes = [len(window.orderings[0]) for window in windows]
    (curve,) = sweep_windows(windows, [find_score(name)], steps)
    assert sizes[0] < sizes[-1] == curve.d[-1]
    assert [own.d[-1] for own in curve.windows] == sizes
    assert curve.accuracy == pytest.approx([slow_pooled(windows, name, [d] * 3) for d in curve.d])

    recommended = slow_pooled(windows, name, [own.verdict.recommended_d for own in curve.windows])
    assert curve.verdict.accuracy["recommended"] == pytest.approx(recommended)
    assert curve.verdict.gains["recommended", "none"].mean == pytest.approx(recommended - curve.accuracy[0])
    assert curve.verdict.gains["all", "none"].mean == pytest.approx(curve.accuracy[-1] - curve.accuracy[0])
    seen = curve.verdict.seen_accuracy
    assert curve.verdict.seen_gains["all", "none"].mean == pytest.approx(seen["all"] - seen["none"])


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_window_has_the_curve_that_it_has_alone(graph, shuffled):
    windows = windows_of(graph, BOUNDS, shuffled=shuffled, trials=2 if shuffled else None)
    (curve,) = sweep_windows(windows, [CN])
    for window, own in zip(windows, curve.windows, strict=True):
        (alone,) = sweep_windows([window], [CN])
        assert own.accuracy.tolist() == alone.accuracy.tolist()
        assert own.verdict.gains == alone.verdict.gains
    assert curve.verdict.recommended_d == alone.verdict.recommended_d
    assert curve.gain_std.any() == shuffled


def test_the_nodes_influences_add_up_to_the_pooled_gain(graph):
    (curve,) = sweep_windows(windows_of(graph, BOUNDS), [CN])
    steps = influential_steps(curve, graph.nodes)
    assert len({step.added for step in steps}) == len(steps)
    assert sum(step.change for step in steps) == pytest.approx(curve.accuracy[-1] - curve.accuracy[0])
    assert all(curve.windows[-1].added[step.d - 1] == step.added for step in steps)


def test_windows_together_find_a_planted_gain_with_a_narrower_interval():
    graph = at_random_times(generate.block_model(40, 0.1, 0.01, 0.25, 0.04, 40, seed=0), 0)
    (curve,) = sweep_windows(windows_of(graph, np.linspace(0.4, 1, 7)), [CN])
    assert curve.verdict.finding == "the fringe helps"
    margins = [own.verdict.gains["all", "none"].margin for own in curve.windows]
    assert curve.verdict.gains["all", "none"].margin < min(margins)


NOISE = {
    "no signal at all": lambda seed: generate.block_model(20, 0.2, 0.2, 0, 0, 0, noisy=40, noise=0.1, seed=seed),
    "hubs": lambda seed: generate.heavy_tailed(60, 80, 200, 400, cohesion=0, noise=1, seed=seed),
}


@pytest.mark.parametrize("model", NOISE)
def test_a_gain_is_seldom_claimed_for_pure_noise_over_windows(model):
    claims = []
    for seed in range(100):
        windows = windows_of(at_random_times(NOISE[model](seed), seed), (0.4, 0.6, 0.8, 1), seed=seed)
        (curve,) = sweep_windows(windows, [CN])
        claims.append("helps" in curve.verdict.finding)
    assert np.mean(claims) <= 0.05
