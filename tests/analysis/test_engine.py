"""The three sweep engines and the metrics, held to slow exact computations."""

import itertools

import numpy as np
import pytest
from graphs import (
    FORMULAS,
    analysed,
    fitted,
    graph_of,
    held_out,
    random_graph,
    rng,
    slow_accuracy,
    slow_scores,
    slow_snr,
    split_of,
    splits,
    unlinked_pairs,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from cflp_graph import generate
from cflp_graph.analysis import curves, points
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import Ranked, top_pairs
from cflp_graph.data.arrays import pair_keys
from cflp_graph.data.ordering import spread_points
from cflp_graph.scores import two_paths
from cflp_graph.scores.bins import ScoreBins
from cflp_graph.scores.histogram import score_histogram
from cflp_graph.scores.registry import find_score

INCREMENTAL = [name for name in FORMULAS if not find_score(name).neighbourhood.everywhere]


@pytest.mark.parametrize("name", INCREMENTAL)
@settings(max_examples=40)
@given(splits(), st.randoms())
def test_curves_match_the_slow_computation_at_every_d(name, split, random):
    graph = split.train
    fringe = random.sample(range(graph.core, graph.nodes), graph.nodes - graph.core)
    slow = [slow_scores(split, name, fringe[:d]) for d in range(len(fringe) + 1)]
    ordered, kind = graph.adjacency.with_fringe(np.array(fringe, int)), find_score(name).neighbourhood
    for accuracy, snr in (
        curves.whole_curve(ordered, split, kind),
        points.curve_at(ordered, split, kind, np.arange(len(slow))),
    ):
        assert accuracy == pytest.approx([slow_accuracy(*scores) for scores in slow], abs=1e-12)
        assert snr == pytest.approx([slow_snr(*scores) for scores in slow], abs=1e-7, nan_ok=True)


@pytest.mark.parametrize("name", ["cn", "jaccard", "ra", "aa"])
def test_engines_agree_across_blocks_pages_and_threads(name, monkeypatch):
    split = split_of(analysed(generate.heavy_tailed(300, 500, 2500, 3000)))
    graph, kind, sizes = split.train.adjacency, find_score(name).neighbourhood, spread_points(500, 40)
    whole = curves.whole_curve(graph, split, kind)[0]
    monkeypatch.setattr(curves, "CHANGES_IN_A_BLOCK", 1)
    monkeypatch.setattr(two_paths, "FEWEST_PATHS_IN_A_BLOCK", 1)
    monkeypatch.setattr(two_paths, "PAIRS_IN_A_BATCH", 50)
    monkeypatch.setattr(points, "PAIRS_IN_A_BATCH", 50)
    by_threads = []
    for threads in "13":
        monkeypatch.setenv("CFLP_THREADS", threads)
        by_threads.append(
            np.hstack([curves.whole_curve(graph, split, kind), points.curve_at(graph, split, kind, sizes)])
        )
    assert np.array_equal(*by_threads)
    assert by_threads[0][0] == pytest.approx([*whole, *whole[sizes]], abs=1e-12)
    assert Ranking.of(fitted(name, split.train), split).auc == pytest.approx(whole[-1], abs=1e-12)


def test_sums_that_are_equal_on_paper_tie():
    # 1/3 + 1/6 against 1/2: the test pair (0, 1) and the negative (2, 3) must tie.
    padding = [(4, 9), *[(5, other) for other in range(10, 14)]]
    graph = graph_of(14, 14, [(0, 4), (1, 4), (0, 5), (1, 5), (2, 6), (3, 6), *padding])
    split = held_out(graph, np.array([1]))
    ranking = Ranking.of(fitted("ra", graph), split)
    assert ranking.negatives[ranking.score_bins[0]] == 1


def test_small_scores_that_differ_do_not_tie():
    scores = np.array([1e-30, 2e-30, 0.1 + 0.2, 0.3, 0.3 + 1e-11, 0.0, -1e-30])
    assert np.unique(ScoreBins.around(scores).of(scores), return_inverse=True)[1].tolist() == [2, 3, 4, 4, 5, 1, 0]


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=30), st.integers(0, 99))
def test_compiled_bins_match_a_sorted_search(values, seed):
    graph, score_bins = graph_of(12, 12, []), ScoreBins.around(np.array(values))
    table = rng(seed).choice([*values, *score_bins.edges, 0.0, -0.0, 1e300, -1e300], (12, 12))
    scorer = fitted(lambda _, pairs: table[pairs[:, 0], pairs[:, 1]], graph)
    expected = np.bincount(score_bins.of(table[np.triu_indices(12, 1)]), minlength=len(score_bins))
    assert score_histogram(scorer, score_bins, graph.seen).every.tolist() == expected.tolist()


