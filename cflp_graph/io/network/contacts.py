"""A table of contacts to a network, with an account of every row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ... import limits
from ...data.arrays import Array, Ints, Mask, distinct, pair_keys
from ...data.clock import UNKNOWN_EPOCH, seconds_of
from ...data.links import Links
from ...data.names import find_name, simplified
from ...data.network import Network, Role, text_index
from ...data.rules import Rules
from ...errors import InputError, NoContactsError
from ...messages import note, plural
from ..tables import vocabulary
from ..tables.cells import BOM, WHOLE_WITH_POINT, containing, matches
from ..tables.table import Column, Expected, Table
from .columns import Columns, choose_columns, read_ways
from .filters import passing, row_filter
from .ids import read_ids
from .phones import withheld
from .times import Times, read_times
from .two_mode import has_kind, is_two_mode, kinds_of, with_kind

MASS_MAIL_RECIPIENTS = 10
BAD_ROWS_NAMED = 5
NO_SENDER = -1
SEVERAL_SENDERS = -2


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
    layout: str | None = None
    two_mode: bool | None = None
    phone_region: str | None = None
    aliases: Any = None
    epoch: str | None = None
    directed: bool | None = None
    kinds: Sequence[str] | None = None
    directed_before: bool | None = None
    """No options: on an append, the dataset's `Rules.kinds` and `Rules.directed`."""
    exported: bool | None = None
    """No option: the links come with an export's node table, so every id is a node's."""
    keys: Mapping[str, str] | None = None
    prefixed: Sequence[str] | None = None
    """No options: for a query that returns nodes, the `Rules` of these names."""

    def __post_init__(self) -> None:
        if self.epoch not in (None, UNKNOWN_EPOCH):
            try:
                seconds_of(str(self.epoch))
            except ValueError as error:
                raise InputError(f"--epoch is a date such as 1904-01-01, or unknown, not {self.epoch!r}.") from error

    def expected(self) -> Expected:
        given = [self.source, self.target, self.time, *(row_filter(test).name for test in self.where)]
        named = {simplified(name) for name in given if isinstance(name, str) and not name.isdecimal()} - {"none"}
        header = True if named and self.header is None else self.header
        layout = self.layout and find_name(self.layout, ("edges", "matrix", "adjacency"), "layout")
        return Expected(vocabulary.EDGE | named, header, layout=layout, two_mode=self.two_mode)


class _Ends:
    """Who is at each end of a table's rows, as places in `ids`.

    Each row has a `sender`, which may be `NO_SENDER` or `SEVERAL_SENDERS`, and a `recipient_count`.
    Each contact has a `row` and a `recipient`.
    """

    def __init__(self, table: Table, columns: Columns, kinds: Sequence[str]) -> None:
        sender_rows, sender_codes, sender_ids = read_ids(table, columns.source)
        parts = [(sender_rows, sender_codes, sender_ids)]
        # Names with a comma ("Lee, Ann") show in the source column, where there is never a list.
        separators = "".join(mark for mark in ";," if not containing(pd.Series(sender_ids), mark).any())
        lists = vocabulary.positions(table.header, vocabulary.RECIPIENT_LISTS)
        parts += [read_ids(table, index, separators=separators if index in lists else "") for index in columns.targets]
        if kinds and not all(has_kind(names, kinds).all() for _, _, names in parts):  # as an export's have
            sides = [kinds[0], *[kinds[1]] * len(columns.targets)]
            parts = [(*part[:2], with_kind(part[2], kind)) for part, kind in zip(parts, sides, strict=True)]
        places, ids = parts[0][2].append([names for _, _, names in parts[1:]]).factorize(sort=True)
        starts = np.cumsum([0, *(len(names) for _, _, names in parts[:-1])])
        numbers = [places[start + codes] for start, (_, codes, _) in zip(starts, parts, strict=True)]
        self.ids = text_index(ids)
        self.sender = np.full(len(table), NO_SENDER)
        self.sender[sender_rows] = numbers[0]
        self.sender[np.bincount(sender_rows, minlength=len(table)) > 1] = SEVERAL_SENDERS
        rows = np.concatenate([rows for rows, _, _ in parts[1:]])
        sent = distinct(rows * len(ids) + np.concatenate(numbers[1:]))  # once, though in both To and Cc
        self.row, self.recipient = np.divmod(sent, max(len(ids), 1))
        self.recipient_count = np.bincount(self.row, minlength=len(table))


