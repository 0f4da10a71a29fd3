"""Stratified sampling of pairs, by their resource allocation (RA).

Almost all pairs have no common neighbour, and almost all mistakes that matter are among the few of highest RA. So
each stratum's non-links are drawn at a rate of their own, and the models correct for it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .... import workers
from ....data.arrays import Array, Floats, Ints, Mask, distinct, pair_count, pair_keys
from ....data.snapshot import Snapshot
from ....splits.split import Split
from ....splits.task import Task
from ...bins import ScoreBins
from ...histogram import score_histogram
from ...neighbourhood import RESOURCE_ALLOCATION
from ...two_paths import NeighbourhoodScorer
from ..table import FeatureTable

HIGH_RA_PAIRS_PER_LINK = 3
MOST_LINKS = 20_000
NON_LINKS_PER_LINK = 2
FEWEST_NON_LINKS = 1_000
"""These three are for each fold, and the last two for each stratum in it."""
MOST_TRIES_FOR_A_PAIR = 20
MOST_ROWS_WALKED = 200_000
"""On a larger core, the strata are counted and drawn from the 2-paths of about this many members."""
LEAST_CHANCE_OF_A_ROW = 1 / 256
_RA_BINS = ScoreBins(2.0 ** (np.arange(-24 * 16, 24 * 16) / 16) * 1.001)  # off the round values that sums take


class Stratum(IntEnum):
    ZERO_RA = 0
    LOW_RA = 1
    HIGH_RA = 2


@dataclass(frozen=True)
class Sampling:
    high_ra: float
    """The resource allocation above which a pair is in the top stratum."""
    link_rate: float
    """The chance that a held-out link is drawn."""
    non_link_rates: Floats
    """By stratum, the chance that a non-link is drawn."""

    @staticmethod
    def for_folds(folds: list[Split], shortlist: int = 0, fewest_non_links: int = FEWEST_NON_LINKS) -> "Sampling":
        """The top stratum has room for at least `shortlist` pairs."""
        snapshot = folds[0].whole
        room = max(HIGH_RA_PAIRS_PER_LINK * len(snapshot.core_keys), shortlist)
        # Hiding a few links of a hub can move millions of pairs to another stratum, so every fold is counted.
        high_ra, stratum_sizes = _stratify([Split(snapshot, folds[0].task, snapshot.core_keys[:0]), *folds], room)

        held_out = max(len(fold.test_keys) for fold in folds)
        links = min(held_out, MOST_LINKS)
        non_links = max(NON_LINKS_PER_LINK * links, fewest_non_links)
        # Pairs with no common neighbour are found among random ones. A hub can leave too few of them to look for.
        fewest_to_look_for = pair_count(snapshot.core) // MOST_TRIES_FOR_A_PAIR
        stratum_sizes[Stratum.ZERO_RA] = max(stratum_sizes[Stratum.ZERO_RA], fewest_to_look_for)
        return Sampling(high_ra, links / held_out, np.minimum(non_links / np.maximum(stratum_sizes, 1), 1))

    def is_high(self, allocation: Array) -> Mask:
        return allocation > self.high_ra

    def strata(self, features: FeatureTable) -> Ints:
        allocation = np.expm1(features["log1p_resource_allocation"])
        strata = np.where(allocation > 0, Stratum.LOW_RA, Stratum.ZERO_RA)
        strata[self.is_high(allocation)] = Stratum.HIGH_RA
        return strata

    def offsets(self, strata: Ints) -> Floats:
        """What the sampling adds to the log-odds of a link, for pairs in these strata."""
        offsets: Floats = np.log(self.link_rate / self.non_link_rates)[strata]
        return offsets

    def draw_pairs(self, snapshot: Snapshot, task: Task, rng: np.random.Generator) -> Ints:
        """The keys of a sample of the pairs, each at its stratum's rate. Some are linked."""
        allocation = resource_allocation(snapshot, task)
        zero_rate, low_rate, high_rate = self.non_link_rates
        drawn = []

        # The scorer lists the pairs that have a common neighbour.
        for rows, chance in sampled_rows(allocation, max(high_rate, low_rate), rng):
            for block in rows.blocks:
                for first, second, scores in rows.batches(*block):
                    keep = rng.random(len(scores)) < np.where(self.is_high(scores), high_rate, low_rate) / chance
                    drawn.append(pair_keys(first[keep], second[keep]))

        # The others are too many to list, so they are found among random pairs.
        first, second = random_pairs(snapshot.core, zero_rate, rng)
        drawn.append(pair_keys(first, second)[allocation.pairs(first, second) == 0])
        return distinct(np.concatenate(drawn))


