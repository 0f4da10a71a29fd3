"""Scores where an outsider is an end of the pair, held to dense matrices."""

import numpy as np
import pandas as pd
import pytest
from described import shortlist, with_places
from graphs import graph_of, random_graph, rng

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.analysis.top import top_pairs
from cflp_graph.data.arrays import key_pairs
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import shortlist as shortlists
from cflp_graph.scores.auto.features import peers
from cflp_graph.scores.auto.features.moment import Moment
from cflp_graph.scores.bins import ScoreBins
from cflp_graph.scores.histogram import score_histogram
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.splitters import RandomSplit, WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window

CORE, FRINGE = 9, 14


def dense_scores(graph, task, name):
    matrix = graph.adjacency.matrix.toarray()
    inward = matrix * task.is_evidence(graph)
    degrees = inward.sum(axis=1)
    common = inward @ matrix
    union = degrees[:, None] + degrees - common
    return {
        "cn": common,
        "ra": inward / np.maximum(degrees, 2) @ matrix,
        "jaccard": common / np.maximum(union, 1),
        "pa": np.outer(degrees, degrees),
        "tn": union,
        "lp": common + 0.01 * inward @ inward @ matrix,
    }[name]


def check_against_every_pair(scorer):
    """The histogram and the lists, which skip most pairs, agree with scoring each."""
    graph = scorer.snapshot
    first, second = scorer.candidates.block(0, graph.core)
    scores = scorer.pairs(first, second)
    bins = ScoreBins.around(scores)
    histogram = score_histogram(scorer, bins, graph.linked)
    assert histogram.every.tolist() == bins.count(scores).tolist()
    assert histogram.seen.tolist() == bins.count(scores[graph.linked[first]]).tolist()
    assert histogram.sums == pytest.approx([scores.sum(), scores @ scores])
    for count in (1, 7, 1000):
        best = np.sort(scores)[::-1][:count]
        assert top_pairs(scorer, count).scores == pytest.approx(best)
        assert top_pairs(scorer.contenders(count), count).scores == pytest.approx(best)
    allowed = np.arange(graph.nodes) % 3 > 0
    contenders = scorer.contenders(3, allowed)
    batches = [batch for block in contenders.blocks for batch in contenders.batches(*block)]
    found = np.concatenate(
        [[contenders.unlisted_score] * 3, *(each[allowed[u] & allowed[v]] for u, v, each in batches)]
    )
    assert np.sort(found)[-3:] == pytest.approx(np.sort(scores[allowed[first] & allowed[second]])[-3:])
    contenders = scorer.contenders(2, per_member=True)
    listed = np.full((graph.core, graph.nodes), contenders.unlisted_score)
    for block in contenders.blocks:
        for members, outsiders, batch_scores in contenders.batches(*block):
            listed[members, outsiders] = batch_scores
    for member in range(graph.core):
        own = first == member
        assert np.sort(listed[member, second[own]])[-2:] == pytest.approx(np.sort(scores[own])[-2:])


@pytest.mark.parametrize("name", ["cn", "ra", "jaccard", "pa", "tn", "lp"])
@pytest.mark.parametrize("seed", range(6))
def test_fringe_pairs_score_by_the_definition(name, seed):
    graph = random_graph(CORE, FRINGE, [0.08, 0.2, 0.5][seed % 3], seed)
    task = Task(pairs=PairKind.FRINGE, evidence=rng(seed).random(FRINGE) < 0.5 if seed % 2 else None)
    scorer = find_score(name).scorer(graph, task, rng())
    expected = dense_scores(graph, task, name)
    for pairs in (scorer.candidates.block(0, CORE), key_pairs(scorer.candidates.of_node(CORE + 1))):
        assert scorer.pairs(*pairs) == pytest.approx(expected[pairs])
    check_against_every_pair(scorer)


def test_local_path_of_ties_passes_only_through_evidence():
    graph = random_graph(CORE, FRINGE, 0.3, 0)
    graph = graph.with_links(graph.links.from_contacts(*graph.links.contacts()[:2], np.zeros(len(graph.links))))
    task = Task(pairs=PairKind.EXISTING, window=Window(1, 2), evidence=np.arange(FRINGE) < 5)
    scorer = find_score("lp").scorer(graph, task, rng())
    ties = key_pairs(graph.links.keys)
    assert scorer.pairs(*ties) == pytest.approx(dense_scores(graph, task, "lp")[ties])
    check_against_every_pair(scorer)


def clubs(timed):
    """Two-mode data: members mostly meet the outsiders of their own club, one of ten."""
    generator = rng()
    members = generator.integers(60, size=1500)
    club = np.where(generator.random(1500) < 0.9, members % 10, generator.integers(10, size=1500))
    outsiders = 60 + 10 * generator.integers(40, size=1500) + club
    return graph_of(60, 460, np.column_stack([members, outsiders]), np.arange(1500) if timed else None)


