"""Cells to times (numbers as given, dates as Unix seconds), in the unit and calendar of the network that they join."""

import re
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from ...data.arrays import Array, Mask
from ...data.clock import Clock
from ...data.links import Links
from ...data.network import Network
from ...errors import InputError
from ...messages import note
from ..tables.cells import NUMBER, TEXT, as_text, matches
from ..tables.vocabulary import ZONES

_SHORT_DATE = r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})(?:[ T,]+(.*))?"
_ISO_DATE = r"\d{4}[-/.]\d{1,2}(?:[-/.]\d{1,2}(?:[ T].*)?)?|\d{8}(?:T| \d\d?:).*"
_MONTH = (
    r"\b(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_WORDED_DATE = rf"[^@]*{_MONTH}[^@]*\b\d{{4}}\b[^@]*|\d{{4}}\W+{_MONTH}.*|\d{{1,2}}[- ]{_MONTH}[- ]\d\d\b.*"
_GROUPED = r"[+-]?\d{1,3}(?:%s\d{3})+(?:%s\d+)?"
# The readings of one clock stay within a factor of ten, which large amounts seldom do.
WIDEST_CLOCK_RATIO = 10
COMPACT_DATE = r"(?:19|20)\d{6}"
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?i:[ap]m)?(?: ?(?:[+-][\d:]+|[A-Z]+))?"


@dataclass(frozen=True)
class Times:
    values: Array
    known: Mask
    dates: bool


def looks_like_dates(text: pd.Series) -> bool:
    sample = text.dropna().head(200)
    dated = matches(sample, f"{_SHORT_DATE}|{_ISO_DATE}|{_WORDED_DATE}") & ~matches(sample, NUMBER)
    return len(sample) > 0 and dated.mean() > 0.5


def read_times(column: pd.Series, label: str, day_first: bool | None = None) -> Times:
    if column.dtype.kind == "M":
        return _from_dates(pd.to_datetime(column, utc=True))
    if column.dtype.kind == "m":
        return _from_numbers(column.dt.total_seconds())
    if column.dtype.kind in "iuf":
        return _from_numbers(column)
    text = as_text(column).str.strip()
    if not looks_like_dates(text):
        return read_numbers(text, label)
    codes, spellings = pd.factorize(text, use_na_sentinel=False)
    times = _from_dates(_parse_dates(pd.Series(spellings, dtype=TEXT), label, day_first))
    return Times(times.values[codes], times.known[codes], dates=True)


def read_numbers(text: pd.Series, label: str) -> Times:
    """Numbers, with the decimal mark and the grouping of digits decided for the whole column."""
    whole = matches(text, r"-?[1-8]?\d{1,18}")  # as many digits as 64 bits hold
    if (whole | text.isna().to_numpy()).all():
        return Times(text.fillna("0").astype("int64[pyarrow]").to_numpy(np.int64), whole, dates=False)
    text = text.str.replace("−", "-", regex=False)
    text = text.mask(
        matches(text, _GROUPED % ("[ '’\u00a0\u202f]", "[.,]")), text.str.replace("[^0-9.,+-]", "", regex=True)
    )
    english = matches(text, NUMBER + "|" + _GROUPED % (",", r"\."))
    continental = matches(text, r"[+-]?\d+(?:,\d+)?(?:[eE][+-]?\d+)?|" + _GROUPED % (r"\.", ","))
    commas = english & continental & matches(text, ".*,.*")
    if continental.sum() > english.sum():
        text = text.str.replace(".", "", regex=False).str.replace(",", ".", regex=False)
        english = continental
    elif continental.sum() == english.sum() and commas.any():
        raise InputError(
            f"In {label}, is the comma of {text[commas].iloc[0]} a decimal mark? Write it as a point, or drop it."
        )
    return _from_numbers(text.str.replace(",", "", regex=False).where(english).astype("float64[pyarrow]"))


def read_time(value: object, *, dates: bool, day_first: bool | None = None) -> float:
    """One time that the user typed, such as a cutoff."""
    text = pd.Series([value], dtype=object)
    if dates and matches(as_text(text), r"\d{4}")[0]:
        text = pd.Series([f"{value}-01-01"])
    elif dates and matches(as_text(text), COMPACT_DATE)[0]:
        text = pd.Series([f"{value}T00:00"])
    times = read_times(text, "the time", day_first)
    if not times.known[0]:
        raise InputError(f"{value!r} is neither a number nor a date such as 2024-03-31.")
    return float(times.values[0])


def read_cutoff(given: object, clock: Clock, day_first: bool | None = None) -> float:
    """A time that the user typed: a date, or a number in the data's own unit."""
    is_number = re.fullmatch(r"-?[\d.]+(e\+?\d+)?", str(given)) and not re.fullmatch(r"\d{4}|\d{8}", str(given))
    if clock.has_calendar and not is_number:
        return clock.time_of(read_time(given, dates=True, day_first=day_first))
    if not clock.has_calendar and looks_like_dates(as_text(pd.Series([given]))):
        raise InputError(f"These times have no known calendar, so {given} cannot be placed. Load them with --epoch.")
    return read_time(given, dates=False)


def _from_numbers(column: pd.Series) -> Times:
    known = column.notna().to_numpy() & np.isfinite(column.to_numpy(float, na_value=np.nan))
    values = column.where(known, 0).to_numpy(np.int64 if column.dtype.kind in "iu" else float)
    if values.dtype.kind == "f" and (values == np.rint(values)).all() and (abs(values) < 2**53).all():
        values = values.astype(np.int64)
    return Times(values, known, dates=False)


