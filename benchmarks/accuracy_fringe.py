"""How well auto finds new links between members and outsiders."""

from dataclasses import replace

import numpy as np
from harness import header, row, run
from scipy import sparse
from scipy.stats import gmean

from cflp_graph.analysis.ranking import Ranking
from cflp_graph.data.clock import DAY
from cflp_graph.scores.registry import find_score
from cflp_graph.scores.scorer import Scorer
from cflp_graph.splits.splitters import RandomSplit, WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window

TASK = Task(pairs=PairKind.FRINGE)
DAYS = {
    "email-Enron": 90,
    "call-Reality": 30,
    "text-Reality": 30,
    "email-Eu-temporal": 60,
    "email-W3C": 90,
    "mathoverflow": 90,
}
PROTOTYPE = {"email-Enron": 0.117, "call-Reality": 0.044, "text-Reality": 0.045, "email-Eu-temporal": 0.147}
TEST_FRACTION = 0.2
ALS = [
    {"factors": factors, "regularization": regularization, "alpha": alpha}
    for factors in (16, 64)
    for regularization, alpha in ((1, 2), (10, 10), (100, 10), (100, 50))
]
BM25 = [
    {"K": neighbours, "K1": k1, "B": b} for neighbours in (50, 500) for k1, b in ((1.2, 0.75), (100, 0.5), (1.2, 0.2))
]


def _snapshot(bench, name):
    if name != "email-Eu-temporal":
        return bench.snapshot(name)
    whole = bench.snapshot(name, core_top=10**6)
    early = whole.before(np.quantile(whole.links.times, 0.4)).links
    contacts = np.bincount(np.concatenate(early.contacts()[:2]), minlength=whole.nodes)
    by_activity = np.argsort(-contacts, kind="stable")
    core, fringe = np.sort(by_activity[:300]), np.sort(by_activity[300:])
    snapshot = whole.with_nodes(core, fringe)
    return snapshot.with_links(snapshot.links.where(snapshot.links.source < snapshot.core))


def _window(snapshot, name, earlier=0):
    """The window from the 80th percentile of the contacts' times, or one so many horizons before it."""
    length = DAYS[name] * DAY
    start = float(np.quantile(snapshot.links.times, 0.8)) - earlier * length
    (split,) = WindowSplit(Window(start, start + length)).split(snapshot, TASK)
    return split


def _fitted(score, split):
    return find_score(score).scorer(split.train, split.task, np.random.default_rng(0))


def fringe(bench):
    """--pairs fringe: auto beside the prototype, and the best of cn, ra and pa"""
    header("dataset", "days", "L", "precision at L", "prototype", "best plain", "AP", "best plain", "AUC", "coverage")
    precisions, gains = [], []
    for name, prototype in PROTOTYPE.items():
        split = _window(_snapshot(bench, name), name)
        scorer = _fitted("auto", split)
        auto = Ranking.of(scorer, split)
        plain = [Ranking.of(_fitted(score, split), split) for score in ("cn", "ra", "pa")]
        best = max(each.average_precision for each in plain)
        precisions.append(auto.precision)
        gains.append(auto.average_precision / best)
        figures = [auto.precision, prototype, max(each.precision for each in plain), auto.average_precision, best]
        figures += [auto.auc, scorer.coverage(*split.test)]
        row(name, DAYS[name], len(split.test_keys), *(f"{figure:.4f}" for figure in figures))
    print(f"\nMean precision {np.mean(precisions):.4f}, and the prototype's {np.mean(list(PROTOTYPE.values())):.4f}.")
    print(f"Average precision is {gmean(gains):.2f} times the best plain score's, as a geometric mean.")


def splits(bench):
    """Each dataset's name, with each of its three windows."""
    for name in (*PROTOTYPE, "email-W3C"):
        snapshot = _snapshot(bench, name)
        for earlier in (2, 1, 0):
            yield name, _window(snapshot, name, earlier)


class _Recommended(Scorer):
    """From a matrix of members by outsiders."""

    def __init__(self, split, scores):
        super().__init__(split.train, split.task)
        self._scores = scores

    def pairs(self, first, second):
        return self._scores[first, second - self.snapshot.core].astype(float)


def _rivals(split):
    """Each of implicit's models in each setting: on links, on log counts of contacts, and on recent ones."""
    from implicit.als import AlternatingLeastSquares
    from implicit.nearest_neighbours import BM25Recommender

    train = split.train
    links = train.links
    weights = [np.ones(len(links))]
    if (window := split.task.window) is not None:
        decayed = np.add.reduceat(np.exp((links.times - window.start) / window.length), links.offsets[:-1])
        weights += [np.log1p(links.sizes), np.log1p(decayed)]
    for weight in weights:
        cells = (links.source, links.target - train.core)
        matrix = sparse.csr_matrix((weight, cells), shape=(train.core, train.nodes - train.core))
        for setting in ALS:
            model = AlternatingLeastSquares(**setting, random_state=0)
            model.fit(matrix, show_progress=False)
            yield "ALS", model.user_factors @ model.item_factors.T
        for setting in BM25:
            model = BM25Recommender(**setting)
            model.fit(matrix, show_progress=False)
            yield "BM25", (matrix @ model.similarity).toarray()


def two_mode(bench, names=("email-Enron", "call-Reality", "email-Eu-temporal", "mathoverflow")):
    """only the links between members and outsiders: auto, and implicit's models at their best on the test links"""
    header("dataset", "split", "precision at L", "ALS", "BM25", "AP", "ALS", "BM25", "AUC", "ALS", "BM25")
    for name in names:
        snapshot = _snapshot(bench, name)
        timed = snapshot.without(snapshot.core_keys)
        untimed = timed.with_links(timed.links.of_keys(timed.links.keys))
        (random,) = RandomSplit(TEST_FRACTION).split(untimed, replace(TASK, growth=TEST_FRACTION / (1 - TEST_FRACTION)))
        for label, split in ((f"{DAYS[name]} days", _window(timed, name)), ("random", random)):
            rankings = {"auto": [Ranking.of(_fitted("auto", split), split)], "ALS": [], "BM25": []}
            for rival, scores in _rivals(split):
                rankings[rival].append(Ranking.of(_Recommended(split, scores), split))
            best = [
                max(getattr(ranking, metric) for ranking in each)
                for metric in ("precision", "average_precision", "auc")
                for each in rankings.values()
            ]
            row(name, label, *(f"{figure:.4f}" for figure in best))


PARTS = [fringe, two_mode]

if __name__ == "__main__":
    run(__doc__, PARTS)
