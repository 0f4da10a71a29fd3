"""What a release stored opens whole. tools/write_released_data.py wrote the files, and they never change."""

import json
import tarfile
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

import cflp_graph as cflp
from cflp_graph.io.categories import REASON

RELEASES = {
    file.parent: json.loads(file.read_text(encoding="utf-8"))
    for file in sorted((Path(__file__).parents[1] / "released").glob("*/expected.json"))
}
DATASETS = [
    pytest.param(folder, name, id=f"{folder.name}-{name}")
    for folder in RELEASES
    for name in RELEASES[folder]["datasets"]
]


def assert_rows(frame, expected):
    """Columns may be added, but every value of the release stays."""
    assert len(frame) == len(expected)
    for row, wanted in zip(frame.to_dict("records"), expected, strict=True):
        for column, value in wanted.items():
            if value is None:
                assert pd.isna(row.get(column)), column
            elif isinstance(row[column], datetime):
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


ADDED_ON_LOADING = {"category", REASON, "domain"}


def attributes_of(network, expected, added):
    return network.attributes.drop(columns=list(set(added).difference(expected["attributes"]))).map(str).to_dict("list")


def assert_dataset(dataset, expected, added=()):
    network = dataset.network()
    assert_links(network, expected)
    assert network.links.ways is None
    assert network.links.sizes.tolist() == expected["sizes"]
    assert (network.links.times.tolist() if network.timed else None) == expected["times"]
    assert attributes_of(network, expected, added) == expected["attributes"]
    assert (network.dates, network.cutoff) == (expected["dates"], expected["cutoff"])
    assert json.loads(network.rules.dumps()) == expected["rules"]
    assert_rows(dataset.info().to_frame(), [expected["info"] | {"name": dataset.name}])


def assert_whole_and_append(written):
    with cflp.connect() as store:
        assert sorted(store) == sorted(written["datasets"])
        for name, expected in written["datasets"].items():
            assert_dataset(store[name], expected)
        assert_rows(store.runs(), written["runs"])
        for name, query in written["queries"].items():
            assert_rows(store.query(query), written[name])
        curves = "MATCH (r:CflpRun {kind: 'sweep'}) RETURN r.curve_d AS curve_d, r.curve_accuracy AS curve_accuracy"
        sweeps = [row["run"] for row in written["run_properties"] if row["run"]["kind"] == "sweep"]
        assert_rows(
            store.query(curves + " ORDER BY r.score"),
            [{"curve_d": run["curve_d"], "curve_accuracy": run["curve_accuracy"]} for run in sweeps],
        )

        predictions = {row["run"] for row in written["runs"] if row["kind"] == "predict"}
        assert {each.run for name in store for each in store[name].check().runs} == predictions

        # The stored rules make the newcomer core, and leave the spam out.
        rows = {"sender": "m0@inside.example", "recipient": ["new@inside.example", "spammer"], "kind": ["mail", "spam"]}
        grown = store.load("dated", pd.DataFrame(rows).assign(time=pd.Timestamp("2025-01-01")), append=True).info()
        before = written["datasets"]["dated"]["info"]
        assert (grown.core, grown.fringe) == (before["core"] + 1, before["fringe"])
        assert grown.contacts == before["contacts"] + 1
        network = store["dated"].network()
        sender, recipient, _, is_known = network.links.sent()
        assert list(network.ids[[*sender[is_known], *recipient[is_known]]]) == [
            "m0@inside.example",
            "new@inside.example",
        ]
        formats = store.query("MATCH (d:CflpDataset) WHERE d.format > 1 RETURN d.name AS name")
        assert formats["name"].tolist() == ["dated"]


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_a_released_database_and_dump_open_whole(folder, fresh_server, cli):
    with tarfile.open(folder / "database.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # absent before Python 3.11.4
        archive.extractall(fresh_server.home)
    assert_whole_and_append(RELEASES[folder])
    cli("db", "restore", folder / "backup.dump", "--yes")
    assert_whole_and_append(RELEASES[folder])


@pytest.mark.parametrize("ending", ["csv", "parquet"])
@pytest.mark.parametrize(("folder", "name"), DATASETS)
def test_a_released_table_loads_as_the_same_dataset(folder, name, ending, store):
    loaded = store.load("released", folder / f"{name}.{ending}", nodes=folder / f"{name}.nodes.{ending}")
    assert_dataset(loaded, RELEASES[folder]["datasets"][name], ADDED_ON_LOADING)


@pytest.mark.parametrize(("folder", "name"), DATASETS)
def test_a_released_graphml_file_loads_with_its_links_and_attributes(folder, name, store):
    network, expected = store.load("released", folder / f"{name}.graphml").network(), RELEASES[folder]["datasets"][name]
    # The unlinked rows, whose ids sort last, do not come back from this format.
    linked = len([node for node in expected["ids"] if not node.startswith("unlinked")])
    assert_links(network, expected | {"ids": expected["ids"][:linked], "roles": expected["roles"][:linked]})
    attributes = {name: values[:linked] for name, values in expected["attributes"].items()}
    assert attributes_of(network, expected, ADDED_ON_LOADING) == attributes
    if expected["times"]:
        firsts = [expected["times"][sum(expected["sizes"][:link])] for link in range(len(expected["sizes"]))]
        assert network.links.times.tolist() == firsts
