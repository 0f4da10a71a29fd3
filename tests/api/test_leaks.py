"""Nothing from the test period or the probe set may reach an ordering, a score, a calibration or a choice of d."""

import numpy as np
import pandas as pd
import pytest
from graphs import contacts

from cflp_graph import InputError
from cflp_graph.analysis import evaluation
from cflp_graph.analysis.ranking import Ranking
from cflp_graph.scores.registry import registered
from cflp_graph.splits.task import PairKind
from cflp_graph.store.orderings import built_in

CUTOFF = 700
ORDERINGS = [(name, None) for name, ordering in built_in().items() if ordering.orders_nodes]
ORDERINGS += [(name, "region") for name, ordering in built_in().items() if ordering.group_query]


def node_table():
    """It has no dates, so both futures share it. Some of its nodes appear in only one of them."""
    ids = [f"c{index}" for index in range(40)] + [f"f{index}" for index in range(60)] + ["c0b", "c99", "f-new"]
    generator = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": ids,
            "region": generator.choice(list("ABCDEFGHIJKL"), len(ids)),
            "latitude": generator.uniform(-60, 60, len(ids)),
            "longitude": generator.uniform(-180, 180, len(ids)),
        }
    )


@pytest.fixture(scope="module")
def futures(session_store):
    """Two datasets with one past. The second future has other links, later contacts, and nodes of its own."""
    past = contacts(0, rows=1500).query("time < @CUTOFF")
    newcomers = pd.DataFrame({"source": ["c1", "c0b", "c2"], "target": ["c0b", "f-new", "c99"], "time": 900})
    again = past.head(200).assign(time=950)
    first = pd.concat([past, contacts(1, core=34).query("time >= @CUTOFF")])
    second = pd.concat([past, contacts(2, core=40).query("time >= @CUTOFF"), newcomers, again])
    datasets = [
        session_store.load(f"future {index}", rows, nodes=node_table(), core_match="^c")
        for index, rows in enumerate([first, second])
    ]
    yield datasets
    for dataset in datasets:
        session_store.drop(dataset.name)


@pytest.mark.parametrize(("order", "by"), ORDERINGS)
def test_the_future_changes_no_ordering_and_no_recommendation(futures, order, by):
    sweeps = [each.sweep(["cn", "jaccard", "hdi", "katz"], order, by=by, cutoff=CUTOFF, trials=1) for each in futures]
    one, other = (sweep.summary() for sweep in sweeps)
    assert one["accuracy_all"][0] != other["accuracy_all"][0]
    assert one["recommended_d"].tolist() == other["recommended_d"].tolist()
    assert sweeps[0].to_frame()[["added", "two_paths"]].equals(sweeps[1].to_frame()[["added", "two_paths"]])


def watch(monkeypatch):
    """Collects, for each ranking that is measured, its scores on the pairs of seen nodes."""
    found, measure = [], Ranking.of

    def watching(scorer, split, **options):
        first, second = np.flatnonzero(split.train.seen)[np.array(np.triu_indices(split.train.seen.sum(), 1))]
        found.append(scorer.pairs(first, second))
        return measure(scorer, split, **options)

    monkeypatch.setattr(Ranking, "of", watching)
    return found


def watch_candidates(monkeypatch):
    """Collects, for each ranking that is measured, its score of every candidate whose ends are seen, by their ids."""
    found, measure = [], Ranking.of

    def watching(scorer, split, **options):
        first, second = scorer.candidates.sample(10**6, np.random.default_rng(0))
        seen = scorer.snapshot.linked[first] & scorer.snapshot.linked[second]
        ends = [scorer.snapshot.ids[end[seen]] for end in (first, second)]
        found.append(pd.Series(scorer.pairs(first[seen], second[seen]), ends).sort_index())
        return measure(scorer, split, **options)

    monkeypatch.setattr(Ranking, "of", watching)
    return found


def assert_one_forecast(futures, monkeypatch, score, **options):
    found = watch_candidates(monkeypatch)
    for each in futures:
        each.evaluate(score, cutoff=CUTOFF, trials=1, **options)
    one, other = found
    pd.testing.assert_series_equal(one, other, rtol=1e-12)
    assert one.nunique() > 1


