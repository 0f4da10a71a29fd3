"""Run by accuracy_core.py under commit 6c4814a: that release's `auto` scores every pair of a pickled graph's core."""

import pickle
import sys
from pathlib import Path

import numpy as np
from cflp_graph.analysis.graph import Graph
from cflp_graph.analysis.learning import learn
from cflp_graph.links import Links

PAIRS_IN_A_BATCH = 500_000

if __name__ == "__main__":
    graph_file, scores_file = sys.argv[1:]
    core, nodes, links, growth, seed = pickle.loads(Path(graph_file).read_bytes())
    scorer = learn(Graph(core, nodes, Links(**links), forecast=True, horizon=growth), np.random.default_rng(seed))
    first, second = np.triu_indices(core, 1)
    scores = np.zeros((core, core))
    for start in range(0, len(first), PAIRS_IN_A_BATCH):
        batch = slice(start, start + PAIRS_IN_A_BATCH)
        scores[first[batch], second[batch]] = scorer.pairs(first[batch], second[batch])
    np.save(scores_file, scores)
