"""Packed files, workbooks, Parquet, graph files and Python objects."""

import bz2
import datetime
import gzip
import lzma
import zipfile

import networkx as nx
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from reading import attributes, links, load, saved
from scipy import sparse

from cflp_graph.errors import InputError

PATH = [("1", "2"), ("2", "3")]
TEXT = b"1 2\n2 3\n"
PAJEK = b"*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt.gz", gzip.compress(TEXT, mtime=0)),
        ("a.BZ2", bz2.compress(TEXT)),
        ("a.net.xz", lzma.compress(PAJEK)),
        ("a.net", '% note\n*Network n\n*Vertices 3\n1 "1"\n2 "2"\n3 "3"\n*Matrix\n0 1 0\n1 0 1\n0 1 0\n'),
        ("a.mtx", "%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 5\n3 2 7\n1 3 0\n"),
        (
            "a.gml",
            "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] "
            "edge [ source 1 target 2 ] edge [ source 1 target 2 ] edge [ source 2 target 3 value 4 ] ]",
        ),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_files(tmp_path, name, content):
    assert links(load(saved(tmp_path, content, name))) == PATH


def test_a_zip_holds_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, content in {"folder/": "", "__MACOSX/._a.net": "x", "folder/a.net": PAJEK}.items():
            archive.writestr(name, content)
    assert links(load(tmp_path / "a.zip")) == PATH
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("more.txt", TEXT)
    with pytest.raises(InputError, match=r"holds folder/a\.net, more\.txt"):
        load(tmp_path / "a.zip")


@pytest.mark.parametrize(
    "ending", ["gz", "bz2", "xz", "zip", "xlsx", "parquet", "graphml", "gml", "net", "mtx", "mbox"]
)
def test_a_broken_or_missing_file_is_refused_by_name(tmp_path, ending):
    with pytest.raises(InputError, match=f"a.{ending}"):
        load(tmp_path / f"a.{ending}")
    with pytest.raises(InputError, match=f"a.{ending}"):
        load(saved(tmp_path, "[1, 2]\n[2, 3]\n", f"a.{ending}"))


def test_workbook(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("calls")
    day, clock = datetime.date(1970, 1, 2), datetime.time(0, 1)
    rows = [["Calls"], [], ["Caller", "Callee", "Date", "Time"], [7, "007", day, clock], [7, None, day, clock]]
    for row in rows:
        sheet.append([None, *row])
    book.save(tmp_path / "a.xlsx")
    assert links(load(tmp_path / "a.xlsx")) == [("007", "7", 86_460)]
    assert "row 5 has no target" in caplog.text
    assert "the longest, 'calls'" in caplog.text


def test_parquet(tmp_path):
    frame = pd.DataFrame({"src": [2**60 + 1, None], "dst": [["a", "b"], ["c"]], "ts": [1, 2]}, dtype=object)
    frame.set_axis([5, 3]).to_parquet(tmp_path / "a.parquet")
    assert links(load(tmp_path / "a.parquet")) == [(str(2**60 + 1), "a", 1), (str(2**60 + 1), "b", 1)]


@pytest.mark.parametrize(
    "source",
    [
        [(1, 2), (2, 3)],
        pd.DataFrame({"a": [1, 2, 4], "b": [2, 3, None]}, index=[7, 7, 1]),
        pd.DataFrame({"source": [1, 2], "target": [2, 3]}, dtype="category"),
        pd.DataFrame({"source": [1, 2], "target": [2, 3]}).value_counts().to_frame(),
        pd.DataFrame({"source": [2], "target": [{1, 3}]}),
        pd.DataFrame({"source": [2], "target": pd.array([[1, 3]], pd.ArrowDtype(pa.list_(pa.int64())))}),
        nx.MultiDiGraph([(1, 2, {"source": "survey"}), (2, 1, {}), (2, 3, {"weight": 2e9})]),
        sparse.coo_array(([1, 1], ([1, 3], [2, 2])), shape=(4, 4)),
    ],
)
def test_objects(source):
    assert links(load(source)) == PATH


def test_a_graph_keeps_its_nodes_and_attributes(tmp_path):
    graph = nx.Graph([("A@x", " b", {"time": 3})])
    graph.add_node("alone", size=2, dataset="theirs")
    nx.write_graphml(graph, tmp_path / "a.graphml")
    for network in (load(graph), load(tmp_path / "a.graphml")):
        assert links(network) == [(" b", "A@x", 3)]
        colleague = {"domain": "x", "category": "colleague", "category_reason": "own domain"}
    assert attributes(network) == {"A@x": colleague, "alone": {"size": 2, "dataset_": "theirs"}}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (5, "Cannot load this int"),
        ([], "no rows"),
        (nx.Graph(), "no rows"),
        (nx.Graph([(1, "1")]), "same id as text"),
        (sparse.csr_array((2, 3)), "no rows"),
        ([("a", "b\0")], "NUL"),
        ([("a", "b"), 3], "pairs"),
    ],
)
def test_unusable_objects(source, cause):
    with pytest.raises(InputError, match=cause):
        load(source)


def test_a_parquet_folder_has_every_parts_columns_and_its_partitions_as_written(tmp_path):
    for source, columns in (("007", {"target": ["a"]}), ("7", {"target": ["b"], "cc": ["c"]})):
        (tmp_path / f"source={source}").mkdir()
        pd.DataFrame(columns).to_parquet(tmp_path / f"source={source}" / "part.parquet")
    assert links(load(tmp_path)) == [("007", "a"), ("7", "b"), ("7", "c")]


@pytest.mark.parametrize("inside", ["", "year=2024"])
@pytest.mark.parametrize(
    ("log", "title"), [("_delta_log/0.json", "Delta"), (".hoodie/x", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")]
)
def test_a_table_with_a_log_is_refused(tmp_path, log, title, inside):
    saved(tmp_path, "{}", log)
    (tmp_path / "year=2024").mkdir()
    pd.DataFrame({"source": ["a"], "target": ["b"]}).to_parquet(tmp_path / "year=2024" / "part.parquet")
    with pytest.raises(InputError, match=title):
        load(tmp_path / inside)
