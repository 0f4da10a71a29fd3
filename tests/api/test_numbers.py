"""Figures that could mislead: leaks through a split, options without effect, and contradictions."""

import numpy as np
import pandas as pd
import pytest
from graphs import contacts, fitted, held_out, random_graph, rng, split_of

import cflp_graph as cflp
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.scores import custom
from cflp_graph.splits import candidates

FIGURES = ["auc", "precision", "average_precision", "test_links", "test_fraction"]


@pytest.fixture
def net(store):
    return store.load("net", contacts(), core_match="^c")


def core_contacts(start, end):
    return contacts().query("target < 'd' and @start <= time < @end")


def new_links(start, end):
    rows = core_contacts(0, 1000)
    ends = np.sort(rows[["source", "target"]].to_numpy(str), axis=1)
    first = rows.assign(source=ends[:, 0], target=ends[:, 1]).groupby(["source", "target"], as_index=False).min()
    return first.query("@start <= time < @end")


@pytest.mark.parametrize(
    "window", [core_contacts(400, 600), new_links(400, 600), new_links(400, 600)[["source", "target"]]]
)
def test_the_links_of_a_period_are_tested_without_what_came_later(store, net, window):
    start = window["time"].min() if "time" in window else new_links(400, 600)["time"].min()
    without_later = store.load("earlier", contacts().query("time < 600"), core_match="^c")
    expected = without_later.evaluate(["cn", "auto"], cutoff=start).to_frame()[FIGURES]
    assert net.evaluate(["cn", "auto"], test=window).to_frame()[FIGURES].equals(expected)


def test_scattered_links_of_timed_data_are_missing_links_only_on_request(net):
    scattered = core_contacts(0, 1000)[::20]
    with pytest.raises(cflp.InputError, match="split='random'"):
        net.evaluate(test=scattered)
    assert net.sweep(test=scattered, split="random", verdict=False).summary()["cutoff"].isna().all()


def test_ambiguous_dates_in_a_test_file_are_an_error(net, tmp_path):
    (tmp_path / "test.csv").write_text("source,target,date\nc1,c20,02/04/2024\n")
    with pytest.raises(cflp.InputError, match="02/04/2024 could have the day or the month first"):
        net.evaluate(test=tmp_path / "test.csv")


def common(matrix, pairs):
    return (matrix @ matrix)[pairs[:, 0], pairs[:, 1]]


def standardised(matrix, pairs):
    scores = common(matrix, pairs)
    return (scores - scores.mean()) / scores.std()


def auc(score, split):
    return Ranking.of(fitted(score, split.train), split).auc


@pytest.fixture
def split():
    return split_of(random_graph(40, 5, 0.2, seed=0))


@pytest.mark.parametrize("cells", [200, 10**6])
def test_a_functions_batches_do_not_depend_on_the_test_links(split, monkeypatch, cells):
    monkeypatch.setattr(candidates, "CELLS_IN_A_BLOCK", cells)
    monkeypatch.setattr(custom, "PAIRS_IN_A_CALL", cells)

    def batches(test_keys):
        seen = []
        auc(
            lambda matrix, pairs: seen.append(pairs.tolist()) or common(matrix, pairs),
            held_out(split.train, test_keys),
        )
        return sorted(seen)

    assert batches(split.test_keys[::2]) == batches(split.test_keys[1::2])
    assert auc(common, split) == auc("cn", split)


def test_a_function_that_scales_its_batch_is_right_or_refused(split, monkeypatch):
    assert auc(standardised, split) == pytest.approx(auc("cn", split))
    monkeypatch.setattr(candidates, "CELLS_IN_A_BLOCK", 200)
    monkeypatch.setattr(custom, "PAIRS_IN_A_CALL", 200)
    with pytest.raises(cflp.InputError, match="different scores in two calls"):
        auc(standardised, split)


def test_a_function_that_answers_at_random_is_refused(split):
    generator = rng()
    with pytest.raises(cflp.InputError, match="different scores in two calls"):
        auc(lambda _, pairs: generator.random(len(pairs)), split)


