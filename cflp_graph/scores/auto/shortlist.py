"""Which pairs the model sees: a sample of each fold's, and the present ones that are worth its time.

The others are left to a background model, which needs only a level for each end, and their common neighbours.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from ...data.arrays import (
    Array,
    Floats,
    Ints,
    Mask,
    blocks_of,
    distinct,
    is_among,
    key_pairs,
    pair_count,
    pair_keys,
    scrambled,
)
from ...data.snapshot import Snapshot
from ...splits.candidates import Block, Candidates
from ...splits.split import Split
from ...splits.task import PairKind, Task
from ...workers import cached_property
from ..bins import ScoreBins
from ..histogram import score_histogram
from ..two_paths import NeighbourhoodScorer
from .features.moment import Moment, decayed
from .features.peers import PEERS, TINY, Votes
from .features.table import Features, FeatureTable
from .features.walks import JOINING
from .sample import Sample
from .scorers import Background, resource_allocation

PAIRS_IN_A_BLOCK = 50_000
_RA_BINS = ScoreBins(2.0 ** (np.arange(-24 * 16, 24 * 16) / 16) * 1.001)  # off the round values that sums take


@dataclass(frozen=True)
class Sizes:
    hits: int
    misses: int
    """These two are the most to draw from a fold."""
    places: int = 0
    """On the shortlist, which is longer where there are many links."""
    emphasis: float = 0.0
    """From 0 to 1: how far the fit attends to the likeliest pairs, and not to all alike."""


class Shortlist(ABC):
    def __init__(self, moment: Moment, features: Features, candidates: Candidates, sizes: Sizes) -> None:
        self.features = features
        self._snapshot, self._task = moment.snapshot, moment.task
        self._candidates = candidates
        self._sizes = sizes
        self._prominence = moment.prominence
        activity = moment.prominence + 0.01
        if moment.task.forecast and moment.task.pairs is PairKind.CORE:
            activity = moment.sum_by_node(decayed(moment.link_idle_times, 0.3)) + 0.03
        self.levels: Floats = np.round(4 * np.log(activity)) / 4
        """For the background. They are rounded, so that pairs can be counted by class."""

    @abstractmethod
    def sample(self, fold: Split, rng: np.random.Generator, number: int = 0) -> tuple[Sample, Sample | None]:
        """Rows for the model and for the background, from the fold with this `number`, whose training data this is."""

    @property
    @abstractmethod
    def blocks(self) -> list[Block]:
        """Ranges of members whose lists are short enough to score at once."""

    @abstractmethod
    def keys(self, start: int, stop: int) -> Ints:
        """These members' listed pairs, in order."""

    def _hit_rate(self, hits: int) -> float:
        return min(self._sizes.hits / max(hits, 1), 1)


class Ties(Shortlist):
    """Every link is listed. Few are steady enough to be candidates for `fading`, so that kind learns from all too."""

    def sample(self, fold: Split, rng: np.random.Generator, number: int = 0) -> tuple[Sample, None]:
        keys = self._snapshot.links.keys
        goes_on = is_among(keys, fold.test_keys)
        rates = np.where(goes_on, self._hit_rate(goes_on.sum()), min(self._sizes.misses / max((~goes_on).sum(), 1), 1))
        drawn = rng.random(len(keys)) < rates
        pairs = key_pairs(keys[drawn])
        sample = Sample.of(self.features.table(*pairs), goes_on[drawn], keys[drawn], rates[drawn])
        # The others set the probabilities only where there are hardly any candidates.
        return replace(sample, relevance=np.where(self._candidates.contains(*pairs), 1, 0.02)), None

    @property
    def blocks(self) -> list[Block]:
        return self._candidates.blocks

    def keys(self, start: int, stop: int) -> Ints:
        return pair_keys(*self._candidates.block(start, stop))


