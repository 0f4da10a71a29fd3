"""Loading, appending, deriving and querying, on a real server."""

import datetime
import itertools
import json

import numpy as np
import pandas as pd
import pytest
from graphs import contacts
from scipy import sparse

import cflp_graph as cflp
from cflp_graph.store import reading, writer
from cflp_graph.store.explore import parameter_value, saved_queries

SMALL = pd.DataFrame(
    [
        ("a", "b", 5),
        ("b", "a", 2),
        ("a", "b", 5),
        ("a", "x", 1),
        ("b", "x", 7),
        ("c", "y", 3),
        ("x", "y", 4),
        ("c", "c", 1),
    ],
    columns=["source", "target", "time"],
)
AWKWARD = [
    "007",
    "NA",
    "x#1",
    "Zoë",
    "'}) DETACH DELETE n //",
    "$dataset",
    "=1+1",
    "`",
    "a\\b",
    "net~new",
    "\U0001f600",
]


@pytest.fixture
def net(store):
    return store.load("net", SMALL, core=["a", "b", "c", "loner"])


def value(store, query, **parameters):
    return store.query(query, parameters).iloc[0, 0]


def test_the_graph_has_the_documented_schema(store, net):
    assert vars(net.info()) == {
        **{"name": "net", "core": 4, "fringe": 2, "core_core": 1, "core_fringe": 3, "fringe_fringe": 1},
        **{"contacts": 6, "timed": True, "first_contact": 1, "last_contact": 7},
    }
    assert store.datasets().query("name == 'net'").reset_index(drop=True).equals(net.info().to_frame().iloc[:, :-2])
    link = value(store, "MATCH (:Core {dataset: 'net', id: 'a'})-[link:LINK]-(:Core {id: 'b'}) RETURN link")
    assert json.dumps(link, sort_keys=True) == '{"time": 2, "times": [2, 5]}'
    assert value(store, "MATCH (d:CflpDataset {name: 'net'}) RETURN d.format") == 2


def test_a_prefix_is_the_induced_subgraph(net):
    prefix = net.prefix(1)
    assert isinstance(prefix.matrix, sparse.csr_array)
    assert prefix.nodes.tolist() == ["a", "b", "c", "loner", "x"]
    assert np.transpose(sparse.triu(prefix.matrix).nonzero()).tolist() == [[0, 1], [0, 4], [1, 4]]
    assert (net.prefix().matrix.nnz, net.prefix(0).matrix.nnz, net.prefix(99).d) == (8, 2, 2)
    assert net.prefix(cutoff=2).nodes.tolist() == ["a", "b", "c", "loner", "x"]
    assert net.prefix(cutoff=2).matrix.nnz == 2


def test_pages_and_batches_lose_nothing(store, monkeypatch):
    monkeypatch.setattr(writer, "BATCH", 7)
    monkeypatch.setattr(reading, "VALUES_IN_A_PAGE", 20)
    monkeypatch.setattr(reading.node_pages, "__defaults__", (9, None))
    monkeypatch.setattr(reading, "VECTOR_NUMBERS_IN_A_PAGE", 8)
    network = cflp.generate.heavy_tailed(40, 50, 120, 150)
    store.load("net", contacts())
    assert store.load("net", network, replace=True).network().fingerprint() == network.fingerprint()


@pytest.mark.parametrize("name", ["net~new", "a'b\"c` $x", "line\nbreak"])
def test_any_text_is_safe_in_names_ids_and_attributes(store, net, name):
    nodes = pd.DataFrame({"id": AWKWARD, "x`} SET n:Bad //": AWKWARD, "dataset": "other"})
    dataset = store.load(name, list(itertools.pairwise(AWKWARD)), nodes=nodes)
    store.load("net", SMALL, replace=True)
    network = dataset.network()
    assert network.ids.tolist() == network.attributes["x`} SET n:Bad //"].tolist() == sorted(AWKWARD)
    assert set(network.attributes["dataset_"]) == {"other"}


