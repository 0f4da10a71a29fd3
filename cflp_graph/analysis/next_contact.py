"""Whom each sender contacts next: how well a score ranks them, by the Temporal Graph Benchmark's rules, and lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .. import limits
from ..data.arrays import Array, Floats, Ints, ordered_keys, places_in_runs
from ..errors import InputError
from ..scores.events import Events
from ..scores.next_target import TargetRanker
from ..scores.score import Score
from ..splits.candidates import Choice
from ..splits.seeds import Purpose, Trial
from ..splits.stream import NEXT, Messages, Queries, Stream
from ..splits.task import Task
from ..workers import cached_property
from .evaluation import Measured
from .experiment import Basis
from .leads import COMPARED, HeldOut, LinkMetrics
from .prediction import Listed

BUSY_LATELY = 0.02
"""The share of the record's length over which a sender's activity is judged."""


@dataclass(frozen=True)
class StreamExperiment:
    """A model is fitted on the contacts before `validation`, and tested on those from `test` on."""

    stream: Stream
    task: Task
    d: int
    validation: int
    test: int
    seed: int = 0

    @cached_property
    def messages(self) -> Messages:
        messages = self.stream.messages(self.test, len(self.stream))
        if not len(messages.targets) or self.stream.choices < 2:
            raise InputError("To test who is contacted next, a member must write in the test part, and have a choice.")
        return messages

    def ranker(self, score: Score) -> TargetRanker:
        return score.target_ranker(self.stream, self.task, self.validation, Trial(self.seed).rng(Purpose.SCORE))


def evaluate_next(experiment: StreamExperiment, scores: Sequence[Score], k: int) -> Measured:
    stream, messages = experiment.stream, experiment.messages
    asked, snapshot = messages.queries[messages.of_contact], stream.snapshot
    pairs = Events(stream, ordered_keys(stream.senders, stream.targets))
    is_first = pairs.count(ordered_keys(asked.senders, messages.targets), asked.known) == 0
    negatives = np.maximum(stream.choices - np.bincount(messages.of_contact)[messages.of_contact], 1)
    held_out = HeldOut.of_pairs(snapshot.ids, asked.senders, messages.targets, int(negatives.sum()))
    start, end, count = float(stream.times[experiment.test]), float(stream.times[-1]), len(asked)
    rows, link_metrics = [], []
    for score in scores:
        ranks, is_considered = experiment.ranker(score).ranks(messages)
        by_contact = pd.DataFrame({"auc": 1 - (ranks - 1) / negatives, "mrr": 1 / ranks, "hits_at_k": ranks <= k})
        row = by_contact.mean().to_dict() | {"score": score.name, "coverage": is_considered.mean()}
        for part, own in (("repeated", ~is_first), ("first", is_first)):
            row |= by_contact.loc[own, ["mrr", "hits_at_k"]].mean().add_suffix(f"_{part}").to_dict()
        rows.append(row)
        link_metrics.append(LinkMetrics.of([held_out], [by_contact.reindex(columns=COMPARED).to_numpy(float).T]))
    shared = {"calibration": "none", "k": k, "d": experiment.d, "test_links": count, "first_contacts": is_first.sum()}
    frame = pd.DataFrame(rows).assign(**shared, test_fraction=1 - experiment.test / len(stream))
    fringe = snapshot.nodes - snapshot.core
    basis = Basis("temporal", start, snapshot.core, fringe, count, int(is_first.sum()), stream.choices, NEXT, end)
    return Measured(basis, frame.assign(trials=1), frame.assign(trial=1, start=start, end=end), tuple(link_metrics))


class NextPredictor:
    """Lists for members who write where the record ends. It answers as a `Predictor` does."""

    pnr = by_loss = False
    new_links = new_links_took = None

    def __init__(self, ranker: TargetRanker, task: Task, d: int) -> None:
        self._ranker, self._stream, self.task, self.d = ranker, ranker.stream, task, d
        self.snapshot = self._stream.snapshot
        self.start = self.snapshot.history.end
        self._pairs = Events(self._stream, ordered_keys(self._stream.senders, self._stream.targets))
        self._members = np.arange(self.snapshot.core)
        self.unfiltered = self.snapshot.core * self._stream.choices

    def top(self, count: int, choice: Choice) -> Listed:
        """Probabilities are for a member who writes, so here they are weighed by how often each has done so lately."""
        wanted = choice.allowed if choice.wanted is None else choice.wanted
        sides = [
            self._lists(self._members[senders[self._members]], count, replace(choice, allowed=targets))
            for senders, targets in ((wanted, choice.allowed), (choice.allowed & ~wanted, wanted))
        ]
        senders, targets, scores = (
            np.concatenate([getattr(side, name) for side in sides]) for name in ("sources", "targets", "ranked_by")
        )
        priority = scores * self._activity[senders] if self._ranker.gives_probabilities else scores
        top = np.argsort(-priority, kind="stable")[:count]
        candidates = sum(side.candidates for side in sides)
        return Listed(np.arange(len(top)) + 1, senders[top], targets[top], scores[top], candidates)

    def top_for(self, node: int, count: int, choice: Choice) -> Listed:
        if node >= self.snapshot.core:
            raise InputError("--pairs next is for a member. Of an outsider's contacts, only a part is recorded.")
        return self._lists(np.array([node]), count, choice)

    def top_per_member(self, count: int, choice: Choice) -> Listed:
        senders = self._members[choice.allowed[self._members]]
        limits.PREDICTIONS.check(len(senders) * min(count, self._stream.choices), "The lists that --per-node asks for")
        return self._lists(senders, count, choice)

    def scored(self, sources: Ints, targets: Ints) -> pd.DataFrame:
        """A target that is off the sender's shortlist has no score."""
        scores = self._ranker.scores(self._queries(sources), targets)
        is_scored = (sources < self.snapshot.core) & self._stream.is_target[targets] & (sources != targets)
        return pd.DataFrame(self._columns(sources, targets, np.where(is_scored & (scores >= 0), scores, np.nan)))

    def rows(self, listed: Listed, attributes: Sequence[str] = ()) -> pd.DataFrame:
        """With the sender's own contacts of each target so far."""
        known = self._queries(listed.sources).known
        latest = self._pairs.latest(ordered_keys(listed.sources, listed.targets), known)
        last_contact = pd.Series(self.snapshot.clock.moments(self._pairs.of(self._stream.times, latest)))
        columns = {"rank": listed.ranks} | self._columns(listed.sources, listed.targets, listed.ranked_by)
        columns |= {"last_contact": last_contact.where(latest > 0), "contacts": self._pairs.counts[latest]}
        return pd.DataFrame(columns | listed.attributes(self.snapshot, attributes))

    def _columns(self, sources: Ints, targets: Ints, scores: Floats) -> dict[str, Array]:
        source, target = (self.snapshot.ids[ends].to_numpy(object) for ends in (sources, targets))
        probabilities = np.where(self._ranker.gives_probabilities, scores, np.nan)
        return {"source": source, "target": target, "score": scores, "probability": probabilities}

    def _queries(self, senders: Ints) -> Queries:
        return Queries(senders, np.full(len(senders), self.start), np.full(len(senders), len(self._stream)))

    @cached_property
    def _activity(self) -> Floats:
        """Each member's decayed count of messages."""
        messages = self._stream.messages(0, len(self._stream)).queries
        weights = np.exp((messages.times - self.start) / (BUSY_LATELY * self.snapshot.history.length))
        return np.bincount(messages.senders, weights, self.snapshot.core).astype(float)

    def _lists(self, senders: Ints, count: int, choice: Choice) -> Listed:
        """Each sender's `count` best, in turn."""
        allowed = choice.allowed & self._stream.is_target
        allowed[: choice.least_second] = False
        rows, targets, scores = self._ranker.listing(self._queries(senders), count, allowed)
        kept = np.flatnonzero(allowed[targets] & (targets != senders[rows]))
        kept = kept[np.lexsort((-scores[kept], rows[kept]))]
        ranks = places_in_runs(np.bincount(rows[kept])) + 1
        kept, ranks = kept[ranks <= count], ranks[ranks <= count]
        candidates = len(senders) * int(allowed.sum()) - int(allowed[senders].sum())
        return Listed(ranks, senders[rows[kept]], targets[kept], scores[kept].astype(float), candidates)