class MemberPairs(Shortlist):
    """The list has the pairs of highest resource allocation. A sample is found by random walks, at any size."""

    def sample(self, fold: Split, rng: np.random.Generator, number: int = 0) -> tuple[Sample, Sample]:
        snapshot, forecast = self._snapshot, fold.task.forecast
        hit_rate = self._hit_rate(len(fold.test_keys))
        hits = fold.test_keys[rng.random(len(fold.test_keys)) < hit_rate]
        # In a forecast, a member with no link yet is here only because it gets one later. That must not be learnt.
        members = np.flatnonzero(snapshot.seen) if forecast else np.arange(snapshot.core)
        hits = hits[np.isin(key_pairs(hits), members).all(axis=0)]
        describe_hits = self.features.left_out if fold.train is fold.whole else self.features.table
        of_hits = describe_hits(*key_pairs(hits))

        walks = _RandomPairs(snapshot, members, self._sizes.misses, three_steps="log_walk_of_3" in of_hits.names)
        misses = walks.draw(rng)
        misses = misses[~is_among(misses, snapshot.core_keys) & ~is_among(misses, fold.test_keys)]
        table = FeatureTable.concatenate([of_hits, self.features.table(*key_pairs(misses))])
        keys = np.concatenate([hits, misses])
        hit, miss_rates = np.arange(len(keys)) < len(hits), walks.rates(table)
        sample = Sample.of(table, hit, keys, np.where(hit, hit_rate, miss_rates))
        if "disconnected" in table.names and fold.train is fold.whole:
            sample = replace(sample, weights=sample.weights * _bridges_to_expect(snapshot, fold.task, sample))
        levels = self.levels[np.array(key_pairs(keys))]
        sums = np.expm1([table["log1p_resource_allocation"], table["log1p_common_neighbours"]])
        background = Background.table(*levels, *sums)
        return replace(sample, emphasis=miss_rates**self._sizes.emphasis), replace(sample, features=background)

    @cached_property
    def _allocation(self) -> NeighbourhoodScorer:
        return resource_allocation(self._snapshot, self._task)

    @property
    def _places(self) -> int:
        return max(self._sizes.places, 3 * len(self._snapshot.core_keys))

    @cached_property
    def least_allocation(self) -> float:
        """What a listed pair exceeds. It is negative where there is room for all that have a link at both ends."""
        if self._candidates.count_among(self._snapshot.seen) <= self._places:
            return -1.0
        return _least_allocation(self._allocation, self._places)

    @property
    def blocks(self) -> list[Block]:
        if self.least_allocation < 0:
            return self._candidates.blocks
        costs = self._snapshot.adjacency.row_paths + 1
        return blocks_of(costs, costs.sum() / max(self._places // PAIRS_IN_A_BLOCK, 2))

    def keys(self, start: int, stop: int) -> Ints:
        if self.least_allocation < 0:
            first, second = self._candidates.block(start, stop)
            return pair_keys(first, second)[self._snapshot.seen[first] & self._snapshot.seen[second]]
        listed = []
        for first, second, allocation in self._allocation.batches(start, stop):
            is_high = allocation > self.least_allocation
            listed.append(pair_keys(first[is_high], second[is_high]))
        return np.sort(np.concatenate(listed))


def _least_allocation(allocation: NeighbourhoodScorer, places: int, most_rows: int = 50_000) -> float:
    """What at most so many pairs exceed. On a large core, that is estimated from members drawn by their 2-paths."""
    paths = allocation.adjacency.row_paths
    wanted = np.clip(most_rows * paths / max(paths.sum(), 1), 1 / 256 if np.count_nonzero(paths) > most_rows else 1, 1)
    rates = np.exp2(np.ceil(np.log2(wanted)))  # few distinct ones, as each takes a pass
    is_drawn = paths > 0  # members who are yet to come must change no draw
    is_drawn[is_drawn] = np.random.default_rng(0).random(is_drawn.sum()) < rates[is_drawn]
    counts = np.zeros(len(_RA_BINS))
    for rate in distinct(rates[is_drawn]).tolist():
        rows = allocation.from_sources(is_drawn & (rates == rate))
        counts += score_histogram(rows, _RA_BINS, allocation.snapshot.seen).every / rate
    above = np.append(np.cumsum(counts[::-1])[::-1][1:-1], 0)
    return float(_RA_BINS.edges[np.argmax(above <= places)])


class _RandomPairs:
    """Pairs of members: any two, and the ends of random walks. Nearly all mistakes that matter are among the latter.

    Each kind is drawn `count` times on average. Where links seldom close triangles, it takes walks of three steps.
    """

    def __init__(self, snapshot: Snapshot, members: Ints, count: int, *, three_steps: bool) -> None:
        self._graph = graph = snapshot.adjacency
        self._members, self._count, self._three_steps = members, count, three_steps
        self._pairs = max(pair_count(len(members)), 1)
        self._allocation_by_middle = graph.paths_through / np.maximum(graph.degrees, 1)

    def draw(self, rng: np.random.Generator) -> Ints:
        """Their keys. Some are linked."""
        graph, members = self._graph, self._members
        if self._pairs <= 2 * self._count:
            return pair_keys(*members[np.array(np.triu_indices(len(members), 1))])
        ends = [members[_two_of(np.full(rng.poisson(self._count), len(members)), rng)]]
        if total := self._allocation_by_middle.sum():
            middles = rng.choice(graph.nodes, rng.poisson(self._count), p=self._allocation_by_middle / total)
            ends.append(graph.indices[graph.indptr[middles] + _two_of(graph.core_degrees[middles], rng)])
        if self._three_steps:
            starts = stops = graph.indices[rng.integers(len(graph.indices), size=rng.poisson(self._count))]
            for _ in range(3):
                stops = graph.indices[graph.indptr[stops] + rng.integers(graph.degrees[stops])]
            ends.append(np.array([starts, stops])[:, (starts != stops) & (np.maximum(starts, stops) < graph.core)])
        return distinct(pair_keys(*np.hstack(ends)))

    def rates(self, table: FeatureTable) -> Floats:
        """The probability that an unlinked pair with these features is drawn."""
        if self._pairs <= 2 * self._count:
            return np.ones(len(table))
        allocation = np.expm1(table["log1p_resource_allocation"], dtype=float)
        shares = 1 / self._pairs + allocation / max(self._allocation_by_middle.sum(), TINY)
        if self._three_steps:
            degrees = np.expm1(table["minor_end_log1p_degree"]) * np.expm1(table["major_end_log1p_degree"])
            joining = np.maximum(np.exp(table["log_walk_of_3"], dtype=float) - JOINING[3,], 0)
            shares += 2 * joining * np.sqrt(degrees) / len(self._graph.indices)
        rates: Floats = -np.expm1(-self._count * shares)
        return rates


def _two_of(sizes: Array, rng: np.random.Generator) -> Ints:
    """Two different numbers below each of these."""
    one = rng.integers(sizes)
    return np.array([one, (one + rng.integers(1, sizes)) % sizes])


def _bridges_to_expect(snapshot: Snapshot, task: Task, sample: Sample) -> Floats:
    """A missing bridge leaves a piece of the graph apart, so no more are missing than there are such pieces.

    Without these weights, one stray piece would be given all the missing bridges that the known ones suggest.
    """
    lone_members = np.count_nonzero(~snapshot.seen)
    larger_pieces = len(distinct(snapshot.adjacency.components[: snapshot.core])) - lone_members
    strands_a_member = sample.features["minor_end_isolated"] > 0
    cuts_a_piece = (sample.features["disconnected"] > 0) & ~strands_a_member
    shares = np.ones(len(sample.hit))
    for is_of_kind, pieces in ((strands_a_member, lone_members), (cuts_a_piece, larger_pieces - 1)):
        suggested = task.growth * sample.weights[is_of_kind & sample.hit].sum()
        shares[is_of_kind & sample.hit] = min(pieces / max(suggested, TINY), 1)
    return shares


class Outsiders(Shortlist):
    """Each member lists the outsiders whom its peers know, or who are popular: ten, and more if it is active."""

    def __init__(self, moment: Moment, features: Features, candidates: Candidates, sizes: Sizes) -> None:
        super().__init__(moment, features, candidates, sizes)
        snapshot, prominence, core = moment.snapshot, moment.prominence, moment.snapshot.core
        self._votes = features.family(Votes)
        # A member with no link yet may be known only from the future, so it changes no other's list.
        active = max(int(snapshot.seen.sum()), 1)
        self._popularity = (0.1 * prominence / active).astype(np.float32)
        outsiders = core + np.flatnonzero(snapshot.linked[core:])
        self._popular = outsiders[np.argsort(-prominence[outsiders], kind="stable")].astype(np.int32)
        claims = (prominence[:core] + prominence[:core].sum() / active / 10 + TINY) * snapshot.seen
        places = max(sizes.places, int(moment.is_evidence[moment.links.target].sum()) // 2)
        shares = (places * claims / max(claims.sum(), TINY)).astype(np.int64)
        self._lengths = np.minimum(10 + shares, max(len(outsiders), 1))

    def _nominees(self, members: Ints) -> tuple[Ints, Floats]:
        return self._votes.nominees(members.astype(np.int32), self._lengths[members], self._popular, self._popularity)

    def sample(self, fold: Split, rng: np.random.Generator, number: int = 0) -> tuple[Sample, Sample]:
        """Where the lists are long, only some members' are made."""
        is_drawn = rng.random(self._snapshot.core) < 2 * self._sizes.places / self._lengths.sum()
        is_drawn[self._lengths.argmax()] |= not is_drawn.any()
        keys, merits = self._nominees(np.flatnonzero(is_drawn))
        members, outsiders = key_pairs(keys)
        hit = is_among(keys, fold.test_keys)
        # The misses that look like hits are the rare ones, and decide the top of a list.
        promise = np.sqrt(merits * (self._prominence[members] + 1))
        miss_rates = np.minimum(self._sizes.misses * promise / promise.sum(), 1)
        rates = np.where(hit, self._hit_rate(hit.sum()), miss_rates)
        # The pairs decide their own draw, so that a slightly different task learns from nearly the same rows.
        kept = scrambled(keys + (number << 24)) / 2.0**64 < rates
        # A member's hits come in bursts, so calibration must be on other members, and not just on other pairs.
        sample = Sample.of(self.features.table(members[kept], outsiders[kept]), hit[kept], members[kept], rates[kept])
        sample = replace(sample, emphasis=miss_rates[kept] ** self._sizes.emphasis)
        return sample, self._off_the_list(fold, is_drawn, keys, rng)

    def _off_the_list(self, fold: Split, is_drawn: Mask, listed: Ints, rng: np.random.Generator) -> Sample:
        candidates = self._candidates
        allowed = np.append(is_drawn, np.ones(self._snapshot.nodes - len(is_drawn), bool))
        misses = pair_keys(*candidates.sample(self._sizes.misses, rng, allowed))
        miss_rate = len(misses) / max(candidates.count_allowed(allowed), 1)
        hits = fold.test_keys[is_drawn[fold.test[0]]]
        keys = np.concatenate([hits, misses[~is_among(misses, hits)]])
        keys = keys[~is_among(keys, listed)]
        hit = is_among(keys, hits)
        table = Background.table(*self.levels[np.array(key_pairs(keys))])
        return Sample.of(table, hit, keys, np.where(hit, 1, miss_rate))

    @property
    def blocks(self) -> list[Block]:
        return blocks_of(self._lengths + PEERS // 4, PAIRS_IN_A_BLOCK)

    def keys(self, start: int, stop: int) -> Ints:
        return self._nominees(np.arange(start, stop))[0]
