"""Sweeps, orderings, evaluations and predictions through the Python API."""

import numpy as np
import pandas as pd
import pytest
from graphs import contacts

import cflp_graph as cflp
from cflp_graph import limits
from cflp_graph.analysis import curves


@pytest.fixture(scope="module")
def net(session_store):
    yield session_store.load("analysed", contacts(), core_match="^c")
    session_store.drop("analysed")


@pytest.fixture
def world(store):
    """A core on Fiji's side of the date line, and groups around it."""
    places = {
        **{"c0": ("home", -17, 179), "c1": ("home", -17, -179), "idle": ("home", -17, 180)},
        **{"east": ("across", -17, -175), "west": ("behind", -17, 170), "west2": ("behind", -17, 170)},
        **{
            "zero": ("far", -17, 0),
            "idle1": ("far", -17, 1),
            "idle2": ("far", -17, -1),
            "lost": ("nowhere", None, None),
        },
    }
    nodes = pd.DataFrame(
        [(id, *place) for id, place in places.items()], columns=["id", "Region", "latitude", "longitude"]
    )
    outside = [("c0", id) for id in ("east", "west", "west2", "zero", "lost", "stray")] + [
        ("c1", "west"),
        ("c1", "zero"),
    ]
    return store.load(
        "world", [(f"c{index}", f"c{index + 1}") for index in range(9)] + outside, nodes=nodes, core_match=r"^c\d"
    )


def test_most_connected_counts_training_links_and_breaks_ties_by_id(net):
    rows = contacts().query("time < 600 and target.str.startswith('f')")
    degrees = rows.groupby("target")["source"].nunique()
    expected = sorted(degrees.index, key=lambda id: (-degrees[id], id))
    assert net.sweep(cutoff=600).to_frame()["added"][1:].tolist() == expected


@pytest.mark.parametrize(
    ("order", "expected"),
    {
        "most-connected": ["behind", "far", "across", "nowhere"],
        "most-users": ["far", "behind", "across", "nowhere"],
        "proximity": ["across", "behind", "far", "nowhere"],
    }.items(),
)
def test_groups_are_ordered_in_cypher_and_nobody_is_lost(world, order, expected, caplog):
    rows = world.sweep(order=order, by="region", trials=1).to_frame()
    assert rows["added"][1:].tolist() == [*expected, "(no group)"]
    assert rows["accuracy"].iloc[-1] == world.sweep(trials=1).to_frame()["accuracy"].iloc[-1]
    assert "1 fringe node without a Region" in caplog.text


def test_a_users_ordering_gets_the_dataset_and_the_cutoff(net, tmp_path):
    (tmp_path / "latest.cypher").write_text(
        """MATCH (f:Fringe {dataset: $dataset})-[link:LINK]-(:Core) WHERE link.time < $cutoff
        WITH f, max(link.time) AS last RETURN f.id ORDER BY last DESC, f.id LIMIT 5"""
    )
    last = contacts().groupby(["source", "target"])["time"].min().loc[lambda time: time < 600].groupby("target").max()
    expected = sorted((id for id in last.index if id[0] == "f"), key=lambda id: (-last[id], id))[:5]
    rows = net.sweep(order=tmp_path / "latest.cypher", cutoff=600).to_frame()
    assert (rows["added"][1:].tolist(), rows["order"][0]) == (expected, "latest")


def test_chance_follows_the_seed(net):
    one, same, other = (net.sweep("jaccard", "random", split="random", seed=seed).to_frame() for seed in (1, 1, 2))
    assert one.equals(same) and not one.equals(other)
    assert (one["accuracy_std"] > 0).all()


@pytest.mark.parametrize("score", ["cn", "ra", "pa", "lp"])
def test_sweep_and_evaluate_agree_at_each_prefix(net, score):
    rows = net.sweep(score, steps=4, verdict=False).to_frame()
    assert rows["accuracy"].tolist() == pytest.approx(
        [net.evaluate(score, d=d).to_frame()["auc"][0] for d in rows["d"]]
    )


def test_d_auto_is_the_sweeps_recommendation(store):
    demo = store.load("planted", cflp.generate.demo())
    summary, row = demo.sweep().summary().iloc[0], demo.evaluate(d="auto").to_frame().iloc[0]
    assert (row["d"], row["auc"]) == (summary["recommended_d"], summary["accuracy_recommended"])
    assert summary["verdict"] == "some fringe helps, the rest hurts"
    assert 0 < demo.prefix("auto").d == demo.predict(score="cn", d="auto", check=False).d < summary["steps"]


def test_a_costly_sweep_takes_exact_points_and_says_so(store, monkeypatch):
    dataset = store.load("wide", contacts(fringe=200, core=100), core_match="^c")
    whole = dataset.sweep("jaccard").to_frame().set_index("d")["accuracy"]
    monkeypatch.setattr(curves, "MOST_CHANGES", 0)
    sweep = dataset.sweep("jaccard")
    assert sweep.to_frame()["accuracy"].tolist() == pytest.approx(whole[sweep.to_frame()["d"]].tolist())
    assert "Exact at 20 values of d" in str(sweep)


def test_a_function_serves_every_analysis(net):
    def mine(matrix, pairs):
        return (matrix @ matrix)[pairs[:, 0], pairs[:, 1]]

    for run in (
        lambda score: net.sweep(score, steps=5).to_frame(),
        lambda score: net.evaluate(score, pnr=True, pnr_published=True).to_frame(),
        lambda score: net.pnr(score).to_frame(),
        lambda score: net.predict(score=score).to_frame(),
    ):
        pd.testing.assert_frame_equal(run(mine).drop(columns="score"), run("cn").drop(columns="score"))


