"""The likeliest hits, each with its chance and the common neighbours behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ..data.addresses import is_automated
from ..data.arrays import Array, Floats, Ints, Mask, key_pairs, offsets_of, pair_keys, places_in_runs
from ..data.snapshot import Snapshot
from ..data.vectors import plain_values
from ..errors import InputError
from ..scores.scorer import HIGHEST_PROBABILITY, Derived, Scorer
from ..scores.ties import decayed_count
from ..splits.candidates import Choice, Ties
from ..splits.seeds import Purpose, Trial
from ..splits.splitters import FEWEST_LINKS
from ..splits.task import Task
from ..workers import cached_property
from .method import Method
from .per_node import top_per_member
from .pnr import Calibration, NoValidationFolds, calibrate
from .top import Ranked, top_among, top_pairs
from .volume import Volumes, lists_by_loss

HORIZONS_OF_MEMORY = 4
"""In so many, a contact comes to count half as much towards knowing someone."""


@dataclass(frozen=True)
class Listed:
    """One list, or several in a row."""

    ranks: Ints
    sources: Ints
    targets: Ints
    ranked_by: Floats
    candidates: int
    """How many pairs they were chosen from."""

    def attributes(self, snapshot: Snapshot, names: Sequence[str]) -> dict[str, Array]:
        """A column for each end's value of each."""
        columns = {}
        for name in names:
            values = plain_values(snapshot.attributes, name, shown=True)
            columns[f"source_{name}"] = values.reindex(self.sources).to_numpy(object)
            columns[f"target_{name}"] = values.reindex(self.targets).to_numpy(object)
        return columns


