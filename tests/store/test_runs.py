"""Stored predictions: lists replace only themselves, and a run keeps its rows."""

import json
import random
from itertools import count

import numpy as np
import pandas as pd
import pytest

import cflp_graph as cflp
from cflp_graph.store import predictions, runs
from cflp_graph.store.bolt import Database
from cflp_graph.store.predictions import Lists, read_rows
from cflp_graph.store.records import existing_record

RING = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e"), ("e", "f"), ("f", "a"), ("a", "x"), ("c", "x"), ("d", "y")]
CORE = list("abcdef")
LINKS = """
MATCH (a:Core|Fringe {dataset: 'kept'})-[p:PREDICTED]->(b)
RETURN p.run AS run, p.pairs AS pairs, coalesce(p.owner, '') AS owner, a.id AS source, b.id AS target
"""
# What format 1 first stored for a prediction: a run, and links only if it was the last.
EARLIER_RUN = """
MATCH (d:CflpDataset {name: 'kept'})
CREATE (d)-[:HAS_RUN]->(:CflpRun {dataset: 'kept', run: $run, kind: 'predict', created: datetime(), row: 0,
                                  parameters: $parameters, fingerprint: 'f', score: 'cn', predictions: 2})
WITH d UNWIND $rows AS row
MATCH (a:Core {dataset: 'kept', id: row[1]}), (b:Core {dataset: 'kept', id: row[2]})
CREATE (a)-[:PREDICTED {rank: row[0], score: 1.0, run: $run}]->(b)
"""


def load(store, without=""):
    rows = [pair for pair in RING if without not in pair]
    return store.load("kept", rows, core=[node for node in CORE if node != without], replace=True)


def links(store):
    return sorted(map(tuple, store.query(LINKS).to_numpy().tolist()))


def run_ids(store):
    return [run["run"] for run in predictions.prediction_runs(store._database, "kept")][::-1]


def own_rows(store, run):
    return store.query("predictions", {"dataset": "kept", "run": run})[["source", "target"]].to_numpy().tolist()


def save(store, lists, pairs):
    record = existing_record(store._database, "kept")
    rows = pd.DataFrame(pairs, columns=["source", "target"])
    rows = rows.assign(rank=np.arange(len(rows)) + 1, score=1.0, probability=np.nan)
    seen = store["kept"].network().fingerprint()
    runs.save(store._database, record, seen, "predict", {"seed": 0}, pd.DataFrame([{"score": "cn"}]), rows, lists)
    return run_ids(store)[-1]


def test_a_members_list_replaces_only_itself_and_every_run_keeps_its_rows(store):
    dataset = load(store)
    asked = [(3, None), (2, "a"), (2, "b"), (1, "a")]
    frames = [dataset.predict(top, for_=node, score="cn", check=False, write=True).to_frame() for top, node in asked]
    written = [frame[["source", "target"]].to_numpy().tolist() for frame in frames]
    before = links(store)
    assert store.runs("kept")["links_now"].tolist() == [3, 0, 2, 1]
    load(store)
    assert links(store) == before and store.runs("kept")["current"].all()
    store.load("kept", [tuple(written[-1][0])], append=True)
    assert store.query("predictions", {"dataset": "kept"})["linked_since"].tolist() == [True]
    load(store, without="a")
    assert links(store) == [link for link in before if "a" not in link[3:]]
    listed = store.runs("kept")
    assert listed["rows_kept"].tolist() == [3, 2, 2, 1] and listed["links_now"].sum() == len(links(store))
    assert [own_rows(store, run) for run in listed["run"]] == written
    store.drop("kept")
    assert store.query("MATCH (r:CflpRows) WHERE r.run IN $runs RETURN r", {"runs": listed["run"].tolist()}).empty


def test_the_links_are_the_latest_of_each_list(store, monkeypatch):
    for size in ("ROWS_IN_A_PAGE", "LINKS_IN_A_DELETE", "PAGES_IN_A_DELETE"):
        monkeypatch.setattr(predictions, size, 2)
    load(store)
    chance, latest = random.Random(1), {}
    for step in range(18):
        kind, whose = chance.choice(["core", "fringe"]), chance.choice(["", "a", "x", "everyone"])
        sources = [whose] if whose in ("a", "x") else ["a", "b", "x"]
        pairs = [(source, target) for source in sources for target in "cdy" if chance.random() < 0.6]
        run = save(store, Lists(kind, whose if whose in ("a", "x") else None, whose == "everyone"), pairs)
        for owner in sources if whose else [""]:
            latest[kind, owner] = [(run, kind, owner, *pair) for pair in pairs if owner in ("", pair[0])]
        if step % 6 == 5:
            load(store)
        assert links(store) == sorted(link for rows in latest.values() for link in rows)
        kept = read_rows(store._database, "kept", predictions.prediction_run(store._database, "kept", run))
        assert list(zip(kept["source"], kept["target"], strict=True)) == pairs


