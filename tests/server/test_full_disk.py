"""A full disk costs no data. A cap on the size of the server's files stands in for one."""

import json
import shutil
import sys
from types import SimpleNamespace

import psutil
import pytest
from graphs import contacts

import cflp_graph as cflp
from cflp_graph.data.network import Counts
from cflp_graph.server import PrivateServer, processes, room
from cflp_graph.server.mending import DataFolder

MEGABYTE = 2**20
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="caps a running process")
EVERY_LINK = """
MATCH (a {dataset: 'before'})-[link:LINK]->(b) RETURN a.id, b.id, properties(link) AS link ORDER BY a.id, b.id
"""


def leave_free(monkeypatch, size):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size))


def fail_a_load(server):
    """Gives the links from before."""
    with cflp.connect() as store:
        store.load("before", contacts(), core_match="^c", replace=True)
        links = store.query(EVERY_LINK)
        process = psutil.Process(server.status().pid)
        log = server.home / "data/transactions/neo4j/neostore.transaction.db.0"
        process.rlimit(psutil.RLIMIT_FSIZE, (log.stat().st_size + 2 * MEGABYTE, psutil.RLIM_INFINITY))
        with pytest.raises(cflp.LimitError, match="may write none over"):
            store.load("before", contacts(core=9000, fringe=9000, rows=30_000), replace=True)
        long_ids = [(f"{number}" * 200, "hub") for number in range(1000, 5000)]
        with pytest.raises(cflp.ServerError, match=r"the disk of .* is full"):
            store.load("before", long_ids, replace=True)
        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    return links


@needs_linux
def test_the_old_data_is_back_at_the_next_command(own_server, cli, monkeypatch):
    monkeypatch.setattr("cflp_graph.store.bolt.SECONDS_TO_RETRY_A_BATCH", 2)
    links = fail_a_load(own_server)
    assert json.loads(cli("db", "status", "--format", "json", status=3).stdout)["running"] is False
    assert "before" in cli("list").stdout
    with cflp.connect() as store:
        assert store.query(EVERY_LINK).equals(links)
    assert not list(own_server.home.glob("data/damaged-log-*"))


def test_a_torn_log_is_mended_and_a_copy_kept(own_server, cli):
    with cflp.connect() as store:
        store.load("before", contacts(seed=1), core_match="^c", replace=True)
        links = store.query(EVERY_LINK)
    processes.end([own_server.status().pid], kill=True)
    log = own_server.home / "data/transactions/neo4j/neostore.transaction.db.0"
    torn = log.read_bytes() + bytes(8) + b"what a graceful stop writes after the tear"
    log.write_bytes(torn)
    said = cli("db", "start").stderr
    (copy,) = own_server.home.glob("data/damaged-log-*")
    assert str(copy) in said
    assert (copy / "neostore.transaction.db.0").read_bytes() == torn
    with cflp.connect() as store:
        assert store.query(EVERY_LINK).equals(links)
    assert "corrupted" not in (own_server.home / "conf/neo4j.conf").read_text()
    shutil.rmtree(copy)


def test_a_half_written_checkpoint_is_dropped(tmp_path):
    checkpoints = tmp_path / "data/transactions/neo4j/checkpoint.3"
    checkpoints.parent.mkdir(parents=True)
    checkpoints.write_bytes(b"whole, ha")
    DataFolder(tmp_path).cut_torn_checkpoint(
        "Checkpoint log file with version 3 has some data available after last readable log entry. "
        "Last readable position 5, read ahead buffer content: [20, 9]"
    )
    assert checkpoints.read_bytes() == b"whole"


def test_a_cut_needs_room_and_is_undone_unless_it_ends_well(tmp_path, monkeypatch):
    data, log = DataFolder(tmp_path), tmp_path / "data/transactions/neo4j/neostore.transaction.db.0"
    log.parent.mkdir(parents=True)
    log.write_bytes(b"committed, torn")
    with pytest.raises(KeyboardInterrupt), data.cutting_the_log():
        log.write_bytes(b"comm")
        raise KeyboardInterrupt
    data.undo_unfinished_cut()
    assert log.read_bytes() == b"committed, torn"
    leave_free(monkeypatch, room.TO_START)
    with pytest.raises(cflp.ServerError, match="too full"), data.cutting_the_log():
        pytest.fail("the log was given up for cutting")


def test_a_full_disk_refuses_a_start_and_a_load_that_cannot_fit(tmp_path, monkeypatch):
    server = PrivateServer(tmp_path)
    leave_free(monkeypatch, 2 * MEGABYTE)
    with pytest.raises(cflp.ServerError, match="too full for Neo4j to start"):
        server.start()
    server.check_room(Counts(100, 100, 1000, 1000, 0, 2000))
    with pytest.raises(cflp.LimitError, match=r"at least 15 MB .* 2 MB is free"):
        server.check_room(Counts(100, 100, 0, 100_000, 0, 50_000))
