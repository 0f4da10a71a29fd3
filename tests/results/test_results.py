"""Results as frames and in words, with no server."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from graphs import analysed, in_order

import cflp_graph as cflp
from cflp_graph.analysis.evaluation import MetricOptions, evaluate
from cflp_graph.analysis.experiment import Experiment
from cflp_graph.analysis.sweep import DatasetSweep, sweep_windows
from cflp_graph.analysis.verdict import Finding
from cflp_graph.results import Evaluation, Prediction, Sweep
from cflp_graph.results.prediction import trust
from cflp_graph.scores.registry import find_scores
from cflp_graph.splits.splitters import RandomSplit


@pytest.fixture(scope="module")
def experiment():
    snapshot = analysed(cflp.generate.heavy_tailed(60, 200, 200, 600, team=10))
    return Experiment(snapshot, RandomSplit(0.2), [in_order(snapshot)])


@pytest.fixture(scope="module")
def evaluation(experiment):
    return Evaluation.of("mail", evaluate([experiment], find_scores("cn"), "all", MetricOptions()), False)


def swept(experiment, name="mail", steps=None):
    curves = sweep_windows([experiment], find_scores("cn"), steps)
    return Sweep((DatasetSweep(name, False, None, experiment.basis, curves),))


def predicted(count=3, **check):
    rows = pd.DataFrame(
        {
            "rank": np.arange(1, count + 1),
            "source": "ada",
            "target": "<b>bo</b>",
            "score": 3.0,
            "probability": 0.25,
            "via": [["cy", "di", "ed"]] * count,
            "via_core": 1,
            "via_fringe": 2,
        }
    )
    return Prediction(dataset="mail", score="cn", pnr=False, rows=rows, d=0, new_links=40, **check)


def test_options_are_spelt_for_the_reader_and_a_name_is_left_alone(experiment):
    result = swept(experiment, "--top 5", steps=4)
    assert "--steps sets how many" in result.describe()[-1]
    for text in (repr(result), result._repr_html_()):
        assert "`steps` sets how many" in text
        assert "--top 5: 40 test links (drawn at random)" in text


def test_a_long_list_says_where_the_rest_is():
    result = predicted(130)
    table, text = result.describe()
    assert table["via"].tolist() == ["1 core, 2 fringe: cy, di, …"] * 100
    assert text.startswith("30 more rows are in --format csv. A probability")
    assert "30 more rows are in `to_frame()`." in repr(result)
    assert "<b>" not in result._repr_html_()
    assert result.to_frame()["via"][0] == ["cy", "di", "ed"]


def test_trust_and_the_record_follow_the_check(evaluation):
    assert trust(predicted()) == ""
    assert predicted().record().dropna(axis="columns").to_dict("records") == [
        {"score": "cn", "d": 0, "predictions": 3, "pairs": "core", "candidates": 0, "new_links": 40}
    ]
    checked = predicted(check=evaluation)
    auc = evaluation.to_frame()["auc"].item()
    assert trust(checked).startswith(f"On 40 held-out links, cn had an AUC of {auc:.3f}")
    assert "cn with PNR had" in trust(replace(checked, pnr=True))
    assert checked.record()["auc"].item() == auc


def test_a_failed_check_keeps_its_reason_and_not_its_traceback():
    with pytest.raises(cflp.InputError) as raised:
        raise cflp.InputError("Give a larger --test-fraction.")
    result = predicted(check_error=raised.value)
    assert result.check is None
    assert result.check_error.__traceback__ is None
    assert trust(result).endswith("Give a larger --test-fraction.")
    assert repr(result).endswith("Give a larger `test_fraction`.")


def test_influence_is_the_largest_changes_of_the_curve(experiment):
    result = swept(experiment)
    changes = result.to_frame()["accuracy"].diff()
    assert result.influence(2)["change"].tolist() == [*changes.nlargest(2), *changes.nsmallest(2)]
    assert result.summary()["verdict"].item() in list(Finding)


def test_a_saved_curve_can_be_redrawn_from_its_turning_points(experiment):
    result = swept(experiment)
    record = result.records().iloc[0]
    rows = result.to_frame()
    turns = pd.Series(record["curve_accuracy"], record["curve_d"])
    assert turns.reindex(rows["d"], method="ffill").tolist() == rows["accuracy"].tolist()


def test_combined_evaluations_keep_each_datasets_basis(evaluation):
    other = Evaluation((replace(evaluation.parts[0], name="calls"),))
    both = cflp.combine([evaluation, other])
    assert both.to_frame()["dataset"].tolist() == ["mail", "calls"]
    assert [block.split(":")[0] for block in both.describe()[::2]] == ["mail", "calls"]