@pytest.mark.parametrize("change", ["replace", "write"])
def test_a_run_that_had_only_links_keeps_them(store, change):
    dataset = load(store)
    for run, member, rows in [("00000001", None, []), ("12345678", "A", [[1, "a", "c"], [2, "a", "e"]])]:
        store.query(EARLIER_RUN, {"run": run, "parameters": json.dumps({"for": member}), "rows": rows}, write=True)
    assert own_rows(store, None) == [["a", "c"], ["a", "e"]]
    assert store.runs("kept")["rows_kept"].tolist() == [0, 2]
    if change == "replace":
        load(store)
    else:
        dataset.predict(1, score="cn", check=False, write=True)
    assert [link[2:] for link in links(store) if link[0] == "12345678"] == [("a", "a", "c"), ("a", "a", "e")]
    save(store, Lists(owner="a"), [])
    assert store.runs("kept")["links_now"][1] == 0
    assert own_rows(store, 12345678) == [["a", "c"], ["a", "e"]]


@pytest.mark.parametrize("change", ["replace", "write"])
def test_a_change_stopped_after_any_transaction_loses_no_list(store, monkeypatch, change):
    load(store)
    save(store, Lists(owner="a"), [("a", "c")])
    save(store, Lists(), [("b", "d")])
    transact = Database._transact

    for writes in count(1):
        done, before, earlier = count(1), links(store), run_ids(store)

        def stopping(self, work, write, *patience, done=done, writes=writes):
            result = transact(self, work, write, *patience)
            if write and next(done) == writes:
                raise KeyboardInterrupt
            return result

        with monkeypatch.context() as patch:
            patch.setattr(Database, "_transact", stopping)
            try:
                load(store) if change == "replace" else save(store, Lists(), [("b", "e"), ("c", "y")])
                break
            except KeyboardInterrupt:
                pass
        cflp.connect().close()
        if (now := run_ids(store)) == earlier:
            assert links(store) == before
        else:
            new = [(now[-1], "core", "", "b", "e"), (now[-1], "core", "", "c", "y")]
            assert links(store) == sorted(new + [link for link in before if link[2] == "a"])
        assert len(store.query("MATCH (:CflpDataset {name: 'kept'})-[:HAS_ROWS]->(r) RETURN r.run")) == len(now)
    assert writes > 5


@pytest.mark.parametrize("change", ["drop", "replace"])
def test_nodes_with_odd_ids_or_two_roles_go_with_their_dataset(store, change):
    load(store)
    store.query(
        """CREATE (:Core:Odd {dataset: 'kept', id: 7}), (:Fringe:Odd {dataset: 'kept'}),
        (:Core:Fringe:Odd {dataset: 'kept', id: 'both'}), (:CflpUnlinked:Odd {dataset: 'kept', id: ''})""",
        write=True,
    )
    store.drop("kept") if change == "drop" else load(store)
    assert store.query("MATCH (n:Odd) RETURN n").empty


def test_old_runs_go_with_their_rows_and_links_and_nothing_else_does(store, cli):
    own = "MATCH (a:Kept)-[:KNOWS]->(b) RETURN a, b"
    store.query(
        "UNWIND $ring AS ids MERGE (a:Kept {id: ids[0]}) MERGE (b:Kept {id: ids[1]}) CREATE (a)-[:KNOWS]->(b)",
        {"ring": [list(pair) for pair in RING]},
        write=True,
    )
    try:
        kept, other = (store.load(name, cypher=own, key="id") for name in ("kept", "other"))
        old = [each.predict(2, score="cn", check=False, write_back=True).run for each in (kept, other)]
        store.query(
            "MATCH (r:CflpRun) WHERE r.run IN $old SET r.created = datetime('2020-05-31T23:59Z')",
            {"old": old},
            write=True,
        )
        new = kept.predict(2, for_="a", score="cn", check=False, write_back=True).run
        for refused in (["--runs-before", ""], ["--runs-before", "2021", "--node", "a"]):
            cli("drop", "kept", *refused, "--yes", status=2)
        assert "Deleted 0 runs" in cli("drop", "kept", "--runs-before", "2020-05-31", "--yes").stderr
        assert "Deleted 1 run" in cli("drop", "kept", "--runs-before", "2020-06-01", "--yes").stderr
        assert store.runs("kept")["run"].tolist() == [new] and kept.info().contacts == len(RING)
        for pattern, each in (("()-[x:PREDICTED]->()", 4), ("(x:CflpRows)", 1)):
            left = store.query(f"MATCH {pattern} WHERE x.run IN $runs RETURN x.run AS run", {"runs": [*old, new]})
            assert sorted(left["run"]) == sorted([old[1], new] * each)
    finally:
        store.query("MATCH (n:Kept) DETACH DELETE n", write=True)
