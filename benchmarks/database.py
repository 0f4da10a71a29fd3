"""Loading, reading and whole commands, beside the usual ways."""

import itertools
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import neo4j
import pandas as pd
from baselines import record_for_each_link, unwind_and_merge
from harness import CALIFORNIA, california, command, header, row, run, seconds

import cflp_graph as cflp
from cflp_graph.data.network import Role
from cflp_graph.server import PrivateServer
from cflp_graph.store import reading, records

SWEEP_IMPORTS = "import neo4j, numba, numpy, pandas, pyarrow, rich.console, scipy.sparse, scipy.special, typer"


def write_files(network, folder):
    links, core = folder / "links.txt", folder / "core.txt"
    source, target, times = network.links.contacts()
    frame = pd.DataFrame({"source": network.ids[source], "target": network.ids[target], "time": times})
    frame.sort_values("time").to_csv(links, sep=" ", header=False, index=False)
    core.write_text("\n".join(network.ids[network.roles == Role.CORE]))
    return links, core


def transfer(bench):
    """times faster than UNWIND and MERGE (the file's reading included), and than a record for each link"""
    address, store = PrivateServer().start(), bench.store
    small = bench.public("email-W3C")
    header("dataset", "load, s", "loading", "read, s", "reading", "a sweep of email-W3C beside it, s")
    with neo4j.GraphDatabase.driver(address.uri, auth=address.auth, notifications_min_severity="OFF") as driver:
        for name, network, repeats in (("email-W3C", small.network(), 8), ("California", california(), 1)):
            links, core = write_files(network, bench.scratch)
            copies = [f"{name} {copy}" for copy in range(repeats)]
            loads = [  # in turns, since the server gets faster as it warms up
                (
                    seconds(lambda: store.load(copy, links, core=core), 1),
                    seconds(lambda: unwind_and_merge(driver, f"usual {copy}", links, core), 1),
                )
                for copy in copies
            ]
            ours, theirs = map(min, zip(*loads, strict=True))

            def read():
                database, record = store._database, records.existing_record(store._database, copies[0])
                nodes = reading.read_nodes(database, copies[0], Role.CORE) + reading.read_nodes(
                    database, copies[0], Role.FRINGE
                )
                return reading.read_links(database, record, "export/links", nodes, nodes, contacts=False)

            assert len(read()) == len(record_for_each_link(driver, f"usual {copies[0]}"))
            columns, rows = (
                seconds(read, 3 * repeats),
                seconds(lambda: record_for_each_link(driver, copies[0]), repeats),
            )
            row(name, ours, theirs / ours, columns, rows / columns, seconds(small.sweep))


def startup(bench):
    """`cflp sweep email-Enron` with the server up, beside importing the libraries that it needs"""
    bench.public("email-Enron")
    for _ in range(3):
        command("sweep", "email-Enron")
    header("command", "s", "over the imports")
    imports = seconds(lambda: subprocess.run([sys.executable, "-c", SWEEP_IMPORTS], check=True), 7)
    for arguments in (["sweep", "email-Enron"], ["--help"]):
        whole = [sys.executable, "-m", "cflp_graph", *arguments]
        time = seconds(lambda: subprocess.run(whole, check=True, capture_output=True), 7)
        row("cflp " + " ".join(arguments), time, time / imports)


def shapes(bench):
    """seconds through Python, and through the command line, on inputs of awkward shape"""
    core = [f"c{index}" for index in range(5_000)]
    chain = list(itertools.pairwise(core))
    datasets = [
        bench.public("email-Enron"),
        bench.public("mathoverflow"),
        bench.star(),
        bench.store.load("dense core", cflp.generate.block_model(300, 0.6, 0.3, 0.2, 0.1, 200)),
        bench.store.load("hub", chain + [("hub", member) for member in core[:4_500]], core=core),
    ]
    header(
        "dataset", "sweep, no verdict", "sweep", "sweep jaccard", "evaluate", "predict", "cflp sweep", "cflp evaluate"
    )
    for dataset in datasets:
        calls = [
            lambda: dataset.sweep(verdict=False),
            dataset.sweep,
            lambda: dataset.sweep("jaccard"),
            dataset.evaluate,
            dataset.predict,
        ]
        times = [seconds(call, 1 if call == dataset.predict else 2) for call in calls]
        row(dataset.name, *times, *(command(verb, dataset.name)[0] for verb in ("sweep", "evaluate")))


