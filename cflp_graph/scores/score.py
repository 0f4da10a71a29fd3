"""The unit that a score is defined as."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..data.snapshot import Snapshot
from ..errors import InputError
from ..splits.stream import NEXT, Stream
from ..splits.task import PairKind, Task
from .custom import MatrixFunction, ScoreFunction, fit_function, fit_matrix
from .next_target import FitNext, TargetRanker
from .scorer import Reversed, Scorer
from .two_paths import Neighbourhood, Weight

Fit = Callable[[Snapshot, Task, np.random.Generator], Scorer]


def _only_for_next(*_: object) -> Scorer:
    raise InputError("That score is only for --pairs next.")


@dataclass(frozen=True, kw_only=True)
class Score:
    """A way to rank pairs. Assign one to a name in any module of `scores/`, and every command has it.

    `of_neighbours`, `of_function` and `of_matrix` each make one from a short function. A score that needs more than
    the adjacency matrix, such as times or chance, gives a `fit` of its own.
    """

    name: str
    """What `--score` takes, and tables show."""
    title: str
    """Its name in the literature."""
    formula: str
    """Its definition, as the table in docs/methods.md gives it."""
    source: str
    """The authors and year of the work that defines it."""
    fit: Fit = _only_for_next
    """Gets the training data, the task and a seeded generator, and gives what scores the pairs."""
    aliases: tuple[str, ...] = ()
    """Names that it answers to, besides its name and its title."""
    seeded: bool = False
    """Whether it uses the generator, so that trials differ."""
    uses_contacts: bool = False
    """Whether it needs every contact's time. Otherwise only each link's first is read, which is faster."""
    uses_attributes: bool = False
    """Whether it reads the node attributes that the task names as features."""
    gives_probabilities: bool = False
    """Whether its scores are probabilities already."""
    in_report: bool = True
    """Whether the report compares it with the others."""
    pairs: frozenset[PairKind] = frozenset(PairKind)
    """The kinds of pairs that it can rank."""
    ranks_hits: bool = False
    """Whether it is higher for a likelier hit of any kind. Otherwise it measures a tie's strength, and the weakest
    are the likeliest to fade."""
    neighbourhood: Neighbourhood | None = None
    """Set where the compiled loops can follow the score as the fringe grows."""
    fit_next: FitNext | None = None
    """Set where it can rank a sender's next target."""

    def target_ranker(self, stream: Stream, task: Task, known: int, rng: np.random.Generator) -> TargetRanker:
        """The score fitted to the stream's first `known` contacts."""
        if self.fit_next is None:
            raise InputError(f"{self.name} cannot rank --pairs next. Use auto, recency, popularity or edgebank.")
        return self.fit_next(stream, task, known, rng)

    def scorer(self, snapshot: Snapshot, task: Task, rng: np.random.Generator) -> Scorer:
        """The score fitted to this task, higher for a likelier hit."""
        if task.pairs not in self.pairs:
            kinds = " or ".join(kind for kind in PairKind if kind in self.pairs) or NEXT
            raise InputError(f"{self.name} cannot rank --pairs {task.pairs}. It is for {kinds} pairs.")
        scorer = self.fit(snapshot, task, rng)
        return Reversed(scorer) if task.pairs is PairKind.FADING and not self.ranks_hits else scorer

    @staticmethod
    def of_neighbours(kind: Neighbourhood | Weight, **attributes: Any) -> "Score":
        """A score of the neighbourhood family, which gets the compiled loops and the sweep at every d.

        Given a function of an array of degrees, it sums that over a pair's common neighbours. The keywords are the
        attributes.
        """
        if not isinstance(kind, Neighbourhood):
            kind = Neighbourhood(weight=kind)
        return Score(fit=kind.fit, neighbourhood=kind, **attributes)

    @staticmethod
    def of_function(function: ScoreFunction, **attributes: Any) -> "Score":
        """A score from `function(matrix, pairs)`, which gives a number for each pair.

        `matrix` is the sparse adjacency matrix, and `pairs` has two node numbers in each row. The keywords are the
        attributes.
        """
        return Score(fit=partial(fit_function, function), **attributes)

    @staticmethod
    def of_matrix(function: MatrixFunction, *, name: str, in_report: bool = False, **attributes: Any) -> "Score":
        """A score from `function(matrix)`, which turns the dense adjacency matrix into one of scores.

        The pair `u < v` scores what is in row `u` and column `v`. A graph too large for a dense matrix is refused, so
        by default the report leaves the score out. The keywords are the attributes.
        """
        return Score(name=name, fit=partial(fit_matrix, function, name), in_report=in_report, **attributes)
