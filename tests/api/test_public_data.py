"""The published datasets, through the real database, against reference values."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cflp_graph.io.recipes import Recipe
from cflp_graph.reproduction.core_fringe import CORE_FRINGE
from cflp_graph.reproduction.pnr import PRECISION, SEAL, SEAL_BASELINES

SCORES = ["cn", "jaccard", "ra", "aa"]


@pytest.fixture(scope="module")
def expected(data):
    return lambda table, name: pd.read_csv(data.parent / "expected" / f"{table}.csv").query("dataset == @name")


@pytest.fixture(scope="module")
def eight(session_store, data):
    for name in CORE_FRINGE:
        folder = data / "core-fringe" / name
        session_store.load(name, folder / f"{name}.txt", core=folder / f"core-{name}.txt", replace=True)
    return {name: session_store[name] for name in CORE_FRINGE}


@pytest.mark.parametrize("name", CORE_FRINGE)
def test_counts_cutoffs_and_curves(eight, expected, name):
    counts, points = expected("datasets", name).iloc[0], expected("sweep", name)
    columns, sweep = ["core", "fringe", "core_core", "core_fringe"], eight[name].sweep(SCORES, verdict=False)
    assert eight[name].info().to_frame().iloc[0][columns].tolist() == counts[columns].tolist()
    summary = sweep.summary().iloc[0]
    assert summary["cutoff"] == pytest.approx(counts["cutoff"], abs=0.01, rel=0)
    assert (
        summary[["test_links", "negatives", "fringe"]].tolist()
        == counts[["test_edges", "negative_pairs", "fringe_in_training"]].tolist()
    )
    rows = {score: frame.set_index("d").loc[points["d"]] for score, frame in sweep.to_frame().groupby("score")}
    for score in SCORES:
        assert rows[score]["accuracy"].tolist() == pytest.approx(points[score].tolist(), abs=1e-8)
    assert rows["cn"]["snr"].tolist() == pytest.approx(points["cn_snr"].tolist(), abs=1e-8)
    assert rows["cn"]["two_paths"].tolist() == points["two_paths"].tolist()


def test_the_recipe_for_enron_joins_its_quarters(eight, store, data):
    joined = store.load("joined", **Recipe.named("email-Enron").options(data))
    network, plain = joined.network(), eight["email-Enron"].network()
    bare = replace(network.over(plain.ids), attributes=plain.attributes)
    assert bare.fingerprint() == plain.fingerprint() and network.counts() == plain.counts()
    first = network.attributes.loc[network.ids.get_loc("1")]
    assert first[["address", "domain", "category"]].tolist() == ["phillip.allen@enron.com", "enron.com", "colleague"]


def test_the_recommendation_holds_cn_and_lifts_jaccard(eight):
    means = (
        pd.concat([each.sweep(["cn", "jaccard"]).summary() for each in eight.values()])
        .groupby("score")
        .mean(numeric_only=True)
    )
    gains = means["accuracy_recommended"] - means["accuracy_all"]
    assert gains["cn"] >= -0.005
    assert gains["jaccard"] >= 0.015


def test_auto_beats_common_neighbours(eight):
    rows = pd.concat([each.evaluate(["auto", "cn"]).to_frame() for each in eight.values()])
    auc, seen = (rows.pivot_table(column, "dataset", "score") for column in ("auc", "auc_seen"))
    assert auc["auto"].mean() >= 0.78
    assert (auc["auto"] >= auc["cn"] - 0.03).all()
    assert seen["auto"].mean() > seen["cn"].mean()


@pytest.mark.parametrize("name", SEAL)
def test_plain_scores_have_their_published_auc(public, name):
    rows = public(f"seal-{name}").evaluate(list(SEAL_BASELINES), test_fraction=0.1).to_frame()
    published = np.array([values[list(SEAL).index(name)] for values in SEAL_BASELINES.values()]) / 100
    assert (abs(rows["auc"] - published) < np.maximum(2 * rows["auc_std"], 0.005)).all()


def test_auto_passes_seal(public):
    rows = public("seal-Celegans").evaluate("auto", test_fraction=0.1, trials=1).to_frame()
    assert 100 * rows["auc"][0] > SEAL["Celegans"]


@pytest.mark.parametrize("score", ["cn", "spm"])
def test_precision_is_as_published(public, score):
    rows = public("celegans-neural").evaluate(score, test_fraction=0.1).to_frame()
    assert rows["precision"][0] == pytest.approx(PRECISION["celegans-neural", score], abs=0.025)


def test_airports_without_a_route_join_no_core_but_place_their_country(public, store, data):
    public("openflights")
    (germany,) = store.derive("openflights", "germany", core_where="country=Germany")
    rows = germany.sweep(order="proximity", by="country", trials=2).to_frame()
    assert germany.info().core == 32
    airports = pd.read_csv(data / "groups" / "airports.dat", header=None)
    north, east = np.radians(airports[6]), np.radians(airports[7])
    vectors = pd.concat([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=1)
    centres = vectors.groupby(airports[3]).sum()
    nearness = centres @ centres.loc["Germany"] / np.linalg.norm(centres, axis=1)
    assert nearness[rows["added"][1:]].is_monotonic_decreasing


def test_departments_are_groups(public):
    rows = public("email-Eu-core").sweep(order="most-users", by="department", trials=2).to_frame()
    assert rows["added"][1:4].tolist() == ["14", "1", "21"]
