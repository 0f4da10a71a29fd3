"""What became of a stored list, held to a count over every pair."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from cflp_graph.analysis.outcomes import Status, StoredList, outcome_of
from cflp_graph.data.links import Links
from cflp_graph.data.network import Counts, text_index
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.splits.task import PairKind

START, UNTIL = 60, 80
MEMBERS = [f"m{number}" for number in range(14)]
OUTSIDERS = [f"o{number}" for number in range(12)]


def contacts_of(seed):
    """Three a tick until 100. A member and an outsider join at the start of the window."""
    rng = np.random.default_rng(seed)
    contacts = []
    for time in np.repeat(np.arange(100), 3).tolist():
        members, outsiders = (MEMBERS, OUTSIDERS) if time >= START else (MEMBERS[:-1], OUTSIDERS[:-1])
        one = members[rng.integers(len(members))]
        others = [node for node in members + outsiders if node != one]
        contacts.append((one, others[rng.integers(len(others))], time))
    return contacts


def snapshot_of(contacts, members=MEMBERS, timed=True):
    contacts = [contact for contact in contacts if contact[0] in members or contact[1] in members]
    nodes = {node for contact in contacts for node in contact[:2]}
    core = sorted(nodes & set(members))
    ids = text_index(core + sorted(nodes - set(members)))
    source, target, times = zip(*contacts, strict=True)
    links = Links.from_contacts(ids.get_indexer(source), ids.get_indexer(target), np.array(times) if timed else None)
    return Snapshot(ids, len(core), links)


def met(contacts, start, end):
    return {frozenset(contact[:2]) for contact in contacts if start <= contact[2] < end}


def slow_candidates(contacts, kind):
    old = met(contacts, 0, START)
    seen = set().union(*old)
    members, outsiders = seen & set(MEMBERS), seen - set(MEMBERS)
    return {
        "core": set(map(frozenset, combinations(members, 2))) - old,
        "fringe": set(map(frozenset, product(members, outsiders))) - old,
        "existing": old,
        "fading": met(contacts, 40, START) & met(contacts, 20, 40),
    }[kind]


def stored_list(contacts, kind, scope="overall", **changes):
    candidates = sorted(map(sorted, slow_candidates(contacts, kind)))
    if scope == "overall":
        rows = candidates[::2]
    else:
        owners = {"member": [candidates[0][0]], "other end": [candidates[0][1]], "per node": MEMBERS}[scope]
        own = {owner: [[owner, *set(pair) - {owner}] for pair in candidates if owner in pair] for owner in owners}
        rows = [row for owner in owners for row in own[owner][:3]]
        if scope != "per node":
            candidates = own[owners[0]]
    then = snapshot_of([contact for contact in contacts if contact[2] < START])
    inner = len(then.core_keys)
    stored = StoredList(
        rows=pd.DataFrame(rows, columns=["source", "target"]).assign(probability=0.25),
        pairs=PairKind(kind),
        owned=scope != "overall",
        per_node=scope == "per node",
        start=START,
        until=UNTIL,
        candidates=len(candidates),
        counts=Counts(then.core, then.nodes - then.core, inner, len(then.links) - inner, 0, 0),
    )
    return replace(stored, **changes)


def pairs_in(stored):
    return [frozenset(pair) for pair in zip(stored.rows["source"], stored.rows["target"], strict=True)]


def slow_figures(contacts, stored, end):
    candidates = slow_candidates(contacts, stored.pairs)
    in_window = met(contacts, START, end)
    hits = candidates - in_window if stored.pairs == "fading" else candidates & in_window
    pools = [{pair for pair in candidates if not stored.owned or owner in pair} for owner in stored.rows["source"]]
    return sum(pair in hits for pair in pairs_in(stored)), np.mean([len(pool & hits) / len(pool) for pool in pools])


@pytest.mark.parametrize("scope", ["overall", "member", "other end", "per node"])
@pytest.mark.parametrize("kind", list(PairKind))
def test_hits_and_chance_are_those_of_a_count_over_every_pair(kind, scope):
    for seed, (loaded, elapsed) in product(range(4), [(65, 0.25), (80, 1), (100, 1)]):
        contacts = [contact for contact in contacts_of(seed) if contact[2] < loaded]
        stored = stored_list(contacts, kind, scope)
        outcome = outcome_of(stored, snapshot_of([*contacts, ("m0", "m1", 5000)]))
        assert (outcome.hits, outcome.chance) == pytest.approx(slow_figures(contacts, stored, UNTIL))
        assert (outcome.elapsed, outcome.status) == (elapsed, Status.CLOSED if elapsed == 1 else Status.OPEN)
        assert (outcome.candidates, outcome.expected) == (stored.candidates, len(stored.rows) / 4)


@pytest.mark.parametrize("scope", ["overall", "member", "per node"])
def test_without_a_window_the_horizon_ends_with_the_last_of_the_new_links(scope):
    contacts = contacts_of(0)
    first = {frozenset(contact[:2]): contact[2] for contact in reversed(contacts)}
    times = sorted(time for pair, time in first.items() if time >= START and pair <= set(MEMBERS))
    stored = stored_list(contacts, "core", scope, until=None, new_links=8)
    outcome = outcome_of(stored, snapshot_of(contacts))
    assert (outcome.status, outcome.until) == (Status.CLOSED, times[7])
    assert (outcome.hits, outcome.chance) == pytest.approx(slow_figures(contacts, stored, times[7] + 1))
    outcome = outcome_of(replace(stored, new_links=2 * len(times)), snapshot_of(contacts))
    assert (outcome.status, outcome.until, outcome.elapsed) == (Status.OPEN, None, 0.5)
    assert (outcome.hits, outcome.chance) == pytest.approx(slow_figures(contacts, stored, 100))
    recent = [contact for contact in contacts if contact[2] >= 50]
    assert outcome_of(stored, snapshot_of(recent)).status is Status.NOT_COVERED


@pytest.mark.parametrize("kind", list(PairKind))
def test_a_replace_that_lost_the_history_or_the_window(kind):
    contacts = contacts_of(1)
    stored = stored_list(contacts, kind)

    def outcome_from(keep, **options):
        return outcome_of(stored, snapshot_of([contact for contact in contacts if keep(contact[2])], **options))

    for keep in (lambda time: START <= time < UNTIL, lambda time: time >= 50):
        outcome = outcome_from(keep)
        assert (outcome.hits, outcome.left_out) == (slow_figures(contacts, stored, UNTIL)[0], 0)
        assert np.isnan(outcome.chance)
    for keep in (lambda time: time >= 70, lambda time: time >= UNTIL, lambda time: not START <= time < UNTIL):
        assert (outcome_from(keep).status, outcome_from(keep).hits) == (Status.NOT_COVERED, None)
    assert outcome_from(lambda time: True, timed=False).status is Status.NOT_COVERED
    assert outcome_from(lambda time: time < 50).status is Status.WAITING


@pytest.mark.parametrize("kind", list(PairKind))
def test_pairs_that_are_no_longer_recorded_are_neither_hits_nor_misses(kind):
    contacts = contacts_of(2)
    stored = stored_list(contacts, kind)
    gone, demoted = stored.rows["source"].iloc[[0, -1]]
    members = set(MEMBERS) - {demoted}
    outcome = outcome_of(stored, snapshot_of([contact for contact in contacts if gone not in contact], members))
    judged = stored.rows[[gone not in pair and bool(pair & members) for pair in pairs_in(stored)]]
    assert outcome.left_out == len(stored.rows) - len(judged) > 0
    assert outcome.expected == len(judged) / 4
    assert outcome.hits == slow_figures(contacts, replace(stored, rows=judged), UNTIL)[0]


def test_a_pair_that_a_late_row_shows_was_linked_already_is_left_out():
    contacts = contacts_of(0)
    stored = stored_list(contacts, "core")
    pair = next(pair for pair in pairs_in(stored) if pair in met(contacts, START, UNTIL))
    outcome = outcome_of(stored, snapshot_of([*contacts, (*pair, 30)]))
    assert (outcome.left_out, outcome.hits) == (1, slow_figures(contacts, stored, UNTIL)[0] - 1)


@pytest.mark.parametrize(("kind", "scope"), list(product(["core", "fringe"], ["overall", "member"])))
def test_without_times_every_link_since_counts(kind, scope):
    everything = contacts_of(3)
    contacts = [contact for contact in everything if not {MEMBERS[-1], OUTSIDERS[-1]} & set(contact)]
    stored = stored_list(contacts, kind, scope, start=None, until=None, new_links=100)
    outcome = outcome_of(stored, snapshot_of(contacts, timed=False))
    assert (outcome.hits, outcome.chance) == pytest.approx(slow_figures(contacts, stored, 100))
    assert outcome.elapsed == len(slow_candidates(contacts, kind) & met(contacts, START, 100)) / 100
    assert np.isnan(outcome_of(stored, snapshot_of(everything, timed=False)).chance)


def test_a_part_of_the_window_that_was_never_loaded_is_pointed_out():
    contacts = contacts_of(0)
    stored = stored_list(contacts, "fading")
    assert outcome_of(stored, snapshot_of(contacts)).gap is None
    gap = outcome_of(stored, snapshot_of([contact for contact in contacts if not 65 <= contact[2] < 72])).gap
    assert (gap.start, gap.end) == (65, 72)
