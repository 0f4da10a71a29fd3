"""The strongest things that a user could write without the toolkit."""

import numpy as np
from scipy import sparse


class Scipy:
    """One sparse product and a sorted search. Pairs that score 0 are counted, and no triangle is cut out."""

    def __init__(self, split):
        graph = split.train
        self.core, self.test, self.negatives = graph.core, split.test, split.negatives
        self.columns = graph.adjacency.matrix[: graph.core].tocsc()
        links = sparse.triu(self.columns[:, : graph.core]).nonzero()
        self.excluded = tuple(np.concatenate(ends) for ends in zip(links, split.test, strict=True))

    def accuracy(self, score, size):
        prefix = self.columns[:, : self.core + size]
        degrees = np.maximum(np.diff(prefix.indptr), 2.0)
        weights = {"ra": lambda: 1 / degrees, "aa": lambda: 1 / np.log(degrees)}.get(score)
        rows = prefix.tocsr()
        own = np.diff(rows.indptr)
        degrees[: self.core] = np.maximum(own, 2)
        if weights:
            rows.data = weights()[rows.indices]
        scores = rows @ prefix.T
        if score == "jaccard":
            scores.data /= np.repeat(own, np.diff(scores.indptr)) + own[scores.indices] - scores.data
        excluded = scores[self.excluded]
        positives = np.sort(excluded[-len(self.test[0]) :])

        def twice_beaten(values):
            values = np.sort(values)
            low, high = (np.searchsorted(values, positives * factor) for factor in (1 - 1e-12, 1 + 1e-12))
            return np.sum(low + high)

        diagonal, excluded = scores.diagonal(), excluded[excluded > 0]
        diagonal = diagonal[diagonal > 0]
        zeros = self.negatives - (scores.nnz - len(diagonal)) // 2 + len(excluded)
        wins = (twice_beaten(scores.data) - twice_beaten(diagonal)) / 2 - twice_beaten(excluded)
        wins += zeros * (len(positives) + np.count_nonzero(positives))
        return wins / 2 / len(positives) / self.negatives


def networkit_run(split, score, most_pairs=2_000_000):
    """A function that scores and evaluates with NetworKit, and the share of the pairs that it takes."""
    import networkit as nk

    graph, test = nk.Graph(split.train.core), nk.Graph(split.train.core)
    links, rng = split.train.links, np.random.default_rng(0)
    for target, ends in ((graph, (links.source, links.target)), (test, split.test)):
        target.addEdges(tuple(end.astype(np.uint64) for end in ends))
    first, second = split.task.candidates(split.train).sample(most_pairs, rng)
    pairs = list(zip(first.tolist(), second.tolist(), strict=True))
    tools = nk.linkprediction
    index = {
        "cn": tools.CommonNeighborsIndex,
        "jaccard": tools.JaccardIndex,
        "ra": tools.ResourceAllocationIndex,
        "aa": tools.AdamicAdarIndex,
    }[score]

    def work():
        metric = tools.ROCMetric(test)
        return metric.getAreaUnderCurve(metric.getCurve(index(graph).runOn(pairs)))

    return work, len(pairs) / (split.negatives + len(split.test_keys))


MERGE = """
UNWIND $rows AS row
MERGE (a:{} {{dataset: $dataset, id: row.source}})
MERGE (b:{} {{dataset: $dataset, id: row.target}})
MERGE (a)-[link:LINK]->(b)
SET link.time = row.times[0], link.times = row.times
"""


def unwind_and_merge(driver, name, links_file, core_file):
    """The usual recipe, with the repeats folded beforehand in pandas so that each link is merged once."""
    import pandas as pd

    frame = pd.read_csv(links_file, sep=" ", names=["a", "b", "time"], dtype={"a": str, "b": str})
    core = set(core_file.read_text().split())
    by_link = {}
    for a, b, time in zip(*(frame[column].tolist() for column in frame), strict=True):
        if a != b:
            by_link.setdefault((min(a, b), max(a, b)), set()).add(time)
    by_labels = {}
    for (a, b), times in by_link.items():
        labels = tuple("Core" if end in core else "Fringe" for end in (a, b))
        by_labels.setdefault(labels, []).append({"source": a, "target": b, "times": sorted(times)})
    for labels, rows in by_labels.items():
        for start in range(0, len(rows), 10_000):
            driver.execute_query(
                MERGE.format(*labels), rows=rows[start : start + 10_000], dataset=name, database_="neo4j"
            )


def record_for_each_link(driver, name):
    query = """
    CALL { MATCH (a:Core {dataset: $dataset}) RETURN a UNION ALL MATCH (a:Fringe {dataset: $dataset}) RETURN a }
    MATCH (a)-[link:LINK]->(b) RETURN a.id, b.id, link.time
    """
    with driver.session(database="neo4j") as session:
        return session.run(query, dataset=name).values()
