"""Each kind of pairs, held to its definition over plain sets."""

import itertools

import numpy as np
import pytest
from graphs import graph_of, rng, slow_accuracy

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.data.arrays import key_pairs
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.splitters import RandomSplit, WindowSplit, validation_folds
from cflp_graph.splits.task import PairKind, Task, Window

START, LENGTH = 60, 20
CORE, NODES = 7, 20


def random_contacts(seed):
    generator = rng(seed)
    first, second = generator.integers(CORE, size=150), generator.integers(NODES, size=150) ** 2 // NODES + 1
    return [
        (*sorted(ends), time)
        for *ends, time in zip(first, second, generator.integers(100, size=150), strict=True)
        if ends[0] != ends[1]
    ]


def snapshot_of(contacts):
    return graph_of(CORE, NODES, [each[:2] for each in contacts], np.array([each[2] for each in contacts]))


def by_definition(contacts, kind):
    def active(start, end):
        return {(u, v) for u, v, time in contacts if start <= time < end}

    old, window = active(0, START), active(START, START + LENGTH)
    candidates = {
        "core": set(itertools.combinations(range(CORE), 2)) - old,
        "fringe": set(itertools.product(range(CORE), {v for _, v in old if v >= CORE})) - old,
        "existing": old,
        "fading": active(START - LENGTH, START) & active(START - 2 * LENGTH, START - LENGTH),
    }[kind]
    return candidates, candidates - window if kind == "fading" else candidates & window


def as_set(pairs):
    return set(zip(*(ends.tolist() for ends in pairs), strict=True))


@pytest.mark.parametrize("kind", PairKind)
@pytest.mark.parametrize("seed", range(6))
def test_candidates_hits_and_accuracy_follow_the_definition(kind, seed):
    contacts = random_contacts(seed)
    expected, hits = by_definition(contacts, kind)
    (split,) = WindowSplit(Window(START, START + LENGTH)).split(snapshot_of(contacts), Task(pairs=kind))
    candidates = split.task.candidates(split.train)
    assert as_set(split.test) == hits
    assert candidates.count == len(expected)
    assert set().union(*(as_set(candidates.block(*block)) for block in candidates.blocks)) == expected
    assert as_set(candidates.sample(10**4, rng())) == expected
    for node in range(CORE if kind == "core" else NODES):
        assert as_set(key_pairs(candidates.of_node(node))) == {pair for pair in expected if node in pair}
    if hits and expected - hits:
        matrix = split.train.adjacency.matrix.toarray()
        common = (matrix @ matrix) * (-1 if kind == "fading" else 1)
        slow = slow_accuracy([int(common[pair]) for pair in hits], [int(common[pair]) for pair in expected - hits])
        assert Ranking.of(find_score("cn").scorer(split.train, split.task, rng()), split).auc == pytest.approx(slow)


@pytest.mark.parametrize("kind", PairKind)
def test_validation_windows_are_as_long_as_the_tasks_and_end_before_it(kind):
    task = Task(forecast=True, pairs=kind, window=Window(90, 100))
    folds = validation_folds(snapshot_of(random_contacts(0)).before(90), task, 4, rng())
    assert folds and all(fold.end <= 90 and fold.end - fold.start == pytest.approx(10) for fold in folds)


def test_a_random_split_tests_only_outsiders_that_training_knows():
    whole = snapshot_of(random_contacts(0))
    (split,) = RandomSplit(0.7).split(whole, Task(pairs=PairKind.FRINGE))
    assert as_set(split.test) <= as_set(split.task.candidates(split.train).sample(10**4, rng()))
    assert len(whole.links) - len(split.train.links) > len(split.test_keys) > 0
