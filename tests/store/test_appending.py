"""An append that reads only what it touches stores, and says, what one that reads everything does."""

import logging
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import cflp_graph as cflp
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.loading import Incoming
from cflp_graph.io.network.contacts import Reading
from cflp_graph.store import appending
from cflp_graph.store.changes import described

DAY, START = 86_400, 1_704_067_200
MEMBERS = [f"m{number}@acme.example" for number in range(8)]
OUTSIDERS = [f"o{number}@else.example" for number in range(8)]
# One who was never answered, one who soon will have written as long, and one who writes to a member who does not.
SILENT = ["feed@else.example", "keen@else.example", "fan@else.example"]
NEWCOMERS = ["M9@Acme.example", "mute@acme.example", "new@gmail.com", "noreply@else.example", "m@acme.org", "x", "old"]
NODES = pd.DataFrame({"id": ["x", "m0@acme.example"], "team": ["a", "b"]})
KINDS = {
    "directed": ({"core_match": "acme", "all_recorded": True}, {"directed": True}),
    "undirected": ({"core_match": "acme", "all_recorded": True}, {"directed": False}),
    "listed": ({"core": MEMBERS}, {"directed": True}),
    "untimed": ({"core": MEMBERS}, {"directed": True, "time": "none"}),
}


def table(rows):
    return pd.DataFrame(rows, columns=["source", "target", "time"])


def chatter(rng, people, count, first_day, days):
    times = START + rng.integers(first_day * DAY, (first_day + days) * DAY, count)
    return list(zip(rng.choice(people, count).tolist(), rng.choice(people, count).tolist(), times, strict=True))


def history(rng):
    rows = chatter(rng, MEMBERS + OUTSIDERS, 600, 0, 60)
    for sender, recipient, days in zip(SILENT, (*MEMBERS[:2], "mute@acme.example"), (12, 9, 12), strict=True):
        rows += [(sender, recipient, START + day * DAY) for day in range(days)]
    return rows


@pytest.fixture
def reads(monkeypatch):
    """How many appends read the whole dataset."""
    counts = Counter()
    of_whole = appending._of_whole

    def counted(*arguments):
        counts["whole"] += 1
        return of_whole(*arguments)

    monkeypatch.setattr(appending, "_of_whole", counted)
    return counts


def check_append(store, caplog, rows, **options):
    """Against the same rows added to the whole network in memory. Gives the notes."""

    def notes():
        said = [message for message in caplog.messages if not message.startswith("The addresses by category")]
        caplog.clear()
        return said

    old = store["net"].network()
    with caplog.at_level(logging.WARNING, "cflp_graph"):
        notes()
        expected = Incoming(table(rows), Reading(**options), CoreRule(), None, None).added_to(old)
        expected_notes = notes()
        store.load("net", table(rows), append=True, **options)
        assert notes() == expected_notes
    assert store["net"].network().fingerprint() == expected.fingerprint()
    record = store.query("MATCH (d:CflpDataset {name: 'net'}) RETURN d")["d"][0]
    wanted = {key: value for key, value in described(expected).items() if key not in ("version", "outline")}
    assert {key: record.get(key) for key in wanted} == wanted
    return expected_notes


@pytest.mark.parametrize("kind", KINDS)
def test_appends_store_what_the_whole_would_give(store, caplog, reads, kind):
    rng = np.random.default_rng(list(KINDS).index(kind))
    core, reading = KINDS[kind]
    store.load("net", table(history(rng)), nodes=NODES, aliases={"old": MEMBERS[2]}, **core, **reading)
    for day in range(60, 68):
        rows = chatter(rng, MEMBERS + OUTSIDERS, 10, day, 1)
        rows += chatter(rng, [*MEMBERS[:2], *SILENT, *NEWCOMERS], 3, rng.choice([day, 5]), 1)
        check_append(store, caplog, rows, **reading)
    assert reads["whole"] <= 4


@pytest.mark.parametrize(
    ("row", "node", "reason", "whole"),
    [
        ((SILENT[0], MEMBERS[5]), SILENT[0], "unanswered", 0),
        ((MEMBERS[5], SILENT[0].upper()), SILENT[0], "other domain", 0),
        ((SILENT[1], MEMBERS[5]), SILENT[1], "unanswered", 1),
        (("mute@acme.example", MEMBERS[5]), SILENT[2], "unanswered", 1),
        (("acme@else.example", "acme2@else.example"), OUTSIDERS[0], "own domain", 1),
    ],
)
def test_categories_follow_even_where_no_row_names_the_node(store, caplog, reads, row, node, reason, whole):
    rows = history(np.random.default_rng(0))
    store.load("net", table(rows), core_match="acme", all_recorded=True, directed=True)
    more = [(*row, START + 60 * DAY + second) for second in (1, 2)]
    check_append(store, caplog, more, directed=True)
    network = store["net"].network()
    assert (network.attributes["category_reason"][network.ids.get_loc(node)], reads["whole"]) == (reason, whole)
    both = store.load("both", table(rows + more), core_match="acme", all_recorded=True, directed=True)
    assert network.fingerprint() == both.network().fingerprint()


def test_a_gap_is_noted_though_it_grew_over_several_appends(store, caplog, reads):
    rng = np.random.default_rng(0)
    store.load("net", table(chatter(rng, MEMBERS, 3000, 0, 60)), core=MEMBERS[:4])
    for day in (61, 63):
        check_append(store, caplog, [(*MEMBERS[:2], START + day * DAY)])
    assert not reads
    assert "now has a gap" in check_append(store, caplog, chatter(rng, MEMBERS, 300, 66, 6))[-1]


@pytest.mark.parametrize(
    "edit",
    [
        "MATCH (n:Fringe {dataset: 'net', id: 'o7@else.example'}) DETACH DELETE n",
        "MATCH (n:Core {dataset: 'net', id: 'm7@acme.example'}) REMOVE n:Core SET n:Fringe",
        "MATCH (:Core {dataset: 'net', id: 'm7@acme.example'})-[link]-() DELETE link",
        "MATCH (d:CflpDataset {name: 'net'}) REMOVE d.outline",
    ],
)
def test_the_whole_is_read_once_after_an_edit_or_an_earlier_version(store, caplog, reads, edit):
    store.load("net", table(history(np.random.default_rng(0))), core_match="acme", all_recorded=True)
    store.query(edit, write=True)
    for second in (1, 2):
        check_append(store, caplog, [(*MEMBERS[:2], START + 60 * DAY + second)])
    assert reads["whole"] == 1


def test_a_broken_link_is_not_written_over(store):
    store.load("net", table([("a", "b", 1), ("b", "c", 2)]), time="none")
    store.query("MATCH (a:Core {dataset: 'net'})-[:LINK]->(b) CREATE (b)-[:LINK]->(a)", write=True)
    with pytest.raises(cflp.InputError, match="mend-duplicates"):
        store.load("net", [("a", "b")], append=True)
