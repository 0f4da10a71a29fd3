"""Edits in Cypher give the result of a clean load, or an error whose command mends them."""

import shlex
from contextlib import contextmanager

import pandas as pd
import pytest

import cflp_graph as cflp

ROWS = [("a", "b", 2), ("a", "b", 5), ("a", "x", 1), ("b", "x", 7), ("c", "y", 3), ("x", "y", 4), ("b", "c", 6)]
NODES = pd.DataFrame({"id": list("abcxyu"), "group": list("gggpqq")})
NAME = "it's $(x) `y`"
FIND = "".join(f"MATCH ({id}:Core|Fringe|CflpUnlinked {{dataset: $d, id: '{id}'}}) " for id in "abcxyu")


def load(store, name, rows=ROWS, core="abc", **options):
    frame = pd.DataFrame(rows, columns=["source", "target", "time"])
    return store.load(name, frame, core=list(core), nodes=NODES, replace=True, **options)


def edit(store, change):
    store.query(FIND + change, {"d": NAME}, write=True)


def counts_of(dataset):
    return {**vars(dataset.info()), "name": ""}


@contextmanager
def right_or_refused(query):
    try:
        yield
    except cflp.InputError as error:
        assert query in str(error)


def results(store, dataset):
    prefixes = [dataset.prefix(1), dataset.prefix(cutoff=5), dataset.prefix(1, by="group")]
    found = [dataset.network().fingerprint(), counts_of(dataset)]
    found += [(prefix.nodes.tolist(), prefix.matrix.toarray().tolist()) for prefix in prefixes]
    queries = {name: {} for name in ("top-outsiders", "top-members", "fringe-reliance", "fringe-degrees")}
    queries |= {"strongest-links": {}, "neighbourhood": {"node": "a"}, "bridges": {"node": "a", "other": "b"}}
    return found + [store.query(name, {"dataset": dataset.name, **own}).to_dict() for name, own in queries.items()]


def mend(cli, use, names):
    with pytest.raises(cflp.InputError, match=names) as error:
        use()
    command = str(error.value).splitlines()[-1]
    cli(*shlex.split(command)[1:])


ODD_TIMES = [
    *(f"time: {time}, times: [2, 5]" for time in ("null", "datetime()", "'soon'", "0.0 / 0.0", "5", "[2, 5]", "true")),
    *(f"time: 2, times: {times}" for times in ("[5, 2]", "[2, 5, 2]", "[2, 2, 5]", "['2', '5']", "5", "[2, 5, Inf]")),
]


@pytest.mark.parametrize(("pair", "odd"), [("ax", ODD_TIMES), ("ab", ODD_TIMES[::3]), ("xy", ODD_TIMES[1::4])])
def test_odd_times_are_named_and_mended(store, cli, pair, odd):
    others = [row for row in ROWS if row[:2] != tuple(pair)]
    dataset, clean = load(store, NAME), load(store, "clean", [*others, (*pair, 2), (*pair, 5)])
    uses = [dataset.network, lambda: store.load(NAME, pd.DataFrame(ROWS), time="3", append=True)]
    if pair != "xy":
        uses += [lambda: store.query("top-outsiders", {"dataset": NAME})]
    counts, early = counts_of(clean), clean.prefix(cutoff=6).matrix.toarray()
    for values in odd:
        edit(store, f"MATCH ({pair[0]})-[link:LINK]-({pair[1]}) SET link += {{{values}}}")
        with right_or_refused("mend-times"):
            assert counts_of(dataset) == counts
        with right_or_refused("mend-times"):
            assert (dataset.prefix(cutoff=6).matrix.toarray() == early).all()
        if pair != "xy" and not values.startswith(("time: 2,", "time: 5,")):
            with pytest.raises(cflp.InputError, match="mend-times"):
                dataset.sweep(cutoff=6)
        for use in uses[1:]:
            with pytest.raises(cflp.InputError, match="mend-times"):
                use()
        mend(cli, uses[0], f"'{pair[0]}' and '{pair[1]}'|'{pair[1]}' and '{pair[0]}'")
        assert dataset.network().fingerprint() == clean.network().fingerprint()


@pytest.mark.parametrize(
    ("change", "names", "more"),
    [
        ("CREATE (x)-[:LINK {time: 0.5}]->(a)", "2 LINKs between 'a' and 'x'", [("a", "x", 0.5)]),
        ("CREATE (a)-[:LINK {time: 5}]->(b), (x)-[:LINK {time: 9}]->(y)", "2 LINKs", [("x", "y", 9)]),
        ("CREATE (a)-[:LINK]->(y)", "'a' and 'y' has time null", []),
        ("CREATE (a)-[:LINK {time: 1}]->(u)", "'u' has a LINK", [("a", "u", 1)]),
        ("SET a:Fringe, x:CflpUnlinked", "'a' has the labels Core and Fringe", []),
    ],
)
def test_a_mended_dataset_equals_a_clean_load(store, cli, change, names, more):
    dataset = load(store, NAME)
    edit(store, change)
    mend(cli, dataset.prefix, names)
    assert results(store, dataset) == results(store, load(store, "clean", ROWS + more))


