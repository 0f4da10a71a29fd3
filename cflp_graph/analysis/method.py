"""A score on a prefix of the fringe."""

from dataclasses import dataclass

from ..data.ordering import Ordering
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..scores.score import Score
from ..splits.seeds import Purpose, Trial
from ..splits.task import Task
from .recommendation import recommend

D = int | str
"""A number of steps, "all", or "auto" for the number that the training links recommend."""


def checked_d(d: D) -> D:
    if str(d).lower() in ("all", "auto"):
        return str(d).lower()
    if not str(d).isdecimal():
        raise InputError(f"--d is a whole number from 0, all or auto, not {d!r}.")
    return int(d)


@dataclass(frozen=True)
class Method:
    score: Score
    ordering: Ordering
    d: D = "all"

    def prefix(self, snapshot: Snapshot, task: Task, trial: Trial) -> tuple[int, Snapshot]:
        """How many steps of the fringe it takes, and the snapshot with those."""
        ordering = trial.order(self.ordering)
        if self.d == "auto":
            steps = recommend(snapshot, task, self.score, ordering, trial.rng(Purpose.ADVICE))
        elif self.d == "all":
            steps = len(ordering)
        else:
            steps = min(int(self.d), len(ordering))
        return steps, snapshot.with_fringe(ordering.prefix(snapshot.core, steps))
