"""The precision-to-noise ratio: how much likelier a score is among links than among non-links."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from math import ceil

import numpy as np
from scipy.special import stdtrit

from .. import workers
from ..data.arrays import Array, Floats, Ints, distinct, key_pairs
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..scores.bins import ScoreBins
from ..scores.histogram import score_histogram
from ..scores.score import Score
from ..scores.scorer import Batch, Derived, Scorer
from ..splits.split import Split
from ..splits.splitters import validation_folds
from ..splits.task import PairKind, Task
from ..workers import cached_property
from .ranking import hits_in_top, shares_in_top

BINS = 20
PUBLISHED_BINS = 100
FOLDS = 20
"""A validation fold holds out one part in this many. Small folds keep
the scores close to those on the whole graph, where the bins will be used."""
LIST_SHARE = 0.1
"""The length of a list of predictions, as a share of the links."""
HELD_OUT_LINKS = 10_000
"""Validation folds are added until they have held out about this many links."""
FEWEST_FOLDS = 3
MOST_FOLDS = 40
MOST_COSTLY_FOLDS = 5
PRIOR_LINKS = 3
CONFIDENCE = 0.975
# Each fold is counted once on this fine grid, and bins are unions of its cells. The edges lie just
# below round values, so that a score such as 1/2 never straddles one.
_STEPS = 2.0 ** (np.arange(-60 * 128, 60 * 128) / 128) * (1 - 1e-9)
_GRID = ScoreBins(np.concatenate([-_STEPS[::-1] * (1 + 2e-9), _STEPS]))


class NoValidationFolds(InputError):
    """The history holds no hit to estimate from."""


@dataclass(frozen=True)
class Calibration:
    """Links and non-links by bin of their score, and the ranking that follows."""

    edges: Floats
    """Between the bins."""
    bounds: tuple[float, float]
    links: Array
    non_links: Array
    length: float
    """The length of a list of predictions, on the scale of the counts."""
    worth: Floats
    """What the bins are ranked by."""
    reranks: bool
    """Whether that order replaces the score's own."""
    published: bool = False
    lengthening: float = 1.0
    """The list's length over the number of held-out links."""
    horizon: float = np.nan
    """The held-out links as a share of those that stayed."""

    @property
    def ratio(self) -> Floats:
        return pnr_of(self.links, self.non_links)

    @property
    def selected(self) -> Floats:
        """The share of each bin that the list takes."""
        rising = np.argsort(self.worth, kind="stable")
        return shares_in_top(self._candidates[rising], self.length)[np.argsort(rising)]

    @property
    def expected_precision(self) -> float:
        if self.published:
            by_bin = np.minimum(self.links / self.links.sum(), self.non_links / self.length)
            return float(np.sum(self.selected * by_bin))
        hits = self.selected * self._candidates * rescaled(self.worth, self.lengthening)
        return float(np.sum(hits) / self.length)

    @property
    def _candidates(self) -> Array:
        return self.non_links if self.published else self.links + self.non_links

    def probabilities(self, scores: Floats, task: Task, reranked: bool) -> Floats:
        """The chance of a hit at these scores."""
        rates = self.worth if reranked else rising_rates(self.links, self.non_links)
        probabilities: Floats = rates[ScoreBins(self.edges).of(scores)]
        if task.window is not None:  # the folds were windows of the same length
            return probabilities
        return rescaled(probabilities, task.growth / self.horizon)

    def rerank(self, scorer: Scorer) -> Scorer:
        return Reranked(scorer, self) if self.reranks else scorer


def rescaled(probabilities: Floats, factor: float) -> Floats:
    """With their odds multiplied."""
    scaled: Floats = probabilities * factor / (1 + probabilities * (factor - 1))
    return scaled


def pnr_of(links: Array, non_links: Array) -> Floats:
    """Each bin's share of the links over its share of the non-links, or 0 where it has no non-link."""
    link_shares = links / max(links.sum(), 1)
    non_link_shares = non_links / max(non_links.sum(), 1)
    return np.divide(link_shares, non_link_shares, out=np.zeros(len(links)), where=non_link_shares > 0)


class Reranked(Derived):
    """Ranks by the worth of a score's bin and then, except in the published recipe, by the score."""

    def __init__(self, plain: Scorer, calibration: Calibration) -> None:
        super().__init__(plain)
        self._calibration = calibration
        order = np.argsort(np.argsort(calibration.worth, kind="stable"))
        # Within a bin the score adds an arctangent, which spans π, so levels 4 apart never overlap.
        self._levels = calibration.worth if calibration.published else 4.0 * order
        self._scales = np.maximum(np.abs(np.append(calibration.edges, calibration.bounds[1])), 1e-30)
        self.unlisted_score = float(self._adjusted(np.array([plain.unlisted_score]))[0])

    def _adjusted(self, scores: Floats) -> Floats:
        bins = ScoreBins(self._calibration.edges).of(scores)
        within = 0 if self._calibration.published else np.arctan(scores / self._scales[bins])
        return self._levels[bins] + within

    def pairs(self, first: Array, second: Array) -> Floats:
        return self._adjusted(self.plain.pairs(first, second))

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        return self.plain.blocks

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        for first, second, scores in self.plain.batches(start, stop):
            yield first, second, self._adjusted(scores)


