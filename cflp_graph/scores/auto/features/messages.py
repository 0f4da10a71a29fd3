"""The messages that both ends got, and how large the messages of each are."""

import numpy as np
from scipy import sparse

from ....data.arrays import Floats, Ints, offsets_of, run_starts
from ...kernels.features import sum_shared
from .moment import LIFETIMES, Moment, decayed
from .table import Columns, Family, Feature, rising

MOST_RECIPIENTS = 100
"""A larger message introduces nobody, and its pairs would be too many to count."""


class SharedMessages(Family):
    """Each counts less for being old or having many recipients."""

    def __init__(self, moment: Moment) -> None:
        (sizes, so_far), ends = moment.messages, moment.links.contacts()[:2]
        fewest = 2 if moment.task.evidence is None else 1  # the outsider of a pair need not be evidence
        contacts, side = np.divmod(np.flatnonzero((fewest <= sizes) & (sizes <= MOST_RECIPIENTS)), 2)
        senders, recipients = (np.where(side, each[1][contacts], each[0][contacts]) for each in (ends, ends[::-1]))
        is_shared = moment.is_evidence[senders]
        contacts, side, senders, recipients = (each[is_shared] for each in (contacts, side, senders, recipients))
        among_all = offsets_of(moment.message_counts)[senders] + so_far[contacts, side]
        numbers = np.cumsum(np.bincount(among_all, minlength=1) > 0, dtype=np.int32)
        messages, shape = numbers[among_all] - 1, (numbers[-1], moment.snapshot.nodes)
        self._recipients = sparse.csr_array((np.ones(len(messages), np.int8), (messages, recipients)), shape=shape)
        self._received = self._recipients[:, : moment.snapshot.core].tocsc()
        ages, size = np.empty((2, shape[0]))
        ages[messages], size[messages] = moment.contact_ages[contacts], sizes[contacts, side]
        self._weights = np.array([decayed(ages, life) for life in LIFETIMES.values()]) / (size + 1)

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
        links, recency = moment.links, decayed(moment.contact_ages, 1)
        logs = np.log(moment.message_sizes, dtype=np.float32)
        in_all = (moment.sum_by_node(moment.sum_by_link(each)) for each in (logs * recency, recency))
        sent = np.zeros((2, moment.snapshot.nodes))
        ends = links.source, links.target
        for senders, recipients, sizes in zip(ends, ends[::-1], moment.messages.sizes.T, strict=True):
            sizes = np.maximum(sizes, 1)
            shares = recency / sizes  # so that a message counts once
            for sums, values in zip(sent, (np.log(sizes, dtype=np.float32) * shares, shares), strict=True):
                sums += np.bincount(senders, moment.sum_by_link(values) * moment.is_evidence[recipients], len(sums))
        self.traits = {Feature("size_of_messages"): _mean(*in_all), Feature("size_of_messages_sent"): _mean(*sent)}


def _mean(totals: Floats, weights: Floats) -> Floats:
    """It fades to 0 for a node that has long been idle."""
    means: Floats = totals / (weights + 0.01)
    return means
