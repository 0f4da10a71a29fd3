"""How often a member and an outsider got the same message, and how large the messages of each are."""

import numpy as np
from scipy import sparse

from ....data.arrays import Array, Ints, Mask, distinct
from ..shared.activity import SPEEDS, Activity
from ..table import FeatureFamily

MOST_RECIPIENTS = 100
"""A larger message introduces nobody, and its pairs would be too many to count."""
LEAST_WEIGHT = 0.01
"""It is added to the weights of a mean, which so fades to 0 for a node that has long been idle."""


class SharedMessages(FeatureFamily):
    """Each counts less for being old or having many recipients. Only members write to outsiders."""

    names = ("log_shared_messages_medium", "log_shared_messages_slow")

    def __init__(self, activity: Activity, is_evidence: Mask) -> None:
        messages = activity.messages
        core = activity.snapshot.core
        shared = np.flatnonzero((messages.sizes > 1) & (messages.senders < core))
        recipients = messages.recipients()[shared]
        sizes = recipients @ is_evidence.astype(float)
        small = sizes <= MOST_RECIPIENTS
        self._recipients = recipients[small]
        ages = messages.ages[shared[small]]
        self._received = [
            sparse.csr_array(self._recipients[:, :core].T.multiply(np.exp(-ages / SPEEDS[speed]) / (sizes[small] + 1)))
            for speed in ("medium", "slow")
        ]

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        members = distinct(first)
        rows = np.searchsorted(members, first)
        columns = []
        for received in self._received:
            counts = received[members] @ self._recipients
            counts.sort_indices()
            columns.append(np.log(counts[rows, second] + 0.01) if len(first) else np.zeros(0))
        return columns


class MessageSizes(FeatureFamily):
    """Means of the logarithm, in which recent messages count most. Whoever writes to many soon reaches more."""

    names = ("member_size_of_messages", "outsider_size_of_messages", "member_size_sent", "outsider_size_sent")

    def __init__(self, activity: Activity) -> None:
        messages, nodes = activity.messages, activity.snapshot.nodes
        recency = np.exp(-activity.contact_ages)
        sums = activity.sum_by_node(activity.sum_by_link(recency * np.log(messages.size_by_contact())))
        self._of_all = sums / (activity.sum_by_node(activity.sum_by_link(recency)) + LEAST_WEIGHT)

        sizes = messages.recipients() @ activity.is_evidence.astype(np.float32)
        recency = np.where(sizes > 0, np.exp(-messages.ages), 0)
        sent = np.bincount(messages.senders, recency * np.log(np.maximum(sizes, 1)), nodes)
        self._of_sent = sent / (np.bincount(messages.senders, recency, nodes) + LEAST_WEIGHT)

    def columns(self, first: Ints, second: Ints) -> list[Array]:
        return [self._of_all[first], self._of_all[second], self._of_sent[first], self._of_sent[second]]
