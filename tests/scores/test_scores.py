"""Each score against NetworkX or its definition in dense algebra."""

import re
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from graphs import analysed, fitted, graph_of, random_graph, rng, unlinked_pairs
from scipy import sparse

from cflp_graph import InputError, LimitError, generate
from cflp_graph.analysis.evaluation import mean_distance
from cflp_graph.scores.kernels import formulas
from cflp_graph.scores.perturbation import perturbed
from cflp_graph.scores.registry import find_scores, registered
from cflp_graph.scores.score import Score
from cflp_graph.scores.two_paths import Neighbourhood
from cflp_graph.splits.task import PairKind, Task


@pytest.fixture(params=[(25, 0, 0.06), (14, 9, 0.25), (6, 40, 0.3)], ids=["components", "fringe", "wide fringe"])
def graph(request):
    return random_graph(*request.param, seed=3)


def every_score(graph, name):
    return fitted(name, graph).pairs(*np.triu_indices(graph.core, 1))


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("jaccard", nx.jaccard_coefficient),
        ("ra", nx.resource_allocation_index),
        ("aa", nx.adamic_adar_index),
        ("pa", nx.preferential_attachment),
        ("cn", lambda graph, pairs: [(u, v, len(nx.common_neighbors(graph, u, v))) for u, v in pairs]),
    ],
)
def test_neighbourhood_scores_match_networkx(graph, name, theirs):
    pairs = np.transpose(np.triu_indices(graph.core, 1)).tolist()
    expected = [score for _, _, score in theirs(nx.from_scipy_sparse_array(graph.adjacency.matrix), pairs)]
    assert every_score(graph, name) == pytest.approx(expected)


def test_rooted_pagerank_matches_networkx(graph):
    theirs = nx.from_scipy_sparse_array(graph.adjacency.matrix)
    ranks = [nx.pagerank(theirs, personalization={root: 1}, tol=1e-13, max_iter=999) for root in range(graph.core)]
    expected = [ranks[u][v] + ranks[v][u] for u, v in zip(*np.triu_indices(graph.core, 1), strict=True)]
    assert every_score(graph, "pagerank") == pytest.approx(expected, abs=1e-9)


def test_path_scores_match_their_series(graph):
    matrix, upper = graph.adjacency.matrix.toarray(), np.triu_indices(graph.core, 1)
    scaled = matrix * 0.5 / np.linalg.eigvalsh(matrix)[-1]
    assert every_score(graph, "lp") == pytest.approx((matrix @ matrix + 0.01 * matrix @ matrix @ matrix)[upper])
    assert every_score(graph, "katz") == pytest.approx(
        sum(np.linalg.matrix_power(scaled, n) for n in range(1, 60))[upper]
    )


@pytest.mark.parametrize("name", [name for name, score in registered().items() if PairKind.CORE in score.pairs])
def test_batches_list_each_unlinked_pair_once_with_its_own_score(graph, name):
    scorer = fitted(name, graph)
    listed = [
        entry
        for block in scorer.blocks
        for batch in scorer.batches(*block)
        for entry in zip(*(part.tolist() for part in batch), strict=True)
    ]
    scores = {(u, v): score for u, v, score in listed}
    first, second = unlinked_pairs(graph)
    assert len(scores) == len(listed)
    found = [scores.pop(pair, scorer.unlisted_score) for pair in zip(first.tolist(), second.tolist(), strict=True)]
    assert found == pytest.approx(scorer.pairs(first, second), rel=1e-12)
    assert not scores


def test_spm_is_the_limit_of_a_small_perturbation(graph):
    """Turning ΔA on slightly splits repeated eigenvalues, and the paper's plain formula then applies."""
    upper = sparse.triu(graph.adjacency.matrix, format="coo")
    aside, delta = rng().random(upper.nnz) < 0.3, np.zeros(upper.shape)
    delta[upper.row[aside], upper.col[aside]] = 1
    delta += delta.T
    rest = graph.adjacency.matrix.toarray() - delta
    vectors = np.linalg.eigh(rest + 1e-7 * delta)[1]
    expected = (vectors * np.diag(vectors.T @ (rest + delta) @ vectors)) @ vectors.T
    assert perturbed(graph.adjacency, aside) == pytest.approx(expected[: graph.core, : graph.core], abs=1e-3)


