"""The quick ways to a forecast's features and scores, each held to a slow and obvious one."""

import subprocess
import sys
from collections import defaultdict
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from graphs import rng
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from cflp_graph.data.links import Links
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto.core.examples import Examples
from cflp_graph.scores.auto.forecast import contacts, tiers
from cflp_graph.scores.auto.forecast.affinity import Affinity
from cflp_graph.scores.auto.forecast.curves import Curves
from cflp_graph.scores.auto.forecast.inputs import TrainingSet
from cflp_graph.scores.auto.forecast.recency import SortedValues
from cflp_graph.scores.auto.forecast.tiers import TieredSampling
from cflp_graph.scores.auto.forecast.trees import LikelyPairTrees
from cflp_graph.scores.auto.table import FeatureTable
from cflp_graph.splits.task import Task

CORE, NODES, LARGEST_GATHERING, TOP_TIER = 24, 40, 4, 10


def mail(seed):
    """Messages to a few nodes each, at times that often coincide. The first two members have no contact."""
    random = rng(seed)
    rows = []
    for time in random.integers(900, size=45):
        sender = random.integers(2, NODES)
        rows += [(sender, other, time) for other in random.integers(2, NODES, size=random.integers(1, 7))]
        rows += [(sender, random.integers(2, CORE), time + 1)]
    rows = [row for row in rows if min(row[:2]) < CORE]
    return Snapshot(pd.RangeIndex(NODES).astype(str), CORE, Links.from_contacts(*np.transpose(rows)))


def dense_affinity(graph):
    """By name: a matrix of members by members, and its floor."""
    links, history = graph.links, graph.history
    every = list(zip(*links.contacts(), strict=True))

    def age(time):
        return np.mean(np.minimum(links.first, history.end) > time)

    def overlaps(matrix, weights):
        return (matrix[:CORE] * weights) @ matrix[:CORE].T * (1 - np.eye(CORE))

    def relative(matrix, sizes):
        return matrix / np.sqrt(np.outer(sizes + 0.1, sizes + 0.1))

    def shares(matrix, slack):
        return matrix / (matrix.sum(axis=0) + slack)

    gatherings = {"messages": defaultdict(list), "spells": defaultdict(list)}
    for source, target, time in every:
        spell = max(history.end - time, 0) * contacts.SPELLS_IN_A_HISTORY // history.length
        for sender, recipient in ((source, target), (target, source)):
            gatherings["messages"][sender, time].append((time, recipient))
            gatherings["spells"][sender, spell].append((time, recipient))

    found = {}
    for name, of_kind in gatherings.items():
        for term, decay in contacts.TERMS.items():
            shared = np.zeros((CORE, CORE))
            for gathering in of_kind.values():
                recipients = {recipient for _, recipient in gathering}
                members = [node for node in recipients if node < CORE]
                for pair in permutations(members if len(members) <= LARGEST_GATHERING else [], 2):
                    shared[pair] += np.exp(-age(min(gathering)[0]) / decay) / (len(recipients) - 1)
            found[f"log_shared_{name}_{term}"] = shared, 0.02
        shared = found[f"log_shared_{name}_long_term"][0]
        found[f"log_share_of_{name}"] = relative(shared, shared.sum(axis=1)), 0.001

    strengths = {}
    for term, decay in contacts.TERMS.items():
        counts = np.zeros((NODES, NODES))
        for source, target, time in every:
            size = max(len(gatherings["messages"][end, time]) for end in (source, target))
            counts[source, target] += np.exp(-age(time) / decay) / size
        strengths[term] = strength = np.log1p(counts + counts.T)
        totals = strength.sum(axis=1) + 0.5
        cosine = relative(overlaps(strength, 1), np.square(strength[:CORE]).sum(axis=1))
        allocation = overlaps(strength, 1 / totals)
        within = strength[:CORE, :CORE]
        found[f"log_cosine_{term}"] = cosine, 0.02
        found[f"log_weighted_resource_allocation_{term}"] = allocation, 0.01
        found[f"log_strength_with_peers_{term}"] = within @ shares(cosine**2, 0.01), 0.01
        found[f"log_weighted_three_paths_{term}"] = within / np.sqrt(totals[:CORE]) @ allocation, 0.01

    newness = np.zeros((NODES, NODES))
    newness[links.source, links.target] = [np.exp(-age(time) / contacts.TERMS["long_term"]) for time in links.first]
    within = strengths["all_time"][:CORE, :CORE]
    cosine = found["log_cosine_all_time"][0]
    found["log_new_links_with_peers"] = (newness + newness.T)[:CORE, :CORE] @ shares(cosine**2, 0.01), 0.01
    found["log_strength_with_closest_peers"] = within @ shares(cosine**4, 0.001), 0.01
    found["log_share_of_closest_peers_met"] = (within > 0) @ shares(cosine**4, 0.001), 0.01
    for name in gatherings:
        found[f"log_strength_with_peers_by_{name}"] = within @ shares(found[f"log_share_of_{name}"][0], 0.05), 0.01
    rarity = 1 / (graph.adjacency.degrees + 1)
    cosine = relative(overlaps(strengths["all_time"], rarity), np.square(strengths["all_time"][:CORE]) @ rarity)
    found["log_cosine_by_rare_contacts"] = cosine, 0.02
    found["log_strength_with_peers_by_rare_contacts"] = within @ shares(cosine**2, 0.01), 0.01
    within = strengths["long_term"][:CORE, :CORE]
    step = within / (within.sum(axis=1, keepdims=True) + 0.5)
    found["log_core_walk"] = step @ step, 0.002
    return found


