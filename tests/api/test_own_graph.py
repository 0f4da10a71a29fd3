"""Loading the user's own nodes, and writing predictions back beside them."""

import pytest

import cflp_graph as cflp
from cflp_graph.store.own_graph import may_follow_predictions

# People 0 to 19 call each other, and 0 to 11 are staff. Each works at one of the companies 0 to 3.
GRAPH = """
UNWIND range(0, 3) AS number CREATE (company:Firm {id: number, vat: 'v' + number})
WITH collect(company) AS companies
UNWIND range(0, 19) AS number
CREATE (person:Human {id: number, name: 'p' + number, team: number % 2})
FOREACH (_ IN CASE WHEN number < 12 THEN [1] END | SET person:Crew)
FOREACH (company IN [companies[number % 4]] | CREATE (person)-[:WORKS_AT]->(company))
WITH collect(person) AS people
UNWIND range(1, 60) AS call
WITH call, people[call % 12] AS a, people[(call * call / 7) % 20] AS b WHERE a <> b
CREATE (a)-[:RANG {at: datetime('2024-01-01') + duration({days: call})}]->(b)
"""
CALLS = "MATCH (a:Human)-[r:RANG]->(b) RETURN a, r, b"
EVERYTHING = "MATCH (a:Human)-[r]->(b) RETURN a, r, b"
WRITTEN = """
MATCH (a:Human|Firm)-[p:PREDICTED {written_by: 'cflp-graph', dataset: $dataset}]->(b)
RETURN a.name AS source, coalesce(b.name, b.vat) AS target, p.rank AS rank, p.run AS run, p.pairs AS pairs
"""
THEIRS = """
MATCH (a:Human|Firm) OPTIONAL MATCH (a)-[r]->(b) WHERE r.written_by IS NULL
RETURN elementId(a), labels(a), properties(a), elementId(r), properties(r), elementId(b)
ORDER BY elementId(a), elementId(r)
"""
QUICK = {"score": "ra", "check": False, "write_back": True}


@pytest.fixture
def graph(store):
    store.query(GRAPH, write=True)
    yield store
    store.query("MATCH (n:Human|Firm) DETACH DELETE n", write=True)


def written(store, name="own"):
    return store.query(WRITTEN, {"dataset": name}).sort_values(["pairs", "source", "rank"], ignore_index=True)


def pairs(rows):
    return sorted(zip(rows["source"], rows["target"], rows["rank"], strict=True))


def attributes(dataset, id):
    network = dataset.network()
    return network.attributes.loc[network.ids.get_loc(id)].dropna().to_dict()


def test_nodes_of_two_labels_stay_apart_and_keep_their_times(graph, caplog):
    with pytest.raises(cflp.InputError, match=r"20 rows without a time \(WORKS_AT\).*untimed"):
        graph.load("own", cypher=EVERYTHING, key="id")
    dataset = graph.load("own", cypher=EVERYTHING, key="id", core_label="Crew", untimed="earliest")
    assert "share 4 keys" in caplog.text
    network = dataset.network()
    assert (network.counts().core, network.counts().fringe, network.dates) == (12, len(network.ids) - 12, True)
    assert len(network.ids) == 24
    wanted = {"label": "Human", "Crew": True, "Firm": False, "id_": 3, "name": "p3", "team": 1}
    assert attributes(dataset, "Human:3").items() >= wanted.items()
    assert attributes(dataset, "Firm:3")["vat"] == "v3"

    calls = graph.load("calls", cypher=CALLS).network()
    assert set(network.links.times) == set(calls.links.times)
    assert network.counts().contacts == calls.counts().contacts + 20
    skipped = graph.load("skipped", cypher=EVERYTHING, key=["Human.name", "vat"], untimed="skip")
    assert skipped.network().counts() == calls.counts()
    paths = graph.load("paths", cypher="MATCH p = (:Human)-[:RANG*1..2]->() RETURN p")
    assert paths.network().fingerprint() == calls.fingerprint()

    # The same rows again are nothing new, even if the untimed come alone.
    graph.load("own", cypher="MATCH (a)-[:WORKS_AT]->(b) RETURN a, b", untimed="earliest", append=True)
    assert dataset.network().fingerprint() == network.fingerprint()


