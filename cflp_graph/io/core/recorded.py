"""Who was recorded, and what that says of a chosen core.

They are the owners of the mailboxes, or else the few people who touch nearly every message.
"""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from ...data.arrays import Array, Ints, Mask
from ...data.links import Links, incidence
from ...data.network import Network, is_one_of, text_index
from ...errors import InputError
from ...messages import note
from ..tables.cells import matches
from ..tables.vocabulary import MAILING_LIST

STRAY_MESSAGES = 2
"""A pick that adds no more than this is no mailbox. Spam to hidden recipients makes such picks."""
STRAY_SHARE = 0.01
"""Nor is one that adds less than this share of what the average member did."""
LEAST_COVERED = 0.8
LARGEST_SHARE = 0.2
"""Of the nodes. A cover of any network is somewhat smaller than the network."""
PLAIN_SHARE = 0.1
"""Of the nodes. A group up to this size is evidence enough to speak up unasked."""
PLAIN_SIZE = 10
"""How many times as many messages as a stray pick a mailbox plainly has."""
WIDER_FACTOR = 3
"""A core with this many members for each recorded one is plainly too wide: near half its pairs cannot be seen."""
FEWEST_UNRECORDED = 10
"""Fewer could be chance, in a file of a few rows."""


@dataclass(frozen=True)
class Recorded:
    members: Mask
    covered: float
    """The share of the messages that have a member."""
    by_owners: bool = False

    @property
    def size(self) -> int:
        return int(self.members.sum())


def find_recorded(network: Network, largest_share: float = LARGEST_SHARE) -> Recorded | None:
    """None where the data shows no recorded group of at most this share of the nodes."""
    messages, owners = _messages_and_owners(network)
    # Owners who are in under half of the messages are not the whole story.
    if owners.any() and (covered := float(touched(messages, owners).mean())) >= 0.5:
        return Recorded(owners, covered, by_owners=True)
    most = int(largest_share * network.linked.sum())
    members = np.zeros(len(network.ids), bool)
    total = left = messages.shape[0]
    gains: list[int] = []
    for node, gain in greedy_cover(messages):
        if gain == total:
            return _only_person(network, messages)
        if _is_stray(gain, (total - left) / max(len(gains), 1)):
            break
        members[node] = True
        gains.append(gain)
        left -= gain
        # Gains only fall, so this is the best that the remaining places could do.
        if len(gains) > most or left - gain * (most - len(gains)) > (1 - LEAST_COVERED) * total:
            return None
    if not gains or left > (1 - LEAST_COVERED) * total:
        return None
    # A whole network's cover peters out. That of mailboxes leaves almost nothing, or stands far above what it leaves.
    if left > len(gains) / 2 and np.median(gains) < PLAIN_SIZE * STRAY_MESSAGES:
        return None
    return Recorded(_without_needless(messages, members), 1 - left / total)


def newly_recorded(network: Network, old: Network, members: Mask) -> Mask:
    """Whose mail an append brought: new owners, or whoever accounts for new messages that have no member."""
    messages, owners = _messages_and_owners(network)
    usual = np.count_nonzero(touched(messages, members)) / max(members.sum(), 1)
    before = signatures(messages_of(old.links, len(old.ids)), network.ids.get_indexer(old.ids))
    new = messages[~pd.Index(signatures(messages, np.arange(len(network.ids)))).isin(before)]
    unexplained = ~touched(new, members | owners)
    if owners.any() and unexplained.sum() <= len(unexplained) / 2:
        return owners
    joining = owners.copy()
    for node, gain in greedy_cover(new[unexplained]):
        if _is_stray(gain, usual):
            break
        joining[node] = True
    return joining


def _messages_and_owners(network: Network) -> tuple[csr_array, Mask]:
    """Without the posts that reach a mailbox and do not name its owner, which would make their list look recorded."""
    messages = messages_of(network.links, len(network.ids))
    owners = is_one_of(network.ids, text_index(list(network.rules.owners))) & network.linked
    if MAILING_LIST not in network.attributes or not owners.any():
        return messages, owners
    lists = np.zeros(len(network.ids), bool)
    lists[network.attributes.index[network.attributes[MAILING_LIST] == "yes"]] = True
    return messages[touched(messages, owners) | ~touched(messages, lists)], owners


def _is_stray(gain: int, usual: float) -> bool:
    return gain <= STRAY_MESSAGES or gain < STRAY_SHARE * usual


def _without_needless(messages: csr_array, members: Mask) -> Mask:
    """Someone who writes to many members is picked early, yet has no message that the others lack."""
    members = members.copy()
    numbers = np.flatnonzero(members)
    by_member = messages[:, numbers].tocsc()
    witnesses = np.bincount(by_member.indices, minlength=messages.shape[0])
    for place in np.argsort(np.diff(by_member.indptr), kind="stable"):
        own = by_member.indices[by_member.indptr[place] : by_member.indptr[place + 1]]
        if (witnesses[own] > 1).all():
            witnesses[own] -= 1
            members[numbers[place]] = False
    return members