def test_spm_is_the_same_under_any_relabelling(graph):
    order = np.concatenate([rng(1).permutation(graph.core), graph.core + rng(2).permutation(graph.nodes - graph.core)])
    relabelled, numbers = graph.with_nodes(order[: graph.core], order[graph.core :]), np.argsort(order)
    aside = rng().random(len(graph.links)) < 0.2
    moved = np.isin(relabelled.links.keys, graph.links.where(aside).renumbered(numbers).keys)
    expected = perturbed(graph.adjacency, aside)[np.ix_(order[: graph.core], order[: graph.core])]
    assert perturbed(relabelled.adjacency, moved) == pytest.approx(expected, abs=1e-9)


def test_spm_works_in_the_subspace_of_the_core(monkeypatch):
    sizes, eigh = [], np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda matrix: sizes.append(len(matrix)) or eigh(matrix))
    every_score(analysed(generate.heavy_tailed(40, 5000, 150, 9000)), "spm")
    assert 0 < max(sizes) <= 3 * 40


@pytest.mark.parametrize("name", ["spm", "katz", "pagerank"])
def test_dense_scores_refuse_a_large_core(name):
    with pytest.raises(LimitError, match=r"GB.*Use lp, ra or auto"):
        fitted(name, graph_of(100_000, 100_000, [(0, 1)]))


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda _, pairs: [1], "one number a pair"), (lambda _, pairs: pairs[:, 0] * np.nan, "NaN")],
)
def test_a_faulty_function_is_named(graph, function, message):
    with pytest.raises(InputError, match=message):
        fitted(function, graph).pairs(*np.triu_indices(graph.core, 1))


def test_scores_answer_to_their_long_names_and_functions_keep_apart():
    scores = find_scores(["Adamic-Adar", "Sørensen", "JACCARD", lambda *_: 0, lambda *_: 1])
    assert [score.name for score in scores] == ["aa", "sorensen", "jaccard", "lambda", "lambda*"]


def test_mean_distance_matches_networkx(graph):
    first, second = unlinked_pairs(graph)
    lengths = dict(nx.shortest_path_length(nx.from_scipy_sparse_array(graph.adjacency.matrix)))
    expected = np.mean([lengths[u][v] for u, v in zip(first, second, strict=True) if v in lengths[u]])
    assert mean_distance(graph.adjacency, first, second) == pytest.approx(expected)


def test_an_unknown_formula_is_refused_and_never_taken_for_another():
    unknown = max(formulas.CODES) + 1
    with pytest.raises(ValueError, match="No neighbourhood formula"):
        Neighbourhood(unknown)
    assert np.isnan(formulas.neighbourhood_score.py_func(unknown, 1.0, 2.0, 3.0))


@pytest.mark.parametrize("weight", [np.negative, np.zeros_like, lambda degrees: degrees * np.inf])
def test_a_weight_that_the_compiled_loops_would_misread_is_refused(graph, weight):
    with pytest.raises(ValueError, match="finite and above 0"):
        Neighbourhood(weight=weight).fit(graph, Task(), rng())


@pytest.mark.parametrize(
    ("function", "message"), [(lambda matrix: matrix[0], "of shape"), (lambda matrix: matrix * np.nan, "NaN")]
)
def test_a_faulty_matrix_is_named(graph, function, message):
    score = Score.of_matrix(function, name="faulty", title="", formula="", source="")
    with pytest.raises(ValueError, match=f"faulty.*{message}"):
        score.fit(graph, Task(), rng())


def test_the_table_of_scores_gives_their_own_formulas():
    page = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")
    section = page.split("## Scores")[1].split("\n## ")[0].replace("\\|", "|")
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*) \|$", section, re.MULTILINE))
    del rows["auto"]  # it has a section of its own
    assert rows
    for name, row in rows.items():
        score = registered()[name]
        assert row == f"{score.title} | {score.formula} | {score.source}"


def test_a_function_of_the_matrix_alone_is_told_what_to_take(graph):
    with pytest.raises(InputError, match=r"takes \(matrix, pairs\)"):
        fitted(lambda matrix: matrix @ matrix, graph)
