"""A pseudonymised dataset is the same network, names nobody, and always has its table."""

import sys

import pandas as pd
import pytest
from reading import attributes, links, load

import cflp_graph as cflp
from cflp_graph.data.rules import Rules
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.deriving import pseudonymised
from cflp_graph.store import changes

IDS = [f"=secret{number:02}" for number in range(30)]
CALLS = pd.DataFrame(
    [(IDS[row % 30], IDS[row * row // 7 % 29], row) for row in range(120)], columns=["from", "to", "time"]
)
STAFF = pd.DataFrame({"id": [*IDS, "secret-unlinked"], "team": range(31), "name": "secret"})


def test_the_table_translates_back_to_the_same_network():
    network = load(CALLS, CoreRule(top=9), STAFF, where=["time>3"])
    shared, table = pseudonymised(network, ["TEAM"])
    real = dict(table.to_numpy())
    assert sorted((*sorted([real[a], real[b]]), time) for a, b, time in links(shared)) == sorted(links(network))
    assert shared.roles.tolist() == network.roles[network.ids.get_indexer(table["id"])].tolist()
    assert {real[id]: row for id, row in attributes(shared).items()} == {id: {"team": IDS.index(id)} for id in IDS}
    assert (shared.rules, shared.cutoff) == (Rules(part_of_top=True), network.cutoff)


def test_neither_pseudonyms_nor_their_order_repeat():
    one, other = (pseudonymised(load(CALLS), [])[1] for _ in range(2))
    assert set(one["pseudonym"]).isdisjoint(other["pseudonym"])
    assert IDS != one["id"].tolist() != other["id"].tolist()


@pytest.fixture
def real(store):
    return store.load("real", CALLS, nodes=STAFF, core_match="secret[01]", all_recorded=True)


def test_nothing_stored_names_anyone_even_after_a_replace(store, real, cli, tmp_path):
    real.predict(5, score="cn", check=False, write=True)
    counts = real.network().counts()
    table = tmp_path / "key.csv"
    cli("derive", "real", "real", "--pseudonymise", table, "--keep", "team", "--replace")
    stored = store.query("MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN properties(n), properties(r)")
    assert "secret" not in stored.to_csv()
    assert store.runs("real").empty
    assert real.network().counts() == counts
    assert sorted(pd.read_csv(table)["id"]) == [f"'{id}" for id in IDS]
    assert sys.platform == "win32" or table.stat().st_mode & 0o777 == 0o600


def test_refusals_leave_no_dataset_and_no_new_file(store, real, tmp_path):
    folder = tmp_path / "keys"
    folder.mkdir()
    (folder / "old.csv").write_text("mine")
    for options, message in [
        ({"pseudonymise": folder / "old.csv", "replace": True}, "already exists"),
        ({"pseudonymise": folder / "absent" / "key.csv"}, "Cannot write"),
        ({"pseudonymise": folder / "key.csv", "keep": "tema"}, "team"),
        ({"pseudonymise": folder / "key.csv", "parts": 2}, "first"),
        ({"keep": "team", "core_top": 5}, "no effect"),
    ]:
        with pytest.raises(cflp.InputError, match=message):
            store.derive("real", "shared", **options)
    assert "shared" not in store
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"old.csv": "mine"}


@pytest.mark.parametrize("committed", [False, True])
def test_after_a_failure_the_table_is_there_if_the_dataset_is(store, real, tmp_path, monkeypatch, committed):
    save = changes.save

    def failing(*arguments, **options):
        if committed:
            save(*arguments, **options)
        raise cflp.CflpError("The connection was lost.")

    monkeypatch.setattr(changes, "save", failing)
    with pytest.raises(cflp.CflpError, match="lost"):
        store.derive("real", "shared", pseudonymise=tmp_path / "key.csv", core_top=5)
    assert ("shared" in store) == (tmp_path / "key.csv").exists() == committed
