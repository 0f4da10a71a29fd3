"""The saved queries about teams and customers, against pandas, by name and as pasted into Browser."""

import numpy as np
import pandas as pd
import pytest

import cflp_graph as cflp
from cflp_graph.store.bolt import cypher
from cflp_graph.store.explore import saved_queries

MEMBERS = [f"m{number}@home.example" for number in range(9)]
DOMAINS = ["gmail.com", "home.example", *(f"firm{number}.example" for number in range(6))]
OUTSIDERS = [f"{name}@{domain}" for name in ("ann", "bob", "noreply") for domain in DOMAINS]
DEPTS = dict(zip(MEMBERS, ["Sales", "Legal", "7"] * 2 + ["Sales", "Legal"], strict=False))
PERIODS = [{}, {"since": "2024-02-01", "at": "2024-03-10"}]


def domain(id):
    return id.partition("@")[2]


def group(id):
    return DEPTS.get(id, None if domain(id) == "gmail.com" else domain(id))


@pytest.fixture
def mail(store):
    rng = np.random.default_rng(0)
    pairs = [(rng.choice(MEMBERS), rng.choice(MEMBERS + OUTSIDERS)) for _ in range(700)]
    pairs += [(MEMBERS[number % 3], f"ann@{name}") for number, name in enumerate(DOMAINS[:5]) for _ in range(70)]
    rows = pd.DataFrame(rng.permutation(pairs), columns=["source", "target"]).query("source != target")
    rows["time"] = pd.date_range("2024-01-01", periods=len(rows), freq="2h")
    nodes = pd.DataFrame(DEPTS.items(), columns=["id", "dept"])
    store.load("firm", rows, core=MEMBERS, nodes=nodes, directed=False, replace=True)
    return rows


def ties(mail, period):
    """The contacts of each pair of people, once from each end."""
    rows = mail[mail["time"].between(period.get("since", "2000"), period.get("at", "2100"), inclusive="left")]
    rows = rows[~rows["target"].str.startswith("noreply")]
    both = pd.concat([rows, rows.rename(columns={"source": "target", "target": "source"})])
    return both.groupby(["source", "target"]).size().rename("contacts").reset_index()


def check(store, cli, name, given, expected):
    given = {"dataset": "firm", **given}
    pasted = cli("db", "browser", name, "--print", *(f"--param={key}={value}" for key, value in given.items())).stdout
    assert len(expected)
    for answer in (store.query(name, given), store.query(pasted)):
        assert answer[list(expected)].to_numpy().tolist() == expected.to_numpy().tolist()


@pytest.mark.parametrize("period", PERIODS)
def test_they_agree_with_pandas(store, cli, mail, period):
    pairs = ties(mail, period)

    me = MEMBERS[0]
    for to in ("firm1.example", "bob@gmail.com", MEMBERS[4]):
        is_wanted = (pairs["target"] == to) | (pairs["target"].map(domain) == to)
        theirs = pairs[is_wanted].groupby("source")["contacts"].sum()
        mine = pairs[pairs["source"] == me].set_index("target")["contacts"]
        both = pd.DataFrame({"with_you": mine, "with_them": theirs}).dropna().rename_axis("introducer")
        both = both[both.index.map(domain) != "gmail.com"]
        both = both.assign(weaker=-both.min(axis=1), total=-both.sum(axis=1)).reset_index()
        expected = both.sort_values(["weaker", "total", "introducer"]).iloc[:20, :3]
        check(store, cli, "introducers", {"node": me, "to": to, **period}, expected)

    outside = pairs.assign(customer=pairs["target"].map(domain), member=pairs["source"])
    outside = outside[outside["customer"].str.startswith("firm")]
    each = outside.groupby(["customer", "member"])["contacts"].sum().reset_index()
    each["share"] = each["contacts"] / each.groupby("customer")["contacts"].transform("sum")
    expected = each[each["share"] > 0.5].sort_values(["contacts", "customer"], ascending=[False, True])
    check(store, cli, "dependent-customers", period, expected)

    pairs = pairs.assign(one=pairs["source"].map(group), other=pairs["target"].map(group)).dropna()
    for teams in (("Sales", "7"), ("firm2.example", "Legal")):
        across = pairs[pairs["one"].isin(teams) & pairs["other"].isin(teams) & (pairs["one"] != pairs["other"])]
        each = across.groupby(["source", "one"])["contacts"].agg(contacts="sum", partners="size").reset_index()
        each = each.rename(columns={"source": "person", "one": "team"})
        each["share"] = each["contacts"] / (across["contacts"].sum() / 2)
        expected = each.sort_values(["contacts", "person"], ascending=[False, True])
        check(store, cli, "go-betweens", {"team": teams[0], "other_team": teams[1], **period}, expected)

    once = pairs.query("one < other or (one == other and source < target)")
    cells = once.groupby(["one", "other"])["contacts"].agg(contacts="sum", ties="size")
    cells = cells.rename_axis(["source", "target"]).reset_index()
    expected = cells.sort_values(["contacts", "source", "target"], ascending=[False, True, True])
    check(store, cli, "group-contacts", period, expected)


def test_they_run_with_the_values_that_browser_gives(store, mail):
    store["firm"].predict(1, score="cn", check=False, write=True)
    (examples,) = store.query(cypher("browser/examples")).to_dict("records")
    for name in ("introducers", "dependent-customers", "go-betweens", "group-contacts"):
        assert len(store.query(saved_queries()[name].text, examples))


def test_an_unknown_name_is_no_empty_answer(store, mail):
    for name, given, message in [
        ("group-contacts", {"by": "floor"}, "no attribute 'floor'"),
        ("go-betweens", {"team": "Sails", "other_team": "Legal"}, "no group 'Sails'"),
        ("introducers", {"node": MEMBERS[0], "to": "gmail.com"}, "'gmail.com' is not in"),
    ]:
        with pytest.raises(cflp.InputError, match=message):
            store.query(name, {"dataset": "firm", **given})
