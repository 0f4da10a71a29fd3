"""How often a member and an outsider got the same message."""

import numpy as np
from scipy import sparse

from ....data.arrays import Array, Ints, Mask, distinct
from ..shared.activity import SPEEDS, Activity
from ..table import FeatureFamily

MOST_RECIPIENTS = 100
"""A larger message introduces nobody, and its pairs would be too many to count."""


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
