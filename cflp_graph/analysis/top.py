"""The best-scoring candidates, found without holding all the scores."""

from dataclasses import dataclass

import numpy as np

from .. import workers
from ..data.arrays import Array, Floats, Ints, distinct, is_among, key_pairs, pair_keys, scrambled
from ..scores.bins import TIE_TOLERANCE, ranks
from ..scores.scorer import Scorer
from ..splits.candidates import Choice
from ..splits.task import PairKind


@dataclass(frozen=True)
class Ranked:
    """Pairs, as keys, with their scores. `best` puts them in falling order."""

    keys: Ints
    scores: Floats

    @property
    def pairs(self) -> tuple[Ints, Ints]:
        return key_pairs(self.keys)

    @staticmethod
    def reaching_top(parts: list["Ranked"], count: int) -> "Ranked":
        """The `count` best and all that tie with them, in no order."""
        keys = np.concatenate([np.zeros(0, np.int64), *(part.keys for part in parts)])
        scores = np.concatenate([np.zeros(0), *(part.scores for part in parts)])
        if len(scores) <= count:
            return Ranked(keys, scores)
        keep = scores >= loosened(np.partition(scores, -count)[-count])
        return Ranked(keys[keep], scores[keep])

    @staticmethod
    def best(parts: list["Ranked"], count: int, fair: bool) -> "Ranked":
        """Ties go by node number or, if `fair`, in a fixed order that has nothing to do with the graph."""
        top = Ranked.reaching_top(parts, count)
        order = np.lexsort((_tie_breaks(top.keys, fair), -ranks(top.scores)))[:count]
        return Ranked(top.keys[order], top.scores[order])


def _tie_breaks(keys: Ints, fair: bool) -> Array:
    """What tied pairs are ordered by."""
    return scrambled(keys) if fair else keys


def loosened(score: float) -> float:
    """A bound below everything that ties with this score."""
    return score - abs(score) * 2 * TIE_TOLERANCE


def top_pairs(scorer: Scorer, count: int, *, fair: bool = False, choice: Choice | None = None) -> Ranked:
    """The `count` best candidates, of those of a `choice` if that is given. `Ranked.best` explains `fair`."""
    if choice is not None and choice.wanted is not None and scorer.task.pairs is PairKind.FRINGE:
        # Either end can be the wanted one. Each case is a set of members with a set of outsiders, which is quick.
        is_member = np.arange(len(choice.allowed)) < scorer.snapshot.core
        sides = (np.where(side, choice.wanted, choice.allowed) for side in (is_member, ~is_member))
        one, other = (top_pairs(scorer, count, fair=fair, choice=Choice(each)) for each in sides)
        is_new = ~np.isin(other.keys, one.keys)
        return Ranked.best([one, Ranked(other.keys[is_new], other.scores[is_new])], count, fair)
    allowed = None if choice is None else choice.terms[0][1]
    scorer = scorer.contenders(count, allowed)
    shared = (scorer, count, fair, choice)
    leaders = _Leaders(count, fair)
    for part in workers.each(_top_of_block, shared, scorer.blocks, "Ranking pairs", threads=scorer.threads):
        leaders.offer(part.keys, part.scores)
    best = leaders.best()
    if len(best.keys) == count and best.scores[-1] > scorer.unlisted_score:
        return best
    # The list reaches the pairs that the scorer leaves out. They all tie, so any will do.
    keys = pair_keys(*scorer.candidates.sample(4 * count + 1000, np.random.default_rng(0), allowed))
    if choice is not None:
        some_wanted = np.flatnonzero([] if choice.wanted is None else choice.wanted[: scorer.snapshot.core])[:count]
        keys = distinct(np.concatenate([keys, *(scorer.candidates.of_node(node) for node in some_wanted)]))
        keys = keys[choice.keeps(*key_pairs(keys))]
    keys = keys[~is_among(keys, np.sort(best.keys))]
    return Ranked.best([best, Ranked(keys, scorer.pairs(*key_pairs(keys)))], count, fair)


class _Leaders:
    """The pairs so far that may be among the `count` best. They are put in order only once many are waiting."""

    def __init__(self, count: int, fair: bool) -> None:
        self._count = count
        self._fair = fair
        self.parts: list[Ranked] = []
        self._waiting = 0
        self.floor = -np.inf
        """No lower score can make the list."""

    def offer(self, keys: Ints, scores: Floats) -> None:
        if self.floor > -np.inf:  # a hub can tie millions of pairs with the list's last, and most come after it
            best = self.parts[0]
            comes_earlier = _tie_breaks(keys, self._fair) < _tie_breaks(best.keys[-1:], self._fair)
            keep = (scores >= self.floor) & ((scores != best.scores[-1]) | comes_earlier)
            keys = keys[keep]
            scores = scores[keep]
        self.parts.append(Ranked(keys, scores))
        self._waiting += len(keys)
        if self._waiting > 4 * self._count:
            self.parts = [self.best()]
            self._waiting = self._count
            self.floor = loosened(self.parts[0].scores[-1])

    def best(self) -> Ranked:
        return Ranked.best(self.parts, self._count, self._fair)


def _top_of_block(shared: tuple[Scorer, int, bool, Choice | None], block: tuple[int, int]) -> Ranked:
    scorer, count, fair, choice = shared
    leaders = _Leaders(count, fair)
    for first, second, scores in scorer.batches(*block):
        keep = scores >= leaders.floor
        if choice is not None:
            keep &= choice.keeps(first, second)
        leaders.offer(pair_keys(first[keep], second[keep]), scores[keep])
    return Ranked.reaching_top(leaders.parts, count)


def top_among(scorer: Scorer, keys: Ints, count: int) -> Ranked:
    """The `count` best of these candidates."""
    scores = scorer.pairs(*key_pairs(keys)) if len(keys) else np.zeros(0)
    return Ranked.best([Ranked(keys, scores)], count, fair=False)
