"""A real scheduler and two worker processes on loopback."""

import os
import signal
import sys

import pytest
from distributed import Client, LocalCluster, get_task_stream

import cflp_graph as cflp
from cflp_graph import workers
from cflp_graph.scores import graded, two_paths
from cflp_graph.scores.auto import shortlist
from cflp_graph.splits import candidates


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def net(session_store):
    yield session_store.load("spread", cflp.generate.heavy_tailed(400, 300, 2000, 1500, repeats=3))
    session_store.drop("spread")


class Counted:
    """Notes each process that it is unpacked in."""

    def __init__(self, log):
        self.log = log

    def __setstate__(self, state):
        self.log = state["log"]
        with self.log.open("a") as file:
            print(os.getpid(), file=file)


def test_trials_and_orderings_give_the_local_results(net, client, cli):
    arguments = [
        "sweep",
        "spread",
        "--score",
        "cn,ra",
        "--order",
        "random",
        "--split",
        "random",
        "--trials",
        "3",
        "--format",
        "csv",
    ]
    assert cli(*arguments, "--scheduler", client.scheduler.address).stdout == cli(*arguments).stdout


def test_blocks_of_rows_give_the_local_results(net, client, monkeypatch):
    monkeypatch.setattr(two_paths, "FEWEST_PATHS_IN_A_BLOCK", 1)
    for run in (net.evaluate, net.predict):
        assert run(score="ra", executor=client.get_executor()).to_frame().equals(run(score="ra").to_frame())


@pytest.mark.parametrize(
    "options",
    [
        {"pairs": "fringe"},
        {"pairs": "existing"},
        {"pairs": "fringe", "per_node": 3, "check": False},
        {"per_node": 3, "score": "ra", "check": False},
    ],
    ids=["fringe", "existing", "fringe per node", "core per node"],
)
def test_the_workers_learn_and_list_the_local_rows(net, client, monkeypatch, options):
    monkeypatch.setattr(shortlist, "PAIRS_IN_A_BLOCK", 30_000)
    monkeypatch.setattr(candidates, "TIES_IN_A_BLOCK", 1_000)
    monkeypatch.setattr(graded, "CELLS_IN_A_BLOCK", 50_000)
    monkeypatch.setattr(two_paths, "FEWEST_PATHS_IN_A_BLOCK", 1)
    with get_task_stream(client) as stream:
        remote = net.predict(**options, executor=client)
    local = net.predict(**options)
    assert len(stream.data) > 4 and len({task["worker"] for task in stream.data}) == 2
    assert remote.rows["probability"].notna().all()
    assert remote.rows.equals(local.rows)
    assert remote.record().equals(local.record())


def test_the_graph_reaches_each_worker_once(client, tmp_path):
    log = tmp_path / "arrivals"
    with workers.using(client):
        assert list(workers.each(lambda _, item: item, Counted(log), range(40), "")) == list(range(40))
    pids = list(client.run(os.getpid).values())
    assert sorted(log.read_text().split().count(str(pid)) for pid in pids) in ([1, 1], [0, 1])


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_worker_killed_midway_changes_nothing(net, client, tmp_path):
    calls, fuse, home = tmp_path / "calls", tmp_path / "fuse", os.getpid()
    fuse.touch()

    def deadly(matrix, pairs):
        with calls.open("a") as file:
            file.write("x")
        if os.getpid() != home and calls.stat().st_size > 8 and fuse.exists():
            fuse.unlink(missing_ok=True)
            os.kill(os.getpid(), signal.SIGKILL)
        return (matrix @ matrix)[pairs[:, 0], pairs[:, 1]]

    remote = net.evaluate(deadly, split="random", trials=8, executor=client).to_frame()
    assert not fuse.exists()
    assert remote.equals(net.evaluate(deadly, split="random", trials=8).to_frame())
