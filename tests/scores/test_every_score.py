"""Each score for core pairs: its metrics, top list and sweep, held to slow computations from its `pairs` alone."""

import numpy as np
import pytest
from graphs import in_order, random_graph, scores_by_pair, slow_accuracy, slow_snr

from cflp_graph.analysis import sweep as sweeping
from cflp_graph.analysis.experiment import Experiment
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.scores.registry import registered
from cflp_graph.splits.seeds import Purpose
from cflp_graph.splits.splitters import RandomSplit
from cflp_graph.splits.task import PairKind

GRAPHS = {"sparse": random_graph(16, 3, 0.1, seed=1), "dense": random_graph(12, 2, 0.4, seed=2)}


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
@pytest.mark.parametrize("name", [name for name, score in registered().items() if PairKind.CORE in score.pairs])
def test_tally_top_list_and_sweep_are_exact_at_every_prefix(name, graph, monkeypatch):
    score = registered()[name]
    experiment = Experiment(graph, RandomSplit(0.3, seed=0), [in_order(graph)])
    split = experiment.split(0)
    accuracies = []
    ratios = []
    for last in range(graph.core, graph.nodes + 1):
        prefix = split.train.with_fringe(np.arange(graph.core, last))
        scorer = score.fit(prefix, split.task, experiment.trial(0).rng(Purpose.SCORE))
        positives, negatives = scores_by_pair(scorer, split)
        accuracies.append(slow_accuracy(positives, negatives))
        ratios.append(slow_snr(positives, negatives))

        ranking = Ranking.of(scorer, split)
        assert ranking.scores == pytest.approx(positives)
        assert ranking.auc == pytest.approx(accuracies[-1], abs=1e-12)
        top = top_pairs(scorer, 5)
        assert top.scores == pytest.approx(sorted(positives + negatives, reverse=True)[:5])
        assert top.scores == pytest.approx(scorer.pairs(*top.pairs))

    def check_sweep():
        (curve,) = sweeping.sweep_windows([experiment], [score], verdict=False)
        assert curve.accuracy == pytest.approx(accuracies, abs=1e-12)
        assert curve.snr == pytest.approx(ratios, abs=1e-6, nan_ok=True)

    check_sweep()
    if score.neighbourhood:  # which takes another way on a large graph
        monkeypatch.setattr(sweeping, "is_affordable", lambda *_: False)
        check_sweep()
