"""A user's model in every call, and the splits that are handed out for one that is trained elsewhere."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from graphs import contacts
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

import cflp_graph as cflp
from cflp_graph.api import splits as handing_out

TASKS = [
    {},
    {"windows": 2},
    {"split": "random", "trials": 2, "seed": 3},
    {"cutoff": 500, "giant_component": True},
    {"pairs": "fringe", "split": "random", "trials": 2},
    *({"pairs": kind, "horizon": 150, "windows": 2} for kind in ("core", "fringe", "existing", "fading")),
]
METRICS = ["auc", "precision", "average_precision", "hits_at_k"]


@pytest.fixture(scope="module")
def mail(session_store):
    late = pd.DataFrame({"source": ["c1"], "target": ["newcomer"], "time": [990]})
    nodes = pd.DataFrame({"id": ["c1", "c2", "newcomer"], "team": ["a", "b", "a"], "left": [1, 0, 0]})
    yield session_store.load("own", pd.concat([contacts(), late]), core_match="^c", nodes=nodes, all_recorded=True)
    session_store.drop("own")


def degrees(graphs=None):
    class Degrees:
        def fit(self, graph):
            if graphs is not None:
                graphs.append(graph)
            self.degrees = graph.matrix.sum(axis=1)
            return self

        def score(self, pairs):
            return self.degrees[pairs[:, 0]] * self.degrees[pairs[:, 1]]

    return Degrees()


def scored(train, candidates):
    """The same score as `degrees`, from the ids alone."""
    counts = train[["source", "target"]].drop_duplicates().stack().value_counts()
    source, target = (candidates[end].map(counts).fillna(0) for end in ("source", "target"))
    return candidates.assign(elsewhere=source * target)


def as_set(pairs):
    return set(zip(pairs["source"], pairs["target"], strict=True))


@pytest.mark.parametrize("options", TASKS, ids=str)
def test_the_splits_are_those_of_evaluate(mail, options):
    graphs = []
    splits = mail.splits(**options)
    tables = [scored(split.train, split.candidates()) for split in splits]
    rows = mail.evaluate(["pa", degrees(graphs), pd.concat(tables)], **options).to_frame().set_index("score")
    for name in ("Degrees", "elsewhere"):
        assert rows.loc[name, METRICS].tolist() == pytest.approx(rows.loc["pa", METRICS].tolist())

    aucs = []
    for split, graph, table in zip(splits, graphs, tables, strict=True):  # one fit for each
        assert split.train.equals(graph.contacts)
        assert split.nodes["id"].tolist() == graph.nodes.tolist()
        assert "newcomer" not in graph.nodes or split.start is None
        assert as_set(split.test) <= as_set(table)
        hit = pd.MultiIndex.from_frame(table[["source", "target"]]).isin(as_set(split.test))
        aucs.append(roc_auc_score(hit, -table["elsewhere"] if graph.pairs == "fading" else table["elsewhere"]))
    assert np.mean(aucs) == pytest.approx(rows.loc["pa", "auc"])


def test_a_model_goes_wherever_a_name_does(mail):
    def everywhere(score):
        yield mail.sweep(score, steps=3).to_frame().set_index("d").loc[[0], ["accuracy"]]
        yield mail.pnr(score).to_frame().select_dtypes("number")
        yield mail.evaluate(score, pnr=True).to_frame()[METRICS]
        yield mail.predict(5, score=score, pairs="fringe", horizon=150).to_frame()[["score"]]
        yield mail.fit(score).predict(3, for_="c1").to_frame()[["target", "score"]]

    for ours, built_in in zip(everywhere(degrees()), everywhere("pa"), strict=True):
        pd.testing.assert_frame_equal(ours, built_in)


def test_dask_gives_the_same_figures(mail):
    distributed = pytest.importorskip("distributed")
    scores = [degrees(), DecisionTreeClassifier(max_features=3)]
    with distributed.Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        remote = mail.evaluate(scores, windows=2, executor=client).to_frame()
    pd.testing.assert_frame_equal(remote, mail.evaluate(scores, windows=2).to_frame())


def test_a_model_gets_only_the_attributes_that_are_named(mail):
    graphs = []
    mail.fit(degrees(graphs))
    assert all(graph.attributes.columns.empty for graph in graphs)
    mail.evaluate(degrees(graphs), features="team")
    assert graphs[-1].attributes.dropna().to_dict() == {"team": {"c1": "a", "c2": "b"}}


def test_pairs_that_a_table_leaves_out_tie_for_last_place(mail):
    (split,) = mail.splits()
    table = scored(split.train, split.candidates())
    best = table[table["elsewhere"] > table["elsewhere"].median()]
    backwards = best.rename(columns={"source": "target", "target": "source"})
    filled = table.assign(elsewhere=table["elsewhere"].clip(lower=table["elsewhere"].median()))
    rows = mail.evaluate([pd.concat([best, backwards]), filled]).to_frame()
    assert rows.loc[0, METRICS].tolist() == pytest.approx(rows.loc[1, METRICS].tolist())
    assert rows["coverage"].tolist() == [len(as_set(best) & as_set(split.test)) / len(split.test), 1]


def test_a_table_that_does_not_fit_is_refused(mail):
    table = mail.splits()[0].candidates().assign(score=1.0)
    faults = {
        "has the columns split, source and target": table.drop(columns="split"),
        "finite number": table.assign(score=np.nan),
        "no node 'nobody'": table.assign(target="nobody"),
        "two different scores": pd.concat([table, table.assign(score=2)]),
        "no such file": "missing.parquet",
    }
    for message, faulty in faults.items():
        with pytest.raises(cflp.InputError, match=message):
            mail.evaluate(faulty)
    for options in ({"cutoff": 300}, {"split": "random"}, {"pnr": True}, {"d": 5}):
        with pytest.raises(cflp.InputError, match="no scores for this training data"):
            mail.evaluate(table, **options)


def test_the_files_suffice_to_train_a_model_and_have_it_judged(mail, cli):
    options = ["--pairs", "fringe", "--horizon", "150", "--windows", "2", "--features", "team"]
    cli("split", "own", "out", *options)
    tables = []
    for split in pd.read_parquet("out/splits.parquet").itertuples():
        train, test, nodes, candidates = (
            pd.read_parquet(f"out/{split.split}/{name}.parquet") for name in ("train", "test", "nodes", "candidates")
        )
        assert train["time"].max() < split.start < split.end
        assert (len(test), len(candidates)) == (split.test_links, split.candidates)
        assert list(nodes) == ["id", "role", "team"]
        ids = nodes.groupby("role")["id"].apply(list)
        assert as_set(candidates) == {(u, v) for u in ids["core"] for v in ids["fringe"]} - as_set(train)
        tables.append(scored(train, candidates))
    pd.concat(tables).rename(columns={"elsewhere": "score"}).to_parquet("mine.parquet")
    Path("rows.csv").write_text(
        cli("evaluate", "own", *options, "--score", "pa,mine.parquet", "--format", "csv").stdout
    )
    aucs = pd.read_csv("rows.csv").set_index("score")["auc"]
    assert aucs["mine"] == pytest.approx(aucs["pa"])


def test_a_folder_is_written_whole_or_not_at_all_and_never_over_another(mail, cli, monkeypatch, tmp_path):
    Path("taken").mkdir()
    Path("taken/notes.txt").write_text("mine")
    assert "already exists" in cli("split", "own", "taken", status=2).stderr
    with monkeypatch.context() as patch:
        patch.setattr(cflp.Split, "candidates", lambda _: Path("no/such/file").read_text())
        assert "Cannot write" in cli("split", "own", "out", status=2).stderr
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["notes.txt", "taken"]

    Path("empty").mkdir()
    monkeypatch.setattr(handing_out, "MOST_WRITTEN_CANDIDATES", 10)
    assert "are not listed" in cli("split", "own", "empty", "--split", "random", "--trials", "1").stderr
    assert sorted(file.stem for file in Path("empty").rglob("*.parquet")) == ["nodes", "splits", "test", "train"]
