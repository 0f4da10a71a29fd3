"""Who wrote to whom, from each kind of source and back out."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import load, saved
from scipy import sparse

from cflp_graph.data.links import BACKWARD, BOTH, FORWARD, UNKNOWN, Links
from cflp_graph.data.origins import OwnNode, OwnRelationship
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.errors import InputError
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.deriving import pseudonymised
from cflp_graph.io.export import Export
from cflp_graph.io.loading import Incoming, following
from cflp_graph.io.network.contacts import Reading
from cflp_graph.io.own_graph.keys import KeyOptions
from cflp_graph.io.own_graph.nodes import graph_tables
from cflp_graph.io.tables.table import Table
from cflp_graph.splits.task import Task
from cflp_graph.splits.training_graph import TrainingGraph

NODES = 5
node = st.integers(0, NODES - 1)
rows = st.lists(st.tuples(node, node, st.integers(0, 3), st.sampled_from([UNKNOWN, FORWARD, BACKWARD, BOTH])))


def built(rows, timed):
    source, target, times, ways = np.array(rows, int).reshape(-1, 4).T
    return Links.from_contacts(source, target, times if timed else None, ways)


def slow(rows, timed):
    """Each (sender, recipient, time, known). An unknown contact gives way to a known one at the same instant."""
    rows = [(one, other, time if timed else 0, way) for one, other, time, way in rows if one != other]
    known = {(one, other, time) for one, other, time, way in rows if way & FORWARD}
    known |= {(other, one, time) for one, other, time, way in rows if way & BACKWARD}
    rest = {(*sorted(ends), time) for *ends, time, _ in rows if not {(*ends, time), (*ends[::-1], time)} & known}
    return sorted([(*each, True) for each in known] + [(*each, False) for each in rest])


def fast(links):
    source, target, times, is_known = links.sent()
    return sorted(zip(source, target, 0 * source if times is None else times, is_known, strict=True))


@given(rows, rows, st.booleans())
def test_links_built_and_joined_keep_their_ways(first, second, timed):
    assert fast(built(first, timed)) == slow(first, timed)
    assert fast(built(first, timed).joined(built(second, timed))) == slow(first + second, timed)


@given(
    rows, st.permutations(range(NODES)) | st.lists(st.integers(-1, 6), min_size=NODES, max_size=NODES), st.booleans()
)
def test_links_renumbered_keep_their_ways(rows, numbers, timed):
    moved = [(numbers[one], numbers[other], *rest) for one, other, *rest in rows]
    expected = slow([row for row in moved if min(row[:2]) >= 0], timed)
    assert fast(built(rows, timed).renumbered(np.array(numbers))) == expected


@given(rows, node, st.integers(0, 4))
def test_parts_of_links_keep_their_ways(rows, gone, cutoff):
    links = built(rows, True)
    assert fast(links.before(cutoff)) == slow([row for row in rows if row[2] < cutoff], True)
    kept = links.where((links.source != gone) & (links.target != gone))
    assert fast(kept) == slow([row for row in rows if gone not in row[:2]], True)


def arrows(network):
    source, target, _, is_known = network.links.sent()
    each = zip(network.ids[source], np.where(is_known, ">", "-"), network.ids[target], strict=True)
    return " ".join(sorted(map("".join, each)))


def appended(old, data, nodes=None, **reading):
    return Incoming(data, following(old.rules, Reading(**reading)), CoreRule(), nodes, None).added_to(old)


GRAPHML = """<graphml><graph edgedefault="{}"><node id="a"/><node id="b"/><node id="c"/>
<edge source="b" target="a" {}/><edge source="c" target="b" {}/></graph></graphml>"""
GEXF = """<gexf><graph {}><nodes><node id="a"/><node id="b"/><node id="c"/></nodes>
<edges><edge source="b" target="a"/><edge source="c" target="b" type="{}"/></edges></graph></gexf>"""
GML = 'graph [ {} node [ id 1 label "a" ] node [ id 2 label "b" ] edge [ source 2 target 1 ] ]'
NODE_LINK = {"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": "b", "target": "a"}]}
LOG = "own,number,type\nme,a,Incoming\nme,b,Outgoing\nme,c,Missed\n"


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        ("x.csv", "from,to\nb,a\n", {}, "b>a"),
        ("x.csv", "recipient,sender\na,b\n", {}, "b>a"),
        ("x.csv", "from,to\nb,a\n", {"source": "to", "target": "from"}, "b>a"),
        ("x.csv", "from,to,cc\nb,a,c\n", {"source": "to", "target": "cc"}, "a-c"),
        ("x.csv", "from,to\nb,a\n", {"directed": False}, "a-b"),
        ("x.csv", "source,target\nb,a\n", {}, "a-b"),
        ("x.csv", "source,target\nb,a\n", {"directed": True}, "b>a"),
        ("x.txt", "# FromNodeId\tToNodeId\n2\t1\n", {}, "1-2"),
        ("x.csv", "Source,Target,Type\nb,a,Directed\nc,b,Undirected\n", {}, "b-c b>a"),
        ("x.csv", "caller,callee,direction\nb,a,incoming\nb,c,outgoing\n", {}, "b>a b>c"),
        ("x.csv", LOG, {"source": "own", "target": "number"}, "a>me c>me me>b"),
        ("x.csv", LOG, {"source": "number", "target": "own", "directed": True}, "a>me c>me me>b"),
        ("x.csv", ",a,b,c\na,0,1,0\nb,1,0,0\nc,1,0,0\n", {"directed": True}, "a>b b>a c>a"),
        ("out.x", "% asym unweighted\n2 1\n", {}, "2>1"),
        ("out.x", "% sym unweighted\n2 1\n", {}, "1-2"),
        ("x.graphml", GRAPHML.format("directed", "", 'directed="false"'), {}, "b-c b>a"),
        ("x.graphml", GRAPHML.format("undirected", 'directed="true"', ""), {}, "b-c b>a"),
        ("x.gexf", GEXF.format('defaultedgetype="directed"', "undirected"), {}, "b-c b>a"),
        ("x.gexf", GEXF.format("", "mutual"), {}, "a-b b>c c>b"),
        ("x.gml", GML.format("directed 1"), {}, "b>a"),
        ("x.gml", GML.format("directed 0"), {}, "a-b"),
        ("x.gml", GML.format(""), {"directed": True}, "b>a"),
        ("x.net", "*Vertices 3\n*Arcs\n2 1\n*Edges\n3 2\n", {}, "2-3 2>1"),
        ("x.net", "*Vertices 3 1\n*Arcs\n2 1\n1 3\n", {}, "1>3 2>1"),
        ("x.json", json.dumps(NODE_LINK | {"directed": True}), {}, "b>a"),
        ("x.json", json.dumps(NODE_LINK), {}, "a-b"),
        (
            "x.eml",
            "From: z@x.org\nTo: b@x.org\nDate: Mon, 4 Mar 2024 09:00:00 +0000\n\nHi\n",
            {"aliases": {"z@x.org": "a@x.org"}},
            "a@x.org>b@x.org",
        ),
    ],
)
def test_a_file_gives_its_ways(tmp_path, name, content, options, expected):
    assert arrows(load(saved(tmp_path, content, name), **options)) == expected


def test_objects_give_their_ways():
    graph = nx.DiGraph([("b", "a")])
    assert arrows(load(graph)) == "b>a"
    assert graph.edges["b", "a"] == {}
    assert arrows(load(nx.Graph(graph))) == arrows(load(load(graph), directed=False)) == "a-b"
    assert arrows(load(sparse.csr_array([[0, 1], [1, 0]]), directed=True)) == "0>1 1>0"
    with pytest.raises(InputError, match="DiGraph"):
        load(nx.Graph(graph), directed=True)


def test_a_relationship_gives_its_way_only_if_it_joins_the_ends():
    a, b, c, d = (OwnNode(frozenset({"Person"}), {"id": name}) for name in "abcd")
    found = [(a, (b, a), b), (b, (b, c), c), (a, (a, c), d)]
    frame = pd.DataFrame([(one, OwnRelationship("R", {}, ends), other) for one, ends, other in found], columns=[*"xry"])
    tables, _ = graph_tables(Table.of_frame(frame, "the query"), Reading(), KeyOptions(["id"], {}, None), None)
    assert arrows(load(tables)) == "a-d b>a b>c"


def test_an_append_keeps_to_the_choice_but_gives_no_way_to_an_export(tmp_path):
    directed = load([("b", "a")], directed=True)
    assert arrows(appended(directed, [("c", "a")])) == "b>a c>a"
    assert arrows(appended(directed, [("c", "a")], directed=False)) == "a-c b>a"
    assert arrows(appended(load([("b", "a")], directed=False), nx.DiGraph([("c", "a")]))) == "a-b a-c"
    for name in ("x.csv", "x.graphml"):
        files = Export(tmp_path / name, False).write(load([("c", "a")]))
        assert arrows(appended(directed, *files)) == "a-c b>a"


@pytest.fixture
def mixed():
    contacts = [("b", "a", 1, True), ("a", "b", 1, True), ("b", "a", 2, False), ("c", "a", 3, True)]
    return load(pd.DataFrame(contacts, columns=["source", "target", "time", "directed"]), CoreRule(["a", "b"]))


@pytest.mark.parametrize("name", ["x.csv", "x.parquet", "x.graphml"])
def test_an_export_reloads_with_its_ways(tmp_path, mixed, name):
    links, *nodes = Export(tmp_path / name, False).write(mixed)
    again = load(links, None, *nodes)
    assert arrows(again) == "a-b a>b b>a c>a"
    assert again.fingerprint() == mixed.fingerprint()
    assert replace(mixed, links=replace(mixed.links, ways=None)).fingerprint() != mixed.fingerprint()


@pytest.mark.parametrize(("directed", "weights"), [(True, [1, 2]), (False, [3])])
def test_graphml_counts_the_contacts(tmp_path, directed, weights):
    network = load([("a", "b", 1), ("b", "a", 2), ("b", "a", 3)], time=3, directed=directed)
    graph = nx.read_graphml(*Export(tmp_path / "x.graphml", False).write(network))
    assert graph.is_directed() == directed
    assert [weight for _, _, weight in graph.edges(data="weight")] == weights


def test_training_contacts_and_pseudonyms_keep_the_sender_first(mixed):
    contacts = TrainingGraph.of(Snapshot.of(mixed), Task(forecast=True)).contacts
    expected = [["a", "b", 1, True], ["b", "a", 1, True], ["a", "b", 2, False], ["c", "a", 3, True]]
    assert contacts.to_numpy().tolist() == expected
    shared, key = pseudonymised(mixed, [])
    pseudonyms = dict(zip(key["id"], key["pseudonym"], strict=True))
    assert f"{pseudonyms['c']}>{pseudonyms['a']}" in arrows(shared)


def test_the_account_names_a_keyword_that_exists(caplog):
    load([("a", "b")], directed=False)
    assert "Direction is ignored (`directed=False`)." in caplog.text