def test_a_load_with_no_core_names_the_labels_that_could_choose_one(graph, caplog):
    graph.load("crew", cypher=CALLS, core_label="Crew")
    assert "No core was given" not in caplog.text
    graph.load("everyone", cypher=CALLS)
    assert "these labels: Crew (12). If" in caplog.text
    assert "`core_label`" in caplog.text


def test_plain_ids_that_clash_are_reported(graph, caplog):
    graph.load("own", cypher="MATCH (a:Human)-[:RANG]->(b) RETURN a.id, b.id")
    assert "share" not in caplog.text
    dataset = graph.load("own", cypher="MATCH (a:Human)-[r]->(b) RETURN a.id AS source, b.id AS target", replace=True)
    assert "Nodes of different labels share 4 ids" in caplog.text
    assert len(dataset.network().ids) == 20
    with pytest.raises(cflp.InputError, match="not loaded from them"):
        dataset.predict(**QUICK)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"key": "team"}, r"several nodes have \d.*'Human.id', 'Human.name'"),
        ({"key": "Human.vat"}, "missing from"),
        ({"key": "Humen.id"}, "names no label"),
        ({"key": ["Human.id", "name"]}, "no effect"),
        ({"core_label": "Stuff"}, "no label 'Stuff'"),
        ({"core_label": "Crew", "core_top": 3}, "only one of"),
        ({"untimed": "skip", "time": "none"}, "no effect"),
        ({"cypher": CALLS.replace("Human", "human")}, "no rows.*spells labels"),
        ({"cypher": "MATCH (:Human)-[r:RANG]->() RETURN r"}, "both nodes"),
        ({"cypher": "MATCH (a:Human)-[:RANG]->(b) RETURN a, collect(b)"}, "UNWIND"),
        ({"cypher": "MATCH (a:Human)-[:RANG]->(b)-[:RANG]->(c) RETURN a, b, c"}, "Choose two"),
        ({"cypher": "MATCH (a:Human)-[:RANG]->(b) RETURN a.id, b.id", "key": "id"}, "returns nodes"),
        ({"cypher": None, "data": [("a", "b")], "key": "id"}, "no effect without"),
    ],
)
def test_a_load_that_is_unclear_is_refused(graph, options, message):
    with pytest.raises(cflp.InputError, match=message):
        graph.load("own", **{"cypher": CALLS} | options)
    assert "own" not in graph


def test_the_nightly_recipe_replaces_only_its_own_and_never_reads_them(graph, cli):
    graph.query(
        "MATCH (a:Human {id: 0}), (b:Human {id: 19}) CREATE (a)-[:PREDICTED {dataset: 'own', run: 'x'}]->(b)",
        write=True,
    )
    theirs = graph.query(THEIRS)
    load = ["load", "own", "--replace", "--key", "name", "--core-label", "Crew", "--cypher"]
    # Neither the type of a relationship nor a label keeps the toolkit's own out of this query.
    load.append("MATCH (a)-->(b) WHERE NOT b:Firm AND NOT a:Bystander RETURN a, b")
    predict = ["predict", "own", "--per-node", "10", "--write-back", "--score", "ra", "--no-check"]
    cli(*load)
    first = graph["own"].network()
    cli(*predict)
    last_night = written(graph)
    graph.derive("own", "other", core_where="team=0")[0].predict(3, **QUICK)
    others = written(graph, "other")
    assert len(others) == 3

    cli(*load)
    assert graph["own"].network().fingerprint() == first.fingerprint()
    assert f"in place of {len(last_night)} earlier" in cli(*predict).stderr
    tonight = written(graph)
    assert pairs(tonight) == pairs(graph["own"].predict(per_node=10, score="ra", check=False).to_frame())
    assert set(tonight["run"]) == {graph.runs("own")["run"].iloc[-1]} != set(last_night["run"])

    # Plain ids do not show that they are those of a stored dataset.
    plain = "MATCH (a)-->(b) WHERE NOT b:Firm AND NOT a:Bystander RETURN a.id, b.id"
    assert graph.load("plain", cypher=plain).network().counts().core_core == len(first.links)
    with pytest.raises(cflp.InputError, match="writes"):
        graph.load("bad", cypher="MATCH (a:Human)-->(b) SET a.seen = true RETURN a, b")
    assert written(graph).equals(tonight)

    cli("drop", "own", "--yes")
    assert written(graph).empty
    assert written(graph, "other").equals(others)
    assert graph.query(THEIRS).equals(theirs)