@dataclass(frozen=True)
class Predictor:
    """A method that is fitted on all the data, and ready to list."""

    d: int
    plain: Scorer
    calibration: Calibration | None
    pnr: bool
    start: float | None
    """Where the record ends, whatever part of the fringe is used."""
    by_loss: bool = False
    """Whether fading ties are listed by the contacts that they are expected to lose."""

    @staticmethod
    def fit(whole: Snapshot, task: Task, method: Method, trial: Trial, pnr: bool = False) -> "Predictor":
        d, snapshot, task = method.prefix(whole, task, trial)
        plain = method.score.scorer(snapshot, task, trial.rng(Purpose.SCORE))
        can_calibrate = len(task.known_keys(snapshot)) >= FEWEST_LINKS
        if pnr and not can_calibrate:
            raise InputError(f"--pnr needs at least {FEWEST_LINKS} links to learn from.")
        calibration = None
        if can_calibrate and (pnr or not method.score.gives_probabilities):
            try:
                calibration = calibrate(snapshot, task, method.score, trial.rng(Purpose.CALIBRATION))
            except NoValidationFolds:
                if pnr:
                    raise
        return Predictor(d, plain, calibration, pnr, _start(whole, task), lists_by_loss(method.score, task) and not pnr)

    @property
    def snapshot(self) -> Snapshot:
        return self.plain.snapshot

    @property
    def task(self) -> Task:
        return self.plain.task

    @cached_property
    def volumes(self) -> Volumes:
        return Volumes(self.snapshot, self.task)

    @cached_property
    def ranker(self) -> Scorer:
        """What orders the lists."""
        if self.by_loss:
            return self.volumes.by_loss()
        return self.calibration.rerank(self.plain) if self.calibration and self.pnr else self.plain

    @cached_property
    def new_links(self) -> int | None:
        """Without a window, the probabilities are for the time until there are this many more links of the kind."""
        if self.task.window is not None:
            return None
        return max(round(self.task.growth * len(self.task.known_keys(self.snapshot))), 1)

    @cached_property
    def new_links_took(self) -> float | None:
        """How long the core took over its latest `new_links`, up to the end of the record."""
        if self.new_links is None or self.start is None:
            return None
        times = self.snapshot.links.first[self.snapshot.within_core]
        times = np.sort(times[times < self.start])
        if len(times) <= self.new_links:
            return None
        return float(self.start - times[-self.new_links - 1])

    def probabilities(self, scores: Floats) -> Floats:
        if self.calibration is None:
            return np.minimum(self.plain.probabilities(scores), HIGHEST_PROBABILITY)
        return np.minimum(self.calibration.probabilities(scores, self.task, self.pnr), HIGHEST_PROBABILITY)

    def _among(self, choice: Choice) -> Scorer:
        """The ranker. Ties can be listed, so there it has only the chosen ones as candidates."""
        if not isinstance(ties := self.plain.candidates, Ties):
            return self.ranker
        links = self.snapshot.links
        return Derived(self.ranker, Ties(self.snapshot, ties.chosen & choice.keeps(links.source, links.target)))

    def top(self, count: int, choice: Choice, longer: Ranked | None = None) -> Listed:
        """The `count` best pairs of this choice. Of two members, a wanted one is the source.

        They are taken from a `longer` list of the best of all candidates, if that has enough of them.
        """
        ranker = self._among(choice)
        is_chosen = isinstance(ranker.candidates, Ties) or (choice.wanted is None and choice.allowed.all())
        total = ranker.candidates.count
        if not is_chosen:
            total = sum(sign * ranker.candidates.count_allowed(nodes) for sign, nodes in choice.terms)
        if longer is not None and len(kept := np.flatnonzero(choice.keeps(*longer.pairs))[:count]) == min(count, total):
            ranked = Ranked(longer.keys[kept], longer.scores[kept])
        else:
            ranked = top_pairs(ranker, count, choice=None if is_chosen else choice)
        sources, targets = ranked.pairs
        if choice.wanted is not None:
            swap = ~choice.wanted[sources] & (targets < self.snapshot.core)
            sources, targets = np.where(swap, [targets, sources], [sources, targets])
        return Listed(np.arange(len(ranked.keys)) + 1, sources, targets, ranked.scores, total)

    def top_for(self, node: int, count: int, choice: Choice) -> Listed:
        """The node's `count` best pairs whose other end is allowed. It is their source."""
        keys = self.plain.candidates.of_node(node)
        keys = keys[replace(choice, wanted=np.arange(self.snapshot.nodes) == node).keeps(*key_pairs(keys))]
        ranked = top_among(self.ranker, keys, count)
        first, second = ranked.pairs
        targets = np.where(first == node, second, first)
        return Listed(np.arange(len(targets)) + 1, np.full_like(targets, node), targets, ranked.scores, len(keys))

    def top_per_member(self, count: int, choice: Choice) -> Listed:
        """What `top_for` gives for each allowed member."""
        ranker = self._among(choice)
        owners, partners, scores = top_per_member(ranker, count, choice.allowed)
        ranks = places_in_runs(np.bincount(owners)) + 1
        return Listed(ranks, owners, partners, scores, ranker.candidates.count_allowed(choice.allowed))

    def scores_of(self, listed: Listed) -> Floats:
        """The plain scores, whatever ordered the list."""
        if self.ranker is self.plain or not len(listed.ranks):
            return listed.ranked_by
        return self.plain.pairs(*key_pairs(pair_keys(listed.sources, listed.targets)))

    def scored(self, sources: Ints, targets: Ints) -> pd.DataFrame:
        """The score and the probability of each of these pairs that is a candidate."""
        first, second = key_pairs(pair_keys(sources, targets))
        scores, probabilities = np.full((2, len(first)), np.nan)
        known = self.plain.candidates.contains(first, second)
        if known.any():
            scores[known] = self.plain.pairs(first[known], second[known])
            probabilities[known] = self.probabilities(scores[known])
        ids = self.ids
        return pd.DataFrame(
            {"source": ids[sources], "target": ids[targets], "score": scores, "probability": probabilities}
        )

    def rows(self, listed: Listed, attributes: Sequence[str] = ()) -> pd.DataFrame:
        """A row for each pair, with these attributes of both ends."""
        keys = pair_keys(listed.sources, listed.targets)
        scores = self.scores_of(listed)
        columns = {
            "rank": listed.ranks,
            "source": self.ids[listed.sources],
            "target": self.ids[listed.targets],
            "score": scores,
            "probability": self.probabilities(scores),
        }
        columns |= self._common_neighbours(*key_pairs(keys))
        if self.task.pairs.are_ties:
            columns |= self._contacts(keys)
        return pd.DataFrame(columns | listed.attributes(self.snapshot, attributes))

    @cached_property
    def ids(self) -> Array:
        ids: Array = self.snapshot.ids.to_numpy(object)
        return ids

    @cached_property
    def _link_keys(self) -> Ints:
        return self.snapshot.links.keys

    @cached_property
    def _may_be_reason(self) -> Mask:
        return self.task.is_evidence(self.snapshot) & ~is_automated(self.snapshot)

    @cached_property
    def _strengths(self) -> Floats:
        assert self.task.window is not None
        return decayed_count(self.snapshot.links, self.task.window, half_life=HORIZONS_OF_MEMORY)

    def _contacts(self, keys: Ints) -> dict[str, Array]:
        links = self.snapshot.links
        assert links.times is not None
        places = np.searchsorted(self._link_keys, keys)
        starts, ends = links.offsets[places], links.offsets[places + 1]
        columns = {"last_contact": self.snapshot.clock.moments(links.times[ends - 1]), "contacts": ends - starts}
        return columns | {"usual": self.volumes.usual[places], "expected": self.volumes.expected[places]}

    def _common_neighbours(self, first: Ints, second: Ints) -> dict[str, Array]:
        """Each pair's among those that are evidence and no robots, the most particular to it (lowest degree) first.

        For a member and an outsider, those who know the outsider best come first: they could introduce the two.
        """
        graph = self.snapshot.adjacency
        shared = graph.shared(first, second)
        pairs = np.repeat(np.arange(len(first)), np.diff(shared.indptr))
        is_reason = self._may_be_reason[shared.indices]
        pairs, nodes = pairs[is_reason], shared.indices[is_reason]
        # A row's nodes come in order, so a stable sort settles equal degrees by node number.
        order = np.argsort(pairs << 32 | graph.degrees[nodes], kind="stable")
        if self.task.window is not None and (to_outsider := second[pairs] >= graph.core).any():
            strengths = self._strengths[np.searchsorted(self._link_keys, pair_keys(nodes, second[pairs]))]
            order = order[np.lexsort([-(strengths * to_outsider)[order], pairs[order]])]
        names = self.ids[nodes[order]].tolist()
        sizes = np.bincount(pairs, minlength=len(first))
        members = np.bincount(pairs[nodes < graph.core], minlength=len(first))
        via = (names[start:stop] for start, stop in pairwise(offsets_of(sizes).tolist()))
        return {"via": np.fromiter(via, object, len(first)), "via_core": members, "via_fringe": sizes - members}


def _start(whole: Snapshot, task: Task) -> float | None:
    if task.window is not None:
        return task.window.start
    return whole.history.end if whole.timed and len(whole.links) else None