def test_the_options_of_a_load_apply_to_a_network(store, net):
    network = net.network()
    filtered = store.load("filtered", network, where="time<500").network()
    assert filtered.links.times.tolist() == network.links.before(500).times.tolist()
    assert not store.load("untimed", network, time="none").info().timed
    with pytest.raises(cflp.InputError, match="source does not apply"):
        store.load("other", network, source="from")


def test_the_giant_component_of_a_temporal_split_is_that_of_training(store):
    ring = [(index, (index + 1) % 10, 1) for index in range(10)]
    rows = pd.DataFrame([*ring, (20, 21, 1), (0, 2, 9), (0, 20, 9)], columns=["source", "target", "time"])
    row = store.load("ring", rows).evaluate(cutoff=5, giant_component=True).to_frame().iloc[0]
    assert (row["test_links"], row["chance_precision"]) == (1, 1 / 35)


def test_a_core_chosen_by_activity_keeps_its_guard(store, caplog):
    top = store.load("top", contacts(), core_top=24)
    part = store.derive("top", "part", parts=2)[0]
    for early in (lambda: top.prefix(cutoff=300), lambda: part.prefix(cutoff=300), lambda: part.sweep(cutoff=300)):
        with pytest.raises(cflp.InputError, match="would leak"):
            early()
    store.load("untimed", contacts(), core_top=24, time="none")
    store.derive("untimed", "untimed part", parts=2)[0].evaluate()
    assert "chosen by activity" in caplog.text


def test_the_test_fraction_is_the_share_that_was_held_out(store, net):
    tied = store.load("tied", contacts().assign(time=lambda rows: rows["time"].clip(upper=300)), core_match="^c")
    row = tied.evaluate().to_frame().iloc[0]
    assert row["test_fraction"] == row["test_links"] / tied.info().core_core > 0.4
    assert net.evaluate().to_frame()["test_fraction"][0] == 0.2


def test_options_without_effect_are_refused_or_explained(net, caplog, tmp_path):
    for call, message in (
        (lambda: net.evaluate(bins=5), "needs"),
        (lambda: net.prefix(3, score="ra"), "auto"),
        (lambda: net.export(tmp_path / "net.csv", order="nothing"), "no order"),
    ):
        with pytest.raises(cflp.InputError, match=message):
            call()
    net.evaluate(trials=3)
    assert "all 3 trials would agree" in caplog.text


def test_a_login_without_a_server_of_ones_own_is_refused(monkeypatch):
    monkeypatch.delenv("NEO4J_URI", raising=False)
    with pytest.raises(cflp.InputError, match="Give its uri too"):
        cflp.connect(auth=("neo4j", "secret"))


def test_a_fringe_that_clearly_hurts_is_not_recommended(store):
    """Outsiders vouch for the training links, and for other pairs than the test links."""
    rows = [(f"c{index}", f"c{index + 1}", 1) for index in range(60)]
    rows += [(f"c{index}", f"c{index + 2}", 9) for index in range(59)]
    for gap in (1, 7, 11, 13, 17):
        for index in range(61 - gap):
            rows += [(f"c{end}", f"f{gap}-{index}-{twin}", 1) for end in (index, index + gap) for twin in "ab"]
    dataset = store.load("misleading", pd.DataFrame(rows, columns=["source", "target", "time"]), core_match="^c")
    sweep = dataset.sweep(cutoff=5)
    row = sweep.summary().iloc[0]
    assert (row["verdict"], row["advised_d"]) == ("the fringe hurts", 0) and row["recommended_d"] > 0
    assert "Keep: none of the" in str(sweep) and "Use `d=0`" in str(sweep)


def test_a_check_with_no_seen_test_link_prints_no_nan(store):
    path = pd.DataFrame([(index, index + 1, index) for index in range(12)], columns=["source", "target", "time"])
    said = str(store.load("path", path).predict(score="cn"))
    assert "had an AUC of" in said and "nan" not in said


def test_combine_says_what_it_takes(net):
    model = cflp.snr.lattice(c=10, v=-8, w=1, max_d=2)
    for results in ([model], [model, model], net.evaluate(), []):
        with pytest.raises(cflp.InputError, match="combine takes"):
            cflp.combine(results)
