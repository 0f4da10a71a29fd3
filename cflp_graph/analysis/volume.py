"""How many contacts a tie, or any other series of events, will have in the next horizon."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.arrays import Array, Floats, Ints, Mask, pair_keys
from ..data.snapshot import Snapshot
from ..scores.auto import AUTO
from ..scores.auto.observed import as_observed, presence
from ..scores.score import Score
from ..scores.scorer import ListedScorer, Scorer
from ..splits.splitters import earlier_windows
from ..splits.task import PairKind, Task, Window
from ..workers import cached_property
from .top import top_among

LIFETIMES = np.array([0.1, 0.5, 1.0, 2.5])
"""In horizons: the ages at which a contact's weight has decayed to 1/e."""
PLAIN = 1
"""Which of them the scaled decayed count has."""
MOST_WINDOWS, FEWEST_WINDOWS = 8, 3
EVENTS_IN_ALL_WINDOWS = 5_000_000
RELEVANCE_PER_HORIZON = 0.5
SHARE_OF_THE_LATEST = 0.35
ROWS_FOR_LOSS = 50


@dataclass(frozen=True)
class Series:
    """Events, each of which belongs to one of `count` rows, in a record that begins at `start`."""

    times: Array
    rows: Ints
    count: int
    start: float

    def where(self, keep: Mask) -> "Series":
        return replace(self, times=self.times[keep], rows=self.rows[keep])

    def between(self, start: float, end: float) -> Array:
        return np.bincount(self.rows[(start <= self.times) & (self.times < end)], minlength=self.count).astype(float)

    def rates(self, windows: Sequence[Window]) -> Iterator[Floats]:
        """For each lifetime and row, the events in a horizon by a decayed count of those before each window.

        The windows are equally long, and the earliest comes first. Each takes over the counts of the one before.
        """
        sums, since = np.zeros((len(LIFETIMES), self.count)), -np.inf
        for window in windows:
            is_new = (since <= self.times) & (self.times < window.start)
            rows, ages = self.rows[is_new], ((window.start - self.times[is_new]) / window.length).astype(np.float32)
            sums *= np.exp((since - window.start) / window.length / LIFETIMES)[:, None]
            for by_row, lifetime in zip(sums, LIFETIMES.tolist(), strict=True):
                by_row += np.bincount(rows, np.exp(np.maximum(ages / -lifetime, -30)), self.count)
            exposures = -LIFETIMES * np.expm1((self.start - window.start) / window.length / LIFETIMES)
            since = window.start
            yield sums / exposures[:, None]

    def weights(self, windows: list[Window]) -> Floats:
        """For each lifetime, what its rate counts for: by non-negative least squares on these earlier windows.

        If that does no better than one scaled rate on the windows that it is not fitted on, the rate alone is used.
        """
        from scipy.optimize import nnls

        plain: Floats = np.eye(len(LIFETIMES))[PLAIN]
        if not windows:
            return plain
        by_window = map(self._products, windows, self.rates(windows))
        products, totals = map(np.array, zip(*by_window, strict=True))
        relevance = np.array(
            [RELEVANCE_PER_HORIZON ** ((windows[-1].start - each.start) / each.length) for each in windows]
        )

        def fitted(relevance: Floats) -> tuple[Floats, Floats]:
            actual, expected = relevance @ totals
            gram = np.tensordot(relevance, products, 1) + 1e-6 * np.eye(len(LIFETIMES) + 1)
            root = np.linalg.cholesky(gram).T
            learnt = nnls(root[:, :-1], root[:, -1])[0]
            # Growth seldom lasts, so the weights add up to at most 1.
            return plain * min((actual + 1) / (expected + 1), 1), learnt / max(learnt.sum(), 1)

        errors = np.zeros(2)
        for left_out, own in enumerate(products):
            for method, weights in enumerate(fitted(relevance * (np.arange(len(windows)) != left_out))):
                residual = np.append(weights, -1)
                errors[method] += relevance[left_out] * residual @ own @ residual
        scaled, learnt = fitted(relevance)
        return learnt if len(windows) > 1 and errors[1] < errors[0] else scaled

    def _products(self, window: Window, rates: Floats) -> tuple[Floats, Floats]:
        """Those of the rates and the outcome with each other, and the totals of the outcome and the plain rate."""
        terms = np.vstack([rates, self.between(window.start, window.end)])[:, rates[-1] > 0]
        variances = terms[-2] + 1  # as of counts
        return terms / variances @ terms.T, terms[[-1, PLAIN]].sum(axis=1)


