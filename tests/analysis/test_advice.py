"""The recommendation and the verdict, on graphs whose truth is planted."""

import numpy as np
import pytest
from graphs import analysed, held_out, in_order, rng, slow_accuracy, slow_scores, splits
from hypothesis import given, settings

from cflp_graph import generate
from cflp_graph.analysis.experiment import Experiment
from cflp_graph.analysis.paired import Gain
from cflp_graph.analysis.probe import probe_test, probe_training
from cflp_graph.analysis.sweep import sweep_windows
from cflp_graph.analysis.verdict import shape
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.splitters import RandomSplit

PLANTED = {
    "none": {"nf": 0, "noisy": 300, "noise": 0.25},
    "some": {"nf": 30, "noisy": 400, "noise": 0.25},
    "all": {"nf": 100},
}


def curve_of(network, score="cn", seed=0, **options):
    graph = analysed(network)
    experiment = Experiment(graph, RandomSplit(0.2, seed=seed), [in_order(graph)], seed=seed)
    return sweep_windows([experiment], [find_score(score)], options.get("steps"))[0]


@pytest.mark.parametrize("score", ["cn", "jaccard"])
@pytest.mark.parametrize("right", PLANTED)
def test_the_recommendation_recovers_most_of_the_gain(right, score):
    chosen, choices = [], []
    for seed in range(6):
        p = 0.35 if right == "none" else 0.15
        curve = curve_of(generate.block_model(50, p, 0.02, 0.3, 0.02, **PLANTED[right], seed=seed), score, seed)
        chosen.append(curve.verdict.accuracy["recommended"])
        choices.append(curve.accuracy[[0, 2 * PLANTED[right]["nf"], -1]])
    means = np.mean(choices, axis=0)
    assert means[1] - means.min() > 0.03
    assert np.mean(chosen) - means.min() >= 0.8 * (means[1] - means.min())


@pytest.mark.parametrize(
    "model",
    [
        lambda seed: generate.block_model(
            10, 0.18, 0.18, 0, 0, 0, noisy=40, noise=0.15, seed=seed
        ),  # about 7 test links
        lambda seed: generate.block_model(20, 0.2, 0.2, 0, 0, 0, noisy=40, noise=0.1, seed=seed),
        lambda seed: generate.heavy_tailed(60, 80, 200, 400, cohesion=0, noise=1, seed=seed),
    ],
    ids=["tiny", "no signal at all", "hubs"],
)
def test_a_gain_is_seldom_claimed_for_pure_noise(model):
    findings = [curve_of(model(seed), seed=seed).verdict.finding for seed in range(200)]
    assert np.mean(["helps" in finding for finding in findings]) <= 0.05


@pytest.mark.parametrize(
    ("right", "finding"),
    [("none", "the fringe hurts"), ("some", "some fringe helps, the rest hurts"), ("all", "the fringe helps")],
)
def test_a_plain_truth_is_found(right, finding):
    p = 0.3 if right == "none" else 0.08
    assert curve_of(generate.block_model(100, p, 0.01, 0.3, 0.02, **PLANTED[right])).verdict.finding == finding


def test_an_order_that_puts_the_signal_first_beats_a_random_one():
    curve = curve_of(generate.block_model(100, 0.08, 0.01, 0.3, 0.02, **PLANTED["some"]))
    assert curve.verdict.over_random.sign == 1


def test_a_costly_score_is_swept_and_judged_at_its_steps():
    curve = curve_of(generate.block_model(30, 0.2, 0.02, 0.3, 0.02, **PLANTED["some"]), "katz", steps=6)
    assert (len(curve.d), curve.complete) == (6, False)
    assert curve.verdict.accuracy["all"] == curve.accuracy[-1]
    assert curve.verdict.accuracy["recommended"] > curve.accuracy[-1]


@pytest.mark.parametrize("name", ["cn", "jaccard", "ra", "pa"])
@settings(max_examples=15)
@given(splits())
def test_probes_match_the_slow_computation(name, split):
    graph = split.train
    fringe = np.arange(graph.core, graph.nodes)[::2]
    placements = probe_test(split, find_score(name), rng()).placements(fringe)
    assert placements.mean() == pytest.approx(slow_accuracy(*slow_scores(split, name, fringe)))
    if graph.seen.all() and len(graph.core_keys):
        # Each link is scored on the graph without it, and the non-links on the graph as it is.
        others = slow_scores(held_out(graph, split.test_keys[:0]), name, fringe)[1]
        own = [slow_scores(held_out(graph, np.array([key])), name, fringe)[0] for key in graph.core_keys]
        placements = probe_training(graph, find_score(name).neighbourhood, rng()).placements(fringe)
        assert placements == pytest.approx([slow_accuracy(score, others) for score in own])


def test_links_that_share_a_node_widen_the_interval():
    differences, others = np.repeat([0.3, -0.1], 20), np.arange(40) + 100
    apart = Gain.of(differences, np.arange(40), others, 10**6)
    assert (apart.sign, Gain.of(differences, np.repeat([0, 1], 20), others, 10**6).sign) == (1, 0)


@pytest.mark.parametrize(
    ("accuracy", "expected"),
    [
        ([0.7, 0.7, 0.701, 0.7, 0.7], ("flat", 0)),
        ([0.8, 0.7, 0.6, 0.6, 0.6], ("none", 0)),
        ([0.6, 0.7, 0.8, 0.7, 0.6], ("intermediate", 2)),
        ([0.6, 0.5, 0.55, 0.7, 0.8], ("enough", 3)),
        ([0.6, 0.8, 0.8, 0.8, 0.8], ("saturates", 1)),
        ([0.5, 0.6, 0.7, 0.75, 0.8], ("all", 4)),
    ],
)
def test_shapes_have_the_papers_names(accuracy, expected):
    assert shape(np.arange(5), np.array(accuracy)) == expected
