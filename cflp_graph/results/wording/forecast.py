"""The words that predictions and evaluations share: each kind's terms, periods, caveats and figures."""

from dataclasses import dataclass

import pandas as pd

from ...data.clock import Clock
from ...data.health import Stretch
from ...messages import plural
from ..base import Spelling, shown
from ..framing import Framing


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
        nothing="No member has a likely target that passes the filters",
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


def shortfall(stretch: Stretch, clock: Clock) -> str:
    span = period(stretch.start, stretch.end, clock)
    return f"In {span}, the record has {stretch.share:.0%} of its usual contacts"


def thin_end(stretch: Stretch, clock: Clock, spell: Spelling) -> str:
    advice = "That end counts as only partly loaded. Append the rest or, if the fall is real, say so with --as-of."
    return f"{shortfall(stretch, clock)}. {spell(advice)}"


def caveats(framing: Framing, length: float, clock: Clock, spell: Spelling) -> list[str]:
    """Sentences on what was decided for the user, for a window of this `length` if there is one."""
    sentences = []
    if framing.record_end is not None:
        ending = f"The record ends {_on(clock)} {clock.show_briefly(framing.record_end, length)}"
        if framing.stray_contacts:
            verb = "was" if framing.stray_contacts == 1 else "were"
            ending += f"; {plural(framing.stray_contacts, 'stray later contact')} {verb} set aside"
        sentences.append(f"{ending}.")
    if framing.thin_end is not None:
        sentences.append(thin_end(framing.thin_end, clock, spell))
    if framing.default_horizon:
        sentences.append(spell("The horizon is a round length that suits this history; --horizon sets another."))
    if framing.features:
        sentences.append(
            f"auto used node attributes ({', '.join(framing.features)}). They carry no date, so they may tell of "
            "what came later, and flatter these figures."
        )
    return sentences


def _on(clock: Clock) -> str:
    return "at time" if clock.per_second is None else "on"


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
