"""The unit that a score is defined as."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..data.snapshot import Snapshot
from ..splits.task import Task
from .scorer import Scorer
from .two_paths import Neighbourhood

Fit = Callable[[Snapshot, Task, np.random.Generator], Scorer]


@dataclass(frozen=True, kw_only=True)
class Score:
    """A way to rank pairs. Assign one to a name in any module of `scores/`, and every command has it."""

    name: str
    title: str
    formula: str
    source: str
    fit: Fit
    """Gets the training data, the task and a seeded generator, and gives what scores the pairs."""
    aliases: tuple[str, ...] = ()
    """Names that it answers to, besides its name and its title."""
    seeded: bool = False
    """Whether it uses the generator, so that trials differ."""
    uses_contacts: bool = False
    """Whether it needs every contact's time. Otherwise only each link's first is read, which is faster."""
    gives_chances: bool = False
    """Whether its scores are probabilities already."""
    in_report: bool = True
    """Whether the report compares it with the others."""
    neighbourhood: Neighbourhood | None = None
    """Set where the compiled loops can follow the score as the fringe grows."""

    @staticmethod
    def of_neighbours(
        kind: Neighbourhood,
        *,
        name: str,
        title: str,
        formula: str,
        source: str,
        aliases: tuple[str, ...] = (),
        in_report: bool = True,
    ) -> "Score":
        """A score of the neighbourhood family."""
        return Score(
            name=name,
            title=title,
            formula=formula,
            source=source,
            fit=kind.fit,
            aliases=aliases,
            in_report=in_report,
            neighbourhood=kind,
        )
