"""The store keeps each contact's way, and an append can merge two stored nodes."""

import shlex

import numpy as np
import pandas as pd
import pytest

import cflp_graph as cflp
from cflp_graph.data.links import FORWARD, Links
from cflp_graph.data.network import Network, text_index
from cflp_graph.store.records import existing_record
from cflp_graph.store.snapshots import SnapshotReader

MAIL = [("a", "b", 2), ("b", "a", 5), ("x", "a", 1), ("a", "x", 1), ("x", "b", 7), ("c", "y", 3), ("y", "x", 4)]
FIND = "".join(f"MATCH ({id}:Core|Fringe {{dataset: 'net', id: '{id}'}}) " for id in "abcxy")


def network(rows, ways=FORWARD, timed=True):
    source, target, times = zip(*rows, strict=True)
    ids = text_index(sorted({*source, *target}))
    links = Links.from_contacts(*map(ids.get_indexer, (source, target)), np.array(times) if timed else None, ways)
    return Network(ids, np.array(ids > "c", np.int8), links)


def sent(graph):
    source, target, times, is_known = graph.links.sent()
    times = np.zeros(len(source)) if times is None else times
    return sorted(zip(graph.ids[source[is_known]], graph.ids[target[is_known]], times[is_known], strict=True))


def edit(store, change):
    return store.query(FIND + change, write=True)


def mend(cli, use, names):
    with pytest.raises(cflp.InputError, match=names) as error:
        use()
    cli(*shlex.split(str(error.value).splitlines()[-1])[1:])


@pytest.mark.parametrize("timed", [True, False])
def test_ways_survive_every_change(store, timed):
    def expected(rows):
        return sent(network(rows, timed=timed))

    net = store.load("net", network(MAIL, None, timed), replace=True)
    assert net.network().links.ways is None
    store.load("net", network(MAIL[1:3], timed=timed), append=True)  # no new contact, only ways
    assert sent(net.network()) == expected(MAIL[1:3])
    store.load("net", network(MAIL, timed=timed), append=True)
    assert sent(net.network()) == expected(MAIL)
    (derived,) = store.derive("net", "derived", core=["x", "y"], replace=True)
    assert sent(derived.network()) == expected(MAIL)
    store.drop("net", node="b")
    assert sent(net.network()) == expected([row for row in MAIL if "b" not in row])
    store.load("net", network(MAIL[:3], timed=timed), replace=True)
    assert sent(net.network()) == expected(MAIL[:3])


def test_a_snapshot_with_contacts_has_their_senders(store):
    store.load("net", network(MAIL), replace=True)
    reader = SnapshotReader(store._database, existing_record(store._database, "net"), contacts=True)
    snapshot = reader.with_fringe(reader.fringe(None, None).nodes, None)
    assert sent(snapshot) == sorted(MAIL[:-1])


@pytest.mark.parametrize("ways", ["[1]", "[1, 4]", "[1, -1]", "'>>'", "1", "[true, true]", "[1.0, 2.0]"])
def test_odd_ways_are_named_and_mended(store, cli, ways):
    net = store.load("net", network(MAIL), replace=True)
    edit(store, f"MATCH (a)-[link:LINK]-(b) SET link.ways = {ways}")
    with pytest.raises(cflp.InputError, match="has ways"):
        store.query("top-outsiders", {"dataset": "net"})
    mend(cli, net.network, "has ways")
    assert sent(net.network()) == sorted(MAIL[2:])
    assert net.info().contacts == 6


def test_mended_times_keep_their_ways(store, cli):
    net = store.load("net", network(MAIL), replace=True)
    edit(store, "MATCH (a)-[link:LINK]-(b) SET link.times = [5, 2, 5], link.ways = [2, 1, 1]")
    mend(cli, net.network, "rising")
    assert sent(net.network()) == sorted([*MAIL, ("a", "b", 5)])


