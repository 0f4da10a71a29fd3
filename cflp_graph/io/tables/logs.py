"""What phone systems and mail servers write into their logs besides one row for each contact."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.arrays import Mask
from ...data.names import simplified
from ...messages import plural
from . import vocabulary
from .cells import TEXT, matches
from .table import Expected, Table

_SQL_TYPE = r"INTEGER|UNIQUEIDENTIFIER|VARCHAR\(\d+\)"
_CONFERENCE_BRIDGE = r"b\d{7,}"


def as_contacts(table: Table, expected: Expected) -> Table:
    if not table.header:
        return table
    names = list(map(simplified, table.header))
    ends = vocabulary.ends_of_known_log(names)
    if "cdrrecordtype" in names:
        table = _cisco_calls(table, names.index("cdrrecordtype"), ends or ())
    if "recipientstatus" in names:  # Microsoft 365's trace writes `bo@example.com##Receive, Deliver`
        index = names.index("recipientstatus")
        table = _with_column(table, index, table.columns[index].str.replace("##[^;]*", "", regex=True))
    user_chooses_events = "eventid" in expected.names
    if ends and {"eventid", "messageid"} <= set(names) and not user_chooses_events:
        table = _one_row_for_each_message(table, names.index("messageid"), *ends)
    return table


def _cisco_calls(table: Table, record_type: int, ends: tuple[int, ...]) -> Table:
    """Cisco's second row gives each column's type. It escapes a plus, and writes a conference as a party."""
    table = _without(table, matches(table.columns[record_type], _SQL_TYPE), "row", "of column types")
    is_conference = np.zeros(len(table), bool)
    for end in ends:
        numbers = table.text(end).str.removeprefix("\\")
        is_conference |= matches(numbers, _CONFERENCE_BRIDGE)
        table = _with_column(table, end, numbers)
    return _without(table, is_conference, "call", "with a conference bridge")


def _one_row_for_each_message(table: Table, message: int, sender: int, recipients: int) -> Table:
    """Exchange logs each step of a message's route, and a step may name only some of the recipients."""
    events = pd.DataFrame({"message": table.text(message), "sender": table.text(sender).str.lower()})
    events["recipients"] = table.text(recipients)
    if times := vocabulary.positions(table.header, vocabulary.TIME):
        events = events.loc[table.text(times[0]).sort_values(kind="stable").index]
    events = events.dropna()
    by_message = events.groupby(["message", "sender"], sort=False)["recipients"]
    is_first = (by_message.cumcount() == 0).to_numpy()
    everyone = by_message.agg(lambda cells: ";".join(dict.fromkeys(cells)))
    column = table.columns[recipients].astype(TEXT).copy()
    column[events.index[is_first]] = everyone.to_numpy()
    later = np.zeros(len(table), bool)
    later[events.index[~is_first]] = True
    return _without(_with_column(table, recipients, column), later, "further event", "of the same messages")


def _with_column(table: Table, index: int, column: pd.Series) -> Table:
    return replace(table, columns=[*table.columns[:index], column, *table.columns[index + 1 :]])


def _without(table: Table, rows: Mask, noun: str, description: str) -> Table:
    if not rows.any():
        return table
    return replace(table.keeping(~rows), remarks=[*table.remarks, f"{plural(int(rows.sum()), noun)} {description}"])
