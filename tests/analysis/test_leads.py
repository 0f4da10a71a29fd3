"""The intervals of one score's lead over another, on simulated links."""

import numpy as np
import pytest
from graphs import graph_of, held_out, rng
from scipy.special import expit

from cflp_graph.analysis.leads import COMPARED, HeldOut, LinkMetrics, link_parts
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.data.arrays import pair_keys
from cflp_graph.scores.scorer import MatrixScorer

CORE = 60
GRAPH = graph_of(CORE, CORE + 1, [(0, CORE)])
FIRST, SECOND = np.triu_indices(CORE, 1)


def two_scores(seed, windows=1, noises=(1, 1), by_node=0.7):
    """Each sees the true log odds through errors of its own, for nodes and for pairs, which last through time."""
    generator = rng(seed)

    def field(of_nodes):
        nodes = of_nodes * generator.normal(size=CORE)
        return nodes[:, None] + nodes + generator.normal(size=(CORE, CORE))

    truth = field(0.7) - 4
    scorers = [MatrixScorer(GRAPH, held_out(GRAPH, None).task, truth + noise * field(by_node)) for noise in noises]
    link_metrics = [[], []]
    for _ in range(windows):
        hits = generator.random(len(FIRST)) < expit(truth[FIRST, SECOND])
        split = held_out(GRAPH, pair_keys(FIRST[hits], SECOND[hits]))
        for scorer, own in zip(scorers, link_metrics, strict=True):
            own.append(LinkMetrics.of([HeldOut.of(split)], [link_parts(Ranking.of(scorer, split, by_member=True))]))
    return [LinkMetrics.joined(own) for own in link_metrics]


def told_apart(runs, **options):
    pairs = [two_scores(seed, **options) for seed in range(runs)]
    return {metric: np.mean([one.lead_over(other, metric).sign != 0 for one, other in pairs]) for metric in COMPARED}


@pytest.mark.parametrize(("windows", "by_node"), [(1, 0), (1, 0.7), (3, 0.7)])
def test_equally_good_scores_are_seldom_told_apart(windows, by_node):
    runs = 200
    assert max(told_apart(runs, windows=windows, by_node=by_node).values()) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / runs)


def test_a_much_better_score_is_mostly_told_apart():
    assert min(told_apart(20, windows=3, noises=(0.2, 4)).values()) > 0.5


def test_windows_narrow_an_interval_and_trials_do_not():
    one, other = two_scores(0, by_node=0)
    margin = one.lead_over(other, "auc").margin
    repeated = [LinkMetrics([each.held_out[0] * 5], [each.parts[0] * 5]) for each in (one, other)]
    assert repeated[0].lead_over(repeated[1], "auc").margin == pytest.approx(margin)
    one, other = two_scores(0, windows=5, by_node=0)
    assert one.lead_over(other, "auc").margin < 0.8 * margin
