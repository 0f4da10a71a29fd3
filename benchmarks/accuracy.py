"""How good the recommendation, PNR and the learned score are on the public datasets."""

import time
from dataclasses import replace

import accuracy_core
import accuracy_fringe
import accuracy_next
import accuracy_probabilities
import accuracy_release
import accuracy_ties
import accuracy_volume
import numpy as np
from accuracy_verdicts import verdicts
from harness import header, row, run

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.reproduction.core_fringe import CORE_FRINGE
from cflp_graph.reproduction.pnr import PNR_NETWORKS, SEAL
from cflp_graph.scores.auto import AUTO
from cflp_graph.splits.seeds import Purpose

TEMPORAL = ("mathoverflow", "email-Eu-temporal", "bitcoin-alpha")
PLAIN = ("cn", "jaccard", "ra", "lp", "spm")
PROTOCOL = {"test_fraction": 0.1, "giant_component": True}


def recommendation(bench):
    """mean accuracy over the eight core-fringe datasets"""
    header("score", "no fringe", "all", "recommended", "best in hindsight")
    for score in ("cn", "jaccard"):
        rows = [bench.public(name).sweep(score).summary().iloc[0] for name in CORE_FRINGE]
        row(
            score,
            *(
                f"{np.mean([each[f'accuracy_{at}'] for each in rows]):.4f}"
                for at in ("none", "all", "recommended", "best")
            ),
        )


def _learned(bench, name, trials, **splitting):
    """Means of AUC, seen AUC, precision, the top L's summed probabilities and its hits; and the longest time."""
    dataset = bench.public(name)
    experiment = bench.experiment(dataset, "auto", **splitting)
    results, times = [], []
    for number in range(trials):
        split, trial, start = experiment.split(number), experiment.trial(number), time.perf_counter()
        length = len(split.test_keys)
        scorer = AUTO.fit(split.train, split.task, trial.rng(Purpose.SCORE))
        ranking, top = Ranking.of(scorer, split), top_pairs(scorer, length)
        times.append(time.perf_counter() - start)
        if name in TEMPORAL:  # its test period is not the default horizon, so ask for one as long
            task = replace(split.task, growth=length / len(split.train.core_keys))
            top = top_pairs(AUTO.fit(split.train, task, trial.rng(Purpose.SCORE)), length)
        hits = np.isin(top.keys, split.test_keys).sum()
        results.append([ranking.auc, ranking.auc_seen, ranking.precision, top.scores.sum(), hits])
    return np.mean(results, axis=0), max(times)


def forecast(bench):
    """auto beside cn with all the fringe, on the temporal split"""
    header("dataset", "auto", "cn", "auto, seen", "cn, seen", "top L's probabilities", "hits")
    rows = []
    for name in (*CORE_FRINGE, *TEMPORAL):
        (auc, seen, _, expected, hits), _ = _learned(bench, name, 1)
        plain = bench.public(name).evaluate().to_frame().iloc[0]
        rows.append([auc, plain["auc"], seen, plain["auc_seen"], expected, hits])
        row(name, *(f"{value:.3f}" for value in rows[-1][:4]), f"{expected:.1f}", f"{hits:.0f}")
        if len(rows) == len(CORE_FRINGE):
            means, sums = np.mean(rows, axis=0), np.sum(rows, axis=0)
            row("the eight: mean, or sum", *(f"{value:.3f}" for value in means[:4]), f"{sums[4]:.1f}", f"{sums[5]:.0f}")


def seal(bench):
    """auto on the SEAL benchmark: 10% held out, mean of 10 splits"""
    header("graph", "AUC × 100", "SEAL", "precision", "top L's probabilities", "hits", "slowest split, s")
    aucs = []
    for name, published in SEAL.items():
        (auc, _, precision, expected, hits), slowest = _learned(bench, f"seal-{name}", 10, test_fraction=0.1)
        aucs.append(100 * auc)
        row(name, f"{aucs[-1]:.2f}", published, f"{precision:.3f}", f"{expected:.0f}", f"{hits:.0f}", f"{slowest:.0f}")
    row("mean", f"{np.mean(aucs):.2f}", f"{np.mean(list(SEAL.values())):.2f}", *[""] * 4)


def pnr(bench):
    """precision at L, plain / PNR: giant component, 10% held out, mean of 20 splits"""
    header("network", *PLAIN)
    for name in PNR_NETWORKS:
        frame = bench.public(name).evaluate(PLAIN, pnr=True, trials=20, **PROTOCOL).to_frame()
        row(
            name, *(f"{plain:.3f} / {reranked:.3f}" for plain, reranked in frame["precision"].to_numpy().reshape(-1, 2))
        )


def precision(bench):
    """auto's precision at L beside the best plain score's, on the same 5 splits"""
    header("network", "auto", "best plain score")
    for name in PNR_NETWORKS:
        frame = (
            bench.public(name)
            .evaluate(["auto", *PLAIN, "aa", "katz", "pagerank", "pa"], trials=5, **PROTOCOL)
            .to_frame()
        )
        best = frame.iloc[1:].sort_values("precision").iloc[-1]
        row(name, f"{frame['precision'][0]:.3f}", f"{best['precision']:.3f} ({best['score']})")


if __name__ == "__main__":
    forecasts = [
        *accuracy_core.PARTS,
        *accuracy_fringe.PARTS,
        *accuracy_ties.PARTS,
        *accuracy_volume.PARTS,
        *accuracy_next.PARTS,
        *accuracy_probabilities.PARTS,
    ]
    run(__doc__, [recommendation, verdicts, forecast, *forecasts, *accuracy_release.PARTS, seal, pnr, precision])
