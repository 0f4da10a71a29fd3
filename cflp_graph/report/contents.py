"""What a report asks of each dataset, what it is handed, and the part of that which a page shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..analysis.experiment import Basis
from ..analysis.prediction import Listed, Predictor
from ..analysis.sweep import Curve
from ..analysis.top import Ranked
from ..data.addresses import display_names
from ..data.arrays import Array, Ints, Mask
from ..data.health import QuietMember
from ..data.snapshot import Snapshot
from ..errors import CflpError
from ..results import Check, Pnr
from ..splits.candidates import Choice
from ..splits.horizons import HorizonLike
from ..splits.task import PairKind, Window
from ..workers import cached_property
from .cells import Name

SWEPT_SCORES = ("cn", "jaccard")
"""The first is the one that the answer speaks of."""
PNR_SCORE = "jaccard"

MOST_ROWS = 100
MOST_ROWS_IN_ALL = 300
"""Of one kind of table, over all the datasets."""
PAGE_BYTES = 4_700_000
SHARP_DPI, COARSE_DPI = 120, 80


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    for_: str | None = None
    only: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    by: str | None = None
    horizon: HorizonLike | None = None
    as_of: object = None
    seed: int = 0
    datasets: int = 1
    """How many share the page, which stays under 5 MB."""

    @property
    def rows(self) -> int:
        return min(MOST_ROWS, MOST_ROWS_IN_ALL // self.datasets)

    @property
    def dpi(self) -> int:
        return SHARP_DPI if self.rows == MOST_ROWS else COARSE_DPI

    @property
    def bytes(self) -> int:
        return PAGE_BYTES // self.datasets


@dataclass(frozen=True)
class Fit:
    """A predictor, which numbers its nodes by what it knew. Choices and hits are in the present's numbers."""

    predictor: Predictor
    numbers: Ints
    """The present number of each of its nodes."""
    longest: Ranked
    """The best of all its candidates."""
    hits: Ints | None = None
    """For a trial on the past or on hidden links, the keys of the candidates that hit."""
    contacts: Array | None = None
    """For a trial of ties, what each of its links went on to have."""

    def own(self, choice: Choice) -> Choice:
        wanted = None if choice.wanted is None else choice.wanted[self.numbers]
        return replace(choice, allowed=choice.allowed[self.numbers], wanted=wanted)

    def top(self, count: int, choice: Choice) -> Listed:
        return self.predictor.top(count, self.own(choice), self.longest)


@dataclass(frozen=True)
class Forecast:
    fit: Fit
    choice: Choice
    """The pairs that pass `--only`."""
    parts: dict[str, Choice]
    """Where the outsiders are both colleagues and external people, each has a list, under its test."""
    trials: list[Fit] | CflpError
    """The same method on earlier windows, the latest last, or on hidden links. Or why it could not be tried."""


@dataclass(frozen=True, kw_only=True)
class Study:
    """What one set of hidden links between members says about the fringe and the scores."""

    basis: Basis
    curves: Sequence[Curve]
    """There are none without a fringe."""
    metrics: pd.DataFrame
    """A row for each score."""
    too_large_for: list[str]
    """The scores that are missing from those, because the dataset is past their limit of size."""
    pnr: Pnr


class Team(NamedTuple):
    """The nodes that a page is for. It holds nothing of pairs with no end among them."""

    name: str
    test: str
    """As `--for` takes it."""
    nodes: Mask

    def may_show(self, first: Ints, second: Ints, common: Ints) -> Mask:
        """To name a pair's common neighbour is to tell of its tie with each end."""
        shown: Mask = self.nodes[common] | (self.nodes[first] & self.nodes[second])
        return shown


def for_team(choice: Choice, team: Team | None) -> Choice:
    return choice if team is None else replace(choice, wanted=team.nodes)


@dataclass(frozen=True, kw_only=True)
class Contents:
    """One dataset's, for all its pages."""

    name: str
    options: ReportOptions
    """With the groups and the horizon that were chosen, where none was given."""
    snapshot: Snapshot
    window: Window | None
    stray_contacts: int
    forecasts: dict[PairKind, Forecast | CflpError]
    """For each kind of pairs that the dataset has, its forecast or why there is none."""
    check: Check
    study: Study | CflpError | None
    """None where there are too few links between members to test on, or the pages are teams'."""

    @property
    def has_outsiders(self) -> bool:
        return not self.snapshot.within_core.all()

    @property
    def fitted(self) -> dict[PairKind, Forecast]:
        return {kind: each for kind, each in self.forecasts.items() if isinstance(each, Forecast)}

    @cached_property
    def names(self) -> dict[str, str]:
        """What to call a node, by its id."""
        names: dict[str, str] = display_names(self.snapshot).to_dict()
        return names

    def quiet_members(self, team: Team | None) -> list[QuietMember]:
        """Those whom the page is about, the latest first."""
        shown = team.nodes if team else next(iter(self.fitted.values())).choice.allowed
        quiet = [each for each in self.snapshot.health.quiet_members if shown[each.member]]
        return sorted(quiet, key=lambda each: (-each.since, -each.usual))

    def named(self, ids: "pd.Series | Array | list[str] | tuple[str, ...]") -> list[Name]:
        return [Name(self.names.get(id, id), id) for id in ids]

    def numbers(self, ids: "pd.Series | list[str]") -> Ints:
        return np.asarray(self.snapshot.ids.get_indexer(ids))
