"""A query's rows without a time, among others that have one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.arrays import Mask
from ...data.clock import Clock
from ...data.names import listed
from ...data.network import Network
from ...errors import InputError
from ...messages import note, plural
from ..network.columns import Columns, choose_columns
from ..network.contacts import Reading
from ..network.filters import passing
from ..network.times import Times, converted, looks_like_dates, read_times
from ..tables import vocabulary
from ..tables.cells import as_text, matches
from ..tables.table import Table
from .nodes import TYPE

CHOICES = ("earliest", "skip")
_YEAR_OR_UNIX_TIME = r"(?:19|20)\d\d|1\d{9}(?:\d{3})?"
_WAYS = (
    "To keep the times, give --untimed earliest, which counts those links as there from the start, "
    "or --untimed skip, which leaves them out."
)


def with_untimed_settled(table: Table, reading: Reading, choice: str | None, stored: Network | None) -> Table:
    """There is no default: a link of unknown age may be from the test period, and to skip it loses data."""
    columns = choose_columns(table, reading.source, reading.target, reading.time)
    joins_timed = stored is not None and stored.timed
    if not columns.time and not (choice and joins_timed):
        if choice:
            raise InputError("--untimed has no effect: no time is read from the query.")
        return table
    cells = columns.time_cells(table) if columns.time else pd.Series([None] * len(table), dtype=object)
    blank = cells.isna().to_numpy(bool)
    if not blank.any():
        return table
    ends = (columns.source, columns.targets[0])
    wanted = np.logical_and.reduce([as_text(table.columns[end]).notna() for end in ends])
    for test in reading.where:
        wanted &= passing(table, test, reading.day_first, reading.epoch)
    untimed = blank & wanted
    if not untimed.any():
        return table
    types = ""
    if TYPE in (table.header or []):
        types = f" ({listed(sorted(table.text(table.find(TYPE))[untimed].dropna().unique()))})"
    found = f"The query has {plural(int(untimed.sum()), 'row')} without a time{types}."
    others = _other_times(table, columns, untimed) if columns.time else []
    if others:
        names = [table.header[index] for index in (columns.time[0], *others) if table.header]
        found += (
            f" Such rows seem to have one in {listed(map(table.label, others))}. To keep it, return all the times in "
            f"one column and of one type, as in RETURN a, b, coalesce({', '.join(f'r.{name}' for name in names)}) "
            "AS time."
        )
    if choice is None and reading.keys is None:
        note(found if others else f"{found} {_WAYS}")  # among plain values they are unusable, as a file's are
        return table
    if choice is None and others:
        raise InputError(f"{found} If it is not when the link began, give --untimed earliest or --untimed skip.")
    if choice is None:
        raise InputError(f"{found} {_WAYS} Or give --time none to ignore all times.")
    if choice == "skip":
        note(f"{found} They were left out.")
        return table.keeping(~untimed)
    known = read_times(cells, "the query's times", reading.day_first)
    times = _from_the_start(known, untimed, wanted, stored, reading.epoch)
    note(f"{found} They count as there from the start. Any that came later can flatter an evaluation.")
    if not columns.time:
        return replace(table, header=[*(table.header or []), "time"], columns=[*table.columns, times])
    return table.with_column(columns.time[0], times)


def _other_times(table: Table, columns: Columns, rows: Mask) -> list[int]:
    """The unused columns in which these rows have dates, years or Unix times, as `WORKS_AT.since` may."""
    used = {columns.source, *columns.targets, *columns.time, *vocabulary.positions(table.header, vocabulary.WEIGHT)}
    cells = {index: table.text(index)[rows].dropna() for index in range(len(table.columns)) if index not in used}
    return [
        index
        for index, text in cells.items()
        if len(text) and (looks_like_dates(text) or matches(text, _YEAR_OR_UNIX_TIME).all())
    ]


def _from_the_start(times: Times, untimed: Mask, wanted: Mask, stored: Network | None, epoch: str | None) -> pd.Series:
    """An append takes the dataset's own start, so that the same link read again is no new contact."""
    dates = times.dates
    if stored is not None and stored.links.times is not None:
        start = stored.links.times.min()
        dates = dates if times.known.any() else stored.dates
        clock = Clock.of(times.values[times.known], dates=dates, epoch=epoch)
        if times.known.any() and clock != stored.clock and clock.has_calendar and stored.clock.has_calendar:
            start = converted(np.array([start]), stored.clock, clock)[0]
    elif (times.known & wanted).any():
        start = times.values[times.known & wanted].min()
    else:
        raise InputError("No row of the query has a usable time. Give --time none.")
    values = pd.Series(np.where(untimed, start, times.values)).convert_dtypes().where(times.known | untimed)
    if not dates:
        return values
    return pd.to_datetime((values * 10**6).round().astype("Int64"), unit="us", utc=True)
