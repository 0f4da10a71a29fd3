"""A score on a prefix of the fringe."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.ordering import BY_ID, Ordering
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..scores.score import Score
from ..splits.seeds import Purpose, Trial
from ..splits.task import PairKind, Task
from .recommendation import recommend

MOST_CONNECTED = "most-connected"
D = int | str
"""A number of steps, "all", or "auto" for the number that the training links recommend."""


def checked_d(d: D, order: object = MOST_CONNECTED, by: str | None = None) -> D:
    """Give `order` and `by` too where all that they do is to choose the first `d` steps."""
    text = str(d).lower()
    if text not in ("all", "auto") and not text.isdecimal():
        raise InputError(f"--d is a whole number from 0, all or auto, not {d!r}.")
    d = int(text) if text.isdecimal() else text
    may_leave_some_out = str(order).lower().endswith(".cypher")
    if d == 0 or (d == "all" and not may_leave_some_out):
        for option, given in (("--by", by is not None), ("--order", order != MOST_CONNECTED)):
            if given:
                amount = "none" if d == 0 else "all"
                raise InputError(f"{option} has no effect when {amount} of the fringe is used. Take a part with --d.")
    return d


@dataclass(frozen=True)
class Method:
    score: Score
    ordering: Ordering
    d: D = "all"

    def prefix(self, snapshot: Snapshot, task: Task, trial: Trial) -> tuple[int, Snapshot, Task]:
        """How many steps of the fringe it takes, and the snapshot and the task with those."""
        ordering = trial.order(self.ordering)
        if ordering.name == BY_ID and task.pairs is PairKind.FRINGE and self.d != "all":
            raise InputError("An order of the fringe would count the links that a random split hides. Give --d all.")
        if self.d == "auto":
            if task.pairs is not PairKind.CORE:
                raise InputError("--d auto recommends for --pairs core only. Give a number, or --d all.")
            steps = recommend(snapshot, task, self.score, ordering, trial.rng(Purpose.ADVICE))
        elif self.d == "all":
            steps = len(ordering)
        else:
            steps = min(int(self.d), len(ordering))
        fringe = ordering.prefix(snapshot.core, steps)
        if task.pairs is PairKind.CORE:
            return steps, snapshot.with_fringe(fringe), task
        evidence = np.zeros(snapshot.nodes - snapshot.core, bool)
        evidence[fringe - snapshot.core] = True
        return steps, snapshot, replace(task, evidence=None if evidence.all() else evidence)
