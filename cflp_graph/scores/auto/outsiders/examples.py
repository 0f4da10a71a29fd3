"""What one validation fold teaches: examples from its shortlist, and the rates of the pairs off it."""

import numpy as np

from ....data.arrays import Floats, Ints, Mask, is_among, key_pairs
from ....splits.split import Split
from ...classes import ClassScores
from ..shared.estimator import Sample
from .features import Features
from .rates import Tally, levels_of

MOST_PLACES = 400_000
"""If a fold's lists are longer, only some members' are made."""
MOST_HITS = 8_000
MISSES_FOR_A_HIT = 3
FEWEST_MISSES = 3_000
MOST_MISSES = 8_000


def lessons_of(split: Split, relevance: float, rng: np.random.Generator) -> tuple[Sample, Tally]:
    snapshot = split.train
    features = Features(snapshot, split.task)
    shortlist = features.shortlist
    is_drawn = rng.random(snapshot.core) < MOST_PLACES / shortlist.sizes.sum()
    is_drawn[shortlist.sizes.argmax()] |= not is_drawn.any()
    listed = shortlist.of(np.flatnonzero(is_drawn))
    keys = listed.keys
    hit = is_among(keys, split.test_keys)

    # The misses that look like hits are the rare ones, and decide the top of a list.
    promise = np.sqrt(listed.merits * (features.prominence[listed.members] + 1))
    misses = np.clip(MISSES_FOR_A_HIT * hit.sum(), FEWEST_MISSES, MOST_MISSES)
    shares = np.where(hit, MOST_HITS / max(hit.sum(), 1), misses * promise / promise.sum()).clip(max=1)
    kept = rng.random(len(keys)) < shares
    # A member's hits come in bursts, so calibration must be on other members, and not just on other pairs.
    groups = listed.members[kept]
    emphasis = np.full(len(groups), np.sqrt(relevance))  # it counts once in fitting, and twice in calibration
    sample = Sample(features.table(listed.where(kept)), hit[kept], groups, emphasis / shares[kept], emphasis)
    return sample, _off_the_list(split, features.prominence, is_drawn, keys, relevance)


def _off_the_list(split: Split, prominence: Floats, is_drawn: Mask, listed: Ints, relevance: float) -> Tally:
    snapshot = split.train
    levels = levels_of(prominence)
    classes = ClassScores.of(snapshot, levels, np.add)

    def count(keys: Ints) -> Ints:
        first, second = key_pairs(keys)
        return classes.count(first[is_drawn[first]], second[is_drawn[first]])

    candidates = classes.sizes(is_drawn) - count(split.task.known_keys(snapshot)) - count(listed)
    hits = count(split.test_keys[~is_among(split.test_keys, listed)])
    left, right = np.meshgrid(np.unique(levels[: snapshot.core]), np.unique(levels[snapshot.core :]), indexing="ij")
    return Tally(left.ravel(), right.ravel(), relevance * candidates.ravel(), relevance * hits.ravel())