def test_several_fractions_and_the_giant_component(store):
    ring = [(index, (index + step) % 20) for index in range(20) for step in (1, 2)]
    dataset = store.load("ring", [*ring, *[(100 + index, 200 + index) for index in range(10)]])
    rows = dataset.evaluate(test_fraction=[0.1, 0.5], giant_component=True).to_frame()
    assert rows[["test_fraction", "test_links"]].to_numpy().tolist() == [[0.1, 4], [0.5, 20]]


def test_given_test_links_are_held_out_whether_stored_or_not(store):
    dataset = store.load("path", [("a", "b"), ("b", "c"), ("c", "d"), ("a", "c")])
    row = dataset.evaluate(test=[("c", "a"), ("b", "d")]).to_frame().iloc[0]
    assert row[["auc", "precision", "mean_distance", "mean_similarity", "trials"]].tolist() == [1, 1, 2, 1, 1]


@pytest.mark.parametrize("stored", [True, False])
def test_given_links_that_are_the_latest_are_a_forecast(store, stored):
    rows = contacts()
    late = rows.query("time >= 800 and target < 'd'")
    whole = store.load("whole", rows, core_match="^c")
    dataset = whole if stored else store.load("past", rows.query("time < 800"), core_match="^c")
    expected = whole.evaluate(["cn", "auto"], cutoff=late["time"].min() if stored else 800).to_frame()
    assert dataset.evaluate(["cn", "auto"], test=late).to_frame()["auc"].tolist() == expected["auc"].tolist()


def test_given_links_from_all_times_hide_only_themselves(store):
    dataset = store.load("net with gaps", contacts(), core_match="^c")
    sweep = dataset.sweep(test=contacts().query("target < 'd'")[::20], split="random", verdict=False)
    assert sweep.summary()["fringe"][0] == dataset.info().fringe


def test_ordering_files_keep_apart_whatever_their_names(net, tmp_path):
    (tmp_path / "other").mkdir()
    files = [tmp_path / "random.cypher", tmp_path / "other" / "random.cypher"]
    for file, direction in zip(files, ("ASC", "DESC"), strict=True):
        file.write_text(f"MATCH (f:Fringe {{dataset: $dataset}}) RETURN f.id ORDER BY f.id {direction}")
    rows = net.sweep(order=files, verdict=False).to_frame()
    assert rows.query("d == 1")["added"].tolist() == ["f0", "f9"]


def test_predictions_are_the_best_unlinked_pairs_with_their_common_neighbours(net):
    rows, prefix = net.predict(15, score="cn").to_frame(), net.prefix()
    matrix = pd.DataFrame(prefix.matrix.toarray(), prefix.nodes, prefix.nodes)
    counts = np.triu((matrix @ matrix * (1 - matrix)).iloc[:30, :30], 1)
    assert rows["score"].tolist() == sorted(counts.ravel(), reverse=True)[:15]
    for row in rows.itertuples():
        assert set(row.via) == set(matrix.index[matrix[row.source] * matrix[row.target] > 0])
        assert row.via_core == sum(id.startswith("c") for id in row.via)
    assert rows["probability"].is_monotonic_decreasing and rows["probability"].between(0, 1).all()


def test_one_members_list_is_its_part_of_the_whole_and_repeats_with_the_seed(net):
    whole, own = net.predict(10_000).to_frame(), net.predict(5, for_="C7")
    expected = whole.query("'c7' in source or 'c7' in target").head(5)
    assert own.to_frame()["probability"].tolist() == expected["probability"].tolist()
    assert set(own.to_frame()["source"]) == {"c7"}
    assert "held-out links" in repr(own) and "chance" in repr(own)


def test_a_graph_too_small_to_learn_from_still_gets_a_list(store):
    prediction = store.load("tiny", [("a", "b"), ("b", "c")]).predict()
    assert prediction.to_frame()[["source", "target", "via"]].to_numpy().tolist() == [["a", "c", ["b"]]]
    assert "too few core links" in str(prediction)


def test_results_show_users_text_as_text_in_a_notebook(store):
    rows = contacts().replace({"target": r"^f"}, {"target": "<b>"}, regex=True)
    dataset = store.load("<i>", rows, core_match="^c")
    for result in (dataset.info(), dataset.sweep(), dataset.evaluate(), dataset.predict(score="cn"), dataset.pnr()):
        assert "&lt;" in result._repr_html_()
        assert "<b>" not in result._repr_html_() and "<i>" not in result._repr_html_()


def test_a_report_on_too_many_links_is_refused_before_the_read(net, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "REPORT_LINKS", limits.Limit(10, "links for a report", ""))
    monkeypatch.setattr("cflp_graph.api.reporting.gather", None)
    with pytest.raises(cflp.LimitError, match="10 links for a report"):
        net.report(tmp_path / "page.html")


def test_too_many_two_paths_are_refused(net, monkeypatch):
    monkeypatch.setattr(limits, "TWO_PATHS", limits.Limit(10, "2-paths", ""))
    for analysis in (net.sweep, net.evaluate, net.predict):
        with pytest.raises(cflp.LimitError, match="2-paths"):
            analysis()