@pytest.mark.parametrize("seed", range(4))
def test_affinity_gives_what_dense_matrices_do(seed, monkeypatch):
    monkeypatch.setattr(contacts, "LARGEST_GATHERING", LARGEST_GATHERING)
    monkeypatch.setattr(tiers, "FEWEST_PAIRS_IN_TOP_TIER", TOP_TIER)
    graph = mail(seed)
    first, second = Task().candidates(graph).block(0, CORE)
    family = Affinity(graph, Task(forecast=True))
    table = dict(zip(family.names, family.columns(first, second), strict=True))
    dense = dense_affinity(graph)
    standing = list(zip(graph.adjacency.core_degrees, graph.adjacency.degrees, strict=True))
    for name, (matrix, floor) in dense.items():
        logs = np.log1p(matrix / floor)
        if name in table:
            assert table[name] == pytest.approx(logs[first, second], abs=1e-3), name
            continue
        by_end = [
            sorted([(standing[u], logs[u, v]), (standing[v], logs[v, u])]) for u, v in np.transpose([first, second])
        ]
        for place, end in enumerate(["minor_end", "major_end"]):
            assert table[f"{name}_of_{end}"] == pytest.approx([ends[place][1] for ends in by_end], abs=1e-3), name

    paths = dense["log_weighted_three_paths_long_term"][0]
    closeness = np.minimum(paths, paths.T)[first, second]
    for tier in range(3):
        floor = np.sort(closeness)[::-1][TOP_TIER << tier]
        assert ((table["closeness_tier"] <= tier) == (closeness > floor)).all()


def test_affinity_of_a_graph_in_which_no_pair_has_a_common_neighbour_is_zero():
    graph = Snapshot(pd.RangeIndex(5).astype(str), 4, Links.from_contacts(*np.array([[0, 2], [1, 4], [0, 1]])))
    family = Affinity(graph, Task(forecast=True))
    table = dict(zip(family.names, family.columns(np.array([0, 1]), np.array([2, 3])), strict=True))
    assert not np.any([values for name, values in table.items() if name.startswith("log_")])


NUMBERS = st.lists(st.integers(-5, 5) | st.floats(-1e18, 1e18), max_size=30)


@given(NUMBERS.filter(len), NUMBERS)
def test_sorted_values_count_as_a_binary_search_does(known, asked):
    known, asked = np.array(known, float), np.array([*known, *asked], float)
    assert (SortedValues(known).count_up_to(asked) == np.searchsorted(np.sort(known), asked, side="right")).all()


def training_set(log_odds_of):
    values = rng().normal(size=(2, 30_000)).astype(np.float32)
    linked = rng(1).random(values.shape[1]) < expit(log_odds_of(*values))
    table = FeatureTable(("log_cosine", "log_idle_time", "closeness_tier"), np.vstack([values, 0 * values[0]]))
    examples = Examples(table, linked, keys=np.arange(len(linked)), folds=np.zeros(len(linked), int))
    return TrainingSet(examples, TieredSampling(np.inf, 1.0, np.ones(1)))


def test_curves_give_back_the_bent_lines_that_made_the_links():
    def log_odds_of(cosine, idle_time):
        return 0.5 * np.minimum(cosine, 1) + np.maximum(cosine, 1) - np.maximum(idle_time, -1) - 2

    training = training_set(log_odds_of)
    curves = Curves(prior_weight=1.0)
    curves.fit(training, seed=0)
    errors = curves.log_odds(training.inputs, {}) - log_odds_of(*training.inputs.features.columns[:2])
    assert np.abs(errors).mean() < 0.08


def test_trees_refine_the_likeliest_pairs_and_leave_the_rest_to_the_curves():
    def log_odds_of(cosine, idle_time):
        return 2 * cosine - 2 * (np.abs(idle_time) > 0.7) - 1

    training = training_set(log_odds_of)
    curves = Curves(prior_weight=0.5)
    curves.fit(training, seed=0)
    trees = LikelyPairTrees(0.5, curves, pairs=4_000)
    trees.fit(training, seed=0)
    by_curves = curves.log_odds(training.inputs, {})
    by_trees = trees.log_odds(training.inputs, {curves.name: by_curves})
    refined = by_trees != by_curves
    assert np.count_nonzero(refined & ~training.linked) == pytest.approx(4_000, abs=2)
    assert by_curves[refined].min() > by_curves[~refined].max()
    truth = log_odds_of(*training.inputs.features.columns[:2])
    assert np.abs(by_trees - truth)[refined].mean() < 0.6 * np.abs(by_curves - truth)[refined].mean()


def test_a_forecast_by_curves_does_not_import_scikit_learn():
    program = """
import sys
import numpy as np
from cflp_graph import generate
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import AUTO
from cflp_graph.splits.task import Task

graph = Snapshot.of(generate.heavy_tailed(100, 200, 600, 600))
scorer = AUTO.scorer(graph, Task(forecast=True), np.random.default_rng(0))
assert 0 < scorer.chances(scorer.pairs(np.array([0]), np.array([1]))) < 1
assert not {"sklearn", "scipy.stats"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
