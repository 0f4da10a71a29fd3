"""The commands of a month's round, each as a whole process, beside commit f51d754.

CFLP_RELEASE names a folder that holds the package as of that commit, and CFLP_RELEASE_PYTHON its interpreter, if that
is not this one. The release loads copies of its own. CFLP_MEMBERS sizes the large organisation: 5,000, or from 700.
"""

import os
import shutil
import tempfile
from contextlib import chdir
from functools import cache, partial
from itertools import count
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from harness import best, command, geometric_mean, header, row, run, seconds

import cflp_graph as cflp
from cflp_graph.server import PrivateServer

MEMBERS = int(os.environ.get("CFLP_MEMBERS", 5_000))
PUBLIC = ("email-Enron", "email-W3C")
BOTH = (True, False)
"""Whether it is the release."""


@cache
def _mail(members):
    """Directed mail between addresses, with 40 links and some 800 contacts for each member."""
    network = cflp.generate.heavy_tailed(members, 4 * members, 16 * members, 24 * members, repeats=26, seed=11)
    customers = [f"customer-{number % 300}.example" for number in range(len(network.ids))]
    addresses = (network.ids + "@" + np.where(network.roles == 0, "acme.example", customers)).to_numpy(object)
    *ends, times = network.links.contacts()
    senders, recipients = addresses[np.random.default_rng(0).permuted(ends, axis=0)]
    return pd.DataFrame({"from": senders, "to": recipients, "time": pd.to_datetime(times, unit="s")})


def _stored(bench, name, released):
    """The name of this version's copy of a dataset, which is loaded on first use. A number is of members."""
    copy = f"{name}-release" if released else str(name)
    if copy in set(bench.store):
        return copy
    if isinstance(name, int):
        file = bench.scratch / f"{name}.parquet"
        _mail(name).to_parquet(file)
        members = bench.scratch / f"{name}.txt"
        members.write_text("\n".join(filter(lambda id: "@acme" in id, set(_mail(name)["from"]))))
        command("load", copy, file, "--core", members, released=released)
    elif name == "demo":
        file = bench.scratch / "demo.parquet"
        links, nodes = bench.store.load("exported", cflp.generate.demo(), replace=True).export(file, overwrite=True)
        command("load", copy, links, "--nodes", nodes, released=released)
    elif released:
        recipe = Path(os.environ["CFLP_RELEASE"], "cflp_graph", "loaders", f"{name}.toml")
        local = ("--from", bench.folder) if bench.folder else ()
        command("fetch", shutil.copy(recipe, bench.scratch / f"{copy}.toml"), *local, released=True)
    else:
        bench.public(name)
    return copy


def _seconds(*arguments, **keywords):
    return best(lambda: command(*arguments, **keywords)[0])


def append(bench):
    """100 rows on a dataset and on one ten times the size. Most repeat a stored pair, and ten name a new outsider."""
    hours = count(1)

    def rows(members):
        mail, hour = _mail(members), next(hours)
        new = mail.sample(100, random_state=hour, ignore_index=True)
        new.loc[:9, "to"] = [f"new-{hour}-{number}@customer-0.example" for number in range(10)]
        new["time"] = mail["time"].max() + pd.to_timedelta(3600 * hour + np.arange(100), unit="s")
        new.to_csv(bench.scratch / "new.csv", index=False)
        return bench.scratch / "new.csv"

    def as_command(members, released):
        name = _stored(bench, members, released)
        return min(command("load", name, rows(members), "--append", released=released) for _ in range(3))

    def in_python(members):
        load = partial(bench.store.load, _stored(bench, members, False), append=True)
        return min(seconds(partial(load, rows(members)), 1) for _ in range(5))

    sizes = (MEMBERS // 10, MEMBERS)
    header("", f"{sizes[0]:,} members, s", f"{sizes[1]:,} members, s", "ratio", "MB")
    larger = []
    for label, released in zip(("f51d754", "now"), BOTH, strict=True):
        (small, _), (large, megabytes) = (as_command(members, released) for members in sizes)
        row(label, small, large, large / small, megabytes)
        larger.append(large)
    row("now / f51d754", "", larger[1] / larger[0], "", "")
    small, large = map(in_python, sizes)
    row("now, in Python", small, large, large / small, "")


def looking(bench):
    """`info` and `health` as shares of `predict`. The release has no `health`."""
    command("predict", _stored(bench, PUBLIC[0], False))  # compiles the kernels
    header("dataset", "predict, s", "info, s", "share", "of f51d754's info", "health, s", "share")
    for dataset in (*PUBLIC, MEMBERS):
        name = _stored(bench, dataset, False)
        predict, info = (_seconds(verb, name) for verb in ("predict", "info"))
        before = _seconds("info", _stored(bench, dataset, True), released=True)
        health = _seconds("health", name, statuses=(0, 1))  # an unsound record is no failure
        row(name, predict, info, info / predict, info / before, health, health / predict)


def report(bench):
    """`cflp report`"""
    page = bench.scratch / "report.html"
    for released in BOTH:  # compiles the kernels
        command("report", _stored(bench, "demo", released), "-o", page, released=released)
    header("dataset", "f51d754, s", "now, s", "times as fast")
    gains = []
    for dataset in ("demo", *PUBLIC, MEMBERS):
        before, now = (_seconds("report", _stored(bench, dataset, old), "-o", page, released=old) for old in BOTH)
        gains.append(before / now)
        row(dataset, before, now, gains[-1])
    row("geometric mean", "", "", geometric_mean(gains))


def demo(bench):
    """`cflp demo` with no server set up and no kernel compiled. The jars are copied from a folder."""
    server = PrivateServer()
    server.prepare()
    times = []
    for released in BOTH:
        command("--version", released=released)
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            fresh = {"CFLP_HOME": folder, "NUMBA_CACHE_DIR": f"{folder}/numba", "CFLP_JARS": str(server.home / "lib")}
            try:
                with mock.patch.dict(os.environ, fresh):
                    times.append(command("demo", released=released)[0])
            finally:
                PrivateServer(Path(folder)).stop()
    header("f51d754, s", "now, s", "ratio")
    row(*times, times[1] / times[0])


if __name__ == "__main__":
    run(__doc__, [demo, looking, report, append])
