"""The precision-to-noise ratio: how much likelier a score is among links than among non-links."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from .. import workers
from ..data.arrays import Array, Floats, Ints, distinct, key_pairs
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..scores.census import census
from ..scores.odds import rescaled
from ..scores.score import Score
from ..scores.scorer import Batch, Scorer
from ..scores.slots import Slots
from ..splits.split import Split
from ..splits.splitters import validation_folds
from ..splits.task import Task
from .tally import hits_in_top

BINS, PUBLISHED_BINS = 20, 100
FOLDS = 20
"""Small folds keep the scores close to those on the whole graph, where the bins will be used."""
LIST_SHARE = 0.1
"""The length of a list of predictions, as a share of the links."""
HELD_OUT_LINKS = 10_000
"""Rehearsals are added until they have held out about this many links."""
FEWEST_REHEARSALS, MOST_REHEARSALS, MOST_COSTLY_REHEARSALS = 3, 40, 5
PRIOR_LINKS = 3
CONFIDENCE = 0.975
# Each rehearsal is counted once on this fine grid, and bins are unions of its cells. The edges lie just
# below round values, so that a score such as 1/2 never straddles one.
_STEPS = 2.0 ** (np.arange(-60 * 128, 60 * 128) / 128) * (1 - 1e-9)
_GRID = Slots(np.concatenate([-_STEPS[::-1] * (1 + 2e-9), _STEPS]))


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
        sizes, order = self._candidates, np.argsort(self.worth, kind="stable")[::-1]
        taken = np.zeros(len(sizes))
        taken[order] = np.clip(self.length - (np.cumsum(sizes[order]) - sizes[order]), 0, sizes[order])
        shares: Floats = taken / np.maximum(sizes, 1)
        return shares

    @property
    def expected_precision(self) -> float:
        if self.published:
            return float(
                np.sum(self.selected * np.minimum(self.links / self.links.sum(), self.non_links / self.length))
            )
        return float(np.sum(self.selected * self._candidates * rescaled(self.worth, self.lengthening)) / self.length)

    @property
    def _candidates(self) -> Array:
        return self.non_links if self.published else self.links + self.non_links

    def chance(self, scores: Floats, horizon: float, reranked: bool) -> Floats:
        """The chance of a link at these scores, while the core gains `horizon` times its links."""
        rates = self.worth if reranked else rising_rates(self.links, self.non_links)
        return rescaled(rates[Slots(self.edges).of(scores)], horizon / self.horizon)

    def rerank(self, scorer: Scorer) -> Scorer:
        return Reranked(scorer, self) if self.reranks else scorer


def pnr_of(links: Array, non_links: Array) -> Floats:
    shares = non_links / max(non_links.sum(), 1)
    ratio: Floats = np.divide(links / max(links.sum(), 1), shares, out=np.zeros(len(links)), where=shares > 0)
    return ratio


class Reranked(Scorer):
    """Ranks by the worth of a score's bin and then, except in the published recipe, by the score."""

    def __init__(self, plain: Scorer, calibration: Calibration) -> None:
        super().__init__(plain.snapshot, plain.task)
        self.plain, self.threads, self._calibration = plain, plain.threads, calibration
        order = np.argsort(np.argsort(calibration.worth, kind="stable"))
        self._levels = calibration.worth if calibration.published else 4.0 * order
        self._scales = np.maximum(np.abs(np.append(calibration.edges, calibration.bounds[1])), 1e-30)
        self.rest = float(self._adjusted(np.array([plain.rest]))[0])

    def _adjusted(self, scores: Floats) -> Floats:
        bins = Slots(self._calibration.edges).of(scores)
        within = 0 if self._calibration.published else np.arctan(scores / self._scales[bins])
        adjusted: Floats = self._levels[bins] + within
        return adjusted

    def pairs(self, first: Array, second: Array) -> Floats:
        return self._adjusted(self.plain.pairs(first, second))

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        return self.plain.blocks

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        for first, second, scores in self.plain.batches(start, stop):
            yield first, second, self._adjusted(scores)


def _checked(bins: int, graph: Snapshot) -> int:
    if not 2 <= bins <= 10_000:
        raise InputError(f"--bins must be from 2 to 10,000, not {bins}.")
    if len(graph.core_keys) < 2:
        raise InputError("There are too few core links to estimate their scores' distribution.")
    return bins


