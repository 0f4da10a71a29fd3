"""Tables as organisations have them: matrices, adjacency lists, JSON, call records and mail exports."""

import zipfile
from decimal import Decimal

import pandas as pd
import pytest
from reading import attributes, links, load, saved

from cflp_graph.errors import InputError

STAR = {("ada", "bo"), ("ada", "cy")}
NUMBERED_STAR = {("1", "2"), ("1", "3")}
MARCH_4 = 1_709_510_400


def pairs(network):
    return {link[:2] for link in links(network)}


@pytest.mark.parametrize(
    ("text", "layout", "expected"),
    [
        (",ada,bo,cy\nada,0,1,1\nbo,1,0,0\ncy,1,0,0\n", None, STAR),
        ("Who knows whom\n\nname;cy;bo;ada\nada;0,5;x;\nbo;;;\ncy;;;\n", None, STAR),
        ('"ada" "bo" "cy"\n"ada" 0 1 1\n"bo" 1 0 0\n"cy" 1 0 0\n', None, STAR),
        (",ADA,BO,CY,Total\nada,0,1,1,2\nbo,1,0,0,1\ncy,1,0,0,1\nTotal,2,1,1,4\n", None, STAR),
        ("Staff,,Guests,\n,ada,bo,cy\nada,0,1,1\nbo,1,0,0\ncy,1,0,0\n", None, STAR),
        (",1,2,3\n1,0,1,1\n2,1,0,0\n3,1,0,0\n", None, NUMBERED_STAR),
        (",ada,bo,cy\nada,0,1,1\nbo,1,0,0\n", None, STAR),
        ("ada,bo,cy\n0,1,1\n1,0,0\n1,0,0\n", "matrix", STAR),
        ("ada,0,1,1\nbo,1,0,0\ncy,1,0,0\n", "matrix", STAR),
        ("0.0e+00 1.0e+00 2.0e+00\n0 0 0\n0 0 0\n", "matrix", NUMBERED_STAR),
        ("ada;bo;cy\nbo\ncy\n", "adjacency", STAR),
        ("ada: bo, cy\nbo:\n", "adjacency", STAR),
        ('name,friends\nada,"bo, cy"\nbo,\n', "adjacency", STAR),
        ("1\t2 3\n2\t1\n", "adjacency", NUMBERED_STAR),
        ("# made by, say, NetworkX\n1 2 3\n2\n3\n", "adjacency", NUMBERED_STAR),
        ("0 1 1\n1 0 1\n1 0 1\n", "edges", {("0", "1")}),
    ],
)
def test_layouts(tmp_path, text, layout, expected):
    assert pairs(load(saved(tmp_path, text), layout=layout)) == expected


@pytest.mark.parametrize(
    ("text", "layout", "expected"),
    [
        (",May,June,July\nada,1,0,1\nbo,0,0,1\n", None, {("July", "ada"), ("May", "ada"), ("July", "bo")}),
        ("1 0 1\n0 0 1\n", "matrix", {("1", "b1"), ("1", "b3"), ("2", "b3")}),
        ("% bip unweighted\n1 1\n2 1\n", None, {("1", "b1"), ("2", "b1")}),
    ],
)
def test_two_kinds_of_node(tmp_path, text, layout, expected):
    network = load(saved(tmp_path, text), layout=layout)
    assert pairs(network) == expected
    assert network.rules.two_mode


@pytest.mark.parametrize(
    ("names", "two_mode"), [("userId movieId", True), ("author user", False), ("source target", False)]
)
def test_a_header_tells_the_sides(names, two_mode):
    assert load(pd.DataFrame([["a", "b"]], columns=names.split())).rules.two_mode == two_mode


def test_a_header_that_only_suggests_two_sides_is_asked_about():
    with pytest.raises(InputError, match="two kinds of node"):
        load(pd.DataFrame([["a", "b"]], columns=["person", "club"]))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("0,2,3\n2,0,0\n3,0,0\n", {}, "layout=.matrix"),
        ("ada,bo,cy\n0,1,1\n1,0,0\n1,0,0\n", {}, "layout=.matrix"),
        ("ada,bo,cy\nbo,di,\ncy,di,ed\ndi,ed,\n", {}, "layout=.adjacency"),
        (",ada,bo\nada,0,maybe\nbo,1,0\n", {"layout": "matrix"}, "line 2: 'maybe' is not a number"),
        (",ada,bo\nada,0,1,1\nbo,1,0\ncy,1,0\n", {"layout": "matrix"}, "line 2 has more entries"),
        (",ada,bo,cy\nada,0,#REF!,1\nbo,1,0,0\ncy,1,0,0\n", {}, "line 2: '#REF!' is not a number"),
        ("caller,callee\n4.47701E+11,2025550101\n", {}, "line 2: the id .* rounded"),
        ("caller,callee,Call Date\nada,bo,45355\n", {}, "'Call Date' could be a time"),
        ("mentor,mentee\nada,bo\nbo,cy\n", {}, "a header or a link"),
        ("Mentor,Mentee\nada,bo\ncy,di\n", {}, "a header or a link"),
        ("name,number,type\nBo,2025550102,1\nCy,2025550103,2\n", {}, "one phone's log"),
        ("DL\nN=3\nDATA:\n1 2\n", {}, "UCINET"),
        ("digraph G {\na -> b\n}\n", {}, "DOT"),
        ("c a comment\np edge 3 2\ne 1 2\ne 2 3\n", {}, "DIMACS"),
        ('{"source": "a", "target": "b"}\n', {}, r"\.jsonl"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        load(saved(tmp_path, text), **options)


def test_a_layout_is_refused_where_it_cannot_apply():
    with pytest.raises(InputError, match="for text files and workbooks"):
        load([("a", "b")], layout="matrix")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 2\t1700000000\n1 3\t1700000001\n", NUMBERED_STAR),
        ("1\t2 1700000000\n1\t3 1700000001\n", NUMBERED_STAR),
        ("ada bo\t1700000000\nada cy\t1700000001\ncy ada\t1700000002\n", STAR),
        ("Ann Lee\tBo Reed\nBo Reed\tAnn Lee\n", {("Ann Lee", "Bo Reed")}),
        ("11111 22222\t11111 33333\n", {("11111 22222", "11111 33333")}),
    ],
)
def test_spaces_beside_tabs(tmp_path, text, expected):
    assert pairs(load(saved(tmp_path, text))) == expected


