"""Evaluations over windows, their rows, and comparisons, through the store."""

import io

import pandas as pd
import pytest
from graphs import contacts

import cflp_graph as cflp
from cflp_graph.store import snapshots

DAY = 86_400
NEW_YEAR = 1_704_067_200  # 2024
ROWS = contacts(core=90, fringe=180, rows=4000).assign(time=lambda rows: NEW_YEAR + rows["time"] * DAY)


@pytest.fixture(scope="module")
def net(session_store):
    yield session_store.load("backtested", ROWS, core_match="^c")
    session_store.drop("backtested")


def same(one, other, but=()):
    one, other = (rows.drop(columns=["dataset", *but]).reset_index(drop=True) for rows in (one, other))
    pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize("pairs", ["core", "fringe", "existing", "fading"])
def test_each_window_is_the_evaluation_at_its_cutoff(net, pairs):
    options = {"pairs": pairs, "horizon": "100d", "d": 40}
    result = net.evaluate("ra", windows=3, **options)
    rows = result.per_split()
    assert rows["start"].tolist()[1:] == rows["end"].tolist()[:-1]
    same(rows, pd.concat(net.evaluate("ra", cutoff=start, **options).per_split() for start in rows["start"]))
    means = result.to_frame().iloc[0]
    for metric in ("auc", "precision", "average_precision", "hits_at_k", "mrr", "recall_at_k"):
        assert means[metric] == pytest.approx(rows[metric].mean())
    assert means["test_links"] == rows["test_links"].sum()
    assert f"3 windows of 100 days from {rows['start'][0]:%Y-%m-%d} to {rows['end'][2]:%Y-%m-%d}" in str(result)


def test_without_a_horizon_each_window_is_the_evaluation_of_the_data_up_to_its_end(net, store):
    rows = net.evaluate("ra", windows=2, d=40).per_split()
    early = store.load("early", ROWS[ROWS["time"] < rows["end"][0].timestamp()], core_match="^c")
    singles = [each.evaluate("ra", cutoff=rows["start"][n], d=40).per_split() for n, each in enumerate([early, net])]
    same(rows, pd.concat(singles), but=["end"])


@pytest.mark.parametrize("pairs", ["core", "fringe", "existing", "fading"])
def test_nothing_after_a_window_reaches_it(net, store, pairs):
    end = NEW_YEAR + 700 * DAY
    future = contacts(seed=1, core=90, fringe=300, rows=4000).assign(time=lambda rows: NEW_YEAR + rows["time"] * DAY)
    other = store.load("other", pd.concat([ROWS[ROWS["time"] < end], future[future["time"] >= end]]), core_match="^c")
    options = {"pairs": pairs, "horizon": "100d", "cutoff": end - 100 * DAY, "windows": 2, "d": 40}
    one, two = (each.evaluate(["ra", "auto"], **options).per_split() for each in (net, other))
    same(one[::2], two[::2])
    assert one["auc"][1] != two["auc"][1]


@pytest.mark.parametrize("horizon", [None, "50d"])
def test_the_links_are_read_once(net, monkeypatch, horizon):
    queries = []
    read_links = snapshots.read_links

    def counting(database, record, query, *arguments, **keywords):
        queries.append(query)
        return read_links(database, record, query, *arguments, **keywords)

    monkeypatch.setattr(snapshots, "read_links", counting)
    net.evaluate(["cn", "ra"], windows=4, horizon=horizon)
    assert queries == ["export/core_links", "export/prefix_links"]


def test_a_window_with_no_hit_is_left_out(store):
    is_quiet = ROWS["time"].between(NEW_YEAR + 600 * DAY, NEW_YEAR + 700 * DAY) & ROWS["target"].str.startswith("c")
    dataset = store.load("quiet", ROWS[~is_quiet], core_match="^c")
    result = dataset.evaluate("ra", horizon="100d", cutoff=NEW_YEAR + 500 * DAY, windows=3)
    assert [(start.timestamp() - NEW_YEAR) / DAY for start in result.per_split()["start"]] == [500, 700]
    assert "leaves out 1 window with no hit" in str(result)
    with pytest.raises(cflp.InputError, match="No candidate is a hit"):
        dataset.evaluate("ra", horizon="50d", cutoff=NEW_YEAR + 600 * DAY, windows=2)


@pytest.mark.parametrize("options", [{"windows": 3}, {"split": "random", "trials": 3}, {"order": "random", "d": 5}])
def test_leads_are_differences_of_the_rows_in_one_result_or_combined(net, options):
    result = net.evaluate(["ra", "pa"], **options)
    leads = result.compare("pa")
    rows = result.to_frame().set_index("score")
    assert leads["lead"].tolist() == [rows[metric]["ra"] - rows[metric]["pa"] for metric in leads["metric"]]
    assert (leads["low"] < leads["lead"]).all() and (leads["lead"] < leads["high"]).all()
    assert (leads["verdict"][0], result.compare("ra")["verdict"][0]) == ("better", "worse")
    assert "In AUC, ra is clearly ahead of pa." in str(result)
    same(leads, cflp.combine(net.evaluate(score, **options) for score in ("ra", "pa")).compare("pa"))


def test_only_scores_with_the_same_test_links_are_compared(net):
    with pytest.raises(cflp.InputError, match="pa was not evaluated on the test links that ra had"):
        cflp.combine([net.evaluate("ra"), net.evaluate("pa", windows=2)]).compare("pa")
    result = net.evaluate(["ra", "aa"])
    with pytest.raises(cflp.InputError, match=r"one of the scores evaluated \(ra, aa\)"):
        result.compare("cn")
    assert "cannot be told from" in str(result)


def test_the_command_gives_each_split(net, cli, tmp_path):
    command = ["evaluate", net.name, "--score", "cn,ra", "--per-split"]
    rows = pd.read_csv(io.StringIO(cli(*command, "--split", "random", "--trials", 2, "--format", "csv").stdout))
    assert rows["trial"].tolist() == [1, 2, 1, 2] and rows["start"].isna().all()
    rows = pd.read_json(io.StringIO(cli(*command, "--windows", 2, "--format", "json").stdout))
    assert rows["start"][1][:10] in cli(*command, "--windows", 2, "--plot", "time.svg").stdout
    assert "MRR" in (tmp_path / "time.svg").read_text()
