"""The likeliest new core links, each with its chance and the common neighbours behind it."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats, Ints
from ..data.snapshot import Graph
from ..errors import InputError
from ..splits.splitters import FEWEST_LINKS, Protocol, Purpose
from .evaluation import Method
from .pnr import calibrate
from .top import top_for, top_pairs


@dataclass(frozen=True)
class Predicted:
    first: Ints
    second: Ints
    scores: Floats
    chances: Floats
    via: list[Ints]
    """Each pair's common neighbours, the most particular to it (lowest degree) first."""
    d: int


def predict(whole: Graph, method: Method, protocol: Protocol, count: int, node: int | None, pnr: bool) -> Predicted:
    d, fringe = method.fringe(whole, protocol)
    graph = whole.with_fringe(fringe)
    plain = method.score.on(graph, protocol.rng(0, Purpose.SCORE))
    calibration = None
    if pnr and len(graph.core_keys) < FEWEST_LINKS:
        raise InputError(f"--pnr needs at least {FEWEST_LINKS} links between core members to learn from.")
    if (pnr or not method.score.learns) and len(graph.core_keys) >= FEWEST_LINKS:
        calibration = calibrate(graph, method.score, protocol.rng(0, Purpose.CALIBRATION))
    scorer = calibration.rerank(plain) if calibration and pnr else plain
    ranked = top_pairs(scorer, graph, count) if node is None else top_for(scorer, graph, node, count)
    first, second = ranked.pairs
    scores = plain.pairs(first, second)
    chances = calibration.chance(scores, graph.horizon, pnr) if calibration else plain.chances(scores)
    shared, numbers = graph.adjacency.shared(first, second), np.concatenate([np.arange(graph.core), fringe])
    rows = np.split(shared.indices, shared.indptr[1:-1])[: len(first)]
    via = [numbers[row[np.lexsort((row, graph.adjacency.degrees[row]))]] for row in rows]
    if node is not None:
        first, second = np.full(len(first), node), first + second - node
    return Predicted(first, second, scores, chances, via, d)
