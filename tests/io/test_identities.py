import pandas as pd
import pytest
from reading import attributes, links, load, saved

from cflp_graph.data.network import Role
from cflp_graph.errors import InputError
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.export import Export
from cflp_graph.io.loading import Incoming, following
from cflp_graph.io.network.contacts import Reading

PAIRS = [("ann", "bo"), ("a.lee", "cy"), ("annie", "ann"), ("bo", "cy")]
RATINGS = "user_id,item_id\n7,7\n7,8\n9,7\n"
COLLEAGUE = {"category": "colleague", "category_reason": "own domain"}
EXTERNAL = {"category": "external", "category_reason": "other domain"}
MAIL = "".join(
    f"From x\nFrom: {sender}\nTo: bo@acme.com\nDate: {day} Jan 2024 10:00 +0000\n\n"
    for day, sender in enumerate(["Ann Lee <ann@acme.com>", "ann lee <lee@home.example>", "Cy <cy@acme.com>"], 1)
)


def append(old, data, **reading):
    return Incoming(data, following(old.rules, Reading(**reading)), CoreRule(), None, None).added_to(old)


def reloaded(network, folder, ending, **reading):
    file, *nodes = Export(folder / f"export{ending}", overwrite=True).write(network)
    return load(file, nodes=nodes[0] if nodes else None, **reading)


def core(network):
    return list(network.ids[network.roles == Role.CORE])


@pytest.mark.parametrize(
    "text",
    [
        "a.lee,annie\nannie,ann\n",
        "later,someone\na.lee,ann\nannie,ann\n",
        "\ufeffAlias;ID\r\na.lee;ann\r\nannie;ann\r\nbo;\r\n",
        "id,alias\nann,a.lee\nann,annie\nann,ann\n",
        "name,alias\nann,a.lee\nann,annie\n",
        "id,alias 1,alias 2\nann,a.lee,annie\nbo,,\n",
        'id,aliases\nann,"a.lee; annie"\n',
        "alias,id,name\na.lee,ann,Ann Lee\nannie,ann,Ann Lee\n",
        "old_id\tnew_id\na.lee\tann\nannie\tann\n",
    ],
)
def test_aliases_as_people_save_them(tmp_path, text):
    network = load(PAIRS, aliases=saved(tmp_path, text, "aliases.csv"))
    assert links(network) == [("ann", "bo"), ("ann", "cy"), ("bo", "cy")]


@pytest.mark.parametrize(
    ("aliases", "message"),
    [
        ({"ann": "annie", "annie": "ann"}, "circle"),
        (pd.DataFrame([("annie", "ann"), ("annie", "bo")]), "both 'ann' and 'bo'"),
        ({"x": "y"}, "no effect"),
        (pd.DataFrame([("a", "b", "c")]), "Which columns"),
        (7, "not a int"),
    ],
)
def test_bad_aliases_are_refused(aliases, message):
    with pytest.raises(InputError, match=message):
        load(PAIRS, aliases=aliases)


def test_aliases_reach_node_tables_and_core_lists():
    nodes = pd.DataFrame({"id": ["a.lee"], "team": ["Legal"]})
    network = load(PAIRS, CoreRule(["a.lee", "bo"]), nodes, aliases={"a.lee": "ann"})
    assert core(network) == ["ann", "bo"]
    assert attributes(network) == {"ann": {"team": "Legal"}}


@pytest.mark.parametrize("ending", [".csv", ".parquet", ".graphml"])
def test_appends_and_exports_keep_to_aliases(tmp_path, ending):
    network = reloaded(load(PAIRS, aliases={"a.lee": "ann"}), tmp_path, ending)
    network = append(network, [("a.lee", "di"), ("b.", "di")], aliases={"b.": "bo"})
    network = append(network, [("b.", "ed")])
    assert list(network.ids) == ["ann", "annie", "bo", "cy", "di", "ed"]
    network = append(network, [("bo", "di")], aliases={"annie": "ann"})
    assert list(network.ids) == ["ann", "bo", "cy", "di", "ed"]


def test_an_export_can_be_reloaded_with_more_aliases(tmp_path):
    network = load(PAIRS, CoreRule(["annie", "bo"]), aliases={"a.lee": "ann"})
    network = reloaded(network, tmp_path, ".csv", aliases={"annie": "ann"})
    assert core(network) == ["ann", "bo"]
    assert network.rules.aliases == {"a.lee": "ann", "annie": "ann"}


def test_a_node_table_s_domain_and_name_outlast_an_append(tmp_path):
    mail = saved(tmp_path, MAIL, "inbox.mbox")
    nodes = pd.DataFrame({"id": ["ann@acme.com"], "domain": ["ours"], "name": ["Dr Lee"]})
    described = attributes(append(load(mail, CoreRule(everyone=True), nodes), mail))
    assert described["ann@acme.com"] == {"domain": "ours", "name": "Dr Lee"} | COLLEAGUE
    assert described["lee@home.example"] == {"domain": "home.example", "name": "ann lee"} | EXTERNAL


