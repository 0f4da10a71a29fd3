"""Floors for each kind of forecast on real networks: 0.97 of what version 0.2.0 found, or its AUC less 0.003."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from graphs import rng
from scipy.stats import gmean

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.data.clock import DAY
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import AUTO
from cflp_graph.splits.splitters import WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window

DAYS = {"email-Enron": 90, "call-Reality": 30, "email-W3C": 90}


@pytest.fixture(scope="module")
def snapshot(public):
    return cache(lambda name: Snapshot.of(public(name).network()))


def split_of(snapshot, kind, start, end):
    return next(WindowSplit(Window(start, end)).split(snapshot, Task(pairs=PairKind(kind))))


def rankings(snapshot, name, kind):
    """Of three windows: those of benchmarks/accuracy.py."""
    whole = snapshot(name)
    if kind == "core":
        times = whole.links.first[whole.within_core]
        bounds = [*np.quantile(times[times < whole.history.end], [0.7, 0.8, 0.9]), whole.history.end]
    else:
        bounds = np.quantile(whole.links.times, 0.8) + DAYS[name] * DAY * np.arange(-2, 2)
    for start, end in pairwise(bounds):
        split = split_of(whole, kind, start, end)
        yield Ranking.of(AUTO.scorer(split.train, split.task, rng()), split), len(split.test_keys)


@pytest.mark.parametrize(
    ("kind", "released"),
    [
        ("core", {"email-Enron": 76, "email-W3C": 42}),
        ("fringe", {"email-Enron": 953, "call-Reality": 30, "email-W3C": 64}),
    ],
)
def test_new_links_found(snapshot, kind, released):
    found = [sum(each.precision * length for each, length in rankings(snapshot, name, kind)) for name in released]
    assert gmean(found) >= 0.97 * gmean(list(released.values()))


@pytest.mark.parametrize(("kind", "released"), [("existing", [0.871, 0.894, 0.962]), ("fading", [0.802, 0.819, 0.825])])
def test_the_auc_of_ties(snapshot, kind, released):
    found = [each.auc for name in DAYS for each, _ in rankings(snapshot, name, kind)]
    assert np.mean(found) >= np.mean(released) - 0.003


@pytest.mark.parametrize("kind", list(PairKind))
def test_a_day_more_or_another_seed_hardly_moves_the_top_of_a_list(snapshot, kind):
    enron = snapshot("email-Enron")
    start = np.quantile(enron.links.times, 0.8)

    def scorer(days, seed):
        split = split_of(enron, kind, start, start + days * DAY)
        return AUTO.scorer(split.train, split.task, rng(seed))

    top = top_pairs(scorer(90, 0), 20)
    for other in (scorer(91, 0), scorer(90, 1)):
        assert np.median(top_pairs(other, 20).scores) == pytest.approx(np.median(top.scores), rel=0.1)
        changes = np.abs(other.pairs(*top.pairs) / top.scores - 1)
        assert np.median(changes[other.candidates.contains(*top.pairs)]) < 0.1
