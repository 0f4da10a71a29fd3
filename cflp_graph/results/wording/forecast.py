"""The words that results share: each kind's terms, periods, what a test rests on, and figures."""

from dataclasses import dataclass

import pandas as pd

from ...analysis.experiment import Basis
from ...data.clock import Clock
from ...data.health import Stretch
from ...messages import plural
from ...splits.stream import NEXT
from ...splits.task import PairKind
from ..base import Spelling, shown

SHOWN_ROWS = 100


@dataclass(frozen=True)
class Terms:
    candidate: str
    event: str
    """A hit, to follow "the chance that"."""
    nothing: str
    """Why there is no candidate."""


TERMS = {
    "core": Terms(
        candidate="unlinked pair",
        event="the two members have their first contact",
        nothing="No unlinked pair is left to predict",
    ),
    "fringe": Terms(
        candidate="unlinked pair",
        event="the member and the outsider have their first contact",
        nothing="No unlinked pair of a member and a known outsider is left to predict",
    ),
    "existing": Terms(
        candidate="tie",
        event="the two are in contact again",
        nothing="There is no tie to predict",
    ),
    "fading": Terms(
        candidate="regular tie",
        event="the two, who were in contact in each of the last two horizons, have no contact",
        nothing="No tie had a contact in each of the last two horizons",
    ),
    "next": Terms(
        candidate="pair",
        event="the source's next message or call goes to the target, if it is made now",
        nothing="Earlier contacts suggest no target among the pairs asked for",
    ),
}


def period(start: float, end: float, clock: Clock) -> str:
    length = end - start
    dates = f"from {clock.show_briefly(start, length)} to {clock.show_briefly(end, length)}"
    return f"the {clock.show_length(length)} {dates}"


def outcome(pairs: str, hits: int, candidates: int) -> str:
    """What happened in a window."""
    among = f"{hits:,} of {plural(candidates, TERMS[pairs].candidate)}"
    return {
        "core": f"{among} of members had their first contact",
        "fringe": f"{among} of a member and a known outsider had their first contact",
        "existing": f"{among} had another contact",
        "fading": f"{among} had no contact",
    }[pairs]


def describe_basis(name: str, basis: Basis, clock: Clock) -> str:
    if basis.pairs == NEXT:
        contacts = f"{plural(basis.test_links, 'contact')} by members ({_how_chosen(basis, clock)})"
        ranking = f"Each target is ranked among all {basis.negatives:,}, from strictly earlier contacts."
        return f"{name}: {contacts}, {basis.unseen_test_links:,} of them the sender's first to that target. {ranking}"
    sizes = f"Core of {basis.core:,}; fringe of {basis.fringe:,} in training."
    unseen = f"{basis.unseen_test_links:,} of them touching a node unseen in training"
    if basis.windows:
        sizes = f"Core of {basis.core:,}; fringe of {basis.fringe:,} in training for the last."
    if basis.cutoff is not None and basis.end is not None:
        happened = outcome(basis.pairs, basis.test_links, basis.test_links + basis.negatives)
        hits = "Those are the hits" if PairKind(basis.pairs).are_ties else f"Those are the test links, {unseen}"
        if basis.windows:
            return f"{name}: in {_windows(basis, clock)}, added up, {happened}. {hits}. {sizes}"
        return f"{name}: in {period(basis.cutoff, basis.end, clock)}, {happened}. {hits}. {sizes}"
    negatives = plural(basis.negatives, "unlinked pair")
    if basis.pairs == PairKind.FRINGE:
        negatives += " of a member and a known outsider"
    links = f"{plural(basis.test_links, 'test link')} ({_how_chosen(basis, clock)})"
    return f"{name}: {links}, {unseen}, against {negatives}. {sizes}"


def _windows(basis: Basis, clock: Clock) -> str:
    length = min(window.length for window in basis.windows)
    start = clock.show_briefly(basis.windows[0].start, length)
    end = clock.show_briefly(basis.windows[-1].end, length)
    if basis.end is None:
        return f"{len(basis.windows)} windows from {start} to {end}"
    mean_length = sum(window.length for window in basis.windows) / len(basis.windows)
    return f"{len(basis.windows)} windows of {clock.show_length(mean_length)} from {start} to {end}"


def _how_chosen(basis: Basis, clock: Clock) -> str:
    if basis.cutoff is None:
        return "drawn at random" if basis.split == "random" else "as given"
    if basis.windows:
        return f"in {_windows(basis, clock)}"
    start = clock.show(basis.cutoff)
    if basis.split == "given":
        return f"as given, with training up to {start}"
    return f"from {start} on"


def shortfall(stretch: Stretch, clock: Clock) -> str:
    span = period(stretch.start, stretch.end, clock)
    return f"In {span}, the record has {stretch.share:.0%} of its usual contacts"


def thin_end(stretch: Stretch, clock: Clock, spell: Spelling) -> str:
    advice = "That end counts as only partly loaded. Append the rest or, if the fall is real, say so with --as-of."
    return f"{shortfall(stretch, clock)}. {spell(advice)}"


def figure(value: float) -> str:
    """To three places, but never rounded up to a perfect one."""
    if f"{value:.3f}" != "1.000":
        return f"{value:.3f}"
    if value == 1:
        return "1"
    return ">0.999" if value < 1 else "<1.001"


def figures(column: pd.Series) -> pd.Series:
    """A table's column. It stays numbers unless one would be shown as 1.000."""
    cells = column.map(shown)
    is_one = cells == "1.000"
    return cells.mask(is_one, column.map(figure)) if is_one.any() else column


def percent(share: float, places: int = 1) -> str:
    """Never rounded up to 100%."""
    if share == 1:
        return "all"
    if 0 < share < 0.01:
        return f"{100 * share:.2g}%"
    return f"{min(share, 1 - 10 ** -(places + 2)):.{places}%}"
