"""Colleagues, external people and robots."""

from dataclasses import replace

import pandas as pd
import pytest
from reading import attributes, load

from cflp_graph.data.links import FORWARD, Links
from cflp_graph.data.network import Network, text_index
from cflp_graph.io.categories import categorised
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.loading import Incoming
from cflp_graph.io.mail.message import Message, bulk_senders
from cflp_graph.io.network.contacts import Reading

ADA, BO, FEED = "ada@acme.com", "bo@acme.com", "feed@wire.com"
CHAT = [(*ends, day) for day in range(12) for ends in ((ADA, BO), (BO, ADA))]
STEADY = [(FEED, ADA, day) for day in range(12)]


def mail(contacts, ways=FORWARD):
    senders, recipients, days = map(pd.Series, zip(*contacts, strict=True))
    ids = text_index(sorted({*senders, *recipients}))
    links = Links.from_contacts(ids.get_indexer(senders), ids.get_indexer(recipients), days.to_numpy() * 86400.0, ways)
    return Network(ids, (~ids.isin([ADA, BO])).astype("int8"), links, dates=True)


def appended(old, new, nodes=None):
    return Incoming(new, Reading(), CoreRule(), nodes, None).added_to(old)


def categories(network):
    return {id: values.get("category") for id, values in attributes(network).items()}


def test_each_address_gets_its_category():
    expected = {
        "cy@eu.acme.com": "colleague",
        "di@notacme.com": "external",
        "ed@gmail.com": "external",
        "al.newsom@x.org": "external",
        "no-reply@acme.com": "automated",
        "bankalerts@x.org": "automated",
        "shop.newsletter@x.org": "automated",
        "shopspecialoffers@x.org": "automated",
        "special-offers-help@x.org": "automated",
        "mayspecials@x.org": "automated",
        "specials@x.org": "automated",
        "specialservices@x.org": "external",
        "jo.special@x.org": "external",
        "jo.stoffers@x.org": "external",
    }
    rows = [(ADA, other) for other in [*expected, "me@gmail.com"]]
    assert expected.items() <= categories(load(rows, CoreRule([ADA, "me@gmail.com"]))).items()
    assert expected.items() <= categories(load(rows)).items()


def test_an_address_may_be_an_attribute():
    nodes = pd.DataFrame({"id": ["1", "2", "3"], "address": [ADA, "Bo <BO@acme.com>", "cy@x.org"]})
    found = attributes(load([("1", "2"), ("1", "3")], CoreRule(["1"]), nodes))
    assert [(found[id]["domain"], found[id]["category"]) for id in "23"] == [
        ("acme.com", "colleague"),
        ("x.org", "external"),
    ]


def test_a_steady_sender_is_a_robot_until_it_is_answered():
    old = categorised(mail(CHAT + STEADY))
    assert categories(old)[FEED] == "automated"
    assert categories(appended(old, mail([(BO, FEED, 13)])))[FEED] == "external"
    assert categories(categorised(mail(CHAT + STEADY, ways=None)))[FEED] == "external"
    assert categories(categorised(mail(STEADY)))[FEED] == "external"  # only an inbox was recorded


def test_a_tables_category_outlasts_appends_and_another_core():
    table = pd.DataFrame({"id": [FEED], "category": ["automated"]})
    told = appended(categorised(mail(CHAT + STEADY)), None, table)
    answered = appended(told, mail([(BO, FEED, 13)]))
    assert categories(answered)[FEED] == "automated"
    turned = categorised(replace(answered, roles=1 - answered.roles))
    assert categories(turned) == {ADA: "external", BO: "external", FEED: "automated"}


def test_a_dataset_without_categories_gets_them_on_an_append():
    assert categories(appended(mail(CHAT), mail([(BO, FEED, 13)])))[ADA] == "colleague"


@pytest.mark.parametrize(
    ("fields", "is_bulk"),
    [
        ({"list-unsubscribe": "<https://x.org>"}, True),
        ({"precedence": "bulk"}, True),
        ({"auto-submitted": "auto-generated"}, True),
        ({"auto-submitted": "no"}, False),
        ({"auto-submitted": "auto-generated", "sender": "calendar@x.org"}, False),
        ({"list-unsubscribe": "<https://x.org>", "list-post": "<mailto:dev@x.org>", "precedence": "bulk"}, False),
    ],
)
def test_headers_show_bulk_mail(fields, is_bulk):
    marked, plain = (
        Message({"from": FEED, "to": ADA} | each, ("a",), 1, set(), in_sent_folder=False) for each in (fields, {})
    )
    assert bulk_senders([marked]) == {FEED: is_bulk}
    assert bulk_senders([marked, plain]) == {FEED: False}


def test_lists_leave_out_robots_and_find_external_people(store):
    robot, colleague, customer = "noreply@x.org", "cy@acme.com", "di@x.org"
    others = [(ADA, other, day) for other in (robot, colleague, customer) for day in range(12)]
    dataset = store.load("who", mail(CHAT + others))

    def partners(**options):
        return set(dataset.predict(score="pa", pairs="existing", horizon="2d", **options).rows["target"])

    assert partners() == {BO, colleague, customer}
    assert partners(only="category=external") == partners(only="domain!=acme.com") == {customer}
    assert partners(only="category=automated") == {robot}
    assert partners(for_=robot) == {ADA}
    assert "category=external" in str(dataset.predict(score="pa", pairs="fringe", horizon="2d"))


def test_a_sender_of_bulk_mail_is_a_robot_until_it_writes_as_a_person(tmp_path):
    def mbox(day, sender, header=""):
        file = tmp_path / f"{day}.mbox"
        file.write_text(f"From x\nFrom: {sender}\nTo: {ADA}\nDate: {day} Jan 2024 10:00 +0000\n{header}\n\n")
        return file

    network = appended(load(mbox(1, FEED, "Precedence: bulk"), CoreRule([ADA])), mbox(2, BO))
    assert categories(network)[FEED] == "automated" and "cflp_bulk" not in network.attributes
    assert categories(appended(network, mbox(3, FEED)))[FEED] == "external"
