"""Where a record of contacts really starts and ends. Wrong clocks and stragglers lie far outside."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array

QUIET_SHARE = 0.1
"""The record has ended once contacts come at less than this share of their usual rate."""
PAUSE_SHARE = 0.02
"""A pause as short as this share of the record, such as a weekend, does not end it."""
MOST_TRIMMED_SHARE = 0.05


@dataclass(frozen=True)
class History:
    start: float
    end: float
    """Just after the last contact that counts, so that `before(end)` keeps that one."""

    @staticmethod
    def of(times: Array) -> "History":
        ordered = np.sort(times)
        first = -_last_regular(-ordered[::-1].astype(float))
        last = _last_regular(ordered.astype(float))
        end = last + 1 if ordered.dtype.kind == "i" else last
        return History(first, max(end, float(np.nextafter(last, np.inf))))

    @property
    def length(self) -> float:
        return self.end - self.start


def _last_regular(times: Array) -> float:
    """The last of these sorted times before the trickle: the change point of a rate that falls to a quiet one."""
    early, middle, late = np.quantile(times, [MOST_TRIMMED_SHARE, 0.5, 1 - MOST_TRIMMED_SHARE], method="lower")
    if late == middle:
        return float(times[-1])
    quiet_rate = QUIET_SHARE * (0.5 - MOST_TRIMMED_SHARE) * len(times) / (late - middle)
    tail = times[times >= late]
    # Each contact gains one, and time costs the quiet rate, so this rises for as long as the record is busy.
    surplus = np.arange(len(tail)) - quiet_rate * (tail - late)
    pause = max(quiet_rate * PAUSE_SHARE * (late - early), 1)
    peak = int(surplus.argmax())
    trickling = np.flatnonzero(surplus[peak:] < surplus[peak] - pause)
    if not len(trickling):
        return float(times[-1])
    return float(tail[peak + trickling[0] - 1])
