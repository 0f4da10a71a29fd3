"""How long people wait for a forecast.

CFLP_RELEASE names a folder that holds the package as of commit f51d754. CFLP_RELEASE_PYTHON names its interpreter,
if that is not this one.
"""

from contextlib import contextmanager
from functools import partial
from unittest import mock

import neo4j
from harness import CALIFORNIA, as_options, best, command, geometric_mean, header, row, run, seconds

import cflp_graph as cflp
from cflp_graph.store import recent

PUBLIC = ("email-Enron", "email-W3C", "mathoverflow", "seal-Yeast")
AS_RELEASED = "MATCH (d:CflpDataset) SET d.format = 1, d.rules = '{}'"
"""Lets the release read the same stored links. It passes over their direction."""
LARGE_CORE = 10_000
KEPT_BYTES = recent.MOST_BYTES  # as users have it, before the harness sets it to 0


def _command_seconds(*arguments, released=False):
    return best(lambda: command(*arguments, released=released)[0])


def release(bench):
    """the whole of `cflp predict` with default settings, beside commit f51d754"""
    datasets = [*map(bench.public, PUBLIC), bench.star(), bench.california()]
    bench.store.query(AS_RELEASED, write=True)
    _beside_release([dataset.name for dataset in datasets])


def _beside_release(names):
    for released in (True, False):  # compiles the kernels, and warms the server
        command("predict", names[0], released=released)
    header("dataset", "f51d754, s", "now, s", "ratio")
    ratios = []
    for name in names:
        before, now = (_command_seconds("predict", name, released=released) for released in (True, False))
        ratios.append(now / before)
        row(name, before, now, ratios[-1])
    row("geometric mean", "", "", geometric_mean(ratios))


def options(bench):
    """an option beside the plainer one that it extends, in Python and on the command line"""
    per_node = ("predict", {"per_node": 10}, {"top": 20})
    windows = ("evaluate", {"score": "auto", "windows": 4}, {"score": "auto", "windows": 1})
    header("dataset", "command", "beside", "Python, s", "ratio", "command line, s", "ratio")
    for name in PUBLIC[:2]:
        _beside_plainer(bench.public(name), *per_node)
        _beside_plainer(bench.public(name), *windows)
    _beside_plainer(bench.generated(LARGE_CORE), *per_node)


def groups(bench):
    """a forecast for groups beside the same one without them"""
    header("dataset", "command", "beside", "Python, s", "ratio", "command line, s", "ratio")
    repeated = cflp.generate.heavy_tailed(*CALIFORNIA, groups=51, repeats=1)
    for dataset, group in ((bench.public("email-Enron"), "domain"), (bench.store.load("large", repeated), "group")):
        for pairs in ("core", "fringe", "fading"):
            plain = {"pairs": pairs, "horizon": "60d"}
            _beside_plainer(dataset, "predict", plain | {"group": group}, plain)


def _beside_plainer(dataset, verb, dearer, plainer):
    def in_python(keywords):
        return best(lambda: seconds(partial(getattr(dataset, verb), **keywords), 1))

    def as_command(keywords):
        return _command_seconds(verb, dataset.name, *as_options(**keywords))

    cells = []
    for timed in (in_python, as_command):
        dear = timed(dearer)
        cells += [dear, dear / timed(plainer)]
    row(dataset.name, " ".join([verb, *as_options(**dearer)]), " ".join(as_options(**plainer)), *cells)


def again(bench):
    """a second analysis of an unchanged dataset in one store, beside the first"""
    analyses = {
        "sweep": lambda dataset: dataset.sweep(),
        "evaluate, 90d": lambda dataset: dataset.evaluate("ra", horizon="90d"),
        "predict, ra": lambda dataset: dataset.predict(score="ra"),
        "sweep, random order": lambda dataset: dataset.sweep(order="random"),
    }
    header("dataset", "analysis", "first, s", "queries", "values read", "second, s", "queries", "values read")
    for name in (*(bench.public(name).name for name in PUBLIC[:2]), bench.generated(LARGE_CORE).name):
        for label, analyse in analyses.items():
            analyse(bench.store[name])  # compiles the kernels, and warms the server
            with _keeping_reads() as store:
                work = partial(analyse, store[name])
                row(name, label, *_time_and_reads(work), *_time_and_reads(work))


def _time_and_reads(work):
    """The seconds, the queries, and the values that the server sent."""
    answers = []
    values = neo4j.Result.values

    def recorded(result):
        answers.append(values(result))
        return answers[-1]

    with (
        mock.patch.object(neo4j.Result, "values", recorded),
        mock.patch.object(
            neo4j.ManagedTransaction, "run", autospec=True, side_effect=neo4j.ManagedTransaction.run
        ) as queries,
    ):
        time = seconds(work, 1)
    return time, queries.call_count, f"{_count_values(answers):,}"


def _count_values(answer):
    if isinstance(answer, dict):
        return _count_values(list(answer.values()))
    return sum(map(_count_values, answer)) if isinstance(answer, list) else 1


@contextmanager
def _keeping_reads():
    with mock.patch.object(recent, "MOST_BYTES", KEPT_BYTES), cflp.connect() as store:
        yield store


if __name__ == "__main__":
    run(__doc__, [release, options, groups, again])
