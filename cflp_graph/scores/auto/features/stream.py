"""The shortlist and the features of a sender's next target, each looked up as of the query's own moment."""

import numpy as np

from ....data.arrays import Array, Ints, Mask, ordered_keys
from ....splits.stream import Queries, Stream
from ...events import Events, Latest
from .moment import LONGEST_IDLE_TIME

LIFETIMES = {"instant": 1e-4, "fast": 1e-3, "medium": 1e-2, "slow": 1e-1}
"""As shares of the time that the training contacts span."""
COMPANIONS = 3
"""So many of a sender's latest partners say which other targets go with them."""


class StreamFeatures:
    """A contact of a node that is no evidence describes only its own pair and that node."""

    def __init__(self, stream: Stream, is_evidence: Mask, span: float) -> None:
        self._stream, self._span = stream, span
        self._lifetimes = {speed: share * span for speed, share in LIFETIMES.items()}
        senders, targets, every = stream.senders, stream.targets, np.arange(len(stream))
        known = np.searchsorted(stream.times, stream.times)
        shared = every[is_evidence[senders] & is_evidence[targets]]

        def by(keys: Array, contacts: Ints = shared) -> Events:
            contacts = contacts[keys[contacts] >= 0]
            return Events(stream, keys[contacts], contacts)

        self._pairs = by(ordered_keys(senders, targets), every)
        self._received, self._sent = by(targets, every[is_evidence[senders]]), by(senders)
        self._partners = Latest(by(senders, every), targets)
        self._callers = Latest(by(targets, every), senders)
        self._recent = Latest(by(np.zeros(len(stream), int), every), targets)
        self._shared_partners = Latest(self._sent, targets)
        is_first = self._pairs.latest(ordered_keys(senders, targets), known) == 0
        self._adopted = by(targets, every[is_first & is_evidence[senders]])
        self._adoptions = by(senders, shared[is_first[shared]])
        last = self._sent.of(targets, self._sent.latest(senders, known))
        self._repeats = by(senders, shared[(last == targets)[shared]])
        self._followers = Latest(by(np.where(last == targets, -1, last)), targets)
        self._steps = by(ordered_keys(last, targets))
        self._own_steps = by(self._step_keys(senders, last, targets, known))
        predecessors = self._received.of(senders, self._received.latest(targets, known))
        self._follows = by(ordered_keys(predecessors, senders))
        adoptions = shared[is_first[shared]]
        companions = self._companions(senders[adoptions], known[adoptions])
        keys = ordered_keys(companions, targets[adoptions, None])
        self._goes_with = Events(stream, keys[keys >= 0], np.repeat(adoptions, COMPANIONS)[keys.ravel() >= 0])

    def _step_keys(self, senders: Ints, last: Ints, targets: Ints, known: Ints) -> Ints:
        """Of a sender, their last target and the next. It is negative where they had no last."""
        pair = self._pairs.latest(ordered_keys(senders, last), known)
        first_of_pair = pair - self._pairs.counts[pair]
        return ordered_keys(np.where(pair > 0, first_of_pair, -1), targets)

    def _companions(self, senders: Ints, known: Ints) -> Ints:
        return _lists(senders, known, [(self._shared_partners, senders, COMPANIONS)])

    def shortlist(self, queries: Queries, partners: int, callers: int, followers: int, recent: int) -> Ints:
        """So many of the sender's latest targets, of who wrote to them, of what followed their last, and anyone's."""
        senders, known = queries.senders, queries.known
        sources = [
            (self._partners, senders, partners),
            (self._callers, senders, callers),
            (self._followers, self._companions(senders, known)[:, 0], followers),
            (self._recent, np.zeros(len(senders), int), recent),
        ]
        return _lists(senders, known, sources)

    def columns(self, queries: Queries, rows: Ints, targets: Ints) -> dict[str, Array]:
        """For each target, and the query of its row."""
        each, companions = queries[rows], self._companions(queries.senders, queries.known)[rows]
        columns = {name: values[rows] for name, values in self._of_senders(queries).items()}
        columns |= self._of_pairs(each, targets, columns)
        if not self._stream.two_mode:
            columns |= self._of_replies(each, targets, columns)
        return columns | self._of_sequences(each, targets, companions)

    def _of_senders(self, queries: Queries) -> dict[str, Array]:
        senders, known = queries.senders, queries.known
        columns = self._history("sender", self._sent, self._sent.latest(senders, known), queries)
        for name, events in (("repeats", self._repeats), ("new_targets", self._adoptions)):
            columns[f"sender_share_of_{name}"] = events.count(senders, known) / (columns["sender_contacts"] + 1)
        return columns

    def _of_pairs(self, queries: Queries, targets: Ints, of_senders: dict[str, Array]) -> dict[str, Array]:
        senders, known = queries.senders, queries.known
        pair = self._pairs.latest(ordered_keys(senders, targets), known)
        columns = self._history("pair", self._pairs, pair, queries)
        columns |= self._history("target", self._received, self._received.latest(targets, known), queries)
        columns |= self._history("target_new_senders", self._adopted, self._adopted.latest(targets, known), queries)
        sent, received = of_senders["sender_contacts"], columns["target_contacts"]
        known_then = np.where(pair > 0, self._pairs.contacts[pair] + 1, 0)
        return columns | {
            "pair_share_of_sender": columns["pair_contacts"] / (sent + 1),
            "pair_share_of_target": columns["pair_contacts"] / (received + 1),
            "sender_contacts_since_pair": sent - self._sent.count(senders, known_then),
            "target_contacts_since_pair": received - self._received.count(targets, known_then),
            "target_idle_over_sender_idle": columns["target_idle"] / of_senders["sender_idle"],
        }

    def _of_replies(self, queries: Queries, targets: Ints, others: dict[str, Array]) -> dict[str, Array]:
        senders, known = queries.senders, queries.known
        reverse = self._pairs.latest(ordered_keys(targets, senders), known)
        columns = self._history("reverse", self._pairs, reverse, queries)
        columns |= self._history("target_as_sender", self._sent, self._sent.latest(targets, known), queries)
        received_then = self._received.count(senders, self._pairs.contacts[reverse])
        return columns | {
            "reverse_idle_over_pair_idle": columns["reverse_idle"] / others["pair_idle"],
            "reverse_idle_over_sender_idle": columns["reverse_idle"] / others["sender_idle"],
            "received_since_reverse": self._received.count(senders, known) - received_then,
        }

    def _of_sequences(self, queries: Queries, targets: Ints, companions: Ints) -> dict[str, Array]:
        """What has followed the sender's last target, gone with their latest ones, or followed the target's sender."""
        senders, known, last = queries.senders, queries.known, companions[:, 0]
        last_senders = self._received.of(self._stream.senders, self._received.latest(targets, known))
        going_with = [self._goes_with.count(ordered_keys(each, targets), known) for each in companions.T]
        return {
            "steps_from_last": self._steps.count(ordered_keys(last, targets), known),
            "own_steps_from_last": self._own_steps.count(self._step_keys(senders, last, targets, known), known),
            "goes_with_partners": np.sum(going_with, axis=0),
            "follows_last_sender": self._follows.count(ordered_keys(last_senders, senders), known),
            "last_sender_contacts": self._sent.count(last_senders, known),
            "last_sender_contacts_with_target": self._pairs.count(ordered_keys(last_senders, targets), known),
        }

    def _history(self, name: str, events: Events, latest: Ints, queries: Queries) -> dict[str, Array]:
        times = queries.times
        columns = {f"{name}_{speed}": events.decayed(latest, times, life) for speed, life in self._lifetimes.items()}
        for what, event in (("idle", latest), ("idle_before", events.previous(latest))):
            columns[f"{name}_{what}"] = np.minimum((times - events.times[event]) / self._span, LONGEST_IDLE_TIME)
        return columns | {f"{name}_contacts": events.counts[latest]}


def _lists(senders: Ints, known: Ints, sources: list[tuple[Latest, Ints, int]]) -> Ints:
    """A row for each sender: from each source in turn, up to its quota for that row's key, and then -1."""
    lists = np.full((len(senders), sum(quota for *_, quota in sources) + 2), -1, np.int32)
    lists[:, 0] = senders  # so that none is listed as their own target
    for source, keys, quota in sources:
        source.add_to(lists, keys, known, quota)
    return lists[:, 1:-1]
