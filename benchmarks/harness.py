"""What the benchmarks share: a scratch server, datasets, timing and tables."""

import argparse
import itertools
import logging
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

import cflp_graph as cflp
from cflp_graph.api.reading import Request, read_experiments
from cflp_graph.api.split_options import SplitOptions
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.loading import Incoming
from cflp_graph.io.network.contacts import Reading
from cflp_graph.io.recipes import Recipe
from cflp_graph.scores.registry import find_score
from cflp_graph.server import PrivateServer
from cflp_graph.store import recent

CALIFORNIA = (152_171, 244_605, 712_803, 722_835)
LONG_SECONDS = 10


class Bench:
    def __init__(self, folder, scratch):
        self.folder, self.scratch = folder, scratch

    @cached_property
    def store(self):
        """Started on first use, since many parts need no server."""
        return cflp.connect()

    def public(self, name):
        return self.store[name] if name in self.store else self.store.fetch(name, from_=self.folder)

    def snapshot(self, name, **changes):
        """A public dataset in memory, with these options of its recipe changed."""
        options = Recipe.named(name).options(self.folder) | changes
        reading = Reading(*map(options.get, ("source", "target", "time")), epoch=options.get("epoch"))
        reading = replace(reading, two_mode=options.get("two_mode"))
        core = map(options.get, ("core", "core_match", "core_where", "core_top", "cutoff"))
        incoming = Incoming(
            options["data"], reading, CoreRule(*core), options.get("nodes"), options.get("node_columns")
        )
        return Snapshot.of(incoming.fresh())

    def california(self):
        return self.store["california"] if "california" in self.store else self.store.load("california", california())

    def star(self):
        """A core of 5,000, nearly every pair of which has the centre as a common neighbour."""
        core = [f"c{index}" for index in range(5_000)]
        links = [(core[0], other) for other in core[1:]] + list(itertools.pairwise(core[1:201]))
        return self.store.load("star", links, replace=True)

    def generated(self, core):
        """A timed network with repeated contacts, and 20 links for each member."""
        name = f"generated-{core}"
        if name not in self.store:
            self.store.load(name, cflp.generate.heavy_tailed(core, 4 * core, 8 * core, 12 * core, repeats=2, seed=7))
        return self.store[name]

    def experiment(self, dataset, score="cn", by=None, **splitting):
        request = Request(["most-connected"], by, [find_score(score)])
        return read_experiments(self.store._database, dataset.name, request, SplitOptions(**splitting))[1][0]

    def split(self, dataset, by=None, **splitting):
        """The first split as arrays, and its ordering: where both an engine and its baseline start."""
        experiment = self.experiment(dataset, by=by, **splitting)
        return experiment.split(0), experiment.orderings[0]


def california(times=1):
    return cflp.generate.heavy_tailed(*(times * size for size in CALIFORNIA), groups=51)


def run(description, parts):
    """Run the named parts, or all, against a private server that is thrown away afterwards."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=", ".join(part.__name__ for part in parts))
    parser.add_argument("--from", dest="folder", type=Path, help="local copies of the public datasets")
    options = parser.parse_args()
    logging.getLogger("cflp_graph").setLevel("ERROR")
    recent.MOST_BYTES = 0  # so that a repeated call reads the dataset, as a first one does
    with _scratch_home() as scratch:
        for part in parts:
            if part.__name__ in options.parts or not options.parts:
                print(f"\n## {part.__name__}: {part.__doc__}\n", flush=True)
                part(Bench(options.folder, scratch))


@contextmanager
def _scratch_home():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("NEO4J_URI", None)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        os.environ["CFLP_HOME"] = scratch
        try:
            yield Path(scratch)
        finally:
            PrivateServer().stop()


def seconds(work, repeats=5):
    """The best of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def best(timed):
    """The least of three results of `timed()`, or the one result where that is long."""
    first = timed()
    return first if first >= LONG_SECONDS else min(first, timed(), timed())


def released_python():
    """How to start a Python that imports commit f51d754, and its environment."""
    python = os.environ.get("CFLP_RELEASE_PYTHON", sys.executable)
    return [python, "-P"], os.environ | {"PYTHONPATH": os.environ["CFLP_RELEASE"]}


def command(*arguments, released=False, statuses=(0,)):
    """The seconds and the peak megabytes of one `cflp` command."""
    import psutil

    python, environment = released_python() if released else ([sys.executable], None)
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen(
            [*python, "-m", "cflp_graph", *map(str, arguments)],
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=environment,
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        errors.seek(0)
        assert process.returncode in statuses, errors.read().decode()
    return time.perf_counter() - start, peak / 1e6


def as_options(**keywords):
    """The command line's spelling of a Python call's keywords."""
    options = []
    for keyword, value in keywords.items():
        name = keyword.rstrip("_").replace("_", "-")
        if isinstance(value, bool):
            options.append(f"--{name}" if value else f"--no-{name}")
        else:
            options += [f"--{name}", ",".join(value) if isinstance(value, list) else str(value)]
    return options


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def header(*names):
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells):
    def text(cell):
        return (f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}") if isinstance(cell, float) else str(cell)

    print("| " + " | ".join(map(text, cells)) + " |", flush=True)
