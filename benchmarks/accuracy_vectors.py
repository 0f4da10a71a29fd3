"""What nodes' vectors add to `auto`, by the protocol of graph neural networks, and what they cost."""

from dataclasses import replace

import numpy as np
import pandas as pd
from harness import california, command, header, row, run

from cflp_graph.data.arrays import is_among, key_pairs, pair_keys
from cflp_graph.data.generate import heavy_tailed
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.loading import Incoming
from cflp_graph.io.network.contacts import Reading
from cflp_graph.scores.auto import AUTO
from cflp_graph.splits.task import Task

SEEDS = range(10)
"""The defaults were chosen on the seeds from 100."""
NCNC = {"cora": 89.65, "citeseer": 93.47}


def _papers(folder, name):
    """Every paper is core, those with no citation too."""
    links, words = folder / f"vectors/{name}.txt", folder / f"vectors/{name}-words.npz"
    network = Incoming(links, Reading(), CoreRule(), words, "words=2").fresh()
    return Snapshot.of(replace(network, roles=np.zeros_like(network.roles)))


def hits_at_100(whole, task, seed):
    """Train on 70% of the links, leave 10% unused, and test on 20% against as many random pairs with no link."""
    rng = np.random.default_rng(seed)
    keys = rng.permutation(whole.core_keys)
    test, unseen = np.sort(keys[: len(keys) // 5]), np.sort(keys[: len(keys) * 3 // 10])
    ends = np.sort(rng.integers(whole.core, size=(2, 2 * len(test))), axis=0)
    drawn = pd.unique(pair_keys(*ends[:, ends[0] != ends[1]]))
    negatives = np.sort(drawn[~is_among(drawn, whole.core_keys)][: len(test)])
    scorer = AUTO.scorer(whole.without(unseen), task, rng)
    return 100 * np.mean(scorer.pairs(*key_pairs(test)) > np.sort(scorer.pairs(*key_pairs(negatives)))[-100])


def citations(bench):
    """hits at 100: the mean and standard deviation of ten splits. --from needs vectors/NAME.txt and NAME-words.npz"""
    tasks = [Task(growth=30 / 70, features=names) for names in ((), ("words",))]
    header("network", "links alone", "with the words", "NCNC, as published")
    for name, published in NCNC.items():
        whole = _papers(bench.folder, name)
        hits = [[hits_at_100(whole, task, seed) for seed in SEEDS] for task in tasks]
        row(name, *(f"{np.mean(each):.2f} ± {np.std(each, ddof=1):.2f}" for each in hits), f"{published:.2f}")


def _costs(bench, network, dimensions):
    bench.store.load("plain", network, replace=True)
    vectors = np.random.default_rng(0).standard_normal((len(network.ids), dimensions), np.float32)
    np.savez(bench.scratch / "vectors.npz", id=network.ids.to_numpy(str), embedding=vectors)
    header("command", "seconds", "peak MB")
    row("predict, before there are vectors", *command("predict", "plain"))
    row("load --append --nodes", *command("load", "plain", "--append", "--nodes", bench.scratch / "vectors.npz"))
    row("predict", *command("predict", "plain"))
    row("predict --features", *command("predict", "plain", "--features", "embedding"))


def wide(bench):
    """4,000 dimensions on 3,000 nodes"""
    _costs(bench, heavy_tailed(2_000, 1_000, 10_000, 3_000), 4_000)


def large(bench):
    """128 dimensions on a network of California's size"""
    _costs(bench, california(), 128)


PARTS = [citations, wide, large]

if __name__ == "__main__":
    run(__doc__, PARTS)