def test_empty_times_stop_only_what_reads_them(store, cli):
    dataset, clean = load(store, NAME), load(store, "clean", [*ROWS, ("a", "y", 1)])
    edit(store, "CREATE (a)-[:LINK {time: 1, times: []}]->(y)")
    assert (dataset.prefix().matrix != clean.prefix().matrix).nnz == 0
    mend(cli, dataset.network, "'a' and 'y'")
    assert results(store, dataset) == results(store, clean)


@pytest.mark.parametrize("change", ["a.id = 7", "x.id = 7", "x.id = null", "u.id = ''", "x.id = 'a'", "a.id = ['a']"])
def test_odd_ids_are_named_and_mended(store, cli, change):
    dataset = load(store, NAME)
    before, counts = dataset.network().counts(), counts_of(dataset)
    edit(store, f"SET {change}")
    with right_or_refused("mend-ids"):
        assert counts_of(dataset) == counts
    with pytest.raises(cflp.InputError, match="mend-ids"):
        dataset.network()
    mend(cli, lambda: dataset.sweep(cutoff=6), "elementId|two nodes have the id 'a'")
    assert dataset.network().counts() == before
    assert dataset.network().ids.is_unique and len(dataset.network().ids) == 6


def test_loops_foreign_links_and_new_roles_give_the_right_result(store):
    dataset, _ = load(store, NAME), load(store, "other")
    edit(
        store,
        """MATCH (core:Core {dataset: 'other', id: 'a'}), (fringe:Fringe {dataset: 'other', id: 'x'})
        CREATE (own:Own {id: 'own', dataset: $d})
        FOREACH (n IN [a, b, y, u] | FOREACH (m IN [n, core, fringe, own] |
          CREATE (n)-[:LINK]->(m), (m)-[:LINK {time: 1}]->(n)))""",
    )
    assert results(store, dataset) == results(store, load(store, "clean"))
    edit(store, "REMOVE c:Core, x:Fringe SET c:Fringe, x:Core")
    clean = load(store, "clean", core="abx")
    assert results(store, dataset) == results(store, clean)
    store.query("MATCH (n:Own) DETACH DELETE n", write=True)


def test_dates_are_mended_to_seconds(store, cli):
    dataset = load(store, NAME, [(source, target, f"2024-01-0{day}") for source, target, day in ROWS])
    for time in ("datetime('2024-03-01T01:00+01:00')", "date('2024-03-01')", "'2024-03-01 00:00'"):
        edit(store, f"MATCH (a)-[link:LINK]-(x) SET link.time = {time}, link.times = ['2024-02-30']")
        mend(cli, dataset.prefix, "'a' and 'x'")
        assert store.query("links-by-month", {"dataset": NAME}).iloc[-1].tolist() == ["2024-03", 0, 1]


def test_untimed_links_are_mended_too(store, cli):
    dataset = load(store, NAME, time="none")
    before = dataset.network().fingerprint()
    edit(store, "CREATE (x)-[:LINK {times: [1, 2]}]->(a)")
    mend(cli, dataset.info, "untimed")
    mend(cli, dataset.info, "2 LINKs")
    assert dataset.network().fingerprint() == before


@pytest.mark.parametrize("change", ["SET x.id = 7", "CREATE (x)-[:LINK {time: 9}]->(y)", "CREATE (a)-[:LINK]->(y)"])
def test_export_and_derive_refuse_a_broken_dataset(store, cli, tmp_path, change):
    load(store, NAME)
    edit(store, change)
    assert "cflp query --write mend-" in cli("export", NAME, str(tmp_path / "out.graphml"), status=2).stderr
    assert not (tmp_path / "out.graphml").exists()
    with pytest.raises(cflp.InputError, match="mend-"):
        store.derive(NAME, "derived", core=["a", "b"])


@pytest.mark.parametrize(
    "broken",
    ["SET a.id = 7, x.id = 8, u.id = null", "SET a:Fringe CREATE (a)-[:LINK]->(b), (a)-[:LINK]->(u), (a)-[:LINK]->(a)"],
)
def test_a_broken_dataset_can_be_replaced_and_dropped(store, broken):
    before = load(store, NAME).network().fingerprint()
    edit(store, broken)
    assert load(store, NAME).network().fingerprint() == before
    edit(store, broken)
    store.drop(NAME)
    assert store.query("MATCH (n) WHERE n.dataset STARTS WITH $d RETURN n", {"d": NAME}).empty


@pytest.mark.parametrize(
    ("time", "month"),
    [
        *((time, "2024-01") for time in (20240131, 1706659200, 1706659200000, "2024-01-31")),
        ("1969-12-31 23:59:59.5", "1969-12"),
        *((time, None) for time in (5, 2024, 45322, 202401, 202401311200, 20240131120000)),
    ],
)
def test_links_by_month_never_gives_a_wrong_month(store, time, month):
    load(store, "months", [("a", "x", time)])
    if month is None:
        with pytest.raises(cflp.InputError, match="no months"):
            store.query("links-by-month", {"dataset": "months"})
    else:
        assert store.query("links-by-month", {"dataset": "months"}).to_numpy().tolist() == [[month, 0, 1]]
