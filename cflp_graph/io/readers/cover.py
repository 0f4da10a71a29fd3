"""A network's messages, and the few nodes that touch them all."""

import heapq
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from ...data.arrays import Array, Ints, Mask
from ...data.links import Links


def messages_of(links: Links, nodes: int) -> csr_array:
    """A row for each distinct set of people in a message. Without times, each link is a message."""
    if links.times is None or links.times.min() == links.times.max():
        return _pairs(links.source, links.target, nodes)
    source, target, _ = links.contacts()
    crowded = np.flatnonzero(_may_share_an_instant(source, target, links.times))
    source, target = source[crowded], target[crowded]
    instant = pd.factorize(links.times[crowded])[0] * nodes
    ends, visits = pd.factorize(np.concatenate([instant + source, instant + target]))
    at_source, at_target = np.split(ends, 2)
    busy = np.bincount(ends)
    message = np.where(busy[at_source] >= busy[at_target], at_source, at_target)
    # A message is a star. Coarse times also chain unrelated contacts together, and those stay apart.
    in_star = (busy[at_source] == 1) != (busy[at_target] == 1)
    alone = ~in_star | (np.bincount(message[in_star], minlength=len(visits))[message] == 1)
    grouped = np.bincount(np.searchsorted(links.offsets, crowded[~alone], "right") - 1, minlength=len(links))
    paired = grouped < links.sizes
    pairs = _pairs(links.source[paired], links.target[paired], nodes)

    if alone.all():
        return pairs
    rows, numbers = pd.factorize(message[~alone])
    senders = visits[numbers] % nodes
    recipients = source[~alone] + target[~alone] - senders[rows]
    cells = np.append(rows, np.arange(len(senders))), np.append(recipients, senders)
    groups = csr_array((np.ones(len(cells[0]), bool), cells), shape=(len(senders), nodes))
    groups = groups[~pd.Index(signatures(groups, np.arange(nodes))).duplicated()]
    return csr_array(vstack([pairs, groups], format="csr"))


def _may_share_an_instant(source: Ints, target: Ints, times: Array) -> Mask:
    """Every contact with an end that has another at the same time, and a few more. Sorting hashes is quick."""
    instants = pd.util.hash_array(times + 0.0)  # the sum also makes -0.0 and 0.0 one
    visits = np.concatenate([instants + ends.astype(np.uint64) for ends in (source, target)])
    ordered = np.sort(visits)
    slots = np.uint64(2 ** len(visits).bit_length() - 1)
    repeated = np.zeros(int(slots) + 1, bool)
    repeated[ordered[1:][ordered[1:] == ordered[:-1]] & slots] = True
    at_source, at_target = np.split(repeated[(visits & slots).view(np.int64)], 2)
    return np.asarray(at_source | at_target)


def _pairs(source: Ints, target: Ints, nodes: int) -> csr_array:
    ends = np.column_stack([source, target]).ravel().astype(np.int32)
    starts = np.arange(0, len(ends) + 1, 2, dtype=np.int32)
    return csr_array((np.ones(len(ends), bool), ends, starts), shape=(len(source), nodes))


def signatures(messages: csr_array, numbers: Ints) -> Array:
    """For each message, a 64-bit hash of its people under these numbers."""
    hashes = pd.util.hash_array(numbers.astype(np.int64) + 1)
    return np.add.reduceat(hashes[messages.indices], messages.indptr[:-1])


def touched(messages: csr_array, nodes: Mask) -> Mask:
    """Which messages have one of these nodes."""
    return np.asarray(messages @ nodes, bool)


def greedy_cover(messages: csr_array) -> Iterator[tuple[int, int]]:
    """Again and again, the node in the most messages not yet covered, and how many those are. Ties go by number."""
    by_node = messages.tocsc()
    uncovered = np.ones(messages.shape[0], bool)
    queue = [(-count, node) for node, count in enumerate(np.diff(by_node.indptr).tolist()) if count]
    heapq.heapify(queue)
    left = len(uncovered)
    while left:
        promised, node = heapq.heappop(queue)
        own = by_node.indices[by_node.indptr[node] : by_node.indptr[node + 1]]
        gain = int(np.count_nonzero(uncovered[own]))
        if gain == -promised:
            uncovered[own] = False
            left -= gain
            yield node, gain
        elif gain:
            heapq.heappush(queue, (-gain, node))