def test_an_existing_name_is_never_overwritten_unasked(store, net):
    with pytest.raises(cflp.InputError, match="replace=True"):
        store.load("net", contacts())
    with pytest.raises(cflp.InputError, match="matches no node"):
        store.load("net", contacts(), core_match="nobody", replace=True)
    assert net.info().contacts == 6


def test_the_users_own_nodes_are_not_taken_over(store):
    with pytest.raises(cflp.InputError, match="nodes of its own"):
        store.load("theirs", SMALL, replace=True)
    with pytest.raises(cflp.UnknownDatasetError):
        store.drop("theirs")


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize(
    "core",
    [{}, {"core_match": "^c"}, {"core": ["c1", "c2", "c29", "loner"]}, {"core_top": 8}, {"core_where": "team=1"}],
)
def test_appending_in_parts_equals_loading_at_once(store, core, timed):
    rows = contacts(rows=150).iloc[:, : 2 + timed]
    nodes = pd.DataFrame({"id": [f"c{index}" for index in range(35)], "team": np.arange(35) % 2})
    whole = store.load("whole", rows, nodes=nodes, **core)
    parts = store.load("parts", rows[:40], nodes=nodes, **core)
    for part in (rows[30:90], rows[90:], rows[90:]):
        store.load("parts", part, append=True)
    assert parts.network().fingerprint() == whole.network().fingerprint()
    listed = store.datasets().set_index("name")
    assert listed.loc["parts"].equals(listed.loc["whole"])
    assert parts.info().contacts == listed.loc["parts", "contacts"]


@pytest.mark.parametrize("ending", ["csv", "parquet", "graphml"])
@pytest.mark.parametrize("core", [{}, {"core_match": "^c"}, {"core_top": 8}])
def test_a_reloaded_export_takes_an_append_as_the_original_does(store, tmp_path, core, ending):
    rows = contacts(rows=90).drop_duplicates(["source", "target"]).query("target < source or target > 'd'")
    links, *nodes = store.load("original", rows[:20], where="time>50", **core).export(tmp_path / f"net.{ending}")
    store.load("copy", links, nodes=nodes[0] if nodes else None)
    one, other = (store.load(name, rows[20:], append=True).network() for name in ("original", "copy"))
    assert one.fingerprint() == other.fingerprint() and other.links.first.min() > 50


def test_appending_an_export_keeps_the_stored_core(store, tmp_path):
    links, nodes = store.load("exported", [("x", "y"), ("x", "b")], core=["x", "b"]).export(tmp_path / "exported.csv")
    store.load("ours", [("a", "b")], core=["a"])
    prefix = store.load("ours", links, nodes=nodes, append=True).prefix()
    assert prefix.nodes[: prefix.core].tolist() == ["a", "x"]


def test_an_append_keeps_to_the_datasets_filters_unless_it_has_its_own(store):
    def mail(sender, recipients, rating):
        return pd.DataFrame({"from": [f"{sender}@x"], "to": [recipients], "rating": [rating]})

    store.load("mail", mail("a", "b@x", 1), where="rating>0", max_recipients=1)
    more = pd.concat([mail("a", "c@x", 1), mail("d", "e@x, f@x", 1), mail("g", "h@x", -1)])
    assert store.load("mail", more, append=True).info().core_core == 2
    assert store.load("mail", more, append=True, where="rating>-5", max_recipients=2).info().core_core == 5


def test_predictions_of_a_node_that_left_the_core_are_replaced_too(store):
    store.load("moving", contacts(rows=200), core_match="^c").predict(500, score="cn", check=False, write=True)
    store.load("moving", contacts(rows=5), append=True, core_match="^c2").predict(
        1, score="cn", check=False, write=True
    )
    assert len(store.query("MATCH ({dataset: 'moving'})-[p:PREDICTED]->() RETURN p")) == 1