def read_contacts(table: Table, reading: Reading) -> Network:
    """Every node is core, since the core is chosen afterwards. Only the second side of two-mode data is fringe."""
    if not len(table):
        raise NoContactsError(f"{table.name} has no rows of data.")
    if reading.max_recipients is not None and reading.max_recipients < 1:
        raise InputError(f"--max-recipients must be at least 1, not {reading.max_recipients}.")
    columns = choose_columns(table, reading.source, reading.target, reading.time)
    two_mode = is_two_mode(table, columns, reading.two_mode)
    kinds = kinds_of(table, columns, reading.kinds) if two_mode else ()
    ends = _Ends(_without_needless_points(table, columns), columns, kinds)
    times = _times(table, columns, reading)
    kept_rows, left_out, examples = _select_rows(table, columns, ends, times, reading)

    kept = kept_rows[ends.row]
    rows = ends.row[kept]
    source = ends.sender[rows]
    target = ends.recipient[kept]
    limits.CONTACTS.check(len(rows), table.name)
    ways, direction = read_ways(table, columns, reading.directed)
    links = Links.from_contacts(
        source, target, None if times is None else times.values[rows], ways[rows] if ways.any() else None
    )
    if not len(links):
        raise InputError(f"{table.name} has no link between two different nodes.")
    roles = np.full(len(ends.ids), Role.CORE, np.int8)
    rules = Rules(
        owners=list(table.owners) or (),
        aliases=table.aliases,
        two_mode=two_mode,
        kinds=list(reading.kinds or kinds) or (),
        epoch=reading.epoch,
    )
    if two_mode:
        roles[_second_side(ends.ids, source, target, rules.kinds if kinds else (), table)] = Role.FRINGE
    dates = times is not None and times.dates
    network = Network(ends.ids, roles, links, dates=dates, rules=rules)

    self_loops = int(np.sum(source == target))
    repeats = len(source) - self_loops - len(links)
    counts = [plural(len(links), "link"), plural(repeats, "repeat"), plural(self_loops, "self-loop")]
    tally = ", ".join(counts + left_out)
    summary = f"Read {plural(len(table), 'row')} of {table.name} ({columns.describe(table)}): {tally}."
    note(" ".join([summary, *_remarks(table, network, ends.recipient_count[kept_rows]), direction]))
    if examples:
        note(examples)
    if not table.verbatim:
        _warn_of_lookalikes(ends.ids)
    if reading.max_recipients is None:
        _warn_of_mass_mail(source, target, ends.recipient_count[rows], len(links))
    linked = network.linked
    return network if linked.all() else network.over(ends.ids[linked])


def _second_side(ids: pd.Index, source: Ints, target: Ints, kinds: Sequence[str], table: Table) -> Mask:
    if kinds:
        return has_kind(ids, kinds[1:])
    second = np.zeros(len(ids), bool)
    second[target] = True
    if len(both := source[second[source]]):
        raise InputError(f"{ids[both[0]]!r} is on both sides of {table.name}, whose ids must tell two kinds apart.")
    return second


def _times(table: Table, columns: Columns, reading: Reading) -> Times | None:
    times = None
    if columns.time:
        label = f"{table.label(columns.time[0])} of {table.name}"
        times = read_times(columns.time_cells(table), label, reading.day_first)
    if reading.day_first is not None and not reading.where and not (times and times.dates):
        raise InputError(f"--day-first and --month-first have no effect: no dates are read from {table.name}.")
    return times


