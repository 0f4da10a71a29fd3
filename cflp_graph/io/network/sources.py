"""Tell what kind of source this is, and hand it to its reader."""

import sys
from dataclasses import replace
from functools import reduce
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ...data.network import Network, Role
from ...errors import InputError, NoContactsError
from ...messages import note
from ..formats import mail
from ..formats.reader import reader_for
from ..tables import graphs
from ..tables.table import Table, Tables, table_of_data_frame
from ..tables.vocabulary import ROLE_COLUMN
from .aliases import owners_pairs, resolved
from .contacts import Reading, read_contacts
from .nodes import attributes_of
from .times import on_clock_of


def as_path(source: Any) -> Any:
    return Path(source).expanduser() if isinstance(source, str | PathLike) else source


def read(source: Any, reading: Reading) -> Network:
    """The links of `source`, and its nodes and attributes. Linked nodes are core, but for a second mode."""
    is_several = isinstance(source, list) and source and all(isinstance(part, str | PathLike) for part in source)
    parts = [as_path(part) for part in (source if is_several else [source])]
    _check_options_apply(parts, reading)
    networks = []
    for place, part in enumerate(parts, 1):
        try:
            networks.append(_read_one(part, reading))
        except NoContactsError as error:
            if place == len(parts) and not networks:
                raise
            note(error.message)
    return reduce(_joined, networks)


def _joined(first: Network, second: Network) -> Network:
    if first.rules.two_mode != second.rules.two_mode:
        raise InputError("Some of these files have two kinds of node, and others one. Load them apart.")
    # Where two files differ on an owner's main address, the first one's stays.
    earlier = first.rules.aliases
    aliases = resolved([*earlier.items(), *owners_pairs(second.rules.aliases, {*earlier, *earlier.values()})])
    network = first.joined(on_clock_of(first, second))
    return replace(network, rules=replace(network.rules, aliases=aliases))


def _check_options_apply(parts: list[Any], reading: Reading) -> None:
    readers = [reader_for(part) for part in parts if isinstance(part, Path)]
    if reading.header is not None and not any(reader.has_header_row for reader in readers):
        raise InputError("--header and --no-header are for text files and workbooks. This source has no header row.")
    all_grids = len(readers) == len(parts) and all(reader.has_header_row for reader in readers)
    if reading.layout is not None and not all_grids:
        raise InputError("--layout is for text files and workbooks. This source has a layout of its own.")
    only_mail = bool(readers) and all(reader.is_mail for reader in readers)
    if reading.day_first is not None and only_mail and not reading.where:
        raise InputError("--day-first and --month-first have no effect on mail, whose dates name their month.")


def _read_one(source: Any, reading: Reading) -> Network:
    tables = _tables(source, reading)
    if reading.source is None and reading.target is None:
        tables = mail.in_cells(tables.rows) or tables
    is_export = reading.exported or (tables.nodes is not None and ROLE_COLUMN in (tables.nodes.header or []))
    has_no_order = is_export or _is_undirected_graph(source)
    if reading.directed is None and not (reading.directed_before and has_no_order):
        reading = replace(reading, directed=reading.directed_before)
    network = read_contacts(tables.rows, reading)
    if tables.shown is not None:
        network = network.annotated(tables.shown.reindex(network.ids).dropna(axis=1, how="all"))
    if tables.nodes is not None:
        network = network.annotated(attributes_of(tables.nodes))
    if tables.unlinked_are_core and not network.rules.two_mode:
        network = replace(network, roles=np.full(len(network.ids), Role.CORE, np.int8))
    return network


def _is_undirected_graph(source: Any) -> bool:
    return hasattr(type(source), "is_directed") and not source.is_directed()


def _tables(source: Any, reading: Reading) -> Tables:
    if isinstance(source, Tables):
        return source
    if isinstance(source, Path):
        return reader_for(source).tables(source, reading.expected())
    if isinstance(source, pd.DataFrame):
        return Tables(table_of_data_frame(source))
    if sparse.issparse(source):
        return graphs.from_matrix(source, two_mode=reading.two_mode)
    if "networkx" in sys.modules and isinstance(source, sys.modules["networkx"].Graph):
        if reading.directed and _is_undirected_graph(source):
            raise InputError("An undirected NetworkX graph does not keep the order of an edge's ends. Give a DiGraph.")
        return graphs.from_networkx(source, two_mode=reading.two_mode)
    if isinstance(source, list) and all(map(pd.api.types.is_list_like, source)):
        return Tables(Table.of_frame(pd.DataFrame(source, dtype=object), "the list"))
    raise InputError(
        f"Cannot load this {type(source).__name__}. Give a path, a DataFrame, a list of pairs, "
        "a NetworkX graph or a scipy sparse matrix."
    )