def test_what_the_user_added_in_cypher_survives_an_append(store, net):
    store.query(
        """MATCH (a:Core {dataset: 'net', id: 'a'})-[link:LINK]-(b {id: 'b'})
        SET a:Boss, a.team = 'mine', a.desk = 7, a.hired = date('2020-01-02'), link.note = 'kept'
        CREATE (a)-[:MANAGES]->(b)""",
        write=True,
    )
    nodes = pd.DataFrame({"id": ["a", "b"], "team": "theirs"})
    store.load("net", pd.DataFrame({"source": ["b"], "target": ["a"], "time": [1]}), append=True, nodes=nodes)
    row = store.query(
        "MATCH (a:Boss {dataset: 'net'})-[:MANAGES]->(b), (a)-[link:LINK]-(b) RETURN a, b.team, link"
    ).iloc[0]
    assert row.tolist() == [
        {"dataset": "net", "id": "a", "team": "theirs", "desk": 7, "hired": datetime.date(2020, 1, 2)},
        "theirs",
        {"time": 1, "times": [1, 2, 5], "note": "kept"},
    ]


def test_a_node_table_alone_updates_the_stored_attributes(store, net):
    store.query("MATCH (a:Core {dataset: 'net', id: 'a'}) SET a:Boss, a.team = 'old', a.desk = 7", write=True)
    counts = net.network().counts()
    store.load("net", append=True, nodes=pd.DataFrame({"id": ["a", "b"], "team": "new", "desk": [None, "8b"]}))
    rows = store.query("MATCH (n {dataset: 'net', team: 'new'}) RETURN n.id, n:Boss, n.desk ORDER BY n.id")
    assert rows.to_numpy().tolist() == [["a", True, 7], ["b", False, "8b"]]
    assert net.network().counts() == counts
    with pytest.raises(cflp.InputError, match="append"):
        store.load("net", replace=True, nodes=pd.DataFrame({"id": ["a"]}))


def test_a_newer_format_is_refused_and_left_alone(store, net):
    store.query("MATCH (d:CflpDataset {name: 'net'}) SET d.format = 3, d.state = 'unheard of'", write=True)
    cflp.connect().close()
    for use in (net.info, lambda: store.drop("net"), lambda: store.load("net", SMALL, replace=True)):
        with pytest.raises(cflp.CflpError, match=r"format 3.*Upgrade"):
            use()
    store.query("MATCH (d:CflpDataset {name: 'net'}) SET d.format = 1, d.state = 'ready'", write=True)
    assert net.info().contacts == 6


def test_drop_leaves_nothing_and_spares_the_others(store, net):
    other = store.load("other", contacts(), core_match="^c")
    other.predict(score="cn", write=True)
    store.drop("other")
    assert value(store, "MATCH (n) WHERE 'other' IN [n.dataset, n.name] RETURN count(n)") == 0
    assert net.info().contacts == 6


def test_derive_takes_a_county_within_its_state(store):
    nodes = pd.DataFrame(
        {"id": list("abcxy"), "state": list("WWTWT"), "county": ["Dane", "Dane", "Bexar", "Rock", "Travis"]}
    )
    store.load("all", SMALL, nodes=nodes)
    (dane,) = store.derive("all", "dane", core_where="county=Dane", within="state=W")
    assert (dane.prefix().nodes.tolist(), dane.info().core_fringe) == (["a", "b", "x"], 2)


def test_parts_share_out_the_core_and_come_all_or_not_at_all(store):
    whole = store.load("all", contacts(), core_match="^c")
    store.load("part-3", SMALL)
    with pytest.raises(cflp.InputError, match="part-3"):
        store.derive("all", "part", parts=4)
    assert "part-1" not in store
    parts = store.derive("all", "part", parts=4, replace=True)
    members = [id for part in parts for id in part.network().ids if id.startswith("c")]
    assert sorted(members) == whole.prefix(0).nodes.tolist()
    assert sum(part.info().core_fringe for part in parts) == whole.info().core_fringe


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_an_export_loads_back_as_the_same_dataset(store, tmp_path, ending):
    rows = pd.DataFrame(
        {"from": AWKWARD, "to": np.roll(AWKWARD, 1), "date": pd.date_range("2024-01-30", periods=len(AWKWARD))}
    )
    dataset = store.load(
        "net", rows, core=[*AWKWARD[:4], "loner"], nodes=pd.DataFrame({"id": ["NA", "spare"], "size": [1, 2]})
    )
    links, nodes = dataset.export(tmp_path / f"net.{ending}")
    assert store.load("again", links, nodes=nodes).network().fingerprint() == dataset.network().fingerprint()


