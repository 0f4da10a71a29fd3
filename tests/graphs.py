"""Small graphs for tests, and the slow, obvious computations that the fast paths are held to."""

import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from cflp_graph.data.arrays import key_pairs
from cflp_graph.data.links import Links
from cflp_graph.data.network import Role, text_index
from cflp_graph.data.ordering import Ordering
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.bins import TIE_TOLERANCE
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.candidates import UnlinkedCorePairs
from cflp_graph.splits.split import Split
from cflp_graph.splits.splitters import RandomSplit
from cflp_graph.splits.task import Task

FORMULAS = {
    "cn": lambda a, b, near: len(a & b),
    "jaccard": lambda a, b, near: Fraction(len(a & b), len(a | b) or 1),
    "ra": lambda a, b, near: sum(Fraction(1, len(near[z])) for z in a & b),
    "aa": lambda a, b, near: round(sum(1 / Decimal(len(near[z])).ln() for z in a & b), 20),
    "salton": lambda a, b, near: round(len(a & b) / Decimal(len(a) * len(b) or 1).sqrt(), 20),
    "sorensen": lambda a, b, near: Fraction(2 * len(a & b), len(a) + len(b) or 1),
    "hpi": lambda a, b, near: Fraction(len(a & b), min(len(a), len(b)) or 1),
    "hdi": lambda a, b, near: Fraction(len(a & b), max(len(a), len(b)) or 1),
    "lhn": lambda a, b, near: Fraction(len(a & b), len(a) * len(b) or 1),
    "pa": lambda a, b, near: len(a) * len(b),
    "tn": lambda a, b, near: len(a | b),
}


def rng(seed=0):
    return np.random.default_rng(seed)


def graph_of(core, nodes, pairs, times=None):
    source, target = np.array(pairs, int).reshape(-1, 2).T
    return Snapshot(text_index(range(nodes)), core, Links.from_contacts(source, target, times))


def random_graph(core, fringe, density, seed):
    generator = rng(seed)
    pairs = [(u, v) for u in range(core) for v in range(u + 1, core + fringe) if generator.random() < density]
    return graph_of(core, core + fringe, pairs)


@st.composite
def splits(draw, most_core=9, most_fringe=7):
    """Dense and sparse, with isolated nodes and several components, and always a test link and a negative."""
    core, seed = draw(st.integers(4, most_core)), draw(st.integers(0, 10**6))
    graph = random_graph(core, draw(st.integers(0, most_fringe)), draw(st.sampled_from([0.1, 0.3, 0.6, 0.9])), seed)
    every = rng(seed).permutation([u << 32 | v for u, v in itertools.combinations(range(core), 2)])
    without_negative = held_out(graph, every[:1]).train
    return held_out(without_negative, np.sort(every[1 : 1 + draw(st.integers(1, len(every) // 3))]))


def slow_scores(split, name, fringe):
    """The exact scores of the test links and of the negatives, with these fringe nodes."""
    graph = split.train
    near = {node: set() for node in [*range(graph.core), *fringe]}
    for u, v in zip(graph.links.source.tolist(), graph.links.target.tolist(), strict=True):
        if v in near:
            near[u].add(v)
            near[v].add(u)
    test = set(zip(*(ends.tolist() for ends in split.test), strict=True))
    pairs = [(u, v) for u, v in itertools.combinations(range(graph.core), 2) if v not in near[u]]
    scores = {(u, v): FORMULAS[name](near[u], near[v], near) for u, v in pairs}
    return [scores[pair] for pair in sorted(test)], [scores[pair] for pair in pairs if pair not in test]


def scores_by_pair(scorer, split):
    """The scores of the test links and of the negatives, from `scorer.pairs` alone, with near ties made exact."""
    linked = set(split.train.core_keys.tolist())
    keys = [u << 32 | v for u, v in itertools.combinations(range(split.train.core), 2)]
    keys = np.array([key for key in keys if key not in linked])
    scores = scorer.pairs(*key_pairs(keys))
    for lower, higher in itertools.pairwise(np.argsort(scores)):
        if math.isclose(scores[lower], scores[higher], rel_tol=TIE_TOLERANCE):
            scores[higher] = scores[lower]
    is_test = np.isin(keys, split.test_keys)
    return scores[is_test].tolist(), scores[~is_test].tolist()


def slow_accuracy(positives, negatives):
    return sum((p > n) + (p >= n) for p in positives for n in negatives) / 2 / len(positives) / len(negatives)


def slow_snr(positives, negatives):
    positives, negatives = np.array(positives, float), np.array(negatives, float)
    variance = positives.var() + negatives.var()
    return (positives.mean() - negatives.mean()) / math.sqrt(variance) if variance > 1e-20 else math.nan


def in_order(graph):
    return Ordering.one_by_one("as numbered", graph.ids[graph.core :])


def analysed(network):
    """A generated network, whose core comes first, with every fringe node whether it has a link or not."""
    return Snapshot(network.ids, int(np.sum(network.roles == Role.CORE)), network.links)


def held_out(graph, keys):
    return Split(graph, Task(), keys)


def split_of(graph, fraction=0.2, seed=0):
    return next(RandomSplit(fraction, seed=seed).split(graph, Task(growth=fraction / (1 - fraction))))


def fitted(score, graph, task=None):
    return find_score(score).fit(graph, task or Task(), rng())


def unlinked_pairs(graph, most=10**6):
    return UnlinkedCorePairs(graph).sample(most, rng())


def contacts(seed=0, core=30, fringe=60, rows=900):
    """A frame of timed contacts with repeats, in which the ids that start with c are the core."""
    generator = rng(seed)
    names = np.array([f"c{index}" for index in range(core)] + [f"f{index}" for index in range(fringe)])
    source = generator.integers(core, size=rows)
    near = (source + generator.integers(1, 7, size=rows)) % core
    target = np.where(
        generator.random(rows) < 0.25, near, core + (2 * source + generator.integers(12, size=rows)) % fringe
    )
    return pd.DataFrame({"source": names[source], "target": names[target], "time": generator.integers(1000, size=rows)})
