"""Each member's own ranking, held to one that lists every candidate."""

import itertools

import numpy as np
import pytest
from graphs import fitted, graph_of, rng, splits
from hypothesis import given
from hypothesis import strategies as st

from cflp_graph.analysis.leads import link_parts
from cflp_graph.analysis.pnr import calibrate_as_published
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.data.arrays import pair_keys
from cflp_graph.scores.scorer import Reversed
from cflp_graph.splits.splitters import WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window


def slow_ranks(scorer, split):
    """For each core end of each test link, the ranks that it may take."""
    graph = split.train
    first, second = np.array(list(itertools.combinations(range(graph.nodes), 2)), np.int32).T
    wanted = split.task.candidates(graph).contains(first, second)
    first, second = first[wanted], second[wanted]
    scores = scorer.pairs(first, second)
    is_test = np.isin(pair_keys(first, second), split.test_keys)
    for link in np.flatnonzero(is_test):
        for end in (first[link], second[link]):
            if end < graph.core:
                rivals = scores[~is_test & ((first == end) | (second == end))]
                tied = np.isclose(rivals, scores[link], rtol=1e-12, atol=0)
                above = np.sum(~tied & (rivals > scores[link]))
                yield np.arange(above + 1, above + tied.sum() + 2)


def check(scorer, split):
    ranking = Ranking.of(scorer, split, by_member=True)
    ranks = list(slow_ranks(scorer, split))
    assert ranking.members.mrr == pytest.approx(np.mean([np.mean(1 / each) for each in ranks]), abs=1e-12)
    for k in (1, 3, 20):
        assert ranking.members.recall_at(k) == pytest.approx(np.mean([np.mean(each <= k) for each in ranks]))
    plain = Ranking.of(scorer, split)
    assert plain.members is None
    assert ranking.negatives.tolist() == plain.negatives.tolist()
    assert ranking.seen_negatives.tolist() == plain.seen_negatives.tolist()
    assert ranking.sums == pytest.approx(plain.sums)
    metrics = [plain.auc, plain.precision, plain.average_precision, ranking.members.mrr]
    assert link_parts(ranking).mean(axis=1) == pytest.approx(metrics, abs=1e-6)


@given(splits(), st.sampled_from(["cn", "ra", "jaccard", "pa", "lp"]), st.booleans())
def test_core_pairs(split, name, backwards):
    scorer = fitted(name, split.train)
    check(Reversed(scorer) if backwards else scorer, split)


def in_a_window(pairs, seed):
    generator = rng(seed)
    source, target = generator.integers(14, size=500), generator.geometric(0.04, size=500) % 50
    keep = source != target
    graph = graph_of(15, 52, np.c_[source, target][keep], generator.integers(100, size=keep.sum()))
    return next(WindowSplit(Window(70, 95)).split(graph, Task(pairs=PairKind(pairs))))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("pairs", "name"),
    [*itertools.product(map(str, PairKind), ["ra", "pa", "auto"]), ("fringe", "tn"), ("fringe", "lp")],
)
def test_every_kind_of_pairs(pairs, name, seed):
    split = in_a_window(pairs, seed)
    check(fitted(name, split.train, split.task), split)


def test_unlisted_pairs_that_do_not_score_lowest():
    split = in_a_window("core", 0)
    plain = fitted("ra", split.train, split.task)
    check(calibrate_as_published(plain, 5).rerank(plain), split)
