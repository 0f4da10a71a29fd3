"""Labelled examples from validation folds: their held-out links, and a sample of their non-links."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....data.arrays import Floats, Ints, Mask, distinct, is_among, key_pairs
from ....data.snapshot import Snapshot
from ....splits.split import Split
from ....splits.splitters import FOLDS
from ..shared.folds import Draw, from_each_fold
from ..table import FeatureTable
from .sampling import Sampling

Describe = Callable[[Ints, Ints], FeatureTable]
"""From pairs, sorted by their first end, to their features."""
HELD_OUT_LINKS = 15_000
"""Folds are added until they have held out about this many links."""
FEWEST_FOLDS = 2
MOST_LINKS_FOR_FOLDS_AT_ONCE = 5_000_000
"""With more, a fold's features take gigabytes, so one machine works on one fold at a time."""


@dataclass(frozen=True)
class Examples:
    features: FeatureTable
    linked: Mask
    keys: Ints
    """Each example's pair. Several folds can draw the same one."""
    folds: Ints
    """Which of the parts that were concatenated each example is from."""

    @staticmethod
    def of(keys: Ints, describe: Describe, *, linked: bool) -> "Examples":
        """These pairs, which are in order and all of one class."""
        return Examples(describe(*key_pairs(keys)), np.full(len(keys), linked), keys, np.zeros(len(keys), int))

    @property
    def distinct_links(self) -> int:
        return len(distinct(self.keys[self.linked]))

    @property
    def has_both_classes(self) -> bool:
        return bool(self.linked.any() and not self.linked.all())

    def weights(self, sampling: Sampling) -> Floats:
        """How many pairs each example represents: the inverse of its chance of being drawn."""
        non_link_rates = sampling.non_link_rates[sampling.strata(self.features)]
        return 1 / np.where(self.linked, sampling.link_rate, non_link_rates)

    def where(self, keep: Mask) -> "Examples":
        return Examples(self.features.rows(keep), self.linked[keep], self.keys[keep], self.folds[keep])

    @staticmethod
    def concatenate(parts: "list[Examples]") -> "Examples":
        return Examples(
            FeatureTable.concatenate([part.features for part in parts]),
            np.concatenate([part.linked for part in parts]),
            np.concatenate([part.keys for part in parts]),
            np.repeat(np.arange(len(parts)), [len(part.keys) for part in parts]),
        )


def fold_count(snapshot: Snapshot, most: int) -> int:
    wanted = math.ceil(HELD_OUT_LINKS * FOLDS / len(snapshot.core_keys))
    return int(np.clip(wanted, FEWEST_FOLDS, most))


def examples_of_each_fold(folds: list[Split], draw: Draw[Examples], rng: np.random.Generator) -> list[Examples]:
    return from_each_fold(draw, folds, rng, at_once=len(folds[0].whole.links) <= MOST_LINKS_FOR_FOLDS_AT_ONCE)


def labelled(fold: Split, drawn: Ints, describe: Describe, link_rate: float, rng: np.random.Generator) -> Examples:
    """The fold's test links, at this rate, and the non-links among the pairs that were `drawn`."""
    non_links = drawn[~(is_among(drawn, fold.test_keys) | is_among(drawn, fold.train.core_keys))]
    links = fold.test_keys[rng.random(len(fold.test_keys)) < link_rate]
    return Examples.concatenate(
        [Examples.of(links, describe, linked=True), Examples.of(non_links, describe, linked=False)]
    )