def test_one_list_or_one_kind_leaves_the_others(graph):
    dataset = graph.load("own", cypher=CALLS, key="name", core_label="Crew")
    model = dataset.fit("ra")
    everyone = model.predict(per_node=2, write_back=True).to_frame()
    one = model.predict(1, for_="p3", write_back=True).to_frame()
    outside = dataset.predict(2, pairs="fringe", horizon="10d", **QUICK).to_frame()
    assert pairs(written(graph)) == sorted(pairs(everyone[everyone["source"] != "p3"]) + pairs(one) + pairs(outside))


def test_nothing_is_written_if_a_node_is_gone_or_not_unique(graph):
    dataset = graph.load("own", cypher=CALLS, core_label="Crew")
    dataset.predict(per_node=2, **QUICK)
    before = written(graph)
    changes = {
        "CREATE (:Human {id: 3, twin: true})": "2 nodes that are Human with id = 3",
        "MATCH (n:Human {id: 3}) SET n.id = 33": "no longer has 1 node .* Human with id = 3",
    }
    for change, message in changes.items():
        graph.query(change, write=True)
        with pytest.raises(cflp.InputError, match=message):
            dataset.predict(per_node=3, **QUICK)
        assert written(graph).equals(before)
        assert len(graph.runs("own")) == 1
    # A node that was made anew, as by a restore, is the same node.
    graph.query("MATCH (n:Human {twin: true}) SET n.id = 3, n.name = 'new'", write=True)
    dataset.predict(per_node=3, **QUICK)
    assert list(written(graph)["source"]).count("new") == 3


@pytest.mark.parametrize(("label", "key"), [("My label.v2", "e-mail.work"), ("x`) DELETE n //=", "k\\u0060]:% $a")])
def test_names_stay_text(graph, label, key):
    quoted = [name.replace("`", "``").replace("\\", "\\u005C") for name in (label, key)]
    graph.query("MATCH (n:Human) SET n:`{}`, n.`{}` = 'k' + n.id".format(*quoted), write=True)
    dataset = graph.load("own", cypher=CALLS, key=f"{label}.{key}", core_label=label, all_recorded=True)
    rows = dataset.predict(3, **QUICK).to_frame().replace("^k", "p", regex=True)
    assert pairs(written(graph)) == pairs(rows)


def test_nodes_are_found_through_aliases_appends_and_exports_but_not_pseudonyms(graph, tmp_path):
    early = "MATCH (a:Human)-[r:RANG]->(b) WHERE r.at < datetime('2024-01-20') RETURN a, r, b"
    dataset = graph.load("own", cypher=early, key="name", core_label="Crew", aliases={"p1": "p2", "p4": "four"})
    graph.load("own", cypher="MATCH (a:Human {id: 1})-[r:RANG]->(b) WHERE b.id <> 2 RETURN a, r, b", append=True)
    assert attributes(dataset, "p2")["cflp_origin"] == '["Human", "name", "p2"]'
    graph.load("own", cypher=CALLS, append=True)
    with pytest.raises(cflp.InputError, match="knows Human by 'name'"):
        graph.load("own", cypher=CALLS, key="id", append=True)

    links, nodes = dataset.export(tmp_path / "own.csv")
    rows = graph.load("again", links, nodes=nodes).predict(per_node=2, **QUICK).to_frame()
    assert "four" in set(rows["source"])
    assert pairs(written(graph, "again")) == pairs(rows.replace("four", "p4"))

    (shared,) = graph.derive("own", "again", pseudonymise=tmp_path / "key.csv", replace=True)
    assert shared.network().attributes.empty
    assert written(graph, "again").empty
    with pytest.raises(cflp.InputError, match="not loaded from them"):
        shared.predict(**QUICK)

    graph.load("own", [("p0", "stranger", "2024-06-01")], append=True, core_match=".", all_recorded=True)
    with pytest.raises(cflp.InputError, match="did not come from your graph, such as 'stranger'"):
        dataset.predict(per_node=2, **QUICK)


