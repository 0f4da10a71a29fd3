"""The core, and tables of node attributes."""

import pandas as pd
import pytest
from reading import attributes, load, saved

from cflp_graph.data.network import Role
from cflp_graph.data.rules import Rules
from cflp_graph.errors import InputError
from cflp_graph.io.core.choosing import CoreRule

PAIRS = [("1", "2"), ("2", "007"), ("007", "Zoë Lee"), ("#go", "a@x.org"), ("1", "3")]


def core_of(network):
    return list(network.ids[network.roles == Role.CORE])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\r\n007\r\n", ["007", "1"]),
        ("# staff\nid\n1\n\n2\n", ["1", "2"]),
        ("1, 2, 007", ["007", "1", "2"]),
        ("1 2 3\n007\n", ["007", "1", "2", "3"]),
        ("Zoe\u0308 Lee\n", ["Zoë Lee"]),
        ("#go\n#note\n1\n2\n", ["#go", "1", "2"]),
        ("Ann <A@X.org>\n", ["a@x.org"]),
        ("team,member\nred,1\nred,2\n", ["1", "2"]),
        ("1\n99\n", ["1", "99"]),
    ],
)
def test_core_files(tmp_path, text, expected):
    assert core_of(load(PAIRS, CoreRule(saved(tmp_path, text)))) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (CoreRule([1, "007"]), ["007", "1"]),
        (CoreRule(pd.DataFrame({"id": [1, 2]})), ["1", "2"]),
        (CoreRule(match=r"@X\.org$"), ["a@x.org"]),
        (CoreRule(where="Land = co\u0302te"), ["1"]),
        (CoreRule(top=2), ["007", "1"]),
    ],
)
def test_core_rules(rule, expected):
    nodes = pd.DataFrame({"land": ["Côte", "Peru"]}, index=["1", "2"])
    assert core_of(load(PAIRS, rule, nodes)) == expected


def test_the_most_active_are_chosen_from_the_past_alone():
    rows = [("a", "b", -3), ("a", "c", -2), *(("z", other, 5) for other in "defg")]
    rule = CoreRule.of(Rules.loads(Rules(core_top=2, cutoff=0).dumps()))
    network = load(rows, rule, time=3)
    assert (core_of(network), network.cutoff) == (["a", "b"], 0)


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("id,land\n1,NA\n2,\\N\n", None, {"1": {"land": "NA"}}),
        ("Staff\nland;Node\nPeru;007\n", None, {"007": {"land": "Peru"}}),
        ("who,land\nZoë Lee,Peru\n#go,Mali\n", None, {"Zoë Lee": {"land": "Peru"}, "#go": {"land": "Mali"}}),
        ("1 4\n2 5\n", None, {"1": {"column2": 4}, "2": {"column2": 5}}),
        ("id,2020\n1,5\n2,6\n", None, {"1": {"2020": 5}, "2": {"2020": 6}}),
        ("x,1,-3.5\ny,9,2\n", "id=2,lat=3", {"1": {"lat": -3.5}, "9": {"lat": 2.0}}),
        ("k,a,b\n1,x,y\n", {"id": "K", "kind": "b"}, {"1": {"kind": "y"}}),
        ("id;lat\n1;−3,5\n2;n/a\n", None, {"1": {"lat": -3.5}}),
        ("id,zip,ok,dataset\n1,01234,TRUE,d\n", None, {"1": {"zip": "01234", "ok": True, "dataset_": "d"}}),
    ],
)
def test_node_tables(tmp_path, text, columns, expected):
    network = load(PAIRS, nodes=saved(tmp_path, text), node_columns=columns)
    colleague = {"domain": "x.org", "category": "colleague", "category_reason": "own domain"}
    assert attributes(network) == expected | {"a@x.org": colleague}


def test_rows_without_an_id_are_counted(tmp_path, caplog):
    load(PAIRS, nodes=saved(tmp_path, "id,land\n1,Peru\n,Mali\n"))
    assert "describes 1 of the 7 nodes: land. Skipped 1 row without an id." in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,land\n8,Peru\n", "`node_columns` id=N"),
        ("id,land\n1,Peru\n1,Mali\n", "describes '1' twice"),
        ("id,land\n1,Peru\n2,Korea,South\n3,Mali\n", "line 3, has more cells"),
    ],
)
def test_bad_node_tables(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(PAIRS, nodes=saved(tmp_path, text))


def test_a_core_that_matches_nothing_is_refused():
    with pytest.raises(InputError, match="The ids look like '#go'"):
        load(PAIRS, CoreRule(match="nobody"))
