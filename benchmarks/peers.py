"""`auto` beside what a user might pick instead: precision at L, and the CPU time to train and list L pairs.

Needs the extra `peers`. Each result is saved as it comes, and the tables show all that are saved, so that one method
can be run again alone. `next` is the comparison for the next contact.
"""

import argparse
import json
import logging
import time
from functools import partial
from pathlib import Path

import numpy as np
import peers_gds
from harness import Bench, geometric_mean, header, row

from cflp_graph.analysis.top import top_pairs
from cflp_graph.api.split_options import SplitOptions
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.splitters import TEST_FRACTION, RandomSplit, TemporalSplit, cutoff_of
from cflp_graph.splits.task import Task

DATASETS = ("email-Enron", "email-W3C", "seal-USAir", "seal-PB", "seal-Yeast")
WARM_UP = "seal-USAir"
HELD_OUT = 0.1
MODELS = ("als", "bm25", "gnn")
METHODS = ("auto", *peers_gds.PIPELINES, *MODELS)


def _split(snapshot):
    if snapshot.timed:
        fraction = TEST_FRACTION
        splitter = TemporalSplit(cutoff_of(snapshot.links.first[snapshot.within_core], fraction))
    else:
        fraction = HELD_OUT
        splitter = RandomSplit(fraction)
    return next(splitter.split(snapshot, Task(growth=SplitOptions(test_fraction=fraction).growth)))


def _measured(split, top_keys, cpu_seconds=time.process_time):
    count = len(split.test_keys)
    start = cpu_seconds()
    keys = top_keys(split.train, count)
    spent = cpu_seconds() - start
    assert len(set(keys)) == count and not np.isin(keys, split.train.core_keys).any()
    return {"precision": float(np.isin(keys, split.test_keys).mean()), "cpu_seconds": spent}


def _measure_score(score, split):
    def top_keys(train, count):
        scorer = score.scorer(train, split.task, np.random.default_rng(0))
        return top_pairs(scorer, count, fair=True).keys

    return _measured(split, top_keys)


def _measure_pipeline(server, pipeline, split):
    with server.holding(split.train):
        return _measured(split, partial(server.top_keys, pipeline), lambda: time.process_time() + server.cpu_seconds())


def _score(method):
    """A peer's library is imported only if that peer is run."""
    if method == "auto":
        return find_score(method)
    if method == "gnn":
        from peers_gnn import GraphNetwork

        return find_score(GraphNetwork())
    from peers_implicit import Als, Bm25

    return find_score(Als() if method == "als" else Bm25())


def _run(method, measure, splits, folder):
    measure(splits[WARM_UP].unbuilt())  # untimed, so that no method pays for loading or compiling its code
    for dataset, split in splits.items():
        result = measure(split.unbuilt())
        (folder / f"{method}.{dataset}.json").write_text(json.dumps(result))
        print(f"{method}, {dataset}: {result['precision']:.3f} in {result['cpu_seconds']:.2f} s", flush=True)


def _saved(folder, figure):
    """This figure on each dataset, for the methods that have been run on them all."""
    table = {}
    for method in METHODS:
        files = [folder / f"{method}.{dataset}.json" for dataset in DATASETS]
        if all(file.exists() for file in files):
            table[method] = np.array([json.loads(file.read_text())[figure] for file in files])
    return table


@np.errstate(divide="ignore")  # a precision can be 0
def _show(title, table, best, style):
    print()
    header(title, *DATASETS, "Geometric mean")
    for method, figures in table.items():
        row(f"`{method}`", *(format(figure, style) for figure in [*figures, geometric_mean(figures)]))
    pipelines = [figures for method, figures in table.items() if method in peers_gds.PIPELINES]
    if pipelines and "auto" in table:
        ratios = table["auto"] / best(pipelines, axis=0)
        row("`auto` ÷ the best GDS", *(f"{ratio:.2f}" for ratio in [*ratios, geometric_mean(ratios)]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=METHODS, help=f"{', '.join(METHODS)}; or next, alone")
    parser.add_argument("--from", dest="folder", type=Path, help="local copies of the public datasets")
    parser.add_argument("--results", type=Path, help="the folder that keeps the results")
    options = parser.parse_args()
    logging.getLogger("cflp_graph").setLevel("ERROR")
    bench = Bench(options.folder, scratch=None)
    if options.methods == ["next"]:
        from peers_next import compare

        return compare(bench)
    if options.results is None:
        parser.error("name a folder with --results")
    if unknown := set(options.methods) - set(METHODS):
        parser.error(f"no such method: {', '.join(sorted(unknown))}")
    options.results.mkdir(parents=True, exist_ok=True)
    splits = {dataset: _split(bench.snapshot(dataset)) for dataset in DATASETS}

    pipelines = [method for method in options.methods if method in peers_gds.PIPELINES]
    if pipelines:
        with peers_gds.scratch_server() as server:
            for method in pipelines:
                _run(method, partial(_measure_pipeline, server, peers_gds.PIPELINES[method]), splits, options.results)
    for method in options.methods:
        if method not in pipelines:
            _run(method, partial(_measure_score, _score(method)), splits, options.results)

    _show("Precision at L", _saved(options.results, "precision"), np.max, ".3f")
    _show("CPU seconds", _saved(options.results, "cpu_seconds"), np.min, ".2f")


if __name__ == "__main__":
    main()
