"""Draw examples from earlier periods, blend models on them, and bring the blend's chances up to date."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from ....data.arrays import Array, Floats, Ints, distinct, is_among, key_pairs, pair_keys
from ....data.snapshot import Snapshot
from ....splits.split import Split
from ....splits.task import Task
from ..core.examples import Examples, examples_of_each_fold, labelled
from ..core.learned import Lesson
from ..core.sampling import Sampling
from ..shared.calibration import HIGHEST_CHANCE
from ..shared.supplied import Supplied
from .blend import Blend
from .features import ForecastFeatures, affinity_pays
from .lineup import members_for
from .periods import earlier_periods
from .tiers import TieredSampling

HOLDOUT_SHARE = 0.2
PAIRS_IN_A_TABLE = 8_192
"""So few stay in a core's cache."""
NODES_FOR_A_PAIR_IN_A_TABLE = 32
"""But each table clears scratch space for every node, so a large graph's must have more."""


@dataclass(frozen=True)
class Forecast:
    features: ForecastFeatures
    blend: Blend
    pairs_at_once: int

    @property
    def proportion(self) -> float:
        return float(np.exp(self.blend.shift))

    def chances(self, first: Array, second: Array) -> Floats:
        chances: Floats = HIGHEST_CHANCE * expit(self.blend.log_odds(self.features.table(first, second)))
        return chances


def from_earlier_periods(
    snapshot: Snapshot, task: Task, shortlist: int, rng: np.random.Generator, supplied: Supplied | None
) -> Lesson | None:
    """None if there are no links, or no unlinked pairs, to learn from."""
    seen_only = snapshot.with_core(np.flatnonzero(snapshot.seen))  # so that members who are yet to come change nothing
    folds = earlier_periods(seen_only, task)
    with_affinity = not shortlist and affinity_pays(seen_only)
    sampling = TieredSampling.halving(folds) if with_affinity else Sampling.for_folds(folds, shortlist)
    by_fold = examples_of_each_fold(folds, partial(draw_examples, sampling), rng)
    examples = Examples.concatenate(by_fold)
    if not examples.has_both_classes:
        return None
    training, holdout = _training_and_holdout(examples, by_fold, folds, rng)
    lineup = partial(members_for, examples.distinct_links, len(snapshot.core_keys), supplied)
    blend = Blend.fit(lineup, examples, training, holdout, sampling, int(rng.integers(2**31)))

    # The graph has grown since the folds, and so have the odds. So the chances are made to add up to the links to
    # come. Only pairs with a link at both ends were learnt from, so only their share of those is expected.
    features = ForecastFeatures(snapshot, task, with_affinity=with_affinity)
    candidates = _sample_of_candidates(snapshot, seen_only, task, features, sampling, rng)
    seen_share = (by_fold[0].linked.sum() / sampling.link_rate + 1) / (len(folds[0].test_keys) + 1)
    blend = blend.expecting(task.growth * len(snapshot.core_keys) * seen_share, candidates)
    pairs_at_once = max(PAIRS_IN_A_TABLE, snapshot.nodes // NODES_FOR_A_PAIR_IN_A_TABLE)
    return Lesson(Forecast(features, blend, pairs_at_once), sampling, examples)


def draw_examples(sampling: Sampling, fold: Split, rng: np.random.Generator) -> Examples:
    """The features come from the fold's training data alone."""
    train = fold.train
    features = ForecastFeatures(train, fold.task, with_affinity=isinstance(sampling, TieredSampling))
    if features.affinity is None:
        drawn = sampling.draw_pairs(train, fold.task, rng)
    else:
        drawn = features.affinity.tiers.draw_pairs(sampling.non_link_rates, rng)
    examples = labelled(fold, drawn, features.table, sampling.link_rate, rng)
    # A node with no link yet is here only because it gets one later. That must not be learnt.
    first, second = key_pairs(examples.keys)
    return examples.where(train.seen[first] & train.seen[second])


def _sample_of_candidates(
    snapshot: Snapshot,
    seen_only: Snapshot,
    task: Task,
    features: ForecastFeatures,
    sampling: Sampling,
    rng: np.random.Generator,
) -> Examples:
    """Among the members who have a link."""
    keys: Ints
    if features.affinity is None:
        members = np.flatnonzero(snapshot.seen)
        keys = pair_keys(*(members[ends] for ends in key_pairs(sampling.draw_pairs(seen_only, task, rng))))
    else:
        keys = features.affinity.tiers.draw_pairs(sampling.non_link_rates, rng)
    return Examples.of(keys[~is_among(keys, snapshot.core_keys)], features.table, linked=False)


def _training_and_holdout(
    examples: Examples, by_fold: list[Examples], folds: list[Split], rng: np.random.Generator
) -> tuple[Examples, Examples]:
    """The holdout is the latest fold, if others end before it. Otherwise it is a random share of the pairs."""
    earlier = [
        fold_examples
        for fold, fold_examples in zip(folds, by_fold, strict=True)
        if not is_among(fold.test_keys, folds[0].test_keys).any()
    ]
    if earlier:
        return Examples.concatenate(earlier), by_fold[0]
    pairs = distinct(examples.keys)
    held_out = is_among(examples.keys, pairs[rng.random(len(pairs)) < HOLDOUT_SHARE])
    return examples.where(~held_out), examples.where(held_out)
