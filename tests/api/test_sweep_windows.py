"""`sweep --windows` on a stored dataset."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import cflp_graph as cflp
from cflp_graph.errors import InputError

NAME = "windowed"


@pytest.fixture(scope="module")
def contacts():
    """A thousand units of time, in which the core gains no link from 700 to 800."""
    network = cflp.generate.heavy_tailed(40, 120, 200, 500, team=10, seed=1)
    source, target, _ = network.links.contacts()
    rows = pd.DataFrame({"source": network.ids[source], "target": network.ids[target]})
    rows["time"] = np.random.default_rng(0).integers(1001, size=len(rows))
    in_core = rows["source"].str.startswith("member") & rows["target"].str.startswith("member")
    return rows[~(in_core & rows["time"].between(700, 800))]


@pytest.fixture(scope="module")
def dataset(session_store, contacts):
    yield session_store.load(NAME, contacts, core_match="^member")
    session_store.drop(NAME)


def test_each_window_is_the_sweep_of_its_own_period(dataset):
    options = {"score": ["cn", "jaccard"], "horizon": 100}
    own = dataset.sweep(cutoff=300, windows=3, **options).to_frame(per_window=True)
    for number, cutoff in enumerate((300, 400, 500), start=1):
        alone = dataset.sweep(cutoff=cutoff, **options).to_frame()
        rows = own[own["window"] == number].reset_index(drop=True)
        assert (rows["start"][0], rows["end"][0]) == (cutoff, cutoff + 100)
        pd.testing.assert_frame_equal(rows.drop(columns=["window", "start", "end"]), alone)


def test_the_pooled_result_has_the_plain_columns_and_the_windows_links(dataset):
    plain = dataset.sweep()
    pooled = dataset.sweep(windows=4)
    assert list(pooled.to_frame()) == list(plain.to_frame())
    assert list(pooled.summary()) == [*plain.summary(), "windows"]
    own = pooled.summary(per_window=True)
    whole = pooled.summary().iloc[0]
    assert whole["test_links"] == own["test_links"].sum()
    assert whole["accuracy_all"] == pytest.approx(np.average(own["accuracy_all"], weights=own["test_links"]))
    assert len(pooled.influence(2)) == 4
    with pytest.raises(InputError, match="has no windows"):
        plain.to_frame(per_window=True)

    figure = cflp.combine([pooled, plain]).plot()
    faint = [[line for line in axes.lines if line.get_alpha() and len(line.get_xdata()) > 1] for axes in figure.axes]
    assert list(map(len, faint)) == [4, 0]


def test_a_window_with_no_test_link_is_left_out_with_a_word(dataset, cli):
    command = ("sweep", NAME, "--horizon", 100, "--cutoff", 600, "--windows", 3)
    done = cli(*command, "--summary", "--per-window", "--format", "csv")
    assert "Left out the window from 700" in done.stderr
    assert pd.read_csv(io.StringIO(done.stdout))["window"].tolist() == [1, 3]
    assert "in 2 windows" in cli(*command).stdout
    with pytest.raises(InputError, match="nothing to rank"):
        dataset.sweep(horizon=50, cutoff=700, windows=2)
    only = dataset.sweep(horizon=100, cutoff=700, windows=2)
    assert only.summary(per_window=True)["window"].tolist() == [2]


def test_per_window_is_refused_where_it_would_do_nothing(dataset, cli):
    assert "--windows" in cli("sweep", NAME, "--per-window", "--format", "csv", status=2).stderr
    assert "--format csv" in cli("sweep", NAME, "--per-window", "--windows", 2, status=2).stderr


class Copying(ThreadPoolExecutor):
    """Sends each job through pickle, as a cluster does."""

    def submit(self, *job):
        return super().submit(*pickle.loads(pickle.dumps(job)))


def test_random_orders_agree_on_an_executor_and_are_saved(dataset, session_store):
    options = {"order": ["most-connected", "random"], "windows": 3, "trials": 2}
    here = dataset.sweep(save=True, **options).summary()
    with Copying(2) as executor:
        pd.testing.assert_frame_equal(dataset.sweep(executor=executor, **options).summary(), here)
    saved = session_store.runs(NAME)
    assert saved["windows"].tolist() == [3, 3]
    assert saved["all_vs_none"].tolist() == here["all_vs_none"].tolist()
