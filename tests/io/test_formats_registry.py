"""A format is one file, and serves for links, node tables and core lists."""

import gzip
import sys

import networkx as nx
import pytest
from reading import attributes, links, load, saved

from cflp_graph.data.network import Role
from cflp_graph.errors import InputError
from cflp_graph.io import formats
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.formats.reader import registered

NEW_FORMAT = """
import json

import pandas as pd

from ..tables.files import read_text
from ..tables.table import Table, Tables
from .reader import Reader


def read(path, expected):
    return Tables(Table.of_frame(pd.DataFrame(json.loads(read_text(path))), path.name))


def recognises(path):
    return path.is_file() and path.read_bytes().startswith(b'[{"')


READER = Reader(title="Rows", endings=(".rows",), recognises=recognises, read=read)
"""
RECORDS = '[{"from": "a", "to": "b"}, {"from": "b", "to": "c"}]'


@pytest.fixture
def new_format(tmp_path, monkeypatch):
    file = saved(tmp_path / "formats", NEW_FORMAT, "records.py")
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(file.parent)])
    registered.cache_clear()
    yield
    registered.cache_clear()
    sys.modules.pop(f"{formats.__name__}.records", None)


@pytest.mark.parametrize(
    ("name", "content"), [("a.rows.gz", gzip.compress(RECORDS.encode())), ("a", RECORDS)], ids=["ending", "content"]
)
def test_one_new_file_reads_links_nodes_and_the_core(new_format, tmp_path, name, content):
    assert ("Rows", (".rows",)) in [(reader.title, reader.endings) for reader in registered()]
    nodes = saved(tmp_path, '[{"id": "a", "team": "red"}]', "nodes.rows")
    core = saved(tmp_path, '["a", "b"]', "core.rows")
    network = load(saved(tmp_path, content, name), CoreRule(core), nodes)
    assert links(network) == [("a", "b"), ("b", "c")]
    assert attributes(network) == {"a": {"team": "red"}}
    assert list(network.ids[network.roles == Role.CORE]) == ["a", "b"]


def test_what_a_new_reader_raises_is_a_fault_of_the_file(new_format, tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .* as Rows"):
        load(saved(tmp_path, "[1,", "a.rows"))


def test_no_ending_has_two_readers():
    endings = [ending for reader in registered() for ending in reader.endings]
    assert len(endings) == len(set(endings))


def test_a_graph_file_serves_as_a_node_table_and_a_folder_does_not(tmp_path):
    graph = nx.Graph()
    graph.add_node("a", team="red")
    nx.write_graphml(graph, tmp_path / "nodes.graphml")
    assert attributes(load([("a", "b")], nodes=tmp_path / "nodes.graphml")) == {"a": {"team": "red"}}
    with pytest.raises(InputError, match="not a table of nodes"):
        load([("a", "b")], nodes=tmp_path)
