"""Where a record of contacts really starts and ends, and how finely it is dated. Stragglers lie far outside."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, run_starts
from .clock import DAY, Clock

QUIET_SHARE = 0.1
"""The record has ended once contacts come at less than this share of their usual rate."""
PAUSE_SHARE = 0.02
"""A pause as short as this share of the record, such as a weekend, does not end it."""
MOST_TRIMMED_SHARE = 0.05
LONGEST_BREAK = 0.5
"""As a share of the record. Contacts after a longer silence are taken for a wrong clock's."""
CONTACTS_TO_RESUME = 20


@dataclass(frozen=True)
class History:
    start: float
    end: float
    """Just after the last contact that counts, so that `before(end)` keeps that one."""
    grain: float = 0.0
    """Where dates were rounded to more than a day, such as a week or a month, the usual length of that."""

    @staticmethod
    def of(times: Array, clock: Clock | None = None) -> "History":
        ordered = np.sort(times)
        first = -_last_regular(-ordered[::-1].astype(float))
        last = _last_regular(ordered.astype(float), may_resume=True)
        if clock is not None and (grain := _grain(ordered[(first <= ordered) & (ordered <= last)], clock)):
            months = clock.whole_months(grain)
            return History(first, clock.months_after(last, months) if months else last + grain, grain)
        end = last + 1 if ordered.dtype.kind == "i" else last
        return History(first, max(end, float(np.nextafter(last, np.inf))))

    @property
    def length(self) -> float:
        return self.end - self.start


def _grain(times: Array, clock: Clock) -> float:
    """Rounded dates are few, and evenly spaced."""
    steps = np.diff(times[run_starts(times)])
    if clock.per_second is None or not 2 <= len(steps) <= len(times) / 3:
        return 0.0
    usual = np.median(steps)
    if steps.min() < max(0.85 * usual, 2 * DAY * clock.per_second):
        return 0.0
    return float(np.round(steps.sum() / np.round(steps / usual).sum()))


def _last_regular(times: Array, *, may_resume: bool = False) -> float:
    """The last of these sorted times before the trickle: the change point of a rate that falls to a quiet one."""
    early, middle, late = np.quantile(times, [MOST_TRIMMED_SHARE, 0.5, 1 - MOST_TRIMMED_SHARE], method="lower")
    if late == middle:
        return float(times[-1])
    usual_rate = (0.5 - MOST_TRIMMED_SHARE) * len(times) / (late - middle)
    quiet_rate = QUIET_SHARE * usual_rate
    tail = times[times >= late]
    # Each contact gains one, and time costs the quiet rate, so this rises for as long as the record is busy.
    surplus = np.arange(len(tail)) - quiet_rate * (tail - late)
    pause = max(quiet_rate * PAUSE_SHARE * (late - early), 1)
    peak = int(surplus.argmax())
    trickling = np.flatnonzero(surplus[peak:] < surplus[peak] - pause)
    if not len(trickling):
        return float(times[-1])
    last = float(tail[peak + trickling[0] - 1])
    later = tail[(last < tail) & (tail <= last + LONGEST_BREAK * (late - early))]
    return float(later[-1]) if may_resume and _has_resumed(later, usual_rate) else last


def _has_resumed(later: Array, usual_rate: float) -> bool:
    """After a break, such as a month that was never appended, contacts come as they did. Stragglers are sparse."""
    instants = np.count_nonzero(run_starts(later))
    return bool(instants >= CONTACTS_TO_RESUME and len(later) >= usual_rate / 3 * (later[-1] - later[0]))
