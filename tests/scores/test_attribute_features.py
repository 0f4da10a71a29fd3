import numpy as np
import pandas as pd
import pytest
from graphs import graph_of, rng

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import AUTO
from cflp_graph.scores.auto.features.attributes import Attributes
from cflp_graph.scores.auto.features.moment import Moment
from cflp_graph.splits.splitters import hold_out
from cflp_graph.splits.task import Task


def described(graph, **attributes):
    return Snapshot(graph.ids, graph.core, graph.links, pd.DataFrame(attributes))


def features(graph, first, second, **task):
    family = Attributes(Moment(graph, Task(features=tuple(graph.attributes), **task)))
    return {key.name: values for key, values in family.columns(np.array(first, int), np.array(second, int)).items()}


def test_features_hold_what_they_are_named_for():
    links = [(0, 1), (0, 2), (1, 3), (2, 4), (0, 5)]
    graph = described(graph_of(4, 6, links), dept=["a", "a", "b", "b", None], age=["20", "30", "40", "50.0", "?"])
    table = features(graph, [0, 2, 4], [3, 3, 5])
    assert table["dept:same"].tolist() == [0, 1, 0]
    assert table["dept:missing_ends"].tolist() == [0, 0, 2]
    assert np.exp(table["dept:log_links_over_expected"]) == pytest.approx([3 / 2.5, 1 / 1.9, 1])
    assert table["dept:min_sqrt_share_of_neighbours"] ** 2 == pytest.approx([1 / 4, 0, 0])
    assert np.sinh(table["age:difference"]) == pytest.approx([3, 1, 0])


def test_outsiders_that_are_no_evidence_count_for_nothing():
    with_outsider = described(graph_of(3, 4, [(0, 1), (1, 2), (0, 3)]), dept=list("aabb"))
    without = described(graph_of(3, 4, [(0, 1), (1, 2)]), dept=list("aabb"))
    assert features(with_outsider, [0], [2], evidence=np.array([False])) == features(without, [0], [2])


@pytest.mark.parametrize(
    "values",
    [
        list("abcd"),
        [None] * 4,
        [np.nan] * 4,
        [7] * 4,
        [1, np.inf, -1e300, 2],
        [True, False, True, True],
        pd.array([1, None, 3, 3], "Int64"),
    ],
)
def test_odd_values_give_finite_and_symmetric_features(values):
    graph = described(graph_of(4, 4, [(0, 1), (1, 2), (2, 3)]), odd=values)
    first, second = np.triu_indices(4, 1)
    forward = np.array(list(features(graph, first, second).values()), np.float32)
    assert np.isfinite(forward).all()
    assert forward == pytest.approx(np.array(list(features(graph, second, first).values())))
    assert all(len(column) == 0 for column in features(graph, [], []).values())


def test_auto_gains_from_an_attribute_only_when_it_is_named():
    team = np.arange(120) % 6
    first, second = np.triu_indices(120, 1)
    linked = rng().random(len(first)) < np.where(team[first] == team[second], 0.08, 0.002)
    graph = described(graph_of(120, 120, list(zip(first[linked], second[linked], strict=True))), team=team)

    def auc(task):
        split = hold_out(graph, task, 0.3, rng())
        return Ranking.of(AUTO.scorer(split.train, split.task, rng()), split).auc

    assert auc(Task(features=("team",))) > auc(Task()) + 0.1
