"""`cflp check`, and the saved queries that read stored lists."""

import io
import json
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cflp_graph as cflp

FIRST_DAY = pd.Timestamp("2024-01-01", tz="UTC")
KINDS = ["core", "fringe", "existing", "fading"]


def year():
    rng = np.random.default_rng(0)
    others = [f"m{number}" for number in range(25)] + [f"o{number}" for number in range(30)]
    days = np.repeat(np.arange(-10, 200), 6)
    rows = pd.DataFrame({"source": rng.choice(others[:25], len(days)), "target": rng.choice(others, len(days))})
    return rows.assign(time=FIRST_DAY + pd.to_timedelta(days, "D")).query("source != target")


def days(rows, start, end):
    return rows[(rows["time"] - FIRST_DAY).dt.days.between(start, end - 1)]


def in_contact(listed, rows):
    pairs = set(map(frozenset, zip(rows["source"], rows["target"], strict=True)))
    return [frozenset(pair) in pairs for pair in zip(listed["source"], listed["target"], strict=True)]


def test_each_kind_is_followed_through_its_window(store, cli):
    rows = year()
    mail = store.load("year", days(rows, -10, 120), core_match="^m")
    assert "no stored prediction" in cli("check", "year").stdout
    options = {"horizon": "40d", "score": "ra", "check": False, "write": True}
    lists = [mail.predict(15, pairs=kind, **options).to_frame() for kind in KINDS]
    waiting = mail.check().to_frame()
    assert set(waiting["status"]) == {"waiting"} and waiting["precision"].isna().all()

    store.load("year", days(rows, 120, 140), append=True)
    half = mail.check().to_frame()
    so_far = [sum(in_contact(listed, days(rows, 120, 140))) for listed in lists]
    assert half["elapsed"].tolist() == pytest.approx([0.5] * 4)
    assert half["hits"].tolist() == [*so_far[:3], pd.NA] and half["silent"][3] == 15 - so_far[3]
    summary = cli("check", "year").stdout
    assert "None is a hit yet" in summary and "Expected is for the whole horizon" in summary

    store.load("year", rows, core_match="^m", replace=True)
    closed = pd.read_csv(io.StringIO(cli("check", "year", "--format", "csv").stdout), dtype={"run": str})
    met = [in_contact(listed, days(rows, 120, 160)) for listed in lists]
    assert " ".join(closed.columns[:9]) == "run made until elapsed listed expected hits precision chance_precision"
    assert closed["hits"].tolist() == [*map(sum, met[:3]), 15 - sum(met[3])]
    assert closed["expected"].tolist() == pytest.approx([listed["probability"].sum() for listed in lists])
    assert closed["chance_precision"].between(0, 1, inclusive="neither").all()
    saved = store.runs("year")
    assert saved["pairs"].tolist() == KINDS
    assert (
        {f"{until:%Y-%m-%d}" for until in saved["until"]} == {until[:10] for until in closed["until"]} == {"2024-06-08"}
    )

    for run, kind, listed, expected in zip(closed["run"], KINDS, lists, met, strict=True):
        answer = store.query("predictions", {"dataset": "year", "run": run})
        assert (answer["contacts_in_window"] > 0).tolist() == expected
        ever = in_contact(listed, rows) if kind in ("core", "fringe") else [None] * 15
        assert answer["linked_since"].tolist() == ever
    (one,) = json.loads(cli("check", "year", "--run", closed["run"][1], "--format", "json").stdout)
    assert (one["pairs"], one["hits"]) == ("fringe", closed["hits"][1])
    assert "no stored prediction 'nope'" in cli("check", "year", "--run", "nope", status=2).stderr


def test_a_nodes_lists_are_read_and_checked_on_their_own(store):
    rows = year()
    mail = store.load("year", days(rows, -10, 120), core_match="^m")
    options = {"horizon": "40d", "score": "ra", "check": False, "write": True}
    mail.predict(50, **options)
    own = {kind: mail.predict(500, for_="m1", pairs=kind, **options).to_frame() for kind in KINDS}
    answer = store.query("predictions-for", {"dataset": "year", "node": "m1"})
    assert answer.groupby("pairs")["target"].agg(list).to_dict() == {kind: list(own[kind]["target"]) for kind in own}
    answer = store.query("predictions-for", {"dataset": "year", "node": "m1", "pairs": "fringe"})
    assert answer["target"].tolist() == own["fringe"]["target"].tolist()

    # A list of all a node's candidates does just as well as chance.
    store.load("year", days(rows, 120, 200), append=True)
    checked = mail.check().to_frame()[1:]
    assert checked["precision"].tolist() == pytest.approx(checked["chance_precision"].tolist())


@pytest.mark.parametrize("kind", KINDS)
def test_chance_is_that_of_the_candidates_that_passed_the_filter(store, kind):
    rows = year()
    staff = pd.DataFrame({"id": [f"m{number}" for number in range(25)], "status": ["active", "gone"] * 12 + ["active"]})
    mail = store.load("year", days(rows, -10, 120), core_match="^m", nodes=staff)
    options = {"pairs": kind, "horizon": "40d", "score": "ra", "check": False, "write": True, "only": "status=active"}
    mail.predict(1000, **options)
    mail.predict(1000, for_="m1", **options)
    everyones = mail.predict(per_node=1000, **options).to_frame()
    answer = store.query("predictions-for", {"dataset": "year", "node": "m2"})
    assert answer["target"].tolist() == everyones.query("source == 'm2'")["target"].tolist()
    store.load("year", days(rows, 120, 200), append=True)
    checked = mail.check().to_frame()
    assert checked["precision"].tolist() == pytest.approx(checked["chance_precision"].tolist())


def test_a_released_run_is_checked_from_its_links(fresh_server):
    with tarfile.open(Path(__file__).parents[1] / "released" / "format-1" / "database.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # absent before Python 3.11.4
        archive.extractall(fresh_server.home)
    with cflp.connect() as store:
        name = store.runs().query("kind == 'predict'")["dataset"].iloc[-1]
        assert store[name].check().to_frame()["status"].iloc[-1] == "waiting"
        listed = store.query("predictions", {"dataset": name})
        new = listed[["source", "target"]][:2].assign(kind="mail", time=pd.Timestamp("2025-01-01"))
        store.load(name, new, append=True)
        result = store[name].check()
        row = result.to_frame().iloc[-1]
        assert (row["status"], row["listed"], row["hits"]) == ("undated", len(listed), 2)
        assert row[["until", "elapsed", "chance_precision"]].isna().all()
        assert "recorded no horizon" in repr(result)
