"""The score `auto`: a model trained on links held out of the training graph itself."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from ... import workers
from ...data.arrays import distinct, is_among
from ...data.snapshot import Snapshot
from ...splits.split import Split
from ...splits.splitters import FEWEST_LINKS, FOLDS, validation_folds
from ...splits.task import Task
from ..neighbourhood import COMMON_NEIGHBOURS
from ..scorer import Scorer
from .blend import Blend, has_both_classes
from .distant import Reach
from .examples import Examples, Sampling, draw_examples, unsplit
from .features import Features
from .scorers import Learned, Shortlisted

MOST_CORE_FOR_ALL_PAIRS = 8_000
SHORTLIST = 1_000_000
"""On a larger core the model scores this many pairs, or more if there are many links."""
HELD_OUT_LINKS = 15_000
"""Rehearsals are added until they have held out about this many links."""
MOST_REHEARSALS, MOST_EARLIER_CUTOFFS = 30, 8
CHECKED_SHARE = 0.2


def learn(graph: Snapshot, task: Task, rng: np.random.Generator) -> Scorer:
    """With too little to learn from, this is plain common neighbours."""
    plain = COMMON_NEIGHBOURS.fit(graph, task, rng)
    if len(graph.core_keys) < FEWEST_LINKS:
        return plain
    if task.forecast and validation_folds(graph, task, MOST_EARLIER_CUTOFFS, rng)[0].start is None:
        task = replace(task, forecast=False)  # its links all came at once, so time tells nothing
    known = _rehearsal_graph(graph, task)
    every_pair = graph.core <= MOST_CORE_FOR_ALL_PAIRS
    reach = Reach.affordable(known.adjacency) if every_pair and not task.forecast else None
    wanted = -(-HELD_OUT_LINKS * FOLDS // len(known.core_keys))
    plans = validation_folds(
        known, task, int(np.clip(wanted, 2, MOST_EARLIER_CUTOFFS if task.forecast else MOST_REHEARSALS)), rng
    )
    sampling = Sampling.of(plans, reach, 0 if every_pair else SHORTLIST)
    jobs = list(enumerate(rng.integers(2**32, size=len(plans)).tolist()))
    parts = list(workers.each(draw_examples, (plans, sampling, reach), jobs, "Learning"))
    everything, by_time = Examples.joined(parts), plans[0].start is not None
    if not has_both_classes(everything):
        return plain
    checking, rest = _check_and_rest(everything, parts, plans, rng)
    blend = Blend.fit(everything, checking, rest, sampling, len(parts), int(rng.integers(2**31)))
    blend = blend if every_pair else replace(blend, trees_from=-np.inf)
    if by_time:
        seen_share = parts[0].linked.sum() / sampling.link_rate / len(plans[0].test_keys)
        blend = _expecting(blend, unsplit(plans[0]), sampling, task.growth * len(graph.core_keys) * seen_share, rng)
    scorer = Learned(graph, task, Features(graph, task, reach), blend, missing=None if by_time else task.growth)
    return scorer if every_pair else Shortlisted(graph, task, scorer, sampling, everything)


def _check_and_rest(
    everything: Examples, parts: list[Examples], plans: list[Split], rng: np.random.Generator
) -> tuple[Examples, Examples]:
    """The latest rehearsal and those that end before it or, without an order in time, a fifth of the pairs."""
    earlier = [
        part for part, plan in zip(parts, plans, strict=True) if not is_among(plan.test_keys, plans[0].test_keys).any()
    ]
    if plans[0].start is not None and earlier:
        return parts[0], Examples.joined(earlier)
    pairs = distinct(everything.keys)
    chosen = is_among(everything.keys, pairs[rng.random(len(pairs)) < CHECKED_SHARE])
    return everything.where(chosen), everything.where(~chosen)


def _expecting(blend: Blend, whole: Split, sampling: Sampling, links: float, rng: np.random.Generator) -> Blend:
    """Shifted so that the chances add up to `links`. The graph has grown since the rehearsals, and so have the odds."""
    pairs = draw_examples(([whole], sampling, None), (0, int(rng.integers(2**32))))
    odds, weights = blend.log_odds(pairs.features), sampling.stands_for(pairs)
    shifts = np.linspace(-3, 3, 61)
    totals = [weights @ expit(odds + shift) for shift in shifts]
    return replace(blend, intercept=blend.intercept + float(np.interp(max(links, 1), totals, shifts)))


def _rehearsal_graph(graph: Snapshot, task: Task) -> Snapshot:
    """Without the core nodes that have no link, except as many as missing links cannot account for."""
    unseen = np.flatnonzero(~graph.seen)
    explained = round(task.growth * np.sum(graph.adjacency.degrees[: graph.core] == 1))
    kept = np.union1d(np.flatnonzero(graph.seen), unseen[:0] if task.forecast else unseen[explained:])
    return graph.with_nodes(kept, np.arange(graph.core, graph.nodes))
