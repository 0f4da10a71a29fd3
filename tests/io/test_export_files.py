"""Exports load back as they were, and no text in them is a formula."""

import csv
import datetime
import io
import tempfile
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from reading import attributes, links, load

from cflp_graph.data.links import Links
from cflp_graph.data.network import Network, Role, text_index
from cflp_graph.errors import InputError
from cflp_graph.io.categories import categorised
from cflp_graph.io.export import Export
from cflp_graph.io.tables.cells import csv_text

AWKWARD = [
    *["source", "target", "id", "time", "\\N", "NA", "007", "7", "7.0", "-1", "1e3", "1,5", "True", "[1]"],
    *["=1+1", "+4420", "@a", "#a", "%a", "'", "''", "'=a", "'7", " ", " a", "a ", "a\r\nb", "\n", '"', "a;b"],
    *["A@x.org", "a@x.org", "'a@x.org'", "a@x, b@x", "Zoe\u0308", "Zoë", "\ufeffa", "Infinity", "2024-01-31"],
]
PIECES = st.sampled_from(AWKWARD) | st.characters(codec="utf-8", exclude_characters="\0")
TEXT, WORDS = (st.lists(PIECES, min_size=fewest, max_size=3).map("".join) for fewest in (0, 1))
INTEGERS, FLOATS = st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False)
KINDS = [
    TEXT,
    INTEGERS,
    FLOATS,
    st.booleans(),
    st.dates(),
    st.datetimes(),
    st.datetimes(timezones=st.just(datetime.UTC)),
]
KINDS += [st.lists(kind, max_size=2) for kind in (TEXT, INTEGERS, FLOATS, st.dates())]
TIMES = [
    (None, False),
    (st.integers(-(2**62), 2**62), False),
    (st.floats(allow_nan=False, allow_infinity=False).map(lambda time: time + 0.0), False),
    (st.integers(-(10**9), 4 * 10**9), True),
    (st.integers(0, 2 * 10**15).map(lambda micros: micros / 10**6), True),
]


def network_of(ids, values=None, times=None, dates=False):
    """A path through the ids, whose first node is the core."""
    ends = np.arange(len(ids))
    roles = np.where(ends == 0, Role.CORE, Role.FRINGE).astype(np.int8)
    path = Links.from_contacts(ends[:-1], ends[1:], None if times is None else np.array(times))
    columns = {name: pd.Series(column, dtype=object) for name, column in (values or {}).items()}
    return Network(text_index(sorted(ids)), roles, path, pd.DataFrame(columns, dtype=object), dates)


@st.composite
def networks(draw):
    ids = draw(st.lists(WORDS, min_size=3, max_size=6, unique=True))

    def some(kind, count):
        return draw(st.lists(kind, min_size=count, max_size=count))

    names = draw(st.lists(WORDS, max_size=3, unique=True).filter(lambda names: "id" not in names))
    kinds = st.sampled_from([*KINDS, INTEGERS | FLOATS, st.one_of(KINDS)])
    values = {name: some(draw(kinds) | st.none(), len(ids)) for name in names}
    times, dates = draw(st.sampled_from(TIMES))
    network = network_of(ids, values, None if times is None else some(times, len(ids) - 1), dates)
    network.roles[-1] = draw(st.sampled_from(Role))
    network = replace(network, links=network.links.where(network.links.target < len(ids) - 1))
    if network.clock.has_calendar:  # a load refuses Unix times that stray outside the calendar
        assume((abs(network.clock.unix_seconds(network.links.times)) < 6e10).all())
    return network


def reloaded(network, file):
    written = Export(file, overwrite=False).write(network)
    return load(written[0], nodes=written[1])


def typed(network):
    """The attributes, such that 1, 1.0 and True differ."""
    return {id: {name: repr(value) for name, value in row.items()} for id, row in attributes(network).items()}


