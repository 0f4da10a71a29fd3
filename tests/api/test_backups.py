"""A backup and a purge keep all that the database holds, and nothing that it once held."""

import io
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import cflp_graph as cflp
from cflp_graph.server import PrivateServer, processes
from cflp_graph.server import backup as folders

# Neo4j packs short and plain strings into fewer bits, where no search would find them.
SECRET = "erased~person"  # in lower case, as an id with an @ is stored
PADDING = "~é@" * 30
OWN_GRAPH = """
CREATE (a:Own:`Odd ``label` {name: 'a', `odd ``key`: 'Zoë 李', bytes: $bytes, no_bytes: $no_bytes, empty: [],
         whole: -9223372036854775808, real: 1.0, nan: 0.0 / 0.0, yes: true, reals: [1.0, 2.5], texts: ['x', ''],
         day: date('+12345-01-02'), days: [date('0000-01-01'), date('2024-02-29')], one_day: [date('2024-01-01')],
         local: localdatetime('2024-01-01T01:02:03.123456789'), clock: localtime('12:00'), zoned: time('12:00-03:30'),
         first: datetime('2024-10-27T02:30+02:00[Europe/Berlin]'),
         second: datetime({epochSeconds: 1729992600, timezone: 'Europe/Berlin'}),
         old: datetime('1850-01-01T00:00[Europe/Berlin]'), offset: datetime('2024-01-01T00:00+05:45'),
         span: duration({months: -1, days: 2, nanoseconds: -3}), spans: [duration('P1D')],
         place: point({latitude: 1.5, longitude: 2, height: 3}), places: [point({x: 1, y: 2})]}),
       (b {name: 'b'}), (a)-[:`ODD ``TYPE` {at: [datetime('2024-01-01T00:00Z')], bytes: $bytes}]->(b),
       (a)-[:SELF]->(a), (b)-[:TWICE {n: 1}]->(a), (b)-[:TWICE {n: 2}]->(a)
"""
OWN_SCHEMA = [
    "CREATE CONSTRAINT own_name FOR (n:Own) REQUIRE n.name IS UNIQUE",
    "CREATE CONSTRAINT own_twice FOR ()-[r:TWICE]-() REQUIRE r.n IS UNIQUE",
    "CREATE TEXT INDEX `own ``text` FOR (n:Own) ON n.name",
    "CREATE POINT INDEX own_place FOR (n:Own) ON n.place",
    "CREATE FULLTEXT INDEX own_words FOR (n:Own) ON EACH [n.name] "
    "OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}",
    "CREATE VECTOR INDEX own_vector FOR (n:Own) ON n.reals OPTIONS {indexConfig: {`vector.dimensions`: 2}}",
]
# A purge renews the first two. It drops the outline, which can name an erased member's domain; an append makes it anew.
VALUES = "[key IN keys(x) WHERE NOT (x:CflpDataset AND key IN ['version', 'writer', 'outline']) | "
VALUES += "key + valueType(x[key]) + toString(size([] + x[key])) + reduce(text = '', "
VALUES += "value IN [] + x[key] | text + ' ' + toString(value))]"
CONTENTS = [
    f"MATCH (x) RETURN labels(x) + {VALUES}",
    f"MATCH (a)-[x]->(b) RETURN [type(x), 'from ' + coalesce(a.id, a.name), 'to ' + coalesce(b.id, b.name)] + {VALUES}",
    "SHOW INDEXES YIELD createStatement, state RETURN [createStatement, state]",
    "SHOW CONSTRAINTS YIELD createStatement RETURN [createStatement]",
]


def contents():
    with cflp.connect() as store:
        return [sorted(map(sorted, store.query(query).iloc[:, 0])) for query in CONTENTS]


def traces(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and file.suffix != ".jar"]
    return [file for file in files if SECRET.encode() in file.read_bytes()]


def unpacked(dump):
    """A dump is a zstd stream, after a header of its own."""
    packed = dump.read_bytes()
    stream = io.BytesIO(packed[packed.index(b"\x28\xb5\x2f\xfd") :])
    return pa.CompressedInputStream(stream, "zstd").read()


