import itertools

import numpy as np
import pytest
from graphs import analysed, fitted, random_graph, rng, split_of
from hypothesis import given
from hypothesis import strategies as st

from cflp_graph import generate
from cflp_graph.analysis.pnr import calibrate, calibrate_as_published, pnr_of
from cflp_graph.analysis.ranking import Ranking, hits_in_top
from cflp_graph.scores.registry import find_score


@pytest.fixture(scope="module")
def split():
    return split_of(analysed(generate.block_model(60, 0.3, 0.02, 0, 0, 0)), 0.1)


def backwards(matrix, pairs):
    return -(matrix @ matrix)[pairs[:, 0], pairs[:, 1]]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 50)), min_size=2, max_size=5), st.integers(1, 100))
def test_no_order_of_the_bins_beats_pnr_given_the_true_distributions(bins, length):
    links, non_links = np.array(bins).T
    order = np.argsort(pnr_of(links, non_links))
    best = max(
        hits_in_top(links[list(other)], non_links[list(other)], length) for other in itertools.permutations(order)
    )
    assert hits_in_top(links[order], non_links[order], length) == pytest.approx(best)


def test_pnr_mends_a_score_that_ranks_backwards(split):
    score = find_score(backwards)
    plain, calibration = fitted(backwards, split.train), calibrate(split.train, split.task, score, rng())
    assert calibration.reranks
    assert Ranking.of(plain, split).auc < 0.3 < 0.7 < Ranking.of(calibration.rerank(plain), split).auc


def test_pnr_leaves_alone_a_score_that_it_cannot_improve():
    graph = analysed(generate.heavy_tailed(500, 0, 3000, 0))
    split = split_of(graph)
    plain = fitted("ra", split.train)
    assert calibrate(split.train, split.task, find_score("ra"), rng()).rerank(plain) is plain


def test_the_published_recipe_matches_two_histograms():
    graph = random_graph(40, 10, 0.15, seed=1)
    scorer, upper = fitted("aa", graph), np.triu_indices(40, 1)
    scores, linked = scorer.pairs(*upper), graph.adjacency.matrix.toarray()[upper] > 0
    edges = np.linspace(scores.min(), scores.max(), 8)
    links, non_links = (np.histogram(scores[side], edges)[0] for side in (linked, ~linked))
    ratio = np.where(non_links > 0, links / links.sum() / np.maximum(non_links, 1) * non_links.sum(), 0)
    reranked = calibrate_as_published(scorer, 7).rerank(scorer)
    assert reranked.pairs(*upper) == pytest.approx(ratio[np.digitize(scores, edges[1:-1])])


@pytest.mark.parametrize(("name", "score", "least"), [("us-airports", "jaccard", 0.18), ("pdzbase", "lp", 0.08)])
def test_pnr_lifts_the_scores_that_are_not_monotone(public, name, score, least):
    rows = public(name).evaluate(score, pnr=True, test_fraction=0.1, trials=20, giant_component=True).to_frame()
    assert rows["precision"][0] < 0.02
    assert rows["precision"][1] >= least


def test_the_default_is_safe_where_the_published_recipe_is_not(public):
    options = {"pnr": True, "pnr_published": True, "test_fraction": 0.1, "trials": 2, "giant_component": True}
    plain, default, published = public("celegans-metabolic").evaluate("spm", **options).to_frame()["precision"]
    assert published < 0.1 < plain - 0.01 <= default
