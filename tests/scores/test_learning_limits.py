"""Past a limit, the learners for outsiders and ties refuse before they make a fold."""

from dataclasses import replace

import numpy as np
import pytest
from graphs import graph_of, rng

from cflp_graph import LimitError, limits
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.splitters import WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window

# Two members who are linked, and have each met three outsiders twice.
PAIRS = [(0, 1)] + [(member, outsider) for member in (0, 1) for outsider in (2, 3, 4)] * 2


@pytest.mark.parametrize(
    ("kind", "limit", "size"),
    [
        (PairKind.FRINGE, "LEARNED_LINKS", 7),
        (PairKind.FRINGE, "LEARNED_CONTACTS", 13),
        (PairKind.FRINGE, "SHORTLISTS", 2),
        (PairKind.EXISTING, "LEARNED_LINKS", 7),
        (PairKind.FADING, "LEARNED_CONTACTS", 13),
    ],
)
def test_auto_works_at_a_limit_and_refuses_past_it(kind, limit, size, monkeypatch):
    graph, task = graph_of(2, 5, PAIRS, np.arange(13)), Task(pairs=kind, window=Window(13, 16))
    stated = getattr(limits, limit)
    monkeypatch.setattr(limits, limit, replace(stated, most=size))
    find_score("auto").scorer(graph, task, rng())

    monkeypatch.setattr(limits, limit, replace(stated, most=size - 1))
    monkeypatch.delattr(WindowSplit, "split")
    with pytest.raises(LimitError, match=f"limit of {size - 1} {stated.unit}. Use "):
        find_score("auto").scorer(graph, task, rng())