def test_a_backup_and_a_purge_keep_all_but_what_was_deleted(fresh_server, cli):
    """One story, since each step costs several launches."""
    home = fresh_server.home
    with cflp.connect() as store:
        store.load("dropped", [(f"{SECRET}{PADDING}1", "b")])
        store.load("replaced", [(f"{SECRET}{PADDING}2", "b")])
        for statement in OWN_SCHEMA:
            store.query(statement, write=True)
        store.query(f"CREATE (n:Own:`{SECRET}` {{name: '{SECRET}', `{SECRET}`: 1}})-[:`{SECRET}`]->(n)", write=True)
        store.query(OWN_GRAPH, {"bytes": bytes(range(256)), "no_bytes": b""}, write=True)
        store.query(f"MATCH (n:`{SECRET}`) DETACH DELETE n", write=True)
        network = cflp.generate.heavy_tailed(50, 300, 100, 600, repeats=1)
        ways = np.arange(network.counts().contacts, dtype=np.uint8) % 4
        store.load("replaced", replace(network, links=replace(network.links, ways=ways)), replace=True)
        store.drop("dropped")
    before = contents()
    with cflp.connect() as store:
        store.load("half-dropped", [(f"{SECRET}{PADDING}3", "b")])
        store.query("MATCH (d:CflpDataset {name: 'half-dropped'}) SET d.state = 'dropping'", write=True)

    cli("db", "backup", "all.dump")
    assert SECRET.encode() not in unpacked(Path("all.dump"))
    assert b"odd `key" in unpacked(Path("all.dump"))
    assert Path("all.dump").stat().st_mode & 0o077 == 0 or sys.platform == "win32"
    assert traces(home / "data")

    assert "already exists" in cli("db", "backup", "all.dump", status=2).stderr

    # The data outlasts a stop, a lost password and a bad restore.
    with cflp.connect() as store:
        store.load("since", [("a", "b")])
    since = contents()
    assert since != before
    assert "has stopped" in cli("db", "stop").stdout
    assert json.loads(cli("db", "status", "--format", "json", status=3).stdout)["running"] is False
    fresh_server.password_file.unlink()
    Path("bad.dump").write_bytes(Path("all.dump").read_bytes()[:2000])
    assert "nothing was changed" in cli("db", "restore", "bad.dump", "--yes", status=2).stderr
    assert contents() == since

    with cflp.connect() as store:
        store.load("seen", [("a", "b")])  # by a store that stays open, and has seen commits that the dump has not
        cli("db", "restore", "all.dump", "--yes")
        assert list(store) == ["replaced"]
        assert np.array_equal(store["replaced"].network().links.ways, ways)
    assert contents() == before
    assert traces(home / "data-before-restore")

    with cflp.connect() as store:
        store.load("later", [(f"{SECRET}{PADDING}4", "b")])
        store.drop("later")
    with (home / "logs" / "debug.log").open("a") as log:
        log.write(SECRET)
    cli("db", "purge", "--yes")
    assert traces(home) == []
    assert not (home / "scratch").exists()
    assert contents() == before
    with cflp.connect() as store:
        assert np.array_equal(store["replaced"].network().links.ways, ways)