def _only_person(network: Network, messages: csr_array) -> Recorded | None:
    """A mailbox of any size shows its owner, as the one in every message, or else the one in every link."""
    members = np.bincount(messages.indices, minlength=messages.shape[1]) == messages.shape[0]
    if members.sum() > 1:
        members = network.links.degrees(len(network.ids)) == len(network.links)
    return Recorded(members, 1.0) if members.sum() == 1 else None


def messages_of(links: Links, nodes: int) -> csr_array:
    """A row for each distinct set of people in a message. Without times, each link is a message."""
    if links.times is None or links.times.min() == links.times.max():
        return incidence(links.source, links.target, nodes)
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
    pairs = incidence(links.source[paired], links.target[paired], nodes)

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


def recorded_among(network: Network, chosen: Mask) -> Mask:
    found = find_recorded(network)
    if found is None:
        raise InputError(
            "--core-recorded finds no recorded group: no few people stand out as being in nearly every message. "
            "If everyone was recorded, leave the option out. If you know who was, list them with --core."
        )
    core = chosen & found.members
    if not core.any():
        raise InputError(f"{_finding(network, found)} The other core option chooses none of them.")
    within = f"the {core.sum():,} of them that the other option chooses" if core.sum() < found.size else "those alone"
    note(f"{_finding(network, found)} The core is {'that one' if found.size == 1 else within}.")
    _note_core_of_one(core)
    return core


def checked_for_width(network: Network, core: Mask, option: str) -> Recorded | None:
    """Refuse a core that is plainly wider than the record. In one person's mailbox, return that person instead."""
    size = int(np.sum(core & network.linked))
    if size <= FEWEST_UNRECORDED:
        return None
    # No larger group could meet the conditions below, and the bound lets the search give up early.
    found = find_recorded(network, min(PLAIN_SHARE, 2 * size / WIDER_FACTOR / network.linked.sum()))
    if found is None:
        return None
    inside = int(np.sum(core & found.members))
    # A cover that lies mostly outside the core may be no more than popular outsiders.
    if inside <= found.size / 2 and not found.by_owners:
        return None
    if size < WIDER_FACTOR * inside or size - inside < FEWEST_UNRECORDED:
        return None
    finding = f"{option} chooses {size:,} nodes, but far fewer seem to have been recorded. {_finding(network, found)}"
    if inside == found.size == 1 and "@" in network.ids[found.members][0]:
        note(f"{finding} The core is that person alone. If all {size:,} were recorded, give --all-recorded.")
        _note_core_of_one(found.members)
        return found
    advice = f"Add --core-recorded to keep the {inside:,} recorded"
    if not inside:
        advice = f"{option} chooses no owner. Give --core-recorded in its place"
    raise InputError(
        f"{finding} Two people who were not recorded cannot be seen to link, so every accuracy would be flattered. "
        f"{advice}, or --all-recorded if all {size:,} really were."
    )


def _finding(network: Network, found: Recorded) -> str:
    share = f"in {int(found.covered * 100)}% of the messages"
    if found.size == 1:
        evidence = "owns the mailbox" if found.by_owners else f"is {share}"
        return f"This is one person's record: {network.ids[found.members][0]!r} {evidence}."
    evidence = "own the mailboxes" if found.by_owners else f"are {share}"
    return f"{found.size:,} of the {network.linked.sum():,} nodes {evidence}."


def _note_core_of_one(core: Mask) -> None:
    if core.sum() == 1:
        note(
            "A core of one has no pairs of its own. For a page on its ties, run cflp report NAME. For who will be "
            "in touch again, run: cflp predict NAME --pairs existing. For ties that may lapse, use --pairs fading."
        )


def note_what_was_found(network: Network) -> None:
    found = find_recorded(network, PLAIN_SHARE)
    if found and (found.by_owners or network.linked.sum() - found.size >= FEWEST_UNRECORDED):
        note(
            f"{_finding(network, found)} If no one else was recorded, with every node as core "
            "every accuracy will be flattered: load again with --replace --core-recorded"
        )
        if network.linked.sum() - found.size >= FEWEST_UNRECORDED:
            return  # the commonest domain would be too wide a core, or the wrong one
    _suggest_domains(network)


def _suggest_domains(network: Network) -> None:
    ids = pd.Series(network.ids[network.linked])
    mail = ids[matches(ids, r"\S+@\S+")]
    if len(mail) > len(ids) / 2:
        domains = mail.str.replace(r".*@", "", regex=True).value_counts().head(5)
        # The name of a domain is the sender's text, and this line gets pasted into a shell.
        pattern = "@" + re.sub(r"[^\w-]", lambda mark: r"\." if mark[0] == "." else ".", domains.index[0]) + "$"
        note(
            f"No core was given, so every address is core. The commonest domains: "
            f"{', '.join(f'{name} ({count:,})' for name, count in domains.items())}. "
            f"To choose one, load again with --replace --core-match '{pattern}'"
        )
