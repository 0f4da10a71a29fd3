"""Nothing names a person who was erased, or who is not in an export or a derived dataset."""

from dataclasses import replace

import pandas as pd
import pytest

import cflp_graph as cflp

ANN, ZED = "ann@acme.com", "zed@far.org"
CORE = [ANN, *"bcdefg"]
PAIRS = [*zip(CORE, CORE[1:] + CORE[:1], strict=True), (ZED, "b"), (ZED, "d"), (ANN, "y"), ("e", "y")]
ALIASES = {"ann@home.org": ANN, "zed@home.org": ZED, "bee": "b", "soon@home.org": "soon@acme.com"}
STAFF = pd.DataFrame({"id": CORE, "site": list("nssssss"), "manager": [None, *[ANN] * 5, "b"]})
# The public datasets stay loaded for other tests, and have an ann@ or two of their own.
EVERYTHING = """
MATCH (n) WHERE NOT n:Own AND NOT coalesce(n.dataset, '') =~ '(email|call|text|seal)-.*'
OPTIONAL MATCH (n)-[r]->() RETURN properties(n), properties(r)
"""


@pytest.fixture
def mail(store):
    options = {"core_match": r"^(ann@acme\.com|[b-g])$", "all_recorded": True, "where": f"source!={ZED}x"}
    frame = pd.DataFrame(PAIRS, columns=["source", "target"])
    network = store.load("mail", frame, aliases=ALIASES, nodes=STAFF, **options).network()
    return store.load("mail", replace(network, rules=replace(network.rules, owners=[ANN, "b", ZED])), replace=True)


def listed(store, run):
    rows = store.query("predictions", {"dataset": "mail", "run": run, "limit": 100})
    return rows[["rank", "source", "target"]].to_numpy().tolist()


@pytest.mark.parametrize("typed", [ANN, "Ann@Home.org"])
def test_drop_node_erases_one_person_and_nothing_else(store, mail, cli, typed):
    for lists in ({"top": 50}, {"per_node": 3}, {"only": f"manager={ANN}"}, {"for_": "c"}, {"for_": ANN}):
        mail.predict(score="cn", check=False, write=True, **lists)
    before = {run: listed(store, run) for run in store.runs("mail")["run"][:-1]}
    mail.evaluate(test=[(ANN, "b"), ("c", "d")], save=True)
    cli("drop", "mail", "--node", typed, "--yes")
    assert "ann@" not in store.query(EVERYTHING).to_csv().lower()
    for run, rows in before.items():
        assert listed(store, run) == [row for row in rows if ANN not in row] != []
    assert mail.check().to_frame()["listed"].tolist() == [len(listed(store, run)) for run in before]
    network = mail.network()
    assert network.rules.aliases == {alias: id for alias, id in ALIASES.items() if id != ANN}
    assert network.rules.owners == ["b", ZED]
    assert network.attributes["manager"].dropna().tolist() == ["b"]
    assert store.datasets().set_index("name").loc["mail", "core"] == mail.info().core == 6
    with pytest.raises(cflp.InputError, match="is not in dataset 'mail'"):
        store.drop("mail", node=ANN)


def test_drop_node_finishes_what_a_delete_began(store, mail):
    mail.predict(50, score="cn", check=False, write=True)
    store.query("MATCH (n:Core {dataset: 'mail', id: $id}) DETACH DELETE n", {"id": ANN}, write=True)
    store.drop("mail", node=ANN)
    assert "ann@" not in store.query(EVERYTHING).to_csv()


@pytest.mark.parametrize("lists", [{"top": 50}, {"per_node": 3}])
def test_drop_node_takes_back_what_was_written_back(store, lists):
    create = "UNWIND $pairs AS pair MERGE (a:Own {id: pair[0]}) MERGE (b:Own {id: pair[1]}) CREATE (a)-[:KNOWS]->(b)"
    written = "MATCH (a:Own)-[p:PREDICTED]->(b) RETURN a.id, b.id, p.rank ORDER BY a.id, b.id"
    store.query(create, {"pairs": PAIRS}, write=True)
    try:
        own = store.load("own", cypher="MATCH (a:Own)-[:KNOWS]->(b) RETURN a, b", key="id", core=CORE)
        own.predict(score="cn", check=False, write_back=True, **lists)
        before = store.query(written).to_numpy().tolist()
        store.drop("own", node=ANN)
        assert store.query(written).to_numpy().tolist() == [row for row in before if ANN not in row] != before
        assert "ann@" not in store.query(EVERYTHING).to_csv()
    finally:
        store.query("MATCH (n:Own) DETACH DELETE n", write=True)


@pytest.mark.parametrize("ending", ["csv", "parquet", "graphml", "mtx"])
def test_an_export_names_only_those_whom_it_holds(store, mail, tmp_path, ending):
    store.query("MATCH (n:Core {dataset: 'mail'}) REMOVE n.manager", write=True)
    store.query("MATCH (n:Core {dataset: 'mail', id: $id}) DETACH DELETE n", {"id": ANN}, write=True)
    nodes = mail.export(tmp_path / f"out.{ending}", d=0)[-1]
    text = pd.read_parquet(nodes).to_csv() if ending == "parquet" else nodes.read_text()
    assert "@" not in text
    assert "bee" in text


def test_a_derived_dataset_names_only_those_whom_it_holds(store, mail):
    for derived in store.derive("mail", "south", core=list("bcd"), within="site=s") + store.derive(
        "mail", "p", parts=2
    ):
        network = derived.network()
        assert network.rules.aliases == {alias: id for alias, id in ALIASES.items() if id in network.ids}
        assert set(network.rules.owners) <= set(network.ids)
        assert not network.rules.where


@pytest.mark.parametrize(
    "edit", ["DETACH DELETE n", "SET n.site = 'moved'", "REMOVE n:Core SET n:Fringe", "MATCH (n)-[l:LINK]-() DELETE l"]
)
def test_a_model_writes_nothing_after_an_edit(store, mail, edit):
    model = mail.fit("cn")
    for _ in range(2):
        model.predict(3, write=True)
    store.query(f"MATCH (n:Core {{dataset: 'mail', id: 'c'}}) {edit}", write=True)
    with pytest.raises(cflp.CflpError, match="nothing was written"):
        model.predict(3, write=True)
    assert len(store.runs("mail")) == 2


def test_a_saved_query_refuses_what_it_does_not_know(store, mail):
    for query, parameters, message in [
        ("neighbourhood", {"node": "ann@acme.org"}, f"not in dataset 'mail'. Did you mean '{ANN}'"),
        ("predictions-for", {"node": "nobody"}, "not in dataset"),
        ("predictions-for", {"node": "b", "pairs": "cores"}, "no kind of pairs"),
        ("bridges", {"node": "b", "other": ZED}, "not in the core"),
        ("predictions", {"run": "12345678"}, "no stored prediction"),
    ]:
        with pytest.raises(cflp.InputError, match=message):
            store.query(query, {"dataset": "mail", **parameters})
    assert store.query("neighbourhood", {"dataset": "mail", "node": ANN.upper()})["partner"].tolist() == list("bgy")
