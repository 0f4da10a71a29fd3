"""A user's model is copied, fitted once on the training data alone, and ranked like any score."""

import pickle
import threading
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from graphs import graph_of, in_order, random_graph, rng, split_of

from cflp_graph import InputError
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.data.links import Links
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores import custom
from cflp_graph.scores.registry import find_score, find_scores
from cflp_graph.splits import candidates
from cflp_graph.splits.splitters import WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window
from cflp_graph.splits.training_graph import TrainingGraph


@dataclass
class Degrees:
    """Preferential attachment. As a dataclass, it has no hash."""

    def fit(self, graph):
        self.degrees = graph.matrix.sum(axis=1)
        return self

    def score(self, pairs):
        return self.degrees[pairs[:, 0]] * self.degrees[pairs[:, 1]]


def timed(future=0):
    """The same past with one of many futures, which bring outsiders of their own."""
    past, later = rng(0), rng(future + 1)
    source = np.append(past.integers(15, size=500), later.integers(15, size=150))
    target = np.append(past.choice(np.r_[:15, 20:45], size=500), later.integers(50, size=150))
    times = np.append(past.integers(80, size=500), later.integers(80, 100, size=150))
    graph = graph_of(15, 50, np.column_stack([source, target]), times)
    return Snapshot(graph.ids, 15, graph.links, pd.DataFrame({"team": np.arange(50) % 3, "left": future}))


def window_split(graph, kind, features=()):
    return next(WindowSplit(Window(80, 100)).split(graph, Task(pairs=kind, features=features)))


@pytest.mark.parametrize("kind", PairKind)
@pytest.mark.parametrize("pairs_in_a_call", [20, 10**6])
def test_a_model_ranks_as_the_score_that_it_copies(kind, pairs_in_a_call, monkeypatch):
    monkeypatch.setattr(candidates, "CELLS_IN_A_BLOCK", 30)
    monkeypatch.setattr(candidates, "TIES_IN_A_BLOCK", 10)
    monkeypatch.setattr(custom, "PAIRS_IN_A_CALL", pairs_in_a_call)
    split = window_split(timed(), kind)
    model = Degrees()
    ours, built_in = (
        Ranking.of(find_score(score).scorer(split.train, split.task, rng()), split) for score in (model, "pa")
    )
    assert (ours.auc, ours.precision) == pytest.approx((built_in.auc, built_in.precision))
    assert vars(model) == {}


@pytest.mark.parametrize("kind", PairKind)
def test_all_that_a_model_can_reach_is_the_same_in_two_futures(kind):
    splits = [window_split(timed(future), kind, ("team",)) for future in (0, 1)]
    one, other = (TrainingGraph.of(split.train, split.task) for split in splits)
    assert pickle.dumps(one) == pickle.dumps(other)
    assert one.contacts["time"].max() < 80
    assert set(one.nodes) == {str(node) for node in np.r_[:15, 20:45]}
    assert one.attributes.to_dict("list") == {"team": [int(node) % 3 for node in one.nodes]}
    assert set(map(tuple, one.rows(one.contacts))) == {(u, v) for u, v in np.argwhere(one.matrix.toarray()) if u < v}


def test_a_model_that_spoils_its_graph_spoils_nothing_else():
    split = window_split(timed(), PairKind.CORE, ("team",))
    before = pickle.dumps(TrainingGraph.of(split.train, split.task))
    graph = TrainingGraph.of(split.train, split.task)
    graph.matrix.data[:] = graph.matrix.indices[:] = 0
    graph.nodes[:] = ""
    graph.contacts.loc[:, "time"] = graph.attributes.loc[:, "team"] = 0
    assert pickle.dumps(TrainingGraph.of(split.train, split.task)) == before


def test_millions_of_pairs_take_one_fit_and_a_few_calls():
    calls = []

    class Counted(Degrees):
        def fit(self, graph):
            calls.append("fit")
            super().fit(graph)

        def score(self, pairs):
            calls.append("score")
            return super().score(pairs)

    ends = rng().integers(3000, size=(2, 5000))
    split = split_of(Snapshot(graph_of(3000, 3000, []).ids, 3000, Links.from_contacts(*ends)))
    scorer = find_score(Counted()).scorer(split.train, split.task, rng())
    Ranking.of(scorer, split)
    top_pairs(scorer, 10)
    assert calls == ["fit", "score", "score"]


class Unscored:
    def fit(self, graph):
        return self


class OfTheMatrix(Degrees):
    def score(self, matrix, pairs):
        return pairs[:, 0]


class Locked(Degrees):
    def __init__(self):
        self.lock = threading.Lock()


class Short(Degrees):
    def score(self, pairs):
        return [1]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Degrees, r"is a class.*Degrees\(\)"),
        (Unscored(), "Unscored has no score"),
        (OfTheMatrix(), r"OfTheMatrix.score must take one argument"),
        (Locked(), "Locked cannot be"),
        (Short(), "Short.score must give one number a pair"),
        (3, "This int is none"),
    ],
)
def test_a_faulty_model_is_named(model, message):
    with pytest.raises(InputError, match=message):
        find_scores(model)[0].scorer(random_graph(8, 3, 0.4, 0), Task(), rng())


def test_a_part_of_the_fringe_is_refused_where_a_model_would_get_it_all():
    split = window_split(timed(), PairKind.FRINGE)
    task = replace(split.task, evidence=in_order(split.train).steps < 5)
    with pytest.raises(InputError, match="gets all of them"):
        find_score(Degrees()).scorer(split.train, task, rng())


def test_models_keep_apart_by_name():
    named, model = Degrees(), Degrees()
    named.name = "mine"
    assert [score.name for score in find_scores([model, model, Degrees(), named])] == ["Degrees", "Degrees*", "mine"]
