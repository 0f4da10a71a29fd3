"""Every filter means what it says, or is refused."""

from dataclasses import replace

import pandas as pd
import pytest
from reading import load

from cflp_graph.api.list_options import ListOptions
from cflp_graph.data.filters import Filter
from cflp_graph.data.network import Role
from cflp_graph.errors import InputError
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.deriving import with_other_core
from cflp_graph.io.loading import Incoming
from cflp_graph.io.network.contacts import Reading

ROWS = pd.DataFrame({"source": list("abcde"), "target": list("bcdex"), "dept": ["ETS", "ETS", "Law", "IT", "IT"]})
STAFF = pd.DataFrame({"id": list("abcde"), "dept": ROWS["dept"], "age": [">65", ">65", "<30", "<30", "<30"]})
JOINERS = pd.DataFrame({"id": ["f", "g"], "dept": ["ETS", "Law"], "age": [">65", "<30"]})
OTHER_OPERATORS = ["<>", "!==", "===", "~=", "^=", "$=", "*=", "/=", "! =", "!~", "!<", "=!", "=~", "=>", " is "]
FILTERS = {
    "core-where": lambda text: load(ROWS, CoreRule(where=text), STAFF),
    "within": lambda text: with_other_core(load(ROWS, nodes=STAFF), CoreRule(match="."), text),
    "where": lambda text: load(ROWS, where=[text]),
}


def core(network):
    return "".join(network.ids[network.roles == Role.CORE])


def with_joiners(old, rule=None):
    return Incoming([("f", "a"), ("g", "a")], Reading(), rule or CoreRule(), JOINERS, None).added_to(old)


@pytest.mark.parametrize(
    ("text", "members"),
    [("dept!=ETS", "cde"), ("Dept != 'ets'", "cde"), ("dept≠ETS", "cde"), ("dept==ETS", "ab"), ("age=>65", "ab")],
)
def test_a_node_without_the_attribute_passes_neither_sign(text, members):
    assert core(FILTERS["core-where"](text)) == members
    assert "".join(FILTERS["within"](text).ids) == members


@pytest.mark.parametrize("option", FILTERS)
@pytest.mark.parametrize("text", [*(f"dept{sign}ETS" for sign in OTHER_OPERATORS), "!dept=ETS"])
def test_an_operator_that_is_not_ours_is_refused(option, text):
    with pytest.raises(InputError):
        FILTERS[option](text)


@pytest.mark.parametrize("sign", ["<", "<=", ">", ">=", "~"])
def test_attributes_are_only_equal_or_not(sign):
    with pytest.raises(InputError, match=r"operators: = !=$"):
        ListOptions.asked(None, None, None, f"floor{sign}3", None)


def test_a_misspelt_value_does_not_let_everyone_pass():
    with pytest.raises(InputError, match="commonest values"):
        FILTERS["core-where"]("dept!=EST")


def test_a_name_may_end_in_an_operators_mark():
    assert core(load(ROWS, CoreRule(where="C++=ETS"), STAFF.rename(columns={"dept": "C++"}))) == "ab"
    assert core(load(ROWS.assign(**{"cost$": range(5)}), where=["cost$>3"])) == "ex"


@pytest.mark.parametrize("repeated", [None, CoreRule(where="dept != ETS")])
def test_an_append_keeps_to_an_inequality(repeated):
    assert core(with_joiners(FILTERS["core-where"]("dept!=ETS"), repeated)) == "cdeg"


@pytest.mark.parametrize("stored", ["dept!=ETS", "dept>=ETS", "dept = ETS", "age=>65"])
def test_a_rule_that_was_stored_as_an_equality_stays_one(stored):
    old = FILTERS["core-where"]("dept=ETS")
    old = replace(old, rules=replace(old.rules, core_where=stored))
    assert core(with_joiners(old)) == "abf"


@pytest.mark.parametrize("text", ["a=b", "a!=b", "a!=b=c", "a=b≠c", "a='=b'", "a="])
def test_a_filter_is_stored_whole(text):
    test = Filter.parse(text, "--only")
    assert Filter.loads(test.dumps()) == test


def test_only_leaves_out_every_value_named_and_check_does_too(store):
    members = [f"m{number}" for number in range(12)]
    rows = pd.DataFrame({"source": members, "target": members[1:] + members[:1], "time": range(12)})
    staff = pd.DataFrame({"id": members, "dept": ["ETS", "Law", "IT", "IT"] * 3})
    mail = store.load("net", rows, nodes=staff)
    listed = mail.predict(99, score="cn", only=["dept!=ETS", "dept!=law"], show="dept", check=False, write=True)
    pairs = listed.to_frame()
    assert len(pairs) == 12 and {*pairs["source_dept"], *pairs["target_dept"]} == {"IT"}
    later = pd.DataFrame({"source": ["m2", "m0"], "target": ["m6", "m4"], "time": 20})
    store.load("net", later, append=True)
    assert mail.check().to_frame()["chance_precision"].tolist()[-1] == pytest.approx(1 / 12)

    directory = mail.fit("cn")._directory
    assert directory.choice(["dept!=ETS"], stored=True).allowed.sum() == 3  # as an earlier version meant it
    assert directory.choice(["dept≠Closed"], stored=True).allowed.all()
