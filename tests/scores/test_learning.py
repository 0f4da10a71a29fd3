from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from graphs import analysed, fitted, graph_of, random_graph, rng, unlinked_pairs
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from cflp_graph import generate
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.data.links import Links
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import learning
from cflp_graph.scores.auto.core.examples import Examples
from cflp_graph.scores.auto.core.sampling import FEWEST_NON_LINKS, Sampling, Stratum
from cflp_graph.scores.auto.forecast.affinity import Affinity
from cflp_graph.scores.auto.forecast.curves import Curves
from cflp_graph.scores.auto.forecast.features import ForecastFeatures
from cflp_graph.scores.auto.forecast.inputs import TrainingSet
from cflp_graph.scores.auto.forecast.learning import draw_examples
from cflp_graph.scores.auto.forecast.tiers import TieredSampling
from cflp_graph.scores.auto.table import FeatureTable
from cflp_graph.scores.auto.untimed import folds as random_folds
from cflp_graph.scores.auto.untimed.features import Reach, UntimedFeatures
from cflp_graph.splits.cutoffs import cutoff_of
from cflp_graph.splits.split import Split
from cflp_graph.splits.splitters import TemporalSplit, validation_folds
from cflp_graph.splits.task import Task, Window


@pytest.fixture(scope="module")
def split():
    graph = analysed(generate.demo())
    return next(TemporalSplit(cutoff_of(graph.links.first[graph.within_core], 0.2)).split(graph, Task()))


@pytest.fixture(params=["recency", "affinity", "untimed"])
def described(request, split):
    """A graph and its features, for each set of families."""
    if request.param == "untimed":
        graph = random_graph(30, 10, 0.1, seed=0)
        return graph, UntimedFeatures(graph, Task(), Reach(longest_walk=16, ridge=True))
    return split.train, ForecastFeatures(split.train, Task(forecast=True), with_affinity=request.param == "affinity")


def test_features_are_symmetric_and_each_has_a_name_of_its_own(described):
    graph, features = described
    first, second = unlinked_pairs(graph, 500)
    table = features.table(first, second)
    assert table.matrix.shape == (len(first), len(set(table.names)))
    assert table.matrix == pytest.approx(features.table(second, first).matrix, abs=1e-3)
    assert features.table(first[:0], second[:0]).matrix.shape == (0, len(table.names))


def test_features_hold_the_plain_scores_that_they_are_named_for(described):
    graph, features = described
    first, second = unlinked_pairs(graph, 500)
    table = features.table(first, second)
    scores = {
        "cn": np.expm1(table["log1p_common_neighbours"]),
        "ra": np.expm1(table["log1p_resource_allocation"]),
        "jaccard": table["sqrt_jaccard"] ** 2,
        "hpi": table["sqrt_hub_promoted"] ** 2,
        "pa": np.prod([np.expm1(table[name]) for name in table.names if name.endswith("_log1p_degree")], axis=0),
    }
    for name, values in scores.items():
        assert values == pytest.approx(fitted(name, graph).pairs(first, second), rel=1e-5)


def test_a_feature_table_feeds_a_scikit_learn_estimator(split):
    examples = draw_examples(Sampling.for_folds([split]), split, rng())
    frame = examples.features.to_frame()
    tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(frame, examples.linked)
    assert tuple(tree.feature_names_in_) == examples.features.names
    assert roc_auc_score(examples.linked, tree.predict_proba(frame)[:, 1]) > 0.6


def test_auto_beats_common_neighbours_and_expects_about_the_hits_that_it_gets(split):
    scorer = learning.learn(split.train, split.task, rng())
    ranking, length = Ranking.of(scorer, split), len(split.test_keys)
    assert ranking.auc > Ranking.of(fitted("cn", split.train), split).auc
    assert 1 / 1.5 < top_pairs(scorer, length).scores.sum() / (ranking.precision * length) < 1.5


def test_a_large_core_gets_a_shortlist_whose_coverage_is_known(split, monkeypatch):
    monkeypatch.setattr(learning, "MOST_CORE_FOR_ALL_PAIRS", 100)
    monkeypatch.setattr(learning, "SHORTLIST", 10_000)
    graph = split.train
    scorer = learning.learn(graph, split.task, rng())
    every = np.sort(scorer.pairs(*unlinked_pairs(graph)))
    shortlist = scorer.coverage(*unlinked_pairs(graph)) * len(every)
    assert 5_000 < shortlist <= 10_000
    assert 10_000 / len(every) < scorer.coverage(*split.test) < 1
    assert top_pairs(scorer, 50).scores == pytest.approx(every[:-51:-1])
    assert Ranking.of(scorer, split).auc > Ranking.of(fitted("cn", graph), split).auc


def test_with_next_to_no_links_auto_is_common_neighbours():
    graph = graph_of(5, 5, [(0, 1), (1, 2), (2, 3)])
    assert learning.learn(graph, Task(), rng()).pairs(np.array([0, 0]), np.array([2, 3])).tolist() == [1, 0]