def _checked(bins: int, graph: Snapshot, task: Task) -> int:
    if not 2 <= bins <= 10_000:
        raise InputError(f"--bins must be from 2 to 10,000, not {bins}.")
    if len(task.known_keys(graph)) < 2:
        raise InputError("There are too few links to estimate their scores' distribution.")
    return bins


def calibrate_as_published(scorer: Scorer, bins: int | None = None) -> Calibration:
    """The paper's recipe: equal bins, and the training links' own scores, which their presence can inflate."""
    graph = scorer.snapshot
    if scorer.task.pairs is not PairKind.CORE:
        raise InputError("The published PNR is for --pairs core only. Give --pnr instead.")
    bins = _checked(PUBLISHED_BINS if bins is None else bins, graph, scorer.task)
    link_scores = scorer.pairs(*key_pairs(graph.core_keys))
    low, high = _score_range(scorer, link_scores)
    inner_edges = np.linspace(low, high, bins + 1)[1:-1]
    score_bins = ScoreBins(distinct(inner_edges - 1e-9 * (high - low)))
    links = score_bins.count(link_scores)
    non_links = score_histogram(scorer, score_bins, graph.seen).every
    return Calibration(
        edges=score_bins.edges,
        bounds=(low, high),
        links=links,
        non_links=non_links,
        length=len(link_scores) * LIST_SHARE,
        worth=pnr_of(links, non_links),
        reranks=True,
        published=True,
    )


def _score_range(scorer: Scorer, link_scores: Floats) -> tuple[float, float]:
    """The lowest and the highest score among the links and all the candidates."""
    blocks = workers.each(_ranges_of_batches, scorer, scorer.blocks, "Scoring pairs", threads=scorer.threads)
    ranges = [(link_scores.min(), link_scores.max(), 0), *chain.from_iterable(blocks)]
    if sum(count for _, _, count in ranges) < scorer.candidates.count:
        ranges.append((scorer.unlisted_score, scorer.unlisted_score, 0))
    return min(low for low, _, _ in ranges), max(high for _, high, _ in ranges)


def _ranges_of_batches(scorer: Scorer, block: tuple[int, int]) -> list[tuple[float, float, int]]:
    """Each one's lowest and highest score, and its number of pairs."""
    return [(scores.min(), scores.max(), len(scores)) for _, _, scores in scorer.batches(*block) if len(scores)]


def calibrate(
    graph: Snapshot, task: Task, score: Score, rng: np.random.Generator, bins: int | None = None
) -> Calibration:
    """Estimate from links held out of `graph`, and leave the plain order only if that clearly gains there."""
    bins = _checked(BINS if bins is None else bins, graph, task)
    folds = _folds(graph, task, score, rng)
    if not folds:
        raise NoValidationFolds(
            "No earlier window of this length holds a hit to learn from. Choose a longer --horizon."
        )
    histograms, training_links = _count_folds(folds, score, rng)
    used_cells = np.flatnonzero(histograms.sum(axis=(0, 1)))
    histograms = histograms[:, :, used_cells]
    total = histograms.sum(axis=0)

    # A fold in time has a list as long as its links. A random one has the usual share of all the links.
    lengthening = 1.0 if folds[0].start is not None else FOLDS * LIST_SHARE
    reranks = _reranking_helps(folds, histograms, bins, lengthening)

    starts = _bin_starts(total, bins)
    links, non_links = np.add.reduceat(total, starts, axis=1)
    cell_edges = np.concatenate([_GRID.edges[:1], _GRID.edges, _GRID.edges[-1:]])
    return Calibration(
        edges=cell_edges[used_cells[starts[1:]]],
        bounds=(float(cell_edges[used_cells[0]]), float(cell_edges[used_cells[-1] + 1])),
        links=links,
        non_links=non_links,
        length=links.sum() * lengthening,
        worth=_shrunk_rates(links, non_links) if reranks else rising_rates(links, non_links),
        reranks=reranks,
        lengthening=lengthening,
        horizon=links.sum() / max(training_links, 1),
    )


