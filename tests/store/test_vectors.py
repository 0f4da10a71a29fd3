"""Attributes that are lists of numbers: the ways in and out, and the commands that must not read them."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from graphs import rng
from scipy import sparse

import cflp_graph as cflp
from cflp_graph.store import reading

NODES = 30
IDS = [str(node) for node in range(NODES)]
LINKS = pd.DataFrame(
    {"source": rng(1).integers(20, size=400), "target": rng(2).integers(NODES, size=400), "time": range(400)}
).query("source != target")


def matrix(dimensions=20):
    return rng().normal(size=(NODES, dimensions))


def table(vectors):
    return pd.DataFrame({"id": IDS[: len(vectors)], "words": list(vectors)})


def load(store, nodes, **options):
    return store.load("net", LINKS, core=IDS[:20], nodes=nodes, replace=True, **options)


def stored(dataset):
    network = dataset.network()
    return {network.ids[node]: list(vector) for node, vector in network.attributes["words"].dropna().items()}


def by_id(vectors):
    return dict(zip(IDS, map(list, vectors), strict=False))


SAVERS = {
    "words.npy": np.save,
    "words.npz": lambda path, vectors: sparse.save_npz(path, sparse.csr_array(vectors)),
    "named.npz": lambda path, vectors: np.savez(path, id=IDS[::-1], words=vectors[::-1]),
    "nodes.parquet": lambda path, vectors: table(vectors).to_parquet(path),
    "nodes.csv": lambda path, vectors: table(vectors.tolist()).to_csv(path, index=False),
}


@pytest.mark.parametrize("file", SAVERS)
def test_vectors_load_from_a_file_beside_the_links(store, tmp_path, file):
    SAVERS[file](tmp_path / file, matrix())
    assert stored(load(store, tmp_path / file)) == by_id(matrix())


def test_rows_without_ids_count_from_0_or_1_and_must_cover_every_node(store, tmp_path):
    np.save(tmp_path / "words.npy", matrix())
    assert stored(store.load("net", LINKS + 1, nodes=tmp_path / "words.npy"))["1"] == list(matrix()[0])
    with pytest.raises(cflp.InputError, match=r"30 rows, and the node '3.' is not the number of one"):
        store.load("other", LINKS + 2, nodes=tmp_path / "words.npy")


@pytest.mark.parametrize("ending", ["csv", "parquet", "graphml"])
def test_an_export_loads_back_with_its_vectors(store, tmp_path, ending):
    nodes = table(matrix()[:-1]).assign(place=matrix(2)[:-1].tolist(), counts=[[7] * 20] * (NODES - 1), age="[18, 25]")
    dataset = load(store, nodes)
    links, *beside = dataset.export(tmp_path / f"net.{ending}")
    back = store.load("back", links, nodes=next(iter(beside), None))
    assert stored(back) == by_id(matrix()[:-1])
    assert back.network().attributes.map(repr).equals(dataset.network().attributes.map(repr))


@pytest.mark.parametrize("dimensions", [3, 20])
@pytest.mark.parametrize(
    ("last", "fault"),
    [(lambda row: row[:2], "has length 2"), (lambda row: [*row[1:], None], "NaN"), (lambda row: row * np.inf, "NaN")],
)
def test_a_faulty_vector_is_refused_by_its_node(store, dimensions, last, fault):
    *rows, row = matrix(dimensions)
    with pytest.raises(cflp.InputError, match=f"'words' of node '29' .*{fault}"):
        load(store, table([*rows, last(row)]))


def test_lists_of_whole_numbers_may_differ_in_length_until_they_are_features(store):
    dataset = load(store, table([[1, 2], [3, 4], [5]]))
    with pytest.raises(cflp.InputError, match="'words' of node '2' has length 1"):
        dataset.predict(features="words")


def test_appends_and_copies_keep_vectors_and_the_fingerprint_follows_them(store):
    dataset = load(store, table(matrix()))
    store.load("net", pd.DataFrame({"source": ["0"], "target": ["new"], "time": [400]}), append=True)
    assert stored(dataset) == stored(store.derive("net", "copy", core=IDS[:20])[0]) == by_id(matrix())
    dataset.predict(score="cn", write=True)
    assert store.runs("net")["current"].all()
    store.load("net", nodes=table(-matrix()[:1]), append=True)
    assert stored(dataset) == by_id([-matrix()[0], *matrix()[1:]])
    assert not store.runs("net")["current"].any()
    with pytest.raises(cflp.InputError, match="node '0' has length 21"):
        store.load("net", nodes=table(matrix(21)[:1]), append=True)


def test_a_node_takes_the_vector_of_an_alias_that_it_absorbs(store):
    dataset = load(store, table(matrix()[:-1]))
    more = pd.DataFrame({"source": ["0"], "target": ["1"], "time": [400]})
    store.load("net", more, aliases={"28": "29"}, append=True)
    assert stored(dataset)["29"] == list(matrix()[28])


def test_only_a_command_that_names_a_vector_reads_it(store, monkeypatch):
    dataset = load(store, table(matrix()).assign(category="colleague"))
    monkeypatch.setattr(reading, "packed", lambda _: pytest.fail("A vector was read."))
    dataset.predict(show="category", features="category", write=True)
    dataset.fit(score="cn")
    dataset.health()
    store.load("net", pd.DataFrame({"source": ["0"], "target": ["new"], "time": [400]}), append=True)
    dataset.check()
    with pytest.raises(pytest.fail.Exception):
        dataset.predict(features="Words")


@pytest.mark.parametrize("dimensions", [3, 20])
def test_a_vector_neither_chooses_nor_groups_nodes(store, dimensions):
    dataset = load(store, table(matrix(dimensions)))
    for options in ({"only": "words=1"}, {"group": "words", "pairs": "existing"}, {"by": "words", "d": 1}):
        with pytest.raises(cflp.InputError, match="'words' is a vector"):
            dataset.predict(**options)
    if dimensions == 3:
        assert len(dataset.predict(score="cn", show="words").to_frame()["source_words"][0]) == 3
    else:
        with pytest.raises(cflp.InputError, match="too long to show"):
            dataset.predict(score="cn", show="words")


@pytest.mark.parametrize("pairs", ["core", "fringe", "existing", "fading"])
def test_a_model_with_vectors_pickles_for_every_kind_of_pairs(store, pairs):
    model = load(store, table(matrix()[:-1])).fit(pairs=pairs, features="words")
    assert pickle.loads(pickle.dumps(model)).predict().to_frame().equals(model.predict().to_frame())


def test_a_split_hands_out_copies_of_the_vectors(store, tmp_path):
    dataset = load(store, table(matrix()))
    dataset.splits(features="words")[0].graph.attributes["words"]["0"][:] = 0
    assert list(dataset.splits(features="words")[0].graph.attributes["words"]["0"]) == list(matrix()[0])


def test_a_property_of_the_users_own_nodes_is_a_vector(store):
    write = partial(store.query, write=True)
    rows = [{"name": id, "words": vector} for id, vector in by_id(matrix().tolist()).items()]
    write("UNWIND $rows AS row CREATE (n:Paper) SET n = row", {"rows": rows})
    try:
        write(
            "MATCH (a:Paper), (b:Paper) WHERE a.name < b.name AND a.words[0] * b.words[0] > 0 CREATE (a)-[:CITES]->(b)"
        )
        dataset = store.load("net", cypher="MATCH (a:Paper)-[r:CITES]->(b) RETURN a, r, b", key="name")
        assert stored(dataset) == by_id(matrix())
    finally:
        write("MATCH (n:Paper) DETACH DELETE n")