SCALE_STEPS = {
    "sweep": ["sweep"],
    "evaluate": ["evaluate"],
    "predict": ["predict", "--top", 1000, "--write"],
    "check": ["check"],
    "predict --pairs fringe": ["predict", "--pairs", "fringe", "--top", 1000],
    "predict --pairs existing": ["predict", "--pairs", "existing", "--top", 1000],
    "predict --pairs fading --group": ["predict", "--pairs", "fading", "--group", "group"],
    "pnr": ["pnr"],
    "info": ["info"],
    "health": ["health"],
    # Three rows for each member are the most that the limit allows at ten times.
    "predict --per-node 3": ["predict", "--per-node", 3, "--format", "csv"],
}


def _load_at_scale(bench, times):
    """Links have repeats, without which no tie would ever go on."""
    network = cflp.generate.heavy_tailed(*(times * size for size in CALIFORNIA), groups=51, repeats=1)
    links, core = write_files(network, bench.scratch)
    nodes = bench.scratch / "nodes.parquet"
    network.attributes[["group"]].assign(id=network.ids).to_parquet(nodes)
    return command("load", f"scale-{times}", links, "--core", core, "--nodes", nodes)


def _scale_table(small, large):
    header("command", "s", "MB", "ten times, s", "ten times, MB", "time for each link, over California's")
    for label, (spent, megabytes) in small.items():
        row(label, spent, megabytes, *large[label], large[label][0] / spent / 10)


def scale(bench):
    """each command at California's size and at ten times that, with default settings"""
    results = {}
    for times in (1, 10):
        name, loading = f"scale-{times}", _load_at_scale(bench, times)
        results[times] = {"load": loading}
        print(f"<!-- load at {times}: {loading} -->", flush=True)
        files = {"export": [f"{times}.parquet"], "split": [f"splits-{times}"], "report": ["-o", f"{times}.html"]}
        steps = SCALE_STEPS | {verb: [verb, *words, bench.scratch / file] for verb, (*words, file) in files.items()}
        for label, (verb, *arguments) in steps.items():
            is_refused = verb == "report" and times > 1  # by its limit
            results[times][label] = command(verb, name, *arguments, statuses=(2,) if is_refused else (0,))
            print(f"<!-- {label} at {times}: {results[times][label]} -->", flush=True)
    _scale_table(results[1], results[10])


def dask(bench):
    """a forecast and a backtest at California's size on two worker processes, one of which is killed meanwhile"""
    from distributed import Client, LocalCluster

    dataset = bench.california()
    calls = {
        "predict": lambda executor: dataset.predict(1000, check=False, executor=executor),
        "evaluate, 2 windows": lambda executor: dataset.evaluate("auto", windows=2, executor=executor),
    }
    header("call", "threads, s", "Dask, s", "same result")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client, ThreadPoolExecutor(1) as thread:
        for label, call in calls.items():
            start = time.perf_counter()
            local = call(None).to_frame()
            between = time.perf_counter()
            client.wait_for_workers(2)
            pids, result = client.run(os.getpid), thread.submit(call, client)
            while not (busy := [address for address, tasks in client.processing().items() if tasks]):
                time.sleep(0.05)
            time.sleep(1)
            os.kill(pids[busy[0]], signal.SIGKILL)
            assert not result.done()
            is_same = result.result().to_frame().equals(local)
            row(label, between - start, time.perf_counter() - between, is_same)


def dropping(bench):
    """`cflp drop` at both sizes, of the datasets that `scale` leaves if it has run"""
    results = {}
    for times in (1, 10):
        name = f"scale-{times}"
        if name not in bench.store:
            _load_at_scale(bench, times)
        results[times] = {"drop": command("drop", name, "--yes")}
    _scale_table(results[1], results[10])


if __name__ == "__main__":
    run(__doc__, [transfer, startup, shapes, scale, dask, dropping])
