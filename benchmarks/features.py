"""What each lesser feature costs, beside the nearest plain job."""

import itertools
import os
from contextlib import chdir
from functools import partial
from typing import NamedTuple
from unittest import mock

import networkx as nx
import pandas as pd
from harness import as_options, command, header, row, run, seconds
from scipy import io, sparse

from cflp_graph.data.network import Role
from cflp_graph.server import PrivateServer

CORES = (150, 3_000)
OWN_PEOPLE = """
UNWIND $people AS person CREATE (p:Person {key: person.id, site: $site})
FOREACH (_ IN CASE WHEN person.member THEN [1] ELSE [] END | SET p:Staff)
"""
OWN_CONTACTS = """
UNWIND $rows AS row
MATCH (a:Person {site: $site, key: row[0]}), (b:Person {site: $site, key: row[1]})
CREATE (a)-[:WROTE {time: row[2]}]->(b)
"""
OWN_LINKS = "MATCH (a:Person {site: '%s'})-[wrote:WROTE]->(b) RETURN a, b, wrote.time AS time"


class Times(NamedTuple):
    python: float
    command: float


class Job:
    """Times a job on one dataset, in Python and then as a command."""

    def __init__(self, bench, dataset, *, warm_up):
        self.store, self.dataset, self.name = bench.store, dataset, dataset.name
        self.folder = bench.scratch / self.name
        self.folder.mkdir()
        self._repeats = 2 if warm_up else 1
        self._numbers = itertools.count()

    def analysis(self, verb, dataset=None, **keywords):
        dataset = dataset or self.dataset
        call = partial(getattr(dataset, verb), **keywords)
        return self._timed(call, verb, dataset.name, *as_options(**keywords))

    def load(self, *file, **keywords):
        def call():
            self.store.load(self.new_name(), *file, **keywords)

        return self._timed(call, "load", self.new_name(), *file, *as_options(**keywords))

    def export(self):
        def call():
            self.dataset.export(self._new_path(".parquet"))

        return self._timed(call, "export", self.name, self._new_path(".parquet"))

    def split(self):
        return self._timed(lambda: self.dataset.splits().write(self._new_path()), "split", self.name, self._new_path())

    def runs(self):
        return self._timed(partial(self.store.runs, self.name), "runs", self.name)

    def pseudonymise(self):
        def call():
            self.store.derive(self.name, self.new_name(), pseudonymise=self._new_path(".csv"))

        return self._timed(call, "derive", self.name, self.new_name(), "--pseudonymise", self._new_path(".csv"))

    def new_name(self):
        return f"{self.name}-{next(self._numbers)}"

    def _new_path(self, ending=""):
        return self.folder / f"{self.new_name()}{ending}"

    def _timed(self, call, *arguments):
        return Times(seconds(call, self._repeats), command(*arguments)[0])


def features(bench):
    """each feature in Python and on the command line, on generated networks of 3,000 and 60,000 links"""
    small, large = map(bench.generated, CORES)
    header("links", "feature", "beside", "Python, s", "ratio", "command line, s", "ratio")
    row(
        _links(large), "db backup", "db stop, db start", "", "", *_backup(bench)
    )  # while the database holds little else
    for dataset in (small, large):
        job = Job(bench, dataset, warm_up=dataset is small)
        links = _links(dataset)
        for feature, baseline, times, plain in itertools.chain(_analyses(job), _stored(job), _loads(job)):
            in_python = times.python, times.python / plain.python
            row(links, feature, baseline, *in_python, times.command, times.command / plain.command)


def _links(dataset):
    counts = dataset.info()
    return f"{counts.core_core + counts.core_fringe:,}"


def _warm(baseline):
    """The first job of a kind finds the server cold, which would flatter those that are set beside it."""
    return Times(*map(min, baseline(), baseline()))


def _analyses(job):
    predict = partial(job.analysis, "predict", score="ra", check=False)
    plain = _warm(predict)
    member = job.dataset.prefix(0).nodes[0]
    yield "predict --for", "predict", predict(for_=member), plain
    yield "predict --show", "predict", predict(show="group"), plain
    for pairs in ("fringe", "fading"):
        yield f"predict --pairs {pairs}", "predict", predict(pairs=pairs), plain
    yield "sweep --windows 4", "sweep", job.analysis("sweep", windows=4), job.analysis("sweep")
    plain = job.analysis("evaluate")
    yield "evaluate --windows 4", "evaluate", job.analysis("evaluate", windows=4), plain
    yield "evaluate, comparing 3 scores", "evaluate", job.analysis("evaluate", score=["cn", "ra", "aa"]), plain
    yield "evaluate --save", "evaluate", job.analysis("evaluate", save=True), plain
    yield "runs", "info", job.runs(), job.analysis("info")
    yield "split", "export", job.split(), job.export()


