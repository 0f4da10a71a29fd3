"""The scores for ties: the plain ones and the features by their definitions, and `auto` on planted contacts."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from described import shortlist, table_of
from graphs import graph_of, rng, slow_accuracy

from cflp_graph import InputError
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.data.arrays import key_pairs
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto.features.rhythm import Rhythm
from cflp_graph.scores.registry import find_score, registered
from cflp_graph.splits.splitters import WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window

KINDS = [PairKind.EXISTING, PairKind.FADING]
WINDOW = Window(700, 800)


def planted(core=10, ties=1500, growth=1.0, seed=0):
    """Each tie has a rate and a lifetime of its own. All rates are multiplied by `growth` in each horizon."""
    generator = rng(seed)
    nodes = core + ties
    pairs = np.column_stack([generator.integers(core, size=ties), generator.integers(nodes, size=ties)])
    births = generator.uniform(-200, 800, ties)
    lives = generator.exponential(400, ties)
    tie = np.repeat(np.arange(ties), generator.poisson(lives * generator.lognormal(-3, 1, ties)))
    times = (births[tie] + lives[tie] * generator.random(len(tie))).astype(int)
    pace = growth ** (np.clip(times, 0, 800) / 100)
    kept = (times >= 0) & (generator.random(len(tie)) < pace / pace.max())
    return graph_of(core, nodes, pairs[tie[kept]], times[kept])


def crowded(seed=0):
    """Few nodes and instants, so that it has triangles and shared messages."""
    generator = rng(seed)
    pairs = np.column_stack([generator.integers(5, size=250), generator.integers(30, size=250)])
    return graph_of(5, 30, pairs, 20 * generator.integers(40, size=250))


def split_for(graph, kind, **task):
    return next(WindowSplit(WINDOW).split(graph, Task(pairs=kind, **task)))


def scorer_for(name, split):
    return find_score(name).scorer(split.train, split.task, rng())


def contacts_of(snapshot):
    return list(zip(*(column.tolist() for column in snapshot.links.contacts()), strict=True))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("name", "formula"),
    [("recency", lambda ages: 1 / (1 + min(ages))), ("decay", lambda ages: sum(4**-age for age in ages))],
)
def test_plain_scores_follow_their_formulas_and_the_weakest_tie_fades_first(name, formula, kind):
    split = split_for(crowded(), kind)
    scorer = scorer_for(name, split)
    first, second = key_pairs(scorer.candidates.keys)
    contacts = contacts_of(split.train)
    strengths = np.array(
        [
            formula([(700 - time) / 100 for *ends, time in contacts if ends == [u, v]])
            for u, v in zip(first, second, strict=True)
        ]
    )
    assert len(strengths)
    assert scorer.pairs(first, second) == pytest.approx(-strengths if kind is PairKind.FADING else strengths)


@pytest.mark.parametrize("name", ["recency", "decay"])
def test_scores_for_ties_refuse_new_links(name):
    with pytest.raises(InputError, match="existing or fading"):
        scorer_for(name, split_for(crowded(), PairKind.CORE))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", [name for name, score in registered().items() if PairKind.EXISTING in score.pairs])
def test_every_score_for_ties_has_an_exact_auc_and_top_list(name, kind):
    split = split_for(planted(ties=120), kind)
    scorer = scorer_for(name, split)
    keys = scorer.candidates.keys
    scores = scorer.pairs(*key_pairs(keys))
    hit = np.isin(keys, split.test_keys)
    with_ties_exact = np.array([float(f"{score:.11g}") for score in scores])
    slow = slow_accuracy(with_ties_exact[hit].tolist(), with_ties_exact[~hit].tolist())
    assert Ranking.of(scorer, split).auc == pytest.approx(slow)
    assert top_pairs(scorer, 5).scores == pytest.approx(sorted(scores, reverse=True)[:5])


@pytest.mark.parametrize("seed", range(3))
def test_features_from_messages_follow_their_definitions(seed):
    split = split_for(crowded(seed), PairKind.EXISTING)
    links, contacts = split.train.links, contacts_of(split.train)
    table = table_of(Rhythm, split.train, split.task, links.source, links.target)
    both_ways = contacts + [(v, u, time) for u, v, time in contacts]
    counts = np.zeros((30, 30))
    for u, v, time in both_ways:
        counts[u, v] += math.exp((time - 700) / 250)
    weights = np.log1p(counts)

    assert table["log1p_contacts_slow"] == pytest.approx(weights[links.source, links.target], rel=1e-5)
    for place, (*ends, last) in enumerate(zip(links.source, links.target, links.last, strict=True)):
        size = max(sum(u == end and time == last for u, _, time in both_ways) for end in ends)
        assert table["log_last_message"][place] == pytest.approx(math.log(size))
        since = [len({time for u, _, time in both_ways if u == end and time > last}) for end in ends]
        found = [table[f"log1p_{end}_messages_since"][place] for end in ("fewer", "more")]
        assert found == pytest.approx(np.log1p(sorted(since)))


def test_outsiders_who_are_not_evidence_change_nothing_for_other_ties():
    split = split_for(crowded(), PairKind.EXISTING, evidence=np.arange(25) < 10)
    without = split.train.with_fringe(np.arange(5, 15))
    pairs = without.links.source, without.links.target
    limited = shortlist(split.train, split.task).features.table(*pairs)
    removed = shortlist(without, replace(split.task, evidence=None)).features.table(*pairs)
    assert limited.values == pytest.approx(removed.values)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("core", [1, 10])
def test_auto_beats_the_plain_scores(kind, core):
    split = split_for(planted(core, ties=4000), kind)
    auto = scorer_for("auto", split)
    plain = max(Ranking.of(scorer_for(name, split), split).auc for name in ("recency", "decay"))
    assert Ranking.of(auto, split).auc > plain


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("core", "growth"), [(1, 1.0), (10, 1.4), (10, 0.7)])
def test_auto_expects_as_many_hits_as_come_while_activity_rises_or_dies(kind, core, growth):
    split = split_for(planted(core, ties=4000, growth=growth), kind)
    auto = scorer_for("auto", split)
    top = top_pairs(auto, len(split.test_keys))
    probabilities = auto.probabilities(top.scores)
    assert probabilities.sum() == pytest.approx(np.isin(top.keys, split.test_keys).sum(), rel=0.2)
    assert probabilities.max() < 0.995


@pytest.mark.parametrize("kind", KINDS)
def test_auto_is_the_same_for_any_future_and_any_number_of_threads(kind, monkeypatch):
    whole = planted(ties=600)
    found = []
    for threads, graph in (("1", whole), ("3", whole.before(WINDOW.start))):
        monkeypatch.setenv("CFLP_THREADS", threads)
        scorer = scorer_for("auto", split_for(graph, kind))
        found.append(scorer.probabilities(scorer.pairs(*key_pairs(scorer.candidates.keys))))
    assert np.array_equal(*found)


def test_auto_uses_the_attributes_that_are_named():
    generator = rng()
    is_staff = generator.random(601) < 0.5
    probabilities = np.where(is_staff[1:], 0.6, 0.1)[:, None]
    outsiders, periods = np.nonzero(generator.random((600, 8)) < probabilities)
    graph = graph_of(1, 601, [(0, outsider + 1) for outsider in outsiders], 100 * periods + 50)
    graph = Snapshot(graph.ids, 1, graph.links, pd.DataFrame({"staff": is_staff}))
    splits = [split_for(graph, PairKind.EXISTING, features=features) for features in ((), ("staff",))]
    bare, described = (Ranking.of(scorer_for("auto", split), split).auc for split in splits)
    assert described > bare


@pytest.mark.parametrize("kind", KINDS)
def test_with_too_little_to_learn_from_auto_ranks_as_the_decayed_count(kind):
    graph = graph_of(1, 3, [(0, 1)] * 3 + [(0, 2)] * 2, np.array([510, 650, 690, 520, 610]))
    split = split_for(graph, kind)
    pairs = graph.links.source, graph.links.target
    assert np.array_equal(scorer_for("auto", split).pairs(*pairs), scorer_for("decay", split).pairs(*pairs))
