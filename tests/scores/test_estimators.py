"""The estimators, and the calibration that they share."""

import builtins

import numpy as np
import pytest
from graphs import rng
from scipy.special import expit
from sklearn.neighbors import KNeighborsClassifier

from cflp_graph import CflpError
from cflp_graph.scores.auto import models
from cflp_graph.scores.auto.calibration import CalibratedModel
from cflp_graph.scores.auto.features.table import Feature, FeatureTable
from cflp_graph.scores.auto.models import BoostedTrees, LogisticRegression, NeuralNetwork, UsersClassifier
from cflp_graph.scores.auto.sample import Sample


def fitted_on_a_sample(estimator, log_odds_of):
    """The model, and its table and true log-odds. Misses are drawn at two rates."""
    values = rng().normal(size=60_000).astype(np.float32)
    hit = rng(1).random(len(values)) < expit(log_odds_of(values))
    rates = np.where(hit, 1, np.where(values > 1, 0.2, 0.05))
    table = FeatureTable.of({Feature("value"): values})
    sample = Sample.of(table, hit, np.arange(len(hit)), rates).where(rng(2).random(len(hit)) < rates)
    return CalibratedModel.fit([estimator], sample, 0, cross_validated=True), table, log_odds_of(values)


@pytest.mark.parametrize(
    "estimator", [BoostedTrees(), LogisticRegression(), NeuralNetwork(), UsersClassifier(KNeighborsClassifier(50))]
)
def test_a_calibrated_model_corrects_for_how_its_rows_were_drawn(estimator):
    model, table, truth = fitted_on_a_sample(estimator, lambda value: 1.5 * value - 4)
    assert expit(model.log_odds(table)).sum() == pytest.approx(expit(truth).sum(), rel=0.1)


@pytest.mark.parametrize("estimator", [BoostedTrees(), NeuralNetwork()])
def test_trees_and_the_network_learn_a_bend(estimator):
    model, table, truth = fitted_on_a_sample(estimator, lambda value: 2 * np.abs(value) - 5)
    assert np.abs(model.log_odds(table) - truth).mean() < 0.2


@pytest.mark.parametrize(
    ("direction", "effect", "learnt"), [(1, 1, 1), (1, -1, 0), (-1, -1, -1), (-1, 1, 0), (0, -1, -1)]
)
def test_a_monotone_regression_slopes_only_the_way_that_its_feature_declares(direction, effect, learnt):
    values = rng().normal(size=20_000)
    hit = rng(1).random(len(values)) < expit(effect * values - 1)
    table = FeatureTable.of({Feature("value", direction): values})
    log_odds = LogisticRegression(monotone=True).fit(table, hit, np.ones(len(hit)), 0)(table)
    assert np.polyfit(values, log_odds, 1)[0] == pytest.approx(learnt, abs=0.1)


def test_joined_models_give_their_mean_and_each_pair_one_answer_in_any_batch():
    table = FeatureTable.of({Feature(str(number)): rng(number).normal(size=5_000) for number in range(40)})
    hit = table["0"] * table["1"] + table["2"] > 1
    estimators = [NeuralNetwork(), LogisticRegression(), BoostedTrees(), NeuralNetwork(hidden_units=5)]
    parts = [each.fit(table, hit, np.ones(len(hit)), 0) for each in estimators]
    joined = models.mean_of(parts)
    assert joined(table) == pytest.approx(np.mean([part(table) for part in parts], axis=0), abs=1e-5)
    for share in (0.001, 0.3, 0.9):
        some = rng().random(len(hit)) < share
        assert joined(table.rows(some)).tolist() == joined(table)[some].tolist()


def test_a_missing_openmp_is_met_with_the_command_that_installs_it(monkeypatch):
    def failing(name, *arguments):
        if name == "xgboost":
            raise ValueError("XGBoost Library (libxgboost.dylib) could not be loaded.")
        return real(name, *arguments)

    real = builtins.__import__
    monkeypatch.setattr(builtins, "__import__", failing)
    with pytest.raises(CflpError, match="brew install libomp"):
        models.import_xgboost.__wrapped__()
