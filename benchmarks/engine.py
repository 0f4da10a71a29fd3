"""The sweep and the metrics beside scipy and NetworKit."""

import os
from dataclasses import replace

import numpy as np
from baselines import Scipy, networkit_run
from harness import geometric_mean, header, row, run, seconds

import cflp_graph as cflp
from cflp_graph.analysis.curves import whole_curve
from cflp_graph.analysis.points import curve_at
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.scores.registry import find_score

SCORES = ("cn", "jaccard", "ra", "aa")
SAMPLED_PREFIXES = 60


def fresh(split):
    """The graph with nothing cached but its rows, which the baseline starts from too."""
    return replace(split.train.adjacency)


def curves(bench):
    """times faster than a scipy product for each prefix, for the whole curve"""
    header("dataset", "scipy, ms a prefix (cn)", *SCORES, "Dataset.sweep cn", "Dataset.sweep jaccard")
    ratios = []
    for name in ("email-Enron", "email-W3C", "call-Reality"):
        dataset = bench.public(name)
        split, ordering = bench.split(dataset)
        scipy, sizes = Scipy(split), np.linspace(0, len(ordering), SAMPLED_PREFIXES).astype(int)
        theirs, ours = {}, []
        for score in SCORES:
            curve = whole_curve(fresh(split), split, find_score(score).neighbourhood)[0]
            assert np.allclose(curve[sizes], [scipy.accuracy(score, size) for size in sizes], rtol=0, atol=1e-9)
            theirs[score] = (
                seconds(lambda: [scipy.accuracy(score, size) for size in sizes], 3) / len(sizes) * len(curve)
            )
            ours.append(seconds(lambda: whole_curve(fresh(split), split, find_score(score).neighbourhood), 9))
        ratios.append(np.array(list(theirs.values())) / ours)
        whole = [theirs[score] / seconds(lambda: dataset.sweep(score)) for score in SCORES[:2]]
        row(name, 1000 * theirs["cn"] / len(curve), *ratios[-1], *whole)
    row("geometric mean", "", *map(geometric_mean, np.transpose(ratios)), "", "")


def california(bench):
    """a whole curve's time in scipy evaluations of the full graph, and the gain from a second core"""
    split, groups = bench.split(bench.california(), by="group")
    scipy, fringe = Scipy(split), groups.prefix(split.train.core)
    header("score", "points", "scipy, s", "curve, s", "scipy evaluations", "two cores over one")
    for score in SCORES:
        kind = find_score(score).neighbourhood

        def curve():
            if score == "cn":
                return whole_curve(fresh(split), split, kind)[0]
            return curve_at(fresh(split).with_fringe(fringe), split, kind, groups.sizes)[0]

        times, results = {}, {}
        for threads in "121212":
            os.environ["CFLP_THREADS"] = threads
            results[threads] = curve()
            times[threads] = min(times.get(threads, np.inf), seconds(curve, 7 if score == "cn" else 1))
        del os.environ["CFLP_THREADS"]
        assert np.array_equal(results["1"], results["2"])
        assert abs(results["2"][-1] - scipy.accuracy(score, len(fringe))) < 1e-9
        theirs = seconds(lambda: scipy.accuracy(score, len(fringe)), 3)
        row(score, len(results["2"]), theirs, times["2"], times["2"] / theirs, times["1"] / times["2"])


def scoring(bench):
    """times faster at scoring and evaluating every candidate pair"""
    generated = bench.store.load("20,000 nodes", cflp.generate.heavy_tailed(20_000, 0, 200_000, 0))
    header("graph", "score", "ours, ms", "than NetworKit", "than scipy")
    for dataset in (bench.public("seal-PB"), bench.public("seal-Power"), generated):
        split, _ = bench.split(dataset, split="random", test_fraction=0.1)
        scipy = Scipy(split)
        for score in SCORES:

            def evaluate():
                split.train.__dict__["adjacency"] = fresh(split)
                return Ranking.of(find_score(score).fit(split.train, split.task, None), split).auc

            assert abs(evaluate() - scipy.accuracy(score, 0)) < 1e-9
            ours, (networkit, share) = seconds(evaluate, 15), networkit_run(split, score, 1_000_000)
            row(
                dataset.name,
                score,
                1000 * ours,
                seconds(networkit, 1) / share / ours,
                seconds(lambda: scipy.accuracy(score, 0), 9) / ours,
            )


if __name__ == "__main__":
    run(__doc__, [curves, california, scoring])
