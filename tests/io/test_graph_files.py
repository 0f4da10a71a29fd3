"""Graph files and matrices, as their usual programs save them."""

import json

import networkx as nx
import numpy as np
import pytest
from reading import attributes, links, load, saved
from scipy import sparse
from scipy.io import savemat

from cflp_graph.errors import InputError, LimitError
from cflp_graph.io.formats.reader import reader_for
from cflp_graph.io.network.contacts import Reading
from cflp_graph.io.tables.graphs import from_matrix, from_networkx

PATH = [("a", "b"), ("b", "c")]
MATRIX = np.array([[0, 1, 0], [1, 0, 0.5], [0, 0.5, 0]])
ABC = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n'
AB = '<node id="a"/><node id="b"/><edge source="a" target="b"/>'
FILES = {
    "relations.net": ABC + "*Arcs\n1: 1 2 1\n2: 2 3 1\n",
    "floats.net": ABC + "*Matrix :1\n0 1.0 0\n0 0 0\n0 0 0\n*Matrix :2\n0 0 0\n0 0 0.5\n0 0 0\n",
    "project.paj": "*Network n\n" + ABC + "*Arcslist\n*Edges\n1 2\n2 3\n*Partition p\n*Vertices 3\n1\n1\n2\n",
    "comment.gml": '# graph [5" draft]\nCreator "graph [ #1"\ngraph [ node [ id 0 label "a" ] node [ id 1 label "b" ]'
    ' node [ id 2 label "c" ] edge [ source 0 target 1 ] edge [ source 0 target 1 ] edge [ source 1 target 2 ] ]',
    "nested.graphml": f'<graphml><graph><node id="g"><graph>{AB}</graph></node>'
    '<edge source="b" target="c" directed="true"><data key="label">K</data></edge></graph></graphml>',
    "plain.gexf": '<gexf xmlns="http://gexf.net/1.3"><graph><edges><edge source="a" target="b"/>'
    '<edge source="b" target="c" type="mutual"/></edges></graph></gexf>',
    "d3.json": '{"nodes": [{"name": "a"}, {"name": "b"}, {"name": "c"}],'
    '"links": [{"source": 0, "target": 1}, {"source": 1, "target": 2}]}',
    "vis.json": '{"edges": [{"from": "a", "to": "b"}, {"from": "b", "to": "c"}], "nodes": [{"id": "a"}]}',
    "networkx.json": json.dumps(nx.node_link_data(nx.MultiGraph(PATH), edges="links")),
    "cytoscape.json": json.dumps(nx.cytoscape_data(nx.Graph(PATH))),
}


def ends(tables):
    return list(zip(*tables.rows.columns[:2], strict=True)), tables.rows.two_mode


def read(path, **reading):
    return ends(reader_for(path).tables(path, Reading(**reading).expected()))


@pytest.mark.parametrize("name", FILES)
def test_variants_give_the_same_graph(tmp_path, name):
    assert links(load(saved(tmp_path, FILES[name], name))) == PATH


def test_one_pajek_relation_can_be_chosen(tmp_path):
    for name in ("relations.net", "floats.net"):
        assert links(load(saved(tmp_path, FILES[name], name), where=["relation=2"])) == PATH[1:]


def test_graphml_defaults_and_second_graphs(tmp_path):
    keys = (
        '<key id="k" for="node" attr.name="team"><default>red</default></key>'
        '<key id="k" for="edge" attr.name="time" attr.type="int"><default>5</default></key>'
    )
    second = '<node id="c"><data key="k">blue</data></node><edge source="b" target="c"><data key="k">7</data></edge>'
    network = load(saved(tmp_path, f"<graphml>{keys}<graph>{AB}</graph><graph>{second}</graph></graphml>", "a.graphml"))
    assert links(network) == [("a", "b", 5), ("b", "c", 7)]
    assert attributes(network) == {"a": {"team": "red"}, "b": {"team": "red"}, "c": {"team": "blue"}}


def test_gexf_times(tmp_path):
    content = """<gexf><graph mode="dynamic"><nodes><node id="d" start="10"/></nodes><edges>
        <edge source="a" target="b"><spells><spell start="2"/><spell timestamp="9"/></spells></edge>
        <edge source="b" target="c" start="3" end="4"/><edge source="c" target="d"/></edges></graph></gexf>"""
    assert links(load(saved(tmp_path, content, "a.gexf"))) == [
        ("a", "b", 2),
        ("a", "b", 9),
        ("b", "c", 3),
        ("c", "d", 10),
    ]


@pytest.mark.parametrize(
    ("graph", "node"), [('mode="slice" timestamp="1970-01-02"', ""), ('mode="dynamic"', 'start="1970-01-02"')]
)
def test_a_gexf_edge_takes_the_time_of_its_slice_or_its_ends(tmp_path, graph, node):
    edges = '<edges><edge source="a" target="b"/></edges>'
    content = f'<gexf><graph {graph}><nodes><node id="a" {node}/></nodes>{edges}</graph></gexf>'
    assert links(load(saved(tmp_path, content, "a.gexf"))) == [("a", "b", 86_400)]