@pytest.mark.parametrize("name", FORMULAS)
@settings(max_examples=30)
@given(splits())
def test_tally_and_top_list_match_the_slow_computation(name, split):
    graph = split.train
    positives, negatives = slow_scores(split, name, range(graph.core, graph.nodes))
    scorer = fitted(name, graph)
    ranking = Ranking.of(scorer, split)
    assert ranking.scores == pytest.approx([float(score) for score in positives])
    assert ranking.auc == pytest.approx(slow_accuracy(positives, negatives), abs=1e-12)
    best = sorted(map(float, positives + negatives), reverse=True)[:5]
    assert top_pairs(scorer, 5).scores == pytest.approx(best)


@pytest.mark.parametrize("seed", range(4))
def test_metrics_match_scikit_learn(seed):
    split = split_of(random_graph(40, 5, 0.06, seed), seed=seed)
    graph, table = split.train, rng(seed).normal(size=(40, 40))
    first, second = unlinked_pairs(graph)
    linked, seen = (
        np.isin(first.astype(np.int64) << 32 | second, split.test_keys),
        graph.seen[first] & graph.seen[second],
    )
    for score in ("cn", "pa", lambda _, pairs: table[pairs[:, 0], pairs[:, 1]]):
        scorer = fitted(score, graph)
        ranking, scores = Ranking.of(scorer, split), scorer.pairs(first, second)
        assert ranking.auc == pytest.approx(roc_auc_score(linked, scores))
        assert ranking.auc_seen == pytest.approx(roc_auc_score(linked[seen], scores[seen]))
    assert ranking.average_precision == pytest.approx(average_precision_score(linked, scores))


@settings(max_examples=25)
@given(splits(most_core=4), st.integers(1, 3))
def test_ties_take_their_mean_over_every_order(split, k):
    positives, negatives = slow_scores(split, "cn", range(4, split.train.nodes))
    pairs, outcomes = [(score, 1) for score in positives] + [(score, 0) for score in negatives], []
    for order in itertools.permutations(pairs):
        hits = np.array([hit for _, hit in sorted(order, key=lambda pair: -pair[0])])
        precisions = np.cumsum(hits) / np.arange(1, len(hits) + 1)
        outcomes.append(
            [precisions[hits.sum() - 1], precisions[hits == 1].mean(), (np.cumsum(1 - hits)[hits == 1] < k).mean()]
        )
    ranking = Ranking.of(fitted("cn", split.train), split)
    assert [ranking.precision, ranking.average_precision, ranking.hits_at(k)] == pytest.approx(
        np.mean(outcomes, axis=0)
    )


@given(st.integers(0, 10**6), st.integers(2, 60))
def test_points_are_distinct_and_span_the_fringe(last, count):
    chosen = spread_points(last, count)
    assert (chosen[0], chosen[-1], len(chosen)) == (0, last, min(count, last + 1))
    assert (np.diff(chosen) > 0).all()


@pytest.mark.parametrize("fair", [False, True])
def test_the_top_of_many_tied_pairs_is_that_of_all_at_once(fair, monkeypatch):
    monkeypatch.setattr(two_paths, "PAIRS_IN_A_BATCH", 1)
    graph = graph_of(60, 62, [(member, 60) for member in range(60)] + [(member, 61) for member in (3, 40, 59)])
    scorer, pairs = fitted("cn", graph), np.triu_indices(60, 1)
    whole = Ranked.best([Ranked(pair_keys(*pairs), scorer.pairs(*pairs))], 10, fair)
    assert top_pairs(scorer, 10, fair=fair).keys.tolist() == whole.keys.tolist()