def test_earlier_runs_follow_ids_that_gain_or_lose_their_label(graph, caplog):
    def load(days, **options):
        query = f"""MATCH (a:Human)-[r:RANG]->(b) WHERE r.at < datetime('2024-01-01') + duration({{days: {days}}})
        RETURN a, r, b"""
        return graph.load("own", cypher=query, key="id", core_label="Crew", replace=True, **options)

    def ring(firm, day):
        graph.query(
            """MATCH (a:Human {id: 0}), (b:Firm {id: $firm})
            CREATE (a)-[:RANG {at: datetime('2024-01-01') + duration({days: $day})}]->(b)""",
            {"firm": firm, "day": day},
            write=True,
        )

    def figures(dataset):
        return [(run.judged, run.outcome.hits) for run in dataset.check().runs]

    graph.query("MATCH (firm:Firm {id: 0}) SET firm.id = 100", write=True)
    ring(100, 5)
    load(40).predict(per_node=5, horizon="15d", **QUICK)
    wanted = figures(load(61))
    assert wanted[0][1] > 0
    ring(1, 61)
    dataset = load(62)
    assert {"Human:1", "Firm:1"} <= set(dataset.network().ids)
    assert figures(dataset) == wanted

    dataset.predict(1, for_="Human:1", **QUICK)
    assert list(written(graph)["source"]).count("p1") == 1
    load(62, time="none").check()
    assert "'1' may be 'Firm:1' or 'Human:1'" in caplog.text
    assert load(61).check().runs[1].owner == "1"


def test_an_append_never_merges_two_labels(graph):
    dataset = graph.load("own", cypher=CALLS, time="none")
    before = set(dataset.network().ids)
    graph.load("own", cypher="MATCH (a)-[:WORKS_AT]->(b) RETURN a, b", append=True)
    assert set(dataset.network().ids) >= before | {"Firm:0", "Firm:3"}
    graph.load("own", cypher="MATCH (a:Human)-[:WORKS_AT]->(b) WHERE a.id > 3 RETURN a, b", replace=True)
    with pytest.raises(cflp.InputError, match="would have the same id"):
        graph.load("own", cypher=CALLS, time="none", append=True)


@pytest.mark.parametrize(
    "pattern",
    [
        "-->",
        "- -",
        "-[r]-",
        "-[*2]-",
        "-[:!RANG]-",
        "-[:%]-",
        "-[:A|PREDICTED]-",
        "-[:$('x')]-",
        "-/**/-",
        "\u2212\u2212",
    ],
)
def test_only_a_query_that_names_every_type_runs_as_it_is(pattern):
    assert not may_follow_predictions("MATCH (a)-[r:RANG|MET*1..2]->(b)<-[:AT {x: 1}]-(c) RETURN a, b")
    assert may_follow_predictions(f"MATCH (a)-[:RANG]->(b){pattern}(c) RETURN a, c")


def test_the_advice_keeps_times_that_have_another_name(graph):
    graph.query("MATCH (:Human)-[r:WORKS_AT]->() SET r.since = date('2020-01-01')", write=True)
    with pytest.raises(cflp.InputError, match=r"RETURN a, b, coalesce\(r.at, r.since\) AS time"):
        graph.load("own", cypher=EVERYTHING, key="id", time="at")
    advised = "MATCH (a:Human)-[r]->(b) RETURN a, b, coalesce(r.at, r.since) AS time"
    assert (graph.load("own", cypher=advised, key="id").network().links.times == 1577836800).sum() == 20
