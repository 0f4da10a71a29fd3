"""How far ahead a forecast looks."""

import datetime
import re
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ..data.clock import DAY, HOUR, MINUTE, MONTH, Clock
from ..errors import InputError

HorizonLike = str | float | datetime.timedelta
_SECONDS = {
    "s second": 1, "min minute": MINUTE, "h hr hour": HOUR, "d day": DAY, "w wk week": 7 * DAY,
}  # fmt: skip
_MONTHS = {"mo month": 1, "q quarter": 3, "y yr year": 12}
ROUND_SECONDS = (1, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY, 30 * DAY, 90 * DAY, 180 * DAY, 365 * DAY)
HORIZONS_IN_A_HISTORY = 8
"""A default horizon leaves about this many earlier windows to learn from, or more."""


@dataclass(frozen=True)
class Horizon:
    clock: Clock
    length: float
    """In the data's own unit. For whole months of a calendar, it is their usual length."""
    months: int = 0

    @staticmethod
    def read(given: HorizonLike, clock: Clock) -> "Horizon":
        if isinstance(given, datetime.timedelta | np.timedelta64):
            given = f"{pd.Timedelta(given).total_seconds():f}s"
        parts = re.fullmatch(r"(\d*\.?\d+(?:e\+?\d+)?) ?([a-z]*)", str(given).strip().lower())
        if not parts or not float(parts[1]):
            raise _unreadable(given)
        amount, unit = float(parts[1]), parts[2]
        if not unit:
            if clock.per_second is not None and amount < HOUR * clock.per_second:
                raise InputError(f"--horizon needs a unit here, since {given} could be days: write {given}d, say.")
            return Horizon(clock, amount)
        seconds, months = _size_of(unit, _SECONDS), _size_of(unit, _MONTHS)
        if not seconds and not months:
            raise _unreadable(given)
        if clock.per_second is None:
            raise InputError(
                "These times are plain numbers, and neither dates nor Unix times. Give --horizon as a number in their "
                "unit or, if they are seconds, load them with --epoch."
            )
        length = amount * (seconds or months * MONTH) * clock.per_second
        by_calendar = clock.has_calendar and (amount * months).is_integer()
        return Horizon(clock, length, int(amount * months) if by_calendar else 0)

    @staticmethod
    def round_for(history: float, clock: Clock) -> "Horizon":
        """The longest round one that a history of this length supports well."""
        most = history / HORIZONS_IN_A_HISTORY
        if clock.per_second is None:
            power = np.floor(np.log10(most))
            lengths = [digit * 10.0**exponent for exponent, digit in product((power - 1, power), (1, 2, 5))]
        else:
            lengths = [seconds * clock.per_second for seconds in ROUND_SECONDS]
        return Horizon(clock, float(max([lengths[0], *(length for length in lengths if length <= most)])))

    def after(self, time: float, count: int = 1) -> float:
        """`count` horizons later or, if that is negative, earlier."""
        if not self.months:
            return time + count * self.length
        return self.clock.months_after(time, count * self.months)

    def in_whole(self, grain: float) -> "Horizon":
        """The nearest one, of at least that length, which holds the same number of dates wherever it starts."""
        count = max(round(self.length / grain), 1)
        return Horizon(self.clock, count * grain, count * self.clock.whole_months(grain))

    def __str__(self) -> str:
        return self.clock.show_length(self.length)


def _size_of(unit: str, sizes: dict[str, int]) -> int:
    for names, size in sizes.items():
        if unit in names.split() or (len(unit) > 3 and unit.removesuffix("s") in names.split()):
            return size
    return 0


def _unreadable(given: HorizonLike) -> InputError:
    return InputError(f"--horizon is a length such as 36h, 90d, 2w, 3mo or 1y, or a positive number, not {given!r}.")