def calibrate_as_published(scorer: Scorer, bins: int | None = None) -> Calibration:
    """The paper's recipe: equal bins, and the training links' own scores, which their presence can inflate."""
    graph = scorer.snapshot
    bins = _checked(PUBLISHED_BINS if bins is None else bins, graph)
    own = scorer.pairs(*key_pairs(graph.core_keys))
    ranges = list(workers.each(_range_of_block, scorer, scorer.blocks, "Scoring pairs", threads=scorer.threads))
    listed = sum(count for _, _, count in ranges) == scorer.candidates.count
    extremes = [own.min(), own.max(), *(value for low, high, count in ranges if count for value in (low, high))]
    low, high = (pick(extremes + ([] if listed else [scorer.rest])) for pick in (min, max))
    slots = Slots(distinct(np.linspace(low, high, bins + 1)[1:-1] - 1e-9 * (high - low)))
    links, non_links = slots.count(own), census(scorer, slots, graph.seen).every
    length = len(own) * LIST_SHARE
    return Calibration(slots.edges, (low, high), links, non_links, length, pnr_of(links, non_links), True, True)


def _range_of_block(scorer: Scorer, block: tuple[int, int]) -> tuple[float, float, int]:
    low, high, count = np.inf, -np.inf, 0
    for _, _, scores in scorer.batches(*block):
        low, high, count = scores.min(initial=low), scores.max(initial=high), count + len(scores)
    return low, high, count


def calibrate(
    graph: Snapshot, task: Task, score: Score, rng: np.random.Generator, bins: int | None = None
) -> Calibration:
    """Estimate from links held out of `graph`, and leave the plain order only if that clearly gains there."""
    bins = _checked(BINS if bins is None else bins, graph)
    wanted = -(-HELD_OUT_LINKS * FOLDS // len(graph.core_keys))
    most = MOST_COSTLY_REHEARSALS if score.seeded else MOST_REHEARSALS
    graph = graph.with_core(np.flatnonzero(graph.seen))
    plans = validation_folds(graph, task, int(np.clip(wanted, FEWEST_REHEARSALS, most)), rng, FOLDS)
    jobs = list(enumerate(rng.integers(2**32, size=len(plans)).tolist()))
    threads = score.neighbourhood is not None and workers.fills_cores(len(jobs))
    rehearsals = list(workers.each(_rehearse, (plans, score), jobs, "Calibrating", threads=threads))
    cells = np.array([counts for counts, _ in rehearsals])
    used = np.flatnonzero(cells.sum(axis=(0, 1)))
    cells, total = cells[:, :, used], cells.sum(axis=0)[:, used]

    # The list is as long as a forecast's rehearsal, or else as the usual protocol has it.
    lengthening = 1.0 if plans[0].start is not None else FOLDS * LIST_SHARE
    gains = []
    for own in cells if len(cells) > 1 else []:
        starts = _bin_starts(total - own, bins)
        order = np.argsort(_shrunk_rates(*np.add.reduceat(total - own, starts, axis=1)), kind="stable")
        by_bin = np.concatenate([np.split(np.arange(len(used)), starts[1:])[place] for place in order])
        length = own[0].sum() * lengthening
        gains.append(
            (hits_in_top(own[0, by_bin], own[1, by_bin], length) - hits_in_top(own[0], own[1], length)) / length
        )
    # Rehearsals that share links are not separate evidence.
    independent = len(gains) * len(distinct(np.concatenate([plan.test_keys for plan in plans]))) / total[0].sum()
    reranks = len(gains) > 1 and np.mean(gains) > stdtrit(max(independent - 1, 1), CONFIDENCE) * np.std(
        gains, ddof=1
    ) / np.sqrt(independent)

    starts = _bin_starts(total, bins)
    links, non_links = np.add.reduceat(total, starts, axis=1)
    outer = np.concatenate([_GRID.edges[:1], _GRID.edges, _GRID.edges[-1:]])
    return Calibration(
        outer[used[starts[1:]]],
        (float(outer[used[0]]), float(outer[used[-1] + 1])),
        links,
        non_links,
        links.sum() * lengthening,
        (_shrunk_rates if reranks else rising_rates)(links, non_links),
        bool(reranks),
        lengthening=lengthening,
        horizon=links.sum() / max(sum(kept for _, kept in rehearsals), 1),
    )


def _rehearse(shared: tuple[list[Split], Score], job: tuple[int, int]) -> tuple[Ints, int]:
    """Held-out links and other pairs by cell of the grid, and the number of core links that stayed."""
    folds, score = shared
    number, seed = job
    split = folds[number].unbuilt()
    scorer = score.fit(split.train, split.task, np.random.default_rng(seed))
    links = _GRID.count(scorer.pairs(*split.test))
    others = np.maximum(census(scorer, _GRID, split.train.seen).every - links, 0)
    return np.array([links, others]), len(split.train.core_keys)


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