@pytest.mark.parametrize(
    ("score", "pairs"), [(name, kind) for name, score in registered().items() for kind in sorted(score.pairs)]
)
def test_the_future_reaches_no_forecast_of_any_kind(futures, monkeypatch, score, pairs):
    assert_one_forecast(futures, monkeypatch, score, pairs=pairs, horizon=200)


@pytest.mark.parametrize("pairs", PairKind)
def test_the_future_reaches_no_feature_prefix_or_shorter_horizon(futures, monkeypatch, pairs):
    assert_one_forecast(futures, monkeypatch, "auto", pairs=pairs, horizon=120, features="region,latitude", d=30)


@pytest.mark.parametrize("pairs", ["core", "fringe", "existing", "fading"])
def test_the_future_reaches_no_volume_and_no_group(futures, pairs):
    models = [each.fit(pairs=pairs, horizon=120, as_of=CUTOFF) for each in futures]
    for group in (None, "region"):
        one, other = (model.predict(50, group=group) for model in models)
        pd.testing.assert_frame_equal(one.rows, other.rows)
        assert one.rows["expected" if "expected" in one.rows else "probability"].nunique() > 1
    pd.testing.assert_frame_equal(one.past, other.past)


@pytest.mark.parametrize("score", [name for name, score in registered().items() if PairKind.CORE in score.pairs])
def test_the_future_reaches_no_score(futures, monkeypatch, score):
    found = watch(monkeypatch)
    for each in futures:
        each.evaluate(score, cutoff=CUTOFF, trials=1)
    one, other = found
    np.testing.assert_allclose(one, other, rtol=1e-12)  # members not yet seen pad the matrix, which changes rounding
    assert len(np.unique(one)) > 1


def test_the_future_reaches_neither_the_learner_nor_pnr(futures, monkeypatch):
    found = watch(monkeypatch)
    for each in futures:
        each.evaluate(["auto", "jaccard"], cutoff=CUTOFF, pnr=True, d="auto")
    half = len(found) // 2
    assert half >= 2
    assert all(np.array_equal(one, other) for one, other in zip(found[:half], found[half:], strict=True))


def test_the_probe_set_reaches_neither_the_learner_nor_the_calibration(store, monkeypatch):
    training, found, calibrations = contacts()[["source", "target"]], watch(monkeypatch), []
    calibrate = evaluation.calibrate
    monkeypatch.setattr(
        evaluation, "calibrate", lambda *arguments: calibrations.append(calibrate(*arguments)) or calibrations[-1]
    )
    for gap in (11, 14):
        probe = pd.DataFrame([(f"c{index}", f"c{index + gap}") for index in range(15)], columns=["source", "target"])
        dataset = store.load(f"probe {gap}", pd.concat([training, probe]), core_match="^c")
        dataset.evaluate("auto", test=probe)
        dataset.evaluate("jaccard", test=probe, pnr=True)
    assert np.array_equal(found[0], found[len(found) // 2])
    one, other = calibrations
    assert all(np.array_equal(value, getattr(other, name)) for name, value in vars(one).items())


def test_attributes_are_never_features(store, monkeypatch):
    found, rows = watch(monkeypatch), contacts()
    nodes = pd.DataFrame({"id": rows["source"].unique()}).assign(rank=lambda frame: frame.index)
    for name, table in (("bare", None), ("described", nodes)):
        store.load(name, rows, core_match="^c", nodes=table).evaluate("auto")
    assert np.array_equal(*found)


def test_the_most_active_core_is_chosen_before_the_cutoff_that_it_keeps(store):
    late = pd.DataFrame({"source": "latecomer", "target": [f"f{index}" for index in range(50)], "time": 999})
    dataset = store.load("top", pd.concat([contacts(), late]), core_top=25)
    network, summary = dataset.network(), dataset.sweep().summary()
    assert "latecomer" not in dataset.prefix(0).nodes
    assert summary["cutoff"][0] == network.cutoff < 999
    with pytest.raises(InputError, match="would leak"):
        dataset.sweep(cutoff=300)
