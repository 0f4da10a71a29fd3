"""Divide the core's links into training and test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..data.arrays import Array, Ints, Mask, is_among, key_pairs, offsets_of
from ..data.snapshot import Graph, Ordering, pair_count
from ..errors import InputError
from ..messages import note, plural

TEST_FRACTION = 0.2
RANDOM_TRIALS = 10
INNER_FOLDS = 10
FEWEST_LINKS = 5
"""With fewer core links, nothing is learnt, calibrated or recommended."""


class Purpose(IntEnum):
    """Each use of chance has a stream of its own."""

    SPLIT, ORDER, SCORE, ADVICE, VERDICT, CALIBRATION = range(6)


@dataclass(frozen=True)
class Split:
    training: Graph
    test_keys: Ints

    @cached_property
    def test(self) -> tuple[Ints, Ints]:
        return key_pairs(self.test_keys)

    @cached_property
    def test_indptr(self) -> Ints:
        return offsets_of(np.bincount(self.test[0], minlength=self.training.core))

    @property
    def test_seen(self) -> Mask:
        seen: Mask = self.training.seen[self.test[0]] & self.training.seen[self.test[1]]
        return seen

    @property
    def negatives(self) -> int:
        return pair_count(self.training.core) - len(self.training.core_keys) - len(self.test_keys)


@dataclass(frozen=True)
class Protocol:
    """Test links are those `given`, or come from `cutoff` on, or are a random `fraction`. A cutoff ends training."""

    fraction: float = TEST_FRACTION
    cutoff: float | None = None
    given: Ints | None = None
    trials: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.fraction < 1:
            raise InputError(f"--test-fraction must lie between 0 and 1, not {self.fraction}.")
        if self.trials is not None and self.trials < 1:
            raise InputError(f"--trials must be at least 1, not {self.trials}.")
        if self.seed < 0:
            raise InputError(f"--seed cannot be negative, as {self.seed} is.")

    @property
    def kind(self) -> str:
        return "given" if self.given is not None else "random" if self.cutoff is None else "temporal"

    def trial_count(self, ordering: Ordering, seeded_score: bool = False) -> int:
        """One trial is enough where nothing is left to chance."""
        if self.kind == "random" or ordering.shuffled:
            return self.trials or RANDOM_TRIALS
        return (self.trials or 1) if seeded_score else 1

    def note_if_trials_agree(self, counts: Sequence[int]) -> None:
        if self.trials is not None and max(counts) < self.trials:
            note(f"Nothing here is left to chance, so all {self.trials:,} trials would agree, and one was run.")

    def rng(self, trial: int, purpose: Purpose) -> np.random.Generator:
        return np.random.default_rng([self.seed, trial, purpose])

    def order(self, ordering: Ordering, trial: int) -> Ordering:
        return ordering.shuffle(self.rng(trial, Purpose.ORDER)) if ordering.shuffled else ordering

    @property
    def horizon(self) -> float:
        return self.fraction / (1 - self.fraction)

    def split(self, graph: Graph, trial: int = 0) -> Split:
        graph = replace(graph, horizon=self.horizon)
        if self.cutoff is not None:
            split = split_at(graph, self.cutoff)
            split = split if self.given is None else Split(split.training, self.given)
        elif self.given is not None:
            split = hold_out(graph, self.given)
        else:
            check_enough(len(graph.core_keys), self.fraction)
            split = split_at_random(graph, self.fraction, self.rng(trial, Purpose.SPLIT))
        if not len(split.test_keys):
            raise InputError("No core link is left to test on. Choose an earlier --cutoff.")
        if not len(split.training.links):
            raise InputError("No link is left to train on. Choose a later --cutoff, or --split random.")
        if split.negatives < 1:
            raise InputError("Every pair of core nodes is linked, so there is no non-link to compare with.")
        return split


def check_enough(core_links: int, fraction: float) -> None:
    if core_links * min(fraction, 1 - fraction) < 1 - 1e-9:
        raise InputError(
            f"There are too few core links to split: {fraction:.0%} of {plural(core_links, 'link')} between core "
            "members leaves less than one to test or to train on. Choose a larger core, or load more data."
        )


def cutoff_of(times: Array, fraction: float) -> float:
    return float(np.percentile(times, round(100 * (1 - fraction), 9)))


def split_at(graph: Graph, cutoff: float) -> Split:
    late = graph.within_core & (graph.links.first >= cutoff)
    return Split(replace(graph, links=graph.links.before(cutoff), forecast=True), graph.links.keys[late])


def split_at_random(graph: Graph, fraction: float, rng: np.random.Generator) -> Split:
    count = max(round(fraction * len(graph.core_keys)), 1)
    return hold_out(graph, np.sort(rng.permutation(graph.core_keys)[:count]))


def hold_out(graph: Graph, keys: Ints) -> Split:
    return Split(replace(graph, links=graph.links.where(~is_among(graph.links.keys, keys)), forecast=False), keys)


@dataclass(frozen=True)
class InnerSplit:
    """A rehearsal inside training: some of its core links are held out, as the test links are from it."""

    keys: Ints
    cutoff: float | None = None

    def of(self, graph: Graph) -> Split:
        if self.cutoff is None:
            return hold_out(graph, self.keys) if len(self.keys) else Split(graph, self.keys)
        return Split(replace(graph, links=graph.links.before(self.cutoff)), self.keys)


def inner_splits(graph: Graph, count: int, rng: np.random.Generator, folds: int = INNER_FOLDS) -> list[InnerSplit]:
    """Up to `count` rehearsals, the likest to the real task first.

    For a forecast they are earlier cutoffs, each followed by a horizon's worth of links. Otherwise they
    are the folds of repeated partitions.
    """
    keys = graph.core_keys
    if len(keys) < 2:
        return []
    if not graph.forecast:
        rounds = [np.array_split(rng.permutation(keys), folds) for _ in range(-(-count // folds))]
        return [InnerSplit(np.sort(fold)) for each in rounds for fold in each if len(fold)][:count]
    times, latest = graph.links.first[graph.within_core], 1 / (1 + graph.horizon)
    splits = {}
    for share in np.linspace(latest, latest / 2, count):
        start, end = np.quantile(times, [share, min(share / latest, 1)])
        if times.min() < start:
            splits[start] = InnerSplit(keys[(start <= times) & (times <= end)], float(start))
    usable = [split for split in splits.values() if len(split.keys)]
    return usable or inner_splits(replace(graph, forecast=False), count, rng, folds)