def _folds(graph: Snapshot, task: Task, score: Score, rng: np.random.Generator) -> list[Split]:
    """Validation folds among the seen members."""
    wanted = ceil(HELD_OUT_LINKS * FOLDS / len(task.known_keys(graph)))
    most = MOST_COSTLY_FOLDS if score.seeded else MOST_FOLDS
    count = int(np.clip(wanted, FEWEST_FOLDS, most))
    return validation_folds(graph.with_core(np.flatnonzero(graph.seen)), task, count, rng, FOLDS)


def _count_folds(folds: list[Split], score: Score, rng: np.random.Generator) -> tuple[Ints, int]:
    """Every fold's histograms, and the sum of their numbers of training core links."""
    seeds = rng.integers(2**32, size=len(folds)).tolist()
    jobs = list(enumerate(seeds))
    threads = score.neighbourhood is not None and workers.fills_cores(len(jobs))
    counted = list(workers.each(_count_fold, (folds, score), jobs, "Calibrating", threads=threads))
    histograms, training_links = zip(*counted, strict=True)
    return np.array(histograms), sum(training_links)


def _count_fold(shared: tuple[list[Split], Score], job: tuple[int, int]) -> tuple[Ints, int]:
    """Histograms on the grid of the held-out links and of the other pairs, and the number of training core links."""
    folds, score = shared
    number, seed = job
    split = folds[number].unbuilt()
    scorer = score.scorer(split.train, split.task, np.random.default_rng(seed))
    links = _GRID.count(scorer.pairs(*split.test))
    others = np.maximum(score_histogram(scorer, _GRID, split.train.linked).every - links, 0)
    return np.array([links, others]), len(split.task.known_keys(split.train))


def _reranking_helps(folds: list[Split], histograms: Ints, bins: int, lengthening: float) -> bool:
    """Whether re-ranking raises precision, by a one-sided t-test that leaves out each fold in turn."""
    if len(folds) < 2:
        return False
    total = histograms.sum(axis=0)
    gains = [_gain_in_precision(left_out, total - left_out, bins, lengthening) for left_out in histograms]
    # Folds that share links are not separate evidence.
    distinct_links = len(distinct(np.concatenate([fold.test_keys for fold in folds])))
    held_out_links = total[0].sum()
    independent_folds = len(folds) * distinct_links / held_out_links
    standard_error = np.std(gains, ddof=1) / np.sqrt(independent_folds)
    critical_value = stdtrit(max(independent_folds - 1, 1), CONFIDENCE)
    return bool(np.mean(gains) > critical_value * standard_error)


def _gain_in_precision(left_out: Ints, others: Ints, bins: int, lengthening: float) -> float:
    """What one fold gains when it is ranked by the bins that the other folds give."""
    starts = _bin_starts(others, bins)
    rates = _shrunk_rates(*np.add.reduceat(others, starts, axis=1))
    cells_of_bin = np.split(np.arange(others.shape[1]), starts[1:])
    reordered = np.concatenate([cells_of_bin[place] for place in np.argsort(rates, kind="stable")])
    links, non_links = left_out
    length = links.sum() * lengthening
    plain_hits = hits_in_top(links, non_links, length)
    reranked_hits = hits_in_top(links[reordered], non_links[reordered], length)
    return float((reranked_hits - plain_hits) / length)


def _bin_starts(cells: Ints, bins: int) -> Ints:
    """Bins with equal shares of the links, cut also where the count of pairs from the top doubles."""
    links, non_links = cells
    below = np.cumsum(links) * bins // max(links.sum(), 1)
    from_top = np.cumsum((links + non_links)[::-1])[::-1] / max(links.sum(), 1)
    doubling = np.ceil(np.log2(np.clip(from_top, 1 / 8, 8)))
    # A very common value is a bin by itself: 0, or a Jaccard of 1/2, which many pairs of leaves have.
    heavy = (links * bins >= links.sum()) | ((4 * non_links >= links.sum()) & (from_top <= 32))
    cuts = (np.diff(below) != 0) | (np.diff(doubling) != 0) | heavy[:-1] | heavy[1:]
    return np.flatnonzero(np.append(True, cuts))


def rising_rates(links: Array, non_links: Array) -> Floats:
    """The share of links in each bin, as the closest sequence that never falls: the plain ranking's view."""
    from scipy.optimize import isotonic_regression

    sizes = links + non_links + 1.0
    rates: Floats = isotonic_regression((links + links.sum() / sizes.sum()) / sizes, weights=sizes).x
    return rates


def _shrunk_rates(links: Array, non_links: Array) -> Floats:
    """Each bin's own share of links, drawn towards the plain ranking's by the weight of a few links."""
    rates: Floats = (links + PRIOR_LINKS) / (links + non_links + PRIOR_LINKS / rising_rates(links, non_links))
    return rates
