"""A newer node table wins, and node tables as spreadsheets save them."""

import networkx as nx
import pandas as pd
import pytest
from reading import attributes, load, saved

from cflp_graph.data.network import Role
from cflp_graph.errors import InputError
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.deriving import core_parts
from cflp_graph.io.loading import Incoming, following
from cflp_graph.io.network.contacts import Reading

PAIRS = [("ada", "bo"), ("bo", "cy")]
STAFF = pd.DataFrame({"id": ["ada", "bo", "cy", "new"], "dept": ["Sales", "Legal", "Legal", "IT"], "floor": 1})


def appended(old, data=None, nodes=None, **reading):
    return Incoming(data, Reading(**reading), CoreRule(), nodes, None).added_to(old)


@pytest.mark.parametrize("data", [None, PAIRS])
def test_a_newer_table_updates_what_it_has_and_keeps_what_it_lacks(tmp_path, caplog, data):
    old = load(PAIRS, nodes=STAFF)
    table = saved(tmp_path, "id,dept,desk\nada,Legal,\nbo,,7\n")
    new = appended(old, data, table)
    assert attributes(new) == attributes(old) | {
        "ada": {"dept": "Legal", "floor": 1},
        "bo": {"dept": "Legal", "floor": 1, "desk": 7},
    }
    assert "'dept' changed for 1 node ('ada' from 'Sales' to 'Legal')." in caplog.text
    assert "'desk' is new for 1 node." in caplog.text
    assert appended(new, data, table).fingerprint() == new.fingerprint()
    assert "No stored node's attributes changed." in caplog.text


def test_a_table_may_update_only_rows_that_no_link_names():
    new = appended(load(PAIRS, nodes=STAFF), nodes=pd.DataFrame({"id": ["new"], "dept": ["Legal"]}))
    assert attributes(new)["new"] == {"dept": "Legal", "floor": 1}


@pytest.mark.parametrize(("old", "new", "changed"), [(1, True, 1), (1, 1.0, 0), ([1], [1], 0), ([1], [1, 2], 1)])
def test_which_values_count_as_changed(old, new, changed):
    network = load(PAIRS).updated(pd.DataFrame({"value": [old]}, dtype=object))
    assert len(network.news_in(pd.DataFrame({"value": [new]}, dtype=object))) == changed


@pytest.mark.parametrize("option", [{"where": ["a>1"]}, {"header": False}, {"two_mode": True}, {"time": "none"}])
def test_options_for_links_are_refused_with_a_node_table_alone(option):
    with pytest.raises(InputError, match="no file of links"):
        appended(load(PAIRS), nodes=STAFF, **option)


@pytest.mark.parametrize("option", [{"layout": "matrix"}, {"two_mode": True}])
def test_a_network_refuses_options_that_cannot_apply(option):
    with pytest.raises(InputError, match="does not apply"):
        load(load(PAIRS), **option)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,5", "7"], [1234.5, 7]),
        (["1.234", "0,125"], [1234, 0.125]),
        (["1\xa0234,50", "-2,5"], [1234.5, -2.5]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234", "2.5"], [1.234, 2.5]),
        (["1,234", "2,000"], ["1,234", "2,000"]),
        (["1,5", "2.5"], ["1,5", "2.5"]),
        (["10.100.100.100", "10.100.100.101"], ["10.100.100.100", "10.100.100.101"]),
    ],
)
def test_numbers_in_local_notation(tmp_path, cells, expected):
    table = saved(tmp_path, "id;pay\nada;{}\nbo;{}\n".format(*cells))
    assert load(PAIRS, nodes=table).attributes["pay"].tolist() == expected


def test_one_column_shows_what_the_comma_means_in_another(tmp_path):
    table = saved(tmp_path, "id;lat;lon\nada;52,520;13,4\n")
    assert attributes(load(PAIRS, nodes=table)) == {"ada": {"lat": 52.52, "lon": 13.4}}


@pytest.mark.parametrize(
    "ending",
    ["Total;;4", "GESAMT:;2 teams;4 FTE", ";Sum;4 FTE", "Subtotal;;1\nSubtotal;;3\nGrand Total;;4", "Summe;;4;x"],
)
def test_a_total_row_is_no_node(tmp_path, ending):
    network = load(PAIRS, nodes=saved(tmp_path, f"id;dept;fte\nada;IT;1,5\nbo;HR;2,5\n{ending}\n"))
    assert attributes(network) == {"ada": {"dept": "IT", "fte": 1.5}, "bo": {"dept": "HR", "fte": 2.5}}


def test_a_total_row_may_count_the_ids(tmp_path):
    network = load([(1, 2)], nodes=saved(tmp_path, "name,id\nAda,1\nBo,2\nTotal,2\n"))
    assert attributes(network) == {"1": {"name": "Ada"}, "2": {"name": "Bo"}}


def test_a_node_may_be_called_total(tmp_path):
    network = load([("Shell", "Total")], nodes=saved(tmp_path, "id,land\nShell,UK\nTotal,France\n"))
    assert attributes(network)["Total"] == {"land": "France"}