def level_of(rates: Floats) -> Floats:
    """What a group's rates foretell. Ties yet to form make up for those that fade, so a level lasts.

    The longest memory only ever lowers it: a customer who was lost is not expected back.
    """
    fast, _, medium, slow = rates
    level: Floats = SHARE_OF_THE_LATEST * fast + (1 - SHARE_OF_THE_LATEST) * np.minimum(medium, slow)
    return level


class Volumes:
    """The `usual` and `expected` contacts of each link of a snapshot, in the task's window. Mass mail is in neither."""

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        assert task.window is not None
        self._snapshot, self._task, self._asked = snapshot, task, task.window
        self.past, posed = as_observed(snapshot, replace(task, pairs=PairKind.EXISTING))
        """With the same links."""
        assert posed.window is not None
        self.window = posed.window
        count = int(np.clip(EVENTS_IN_ALL_WINDOWS // snapshot.links.offsets[-1], FEWEST_WINDOWS, MOST_WINDOWS))
        self.earlier = earlier_windows(self.past, posed, count, longest_step=0.5)[::-1]
        """The earliest first."""

    @cached_property
    def recorded(self) -> Series:
        """The contacts by link, at their own times."""
        links = self._snapshot.links
        assert links.times is not None
        rows = np.repeat(np.arange(len(links), dtype=np.int32), links.sizes)
        contacts = Series(links.times, rows, len(links), self._snapshot.history.start)
        return contacts.where(~self._snapshot.health.is_mass_mail)

    @cached_property
    def contacts(self) -> Series:
        """The same, in observed time."""
        times = self._snapshot.health.observed(self.recorded.times)
        return replace(self.recorded, times=times, start=self.past.history.start)

    @cached_property
    def usual(self) -> Floats:
        """The mean over the last two horizons."""
        return self.recorded.between(self._asked.two_before[0], self._asked.start) / 2

    @cached_property
    def rates(self) -> Floats:
        """By lifetime and link, as far as its ends are still there."""
        factors, links = presence(self._snapshot, self._task), self._snapshot.links
        rates: Floats = next(self.contacts.rates([self.window])) * (factors[links.source] * factors[links.target])
        return rates

    @cached_property
    def expected(self) -> Floats:
        return self.contacts.weights(self.earlier) @ self.rates

    @cached_property
    def of_quiet_members(self) -> Mask:
        is_quiet, links = presence(self._snapshot, self._task) < 1, self._snapshot.links
        either: Mask = is_quiet[links.source] | is_quiet[links.target]
        return either

    def by_loss(self) -> Scorer:
        """The largest expected loss first. The ties of members who went quiet come last: one line tells of them."""
        losses = self.usual - self.expected
        losses[self.of_quiet_members] -= np.ptp(losses) + 1
        return ListedScorer(self._snapshot, self._task, self._snapshot.links.keys, losses)

    def loss_caught(self, ranker: Scorer, whole: Snapshot) -> float:
        """The contacts that its first 50 ties lost, over the most that any 50 did. Quiet members' are left out."""
        links, window = self._snapshot.links, self._asked
        keys = pair_keys(*ranker.candidates.block(0, self._snapshot.core))
        places = np.searchsorted(links.keys, keys)
        keys, places = keys[~self.of_quiet_members[places]], places[~self.of_quiet_members[places]]
        later = whole.links.count_between(window.start, window.end)[np.searchsorted(whole.links.keys, keys)]
        losses = self.usual[places] - later
        most = np.sort(losses)[-ROWS_FOR_LOSS:].sum()
        listed = np.searchsorted(keys, top_among(ranker, keys, ROWS_FOR_LOSS).keys)
        return float(losses[listed].sum() / most) if most > 0 else np.nan


def lists_by_loss(score: Score, task: Task) -> bool:
    """Any other score lists fading ties in its own order."""
    return task.pairs is PairKind.FADING and score.name == AUTO.name
