"""`cflp check`, and the saved queries that read stored lists."""

import io
import json
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cflp_graph as cflp
from cflp_graph.store.erasing import erase, forget_the_absent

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


def organisation():
    """With a department and a manager for all but one member, and a firm for each outsider."""
    members = [f"m{number}" for number in range(25)]
    nodes = pd.DataFrame({"id": members[1:], "dept": ["Sales", "Legal", "IT"] * 8, "boss": ["m1", "m2"] * 12})
    outsiders = pd.DataFrame({"id": [f"o{number}" for number in range(30)], "firm": ["Acme", "Bolt"] * 15})
    return pd.concat([nodes, outsiders], ignore_index=True)


def test_contacts_of_ties_and_groups_are_set_beside_the_expected(store, cli, tmp_path):
    rows, nodes = year(), organisation()
    mail = store.load("year", days(rows, -10, 120), core_match="^m", nodes=nodes)
    options = {"horizon": "40d", "score": "ra", "check": False, "write": True}
    ties = mail.predict(15, pairs="existing", **options).to_frame()
    grouped = {kind: mail.predict(pairs=kind, group="dept,firm", only="boss=m1", **options) for kind in KINDS}
    links = store.query("MATCH ({dataset: 'year'})-[p:PREDICTED]->() RETURN p.usual, p.expected ORDER BY p.rank")
    assert links.to_numpy().tolist() == ties[["usual", "expected"]].to_numpy().tolist()
    assert store.runs("year")["group"].tolist()[1:] == ["dept,firm"] * 4 and "dept,firm" in cli("runs", "year").stdout

    everyone = [id for id in nodes["id"] if id != "m3"]
    mass_mail = pd.DataFrame({"source": "m3", "target": everyone, "time": FIRST_DAY + pd.Timedelta(days=159.5)})
    store.load("year", pd.concat([days(rows, 120, 200), mass_mail]), append=True)
    assert "mass mail" in set(mail.health().to_frame()["finding"])
    result = mail.check()
    totals, window = result.to_frame(), days(rows, 120, 160)

    def pairs(frame, names=None):
        ends = frame[["source", "target"]] if names is None else frame[["source", "target"]].map(names.get).dropna()
        return pd.Series(map(frozenset, ends.to_numpy()), ends.index, dtype=object)

    contacts = [int((pairs(window) == pair).sum()) for pair in pairs(ties)]
    assert result.runs[0].rows()["contacts"].tolist() == contacts and totals["contacts"][0] == sum(contacts)
    assert totals["expected_contacts"][0] == pytest.approx(ties["expected"].sum())

    chosen = nodes.query("boss != 'm2'").set_index("id")
    names = chosen["dept"].fillna(chosen["firm"]).to_dict()
    new = days(rows[~pairs(rows).duplicated()], 120, 160)
    is_core = new["target"].str.startswith("m")
    for run, (kind, forecast) in zip(result.runs[1:], grouped.items(), strict=True):
        counted = pairs({"core": new[is_core], "fringe": new[~is_core]}.get(kind, window), names)
        real = pd.Series([(counted == pair).sum() for pair in pairs(forecast.rows)])
        held = real.between(forecast.rows["low"], forecast.rows["high"])
        assert run.rows()["contacts"].tolist() == real.tolist() and real.sum() == run.outcome.contacts > 0
        assert run.rows()["hit"].tolist() == held.tolist() and run.outcome.ranges_held == held.sum()
        assert run.group == ("dept", "firm") and "ranges held" in repr(mail.check(run.run))

    first = totals["run"][0]
    listed = pd.read_csv(io.StringIO(cli("check", "year", "--run", first, "--rows", "--format", "csv").stdout))
    assert listed["contacts"].tolist() == contacts and listed["hit"].sum() == totals["hits"][0]
    assert ties["source"][0] in cli("check", "year", "--run", first).stdout
    assert mail.check(as_of="2024-05-15").rows().query("low >= 0")["hit"].isna().all()
    assert "before --as-of" in cli("check", "year", "--as-of", "2024-03-01").stdout

    asked = ("predict", "year", "--pairs", "fading", "--horizon", "40d", "--score", "ra", "--no-check")
    cli(*asked, "--group", "dept,firm", "--plot", tmp_path / "groups.png")
    assert (tmp_path / "groups.png").read_bytes().startswith(b"\x89PNG")
    assert "without --group" in cli(*asked, "--plot", tmp_path / "none.png", status=2).stderr
    assert "--group lists groups" in cli(*asked, "--group", "dept", "--write-back", status=2).stderr
    forecast = grouped["fading"]
    recorded, expected = forecast.plot().axes[0].lines
    assert recorded.get_ydata().tolist() == forecast.past.iloc[0].tolist()
    assert list(expected.get_ydata()) == [forecast.rows["expected"][0]]


