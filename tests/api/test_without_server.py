"""Every analysis runs on a snapshot in memory, and gives what NetworkX and scikit-learn do."""

import math

import networkx as nx
import numpy as np
import pytest
from graphs import contacts
from sklearn.metrics import roc_auc_score

from cflp_graph.analysis.distributions import distributions
from cflp_graph.analysis.evaluation import MetricOptions, evaluate
from cflp_graph.analysis.experiment import Experiment
from cflp_graph.analysis.method import Method
from cflp_graph.analysis.prediction import Predictor
from cflp_graph.analysis.sweep import sweep_windows
from cflp_graph.data.ordering import Ordering
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.loading import Incoming
from cflp_graph.io.network.contacts import Reading
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.candidates import Choice
from cflp_graph.splits.seeds import Trial
from cflp_graph.splits.splitters import TemporalSplit
from cflp_graph.splits.task import Task

CUTOFF = 600
SCORE = find_score("ra")


@pytest.fixture(scope="module")
def snapshot():
    return Snapshot.of(Incoming(contacts(), Reading(), CoreRule(None, "^c"), None, None).fresh())


@pytest.fixture(scope="module")
def ordering(snapshot):
    return Ordering.one_by_one("by id", snapshot.ids[snapshot.core :])


def resource_allocation(rows):
    """NetworkX's score of each pair of members that these contacts do not link."""
    graph = nx.from_pandas_edgelist(rows)
    unlinked = nx.non_edges(graph.subgraph(node for node in graph if node.startswith("c")))
    return {frozenset(pair): round(score, 9) for *pair, score in nx.resource_allocation_index(graph, list(unlinked))}


def test_evaluation_and_sweep_give_scikit_learns_auc(snapshot, ordering):
    rows = contacts()
    scores, whole = resource_allocation(rows[rows["time"] < CUTOFF]), nx.from_pandas_edgelist(rows)
    auc = pytest.approx(roc_auc_score([whole.has_edge(*pair) for pair in scores], list(scores.values())))
    experiment = Experiment(snapshot, TemporalSplit(CUTOFF), [ordering])
    assert evaluate([experiment], [SCORE], "all", MetricOptions()).rows["auc"][0] == auc
    assert sweep_windows([experiment], [SCORE])[0].accuracy[-1] == auc


def test_a_prediction_lists_the_highest_scores(snapshot, ordering):
    predictor = Predictor.fit(snapshot, Task(forecast=True), Method(SCORE, ordering), Trial())
    listed = predictor.rows(predictor.top(5, Choice(np.ones(snapshot.nodes, bool))))
    highest = sorted(resource_allocation(contacts()).values(), reverse=True)[:5]
    assert listed["score"].tolist() == pytest.approx(highest)


def test_the_published_pnr_bins_every_pair_of_members(snapshot, ordering):
    bins, _ = distributions(snapshot, Task(forecast=True), Method(SCORE, ordering), Trial(), None, True)
    assert bins.non_links.sum() == len(resource_allocation(contacts()))
    assert bins.links.sum() + bins.non_links.sum() == math.comb(snapshot.core, 2)
