"""Tiers of pairs by closeness: 0 for the closest, 1 for as many again, 2 for twice as many, and so on."""

import numpy as np

from ....data.arrays import Floats, Ints, is_among, pair_count, pair_keys
from ....data.snapshot import Snapshot
from ....splits.split import Split
from ..core.sampling import MOST_LINKS, Sampling, random_pairs
from ..table import FeatureTable

FEWEST_PAIRS_IN_TOP_TIER = 800
LINKS_PER_PAIR_IN_TOP_TIER = 10
MOST_TIERS = 32


class TieredSampling(Sampling):
    """Tiers find a forecast's likely pairs far better than resource allocation does, so here they are the strata.

    Each is drawn at half the rate of the one before, by `Tiers.draw_pairs`.
    """

    @staticmethod
    def halving(folds: list[Split]) -> "TieredSampling":
        held_out = max(len(fold.test_keys) for fold in folds)
        return TieredSampling(np.inf, min(MOST_LINKS / held_out, 1), 0.5 ** np.arange(MOST_TIERS))

    def strata(self, features: FeatureTable) -> Ints:
        return features["closeness_tier"].astype(int)


class Tiers:
    """`closeness` is a matrix over these `members`. A pair has the lesser of its two entries, and other pairs none."""

    def __init__(self, snapshot: Snapshot, members: Ints, closeness: Floats) -> None:
        self._seen = np.flatnonzero(snapshot.seen)
        first, second = np.divmod(np.flatnonzero(closeness > 0), len(members))
        first, second = first[first < second], second[first < second]
        values = np.minimum(closeness[first, second], closeness[second, first])
        keys = pair_keys(members[first], members[second])
        unlinked = ~is_among(keys, snapshot.core_keys)
        floors = _floors(values[unlinked], snapshot)
        tiers = len(floors) - np.searchsorted(floors, values)

        self._last = len(floors)
        self._close_keys = keys[tiers < self._last]
        self._close_tiers = tiers[tiers < self._last]
        self._row_of = np.full(snapshot.core, len(members))
        self._row_of[members] = np.arange(len(members))
        self._matrix = np.full((len(members) + 1, len(members) + 1), self._last, np.int8)
        self._matrix[first, second] = self._matrix[second, first] = tiers

    def of(self, first: Ints, second: Ints) -> Ints:
        tiers: Ints = self._matrix[self._row_of[first], self._row_of[second]]
        return tiers

    def draw_pairs(self, rate_by_tier: Floats, rng: np.random.Generator) -> Ints:
        """The keys of a sample of the pairs whose ends both have a link."""
        # Most pairs are in the last tier. They are found among random pairs, and only the others are listed.
        first, second = (self._seen[ends] for ends in random_pairs(len(self._seen), rate_by_tier[self._last], rng))
        far = pair_keys(first, second)[self.of(first, second) == self._last]
        close = self._close_keys[rng.random(len(self._close_keys)) < rate_by_tier[self._close_tiers]]
        return np.sort(np.concatenate([far, close]))


def _floors(closeness: Floats, snapshot: Snapshot) -> Floats:
    """In rising order, the closeness that so many unlinked pairs exceed, and twice as many, and so on."""
    in_top_tier = max(len(snapshot.core_keys) // LINKS_PER_PAIR_IN_TOP_TIER, FEWEST_PAIRS_IN_TOP_TIER)
    ranks = in_top_tier << np.arange((pair_count(int(snapshot.seen.sum())) // in_top_tier).bit_length())
    closest_first = np.append(np.sort(closeness)[::-1], np.float32(0))
    floors: Floats = closest_first.take(ranks[::-1], mode="clip")
    return floors
