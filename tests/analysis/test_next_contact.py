"""The next contact: features and ranks, held to a slow walk through the contacts."""

from dataclasses import replace

import numpy as np
import pytest
from graphs import rng
from scipy.stats import rankdata

from cflp_graph.analysis.next_contact import StreamExperiment, evaluate_next
from cflp_graph.data.links import FORWARD, Links
from cflp_graph.data.network import text_index
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto.features.stream import LIFETIMES, StreamFeatures
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.stream import Queries, Stream
from cflp_graph.splits.task import PairKind, Task

CORE, NODES = 8, 20
TASK = Task(forecast=True, pairs=PairKind.EXISTING)


def stream_of(senders, targets, times, two_mode=False, core=CORE, nodes=NODES):
    links = Links.from_contacts(senders, targets, times, FORWARD)
    return Stream.of(Snapshot(text_index(range(nodes)), core, links), two_mode=two_mode)


def drawn(seed, two_mode, count=600, instants=150):
    """Many contacts share a time, and outsiders write too."""
    generator = rng(seed)
    members = generator.integers(CORE, size=count)
    others = members + generator.geometric(0.3, count)
    others = CORE + others % (NODES - CORE) if two_mode else others % NODES
    inward = (generator.random(count) < 0.3) & (not two_mode)
    return *np.where(inward, [others, members], [members, others]), generator.integers(instants, size=count)


def contacts_of(stream, stop=None):
    return list(zip(stream.senders.tolist(), stream.targets.tolist(), stream.times.tolist(), strict=True))[:stop]


PLAIN = {
    "edgebank": lambda past, sender, target: any(each[:2] == (sender, target) for each in past),
    "recency": lambda past, sender, target: max((t for *pair, t in past if pair == [sender, target]), default=-1),
    "popularity": lambda past, sender, target: sum(each[1] == target for each in past),
}


@pytest.mark.parametrize("batch", [1, 25])
@pytest.mark.parametrize("two_mode", [False, True])
@pytest.mark.parametrize("name", [*PLAIN, "auto"])
def test_a_rank_is_among_every_target_but_the_messages_others(name, two_mode, batch):
    stream = stream_of(*drawn(batch, two_mode), two_mode)
    experiment = StreamExperiment(stream, TASK, 0, *stream.parts())
    messages, ranker = experiment.messages, experiment.ranker(find_score(name))
    known = messages.queries.known
    messages = replace(messages, queries=replace(messages.queries, known=known - (known - known[0]) % batch))
    assert ranker.gives_probabilities == (name == "auto")
    expected = []
    for number in range(len(messages.queries)):
        query = messages.queries[np.full(NODES, number)]
        sender, past = query.senders[0], contacts_of(stream, query.known[0])
        assert all(time < query.times[0] for *_, time in past)
        if name == "auto":
            scores = ranker.scores(query, np.arange(NODES))
        else:
            scores = [PLAIN[name](past, sender, target) for target in range(NODES)]
        hits = messages.targets[messages.of_contact == number]
        misses = [node for node in range(CORE * two_mode, NODES) if node != sender and node not in hits]
        expected += [rankdata([-float(scores[node]) for node in (hit, *misses)])[0] for hit in hits]
    assert ranker.ranks(messages)[0].tolist() == expected


def features_at(stream, time, evidence=None):
    features = StreamFeatures(stream, np.ones(NODES, bool) if evidence is None else evidence, 100)
    queries = Queries(np.arange(CORE), np.full(CORE, time), np.full(CORE, np.sum(stream.times < time)))
    lists = features.shortlist(queries, 4, 2, 2, 3)
    rows, places = np.nonzero(lists >= 0)
    return lists, rows, lists[rows, places], features.columns(queries, rows, lists[rows, places])


@pytest.mark.parametrize("two_mode", [False, True])
def test_no_feature_sees_its_own_instant_or_a_later_one(two_mode):
    for seed, time in enumerate([1, 20, 77, 140]):
        senders, targets, times = drawn(seed, two_mode)
        past = times < time
        lists, _, _, whole = features_at(stream_of(senders, targets, times, two_mode), time)
        cut_lists, _, _, cut = features_at(stream_of(senders[past], targets[past], times[past], two_mode), time)
        assert np.array_equal(lists, cut_lists)
        assert [name for name in whole if not np.array_equal(whole[name], cut[name])] == []


def test_features_and_shortlists_are_what_their_names_say():
    stream, now = stream_of(*drawn(5, False)), 90
    past = [each for each in contacts_of(stream) if each[2] < now]
    lists, senders, targets, columns = features_at(stream, now)
    for sender in range(CORE):
        partners = list(dict.fromkeys(target for source, target, _ in reversed(past) if source == sender))
        assert lists[sender, :4].tolist() == partners[:4]
        listed = lists[sender][lists[sender] >= 0].tolist()
        assert sender not in listed and len(set(listed)) == len(listed)
    for row, (sender, target) in enumerate(zip(senders, targets, strict=True)):
        histories = {
            "pair": [t for a, b, t in past if (a, b) == (sender, target)],
            "reverse": [t for a, b, t in past if (b, a) == (sender, target)],
            "sender": [t for a, _, t in past if a == sender],
            "target": [t for _, b, t in past if b == target],
        }
        for name, times in histories.items():
            assert columns[f"{name}_contacts"][row] == len(times)
            decayed = np.exp((np.array(times) - now) / (100 * LIFETIMES["slow"])).sum()
            assert columns[f"{name}_slow"][row] == pytest.approx(decayed)
            assert not times or columns[f"{name}_idle"][row] == pytest.approx((now - times[-1]) / 100)


def test_an_outsider_who_is_no_evidence_describes_no_other_pair():
    senders, targets, times = drawn(6, False)
    inside = np.maximum(senders, targets) < CORE
    found = []
    for kept in (np.ones_like(inside), inside):
        stream = stream_of(senders[kept], targets[kept], times[kept])
        features = StreamFeatures(stream, np.arange(NODES) < CORE, 100)
        query = Queries(np.array([0]), np.array([150]), np.array([len(stream)]))
        found.append(features.columns(query, np.zeros(CORE - 1, int), np.arange(1, CORE)))
    assert [name for name in found[0] if not np.array_equal(found[0][name], found[1][name])] == []


def test_popularity_counts_nothing_from_an_outsider_who_is_no_evidence():
    contacts, evidence = np.array(drawn(7, False)), np.arange(CORE, NODES) < 10
    ranks = []
    for kept, task in ((contacts, replace(TASK, evidence=evidence)), (contacts[:, contacts[0] < 10], TASK)):
        stream = stream_of(*kept)
        experiment = StreamExperiment(stream, task, 2, *stream.parts(cutoff=3))
        ranks.append(experiment.ranker(find_score("popularity")).ranks(experiment.messages)[0].tolist())
    assert ranks[0] == ranks[1]


def test_noise_scores_as_chance_though_many_contacts_share_a_time():
    generator, nodes = rng(0), 40
    senders, targets = generator.integers(nodes, size=(2, 12_000))
    stream = stream_of(senders, targets, generator.integers(600, size=len(senders)), core=nodes, nodes=nodes)
    scores = [find_score(name) for name in ("auto", "recency", "popularity")]
    rows = evaluate_next(StreamExperiment(stream, TASK, 0, *stream.parts()), scores, 20).rows
    assert rows["mrr"].tolist() == pytest.approx([np.mean(1 / np.arange(1, nodes))] * 3, abs=0.015)
    assert rows["auc"].tolist() == pytest.approx([0.5] * 3, abs=0.025)
