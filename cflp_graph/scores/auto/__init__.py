"""The score `auto`: a model trained on links held out of the training graph itself."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from ... import workers
from ...data.arrays import distinct, is_among
from ...data.snapshot import Graph
from ...splits.splitters import FEWEST_LINKS, INNER_FOLDS, InnerSplit, inner_splits
from .. import Score
from ..base import Scorer
from .blend import Blend, has_both_classes
from .distant import Reach
from .examples import WHOLE, Examples, Sampling, draw_examples
from .features import Features
from .scorers import Learned, Shortlisted

MOST_CORE_FOR_ALL_PAIRS = 8_000
SHORTLIST = 1_000_000
"""On a larger core the model scores this many pairs, or more if there are many links."""
HELD_OUT_LINKS = 15_000
"""Rehearsals are added until they have held out about this many links."""
MOST_REHEARSALS, MOST_EARLIER_CUTOFFS = 30, 8
CHECKED_SHARE = 0.2


def learn(graph: Graph, rng: np.random.Generator) -> Scorer:
    """With too little to learn from, this is plain common neighbours."""
    plain = Score("cn").on(graph, rng)
    if len(graph.core_keys) < FEWEST_LINKS:
        return plain
    if graph.forecast and inner_splits(graph, MOST_EARLIER_CUTOFFS, rng)[0].cutoff is None:
        graph = replace(graph, forecast=False)  # its links all came at once, so time tells nothing
    known = _rehearsal_graph(graph)
    every_pair = graph.core <= MOST_CORE_FOR_ALL_PAIRS
    reach = Reach.affordable(known.adjacency) if every_pair and not graph.forecast else None
    wanted = -(-HELD_OUT_LINKS * INNER_FOLDS // len(known.core_keys))
    plans = inner_splits(
        known, int(np.clip(wanted, 2, MOST_EARLIER_CUTOFFS if graph.forecast else MOST_REHEARSALS)), rng
    )
    sampling = Sampling.of(known, plans, reach, 0 if every_pair else SHORTLIST)
    jobs = list(zip(plans, rng.integers(2**32, size=len(plans)).tolist(), strict=True))
    parts = list(workers.each(draw_examples, (known, sampling, reach), jobs, "Learning"))
    everything, by_time = Examples.joined(parts), plans[0].cutoff is not None
    if not has_both_classes(everything):
        return plain
    checking, rest = _check_and_rest(everything, parts, plans, rng)
    blend = Blend.fit(everything, checking, rest, sampling, len(parts), int(rng.integers(2**31)))
    blend = blend if every_pair else replace(blend, trees_from=-np.inf)
    if by_time:
        seen_share = parts[0].linked.sum() / sampling.link_rate / len(plans[0].keys)
        blend = _expecting(blend, known, sampling, graph.horizon * len(graph.core_keys) * seen_share, rng)
    scorer = Learned(graph, Features(graph, reach), blend, missing=None if by_time else graph.horizon)
    return scorer if every_pair else Shortlisted(graph, scorer, sampling, everything)


def _check_and_rest(
    everything: Examples, parts: list[Examples], plans: list[InnerSplit], rng: np.random.Generator
) -> tuple[Examples, Examples]:
    """The latest rehearsal and those that end before it or, without an order in time, a fifth of the pairs."""
    earlier = [part for part, plan in zip(parts, plans, strict=True) if not is_among(plan.keys, plans[0].keys).any()]
    if plans[0].cutoff is not None and earlier:
        return parts[0], Examples.joined(earlier)
    pairs = distinct(everything.keys)
    chosen = is_among(everything.keys, pairs[rng.random(len(pairs)) < CHECKED_SHARE])
    return everything.where(chosen), everything.where(~chosen)


def _expecting(blend: Blend, graph: Graph, sampling: Sampling, links: float, rng: np.random.Generator) -> Blend:
    """Shifted so that the chances add up to `links`. The graph has grown since the rehearsals, and so have the odds."""
    pairs = draw_examples((graph, sampling, None), (WHOLE, int(rng.integers(2**32))))
    odds, weights = blend.log_odds(pairs.features), sampling.stands_for(pairs)
    shifts = np.linspace(-3, 3, 61)
    totals = [weights @ expit(odds + shift) for shift in shifts]
    return replace(blend, intercept=blend.intercept + float(np.interp(max(links, 1), totals, shifts)))


def _rehearsal_graph(graph: Graph) -> Graph:
    """Without the core nodes that have no link, except as many as missing links cannot account for."""
    unseen = np.flatnonzero(~graph.seen)
    explained = round(graph.horizon * np.sum(graph.adjacency.degrees[: graph.core] == 1))
    kept = np.union1d(np.flatnonzero(graph.seen), unseen[:0] if graph.forecast else unseen[explained:])
    return graph.with_nodes(kept, np.arange(graph.core, graph.nodes))