def test_a_graph_in_the_database_is_copied_and_stays_untouched(store):
    query = "MATCH (a:Bystander)-[link]->(b) RETURN a.id AS source, b.id AS target"
    assert store.load("copy", cypher=query, core=["a", "b"]).info().core_fringe == 1
    with pytest.raises(cflp.InputError, match="writes"):
        store.load("bad", cypher="MATCH (a:Bystander) SET a.x = 1 RETURN a.id, a.id + '2'")


def test_queries_are_read_only_unless_asked(store, net):
    with pytest.raises(cflp.InputError, match="--write"):
        store.query("MATCH (n:Core {dataset: 'net'}) DETACH DELETE n")
    store.query("MATCH (n:Core {dataset: 'net', id: 'loner'}) DELETE n", write=True)
    assert net.info().core == 3


@pytest.mark.parametrize(
    ("name", "first_row"),
    {
        "top-outsiders": ["x", 2, 2],
        "top-members": ["a", 2, 1, 1],
        "bridges": ["x", "fringe", 3],
        "neighbourhood": ["x", "fringe", 1, 1],
        "fringe-reliance": ["c", 0, 1, 1.0],
        "fringe-degrees": [1, 1],
        "strongest-links": ["a", "b", "core", 2],
    }.items(),
)
def test_saved_queries_answer_their_questions(store, net, name, first_row):
    given = {"dataset": "net", "node": "a", "other": "b", "at": 3}
    used = {key: given[key] for key in given if key in saved_queries()[name].parameters}
    assert store.query(name, used).iloc[0].tolist() == first_row
    with pytest.raises(cflp.InputError, match=r"no parameter 'limt'\. It takes .*dataset"):
        store.query(name, {**used, "limt": 1})
    assert saved_queries()[name].question.endswith("?")


def test_parameters_from_the_command_line_keep_ids_as_text():
    typed = [("node", "42"), ("limit", "42"), ("code", "007"), ("code", "1e5"), ("tags", '["a"]')]
    assert [parameter_value(*each) for each in typed] == ["42", 42, "007", "1e5", ["a"]]


def test_runs_are_recorded_and_go_stale_with_their_data(store):
    dataset = store.load("net", contacts(), core_match="^c")
    accuracy = dataset.sweep(save=True, seed=4).summary()["accuracy_all"][0]
    dataset.evaluate(["cn", "ra"], save=True)
    runs = store.runs("net")
    assert runs[["kind", "seed", "current"]].to_numpy().tolist() == [
        ["sweep", 4, True],
        ["evaluate", 0, True],
        ["evaluate", 0, True],
    ]
    assert (runs["accuracy_all"][0], runs["package_version"][0]) == (accuracy, cflp.__version__)
    assert store.query("sweeps").query("name == 'net'")["all_fringe"].tolist() == [accuracy]
    store.load("net", contacts().sample(frac=1, random_state=0), core_match="^c", replace=True)
    assert store.runs("net")["current"].all()
    store.query("MATCH (:Core {dataset: 'net'})-[link:LINK]-() WITH link LIMIT 1 DELETE link", write=True)
    assert not store.runs("net")["current"].any()


def test_written_predictions_replace_the_last_and_are_never_evidence(store):
    dataset = store.load("net", contacts(), core_match="^c")
    before = dataset.predict(10, score="ra", write=True).to_frame()
    after = dataset.predict(4, score="ra", write=True).to_frame()
    assert after.equals(before.head(4))
    columns = ["rank", "source", "target", "probability"]
    assert (
        store.query("predictions", {"dataset": "net"})[columns].to_numpy().tolist()
        == after[columns].to_numpy().tolist()
    )
    assert store.runs("net")["current"].all()


def test_an_analysis_writes_nothing_unless_asked(store):
    dataset, census = (
        store.load("net", contacts(), core_match="^c"),
        "MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN count(*)",
    )
    before = value(store, census)
    dataset.sweep(), dataset.evaluate(), dataset.predict(score="cn")
    assert value(store, census) == before
