"""Plain scores for ties and for the next contact, from the times of their contacts."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..data.arrays import Array, Floats
from ..data.links import Links
from ..data.snapshot import Snapshot
from ..splits.task import PairKind, Task, Window
from .next_target import by_memory, by_popularity, by_recency
from .score import Score
from .scorer import ListedScorer, Scorer

TIES = frozenset(kind for kind in PairKind if kind.are_ties)
LONGEST_DECAY = 500
"""In half-lives. Past this the weight stays as it is, so that it never rounds to 0."""


def recency(links: Links, window: Window) -> Floats:
    return 1 / (1 + _ages(links.last, window))


def decayed_count(links: Links, window: Window, half_life: float = 0.5) -> Floats:
    assert links.times is not None
    weights = np.exp2(-np.minimum(_ages(links.times, window) / half_life, LONGEST_DECAY))
    return np.add.reduceat(weights, links.offsets[:-1])


def _ages(times: Array, window: Window) -> Floats:
    return (float(window.start) - times) / window.length


def _fit(
    strength: Callable[[Links, Window], Floats], snapshot: Snapshot, task: Task, _rng: np.random.Generator
) -> Scorer:
    assert task.window is not None
    return ListedScorer(snapshot, task, snapshot.links.keys, strength(snapshot.links, task.window))


RECENCY = Score(
    name="recency",
    title="Recency",
    formula="1 / (1 + a), where a is the age of the tie's last contact, in horizons",
    source="This toolkit",
    fit=partial(_fit, recency),
    fit_next=by_recency,
    uses_contacts=True,
    pairs=TIES,
)
DECAY = Score(
    name="decay",
    title="Decayed count",
    formula="Σ 4⁻ᵃ over the tie's contacts, where a is a contact's age in horizons",
    source="This toolkit",
    fit=partial(_fit, decayed_count),
    uses_contacts=True,
    pairs=TIES,
)
POPULARITY = Score(
    name="popularity",
    title="Popularity",
    formula="How many contacts the target has received",
    source="This toolkit",
    fit_next=by_popularity,
    pairs=frozenset(),
)
EDGEBANK = Score(
    name="edgebank",
    title="EdgeBank",
    formula="1 if the sender has ever contacted the target",
    source="Poursafaei, Huang, Pelrine and Rabbany 2022",
    fit_next=by_memory,
    pairs=frozenset(),
)
