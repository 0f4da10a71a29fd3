"""Everyone's lists and filtered lists, held to a sort of every candidate."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from graphs import graph_of, in_order, rng

from cflp_graph import limits, workers
from cflp_graph.analysis.method import Method
from cflp_graph.analysis.prediction import Predictor
from cflp_graph.data.arrays import pair_keys
from cflp_graph.errors import LimitError
from cflp_graph.scores import two_paths
from cflp_graph.scores.registry import find_score
from cflp_graph.scores.scorer import Scorer
from cflp_graph.splits import candidates
from cflp_graph.splits.candidates import Choice
from cflp_graph.splits.seeds import Trial
from cflp_graph.splits.task import PairKind, Task, Window


class Patchy(Scorer):
    """Leaves out the pairs that score 0. Others score below it and above, with ties that rounding has parted."""

    def pairs(self, first, second):
        return ((first * 7 + second * 3) % 5 - 3.0).clip(-1) * (1 + 1e-15 * (second % 3))

    def batches(self, start, stop):
        for first, second, scores in super().batches(start, stop):
            yield first[scores != 0], second[scores != 0], scores[scores != 0]


def predictor_of(seed, kind, score):
    generator = rng(seed)
    core, contacts = int(generator.integers(1, 25)), int(generator.choice([10, 60, 400]))
    nodes = core + 15
    ends = np.column_stack([generator.integers(core, size=contacts), generator.integers(nodes, size=contacts)])
    snapshot = graph_of(core, nodes, ends, generator.integers(100, size=contacts))
    task = Task(forecast=True, pairs=kind, window=Window(100, 145))
    scorer = Patchy(snapshot, task) if score == "patchy" else find_score(score).scorer(snapshot, task, generator)
    return Predictor(0, scorer, None, False, None)


def every_pair(predictor, allowed):
    found = predictor.plain.candidates
    pairs = [pair for block in found.blocks for pair in zip(*found.block(*block), strict=True)]
    return [(int(u), int(v)) for u, v in pairs if allowed[u] and allowed[v]]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(candidates, "CELLS_IN_A_BLOCK", 20)
    monkeypatch.setattr(two_paths, "CELLS_IN_A_BLOCK", 20)
    monkeypatch.setattr(candidates, "TIES_IN_A_BLOCK", 10)


@pytest.mark.parametrize("score", ["cn", "ra", "pa", "patchy"])
@pytest.mark.parametrize("kind", PairKind)
def test_everyones_lists_are_each_members_own(kind, score):
    for seed in range(12):
        predictor = predictor_of(seed, kind, score)
        snapshot = predictor.snapshot
        allowed = rng(seed).random(snapshot.nodes) < (1, 0.6)[seed % 2]
        count = (1, 3, 8, 100)[seed // 3]
        everyones = predictor.top_per_member(count, Choice(allowed))
        assert everyones.candidates == len(every_pair(predictor, allowed))
        assert allowed[everyones.sources].all() and (everyones.sources < snapshot.core).all()
        for member in np.flatnonzero(allowed[: snapshot.core]):
            own, rows = predictor.top_for(member, count, Choice(allowed)), everyones.sources == member
            assert everyones.targets[rows].tolist() == own.targets.tolist()
            assert everyones.ranks[rows].tolist() == own.ranks.tolist()
            assert everyones.ranked_by[rows] == pytest.approx(own.ranked_by)


@pytest.mark.parametrize("score", ["cn", "patchy"])
@pytest.mark.parametrize("kind", PairKind)
def test_a_filter_comes_before_the_top_is_taken(kind, score):
    for seed in range(8):
        predictor = predictor_of(seed, kind, score)
        nodes = predictor.snapshot.nodes
        allowed = rng(seed).random(nodes) < 0.5
        pairs = every_pair(predictor, allowed)
        scores = predictor.plain.pairs(*np.array(pairs, np.int32).reshape(-1, 2).T)
        top = predictor.top(10, Choice(allowed))
        assert top.ranked_by == pytest.approx(sorted(scores, reverse=True)[:10])
        assert set(zip(top.sources, top.targets, strict=True)) <= set(pairs)
        first, second = np.triu_indices(nodes)
        contained = predictor.plain.candidates.contains(first, second)
        expected = {u << 32 | v for u, v in every_pair(predictor, np.ones(nodes, bool))}
        assert set(pair_keys(first, second)[contained]) == expected


def test_rows_give_a_ties_contacts_and_common_neighbours():
    ends = [(0, 1), (0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 4)]
    snapshot = graph_of(3, 5, ends, np.array([1, 9, 2, 3, 4, 5, 6]))
    for evidence, via in ((None, ["3", "2"]), (np.array([False, True]), ["2"])):
        task = Task(pairs=PairKind.EXISTING, window=Window(10, 12), evidence=evidence)
        predictor = Predictor(0, find_score("cn").scorer(snapshot, task, rng()), None, False, None)
        best = predictor.rows(predictor.top_for(1, 1, Choice(np.ones(5, bool)))).iloc[0]
        assert best[["source", "target", "via", "last_contact", "contacts"]].tolist() == ["1", "0", via, 9, 2]


class Remote(ThreadPoolExecutor):
    def submit(self, work, *arguments):
        return super().submit(*pickle.loads(pickle.dumps((work, *arguments))))


def test_workers_elsewhere_give_the_same_lists():
    predictor = predictor_of(0, PairKind.FRINGE, "ra")
    everyone = np.ones(predictor.snapshot.nodes, bool)
    assert len(predictor.plain.blocks) > 1
    with Remote(2) as executor, workers.using(executor):
        remote = predictor.top_per_member(3, Choice(everyone))
    assert predictor.rows(remote).equals(predictor.rows(predictor.top_per_member(3, Choice(everyone))))


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PREDICTIONS", limits.Limit(10, "rows", "Ask for fewer."))
    predictor = predictor_of(0, PairKind.CORE, "cn")
    with pytest.raises(LimitError, match="limit of 10 rows"):
        predictor.top_per_member(3, Choice(np.ones(predictor.snapshot.nodes, bool)))


def test_a_forecast_starts_where_the_record_ends_whatever_fringe_it_uses():
    early = [(member, member + 1, 10 * member) for member in range(9)]
    late = [(member % 10, 10, 100 + member) for member in range(20)]
    contacts = np.array(early + late)
    whole = graph_of(10, 11, contacts[:, :2], contacts[:, 2])
    method = Method(find_score("cn"), in_order(whole), d=0)
    assert Predictor.fit(whole, Task(forecast=True), method, Trial(0)).start == whole.history.end > 100
