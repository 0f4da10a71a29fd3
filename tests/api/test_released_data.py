"""What a release stored opens whole. tools/write_released_data.py wrote the files, and they never change."""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import cflp_graph as cflp

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
EXPECTED = json.loads((RELEASED / "expected.json").read_text(encoding="utf-8"))


def assert_rows(frame, expected):
    """Columns may be added, but every value of the release stays."""
    assert len(frame) == len(expected)
    for row, wanted in zip(frame.to_dict("records"), expected, strict=True):
        for column, value in wanted.items():
            if value is None:
                assert pd.isna(row.get(column)), column
            elif column == "created":
                assert pd.Timestamp(row[column]).value // 10**6 == value
            elif isinstance(value, str | bool):
                assert row[column] == value, column
            else:
                assert row[column] == pytest.approx(value, rel=1e-12, abs=1e-14), column


def assert_links(network, expected):
    assert list(network.ids) == expected["ids"]
    assert network.roles.tolist() == expected["roles"]
    assert network.links.source.tolist() == expected["source"]
    assert network.links.target.tolist() == expected["target"]


def assert_dataset(dataset, expected):
    network = dataset.network()
    assert_links(network, expected)
    assert network.links.sizes.tolist() == expected["sizes"]
    assert (network.links.times.tolist() if network.timed else None) == expected["times"]
    assert network.attributes.map(str).to_dict("list") == expected["attributes"]
    assert (network.dates, network.cutoff) == (expected["dates"], expected["cutoff"])
    assert json.loads(network.rules.dumps()) == expected["rules"]
    assert_rows(dataset.info().to_frame(), [expected["info"] | {"name": dataset.name}])


def assert_whole_and_append():
    with cflp.connect() as store:
        assert sorted(store) == sorted(EXPECTED["datasets"])
        for name, expected in EXPECTED["datasets"].items():
            assert_dataset(store[name], expected)
        assert_rows(store.runs(), EXPECTED["runs"])
        for name, query in EXPECTED["queries"].items():
            assert_rows(store.query(query), EXPECTED[name])
        curves = "MATCH (r:CflpRun {kind: 'sweep'}) RETURN r.curve_d AS curve_d, r.curve_accuracy AS curve_accuracy"
        sweeps = [row["run"] for row in EXPECTED["run_properties"] if row["run"]["kind"] == "sweep"]
        assert_rows(
            store.query(curves + " ORDER BY r.score"),
            [{"curve_d": run["curve_d"], "curve_accuracy": run["curve_accuracy"]} for run in sweeps],
        )

        # The stored rules make the newcomer core, and leave the spam out.
        rows = {"source": "m0@inside.example", "target": ["new@inside.example", "spammer"], "kind": ["mail", "spam"]}
        grown = store.load("dated", pd.DataFrame(rows).assign(time=pd.Timestamp("2025-01-01")), append=True).info()
        before = EXPECTED["datasets"]["dated"]["info"]
        assert (grown.core, grown.fringe) == (before["core"] + 1, before["fringe"])
        assert grown.contacts == before["contacts"] + 1


def test_a_released_database_and_dump_open_whole(fresh_server, cli):
    with tarfile.open(RELEASED / "database.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # absent before Python 3.11.4
        archive.extractall(fresh_server.home)
    assert_whole_and_append()
    cli("db", "restore", RELEASED / "backup.dump", "--yes")
    assert_whole_and_append()


@pytest.mark.parametrize("ending", ["csv", "parquet"])
@pytest.mark.parametrize("name", EXPECTED["datasets"])
def test_a_released_table_loads_as_the_same_dataset(name, ending, store):
    loaded = store.load("released", RELEASED / f"{name}.{ending}", nodes=RELEASED / f"{name}.nodes.{ending}")
    assert_dataset(loaded, EXPECTED["datasets"][name])


@pytest.mark.parametrize("name", EXPECTED["datasets"])
def test_a_released_graphml_file_loads_with_its_links_and_attributes(name, store):
    network, expected = store.load("released", RELEASED / f"{name}.graphml").network(), EXPECTED["datasets"][name]
    # The unlinked rows, whose ids sort last, do not come back from this format.
    linked = len([node for node in expected["ids"] if not node.startswith("unlinked")])
    assert_links(network, expected | {"ids": expected["ids"][:linked], "roles": expected["roles"][:linked]})
    attributes = {name: values[:linked] for name, values in expected["attributes"].items()}
    assert network.attributes.map(str).to_dict("list") == attributes
    if expected["times"]:
        firsts = [expected["times"][sum(expected["sizes"][:link])] for link in range(len(expected["sizes"]))]
        assert network.links.times.tolist() == firsts
