"""A scikit-learn classifier takes the place of `auto`'s own, for every kind of pairs."""

import numpy as np
import pandas as pd
import pytest
from graphs import contacts, graph_of, random_graph, rng
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cflp_graph import InputError
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.scores.registry import find_score, find_scores
from cflp_graph.splits.splitters import WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window


def split_for(kind):
    rows = contacts(core=60, fringe=120, rows=2500)
    ends = rows[["source", "target"]].map(lambda id: int(id[1:]) + (60 if id[0] == "f" else 0))
    graph = graph_of(60, 180, ends.to_numpy(), rows["time"].to_numpy())
    return next(WindowSplit(Window(800, 1000)).split(graph, Task(pairs=kind)))


def ranked(classifier, split):
    return Ranking.of(find_score(classifier).scorer(split.train, split.task, rng()), split)


@pytest.mark.parametrize("kind", PairKind)
def test_a_classifier_gets_named_features_and_is_left_as_it_was(kind):
    tables = []

    class Watching(ClassifierMixin, BaseEstimator):
        def fit(self, features, hit):
            tables.append(features)
            self.fitted_ = True
            return self

        def decision_function(self, features):
            tables.append(features)
            return features.iloc[:, 0]

    classifier = Watching()
    ranked(classifier, split_for(kind))
    assert vars(classifier) == {}
    assert all(isinstance(table, pd.DataFrame) and np.isfinite(table.to_numpy()).all() for table in tables)
    (names,) = {tuple(table) for table in tables}
    assert len(set(names)) == len(names) > 5
    assert all(isinstance(name, str) for name in names)


@pytest.mark.parametrize("kind", [PairKind.CORE, PairKind.FRINGE])
def test_a_pipeline_learns_what_was_planted(kind):
    assert ranked(make_pipeline(StandardScaler(), LogisticRegression(C=0.01)), split_for(kind)).auc > 0.85


@pytest.mark.parametrize("kind", [PairKind.CORE, PairKind.EXISTING])
def test_the_classifier_alone_decides_the_order(kind):
    assert ranked(DummyClassifier(), split_for(kind)).auc == 0.5


def test_the_seed_reaches_a_classifier_that_has_none():
    forest, split = RandomForestClassifier(5), split_for(PairKind.CORE)
    assert [score.name for score in find_scores(forest)] == ["RandomForestClassifier"]
    assert np.array_equal(ranked(forest, split).scores, ranked(forest, split).scores)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (LogisticRegression, "is a class"),
        (LinearRegression(), "only a classifier"),
        (VotingClassifier([("one", LogisticRegression())]), "neither predict_proba"),
        (LogisticRegression(), "too few links to train LogisticRegression"),
    ],
)
def test_what_cannot_be_trained_is_refused(estimator, message):
    with pytest.raises(InputError, match=message):
        find_score(estimator).scorer(random_graph(3, 3, 0.5, 0), Task(), rng())