@pytest.mark.parametrize("timed", [True, False])
def test_links_that_point_the_other_way(store, cli, timed):
    net = store.load("net", network(MAIL, timed=timed), replace=True)
    time = "time: 2, " if timed else ""
    edit(store, f"CREATE (y)-[:LINK {{{time}ways: [1]}}]->(c), (y)-[:LINK {{{time}ways: [1]}}]->(a)")
    mend(cli, net.network, "2 LINKs")
    store.load("net", network([("y", "a", 9)], timed=timed), append=True)
    assert sent(net.network()) == sent(network([*MAIL, ("y", "c", 2), ("y", "a", 2), ("y", "a", 9)], timed=timed))


@pytest.mark.parametrize("more", [[], [("z", "b", 8)]])
@pytest.mark.parametrize("aliases", [{"a": "y"}, {"x": "c", "b": "new"}, {"a": "b", "x": "y"}])
def test_an_append_merges_stored_nodes_as_a_load_would(store, aliases, more):
    nodes = pd.DataFrame({"id": list("abxy"), "team": ["A", "B", "X", None]})
    net = store.load("net", network(MAIL), nodes=nodes, replace=True)
    whole = store.load("whole", network(MAIL + more), nodes=nodes, replace=True).network()
    expected = store.load("whole", whole, aliases=aliases, replace=True).network()
    merged = store.load("net", network(more) if more else None, append=True, aliases=aliases).network()
    assert merged.fingerprint() == expected.fingerprint()
    assert sent(merged) == sent(expected)
    assert merged.rules.aliases == aliases
    assert net.info().contacts == expected.counts().contacts


def test_a_merge_keeps_what_was_added_in_cypher(store):
    store.load("net", network(MAIL), replace=True)
    edit(store, r"MATCH (x)-[l:LINK]-(b) SET l.note = 'n', x:`V``IP` CREATE (c)-[:`a\u005Cu0060 b` {n: 1}]->(x)")
    store.load("net", append=True, aliases={"x": "y"})
    found = store.query(
        "MATCH (:Core {dataset: 'net', id: 'c'})-[own {n: 1}]->(y)-[l:LINK]-({id: 'b'}) "
        "RETURN y.id, type(own), l.note, 'V`IP' IN labels(y)"
    )
    assert found.to_numpy().tolist() == [["y", r"a\u0060 b", "n", True]]


def test_a_member_stays_one_under_an_address_that_the_pattern_misses(store, cli, tmp_path):
    rows = [("a@in.org", "b@in.org", 1), ("a@home.org", "b@in.org", 2), ("c@in.org", "b@in.org", 3)]
    net = store.load("net", rows, time=3, core_match="@in", replace=True)
    (tmp_path / "aliases.csv").write_text("alias,id\na@in.org,a@home.org\nc@in.org,c@new.org\n")
    cli("load", "net", "--append", "--aliases", tmp_path / "aliases.csv")
    store.load("net", [("a@in.org", "c@in.org", 4)], time=3, append=True)
    merged = net.network()
    assert list(merged.ids) == ["a@home.org", "b@in.org", "c@new.org"]
    assert merged.attributes["domain"].tolist() == ["home.org", "in.org", "new.org"]
    assert (merged.counts().core, merged.counts().contacts) == (3, 4)


def test_a_run_that_names_an_old_id_is_still_checked(store):
    rows = [(member, "x", time) for time, member in enumerate("abc")] + [("a", "x", 9)]
    net = store.load("merged", pd.DataFrame(rows, columns=["source", "target", "time"]), core=list("abc"))
    net.predict(3, score="cn", horizon=5, write=True)
    later = pd.DataFrame([("a", "c", 10), ("a", "x", 12), ("a", "x", 20)], columns=["source", "target", "time"])
    store.load("merged", later, append=True, aliases={"a": "d", "b": "d"})
    (run,) = net.check().runs
    assert (run.outcome.hits, run.outcome.left_out) == (1, 2)
    rows = store.query("predictions", {"dataset": "merged"})
    found = rows[["source", "target", "linked_since", "contacts_in_window"]].to_numpy().tolist()
    assert sorted(found) == [["a", "b", False, 0], ["a", "c", True, 1], ["b", "c", True, 1]]
