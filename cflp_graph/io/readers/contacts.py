"""A table of contacts to a network, with an account of every row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ... import limits
from ...data.arrays import Array, Ints, Mask, distinct, pair_keys
from ...data.links import Links
from ...data.names import simplified
from ...data.network import Network, Role, text_index
from ...data.times import show_time
from ...errors import InputError
from ...messages import note, plural
from ..tables import vocabulary
from ..tables.cells import BOM, WHOLE_WITH_POINT, containing, matches
from ..tables.header import Expected
from ..tables.table import Column, Table
from .columns import Columns, choose_columns
from .ids import read_ids
from .times import Times, read_times
from .where import parse_test, passing

MASS_MAIL_RECIPIENTS = 10
BAD_ROWS_NAMED = 5


@dataclass(frozen=True)
class Reading:
    """How to read a table of contacts. The fields are the options of `cflp load`."""

    source: Column | None = None
    target: Column | None = None
    time: Column | None = None
    where: Sequence[str] = ()
    max_recipients: int | None = None
    header: bool | None = None
    day_first: bool | None = None

    def expected(self) -> Expected:
        given = [self.source, self.target, self.time, *(parse_test(test)[0] for test in self.where)]
        named = {simplified(name) for name in given if isinstance(name, str) and not name.isdecimal()} - {"none"}
        return Expected(vocabulary.EDGE | named, True if named and self.header is None else self.header)


def read_contacts(table: Table, reading: Reading) -> Network:
    """Every node is core: the core is chosen afterwards."""
    if not len(table):
        raise InputError(f"{table.name} has no rows of data.")
    if reading.max_recipients is not None and reading.max_recipients < 1:
        raise InputError(f"--max-recipients must be at least 1, not {reading.max_recipients}.")
    columns = choose_columns(table, reading.source, reading.target, reading.time)
    ids, sender, rows, recipient = _ends(_without_needless_points(table, columns), columns)
    recipients = np.bincount(rows, minlength=len(table))
    times = None
    if columns.time:
        label = f"{table.label(columns.time[0])} of {table.name}"
        times = read_times(columns.time_cells(table), label, reading.day_first)
    if reading.day_first is not None and not reading.where and not (times and times.dates):
        raise InputError(f"--day-first and --month-first have no effect: no dates are read from {table.name}.")

    wanted = np.ones(len(table), bool)
    for test in reading.where:
        wanted &= passing(table, test, reading.day_first)
    if not wanted.any():
        raise InputError(f"No row of {table.name} passes --where {' and '.join(reading.where)}.")
    faults = _faults(table, columns, sender, recipients, times)
    unusable = wanted & np.logical_or.reduce(list(faults.values()))
    examples = _examples(table, columns, faults, unusable)
    if unusable.sum() > wanted.sum() / 2:
        raise InputError(f"Most rows of {table.name} are unusable with {columns.describe(table)}. {examples}")
    mass = wanted & ~unusable & (recipients > (reading.max_recipients or np.inf))

    keep = (wanted & ~unusable & ~mass)[rows]
    rows, source, target = rows[keep], sender[rows[keep]], recipient[keep]
    limits.CONTACTS.check(len(rows), table.name)
    links = Links.from_contacts(source, target, None if times is None else times.values[rows])
    if not len(links):
        raise InputError(f"{table.name} has no link between two different nodes.")
    loops = int(np.sum(source == target))
    account = [
        plural(len(links), "link"),
        plural(len(rows) - loops - len(links), "repeat"),
        plural(loops, "self-loop"),
        plural(int(unusable.sum()), "unusable row"),
        *([f"{np.sum(~wanted):,} left out by --where"] if reading.where else []),
        *([f"{mass.sum():,} left out by --max-recipients"] if reading.max_recipients else []),
    ]
    lists = int(np.sum((recipients > 1) & wanted & ~unusable & ~mass))
    split = f" Split {plural(lists, 'row')} with several recipients." if lists else ""
    skipped = f" Skipped {' and '.join(table.remarks)}." if table.remarks else ""
    dates, span = bool(times and times.dates), ""
    if links.times is not None:
        first, last = (show_time(time, dates=dates) for time in (links.times.min(), links.times.max()))
        span = f" Times run from {first} to {last}."
    note(
        f"Read {plural(len(table), 'row')} of {table.name} ({columns.describe(table)}): "
        f"{', '.join(account)}.{span}{split}{skipped}"
    )
    if examples:
        note(examples)
    if not table.verbatim:
        _warn_of_lookalikes(ids)
    if reading.max_recipients is None:
        _warn_of_mass_mail(source, target, recipients[rows], len(links))
    network = Network(ids, np.full(len(ids), Role.CORE, np.int8), links, dates=dates)
    return network if network.linked.all() else network.over(ids[network.linked])


def _without_needless_points(table: Table, columns: Columns) -> Table:
    """pandas saves a column of whole numbers with a gap as 7.0, beside a column that says 7."""
    cells, ends = list(table.columns), (columns.source, columns.targets[0])
    for pointed, whole in (ends, ends[::-1]) if table.written else ():
        if _all_match(table, pointed, WHOLE_WITH_POINT) and _all_match(table, whole, r"-?\d+"):
            cells[pointed] = cells[pointed].str.removesuffix(".0")
            note(f"Every id in {table.label(pointed)} ends in .0, and was read without it.")
    return replace(table, columns=cells)


def _all_match(table: Table, index: int, pattern: str) -> bool:
    column, pattern = table.columns[index], f"{pattern}|"
    return bool(matches(column.head(10).dropna(), pattern).all() and matches(column.dropna(), pattern).all())


def _ends(table: Table, columns: Columns) -> tuple[pd.Index, Ints, Ints, Ints]:
    """All ids; each row's sender (-1 for none, -2 for several); and the row and number of each recipient."""
    parts = [read_ids(table, columns.source)]
    # Names with a comma ("Lee, Ann") show in the source column, where there is never a list.
    separators = "".join(mark for mark in ";," if not containing(pd.Series(parts[0][2]), mark).any())
    list_columns = vocabulary.positions(table.header, vocabulary.RECIPIENT_LISTS)
    parts += [
        read_ids(table, index, separators=separators if index in list_columns else "") for index in columns.targets
    ]
    places, ids = parts[0][2].append([names for _, _, names in parts[1:]]).factorize(sort=True)
    starts = np.cumsum([0, *(len(names) for _, _, names in parts[:-1])])
    numbers = [places[start + codes] for start, (_, codes, _) in zip(starts, parts, strict=True)]
    sender = np.full(len(table), -1)
    sender[parts[0][0]] = numbers[0]
    sender[np.bincount(parts[0][0], minlength=len(table)) > 1] = -2
    rows = np.concatenate([rows for rows, _, _ in parts[1:]])
    sent = distinct(rows * len(ids) + np.concatenate(numbers[1:]))  # once, though in both To and Cc
    return text_index(ids), sender, sent // max(len(ids), 1), sent % max(len(ids), 1)


