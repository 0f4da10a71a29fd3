"""Real SIGKILLs and real races: a dataset is the old one or the new one, whole."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import psutil
import pytest
from graphs import contacts

import cflp_graph as cflp
from cflp_graph.store import bolt
from cflp_graph.store.bolt import Database
from cflp_graph.store.writer import Writer

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL and a fork server")

OLD, NEW = contacts(1, rows=60), contacts(2, core=35, rows=80)
DIRECTED = NEW[:10].rename(columns={"source": "sender", "target": "recipient"})
CHANGES = {
    "load": lambda store: store.load("fresh", NEW, core_match="^c"),
    "replace": lambda store: store.load("net", NEW, core_match="^c", replace=True),
    "append": lambda store: store.load("net", NEW, append=True, core_match="^c1"),
    "update": lambda store: store.load("net", append=True, nodes=OLD[["source"]].assign(team="new")),
    "merge": lambda store: store.load("net", DIRECTED, append=True, aliases={"c1": "c2", "c3": "other"}),
    "derive": lambda store: store.derive("net", "fresh", parts=2),
    "drop": lambda store: store.drop("net"),
}
NAMES = ("net", "fresh", "fresh-1", "fresh-2")
STRAYS = """
MATCH (n:Core|Fringe|CflpUnlinked) WHERE NOT n:Bystander AND n.dataset =~ '(?s)(net|fresh).*'
  AND NOT EXISTS { (:CflpDataset {name: n.dataset, state: 'ready'}) }
RETURN count(n) AS strays
"""


def reset(store):
    for name in NAMES[1:]:
        if name in store:
            store.drop(name)
    store.load("net", OLD, core_match="^c", replace=True)
    store.query("MATCH (d:CflpDataset {name: 'net'}) SET d.format = 1 REMOVE d.directed", write=True)  # as released


def state():
    """What the next command sees."""
    with cflp.connect() as store:
        assert store.query(STRAYS)["strays"][0] == 0
        return {name: store[name].network().fingerprint() for name in NAMES if name in store}


def die_after(change, writes, environment, victim=None):
    """Make the change, but kill this process or the server after so many transactions."""
    os.environ.update(environment)
    if victim:
        bolt.SECONDS_TO_RETRY_A_BATCH = 1  # no server comes back
    done, transact = count(1), Database._transact

    def counting(self, work, write, *patience):
        result = transact(self, work, write, *patience)
        if write and next(done) == writes:
            os.kill(victim or os.getpid(), signal.SIGKILL)
        return result

    with cflp.connect() as store:
        Database._transact = counting
        try:
            CHANGES[change](store)
        except cflp.ServerError:
            sys.exit(2)


def in_child(*arguments):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "hypothesis", "cflp_graph.api.dataset", "cflp_graph.io.loading"])
    child = context.Process(target=die_after, args=arguments)
    child.start()
    child.join(120)
    return child.exitcode


@pytest.mark.parametrize("change", CHANGES)
def test_a_client_killed_after_any_transaction(store, change):
    reset(store)
    old, states = state(), []
    for writes in count(1):
        status = in_child(change, writes, dict(os.environ))
        states.append(state())
        if status == 0:
            break
        assert status == -signal.SIGKILL
        if states[-1] != old:
            reset(store)
    undone = states.count(old)
    assert undone >= 1 and states[-1] != old
    assert states == [old] * undone + states[-1:] * (len(states) - undone)


@pytest.mark.parametrize(
    ("change", "writes", "committed"), [("replace", 4, False), ("replace", 8, True), ("append", 8, True)]
)
def test_a_server_killed_in_the_middle(own_server, change, writes, committed):
    with cflp.connect() as store:
        reset(store)
        old = state()
        CHANGES[change](store)
        new = state()
        reset(store)
    assert in_child(change, writes, {**os.environ, "NEO4J_URI": ""}, own_server.status().pid) == 2
    assert state() == (new if committed else old)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_command_stopped_while_its_batches_are_in_flight(store, tmp_path, how):
    reset(store)
    old, file = state(), tmp_path / "big.csv"
    contacts(core=5000, fringe=9000, rows=200_000).to_csv(file, index=False)
    command = psutil.Popen(
        [sys.executable, "-m", "cflp_graph", "load", "net", file, "--replace"], stderr=subprocess.PIPE
    )
    staged = "MATCH (n:Core {dataset: $name})-[:LINK]-() RETURN n LIMIT 1"
    while store.query(staged, {"name": "net\0new"}).empty and command.poll() is None:
        time.sleep(0.02)
    command.send_signal(how)
    said = command.communicate()[1].decode()
    assert "Traceback" not in said, said
    assert command.returncode == (130 if how == signal.SIGINT else -how)
    assert state() == old


def test_of_two_loads_of_one_name_one_wins_whole(store):
    together = threading.Barrier(2)

    def load(rows):
        with cflp.connect() as own:
            together.wait()
            try:
                return own.load("fresh", rows).network().fingerprint()
            except cflp.InputError as error:
                return str(error)

    outcomes = list(ThreadPoolExecutor(2).map(load, [OLD, NEW]))
    assert sum("already exists" in outcome for outcome in outcomes) == 1
    assert state()["fresh"] in outcomes


def test_a_sweep_during_replacements_sees_one_version(store):
    versions = [contacts(seed) for seed in (1, 2)]
    curves = [
        tuple(store.load("net", rows, core_match="^c", replace=True).sweep().to_frame()["accuracy"])
        for rows in versions
    ]

    def keep_replacing():
        with cflp.connect() as own:
            for rows in versions * 6:
                own.load("net", rows, core_match="^c", replace=True)

    replacing, found = ThreadPoolExecutor(1).submit(keep_replacing), set()
    while not replacing.done():
        found.add(tuple(store["net"].sweep(verdict=False).to_frame()["accuracy"]))
    replacing.result()
    assert found and found <= set(curves)


def test_a_writer_that_lost_its_lock_cannot_commit(store, monkeypatch):
    reset(store)
    old, put = state(), Writer.put

    def overtaken(self, *arguments):
        put(self, *arguments)
        Writer(self.database, self.name)

    monkeypatch.setattr(Writer, "put", overtaken)
    with pytest.raises(cflp.ServerError, match="took over"):
        CHANGES["replace"](store)
    assert state() == old
