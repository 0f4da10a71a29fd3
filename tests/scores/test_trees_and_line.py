"""The classifier for outsiders and ties, held to slow and obvious ways."""

import numpy as np
import pytest
from graphs import rng
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from cflp_graph.scores.auto.shared import trees as boosting
from cflp_graph.scores.auto.shared.trees import DEPTH, LEAF_PENALTY, LEARNING_RATE
from cflp_graph.scores.auto.shared.trees_and_line import TreesAndLine
from cflp_graph.scores.auto.table import FeatureTable


def examples(seed, count=600):
    """A hit is likely where the first two features agree in sign, or the third is high. The last is constant."""
    generator = rng(seed)
    columns = np.vstack([generator.normal(size=(3, count)), np.ones(count)]).astype(np.float32)
    hit = 2 * np.sign(columns[0] * columns[1]) + columns[2] + generator.logistic(size=count) > 1
    return FeatureTable(tuple("abcd"), columns), hit, generator.uniform(0.5, 2, count)


@pytest.mark.parametrize("seed", range(3))
def test_the_line_is_the_penalised_logistic_regression(seed):
    table, hit, weights = examples(seed)
    model = TreesAndLine(line_penalty=20).fit(table, hit, weights, seed)
    scaled = model.scaler.scaled(table)
    expected = LogisticRegression(C=1 / 20, tol=1e-8).fit(scaled.T, hit, sample_weight=weights)
    assert model.line.log_odds(scaled) == pytest.approx(expected.decision_function(scaled.T), abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_each_level_of_a_tree_asks_the_question_that_gains_most(seed, monkeypatch):
    monkeypatch.setattr(boosting, "TREES", 1)
    monkeypatch.setattr(boosting, "SHARE_OF_FEATURES", 1)
    table, hit, weights = examples(seed)
    model = TreesAndLine(line_penalty=20).fit(table, hit, weights, seed)
    scaled = model.scaler.scaled(table)
    questions = [row > edge for row, edges in zip(scaled, boosting._edges(scaled), strict=True) for edge in edges]
    chance = np.average(hit, weights=weights)

    def sums(leaves):
        slopes, curvatures = weights * (hit - chance), weights * chance * (1 - chance)
        return np.bincount(leaves, slopes), np.bincount(leaves, curvatures) + LEAF_PENALTY

    def gain(leaves):
        slopes, curvatures = sums(leaves)
        return np.sum(slopes**2 / curvatures)

    leaves = np.zeros(len(hit), int)
    for level in range(DEPTH):
        best = max(gain(2 * leaves + answers) for answers in questions)
        leaves = 2 * leaves + (scaled[model.trees.features[0, level]] > model.trees.thresholds[0, level])
        assert gain(leaves) == pytest.approx(best, rel=1e-4)
    expected = np.log(chance / (1 - chance)) + LEARNING_RATE * np.divide(*sums(leaves))[leaves]
    assert model.trees.log_odds(scaled) == pytest.approx(expected, abs=1e-5)


def test_it_learns_what_no_line_can_and_answers_alike_in_any_batch():
    model = TreesAndLine(line_penalty=20).fit(*examples(0, 4000), seed=0)
    table, hit, _ = examples(1)
    answers = model.log_odds(table)
    assert roc_auc_score(hit, answers) > roc_auc_score(hit, table["c"]) + 0.1
    assert np.array_equal(answers[5:12], model.log_odds(table.rows(slice(5, 12))))
