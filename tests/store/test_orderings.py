"""A built-in ordering is one file in cypher/orderings/."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from cflp_graph import InputError
from cflp_graph.store import orderings
from cflp_graph.store.fringe import places_as_of
from cflp_graph.store.records import existing_record
from cflp_graph.store.snapshots import SnapshotReader

LAST_ID_FIRST = """// The last id first.
MATCH (f:Fringe {dataset: $dataset}) WHERE f.id <> 'y' RETURN f.id AS id ORDER BY id DESC
"""
LAST_GROUP_FIRST = """// The last name first.
MATCH (f:Fringe {dataset: $dataset}) WITH DISTINCT f[$by] AS name ORDER BY name DESC RETURN collect(name)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    copy = shutil.copytree(orderings.FOLDER, tmp_path / "orderings")
    monkeypatch.setattr(orderings, "FOLDER", copy)
    return copy


@pytest.fixture
def star(store):
    links = [("a", "b"), ("a", "w"), ("b", "w"), ("a", "x"), ("a", "y"), ("a", "z")]
    nodes = pd.DataFrame({"id": ["w", "x", "y", "z"], "side": ["east", "west", "north", "east"]})
    return store.load("star", links, nodes=nodes, core=["a", "b"])


def test_each_ordering_says_what_it_orders():
    found = orderings.built_in()
    assert found["most-connected"].orders_nodes
    assert found["most-connected"].group_query
    assert found["random"].group_query
    assert found["random"].shuffled
    assert not found["proximity"].orders_nodes
    assert all(ordering.description.endswith(".") for ordering in found.values())


def test_listing_them_imports_nothing_heavy():
    program = "import sys, cflp_graph.store.orderings as o; o.built_in(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pandas", "neo4j"} & set(loaded)


def test_one_file_adds_an_ordering_of_nodes(folder, star):
    (folder / "last_first.cypher").write_text(LAST_ID_FIRST)
    assert orderings.built_in()["last-first"].description == "The last id first."
    assert list(star.prefix(2, order="last-first").nodes) == ["a", "b", "z", "x"]
    assert list(star.prefix(order="last-first").nodes)[-1] == "y"  # left out, so last
    with pytest.raises(InputError, match="sorts single nodes"):
        star.prefix(order="last-first", by="side")


def test_one_file_adds_an_ordering_of_groups(folder, star):
    (folder / "groups_last_first.cypher").write_text(LAST_GROUP_FIRST)
    assert list(star.prefix(2, order="last-first", by="side").nodes) == ["a", "b", "x", "y"]
    with pytest.raises(InputError, match="sorts groups"):
        star.prefix(order="last-first")


@pytest.mark.parametrize("contacts", [False, True])
def test_an_earlier_fringe_is_the_same_from_memory_as_from_cypher(store, contacts):
    rng = np.random.default_rng(0)
    letters = ["a", "B", "é", "_", "中", "\uff41", "\U0001f600"]  # UTF-16 puts the last two the other way round
    outsiders = ["x" + "".join(rng.choice(letters, rng.integers(1, 4))) for _ in range(150)]
    members = [f"m{number}" for number in range(8)]
    links = pd.DataFrame(
        {
            "source": rng.choice(members, 400),
            "target": rng.choice(members + outsiders, 400),
            "time": rng.integers(20, size=400),
        }
    )
    store.load("mixed", links, core=members)
    reader = SnapshotReader(store._database, existing_record(store._database, "mixed"), contacts=contacts)
    everyone = reader.fringe(None, None).nodes
    whole = reader.with_fringe(everyone, None)
    for cutoff in (0, 1, 5, 12.5, 20):
        assert list(everyone.ids[places_as_of(whole, cutoff)]) == list(reader.fringe(cutoff, None).nodes.ids)