@pytest.mark.parametrize("matrix", [MATRIX, sparse.csc_array(MATRIX), sparse.csc_array(MATRIX > 0)])
def test_a_matlab_matrix_among_other_variables(tmp_path, matrix):
    savemat(tmp_path / "a.mat", {"group": np.eye(3), "net": matrix, "title": "x"}, do_compression=True)
    savemat(tmp_path / "b.mat", {"Problem": {"name": "x", "A": matrix}})
    assert links(load(tmp_path / "a.mat")) == links(load(tmp_path / "b.mat")) == [("1", "2"), ("2", "3")]


def test_npz(tmp_path):
    matrix = sparse.csr_array(MATRIX)
    sparse.save_npz(tmp_path / "a.npz", matrix)
    np.savez(tmp_path / "b.npz", MATRIX, labels=[1, 2, 3])
    parts = {f"adj_{part}": getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}
    np.savez(tmp_path / "c.npz", **parts)
    for name in "abc":
        assert links(load(tmp_path / f"{name}.npz")) == [("0", "1"), ("1", "2")]


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"net": np.array([{}])}, "Object arrays"),
        ({"train": MATRIX, "test": MATRIX}, "Which of"),
        ({"edges": [[0, 1], [1, 2], [2, 3]]}, "lists links"),
        ({"format": "csr", "shape": [2, 2], "data": [1], "indices": [99], "indptr": [0, 1, 1]}, "Cannot read"),
    ],
)
def test_unusable_arrays(tmp_path, arrays, cause):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "a.npz")


def test_a_huge_shape_is_refused(tmp_path):
    sparse.save_npz(tmp_path / "a.npz", sparse.coo_array((2, 10**12)))
    with pytest.raises(LimitError, match="nodes"):
        load(tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mat", b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", r"v7\.3"),
        ("a.graphml", f"<graphml><graph>{AB}</graph><graph>{AB}</graph></graphml>", "2 graphs"),
        ("a.graphml", '<!DOCTYPE g [<!ENTITY e "x">]><graphml/>', "entity"),
        ("a.gexf", '<!DOCTYPE g [<!ENTITY e "x">]><gexf/>'.encode("utf-16"), "entity"),
        ("a.net", 2 * (ABC + "*Edges\n1 2\n"), "2 networks"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_refusals_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        load(saved(tmp_path, content, name))


def test_two_mode_matrices():
    assert ends(from_matrix(sparse.csr_array([[1, 0, 0], [0, 0, 1]]))) == ([("0", "b0"), ("1", "b2")], True)
    assert ends(from_matrix(sparse.csr_array([[0, 1], [1, 0]]), two_mode=True)) == ([("0", "b1"), ("1", "b0")], True)
    with pytest.raises(InputError, match="2 by 3"):
        from_matrix(sparse.csr_array((2, 3)), two_mode=False)


def test_two_mode_pajek(tmp_path):
    matrix = saved(tmp_path, "*Vertices 3 1\n1 x\n2 x\n3 y\n*Matrix\n1 1\n", "a.net")
    assert read(matrix) == ([("x", "bx"), ("x", "by")], True)
    edges = saved(tmp_path, "*Vertices 3 1\n*Edges\n1 2\n3 1\n", "b.net")
    assert read(edges) == ([("1", "2"), ("1", "3")], True)
    assert read(edges, two_mode=False) == ([("1", "2"), ("3", "1")], False)


def test_the_bipartite_attribute_gives_the_sides():
    graph = nx.Graph(PATH)
    nx.set_node_attributes(graph, {"a": 1, "b": 0, "c": 1}, "bipartite")
    assert ends(from_networkx(graph)) == ([("b", "a"), ("b", "c")], True)
    graph.add_edge("a", "c")
    assert not from_networkx(graph).rows.two_mode
    with pytest.raises(InputError, match="within one side"):
        from_networkx(graph, two_mode=True)


def test_a_symmetric_matrix_in_memory_keeps_every_entry_as_two_mode():
    counts = load(sparse.csr_array([[1, 1], [1, 0]]), two_mode=True).counts()
    assert (counts.core, counts.fringe, counts.core_fringe) == (2, 2, 3)


@pytest.mark.parametrize("zone", ["Europe/Paris", "+01:00", "GMT+01:00"])
def test_gexf_times_are_in_the_graphs_zone(tmp_path, zone):
    text = f"""<gexf xmlns="http://gexf.net/1.3"><graph mode="dynamic" timeformat="dateTime" timezone="{zone}">
    <nodes><node id="a"/><node id="b"/><node id="c"/></nodes>
    <edges><edge source="a" target="b" timestamp="2024-01-01T01:00:00"/>
    <edge source="b" target="c" timestamp="2024-01-01T00:00:00Z"/></edges></graph></gexf>"""
    assert load(saved(tmp_path, text, "zoned.gexf")).links.times.tolist() == [1704067200, 1704067200]
