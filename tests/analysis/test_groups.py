"""Volumes and groups, held to sums over every contact and every candidate."""

import numpy as np
import pandas as pd
import pytest
from graphs import graph_of, in_order, rng

from cflp_graph.analysis.groups import LEAST_NEW_LINKS, GroupForecast, Groups
from cflp_graph.analysis.method import Method
from cflp_graph.analysis.prediction import Predictor
from cflp_graph.analysis.volume import LIFETIMES, Series, Volumes
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import AUTO
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.candidates import Choice
from cflp_graph.splits.seeds import Trial
from cflp_graph.splits.task import PairKind, Task, Window

CORE, NODES, END, HORIZON = 40, 160, 10_000, 1_000
WINDOW = Window(END, END + HORIZON)


def record(seed):
    generator = rng(seed)
    source = generator.integers(CORE, size=2_500)
    target = (source * 3 + generator.geometric(0.06, len(source))) % NODES
    rows = pd.DataFrame({"a": np.minimum(source, target), "b": np.maximum(source, target)})
    rows["time"] = generator.permutation(END)[: len(rows)]
    return rows.query("a != b")


def snapshot_of(rows):
    teams = pd.Series([f"team {node % 3}" for node in range(1, CORE)], range(1, CORE))
    domains = pd.Series([("a.org", "b.org", "gmail.com")[node % 3] for node in range(CORE, NODES)], range(CORE, NODES))
    snapshot = graph_of(CORE, NODES, rows[["a", "b"]], rows["time"].to_numpy())
    return Snapshot(snapshot.ids, CORE, snapshot.links, pd.DataFrame({"dept": teams, "domain": domains}))


def group_of(node):
    if node < CORE:
        return f"team {node % 3}" if node else None
    return ("a.org", "b.org", None)[node % 3]


def summed(first, second, values):
    sums = {}
    for a, b, value in zip(first, second, values, strict=True):
        if None not in (groups := frozenset([group_of(a), group_of(b)])):
            sums[groups] = sums.get(groups, 0) + value
    return sums


def forecast(snapshot, kind, score=AUTO, wanted=None):
    task = Task(forecast=True, pairs=kind, window=WINDOW)
    predictor = Predictor.fit(snapshot, task, Method(score, in_order(snapshot), "all"), Trial(0))
    choice = Choice(np.ones(NODES, bool), wanted)
    rows, past = GroupForecast(predictor, Groups.of(snapshot, ["dept", "domain"]), choice).rows(100)
    rows.index = past.index = [frozenset(ends) for ends in zip(rows["source"], rows["target"], strict=True)]
    return predictor, rows, past


def test_usual_is_the_mean_of_the_last_two_horizons_and_a_steady_total_is_expected_again():
    rows = record(0)
    snapshot = snapshot_of(rows)
    volumes = Volumes(snapshot, Task(forecast=True, pairs=PairKind.EXISTING, window=WINDOW))
    lately = (rows["time"] >= END - 2 * HORIZON).groupby([rows["a"], rows["b"]]).sum()
    assert volumes.usual.tolist() == (lately / 2).tolist()
    on_known_ties = rows[rows.duplicated(["a", "b"])]
    assert len(on_known_ties) / 20 < volumes.expected.sum() < 1.1 * len(rows) / 10


def test_rates_that_are_carried_from_window_to_window_are_the_decayed_counts():
    times, rows = np.random.default_rng(0).integers([[100], [5]], size=(2, 400))
    windows = [Window(start, start + 20) for start in (30, 40, 75)]
    for window, rates in zip(windows, Series(times, rows, 5, 0).rates(windows), strict=True):
        for lifetime, found in zip(LIFETIMES, rates, strict=True):
            weights = np.exp((times - window.start) / 20 / lifetime) * (times < window.start)
            exposure = lifetime * (1 - np.exp(-window.start / 20 / lifetime))
            assert found == pytest.approx(np.bincount(rows, weights) / exposure, rel=1e-5)


@pytest.mark.parametrize("kind", [PairKind.EXISTING, PairKind.FADING])
def test_a_groups_contacts_are_those_of_all_its_ties(kind):
    contacts = record(1)
    _, rows, past = forecast(snapshot_of(contacts), kind)
    for start, counts in past.items():
        within = contacts["time"].between(start, start + HORIZON, inclusive="left")
        assert counts.to_dict() == summed(contacts["a"], contacts["b"], within)
    assert rows["usual"].tolist() == past.iloc[:, -2:].mean(axis=1).tolist()
    assert (rows["low"] <= rows["expected"]).all() and (rows["expected"] <= rows["high"]).all()
    rises = rows["expected"] - rows["usual"]
    assert (rises if kind is PairKind.FADING else -rises).is_monotonic_increasing
    for groups, ties in rows["ties"].items():
        assert 0 < len(ties) <= 3 and {frozenset(group_of(int(id)) for id in tie) for tie in ties} == {groups}


@pytest.mark.parametrize("for_a_team", [False, True])
@pytest.mark.parametrize("score", ["auto", "ra", "pa"])
@pytest.mark.parametrize("kind", [PairKind.CORE, PairKind.FRINGE])
def test_a_groups_new_links_are_the_sum_of_its_candidates_probabilities(kind, score, for_a_team):
    wanted = np.array([group_of(node) == "team 1" for node in range(NODES)]) if for_a_team else None
    predictor, rows, _ = forecast(snapshot_of(record(2)), kind, find_score(score), wanted)
    first, second = predictor.plain.candidates.block(0, CORE)
    sums = summed(first, second, predictor.probabilities(predictor.plain.pairs(first, second)))
    sums = {groups: total for groups, total in sums.items() if "team 1" in groups or not for_a_team}
    assert min(sums.values()) > LEAST_NEW_LINKS
    assert rows["expected"].to_dict() == pytest.approx(sums, rel=1e-5)


def test_past_links_to_outsiders_are_those_that_a_forecast_could_have_listed():
    contacts = record(3)
    _, _, past = forecast(snapshot_of(contacts), PairKind.FRINGE)
    links = contacts[contacts["b"] >= CORE].groupby(["a", "b"], as_index=False)["time"].min()
    known_since = links.groupby("b")["time"].transform("min")
    for start, counts in past.items():
        is_new = links["time"].between(start, start + HORIZON, inclusive="left") & (known_since < start)
        assert counts.to_dict() == summed(links["a"], links["b"], is_new)


def test_one_mass_mail_makes_no_group_rise_or_fade():
    contacts = record(4)
    mail = pd.DataFrame({"a": 1, "b": np.arange(2, NODES), "time": END - HORIZON // 3})
    _, plain, _ = forecast(snapshot_of(contacts), PairKind.EXISTING)
    _, mailed, _ = forecast(snapshot_of(pd.concat([contacts, mail])), PairKind.EXISTING)
    assert mailed["usual"].to_dict() == pytest.approx(plain["usual"].to_dict(), abs=0.5)
    assert mailed["expected"].to_dict() == pytest.approx(plain["expected"].to_dict(), rel=0.03)