def _stored(job):
    """Predictions from the user's own graph, stored and then checked against the last tenth of the contacts."""
    contacts, members = _contacts(job.dataset)
    early = contacts["time"] < contacts["time"].quantile(0.9)
    _make_own_graph(job, contacts[early], members)
    query = {"cypher": OWN_LINKS % job.name, "key": "key", "core_label": "Staff"}
    own = job.store.load(job.new_name(), **query, all_recorded=True)
    predict = partial(job.analysis, "predict", own, score="ra", check=False, top=1_000)
    plain = _warm(predict)
    yield "predict --write", "predict", predict(write=True), plain
    yield "predict --write-back", "predict", predict(write_back=True), plain
    job.store.load(own.name, contacts[~early], append=True)
    yield "check", "evaluate", job.analysis("check", own), job.analysis("evaluate", own, score="ra")


def _loads(job):
    contacts, members = _contacts(job.dataset)
    files = _write_formats(contacts, job.folder)
    core, aliases = job.folder / "core.txt", job.folder / "aliases.csv"
    core.write_text("\n".join(members))
    outsiders = sorted(set(contacts["target"]) - set(members))
    pd.DataFrame(zip(outsiders[::2], outsiders[1::2], strict=False), columns=["alias", "id"]).to_csv(
        aliases, index=False
    )
    csv = files.pop("CSV")
    plain = _warm(partial(job.load, csv, core=core))
    yield "load --core-recorded", "load CSV", job.load(csv, core_recorded=True), plain
    yield "load --aliases", "load CSV", job.load(csv, core=core, aliases=aliases), plain
    yield "load --cypher", "load CSV", job.load(cypher=OWN_LINKS % job.name, key="key", core_label="Staff"), plain
    yield "derive --pseudonymise", "load CSV", job.pseudonymise(), plain
    for title, file in files.items():
        options = {} if file.suffix in (".npz", ".mat") else {"core": core}  # a matrix has no ids
        yield f"load {title}", "load CSV", job.load(file, **options), plain


def _contacts(dataset):
    network = dataset.network()
    source, target, time = network.links.contacts()
    ids = f"{dataset.name}:" + network.ids  # write-back needs them to be unique in the database
    contacts = pd.DataFrame({"source": ids[source], "target": ids[target], "time": time})
    return contacts, ids[network.roles == Role.CORE].tolist()


def _make_own_graph(job, contacts, members):
    write = partial(job.store.query, write=True)
    write("CREATE INDEX IF NOT EXISTS FOR (p:Person) ON (p.site, p.key)")
    write("CALL db.awaitIndexes()")
    ids = pd.Index(members).union(contacts["source"].unique()).union(contacts["target"].unique())
    people = pd.DataFrame({"id": ids, "member": ids.isin(members)})
    write(OWN_PEOPLE, {"site": job.name, "people": people.to_dict("records")})
    write(OWN_CONTACTS, {"site": job.name, "rows": contacts.to_numpy(object).tolist()})


def _write_formats(contacts, folder):
    names = {
        "CSV": "links.csv",
        "a folder of Parquet": "links.parquet",
        "JSON": "links.json",
        "GEXF": "links.gexf",
        "an adjacency list": "links.adjlist",
        ".npz": "links.npz",
        ".mat": "links.mat",
    }
    files = {title: folder / name for title, name in names.items()}
    contacts.to_csv(files["CSV"], index=False)
    files["a folder of Parquet"].mkdir()
    for part in range(4):
        contacts[part::4].to_parquet(files["a folder of Parquet"] / f"part-{part}.parquet", index=False)
    contacts.to_json(files["JSON"], orient="records")
    graph = nx.from_pandas_edgelist(contacts, edge_attr="time")
    nx.write_gexf(graph, files["GEXF"])
    nx.write_adjlist(graph, files["an adjacency list"])
    matrix = nx.to_scipy_sparse_array(graph, dtype=float)
    sparse.save_npz(files[".npz"], matrix)
    io.savemat(files[".mat"], {"net": matrix})
    return files


def _backup(bench):
    """It is a command alone. It stops the server and starts it again, so that is the least that it can cost."""
    restart = command("db", "stop")[0] + command("db", "start")[0]
    backup = command("db", "backup", bench.scratch / "backup.dump")[0]
    return backup, backup / restart


def demo(bench):
    """`cflp demo` as a newcomer first runs it, with no server yet and nothing compiled, and then again"""
    cold = {"CFLP_HOME": str(bench.scratch / "demo"), "NUMBA_CACHE_DIR": str(bench.scratch / "numba")}
    with mock.patch.dict(os.environ, cold), chdir(bench.scratch):
        try:
            first, second = (command("demo")[0] for _ in range(2))
            report = command("report", "demo")[0]
        finally:
            PrivateServer().stop()
    header("first, s", "second, s", "`cflp report demo`, s", "second over the report")
    row(first, second, report, second / report)


if __name__ == "__main__":
    run(__doc__, [features, demo])
