"""Decide which way each row of a table of contacts went."""

import numpy as np

from ...data.arrays import Array
from ...data.links import BACKWARD, FORWARD, UNKNOWN, turned
from ..tables import vocabulary
from ..tables.cells import matches
from ..tables.table import Table
from .columns import INCOMING, OUTGOING, Columns, holds_call_directions, sample_of


def read_ways(table: Table, columns: Columns, directed: bool | None) -> tuple[Array, str]:
    """Each row's way from its source to its target, and a sentence for the account. `directed` is the user's word."""
    if directed is False:
        return np.zeros(len(table), np.uint8), "Direction is ignored (--undirected)."
    ways, witness = table.ways, "the source"
    is_known = False if table.directed is None else table.directed
    if table.directed is None:
        if named := named_way(table, columns.source, columns.targets[0]):
            ways, is_known, witness = named, True, "the header"
        elif (log := _column_of_call_directions(table, columns)) is not None:
            ways, is_known, witness = _ways_of_calls(table, columns, log), True, table.label(log)
    for index in vocabulary.positions(table.header, frozenset({"type"})):  # as Gephi has it
        if matches(sample_of(table, index), "(?i:directed)").any():
            is_known, witness = matches(table.text(index), "(?i:directed)"), table.label(index)
    if directed:
        is_known, witness = True, "--directed"
    for index in vocabulary.positions(table.header, frozenset({vocabulary.DIRECTED})):
        says_yes, says_no = (matches(table.text(index), word) for word in ("(?i:true)", "(?i:false)"))
        if (says_yes | says_no).any():
            is_known, witness = np.where(says_yes | says_no, says_yes, is_known).astype(bool), table.label(index)
    ways = np.broadcast_to(np.where(is_known, ways, UNKNOWN), len(table))
    if not (known := np.count_nonzero(ways)):
        return ways.astype(np.uint8), "Direction is unknown."
    extent = "" if known == len(table) else f" for {known:,} of the rows"
    return ways.astype(np.uint8), f"Direction is kept{extent}, as {witness} says."


def named_way(table: Table, source: int, target: int) -> int:
    """The way that the names of two columns give, as `from` and `to` do."""
    senders, recipients = (vocabulary.positions(table.header, names) for names in (vocabulary.SENDS, vocabulary.GETS))
    first, second = ((end in senders) - (end in recipients) for end in (source, target))
    if first == second:
        return UNKNOWN
    return FORWARD if first > second else BACKWARD


def _column_of_call_directions(table: Table, columns: Columns) -> int | None:
    """Between a source and a destination, `incoming` is the switchboard's view and turns nothing."""
    ends = (columns.source, *columns.targets)
    if table.header and vocabulary.names_both_ends([table.header[end] for end in ends]):
        return None
    others = (index for index in range(len(table.columns)) if index not in (*ends, *columns.time))
    return next((index for index in others if holds_call_directions(table, index)), None)


def _ways_of_calls(table: Table, columns: Columns, index: int) -> Array:
    """The phone that kept the log is the source, unless only the target never changes."""
    cells = table.text(index)
    ways = np.select([matches(cells, OUTGOING), matches(cells, INCOMING)], [FORWARD, BACKWARD], UNKNOWN)
    sources, targets = (table.text(end).nunique() for end in (columns.source, columns.targets[0]))
    return turned(ways, np.full(len(ways), targets == 1 < sources))