@pytest.mark.parametrize("seed", range(12))
def test_small_and_odd_graphs_get_probabilities(seed):
    graph = random_graph(5 + seed, seed % 4, [0.3, 0.6, 0.95][seed % 3], seed)
    if seed % 2:  # few distinct times, down to one
        times = rng(seed).integers(1 + seed // 2, size=len(graph.links))
        graph = graph.with_links(replace(graph.links, times=times))
    scorer = learning.learn(graph, Task(forecast=graph.timed), rng())
    chances = scorer.chances(scorer.pairs(*np.triu_indices(graph.core, 1)))
    assert np.isnan(chances).all() or ((chances >= 0) & (chances <= 1)).all()


def test_a_star_draws_no_more_examples_than_its_links_call_for():
    # Every pair of leaves has the same score, and each validation fold gives it another.
    graph = graph_of(600, 600, [(0, leaf) for leaf in range(1, 600)])
    folds = validation_folds(graph, Task(), 10, rng())
    sampling = Sampling.for_folds(folds)
    for fold in folds:
        assert len(random_folds.draw_examples(sampling, Reach(), fold, rng()).keys) < 4 * FEWEST_NON_LINKS


def test_a_star_is_not_searched_through_for_pairs_with_no_common_neighbour():
    graph = graph_of(600, 600, [(0, leaf) for leaf in range(1, 600)])
    rates = Sampling.for_folds([Split(graph, Task(), graph.core_keys, hidden_keys=graph.core_keys[:0])]).non_link_rates
    assert rates[Stratum.ZERO_RA] < 0.2


def timed(core, nodes, contacts):
    return Snapshot(pd.RangeIndex(nodes).astype(str), core, Links.from_contacts(*np.transpose(contacts)))


def test_affinity_tells_a_shared_message_from_a_shared_contact():
    # Outsider 5 writes to 0 and 1 at once, and to 2 long before. Member 3 knows only 1, and 4 nobody.
    graph = timed(5, 6, [(5, 2, 0), (1, 3, 500), (5, 0, 1000), (5, 1, 1000)])
    family = Affinity(graph, Task(forecast=True))
    table = dict(zip(family.names, family.columns(np.array([0, 0, 0, 0]), np.array([1, 2, 3, 4])), strict=True))

    def either_end(name):
        return np.maximum(table[f"{name}_of_minor_end"], table[f"{name}_of_major_end"])

    assert 0.02 * np.expm1(table["log_shared_messages_all_time"]) == pytest.approx([1, 0, 0, 0])
    assert (table["log_cosine_all_time"] > 0).tolist() == [True, True, False, False]
    assert (either_end("log_strength_with_peers_all_time") > 0).tolist() == [False, False, True, False]
    assert (either_end("log_weighted_three_paths_all_time") > 0).tolist() == [False, False, True, False]


@pytest.mark.parametrize("length", [2, 100, 1500])
def test_the_chances_over_a_window_add_up_to_the_links_that_it_brings(length):
    # One new link in each unit of time. The longest window is longer than the history, so no earlier one fits.
    pairs = rng().permutation(np.transpose(np.triu_indices(100, 1)))[:1000]
    graph = timed(100, 100, np.column_stack([pairs, np.arange(1000)]))
    scorer = learning.learn(graph, Task(forecast=True, window=Window(1000, 1000 + length)), rng())
    assert scorer.pairs(*unlinked_pairs(graph)).sum() == pytest.approx(length, rel=0.15)


@pytest.mark.parametrize("seed", range(8))
def test_small_and_odd_graphs_get_probabilities_over_a_window(seed):
    graph = random_graph(5 + seed, seed % 4, [0.3, 0.6, 0.95][seed % 3], seed)
    graph = graph.with_links(replace(graph.links, times=rng(seed).integers(1 + seed, size=len(graph.links))))
    scorer = learning.learn(graph, Task(forecast=True, window=Window(1 + seed, 3 + seed)), rng())
    chances = scorer.chances(scorer.pairs(*np.triu_indices(graph.core, 1)))
    assert np.isnan(chances).all() or ((chances >= 0) & (chances < 1)).all()


def test_the_non_links_drawn_by_tier_stand_for_all_the_pairs_of_each_tier(split):
    features = ForecastFeatures(split.train, split.task, with_affinity=True)
    sampling = TieredSampling.halving([split])
    examples = draw_examples(sampling, split, rng())
    first, second = unlinked_pairs(split.train)
    seen = split.train.seen[first] & split.train.seen[second]
    every = np.bincount(sampling.strata(features.table(first[seen], second[seen])))
    assert len(every) > 3
    assert len(set(examples.keys)) == len(examples.keys) < every.sum() / 2
    estimated = np.bincount(sampling.strata(examples.features), examples.weights(sampling))
    assert estimated[0] == every[0]
    assert estimated == pytest.approx(every, rel=0.2)


@pytest.mark.parametrize(
    ("name", "effect", "learnt"),
    [
        ("log_cosine", 1, 1),
        ("log_cosine", -1, 0),
        ("minor_end_log_idle_time", -1, -1),
        ("minor_end_log_idle_time", 1, 0),
        ("age:difference", 1, 1),
        ("age:difference", -1, -1),
    ],
)
def test_a_curve_slopes_only_the_plausible_way_unless_it_is_an_attributes(name, effect, learnt):
    values = rng().normal(size=20_000).astype(np.float32)
    linked = rng(1).random(len(values)) < expit(effect * values - 1)
    table = FeatureTable((name, "closeness_tier"), np.array([values, np.zeros_like(values)]))
    examples = Examples(table, linked, keys=np.arange(len(values)), folds=np.arange(len(values)) % 2)
    training = TrainingSet(examples, TieredSampling(np.inf, 1.0, np.ones(1)))
    curves = Curves(prior_weight=1.0)
    curves.fit(training, seed=0)
    slope, _ = np.polyfit(values, curves.log_odds(training.inputs, {}), 1)
    assert slope == pytest.approx(learnt, abs=0.25)