def _faults(table: Table, columns: Columns, sender: Ints, recipients: Ints, times: Times | None) -> dict[str, Mask]:
    faults = {} if table.overlong is None else {"has more cells than the table has columns": table.overlong}
    faults |= {"has no source": sender == -1, "has several sources": sender == -2, "has no target": recipients == 0}
    if table.header and table.written:
        ends = [columns.source, columns.targets[0]]
        # Files joined end to end keep their byte-order marks.
        repeated = [
            table.columns[index].isin([table.header[index], BOM + table.header[index]]).to_numpy(bool) for index in ends
        ]
        faults["repeats the header"] = repeated[0] & repeated[1]
    if times:
        faults["has no usable time"] = ~times.known
    return faults


def _examples(table: Table, columns: Columns, faults: dict[str, Mask], unusable: Mask) -> str:
    sentences = []
    for row in np.flatnonzero(unusable)[:BAD_ROWS_NAMED]:
        fault = next(name for name, rows in faults.items() if rows[row])
        cell = table.columns[columns.time[0]][row] if fault.endswith("time") else None
        sentences.append(
            f"{table.place(row)} {fault}" + (f" ({cell[:40]!r})" if isinstance(cell, str) and cell else "")
        )
    more = f"; and {unusable.sum() - len(sentences):,} more" if unusable.sum() > len(sentences) else ""
    return f"Unusable: {'; '.join(sentences)}{more}." if sentences else ""


def _warn_of_lookalikes(ids: pd.Index) -> None:
    folded = ids.str.lower().str.replace("\xa0", " ", regex=False)
    if not folded.equals(ids) and len(repeated := folded[folded.duplicated()]):
        first, second = ids[folded == repeated[0]][:2]
        note(f"Ids that differ only in letter case or kind of space stay apart, as {first!r} and {second!r} do.")


def _warn_of_mass_mail(source: Array, target: Array, recipients: Array, links: int) -> None:
    personal = recipients <= MASS_MAIL_RECIPIENTS
    if personal.all():
        return
    share = 1 - len(distinct(pair_keys(source, target)[personal & (source != target)])) / links
    if share > 0.5:
        note(
            f"Mass mail dominates: {share:.0%} of the links come only from messages to more than "
            f"{MASS_MAIL_RECIPIENTS} recipients, which can hide who really works with whom. "
            f"Leave those out with --max-recipients {MASS_MAIL_RECIPIENTS}."
        )