def _from_dates(moments: pd.Series) -> Times:
    known = moments.notna().to_numpy()
    micros = np.where(known, moments.dt.tz_localize(None).to_numpy("datetime64[us]").view(np.int64), 0)
    return Times(micros / 10**6 if (micros % 10**6).any() else micros // 10**6, known, dates=True)


def _parse_dates(text: pd.Series, label: str, day_first: bool | None) -> pd.Series:
    # Beside an offset, the name of its zone adds nothing.
    text = text.str.replace(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])$", "", regex=True)
    text = text.str.replace(r"( [+-]\d\d:?\d\d) [A-Z]{3,5}$", r"\1", regex=True)
    text = text.str.replace(r"(?:GMT|UTC) ?([+-]\d)", r"\1", regex=True)
    if matches(text, r".*[\d ][A-Z]{2,4}(?: \d{4})?").any():
        zones = re.compile(rf"(?<![A-Z]) ?({'|'.join(ZONES)})\b")
        text = text.str.replace(zones, lambda zone: f" {ZONES[zone[1]]:+03d}00", regex=True)
    short = matches(text, _SHORT_DATE)
    if short.any():
        text = text.mask(short, _year_first(text[short], label, day_first))
    moments = pd.Series(pd.NaT, index=text.index, dtype="datetime64[us, UTC]")
    # A zone that is left is unknown, and pandas would take it for the machine's own.
    usable = ~matches(text, r".*:\d\d ?(?:[AP]M )?(?:[A-Z]{3,5}|[A-Z][a-z]+/\S+)(?: \d{4})?")
    # pandas 2 lends a date without a zone the offset of the date before it, so the two kinds go apart.
    zoned = matches(text, r".*[T ]\d.*(?:Z|[+-]\d[\d:]*)")
    styles = ((_ISO_DATE, "ISO8601"), (f"{_ISO_DATE}|{_WORDED_DATE}", "mixed"))
    for (pattern, style), kind in product(styles, (zoned, ~zoned)):
        waiting = moments.isna().to_numpy() & usable & kind
        waiting[waiting] = matches(text[waiting], pattern)
        if waiting.any():
            parsed = pd.to_datetime(text[waiting], format=style, utc=True, errors="coerce")
            moments[waiting] = parsed.dt.as_unit("us")
    return moments


def _year_first(text: pd.Series, label: str, day_first: bool | None) -> pd.Series:
    parts = text.str.extract(f"^{_SHORT_DATE}$")
    first = parts[0].astype(int)
    second = parts[1].astype(int)
    if day_first is None:
        days = text[(first > 12) & (second <= 12)]
        months = text[(second > 12) & (first <= 12)]
        if len(days) and len(months):
            raise InputError(f"In {label}, {days.iloc[0]} has the day first but {months.iloc[0]} has the month first.")
        if not len(days) and not len(months) and (first != second).any():
            raise InputError(
                f"In {label}, {text[first != second].iloc[0]} could have the day or the month first. "
                "Write the year first or, when loading, give --day-first or --month-first."
            )
        day_first = len(days) > 0
        # Days vary more than years do.
        if day_first and matches(parts[2], r"[0-2]\d|3[01]").all() and parts[2].nunique() > first.nunique():
            raise InputError(
                f"In {label}, {days.iloc[0]} could have the day or the year first. "
                "Write the year in full or, when loading, give --day-first."
            )
    day, month = (parts[0], parts[1]) if day_first else (parts[1], parts[0])
    year = parts[2].mask(parts[2].str.len() == 2, np.where(parts[2] < "69", "20", "19") + parts[2])
    iso = (year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + " " + parts[3].fillna("")).str.strip()
    return iso.where(month.astype(int) <= 12)


def on_clock_of(base: Network, network: Network) -> Network:
    """`network`, ready to join `base`. Times that cannot be placed beside those of `base` are refused."""
    if base.links.times is None or network.links.times is None:
        return network
    clock = base.clock
    if not (clock.has_calendar and network.clock.has_calendar):
        if not (base.dates or network.dates):
            _refuse_other_scale(base.links.times, network.links.times)
        return network
    links = network.links
    if network.clock != clock:
        times = converted(network.links.times, network.clock, clock)
        links = Links.from_contacts(*links.contacts()[:2], times, links.ways)
        note("The new times are in another unit or calendar than the earlier ones, and were converted.")
    elif base.rules.epoch and not network.dates:  # an append takes the dataset's epoch unasked
        _refuse_other_scale(base.links.times, network.links.times)
    return replace(network, links=links, dates=base.dates, rules=replace(network.rules, epoch=base.rules.epoch))


def converted(times: Array, given: Clock, wanted: Clock) -> Array:
    """Whole numbers stay exact where they can, since a float cannot hold nanoseconds."""
    assert given.per_second and wanted.per_second
    seconds, rest = np.divmod(times, given.per_second)
    seconds = seconds.astype(np.int64) + round(given.unix_seconds(0) - wanted.unix_seconds(0))
    fraction = rest * wanted.per_second / given.per_second
    if wanted.per_second == 1 and fraction.any():
        return np.array(seconds + fraction)
    return np.array(seconds * wanted.per_second + np.rint(fraction).astype(np.int64))


def _refuse_other_scale(earlier: Array, new: Array) -> None:
    """A count may grow until it looks like Unix seconds, but it does not leap there."""
    smaller, larger = sorted((earlier, new), key=np.median)
    far_apart = float(larger.min()) > WIDEST_CLOCK_RATIO * float(smaller.max())
    if far_apart and Clock.of(earlier, dates=False) != Clock.of(new, dates=False):
        raise InputError(
            f"Times such as {earlier[0]} cannot be joined by times such as {new[0]}: they seem to be in another unit "
            "or calendar. Write them alike or, if the new ones are seconds from another date, give that as --epoch."
        )
