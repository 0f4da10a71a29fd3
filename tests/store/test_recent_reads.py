"""A second analysis reads no links, and still sees what anyone has changed."""

import pytest
from graphs import contacts

import cflp_graph as cflp
from cflp_graph.store import recent, snapshots
from cflp_graph.store.bolt import cypher

FIRST_LINK = "MATCH (:Core {dataset: 'net'})-[link:LINK]-(:Core) WITH link ORDER BY link.time LIMIT 1 "


@pytest.fixture
def reads(monkeypatch):
    """The queries for links, as they are run."""
    queries = []
    read_links = snapshots.read_links

    def recorded(database, record, query, *arguments, **keywords):
        queries.append(query)
        return read_links(database, record, query, *arguments, **keywords)

    monkeypatch.setattr(snapshots, "read_links", recorded)
    return queries


def listed(dataset):
    return dataset.predict(1000, score="ra", show="team", check=False).to_frame()


@pytest.mark.parametrize(
    "edit",
    [
        FIRST_LINK + "DELETE link",
        "MATCH (outsider:Fringe {dataset: 'net'}) WITH outsider LIMIT 20 DETACH DELETE outsider",
        "MATCH (member:Core {dataset: 'net'}) SET member.team = 'other'",
    ],
)
def test_only_a_commit_makes_it_read_again(store, reads, edit):
    dataset = store.load("net", contacts(), core_match="^c")
    store.query("MATCH (member:Core {dataset: 'net'}) SET member.team = 'one'", write=True)
    before = listed(dataset)
    assert reads
    reads.clear()
    assert listed(dataset).equals(before) and not reads
    with cflp.connect() as someone_else:
        someone_else.query(edit, write=True)
        after = listed(someone_else["net"])
    assert listed(dataset).equals(after) and not after.equals(before)


def test_groups_and_their_order_are_read_once_too(store, monkeypatch):
    dataset = store.load("net", contacts(), core_match="^c")
    store.query("MATCH (outsider:Fringe {dataset: 'net'}) SET outsider.team = right(outsider.id, 1)", write=True)
    before = dataset.prefix(2, by="team").nodes.tolist()
    queries = []
    read = store._database.read
    monkeypatch.setattr(store._database, "read", lambda query, **values: queries.append(query) or read(query, **values))
    assert dataset.prefix(2, by="team").nodes.tolist() == before
    assert set(queries) == {cypher("export/record")}
    store.query("MATCH (outsider:Fringe {dataset: 'net'}) SET outsider.team = 'one'", write=True)
    assert len(dataset.prefix(2, by="team").nodes) == len(dataset.prefix().nodes) > len(before)


def test_what_is_kept_is_bounded(monkeypatch):
    monkeypatch.setattr(recent, "MOST_BYTES", 250)
    kept = recent.RecentReads()
    for key, size in (("old", 100), ("new", 100), ("huge", 1000)):
        kept.get(key, lambda size=size: bytes(size))
    assert kept.get("new", lambda: None) == bytes(100)
    assert kept.get("old", lambda: None) is None and kept.get("huge", lambda: None) is None