def test_a_signed_konect_file_keeps_its_negative_links(tmp_path):
    assert pairs(load(saved(tmp_path, "% sym signed\n1 2 1\n1 3 -1\n"))) == NUMBERED_STAR


@pytest.mark.parametrize(
    "text",
    [
        '[{"from": "ada", "to": ["bo", "cy"]}]',
        '[["ada", "bo"], ["ada", "cy"]]',
        '{"page": 1, "calls": [{"from": {"id": "ada"}, "to": "bo"}, {"from": {"id": "ada"}, "to": "cy"}]}',
        '{"from": "ada", "to": "bo"}\r\n\r\n{"to": "cy", "from": "ada"}\r\n',
    ],
)
def test_json_records(tmp_path, text):
    nodes = saved(tmp_path, '{"id": "ada", "age": 36}\n', "nodes.jsonl")
    network = load(saved(tmp_path, text, "links.json"), nodes=nodes)
    assert pairs(network) == STAR
    assert attributes(network) == {"ada": {"age": 36}}


def test_a_gap_does_not_round_long_json_ids(tmp_path):
    text = '{"u": 1, "v": 9007199254740993}\n{"u": 1}\n{"u": 1, "v": 2}\n'
    assert pairs(load(saved(tmp_path, text, "a.ndjson"))) == {("1", "2"), ("1", "9007199254740993")}


def test_a_partitioned_folder_of_parquet_with_decimal_ids(tmp_path):
    frame = pd.DataFrame({"source": [Decimal("1.00")] * 2, "target": [2, 3], "year": [2023, 2024]})
    frame.to_parquet(tmp_path, partition_cols=["year"])
    saved(tmp_path, "", "_SUCCESS")
    assert links(load(tmp_path)) == [("1", "2", 2023), ("1", "3", 2024)]


def test_a_zip_may_hold_descriptions_beside_its_data(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("a/README.a", "a/meta.a", "a/LICENSE", "a/plot.png"):
            archive.writestr(name, "x y")
        archive.writestr("a/out.a", "1 2\n1 3\n")
    assert pairs(load(tmp_path / "a.zip")) == NUMBERED_STAR


@pytest.mark.parametrize(
    "text",
    [
        "Caller,Receiver,Date,Duration,End_time,Start_time\nada,bo,2024-03-04,0:05:00,2:05:00 PM,2:00:00 PM\n",
        "Type,A Number,B Number,Call Date,Call Time\nOutgoing,ada,bo,2024-03-04,14:00:00\n",
        "calling_party,called_party,start,end\nada,bo,2024-03-04 14:00,2024-03-04 14:05\n",
    ],
)
def test_a_call_is_timed_by_its_start(tmp_path, text):
    assert links(load(saved(tmp_path, text))) == [("ada", "bo", MARCH_4 + 14 * 3600)]


def test_a_message_trace_in_utf16_without_a_mark(tmp_path):
    text = (
        'origin_timestamp_utc,sender_address,recipient_status\n2024-03-04T00:00:00Z,a@x.org,"b@x.org##Receive, Send"\n'
    )
    assert links(load(saved(tmp_path, text.encode("utf-16-le")))) == [("a@x.org", "b@x.org", MARCH_4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("[1,", "Cannot read .*a.json"), ('{"u": 1}\n{"u"\n', "at line 2"), ('{"a": 1}', "one list of records")],
)
def test_json_that_is_no_table_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(saved(tmp_path, text, "a.json"))


def test_the_labels_of_a_matrix_may_be_usual_names_of_columns(tmp_path):
    assert pairs(load(saved(tmp_path, ",t,u,v\nt,0,1,0\nu,1,0,0\nv,0,0,0\n"))) == {("t", "u")}
