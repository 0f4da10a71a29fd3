"""How a dataset's times map to the calendar. They stay stored as they were given."""

import datetime
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..messages import plural
from .arrays import Array

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MONTH = 365.25 / 12 * DAY
YEAR_0 = -62_167_219_200
"""In Unix seconds."""
FIRST_PLAUSIBLE, LAST_PLAUSIBLE = 10**8, 4 * 10**9
"""Numbers are taken for a calendar's if that puts them between 1973 and 2096."""
UNKNOWN_EPOCH = "unknown"


@dataclass(frozen=True)
class Clock:
    per_second: int | None = None
    """How many units make a second. None where the times are plain numbers."""
    epoch: float | None = None
    """Time 0 in Unix seconds, if it is known."""

    @staticmethod
    def of(times: Array | None, *, dates: bool, epoch: str | None = None) -> "Clock":
        """`epoch` is the ISO date that numeric times count seconds from, or `unknown`. Without it, their size tells."""
        if dates:
            return Clock(1, 0)
        if epoch is not None:
            return Clock(1, None if epoch == UNKNOWN_EPOCH else seconds_of(epoch))
        if times is None or not len(times):
            return Clock()
        typical = float(np.median(times[:: max(len(times) // 1000, 1)]))
        for clock in (Clock(1, 0), Clock(1000, 0), Clock(10**6, 0), Clock(10**9, 0)):
            if FIRST_PLAUSIBLE <= clock.unix_seconds(typical) < LAST_PLAUSIBLE:
                return clock
        if FIRST_PLAUSIBLE <= typical + YEAR_0 < LAST_PLAUSIBLE:
            return Clock(1)  # seconds since about year 0, which programs place up to a year apart
        return Clock()

    @property
    def has_calendar(self) -> bool:
        return self.epoch is not None

    def unix_seconds(self, time: float) -> float:
        assert self.per_second is not None and self.epoch is not None
        return time / self.per_second + self.epoch

    def time_of(self, unix_seconds: float) -> float:
        assert self.per_second is not None and self.epoch is not None
        return (unix_seconds - self.epoch) * self.per_second

    def moment(self, time: float) -> datetime.datetime | float:
        """A time for a frame: a date in UTC where there is a calendar, and otherwise the number."""
        if not self.has_calendar or not np.isfinite(time):
            return time
        start = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
        return start + datetime.timedelta(seconds=self.unix_seconds(time))

    def time_of_moment(self, moment: datetime.datetime | float) -> float:
        """The inverse of `moment`."""
        return self.time_of(moment.timestamp()) if isinstance(moment, datetime.datetime) else moment

    def moments(self, times: Array) -> Array:
        """As `moment`, for a column."""
        import pandas as pd

        if self.per_second is None or self.epoch is None:
            return times
        microseconds = np.round((times / self.per_second + self.epoch) * 1e6).astype(np.int64)
        dates: Array = pd.DatetimeIndex(microseconds.view("datetime64[us]"), tz="UTC").array
        return dates

    def whole_months(self, length: float) -> int:
        """How many calendar months this is, give or take their differences, or else 0."""
        if self.per_second is None or not self.has_calendar:
            return 0
        months = length / self.per_second / MONTH
        return round(months) if abs(months - round(months)) < 0.05 else 0

    def months_after(self, time: float, months: int) -> float:
        import pandas as pd

        return self.time_of((pd.Timestamp(self.moment(time)) + pd.DateOffset(months=months)).timestamp())

    def show(self, time: float) -> str:
        if self.has_calendar:
            return _show_date(self.unix_seconds(time))
        if self.per_second is not None:
            return f"day {time / self.per_second / DAY:,.1f}"
        return f"{time:.15g}"

    def show_briefly(self, time: float, length: float) -> str:
        """Without the time of day, where that is small beside a period of this `length`."""
        if self.has_calendar and length >= 7 * DAY * (self.per_second or 1):
            return self.show(time).partition(" ")[0]
        return self.show(time)

    def show_length(self, length: float) -> str:
        """Rounded, in the largest unit of which there are at least two."""
        if self.per_second is None:
            return f"{float(f'{length:.3g}'):,.15g} time units"
        seconds = length / self.per_second
        for unit, name in ((365.25 * DAY, "year"), (DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")):
            if seconds >= 2 * unit:
                return plural(round(seconds / unit), name)
        return plural(round(seconds), "second")


def _show_date(unix_seconds: float) -> str:
    try:
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=float(unix_seconds))
    except OverflowError as error:
        raise InputError(
            f"A time of {unix_seconds:.15g} seconds from 1970 is outside the calendar. "
            "Are some times in another unit, such as milliseconds?"
        ) from error
    return moment.isoformat(sep=" ", timespec="seconds").removesuffix(" 00:00:00")


def seconds_of(epoch: str) -> float:
    """An ISO date in Unix seconds. Unlike Python's dates, it may lie in year 0."""
    return float(np.datetime64(epoch, "s").astype(np.int64))