def _select_rows(
    table: Table, columns: Columns, ends: _Ends, times: Times | None, reading: Reading
) -> tuple[Mask, list[str], str]:
    """The rows to keep, how many go for each reason, and a sentence on the first unusable ones, if there are any."""
    wanted = np.ones(len(table), bool)
    for test in reading.where:
        wanted &= passing(table, test, reading.day_first, reading.epoch)
    if not wanted.any():
        raise NoContactsError(f"No row of {table.name} passes --where {' and '.join(reading.where)}.")
    filtered_out = ~wanted
    anonymous = wanted & _has_withheld_end(table, ends, reading)
    wanted &= ~anonymous
    faults = _faults(table, columns, ends, times)
    unusable = wanted & np.logical_or.reduce(list(faults.values()))
    examples = _examples(table, columns, faults, unusable)
    if unusable.sum() > wanted.sum() / 2:
        raise InputError(f"Most rows of {table.name} are unusable with {columns.describe(table)}. {examples}")
    usable = wanted & ~unusable
    mass_mail = usable & (ends.recipient_count > (reading.max_recipients or np.inf))
    left_out = [plural(int(unusable.sum()), "unusable row")]
    if anonymous.any():
        left_out.append(f"{anonymous.sum():,} with a withheld number")
    if reading.where:
        left_out.append(f"{filtered_out.sum():,} left out by --where")
    if reading.max_recipients:
        left_out.append(f"{mass_mail.sum():,} left out by --max-recipients")
    return usable & ~mass_mail, left_out, examples


def _has_withheld_end(table: Table, ends: _Ends, reading: Reading) -> Mask:
    rows = np.zeros(len(table), bool)
    if not (table.verbatim or reading.exported) and (absent := withheld(ends.ids)).any():
        rows = np.isin(ends.sender, np.flatnonzero(absent))
        rows[ends.row[absent[ends.recipient]]] = True
    return rows


def _remarks(table: Table, network: Network, recipient_counts: Ints) -> list[str]:
    sentences = []
    if (times := network.links.times) is not None:
        first = network.clock.show(times.min())
        last = network.clock.show(times.max())
        sentences.append(f"Times run from {first} to {last}.")
    if split := int(np.sum(recipient_counts > 1)):
        sentences.append(f"Split {plural(split, 'row')} with several recipients.")
    if network.rules.two_mode:
        first, second = (network.ids[network.roles == role][0] for role in (Role.CORE, Role.FRINGE))
        sentences.append(
            f"There are two kinds of node: the core, such as {first!r}, and the fringe, such as {second!r}."
        )
    if table.remarks:
        sentences.append(f"Skipped {' and '.join(table.remarks)}.")
    return sentences


def _without_needless_points(table: Table, columns: Columns) -> Table:
    """pandas saves a column of whole numbers with a gap as 7.0, beside a column that says 7."""
    if not table.written:
        return table
    ends = (columns.source, columns.targets[0])
    for pointed, whole in (ends, ends[::-1]):
        if _all_match(table, pointed, WHOLE_WITH_POINT) and _all_match(table, whole, r"-?\d+"):
            table = table.with_column(pointed, table.columns[pointed].str.removesuffix(".0"))
            note(f"Every id in {table.label(pointed)} ends in .0, and was read without it.")
    return table


def _all_match(table: Table, index: int, pattern: str) -> bool:
    column = table.columns[index]
    pattern = f"{pattern}|"
    return bool(matches(column.head(10).dropna(), pattern).all() and matches(column.dropna(), pattern).all())


def _faults(table: Table, columns: Columns, ends: _Ends, times: Times | None) -> dict[str, Mask]:
    faults = {} if table.overlong is None else {"has more cells than the table has columns": table.overlong}
    faults["has no source"] = ends.sender == NO_SENDER
    faults["has several sources"] = ends.sender == SEVERAL_SENDERS
    faults["has no target"] = ends.recipient_count == 0
    if table.header and table.written:
        indices = [columns.source, columns.targets[0]]
        # Files joined end to end keep their byte-order marks.
        repeated = [
            table.columns[index].isin([table.header[index], BOM + table.header[index]]).to_numpy(bool)
            for index in indices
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
    folded = ids.str.lower()
    if not folded.equals(ids) and len(repeated := folded[folded.duplicated()]):
        first, second = ids[folded == repeated[0]][:2]
        note(f"Ids that differ only in letter case stay apart, as {first!r} and {second!r} do.")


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
