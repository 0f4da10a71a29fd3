"""The messages that both ends got, and how large the messages of each are."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ....data.arrays import Array, Floats, Ints, run_starts
from ...kernels.features import sum_shared
from .moment import LIFETIMES, Moment, decayed, sum_of_runs
from .table import Columns, Family, Feature, rising

MOST_RECIPIENTS = 100
"""A larger message introduces nobody, and its pairs would be too many to count."""


class SharedMessages(Family):
    """Each counts less for being old or having many recipients."""

    def __init__(self, moment: Moment) -> None:
        messages = moment.messages
        is_shared = (
            (messages.all_sizes > 1) & (messages.sizes <= MOST_RECIPIENTS) & moment.is_evidence[messages.senders]
        )
        shared = np.flatnonzero(is_shared)
        self._recipients = messages.recipients()[shared]
        self._received = self._recipients[:, : moment.snapshot.core].tocsc()
        ages = moment.age_of(messages.times[shared])
        self._weights = np.array([decayed(ages, life) for life in LIFETIMES.values()]) / (messages.sizes[shared] + 1)

    def columns(self, first: Ints, second: Ints) -> Columns:
        received, recipients = ((rows.indptr, rows.indices) for rows in (self._received, self._recipients))
        slots = np.zeros(self._recipients.shape[1], np.int32)
        sums = np.zeros((len(LIFETIMES), len(first)))
        starts = np.flatnonzero(run_starts(first))
        offsets = np.append(starts, len(first))
        sum_shared(first[starts], offsets, second, received, recipients, self._weights, slots, sums)
        logs = np.log(sums + 0.01)
        return {rising(f"log_shared_messages_{speed}"): row for speed, row in zip(LIFETIMES, logs, strict=True)}


class MessageSizes(Family):
    """Means of the logarithm, in which recent messages count most. Whoever writes to many soon reaches more."""

    def __init__(self, moment: Moment) -> None:
        messages = moment.messages

        def by_node(by_contact: Array) -> Array:
            return moment.sum_by_node(moment.sum_by_link(by_contact))

        by_sender = partial(sum_of_runs, offsets=messages.node_offsets)
        sent = decayed(moment.age_of(messages.times), 1) * (messages.sizes > 0)
        self.traits = {
            Feature("size_of_messages"): _mean_logs(moment.message_sizes, decayed(moment.contact_ages, 1), by_node),
            Feature("size_of_messages_sent"): _mean_logs(np.maximum(messages.sizes, 1), sent, by_sender),
        }


def _mean_logs(sizes: Ints, weights: Floats, by_node: Callable[[Array], Array]) -> Floats:
    """It fades to 0 for a node that has long been idle."""
    means: Floats = by_node(np.log(sizes, dtype=np.float32) * weights) / (by_node(weights) + 0.01)
    return means
