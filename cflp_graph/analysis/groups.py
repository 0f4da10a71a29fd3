"""A forecast summed over pairs of groups, such as a team and a customer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from .. import limits, workers
from ..data.addresses import DOMAIN, PUBLIC_PROVIDERS
from ..data.arrays import Array, Floats, Ints, Mask, distinct, key_pairs, pair_keys
from ..data.snapshot import Snapshot
from ..data.vectors import plain_values
from ..scores.auto.scorers import Listed
from ..scores.graded import Graded
from ..splits.candidates import Block, Choice
from ..splits.task import PairKind, Window
from .prediction import Predictor
from .top import top_pairs
from .volume import Series, level_of

PAST_HORIZONS = 8
NAMED_TIES = 3
LEAST_NEW_LINKS = 0.01
LEAST_TO_MIRROR = 20
"""A larger forecast is as likely to be too high as too low, whichever way the last few windows went."""
SHARE_OUTSIDE = 0.1
"""Of the outcomes, on each side of a range."""
ERRORS_FOR_A_RANGE, FEWEST_ERRORS = 60, 20
SPREAD_WITHOUT_ERRORS = 0.5
"""The standard deviation of a forecast's logarithm, where earlier windows hold too few errors to tell."""


@dataclass(frozen=True)
class Groups:
    names: Array
    """The members' groups come first."""
    of_node: Ints
    """-1 for a node that has none."""

    @staticmethod
    def of(snapshot: Snapshot, attributes: Sequence[str]) -> "Groups":
        """A node's group is the first of these attributes that it has. A public mail provider is no group."""
        values = pd.Series(dtype=object)
        for name in attributes:
            own = plain_values(snapshot.attributes, name).map(str)
            if name.lower() == DOMAIN:
                own = own[~own.isin(PUBLIC_PROVIDERS.intersection(own.unique()))]
            values = values.combine_first(own)
        values = values.reindex(range(snapshot.nodes))
        sides = (values[: snapshot.core], values[snapshot.core :])
        names = pd.Index([name for side in sides for name in sorted(side.dropna().unique())], dtype=object).unique()
        return Groups(names.to_numpy(), names.get_indexer(values))

    def keys(self, first: Ints, second: Ints, choice: Choice) -> Ints:
        """Of the groups of each of these pairs. It is negative for a pair that is not chosen, or lacks one."""
        return np.where(choice.keeps(first, second), pair_keys(self.of_node[first], self.of_node[second]), -1)


