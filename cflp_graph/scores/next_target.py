"""What a fitted score offers for the next contact, and the plain scores that keep one value for each target."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from ..data.arrays import Array, Floats, Ints, Mask, distinct, ordered_keys, run_starts
from ..splits.stream import Messages, Queries, Stream
from ..splits.task import Task
from .events import Events
from .kernels.stream import count_standing

Listing = tuple[Ints, Ints, Floats]
"""The numbers of queries, in order, with some targets of each and their scores."""


class TargetRanker(ABC):
    gives_probabilities = False

    def __init__(self, stream: Stream) -> None:
        self.stream = stream

    @abstractmethod
    def scores(self, queries: Queries, targets: Ints) -> Floats:
        """Of one target for each query."""

    @abstractmethod
    def listing(self, queries: Queries, count: int, allowed: Mask) -> Listing:
        """For queries that know the whole stream. The `count` best allowed targets of each are among these."""

    @abstractmethod
    def standings(self, messages: Messages) -> tuple[Floats, Floats]:
        """Each contact's score, and its rank among all its sender's possible targets. A tie takes the mean rank."""

    def ranks(self, messages: Messages) -> tuple[Floats, Mask]:
        """Without the message's other targets. The mask marks the contacts that the score considered in full."""
        scores, ranks = self.standings(messages)
        return ranks - ranks_within(messages.of_contact, scores) + 1, scores >= 0


FitNext = Callable[[Stream, Task, int, np.random.Generator], TargetRanker]
"""It may learn from so many first contacts."""


def ranks_within(groups: Ints, scores: Array) -> Floats:
    ranks: Floats = pd.Series(scores).groupby(groups).rank(ascending=False).to_numpy()
    return ranks


class _Standing(TargetRanker):
    """Each contact sets a value from 0 up for its target: for its own sender or, if `shared`, for everyone."""

    def __init__(
        self, values_of: Callable[[Events, Task], Ints], shared: bool, stream: Stream, task: Task, *_: object
    ) -> None:
        super().__init__(stream)
        self._shared = shared
        self._events = Events(stream, ordered_keys(self._owners(stream.senders), stream.targets))
        self._values = values_of(self._events, task) * (self._events.counts > 0)

    def _owners(self, senders: Ints) -> Ints:
        return np.zeros_like(senders) if self._shared else senders

    def scores(self, queries: Queries, targets: Ints) -> Array:
        return self._values[self._events.latest(ordered_keys(self._owners(queries.senders), targets), queries.known)]

    def listing(self, queries: Queries, count: int, allowed: Mask) -> Listing:
        targets = self.stream.targets[self._events.contacts]
        is_last = run_starts(self._events.codes[::-1])[::-1]
        last = np.flatnonzero(is_last & (self._values > 0) & allowed[targets])
        last = last[np.argsort(-self._values[last], kind="stable")]
        standing = pd.DataFrame({"owner": self._owners(self._events.of(self.stream.senders, last)), "event": last})
        asked = pd.DataFrame({"owner": self._owners(queries.senders), "row": np.arange(len(queries))})
        rows, events = asked.merge(standing.groupby("owner").head(count + 1))[["row", "event"]].to_numpy().T
        return rows, targets[events], self._values[events]

    def standings(self, messages: Messages) -> tuple[Floats, Floats]:
        stream, events, asked = self.stream, self._events, messages.queries[messages.of_contact]
        # Each owner's values have a range of places to themselves in the tree.
        keys = ordered_keys(self._owners(stream.senders[events.contacts]), self._values)
        places = distinct(keys[1:])
        new = np.append(0, np.searchsorted(places, keys[1:], "right"))
        by_time = 1 + np.argsort(events.contacts[1:])
        owners, scores = self._owners(asked.senders), self.scores(asked, messages.targets)
        bounds = [ordered_keys(owners, np.maximum(scores - 1, 0)), ordered_keys(owners, scores)]
        at_most = np.searchsorted(places, [*bounds, ordered_keys(owners + 1, 0 * scores)], "right")
        tree, counts = np.zeros(len(places) + 1, np.int64), np.empty_like(at_most)
        count_standing(new[events.previous(by_time)], new[by_time], asked.known, at_most, tree, counts)
        ties, ahead = np.diff(counts, axis=0)
        ties = np.where(scores > 0, ties, stream.is_target.sum() - ahead)
        if not stream.two_mode:
            own = self.scores(asked, asked.senders)
            ties, ahead = ties - (own == scores), ahead - (own > scores)
        return scores, ahead + (ties + 1) / 2


def _contacts_so_far(events: Events, _task: Task) -> Ints:
    counts: Ints = np.searchsorted(events.stream.times, events.stream.times[events.contacts], "right")
    return counts


def _is_there(events: Events, _task: Task) -> Ints:
    return np.ones_like(events.counts)


def _count(events: Events, task: Task) -> Ints:
    """Of the contacts from senders who are evidence."""
    totals = np.cumsum(task.is_evidence(events.stream.snapshot)[events.stream.senders[events.contacts]])
    counts: Ints = totals - totals[np.arange(len(totals)) - events.counts]
    return counts


by_recency: FitNext = partial(_Standing, _contacts_so_far, False)
by_memory: FitNext = partial(_Standing, _is_there, False)
by_popularity: FitNext = partial(_Standing, _count, True)
