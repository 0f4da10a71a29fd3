"""Labelled examples from validation folds: their held-out links, and a sample of their non-links."""

from dataclasses import dataclass

import numpy as np

from ... import workers
from ...data.arrays import Floats, Ints, Mask, distinct, is_among, key_pairs, pair_keys
from ...data.snapshot import Snapshot
from ...splits.split import Split
from ...splits.task import Task
from .features import Features
from .global_features import GlobalSettings
from .sampling import Sampling, Stratum, TieredSampling, random_pairs, resource_allocation, sampled_rows
from .table import FeatureTable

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
        features = FeatureTable(self.features.names, self.features.columns.compress(keep, axis=1))
        return Examples(features, self.linked[keep], self.keys[keep], self.folds[keep])

    @staticmethod
    def concatenate(parts: "list[Examples]") -> "Examples":
        return Examples(
            FeatureTable.concatenate([part.features for part in parts]),
            np.concatenate([part.linked for part in parts]),
            np.concatenate([part.keys for part in parts]),
            np.repeat(np.arange(len(parts)), [len(part.keys) for part in parts]),
        )


def examples_of_each_fold(
    folds: list[Split], sampling: Sampling, global_settings: GlobalSettings | None, rng: np.random.Generator
) -> list[Examples]:
    seeds = rng.integers(2**32, size=len(folds)).tolist()
    jobs = list(enumerate(seeds))
    at_once = len(folds[0].whole.links) <= MOST_LINKS_FOR_FOLDS_AT_ONCE
    return list(workers.each(_draw_job, (folds, sampling, global_settings), jobs, "Learning", threads=at_once))


def _draw_job(shared: tuple[list[Split], Sampling, GlobalSettings | None], job: tuple[int, int]) -> Examples:
    folds, sampling, global_settings = shared
    number, seed = job
    return draw_examples(folds[number].unbuilt(), sampling, global_settings, seed)


def draw_examples(fold: Split, sampling: Sampling, global_settings: GlobalSettings | None, seed: int) -> Examples:
    """The features come from the fold's training data alone."""
    return examples_from(fold, Features(fold.train, fold.task, global_settings), sampling, seed)


def examples_from(fold: Split, features: Features, sampling: Sampling, seed: int) -> Examples:
    """`features` are those of the fold's training data."""
    rng = np.random.default_rng(seed)
    if isinstance(sampling, TieredSampling):
        assert features.affinity is not None
        drawn = features.affinity.tiers.draw_pairs(sampling.non_link_rates, rng)
    else:
        drawn = _draw_by_resource_allocation(fold, sampling, rng)
    non_links = drawn[~(is_among(drawn, fold.test_keys) | is_among(drawn, fold.train.core_keys))]
    links = fold.test_keys[rng.random(len(fold.test_keys)) < sampling.link_rate]
    keys = np.concatenate([links, non_links])
    linked = np.arange(len(keys)) < len(links)
    if fold.task.forecast:
        # A node with no link yet is here only because it gets one later. That must not be learnt.
        first, second = key_pairs(keys)
        both_seen = fold.train.seen[first] & fold.train.seen[second]
        keys = keys[both_seen]
        linked = linked[both_seen]
    # Each class is in order already, as the features want.
    table = FeatureTable.concatenate([features.table(*key_pairs(keys[part])) for part in (linked, ~linked)])
    return Examples(table, linked, keys, np.zeros(len(keys), int))


def sample_of_candidates(
    snapshot: Snapshot, seen_only: Snapshot, task: Task, features: Features, sampling: Sampling, seed: int
) -> Examples:
    """For a forecast, as non-links. They are drawn in `seen_only`, so the members who are yet to come change none."""
    nothing = np.zeros(0, np.int64)
    if isinstance(sampling, TieredSampling):  # tiers leave those members out themselves
        return examples_from(Split(snapshot, task, nothing), features, sampling, seed)
    keys = _draw_by_resource_allocation(Split(seen_only, task, nothing), sampling, np.random.default_rng(seed))
    members = np.flatnonzero(snapshot.seen)
    first, second = (members[ends] for ends in key_pairs(keys[~is_among(keys, seen_only.core_keys)]))
    table = features.table(first, second)
    return Examples(table, np.zeros(len(first), bool), pair_keys(first, second), np.zeros(len(first), int))


def _draw_by_resource_allocation(fold: Split, sampling: Sampling, rng: np.random.Generator) -> Ints:
    train = fold.train
    allocation = resource_allocation(train, fold.task)
    is_source = rng.random(train.core) < sampling.source_rate
    rates = sampling.non_link_rates / sampling.source_rate
    drawn = []

    # The scorer lists the pairs that have a common neighbour.
    for rows, chance in sampled_rows(allocation, max(rates[Stratum.HIGH_RA], rates[Stratum.LOW_RA]), rng):
        for block in rows.blocks:
            for first, second, scores in rows.batches(*block):
                rate = np.where(sampling.is_high(scores), rates[Stratum.HIGH_RA], rates[Stratum.LOW_RA]) / chance
                keep = is_source[first] & (rng.random(len(scores)) < rate)
                drawn.append(pair_keys(first[keep], second[keep]))

    # The others are too many to list, so they are found among random pairs.
    first, second = random_pairs(train.core, rates[Stratum.ZERO_RA], rng)
    keep = is_source[first]
    first, second = first[keep], second[keep]
    drawn.append(pair_keys(first, second)[allocation.pairs(first, second) == 0])

    return distinct(np.concatenate(drawn))