def formulas(text):
    """The cells that open as a formula does, other than negative numbers."""
    cells = [cell for row in csv.reader(io.StringIO(text, newline="")) for cell in row]
    opening = [cell for cell in cells if cell.startswith(tuple("\t\r")) or cell.lstrip(" ").startswith(tuple("=+-@"))]
    return [cell for cell in opening if cell[0] != "-" or not cell[1:2].isdigit() or set(cell) - set("0123456789.e+-")]


@pytest.mark.parametrize("ending", ["csv", "parquet"])
@settings(derandomize=True, max_examples=40, deadline=None)
@given(network=networks())
def test_any_network_loads_back(ending, network):
    with tempfile.TemporaryDirectory() as folder:
        again = reloaded(network, Path(folder, f"a.{ending}"))
        assert (again.fingerprint(), again.dates) == (categorised(network).fingerprint(), network.dates)
        for file in Path(folder).glob("*.csv"):
            assert formulas(file.read_bytes().decode()) == []


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_awkward_text_and_types_survive(tmp_path, ending):
    values = {"text": AWKWARD, "=n": [-1, 2], "x": [0.5], "ok": [True], "tags": [["a", "b;"], []], " ": [""]}
    network = replace(network_of(AWKWARD, values), cutoff=2.5)
    again = reloaded(network, tmp_path / f"a.{ending}")
    assert (links(again), again.cutoff) == (links(network), 2.5)
    assert typed(again) == typed(categorised(network))


@pytest.mark.parametrize("ids", [["source", "target"], ["1.0", "2"], ["#a", "#b"], ["id", "x"]])
def test_ids_that_look_like_part_of_the_file(tmp_path, ids):
    assert links(reloaded(network_of(ids), tmp_path / "a.csv")) == [tuple(ids)]


def test_a_unix_time_outside_the_calendar_is_refused():
    with pytest.raises(InputError, match="outside the calendar"):
        load([("a", "b", 1_600_000_000), ("b", "c", 1_600_000_001), ("c", "d", 1_600_000_002_000)], time=3)


def test_results_as_csv_hold_no_formula():
    frame = pd.DataFrame({"=a": ["+44", " =1", None], "n": [-1, 2, 3], "via": [["@x", "y"], [], {"k": 1}]})
    assert csv_text(frame).splitlines() == ["'=a,n,via", "'+44,-1,'@x; y", "' =1,2,", ',3,"{""k"": 1}"']


def test_graphml_has_roles_attributes_and_first_times(tmp_path):
    network = network_of(["a", "b"], {"size": [3]}, [60], dates=True)
    Export(tmp_path / "a.graphml", overwrite=False).write(network)
    assert nx.read_graphml(tmp_path / "a.graphml").nodes["a"] == {"cflp_role": "core", "size": 3}
    assert load(tmp_path / "a.graphml").fingerprint() == network.fingerprint()


def test_matrix_rows_follow_the_node_table(tmp_path):
    matrix, nodes = Export(tmp_path / "a.mtx", overwrite=False).write(network_of(["x", "y", "z"]))
    assert links(load(matrix)) == [("1", "2"), ("2", "3")]
    assert list(pd.read_csv(nodes)["id"]) == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("a.txt", {}, "must name a format"),
        ("missing/a.csv", {}, "Cannot write"),
        ("a.csv", {"x": ["\0"]}, "NUL"),
        ("a.graphml", {"x": ["\x01"]}, "control character"),
        ("a.parquet", {"cflp_role": ["x"]}, "Rename that attribute"),
    ],
)
def test_a_refused_export_leaves_nothing(tmp_path, name, values, cause):
    with pytest.raises(InputError, match=cause):
        Export(tmp_path / name, overwrite=False).write(network_of(["a", "b"], values))
    assert list(tmp_path.iterdir()) == []


def test_a_node_table_is_not_overwritten_unasked(tmp_path):
    (tmp_path / "a.nodes.csv").touch()
    with pytest.raises(InputError, match="overwrite=True"):
        Export(tmp_path / "a.csv", overwrite=False)