def test_appends_and_node_tables_keep_to_the_aliases():
    old = load(PAIRS, aliases={"ada2": "ada"})
    staff = pd.DataFrame({"id": ["ada2", "ada", "bo"], "dept": ["IT", "Legal", "HR"], "desk": ["7a", None, None]})
    new = appended(old, [("ada2", "cy"), ("bo2", "di")], staff, aliases={"bo2": "bo"})
    assert list(new.ids) == ["ada", "bo", "cy", "di"]
    assert new.rules.aliases == {"ada2": "ada", "bo2": "bo"}
    assert attributes(new) == {"ada": {"dept": "Legal", "desk": "7a"}, "bo": {"dept": "HR"}}
    assert [part.rules.aliases for part in core_parts(new, 2, seed=0)] == [new.rules.aliases] * 2


def test_a_node_table_may_spell_phone_numbers_otherwise():
    staff = pd.DataFrame({"who": ["Ada"], "line": ["020 7946 0001"]})
    network = load([("+442079460001", "+442079460002")], nodes=staff, phone_region="GB")
    assert attributes(network) == {"+442079460001": {"who": "Ada"}}


def test_appended_mail_does_not_undo_the_staff_table(tmp_path):
    mail = saved(tmp_path, "From x\nFrom: ada <a@x.org>\nTo: b@x.org\nDate: 1 Jan 2024 10:00 +0000\n\n", "in.mbox")
    staff = pd.DataFrame({"id": ["a@x.org"], "name": ["Ada Lee"], "domain": ["law"]})
    assert attributes(appended(load(mail, nodes=staff), mail))["a@x.org"] == {
        "name": "Ada Lee",
        "domain": "law",
        "category": "colleague",
        "category_reason": "own domain",
    }


def test_a_graph_that_is_appended_updates_its_nodes():
    graph = nx.Graph(PAIRS)
    graph.nodes["ada"]["dept"] = "Legal"
    assert attributes(appended(load(PAIRS, nodes=STAFF), graph))["ada"] == {"dept": "Legal", "floor": 1}


def test_a_network_takes_aliases():
    assert list(load(load(PAIRS), aliases={"cy": "ada"}).ids) == ["ada", "bo"]


def test_two_kinds_of_node_keep_their_sides_through_an_append():
    users = pd.DataFrame({"user_id": [7], "age": [30]})
    old = load(pd.DataFrame({"user_id": [7, 8], "item_id": [7, 7]}), nodes=users, two_mode=True)
    more = pd.DataFrame({"user_id": [9], "item_id": [8]})
    new = Incoming(more, following(old.rules, Reading()), CoreRule(), None, None).added_to(old)
    assert list(new.ids[new.roles == Role.CORE]) == ["user:7", "user:8", "user:9"]
    assert list(new.ids[new.roles == Role.FRINGE]) == ["item:7", "item:8"]
    assert attributes(new) == {"user:7": {"age": 30}}


def test_a_leaver_stays_in_the_core():
    staff = pd.DataFrame({"id": ["ada", "bo", "cy"], "status": ["active", "active", "candidate"]})
    old = load(PAIRS, CoreRule(where="status=active"), staff)
    new = appended(old, nodes=staff.assign(status=["active", "left", "active"]))
    assert attributes(new)["bo"] == {"status": "left"}
    assert (old.counts().core, new.counts().core) == (2, 3)


SECOND = 1_704_067_200
SPELLINGS = [SECOND, SECOND * 1000, SECOND * 10**6, SECOND * 10**9, "2024-01-01"]


@pytest.mark.parametrize("stored", SPELLINGS)
@pytest.mark.parametrize("new", SPELLINGS)
def test_an_append_takes_the_stored_unit(stored, new):
    old = load([("a", "b", stored)], time=3)
    network = appended(old, [("b", "c", new)], time=3)
    assert network.links.times.tolist() == 2 * old.links.times.tolist()
    assert (network.clock, network.dates) == (old.clock, old.dates)


def test_files_of_one_load_take_the_first_unit(tmp_path):
    first = saved(tmp_path, f"from,to,time\na,b,{SECOND}\n", "1.csv")
    second = saved(tmp_path, f"from,to,time\nb,c,{SECOND}500\n", "2.csv")
    assert load([first, second]).links.times.tolist() == [SECOND, SECOND + 0.5]


def test_an_append_takes_the_stored_epoch():
    old = load([("a", "b", 5)], time=3, epoch="2024-01-01")
    for network in (
        appended(old, [("b", "c", 7)], time=3, epoch="2024-01-02"),
        appended(old, [("b", "c", "2024-01-02 00:00:07")], time=3),
    ):
        assert (network.links.times.tolist(), network.clock) == ([5, 86407], old.clock)


@pytest.mark.parametrize(
    ("stored", "epoch", "new"),
    [(SECOND, None, 20240131), (45000, None, SECOND), (5, "2024-01-01", SECOND * 1000), (5, None, "2024-01-01")],
)
def test_times_that_cannot_be_placed_are_refused(stored, epoch, new):
    with pytest.raises(InputError, match=r"cannot be joined|another unit"):
        appended(load([("a", "b", stored)], time=3, epoch=epoch), [("b", "c", new)], time=3, epoch=epoch)


def test_a_count_may_grow_to_the_size_of_unix_times():
    old = load([("a", "b", 99_000_000)], time=3)
    assert appended(old, [("b", "c", 101_000_000)], time=3).links.times.tolist() == [99_000_000, 101_000_000]
