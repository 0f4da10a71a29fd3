"""How often a member and an outsider got the same message, and how large the messages of each are."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ....data.arrays import Array, Floats, Ints, run_starts
from ...kernels.shared_messages import sum_shared
from ..shared.activity import SPEEDS, Activity, Messages, decayed, sum_of_runs
from ..table import FeatureFamily

MOST_RECIPIENTS = 100
"""A larger message introduces nobody, and its pairs would be too many to count."""
LEAST_WEIGHT = 0.01
"""It is added to the weights of a mean, which so fades to 0 for a node that has long been idle."""


class SharedMessages(FeatureFamily):
    """Each counts less for being old or having many recipients. Only members write to outsiders."""

    names = ("log_shared_messages_medium", "log_shared_messages_slow")

    def __init__(self, activity: Activity, messages: Messages) -> None:
        core = activity.snapshot.core
        sizes = messages.evident_sizes
        shared = np.flatnonzero((messages.sizes > 1) & (sizes <= MOST_RECIPIENTS) & (messages.senders < core))
        self._recipients = messages.recipients()[shared]
        self._received = self._recipients[:, :core].tocsc()
        decays = np.array([decayed(messages.ages[shared], SPEEDS[speed]) for speed in ("medium", "slow")])
        self._weights = decays / (sizes[shared] + 1)

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        received, recipients = ((rows.indptr, rows.indices) for rows in (self._received, self._recipients))
        slots = np.zeros(self._recipients.shape[1], np.int32)
        sums = np.zeros((len(self.names), len(first)))
        starts = np.flatnonzero(run_starts(first))
        sum_shared(
            first[starts], np.append(starts, len(first)), second, received, recipients, self._weights, slots, sums
        )
        return list(np.log(sums + 0.01))


class MessageSizes(FeatureFamily):
    """Means of the logarithm, in which recent messages count most. Whoever writes to many soon reaches more."""

    names = ("member_size_of_messages", "outsider_size_of_messages", "member_size_sent", "outsider_size_sent")

    def __init__(self, activity: Activity, messages: Messages) -> None:
        def by_node(by_contact: Array) -> Array:
            return activity.sum_by_node(activity.sum_by_link(by_contact))

        by_sender = partial(sum_of_runs, offsets=messages.node_offsets)
        recency = decayed(activity.contact_ages, 1)
        self._of_all = _mean_logs(messages.size_by_contact(), recency, by_node)
        recency = decayed(messages.ages, 1)
        recency[messages.evident_sizes == 0] = 0
        self._of_sent = _mean_logs(np.maximum(messages.evident_sizes, 1), recency, by_sender)

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        return [self._of_all[first], self._of_all[second], self._of_sent[first], self._of_sent[second]]


def _mean_logs(sizes: Ints, weights: Floats, by_node: Callable[[Array], Array]) -> Floats:
    terms = np.log(sizes)
    terms *= weights
    means: Floats = (by_node(terms) / (by_node(weights) + LEAST_WEIGHT)).astype(np.float32)
    return means