@pytest.mark.parametrize("kind", KINDS)
def test_a_scope_has_its_own_list_and_its_own_chance(store, kind):
    rows = year()
    mail = store.load("year", days(rows, -10, 120), core_match="^m", nodes=organisation())
    options = {"pairs": kind, "horizon": "40d", "score": "ra", "check": False, "write": True}
    mail.predict(2, for_="dept=Sales", **options)
    mail.predict(3, **options)
    mail.predict(1000, for_="dept=IT", only="boss=m1", **options)
    mail.predict(1000, for_="Dept = sales", **options)
    store.load("year", rows, core_match="^m", nodes=organisation(), replace=True)
    saved = store.runs("year")
    assert saved["links_now"].tolist() == [0, *saved["rows_kept"][1:]]
    checked = mail.check().to_frame()[2:]
    assert checked["scope"].tolist() == ["dept=it", "dept=sales"]
    assert checked["precision"].tolist() == pytest.approx(checked["chance_precision"].tolist())


def test_erasing_reaches_groups_and_scopes_that_are_named_after_someone(store):
    mail = store.load("year", days(year(), -10, 120), core_match="^m", nodes=organisation())
    options = {"pairs": "existing", "horizon": "40d", "score": "ra", "check": False, "write": True}
    mail.predict(for_="boss=m2", **options)
    mail.predict(for_="m2", group="dept", **options)
    by_boss = mail.predict(group="boss,firm", **options).to_frame()
    forget_the_absent(store._database)
    assert store.runs("year")["rows_kept"].iloc[-1] == len(by_boss)
    erase(store._database, "year", "m2")
    (run,) = mail.check().runs
    assert run.rows()["rank"].tolist() == by_boss.query("source != 'm2' and target != 'm2'")["rank"].tolist()
    assert store.query("MATCH ({dataset: 'year'})-[p:PREDICTED]->() RETURN p").empty
    assert "m2" not in store.query("MATCH (:CflpDataset {name: 'year'})-->(n) RETURN properties(n)").to_csv()


def test_a_scopes_list_is_written_back_beside_the_overall_one(store):
    rows = days(year(), 0, 120).astype({"time": str}).replace(" ", "T", regex=True).to_dict("records")
    create = """UNWIND $rows AS row MERGE (a:Scoped {id: row.source}) MERGE (b:Scoped {id: row.target})
    SET a.side = size(a.id) CREATE (a)-[:WROTE {at: datetime(row.time)}]->(b)"""
    store.query(create, {"rows": rows}, write=True)
    try:
        mail = store.load("year", cypher="MATCH (a:Scoped)-[r:WROTE]->(b) RETURN a, r, b", key="id", core_match="^m")
        options = {"pairs": "existing", "horizon": "40d", "score": "ra", "check": False, "write_back": True}
        overall = mail.predict(3, **options).rows
        mail.predict(4, for_="side=2", **options)
        scoped = mail.predict(2, for_="side=2", **options).rows
        written = store.query(
            "MATCH (:Scoped)-[p:PREDICTED]->() RETURN p.expected AS expected ORDER BY p.scope, p.rank"
        )
        assert written["expected"].tolist() == [*scoped["expected"], *overall["expected"]]
    finally:
        store.query("MATCH (n:Scoped) DETACH DELETE n", write=True)
