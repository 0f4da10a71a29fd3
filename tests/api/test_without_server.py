"""Every analysis runs on a snapshot in memory, and gives what the stored dataset does."""

import numpy as np
import pytest
from graphs import contacts

from cflp_graph.analysis.distributions import distributions
from cflp_graph.analysis.evaluation import MetricOptions, evaluate
from cflp_graph.analysis.experiment import Experiment
from cflp_graph.analysis.method import Method
from cflp_graph.analysis.prediction import Predictor
from cflp_graph.analysis.sweep import sweep
from cflp_graph.data.ordering import Ordering
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.seeds import Trial
from cflp_graph.splits.splitters import TemporalSplit
from cflp_graph.splits.task import Task


def test_a_snapshot_of_a_network_gives_the_datasets_figures(store):
    dataset = store.load("net", contacts(), core_match="^c")
    snapshot = Snapshot.of(dataset.network())
    ordering = Ordering.one_by_one("by id", snapshot.ids[snapshot.core :])
    experiment = Experiment(snapshot, TemporalSplit(600), [ordering])
    score, task = find_score("ra"), Task(forecast=True)
    auc = pytest.approx(dataset.evaluate("ra", cutoff=600).to_frame()["auc"][0])
    assert evaluate(experiment, [score], "all", MetricOptions()).rows["auc"][0] == auc
    assert sweep(experiment, [score])[0].accuracy[-1] == auc
    method, stored = Method(score, ordering), dataset.predict(5, score="ra", check=False).to_frame()
    predictor = Predictor.fit(snapshot, task, method, Trial())
    listed = predictor.top(5, np.ones(snapshot.nodes, bool))
    assert predictor.rows(listed)["score"].tolist() == pytest.approx(stored["score"].tolist())
    links = distributions(snapshot, task, method, Trial(), None, False).calibration.links
    assert links.tolist() == dataset.pnr("ra").to_frame()["links"].tolist()
