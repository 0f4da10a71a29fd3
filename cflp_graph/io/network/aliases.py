"""Read a table of ids that are one node, and follow each alias to its end."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ...data.names import listed, simplified
from ...errors import InputError
from ..formats.reader import reader_for
from ..tables.table import Expected, Table, table_of_data_frame
from .ids import read_ids

_KIND = "(?:id|address|smtpaddress|email|emailaddress|mail|name|number|phone|node|user)?"
_ALIAS = re.compile(
    rf"(?:alias|aliases|aka|old|other|alternate|alternative|secondary|duplicate|from){_KIND}(?:e?s)?\d*"
    "|(?:email|proxy)addresses"  # as Exchange and Active Directory export them
)
_NODE = re.compile(rf"(?:canonical|main|primary|new|real|preferred|person|sameas|to){_KIND}|id")


def read_aliases(source: Any, known: pd.Index) -> list[tuple[str, str]]:
    """Each alias with the id that it stands for. A row that lacks either says nothing."""
    table = _table(source, known)
    if not len(table):
        raise InputError(f"--aliases has no effect: {table.name} has no rows.")
    header = table.header or [str(table.text(index).fillna("")[0]) for index in range(len(table.columns))]
    names = [simplified(name) for name in header]
    is_named = any(_ALIAS.fullmatch(name) or _NODE.fullmatch(name) for name in names)
    has_header_row = table.header is None and is_named and not any(cell in known or "@" in cell for cell in header)
    others, main = _columns(names if table.header or has_header_row else [""] * len(names), table)
    nodes = _ids(table, main, known).rename("node")
    aliases = pd.concat([_ids(table, index, known) for index in others]).rename("alias")
    pairs = aliases.to_frame().join(nodes, how="inner")
    if has_header_row:
        pairs = pairs[pairs.index > 0]
    return list(zip(pairs["alias"], pairs["node"], strict=True))


def resolved(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each alias with the id at the end of its chain."""
    targets = defaultdict(set)
    for alias, node in pairs:
        if alias != node:
            targets[alias].add(node)
    try:
        order = list(TopologicalSorter(targets).static_order())
    except CycleError as error:
        circle = " → ".join(map(repr, reversed(error.args[1])))
        raise InputError(f"The aliases run in a circle: {circle}. Take out the row of the id to keep.") from error
    ends: dict[str, str] = {}
    for alias in filter(targets.__contains__, order):
        first, *others = sorted({ends.get(node, node) for node in targets[alias]})
        if others:
            raise InputError(
                f"{alias!r} is an alias of both {first!r} and {others[0]!r}. Keep one. "
                "The alias comes first in a row, unless a header names the columns alias and id."
            )
        ends[alias] = first
    return dict(sorted(ends.items()))


def owners_pairs(of_owners: Mapping[str, str], fixed: Container[str]) -> list[tuple[str, str]]:
    """The aliases that make each mailbox's owner one node. The `fixed` ids stay as they are."""
    addresses_of = {main: [main] for main in of_owners.values()}
    for address, main in of_owners.items():
        addresses_of[main].append(address)
    pairs = []
    for main, addresses in addresses_of.items():
        node = next((address for address in addresses if address in fixed), main)
        pairs += [(address, node) for address in addresses if address not in fixed and address != node]
    return pairs


def _table(source: Any, known: pd.Index) -> Table:
    if isinstance(source, Mapping | pd.Series):
        frame = pd.DataFrame(list(source.items()), columns=["alias", "id"], dtype=object)
        return Table.of_frame(frame, "the dict")
    if isinstance(source, pd.DataFrame):
        return table_of_data_frame(source)
    if not isinstance(source, str | PathLike):
        raise InputError(f"--aliases is a path, a DataFrame or a dict, not a {type(source).__name__}.")
    path = Path(source).expanduser()
    reader = reader_for(path)
    if reader.is_mail:
        raise InputError(f"{path} is a folder or mail, and not a table of aliases.")
    # The usual search for a header could take a first row of ids that are yet to come for one.
    return reader.tables(path, Expected((), header=False, ids=known, layout="edges")).rows


def _columns(names: list[str], table: Table) -> tuple[list[int], int]:
    """The columns of aliases, and that of the ids which they stand for."""
    places = range(len(names))
    aliases = [index for index in places if _ALIAS.fullmatch(names[index])]
    nodes = [index for index in places if _NODE.fullmatch(names[index])]
    if len(nodes) > 1:
        nodes = [index for index in nodes if names[index] != "id"]
    rest = [index for index in places if index not in aliases + nodes]
    if not aliases and len(names) == 2:
        aliases = rest[:1]
    rest = [index for index in rest if index not in aliases]
    nodes = nodes or [index for index in rest if names[index] in ("email", "emailaddress", "mail")] or rest
    if not aliases or len(nodes) != 1:
        raise InputError(
            f"Which columns of {table.name} hold an alias and the id that it stands for? "
            f"Head them alias and id: it has {listed(map(table.label, places))}."
        )
    return aliases, nodes[0]


def _ids(table: Table, index: int, known: pd.Index) -> pd.Series:
    """The ids by row, tidied as those of links are, unless a cell is a known id as it stands."""
    rows, codes, ids = read_ids(table, index, separators=";")
    tidied = pd.Series(ids[codes], rows, dtype=object)
    cells = table.text(index).dropna().astype(object)
    exact = cells[known.get_indexer(cells) >= 0]
    return pd.concat([exact, tidied.drop(exact.index, errors="ignore")])