@pytest.mark.parametrize("timed", [False, True])
def test_auto_finds_the_clubs_and_ranks_the_pairs_off_its_shortlist_too(timed, monkeypatch):
    with_places(monkeypatch, 4_000)
    splitter = WindowSplit(Window(1250, 1500)) if timed else RandomSplit(0.2)
    (split,) = splitter.split(clubs(timed), Task(pairs=PairKind.FRINGE))
    scorer = find_score("auto").scorer(split.train, split.task, rng())
    assert Ranking.of(scorer, split).auc > 0.8
    assert 0.5 < scorer.coverage(*split.test) < 1
    probabilities = scorer.probabilities(scorer.pairs(*scorer.candidates.block(0, 60)))
    assert probabilities.min() > 0 and probabilities.max() < 1
    assert probabilities.sum() == pytest.approx(len(split.test_keys), rel=0.4)
    check_against_every_pair(scorer)


@pytest.mark.parametrize(("core", "fringe"), [(1, 8), (2, 3), (3, 12), (6, 10)])
@pytest.mark.parametrize("window", [None, Window(100, 120)])
def test_auto_scores_every_candidate_of_tiny_data(core, fringe, window):
    pairs = np.column_stack(random_graph(core, fringe, 0.6, 1).links.contacts()[:2])
    graph = graph_of(core, core + fringe, pairs, rng().integers(100, size=len(pairs)))
    scorer = find_score("auto").scorer(graph, Task(pairs=PairKind.FRINGE, window=window), rng())
    scores = scorer.pairs(*scorer.candidates.block(0, core))
    assert len(scores) == scorer.candidates.count and np.isfinite(scores).all()


@pytest.mark.parametrize("seed", range(3))
def test_short_lists_keep_the_likest_peers_and_the_outsiders_of_most_merit(seed, monkeypatch):
    graph, task = random_graph(30, 60, 0.15, seed), Task(pairs=PairKind.FRINGE)
    members = np.arange(30, dtype=np.int32)
    short, whole = (shortlist(graph, task, places=places)._nominees(members) for places in (0, 10_000))
    for member in members:
        kept, every = (np.sort(merits[key_pairs(keys)[0] == member])[::-1] for keys, merits in (short, whole))
        assert len(kept) < len(every)
        assert kept[:5] == pytest.approx(every[:5])

    votes = peers.Votes(Moment(graph, task))
    every = np.sort(votes.peers(members)[1][:, :-1].sum(axis=1))
    monkeypatch.setattr(peers, "PEERS", 4)
    assert np.sort(votes.peers(members)[1][:, :-1].sum(axis=1)) == pytest.approx(every[:, -4:])


def test_a_row_that_is_too_long_keeps_the_entries_of_most_presence(monkeypatch):
    monkeypatch.setattr(peers, "FEWEST_PATHS", 0)
    monkeypatch.setattr(peers, "PATHS_FOR_A_LINK", 4)
    star = graph_of(1, 5, [(0, outsider) for outsider in range(1, 5)])
    presence = np.array([0.2, 0.9, 0.1, 0.5], np.float32)
    starts, ends, weights = peers.Votes(Moment(star, Task()))._rows(
        star.links.source, star.links.target, presence[None], presence
    )
    assert ends[starts[0] : starts[1]].tolist() == [1, 2, 4]
    assert np.array_equal(weights[:, 0], presence[[0, 1, 3]])


def test_auto_is_the_same_for_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(shortlists, "PAIRS_IN_A_BLOCK", 5000)
    (split,) = WindowSplit(Window(1250, 1500)).split(clubs(timed=True), Task(pairs=PairKind.FRINGE))

    def probabilities(threads):
        monkeypatch.setenv("CFLP_THREADS", threads)
        scorer = find_score("auto").scorer(split.train, split.task, rng())
        return scorer.probabilities(scorer.pairs(*scorer.candidates.block(0, 60)))

    assert np.array_equal(probabilities("1"), probabilities("3"))


def test_auto_gains_from_an_attribute_of_members_and_outsiders_only_when_it_is_named():
    team = np.arange(460) % 10
    members, outsiders = np.mgrid[:60, 60:460].reshape(2, -1)
    linked = rng().random(len(members)) < np.where(team[members] == team[outsiders], 0.2, 0.005)
    graph = graph_of(60, 460, np.column_stack([members, outsiders])[linked])
    graph = Snapshot(graph.ids, graph.core, graph.links, pd.DataFrame({"team": team.astype(str)}))

    def auc(features):
        (split,) = RandomSplit(0.3).split(graph, Task(pairs=PairKind.FRINGE, features=features))
        return Ranking.of(find_score("auto").scorer(split.train, split.task, rng()), split).auc

    assert auc(("team",)) > auc(()) + 0.1
