"""Who was recorded: finding them, refusing a wider core, and keeping the core's meaning on an append."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from graphs import contacts, rng
from reading import load

from cflp_graph.data import generate
from cflp_graph.data.links import Links
from cflp_graph.data.network import Role
from cflp_graph.errors import InputError
from cflp_graph.io.core.choosing import CoreRule, choose_core
from cflp_graph.io.core.recorded import find_recorded, greedy_cover, messages_of
from cflp_graph.io.loading import Incoming
from cflp_graph.io.network.contacts import Reading

RECORDED = CoreRule(recorded=True)
DOMAIN = CoreRule(match=r"@acme\.com$")


def core_of(network):
    return set(network.ids[network.roles == Role.CORE])


def staff(numbers):
    return {f"s{number}@acme.com" for number in numbers}


def mail(boxes, each=150, spam=40, seed=0):
    """These staff's mailboxes: messages to several people, a broadcaster who has no mailbox, and spam."""
    generator = rng(seed)
    people = [*sorted(staff(range(300))), *(f"o{number}@else.org" for number in range(900))]
    messages = []
    for owner in sorted(staff(boxes)):
        for _ in range(each):
            others = [people[number] for number in generator.integers(len(people), size=generator.integers(1, 6))]
            messages.append(generator.permutation([owner, *others]).tolist())
        messages += [["news@acme.com", owner, people[number]] for number in range(400, 400 + each // 3)]
    messages += [[f"spam{seed}-{number}@bad.org", f"list{number}@bad.org"] for number in range(spam)]
    rows = [(sender, to, seed * 10**6 + time) for time, (sender, *rest) in enumerate(messages) for to in rest]
    return pd.DataFrame(rows, columns=["source", "target", "time"])


def appended(old, rows, rule=None, nodes=None):
    return Incoming(rows, Reading(), rule or CoreRule(), nodes, None).added_to(old)


def public(data, name):
    folder = data / "core-fringe" / name
    return load(folder / f"{name}.txt"), set((folder / f"core-{name}.txt").read_text().split())


def matching(ids):
    return CoreRule(match=f"^({'|'.join(ids)})$")


def slow_messages(links):
    contacts = list(zip(*(part.tolist() for part in links.contacts()), strict=True))
    busy = Counter((node, time) for *ends, time in contacts for node in ends)
    stars, pairs = {}, set()
    for *ends, time in contacts:
        hubs = [node for node in ends if busy[node, time] > 1]
        if len(hubs) == 1:
            stars.setdefault((hubs[0], time), set()).update(ends)
        else:
            pairs.add(frozenset(ends))
    return pairs | {frozenset(star) for star in stars.values()}


@pytest.mark.parametrize("seed", range(40))
def test_the_cover_is_the_slow_one(seed):
    generator = rng(seed)
    links = Links.from_contacts(*generator.integers(12, size=(2, 60)), generator.integers(2 + seed, size=60) / 2)
    messages = messages_of(links, 12)
    left = slow_messages(links)
    assert sorted(np.flatnonzero(row).tolist() for row in messages.toarray()) == sorted(map(sorted, left))
    picks = []
    while left:
        gains = [sum(node in message for message in left) for node in range(12)]
        picks.append((gains.index(max(gains)), max(gains)))
        left = {message for message in left if picks[-1][0] not in message}
    assert list(greedy_cover(messages)) == picks


@pytest.mark.parametrize(
    ("name", "least", "others"), [("email-Enron", 140, 3), ("call-Reality", 80, 3), ("text-Reality", 60, 8)]
)
def test_the_public_cores_are_found(data, name, least, others):
    network, true = public(data, name)
    found = core_of(choose_core(network, RECORDED, has_roles=False))
    assert len(found & true) >= least and len(found - true) <= others
    assert core_of(choose_core(network, matching(true), has_roles=False)) == true & set(network.ids)
    with pytest.raises(InputError, match=r"core_recorded.*all_recorded"):
        choose_core(network, matching(true | set(network.ids[::3])), has_roles=False)


def test_a_crawl_shows_no_group_and_keeps_its_own_core(data):
    network, true = public(data, "email-W3C")
    with pytest.raises(InputError, match="no recorded group"):
        choose_core(network, RECORDED, has_roles=False)
    assert core_of(choose_core(network, matching(true), has_roles=False)) == true & set(network.ids)


@pytest.mark.parametrize(("name", "time"), [("email-Eu-core-temporal.txt.gz", 3), ("soc-sign-bitcoinalpha.csv.gz", 4)])
def test_whole_networks_show_no_group_however_coarse_their_times(data, name, time):
    network = load(data / "temporal" / name, time=time)
    source, target, times = network.links.contacts()
    for days in (1e-5, 1, 365):
        links = Links.from_contacts(source, target, times // (days * 86400))
        assert find_recorded(replace(network, links=links)) is None


def test_right_cores_do_not_stop():
    assert load(contacts(), CoreRule(match="^c")).counts().core == 30
    assert core_of(load([("a", other) for other in "bcde"], CoreRule(match="[abcd]"))) == set("abcd")
    for network in (generate.demo(), generate.heavy_tailed(500, 20, 200, 80), generate.heavy_tailed(30, 900, 9, 900)):
        assert core_of(load(network, CoreRule(match="member"))) == core_of(network)


def test_messages_are_covered_rather_than_links(caplog):
    rows = mail(range(8))
    assert core_of(load(rows, RECORDED)) == staff(range(8))
    assert core_of(load(rows, CoreRule(match="^s[0-3]", recorded=True))) == staff(range(4))
    with pytest.raises(InputError, match="none of them"):
        load(rows, CoreRule(match="else", recorded=True))
    assert load(rows).counts().fringe == 0
    assert "with every node as core" in caplog.text


def test_a_wide_core_stops_unless_vouched_for():
    rows = mail(range(8))
    with pytest.raises(InputError, match="keep the 8 recorded"):
        load(rows, DOMAIN)
    wide = load(rows, replace(DOMAIN, all_recorded=True))
    assert wide.counts().core > 250 and appended(wide, mail([0], seed=1)).rules.all_recorded
    released = replace(wide, rules=replace(wide.rules, all_recorded=False))
    for rule in (None, DOMAIN):
        assert core_of(appended(released, mail([0], seed=1), rule)) >= core_of(wide)
    assert core_of(appended(released, mail([0], seed=1), RECORDED)) == staff(range(8))


@pytest.mark.parametrize("rule", [RECORDED, DOMAIN])
def test_one_mailbox_is_a_core_of_one(rule, caplog):
    network = load(mail([5]), rule)
    assert core_of(network) == core_of(appended(network, mail([5], seed=1), rule)) == staff([5])
    assert "--pairs existing" in caplog.text


def test_owners_are_better_evidence_than_the_cover():
    network = load(pd.concat([mail(range(3)), mail([3], each=1, seed=1)]))
    network = replace(network, rules=replace(network.rules, owners=sorted(staff(range(4)))))
    assert core_of(choose_core(network, RECORDED, has_roles=False)) == staff(range(4))


@pytest.mark.parametrize("rule", [RECORDED, replace(DOMAIN, recorded=True)])
def test_an_append_keeps_the_recorded_and_adds_a_new_mailbox(rule):
    old = load(mail(range(8)), rule)
    assert core_of(appended(old, mail([0], each=3, seed=1))) == staff(range(8))
    assert core_of(appended(old, mail([0, 20], seed=2))) == staff([*range(8), 20])


def test_a_leaver_stays_and_a_newcomer_joins():
    rows = [("a", "b"), ("b", "c"), ("c", "d")]
    old = load(rows, CoreRule(where="status=in"), pd.DataFrame({"id": list("abc"), "status": ["in", "in", "out"]}))
    newer = pd.DataFrame({"id": list("abc"), "status": ["out", "in", "in"]})
    assert core_of(appended(old, rows, nodes=newer)) == set("abc")
    assert core_of(appended(old, rows, nodes=newer.assign(status="out"))) == set("ab")


def test_options_that_would_do_nothing_are_refused():
    rows = [("u", "i"), ("v", "i")]
    with pytest.raises(InputError, match="first kind"):
        load(rows, CoreRule(match="u"), two_mode=True)
    with pytest.raises(InputError, match="no effect"):
        load(rows, CoreRule(["u"], all_recorded=True))
    with pytest.raises(InputError, match="only one"):
        CoreRule(recorded=True, all_recorded=True)