def test_namesakes_stay_apart_until_the_offered_file_is_given(tmp_path, store, caplog):
    mail = saved(tmp_path, MAIL, "inbox.mbox")
    store.load("mail", mail, core=["ann@acme.com", "bo@acme.com"])
    assert "share 1 display name" in caplog.text
    offered = store.query("same-name", {"dataset": "mail"})
    assert offered.to_numpy().tolist() == [["lee@home.example", "ann@acme.com", "ann lee"]]
    network = load(mail, CoreRule(everyone=True), aliases=saved(tmp_path, offered.to_csv(index=False)))
    assert attributes(network)["ann@acme.com"] == {"domain": "acme.com", "name": "Ann Lee"} | COLLEAGUE
    assert len(network.ids) == 3


@pytest.mark.parametrize(
    ("spellings", "region", "node"),
    [
        (["+1 202 555 0101", "(202) 555-0101", "2025550101", "12025550101"], None, "+12025550101"),
        (["+44 (0)20 7946 0000", "020 7946 0000", "00442079460000", "2079460000"], None, "+442079460000"),
        (["07700 900123", "07700900123"], "gb", "+447700900123"),
        (["030 901820", "030/901820"], "DE", "+4930901820"),
    ],
)
def test_spellings_of_a_number_are_one_node(spellings, region, node):
    assert links(load([(text, "desk") for text in spellings], phone_region=region)) == [(node, "desk")]


@pytest.mark.parametrize("number", ["+1 202 555 0101", "+49 30 901820", "+44 20 7946 0000"])
def test_other_ids_stay_untouched(number):
    ids = ["7", "+7", "301234", "0012345", "4301234", "1700000000", "1700000000000", "2024-03-04", "192.168.10.10"]
    assert set(ids) < set(load([(number, id) for id in ids]).ids)


def test_a_region_is_needed_and_must_have_an_effect(caplog):
    assert len(load([("202-555-0101", "x"), ("2025550101", "x")]).ids) == 3
    assert "phone_region" in caplog.text
    with pytest.raises(InputError, match="no effect"):
        load([(1, 2)], phone_region="US")
    with pytest.raises(InputError, match="two letters"):
        load([(1, 2)], phone_region="Narnia")


@pytest.mark.parametrize("ending", [".csv", ".parquet", ".graphml"])
def test_stored_spellings_stay(tmp_path, ending):
    old = load([("a", "b"), ("b", "c"), ("c", "d")])
    ids = pd.Index(["+1 202 555 0101", "202-555-0101", "202-555-0102", "Unknown"], dtype=old.ids.dtype)
    old = type(old)(ids, old.roles, old.links, rules=old.rules)
    assert reloaded(old, tmp_path, ending).fingerprint() == old.fingerprint()
    network = append(old, [("+12025550102", "(202) 555-0103"), ("202-555-0101", "2025550103")])
    assert set(network.ids) == {*ids, "+12025550103"}
    assert ("+12025550103", "202-555-0101") in links(network)


def test_any_spelling_serves_in_a_core_list_and_an_alias():
    calls = [("+12025550101", "2025550102"), ("202-555-0103", "2025550104")]
    network = load(calls, CoreRule(["(202) 555-0101", "202 555 0103"]), aliases={"202.555.0103": "Ann"})
    assert core(network) == ["+12025550101", "Ann"]
    assert len(append(network, [("12025550103", "2025550102")]).ids) == 4


def test_a_withheld_number_is_missing(caplog):
    calls = [("Anonymous", "2025550101"), ("-1", "2025550102"), ("2025550101", "Private number")]
    assert len(load([*calls, ("2025550101", "2025550102")]).ids) == 2
    assert "3 with a withheld number" in caplog.text
    assert "Anonymous" in load([("Anonymous", "ann"), ("ann", "bo")]).ids


@pytest.mark.parametrize("ending", [".csv", ".parquet", ".graphml"])
def test_two_kinds_stay_apart(tmp_path, ending):
    network = load(saved(tmp_path, RATINGS))
    assert list(network.ids) == ["item:7", "item:8", "user:7", "user:9"]
    again = reloaded(network, tmp_path, ending)
    assert (again.fingerprint(), again.rules.dumps()) == (network.fingerprint(), network.rules.dumps())
    network = append(again, saved(tmp_path, "item_id,user_id\n1,2\n"))
    network = append(network, [(3, 7)])
    network = append(network, tmp_path / f"export{ending}")
    assert core(network) == ["user:2", "user:3", "user:7", "user:9"]
    assert len(network.links) == 5


def test_the_mode_is_asked_about_or_chosen(tmp_path):
    file = saved(tmp_path, "user,group\n1,1\n1,2\n")
    with pytest.raises(InputError, match="two kinds"):
        load(file)
    assert len(load(file, two_mode=False).ids) == 2
    assert core(load([(1, 1), (1, 2)], two_mode=True)) == ["source:1"]
    with pytest.raises(InputError, match="one kind"):
        append(load(PAIRS), file, two_mode=True)


def test_a_node_table_describes_the_side_that_it_names(tmp_path):
    file = saved(tmp_path, RATINGS)
    network = load(file, nodes=pd.DataFrame({"item_id": [7], "genre": ["jazz"]}))
    assert attributes(network) == {"item:7": {"genre": "jazz"}}
    with pytest.raises(InputError, match="'user:7' or 'item:7'"):
        load(file, nodes=pd.DataFrame({"id": [7], "genre": ["jazz"]}))
