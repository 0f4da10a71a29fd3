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
from ...errors import InputError
from . import graphs
from .contacts import Reading, read_contacts
from .files import suffix
from .mail import is_mail, read_mail
from .nodes import annotate, attributes_of
from .table import Table
from .tables import PARQUET, read_table


def as_path(source: Any) -> Any:
    return Path(source).expanduser() if isinstance(source, str | PathLike) else source


def read(source: Any, reading: Reading) -> Network:
    """The links of `source`, and the nodes and attributes that it declares, all as core."""
    is_several = isinstance(source, list) and source and all(isinstance(part, str | PathLike) for part in source)
    parts = [as_path(part) for part in (source if is_several else [source])]
    if reading.header is not None and not any(map(_may_have_header, parts)):
        raise InputError("--header and --no-header are for text files and workbooks. This source has no header row.")
    only_mail = all(isinstance(part, Path) and is_mail(part) for part in parts)
    if reading.day_first is not None and only_mail and not reading.where:
        raise InputError("--day-first and --month-first have no effect on mail, whose dates name their month.")
    return reduce(Network.joined, (_read_one(part, reading) for part in parts))


def _may_have_header(source: Any) -> bool:
    return isinstance(source, Path) and not is_mail(source) and suffix(source) not in (*PARQUET, *graphs.FORMATS)


def _read_one(source: Any, reading: Reading) -> Network:
    edges, nodes = _tables(source, reading)
    network = read_contacts(edges, reading)
    if nodes is not None:
        network = annotate(network, attributes_of(nodes, None, network.ids))
    return replace(network, roles=np.full(len(network.ids), Role.CORE, np.int8))


def _tables(source: Any, reading: Reading) -> tuple[Table, Table | None]:
    if isinstance(source, Table):
        return source, None
    if isinstance(source, Path) and is_mail(source):
        return read_mail(source), None
    if isinstance(source, Path) and suffix(source) in graphs.FORMATS:
        return graphs.read_graph_file(source)
    if isinstance(source, Path | pd.DataFrame):
        return read_table(source, reading.expected()), None
    if sparse.issparse(source):
        return graphs.from_matrix(source)
    if "networkx" in sys.modules and isinstance(source, sys.modules["networkx"].Graph):
        return graphs.from_networkx(source)
    if isinstance(source, list) and all(map(pd.api.types.is_list_like, source)):
        return Table.of_frame(pd.DataFrame(source, dtype=object), "the list"), None
    raise InputError(
        f"Cannot load this {type(source).__name__}. Give a path, a DataFrame, a list of pairs, "
        "a NetworkX graph or a scipy sparse matrix."
    )
