"""The demo's story is there to be found."""

import re

import pytest

import cflp_graph as cflp
from cflp_graph.api.demo import _rehearsal, store_demo


def test_the_rehearsal_of_a_first_start_runs_to_its_end():
    *_, fading = _rehearsal()
    assert set(fading.ranks) == {1}


def test_the_demo_has_its_story(store):
    demo = store_demo(store)
    assert demo.network().fingerprint() == cflp.generate.demo().fingerprint()
    before, after = (
        store.query(
            "group-contacts", {"dataset": demo.name, "since": f"{year}-10-01", "at": f"{year + 1}-01-01"}
        ).set_index(["source", "target"])["contacts"]
        for year in (2022, 2023)
    )
    change = after.sub(before, fill_value=0).sort_values()
    assert set(change.index[:2]) == {("Sales", "harbour-freight.example"), ("Finance", "Finance")}
    assert set(change.index[-2:]) == {("Consulting", "juniper-foods.example"), ("Engineering", "Support")}
    assert demo.health().to_frame()["finding"].tolist() == ["went quiet"]


def test_the_first_screen_expected_what_predict_would_have_though_the_record_grew(store, tmp_path):
    demo = store_demo(store)
    page = demo.report(tmp_path / "demo.html").read_text()
    shown = re.search(r"New ties with outsiders: \d+ of 100 formed, where it expected (\d+)", page)
    then = demo.predict(100, pairs="fringe", horizon="180d", as_of="2023-07-03 23:50:17", check=False)
    assert int(shown[1]) == pytest.approx(then.to_frame()["probability"].sum(), rel=0.15)
