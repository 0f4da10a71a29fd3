"""A sweep's summary for a person, from verdicts that are set by hand."""

import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cflp_graph.analysis.experiment import Basis
from cflp_graph.analysis.paired import Gain
from cflp_graph.analysis.sweep import Curve, DatasetSweep, SweptWindow
from cflp_graph.analysis.verdict import CONTRASTS, Verdict
from cflp_graph.data.clock import DAY, Clock
from cflp_graph.results import Sweep

BASIS = Basis("temporal", 19_000 * DAY, core=30, fringe=5, test_links=40, unseen_test_links=0, negatives=300)
ACCURACY = np.array([0.6, 0.7, 0.70000004, 0.72, 0.8, 0.65])


def curve(all_vs_none, recommended_vs_none, recommended_vs_all, margin=0.04):
    means = (all_vs_none, recommended_vs_none, recommended_vs_all)
    gains = {contrast: Gain(mean, margin) for contrast, mean in zip(CONTRASTS, means, strict=True)}
    accuracy = {"none": 0.6, "recommended": 0.8, "all": 0.65}
    verdict = Verdict(4, accuracy, accuracy, gains, gains, None, {})
    added = pd.Index(["ada", "bo", "cy", "di", "ed"])
    return Curve("cn", "most-connected", 1, np.arange(6), added, ACCURACY, *[np.zeros(6)] * 4, verdict, 40)


def summary(*curves, name="mail", by=None, basis=BASIS, windows=()):
    return Sweep((DatasetSweep(name, Clock(1, 0), by, basis, list(curves), windows),)).describe()


def test_the_answer_comes_first_and_says_how_sure_before_the_interval():
    heading, keep, export, sure, accuracy = summary(curve(0.05, 0.2, 0.05))[0].splitlines()
    assert heading.startswith("mail: some of the fringe helps, and the rest hurts.")
    assert keep.endswith("4 of the 5 outsiders seen in training, in the order most-connected: ada, bo, cy and 1 more.")
    assert export.endswith("cflp export mail kept.csv --d 4")
    assert "very sure that some helps, and fairly sure that the rest hurts" in sure
    assert accuracy.endswith("+0.200 (95% interval +0.160 to +0.240).")


@pytest.mark.parametrize(
    ("gains", "keep"),
    [
        ((-0.1, 0, 0.1), "Keep: none of the outsiders. Use --d 0."),
        ((0.01, 0.02, 0.01), "Keep: all the outsiders. That is the safe choice"),
        ((-0.03, 0.03, 0.06), "Keep: the first 4"),  # all is no safe choice where it clearly loses to less
    ],
)
def test_what_to_keep_follows_the_evidence(gains, keep):
    assert keep in summary(curve(*gains))[0]


@pytest.mark.parametrize(
    ("split", "advice"), [("temporal", "--windows 6"), ("random", "--test-fraction"), ("given", "in --test.")]
)
def test_where_the_data_cannot_tell_the_advice_suits_the_split(split, advice):
    answer = summary(curve(0, 0, 0), basis=replace(BASIS, split=split))[0]
    assert "the data cannot tell" in answer
    assert advice in answer


def test_all_is_not_given_as_a_number_since_more_may_have_come_after_training():
    helps = curve(0.2, 0.2, 0)
    helps = replace(helps, verdict=replace(helps.verdict, recommended_d=5))
    assert "Keep: all the outsiders, as every command does" in summary(helps)[0]


def test_a_difference_known_to_be_tiny_needs_no_more_evidence():
    answer = summary(curve(0, 0, 0, margin=0.001))[0]
    assert "too small to matter" in answer
    assert "--windows" not in answer


def test_a_loss_that_rounds_to_nothing_has_no_minus():
    text = "".join(map(str, summary(curve(-0.0001, 0, 0, margin=0.0002))))
    assert "+0.000 (95% interval +0.000 to +0.000)" in text
    assert "-0.000" not in text


def test_over_windows_the_outsiders_are_the_latest_ones_and_times_are_dates():
    own = curve(0.05, 0.2, 0.15)
    last = replace(own, added=own.added[::-1])
    windows = tuple(SweptWindow(n, (19_000 + 30 * n) * DAY, (19_030 + 30 * n) * DAY, BASIS) for n in (1, 2))
    answer, _, _, table, *_ = summary(replace(own, added=None, windows=(own, last)), windows=windows)
    assert "ed, di, cy and 1 more" in answer
    assert table["from"].tolist() == ["2022-02-07", "2022-03-09"]


def test_a_tiny_change_is_not_named():
    rising = replace(curve(0.05, 0.2, 0.15), accuracy=np.array([0.6, 0.7, 0.70000004, 0.7, 0.7, 0.7]))
    assert summary(rising)[-1].endswith("Helped most: ada (+0.100)")


def test_the_export_command_repeats_the_order_and_keeps_a_name_as_text():
    answer = summary(replace(curve(0.05, 0.2, 0.15), order="recent"), name="-a; b", by="home town")[0]
    command = answer.splitlines()[2].partition(": ")[2]
    options = ["--d", "4", "--order", "recent.cypher", "--by", "home town"]
    assert shlex.split(command) == ["cflp", "export", *options, "--", "-a; b", "kept.csv"]


def test_curves_that_disagree_are_pointed_out():
    assert "Others below find otherwise" in summary(curve(0.1, 0.1, 0), curve(0, 0, 0))[0]


def test_with_no_fringe_nothing_is_to_be_kept():
    bare = replace(curve(0, 0, 0), d=np.arange(1), accuracy=ACCURACY[:1])
    assert summary(bare)[0].startswith("mail: there is no fringe")
