"""The best-scoring candidates, found without holding all the scores."""

from dataclasses import dataclass

import numpy as np

from .. import workers
from ..data.arrays import Array, Floats, Ints, Mask, is_among, key_pairs, pair_keys
from ..scores.bins import TIE_TOLERANCE, ranks
from ..scores.scorer import Scorer

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Ranked:
    """Pairs, as keys, with their scores. `best` puts them in falling order."""

    keys: Ints
    scores: Floats

    @property
    def pairs(self) -> tuple[Ints, Ints]:
        return key_pairs(self.keys)

    @staticmethod
    def best(parts: list["Ranked"], count: int, fair: bool) -> "Ranked":
        """Ties go by node number or, if `fair`, in a fixed order that has nothing to do with the graph."""
        keys = np.concatenate([np.zeros(0, np.int64), *(part.keys for part in parts)])
        scores = np.concatenate([np.zeros(0), *(part.scores for part in parts)])
        if len(scores) > count:
            keep = scores >= loosened(np.partition(scores, -count)[-count])
            keys = keys[keep]
            scores = scores[keep]
        order = np.lexsort((_tie_breaks(keys, fair), -ranks(scores)))[:count]
        return Ranked(keys[order], scores[order])


def _tie_breaks(keys: Ints, fair: bool) -> Array:
    """What tied pairs are ordered by."""
    if not fair:
        return keys
    mixed = keys.view(np.uint64) * _ODD_MULTIPLIER
    hashed: Array = (mixed ^ (mixed >> np.uint64(32))) * _ODD_MULTIPLIER
    return hashed


def loosened(score: float) -> float:
    """A bound below everything that ties with this score."""
    return score - abs(score) * 2 * TIE_TOLERANCE


def top_pairs(scorer: Scorer, count: int, *, fair: bool = False, allowed: Mask | None = None) -> Ranked:
    """The `count` best candidates, with both ends `allowed` if that is given. `Ranked.best` explains `fair`."""
    scorer = scorer.contenders(count, allowed)
    best = Ranked.best([], count, fair)
    shared = (scorer, count, fair, allowed)
    for part in workers.each(_top_of_block, shared, scorer.blocks, "Ranking pairs", threads=scorer.threads):
        best = Ranked.best([best, part], count, fair)
    if len(best.keys) == count and best.scores[-1] > scorer.unlisted_score:
        return best
    # The list reaches the pairs that the scorer leaves out. They all tie, so any will do.
    keys = pair_keys(*scorer.candidates.sample(4 * count + 1000, np.random.default_rng(0), allowed))
    keys = keys[~is_among(keys, np.sort(best.keys))]
    return Ranked.best([best, Ranked(keys, scorer.pairs(*key_pairs(keys)))], count, fair)


def _top_of_block(shared: tuple[Scorer, int, bool, Mask | None], block: tuple[int, int]) -> Ranked:
    scorer, count, fair, allowed = shared
    parts: list[Ranked] = []
    floor = -np.inf  # no lower score can make the list
    waiting = 0
    for first, second, scores in scorer.batches(*block):
        keep = scores >= floor
        if allowed is not None:
            keep &= allowed[first] & allowed[second]
        keys = pair_keys(first[keep], second[keep])
        scores = scores[keep]
        if floor > -np.inf:  # a hub can tie millions of pairs with the list's last, and most come after it
            keep = (scores != parts[0].scores[-1]) | (_tie_breaks(keys, fair) < _tie_breaks(parts[0].keys[-1:], fair))
            keys = keys[keep]
            scores = scores[keep]
        parts.append(Ranked(keys, scores))
        waiting += len(keys)
        if waiting > 4 * count:
            parts = [Ranked.best(parts, count, fair)]
            waiting = count
            floor = loosened(parts[0].scores[-1])
    return Ranked.best(parts, count, fair)


def top_among(scorer: Scorer, keys: Ints, count: int) -> Ranked:
    """The `count` best of these candidates."""
    scores = scorer.pairs(*key_pairs(keys)) if len(keys) else np.zeros(0)
    return Ranked.best([Ranked(keys, scores)], count, fair=False)