def test_a_purge_leaves_no_trace_of_one_person_and_an_open_store_carries_on(fresh_server, cli):
    person, alias = f"{SECRET}{PADDING}", f"{SECRET}{PADDING}-at-home"
    ring = [person, *"bcdefg"]
    pairs = [*zip(ring, ring[1:] + ring[:1], strict=True), (alias, "x"), ("d", "x")]
    with cflp.connect() as store:
        for name in ("dropped", "deleted"):
            network = store.load(name, pairs, core=ring, aliases={alias: person, "bee": "b"}).network()
            owned = replace(network, rules=replace(network.rules, owners=[person, "b"]))
            dataset = store.load(name, owned, replace=True)
            for lists in ({"top": 50}, {"per_node": 3}, {"for_": person}):
                dataset.predict(score="cn", check=False, write=True, **lists)
        cli("drop", "dropped", "--node", person, "--yes")
        store.query("MATCH (n:Core {dataset: 'deleted', id: $id}) DETACH DELETE n", {"id": person}, write=True)
        model = store["dropped"].fit("cn")
        before = model.predict(5).to_frame()
        assert traces(fresh_server.home)

        cli("db", "purge", "--yes")
        assert traces(fresh_server.home) == []
        model.predict(5, write=True)
        for name in ("dropped", "deleted"):
            assert store[name].predict(5, score="cn", check=False).to_frame().equals(before)
            rules = store[name].network().rules
            assert (rules.owners, rules.aliases) == (["b"], {"bee": "b"})
        assert store.runs("deleted")["rows_kept"].tolist() == store.runs("dropped")["rows_kept"].tolist()[:2]
        assert store.runs("deleted")["rows_kept"].min() > 0


def test_a_foreign_dump_is_refused_unless_asked_for_and_then_replaces_a_database_that_cannot_start(
    fresh_server, cli, tmp_path
):
    with cflp.connect() as store:
        store.query("CREATE (:Film {title: 'Theirs'})", write=True)
    theirs = contents()
    fresh_server.stop()
    fresh_server.program.admin("database", "dump", "neo4j", f"--to-path={tmp_path}")
    with cflp.connect() as store:
        store.load("stays", [("a", "b")])
    before = contents()
    assert "not a backup of cflp's" in cli("db", "restore", "neo4j.dump", "--yes", status=2).stderr
    assert contents() == before
    assert not (fresh_server.home / "scratch").exists()

    fresh_server.stop()
    store_file = "databases/neo4j/neostore"
    (fresh_server.home / "data" / store_file).write_bytes(b"ruined")
    with pytest.raises(cflp.ServerError, match="did not start"):
        fresh_server.start()
    cli("db", "restore", "neo4j.dump", "--unmarked", "--yes")
    assert contents() == theirs
    assert (fresh_server.home / "data-before-restore" / store_file).read_bytes().startswith(b"ruined")


def test_a_command_that_waited_for_a_killed_restore_finds_its_data(tmp_path, monkeypatch):
    server = PrivateServer(tmp_path)
    for folder in ("data-next", "scratch/data"):
        (server.home / folder).mkdir(parents=True)
    (server.home / "data-next" / "store").write_text("the only copy")
    monkeypatch.setattr(PrivateServer, "start", lambda _: None)  # it came before the other command's turn
    with folders.stopped(server) as scratch:
        assert (server.home / "data" / "store").read_text() == "the only copy"
        assert not list(scratch.iterdir())


def test_a_server_that_a_killed_command_left_is_not_asked_to_write_again(tmp_path, monkeypatch):
    server, ended = PrivateServer(tmp_path), []
    monkeypatch.setattr(processes, "servers", lambda: {123: server.home})
    monkeypatch.setattr(processes, "end", lambda pids, kill: ended.append((pids, kill)))
    assert server.stop()
    assert ended == [([123], True)]


@pytest.mark.parametrize("renames", range(4))
def test_a_swap_that_is_cut_short_leaves_one_whole_database(renames, tmp_path, monkeypatch):
    server = PrivateServer(tmp_path)
    scratch, previous = server.home / "scratch", server.home / "data-before-restore"
    for folder, text in ((server.home / "data", "old"), (scratch / "data", "new"), (previous, "older")):
        folder.mkdir(parents=True)
        (folder / "store").write_text(text)
    allowed, rename = iter(range(renames)), Path.rename

    def rename_until_killed(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", rename_until_killed)
        folders.swap(server, scratch / "data", previous, scratch)
    # A start clears up before it prepares, and need go no further.
    monkeypatch.setattr(PrivateServer, "prepare", lambda _: sys.exit())
    with pytest.raises(SystemExit):
        server.start()
    assert (server.home / "data" / "store").read_text() == ("new" if renames == 3 else "old")
    assert renames < 3 or (previous / "store").read_text() == "old"
    assert not scratch.exists()
    assert not (server.home / "data-next").exists()