def resource_allocation(snapshot: Snapshot, task: Task) -> NeighbourhoodScorer:
    scorer = RESOURCE_ALLOCATION.fit(snapshot, task, np.random.default_rng(0))
    assert isinstance(scorer, NeighbourhoodScorer)
    return scorer


def sampled_rows(
    allocation: NeighbourhoodScorer, least_chance: float, rng: np.random.Generator
) -> Iterator[tuple[NeighbourhoodScorer, float]]:
    """Scorers that each list the pairs of some members, with the chance that such a member had.

    That follows its number of 2-paths, so that no hub is missed or counts for others.
    """
    paths = allocation.adjacency.row_paths
    if len(paths) <= MOST_ROWS_WALKED:
        yield allocation, 1.0
        return
    wanted = np.clip(MOST_ROWS_WALKED * (paths / max(paths.sum(), 1)), max(least_chance, LEAST_CHANCE_OF_A_ROW), None)
    chances = np.minimum(np.exp2(np.ceil(np.log2(wanted))), 1)  # few distinct ones, as each takes a pass
    is_walked = rng.random(len(paths)) < chances
    for chance in distinct(chances[is_walked]).tolist():
        yield allocation.from_sources(is_walked & (chances == chance)), chance


def random_pairs(nodes: int, chance: float, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Each pair `u < v`, with this chance."""
    count = rng.binomial(pair_count(nodes), min(chance, 1))
    places = rng.choice(pair_count(nodes), count, replace=False)  # in the lower triangle, row by row
    second = np.searchsorted(np.cumsum(np.arange(nodes)), places, side="right")
    first = places - second * (second - 1) // 2
    return first.astype(np.int32), second.astype(np.int32)


def _stratify(splits: list[Split], room: int) -> tuple[float, Ints]:
    """The lowest RA that at most `room` pairs exceed in any split, and the largest size of each stratum."""
    counts = np.array(list(workers.each(_ra_histogram, splits, range(len(splits)), "Counting pairs")))
    from_bin_up = np.cumsum(counts[:, ::-1], axis=1)[:, ::-1]
    has_room = from_bin_up.max(axis=0) <= room
    zero_bin, first_low_bin = 0, 1
    first_high_bin = max(int(np.argmax(has_room)), first_low_bin)
    high = from_bin_up[:, first_high_bin]
    sizes = {
        Stratum.ZERO_RA: counts[:, zero_bin],
        Stratum.LOW_RA: from_bin_up[:, first_low_bin] - high,
        Stratum.HIGH_RA: high,
    }
    high_ra = float(_RA_BINS.edges[first_high_bin - 1])
    return high_ra, np.array([sizes[stratum].max() for stratum in Stratum])


def _ra_histogram(splits: list[Split], number: int) -> Ints:
    split = splits[number].unbuilt()
    allocation = resource_allocation(split.train, split.task)
    counts = np.zeros(len(_RA_BINS), np.int64)
    for rows, chance in sampled_rows(allocation, 0, np.random.default_rng(number)):
        counts += round(1 / chance) * score_histogram(rows, _RA_BINS, split.train.seen).every
    counts[0] = max(allocation.candidates.count - counts[1:].sum(), 0)
    return counts
