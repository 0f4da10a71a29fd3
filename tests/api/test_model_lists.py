"""What a user gets back from `fit` and `predict`: lists, filters, columns and words."""

import os
import pickle
import re
import subprocess
import sys

import pandas as pd
import pytest
from graphs import rng

import cflp_graph as cflp
from cflp_graph.analysis.prediction import Predictor
from cflp_graph.results.wording.forecast import figure, percent
from cflp_graph.scores.registry import registered

STAFF = [f"m{number}" for number in range(30)]
KINDS = {
    "core": "the two members have their first contact",
    "fringe": "the member and the outsider have their first contact",
    "existing": "in contact again",
    "fading": "have no contact",
}


@pytest.fixture(scope="module")
def contacts():
    generator = rng(0)
    everyone = STAFF + [f"x{number}" for number in range(60)]
    rows = pd.DataFrame(
        {
            "source": generator.choice(STAFF, 1500),
            "target": generator.choice(everyone, 1500),
            "time": pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(generator.integers(8784, size=1500), "h"),
        }
    )
    rows.loc[0] = ["m0", "x0", pd.Timestamp("2031-01-01", tz="UTC")]
    rows.loc[1:40, ["source", "target"]] = ["m3", "m4"]  # a tie that does not fade
    return rows


@pytest.fixture(scope="module")
def firm(session_store, contacts):
    staff = pd.DataFrame({"id": STAFF, "status": ["active", "active", "left"] * 10, "dept": list("abcde") * 6})
    yield session_store.load("firm", contacts, core=STAFF, nodes=staff)
    session_store.drop("firm")


@pytest.mark.parametrize("pairs", KINDS)
def test_each_kind_says_what_its_figures_mean(firm, pairs):
    table, text = firm.predict(5, pairs=pairs, score="ra", horizon="60d").describe()
    assert f"{KINDS[pairs]} in the 60 days from 2024-12-31 to 2025-03-01" in text
    assert "The record ends on 2024-12-31; 1 stray later contact was set aside." in text
    assert "round length" not in text
    assert ("last_contact" in table) == (pairs in ("existing", "fading"))
    words, metrics = firm.evaluate("ra", pairs=pairs, horizon="60d").describe()
    assert ("unlinked pair" in words) == (pairs in ("core", "fringe"))
    assert not metrics.isna().all().any()


def test_a_horizon_that_was_not_given_is_explained(firm):
    assert "`horizon` sets another" in repr(firm.predict(1, pairs="existing", score="cn", check=False))
    assert re.search(r"lately took about \d+ days", repr(firm.predict(1, score="cn", check=False)))


def test_a_staff_table_filters_members_and_leaves_outsiders_in(firm):
    model = firm.fit("ra", pairs="fringe")
    rows = model.predict(per_node=2, only=["status=Active", "dept=a", "dept=b"], show="dept").to_frame()
    assert set(rows["source"]) == {id for number, id in enumerate(STAFF) if number % 3 < 2 and number % 5 < 2}
    assert set(rows["source_dept"]) == {"a", "b"} and rows["target_dept"].isna().all()
    outsiders = model.predict(50, for_="X1", only="status=left", show=["status"]).to_frame()
    assert set(outsiders["source"]) == {"x1"} and set(outsiders["target_status"]) == {"left"}
    leavers = firm.predict(3, for_="m2", only="status=active", show="status", score="cn", check=False).to_frame()
    assert leavers[["source_status", "target_status"]].to_numpy().tolist() == [["left", "active"]] * 3


def test_a_tie_has_its_last_contact_and_its_count(firm, contacts):
    for row in firm.fit("cn", pairs="existing").predict(5, for_="m1").to_frame().itertuples():
        times = contacts["time"][contacts[["source", "target"]].isin(["m1", row.target]).all(axis=1)]
        times = times[contacts["source"] != contacts["target"]]
        assert (row.last_contact, row.contacts) == (times.max(), times.nunique())


def test_chosen_pairs_score_as_in_a_list(firm):
    model = firm.fit("ra")
    rows = model.predict(4).to_frame()
    pd.testing.assert_frame_equal(model.score(rows), rows.loc[:, "source":"probability"])
    assert model.score([("m1", "m1")])["score"].isna().all()
    assert model.score([]).empty
    with pytest.raises(cflp.InputError, match="list of pairs"):
        model.score(("m1", "m2"))


def test_a_models_lists_are_stored(firm, session_store):
    rows = firm.fit("cn", pairs="existing").predict(per_node=2, write=True).to_frame()
    run = session_store.runs("firm").iloc[0]
    assert (run["links_now"], run["per_node"], run["current"]) == (len(rows), True, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "at least 1"),
        ({"top": 2.5}, "whole number"),
        ({"top": 20, "per_node": 3}, "not both"),
        ({"for_": "m1", "per_node": 3}, "every member"),
        ({"for_": "x1"}, "not in the core"),
        ({"only": "status"}, "ATTRIBUTE=VALUE"),
        ({"only": "status=gone"}, "commonest values"),
        ({"show": "site"}, "no node attribute"),
    ],
)
def test_a_bad_list_is_refused_before_the_fit(firm, monkeypatch, options, message):
    monkeypatch.delattr(Predictor, "fit")
    with pytest.raises(cflp.InputError, match=message):
        firm.predict(**options)


def test_nothing_is_rounded_up_to_certainty():
    assert [figure(0.9996), figure(1), percent(0.9996), percent(0.996, 0)] == [">0.999", "1", "99.9%", "99%"]


@pytest.mark.parametrize("timed", [True, False])
def test_a_pickled_model_lists_and_scores_in_another_process_with_no_server(store, tmp_path, timed):
    dataset = store.load(
        "kept", cflp.generate.heavy_tailed(60, 200, 400, 900, repeats=3), time=None if timed else "none"
    )
    models = [dataset.fit(pairs=kind) for kind in ("core", "fringe", "fading")[: 2 + timed]]
    if not timed:
        models += [dataset.fit(name) for name, score in registered().items() if "core" in score.pairs]
        models.append(dataset.fit("jaccard", pnr=True, d=5))
    (tmp_path / "models").write_bytes(pickle.dumps([(model, model.predict(per_node=2).rows) for model in models]))
    program = """
import pathlib, pickle, pytest
for model, rows in pickle.loads(pathlib.Path("models").read_bytes()):
    assert model.predict(per_node=2).rows.equals(rows)
    assert model.score(rows.head(3))["score"].tolist() == pytest.approx(rows["score"].head(3).tolist())
with pytest.raises(ValueError, match="no database"):
    model.predict(write=True)
assert not pathlib.Path("home").exists()
"""
    elsewhere = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J")}
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=elsewhere | {"CFLP_HOME": "home"}, check=True)
