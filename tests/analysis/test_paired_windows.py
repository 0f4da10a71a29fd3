"""Intervals from the test links of several windows."""

import numpy as np
import pytest

from cflp_graph.analysis.paired import Differences, Gain


def window(rng, nodes, negatives=10**6, effects=None):
    first, second = rng.choice(nodes, (2, 60))
    values = rng.normal(0.05, 0.1, 60)
    if effects is not None:
        values += effects[first] + effects[second]
    return Differences(values, first, second, negatives)


def test_one_window_is_one_split():
    only = window(np.random.default_rng(0), 30, negatives=200)
    alone = Gain.of(only.values, only.first, only.second, 200)
    across = Gain.across([only])
    assert (across.mean, across.margin) == pytest.approx((alone.mean, alone.margin))


def test_windows_weigh_as_their_links_and_may_have_none():
    none = np.zeros(0, int)
    empty = Differences(np.zeros(0), none, none, 0)
    three = Differences(np.full(3, 0.2), np.arange(3), np.arange(3, 6), 50)
    one = Differences(np.full(1, 0.6), np.array([0]), np.array([7]), 50)
    assert Gain.across([three, empty, one]).mean == pytest.approx(0.3)
    assert Gain.across([empty]).sign == 0


def test_nodes_that_come_back_in_later_windows_widen_the_interval():
    rng = np.random.default_rng(1)
    effects = rng.normal(0, 0.2, 20)
    windows = [window(rng, 20, effects=effects) for _ in range(6)]
    strangers = [
        Differences(each.values, each.first + 20 * number, each.second + 20 * number, each.negatives)
        for number, each in enumerate(windows)
    ]
    assert Gain.across(windows).margin > 1.5 * Gain.across(strangers).margin


def test_ids_serve_as_well_as_numbers():
    rng = np.random.default_rng(2)
    windows = [window(rng, 20) for _ in range(3)]
    ids = np.array([f"node {number}" for number in range(20)], object)
    named = [Differences(each.values, ids[each.first], ids[each.second], each.negatives) for each in windows]
    assert Gain.across(named) == Gain.across(windows)