class GroupForecast:
    """`usual` and `expected` count contacts for ties, and otherwise new links."""

    def __init__(self, predictor: Predictor, groups: Groups, choice: Choice) -> None:
        self._predictor, self._groups, self._choice = predictor, groups, choice
        self._snapshot, self._kind = predictor.snapshot, predictor.task.pairs
        self._volumes = predictor.volumes
        links = self._snapshot.links
        of_links = groups.keys(links.source, links.target, choice)
        self._new_links = None if self._kind.are_ties else _new_links(predictor, groups, choice)
        self._keys = distinct(of_links[of_links >= 0])
        if self._new_links is not None:
            self._keys = np.union1d(self._keys, self._new_links.index.to_numpy(np.int64))
        self._row_of_link = np.where(of_links < 0, len(self._keys), np.searchsorted(self._keys, of_links))
        """The links of no row share a last one."""
        self.count = len(self._keys)

    def rows(self, count: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The first rows, and what each had in each of the last horizons."""
        window = self._predictor.task.window
        assert window is not None
        everyone = replace(self._choice, wanted=None)
        # What is learnt from the errors is the same whichever part is asked for.
        whole = self if self._choice.wanted is None else GroupForecast(self._predictor, self._groups, everyone)
        events = self._events(self._volumes.recorded, self._snapshot)(window)
        usual = events.between(window.two_before[0], window.start)[:-1] / 2
        if self._new_links is None:
            level = level_of(np.array([self._by_row(each) for each in self._volumes.rates]))
            expected = np.maximum(level, self._by_row(self._volumes.expected))
            priority = usual - expected if self._kind is PairKind.FADING else expected - usual
            listed = np.flatnonzero(usual > 0)
        else:
            priority = expected = self._new_links.reindex(self._keys, fill_value=0).to_numpy()
            listed = np.flatnonzero(expected >= LEAST_NEW_LINKS)
        top = listed[np.argsort(-priority[listed], kind="stable")[:count]]
        source, target = self._groups.names[np.array(key_pairs(self._keys[top]))]
        low, high = _ranges(expected[top], *whole._errors())
        rows = {"rank": np.arange(len(top)) + 1, "source": source, "target": target}
        rows |= {"usual": usual[top], "expected": expected[top], "low": low, "high": high}
        ties = self._ties_behind(top, usual, expected)
        horizons = min(PAST_HORIZONS, int((window.start - self._snapshot.history.start) / window.length))
        past = [window.earlier(number * window.length) for number in range(horizons, 0, -1)]
        counts = {each.start: events.between(each.start, each.end)[top] for each in past}
        return pd.DataFrame(rows | {"ties": ties}), pd.DataFrame(counts, index=range(len(top)))

    def _by_row(self, by_link: Array) -> Array:
        return np.bincount(self._row_of_link, by_link, len(self._keys) + 1)[:-1]

    def _events(self, series: Series, snapshot: Snapshot) -> Callable[[Window], Series]:
        """What is counted, by row, for a window and the horizons before it."""
        links, is_fringe = snapshot.links, self._kind is PairKind.FRINGE
        if not self._kind.are_ties:
            is_counted = ~snapshot.within_core if is_fringe else snapshot.within_core
            series = series.where(is_counted[series.rows] & (series.times == links.first[series.rows]))
        events = replace(series, rows=self._row_of_link[series.rows], count=len(self._keys) + 1)
        if not is_fringe:
            return lambda window: events
        known_since = np.full(snapshot.nodes, np.inf)
        np.minimum.at(known_since, links.target, links.first)
        known_since = known_since[links.target[series.rows]]

        def foreseeable(window: Window) -> Series:
            """The links to outsiders who were known when their horizon began."""
            return events.where(known_since < events.times - (events.times - window.start) % window.length)

        return foreseeable

    def _errors(self) -> tuple[Floats, Floats]:
        """The sizes of earlier windows' forecasts, and their errors, as logarithms. Each is by its level alone."""
        events_for = self._events(self._volumes.contacts, self._volumes.past)
        sizes, errors = [np.zeros(0)], [np.zeros(0)]
        windows = self._volumes.earlier
        if self._kind is PairKind.FRINGE:  # which events count depends on the window
            by_window: Iterator[Floats] = (next(events_for(window).rates([window])) for window in windows)
        else:
            by_window = events_for(self._volumes.window).rates(windows)
        for window, rates in zip(windows, by_window, strict=True):
            events, forecasts = events_for(window), level_of(rates)[:-1]
            if self._kind.are_ties:
                counted = events.between(window.two_before[0], window.start)[:-1] > 0
            else:
                counted = forecasts >= LEAST_NEW_LINKS
            size = np.log1p(forecasts[counted])
            error = np.log1p(events.between(window.start, window.end)[:-1][counted]) - size
            is_large = size >= np.log1p(LEAST_TO_MIRROR)
            sizes += [size, size[is_large]]
            errors += [error, -error[is_large]]
        return np.concatenate(sizes), np.concatenate(errors)

    def _ties_behind(self, top: Ints, usual: Floats, expected: Floats) -> list[list[tuple[str, str]]]:
        """For each of the top rows, the few pairs that make up most of its change or, for new links, the likeliest."""
        predictor, links, keys = self._predictor, self._snapshot.links, self._keys[top]
        changes: Array
        if self._kind.are_ties:
            # A row's forecast is shared out among its ties, so that their changes add up to its own.
            scales = np.append(expected / np.maximum(self._by_row(self._volumes.expected), 1e-9), 0)
            directions = np.append(np.sign(expected - usual), 0)
            changes = self._volumes.expected * scales[self._row_of_link] - self._volumes.usual
            first, second, changes = links.source, links.target, changes * directions[self._row_of_link]
        elif isinstance(predictor.plain, Listed):
            first, second, changes = predictor.plain.exceptions(0, self._snapshot.core)
        else:
            first, second = top_pairs(predictor.ranker, 100_000).pairs
            changes = np.arange(len(first), 0, -1.0)
        row = pd.Index(keys).get_indexer(self._groups.keys(first, second, self._choice))
        pairs = pd.DataFrame({"row": row, "first": first, "second": second, "change": changes})[row >= 0]
        pairs = pairs[pairs["change"] > 0].sort_values("change", ascending=False, kind="stable")
        by_row = pairs.groupby("row")["change"]
        is_needed = by_row.cumsum() - pairs["change"] < 2 / 3 * by_row.transform("sum")
        named: list[list[tuple[str, str]]] = [[] for _ in keys]
        for place, *ends, _ in pairs[is_needed & (by_row.cumcount() < NAMED_TIES)].itertuples(index=False):
            named[place].append(tuple(predictor.ids[ends]))
        return named


def _ranges(expected: Floats, sizes: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """From the errors of earlier forecasts of about the same size, since ties rise and fall together."""
    if len(sizes) < FEWEST_ERRORS:
        above = 1.28 * np.sqrt(SPREAD_WITHOUT_ERRORS**2 + expected / (expected + 1) ** 2)
        below = -above
    else:
        knots = np.linspace(sizes.min(), sizes.max(), 20)
        distances = np.abs(sizes - knots[:, None])
        reaches = np.maximum(np.sort(distances)[:, :ERRORS_FOR_A_RANGE].max(axis=1), knots[1] - knots[0])
        near = (errors[row <= reach] for row, reach in zip(distances, reaches, strict=True))
        quantiles = np.array([np.quantile(each, [SHARE_OUTSIDE, 1 - SHARE_OUTSIDE]) for each in near])
        below, above = (np.interp(np.log1p(expected), knots, each) for each in quantiles.T)
    low, high = (np.expm1(np.log1p(expected) + each) for each in (below, above))
    return np.clip(np.round(low), 0, np.floor(expected)), np.maximum(high, expected)


def _new_links(predictor: Predictor, groups: Groups, choice: Choice) -> pd.Series:
    """By the key of two groups, the sum of their candidates' probabilities. Most are counted by class, not listed."""
    summing, threads = _Summing(predictor, groups, choice), predictor.plain.threads
    sums = np.sum([sign * summing.by_class(nodes) for sign, nodes in choice.terms], axis=0)
    sums += summing.beyond_class(*key_pairs(predictor.task.known_keys(predictor.snapshot)), 0.0)
    for part in workers.each(_Summing.of_block, summing, summing.blocks, "Summing pairs", threads=threads):
        sums += part
    cells = np.nonzero(sums >= LEAST_NEW_LINKS / 10)
    return pd.Series(sums[cells], pair_keys(*cells)).groupby(level=0).sum()


class _Summing:
    """Its sums are by the group of a pair's first end, and that of its second."""

    def __init__(self, predictor: Predictor, groups: Groups, choice: Choice) -> None:
        self.predictor, self.groups, self.choice = predictor, groups, choice
        scorer, snapshot = predictor.plain, predictor.snapshot
        self.shape = int(groups.of_node[: snapshot.core].max(initial=-1)) + 1, len(groups.names)
        limits.GROUP_PAIRS.check(self.shape[0] * self.shape[1], "This forecast")
        if isinstance(scorer, Graded):
            self.class_of, scores, self.blocks = scorer.classes.of_node, scorer.classes.table, scorer.exception_blocks
        else:
            self.class_of, self.blocks = np.zeros(snapshot.nodes, int), scorer.blocks
            scores = np.array([[scorer.unlisted_score]])
        self.table = predictor.probabilities(scores.ravel()).reshape(scores.shape)
        """The probabilities by class."""

    def by_class(self, allowed: Mask) -> Floats:
        """As if every pair of these nodes were a candidate, with the probability of its class."""
        snapshot = self.predictor.snapshot
        is_member = np.arange(snapshot.nodes) < snapshot.core

        def counts(side: Mask, axis: int) -> sparse.csr_array:
            nodes = np.flatnonzero(side & allowed & (self.groups.of_node >= 0))
            cells = self.groups.of_node[nodes], self.class_of[nodes]
            return sparse.csr_array((np.ones(len(nodes)), cells), shape=(self.shape[axis], self.table.shape[axis]))

        members = counts(is_member, 0) @ self.table
        if self.predictor.task.pairs is PairKind.FRINGE:
            return np.asarray(members @ counts(~is_member & snapshot.linked, 1).T)
        return np.asarray((members @ counts(is_member, 1).T - np.eye(*self.shape) * members) / 2)

    def beyond_class(self, first: Ints, second: Ints, probabilities: Floats | float) -> Array:
        one, other = self.groups.of_node.take(first), self.groups.of_node.take(second)
        excess = probabilities - self.table[self.class_of.take(first), self.class_of.take(second)]
        kept = (one >= 0) & (other >= 0) & self.choice.keeps(first, second)
        cells = (np.minimum(one, other) * self.shape[1] + np.maximum(one, other))[kept]
        return np.bincount(cells, excess[kept], np.prod(self.shape)).reshape(self.shape)

    def of_block(self, block: Block) -> Floats:
        scorer = self.predictor.plain
        batches = [scorer.exceptions(*block)] if isinstance(scorer, Graded) else scorer.batches(*block)
        sums = np.zeros(self.shape)
        for first, second, scores in batches:
            sums += self.beyond_class(first, second, self.predictor.probabilities(scores))
        return sums
