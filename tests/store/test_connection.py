"""Connections that break, addresses that are wrong, and writers that are alive."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from types import SimpleNamespace
from urllib.parse import urlsplit

import neo4j
import pytest

import cflp_graph as cflp
from cflp_graph.server import PrivateServer
from cflp_graph.store import bolt, records
from cflp_graph.store.records import State
from cflp_graph.store.writer import Writer, writing

PATH = [("a", "b"), ("b", "c"), ("c", "d")]
COMMIT = b"\x00\x02\xb0\x12\x00\x00"


class Relay:
    """Passes connections on to the server under test, and breaks them as a network would."""

    def __init__(self, uri):
        self.server = urlsplit(uri).hostname, urlsplit(uri).port
        self.listener, self.sockets = socket.create_server(("127.0.0.1", 0)), []
        self.uri = f"bolt://127.0.0.1:{self.listener.getsockname()[1]}"
        self.lose_commit_after = None
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                server, state = socket.create_connection(self.server), SimpleNamespace(marked=False, lost=False)
                self.sockets += [client, server]
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for work in (self.requests, self.answers):
                    threading.Thread(target=work, args=(client, server, state), daemon=True).start()

    def requests(self, client, server, state):
        with suppress(OSError):
            while data := client.recv(65536):
                if self.lose_commit_after and self.lose_commit_after in data:
                    state.marked, self.lose_commit_after = True, None
                state.lost = state.marked and COMMIT in data
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)

    def answers(self, client, server, state):
        with suppress(OSError):
            while (data := server.recv(65536)) and not state.lost:
                client.sendall(data)
            client.shutdown(socket.SHUT_RDWR)

    def drop_connections(self):
        while self.sockets:
            with self.sockets.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def relayed(store):
    """A relay, and a store that is connected through it."""
    auth = None if os.environ.get("NEO4J_URI") else PrivateServer().start().auth
    relay = Relay(store._database.uri)
    with relay.listener, cflp.connect(relay.uri, auth=auth) as through:
        yield relay, through
    relay.drop_connections()


def test_a_dropped_idle_connection_fails_no_call(relayed, capfd):
    relay, store = relayed
    relay.drop_connections()
    store.load("path", PATH)
    relay.drop_connections()
    assert store.query("RETURN 1 AS one")["one"][0] == 1
    relay.drop_connections()
    store.query("MATCH (n:Core {dataset: 'path'}) SET n.seen = coalesce(n.seen, 0) + 1", write=True)
    assert set(store.query("MATCH (n:Core {dataset: 'path'}) RETURN n.seen AS seen")["seen"]) == {1}
    relay.drop_connections()
    with writing(store._database, "path") as writer:
        relay.drop_connections()
        writer.enter(State.DROPPING)
    assert "path" not in store
    assert "retried" not in capfd.readouterr().err


@pytest.mark.parametrize(
    ("query", "runs"), [(b"CREATE (a)-[:LINK", 0), (b"CREATE (d)-[:HAS_RUN", 1), (b"CREATE (a)-[:PREDICTED", 1)]
)
def test_a_commit_whose_answer_is_lost_is_not_repeated(relayed, query, runs):
    relay, store = relayed
    store.load("path", PATH)
    relay.lose_commit_after = query
    with pytest.raises(cflp.ServerError, match="before it confirmed"):
        store.load("path", PATH, replace=True).predict(2, score="cn", check=False, write=True)
    store.load("path", PATH[:1], append=True)
    found = store.query("MATCH (:Core {dataset: 'path'})-[r]->() RETURN type(r) AS type")["type"].tolist()
    assert sorted(found) == ["LINK"] * 3 + ["PREDICTED"] * 2 * runs
    assert len(store.runs("path")) == runs


def test_a_server_that_never_answered_is_tried_once(monkeypatch):
    waits = []
    monkeypatch.setattr("neo4j._sync.work.session.sleep", waits.append)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(cflp.ServerError, match="Cannot reach"):
            cflp.connect(f"bolt://127.0.0.1:{unheard.getsockname()[1]}")
    assert not waits


@pytest.mark.parametrize(
    "uri",
    ["http://h:7474", "https://h", "h:7687", "h", "bolt://", "bolt://h:x", "bolt://h:99999", "bolt://[", "bolt://a..b"],
)
def test_a_bad_address_is_refused_before_any_connection(uri):
    with pytest.raises(cflp.InputError, match="not a Neo4j address"):
        bolt.Database(uri, None, None)


def test_a_password_in_an_address_is_not_shown():
    with pytest.raises(cflp.InputError, match="NEO4J_PASSWORD") as refusal:
        bolt.Database("bolt://neo4j:secret@h", None, None)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(("agent", "message"), [("5.20.0", "5.20, .* 5.21 or later"), ("2025.01.0", "failed")])
def test_a_server_that_cannot_read_the_first_query_is_asked_its_version(server, monkeypatch, agent, message):
    monkeypatch.setattr(records, "cypher", lambda name: "CYPHER 4 RETURN 1")
    monkeypatch.setattr(neo4j.Driver, "get_server_info", lambda _: SimpleNamespace(agent=f"Neo4j/{agent}"))
    with pytest.raises(cflp.ServerError, match=message):
        cflp.connect()


def test_a_live_writer_is_left_alone_without_a_word(store):
    store.load("path", PATH)
    with writing(store._database, "path") as writer:
        writer.enter(State.STAGING)
        listed = subprocess.run([sys.executable, "-m", "cflp_graph", "list"], capture_output=True, timeout=60)
        assert (listed.returncode, listed.stderr) == (0, b"") and b"path" in listed.stdout
        writer.enter(State.STAGING)  # fails if the other took over


def test_only_an_interrupted_change_is_called_so(store, cli, monkeypatch):
    store.load("path", PATH)
    Writer(store._database, "path").enter(State.STAGING)
    seen_while_changing = records.all_records(store._database)
    assert "Tidying up" in cli("list").stderr
    monkeypatch.setattr("cflp_graph.store.changes.all_records", lambda _: seen_while_changing)
    assert cli("list").stderr == ""
