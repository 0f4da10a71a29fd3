"""Keep two kinds of node apart: user 7 is `user:7`, and item 7 is `item:7`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...data.arrays import Mask
from ...data.names import simplified
from ...data.network import Network, is_one_of, text_index
from ...errors import InputError
from ..tables import vocabulary
from ..tables.table import Table
from .columns import Columns

UNNAMED = ("source", "target")


def is_two_mode(table: Table, columns: Columns, chosen: bool | None) -> bool:
    """As the user says, or else the format, or else the header. One that only suggests it is asked about."""
    if chosen is not None:
        return chosen
    if table.two_mode or not table.header:
        return table.two_mode
    kinds = {vocabulary.kind_of_node(table.header[index]) for index in (columns.source, columns.targets[0])}
    if kinds & vocabulary.ACTORS and kinds & vocabulary.THINGS:
        return True
    # Two words for people, such as `author` and `user`, may well be one set of people.
    if len(kinds & vocabulary.KINDS) == 2 and kinds - vocabulary.ACTORS:
        raise InputError(
            f"Are {table.label(columns.source)} and {table.label(columns.targets[0])} of {table.name} two kinds of "
            "node? Give --two-mode if an id in one has nothing to do with the same id in the other, or --one-mode."
        )
    return False


def kinds_of(table: Table, columns: Columns, stored: Sequence[str] | None) -> Sequence[str]:
    """The kinds of the sources and the targets, or nothing where ids need none. An append uses those `stored`."""
    if table.two_mode:
        return stored or ()
    kinds: Sequence[str] = UNNAMED
    if table.header:
        named = [_kind(table.header[index]) for index in (columns.source, columns.targets[0])]
        if all(named) and named[0] != named[1]:
            kinds = named
    if stored is None or sorted(kinds) == sorted(stored):
        return kinds
    return stored


def with_kind(ids: pd.Index, kind: str) -> pd.Index:
    return text_index(f"{kind}:" + ids)


def has_kind(ids: pd.Index, kinds: Sequence[str]) -> Mask:
    return np.array(ids.str.startswith(tuple(f"{kind}:" for kind in kinds)), bool)


def on_their_side(ids: pd.Index, network: Network, column: str | None) -> pd.Index:
    """Ids with their kind, which the name of their column tells, or else the side that has them."""
    kinds = network.rules.kinds
    settled = has_kind(ids, kinds) | is_one_of(ids, network.ids)
    if column and _kind(column) in kinds:
        return ids.where(settled, with_kind(ids, _kind(column)))
    first, second = (with_kind(ids, kind) for kind in kinds)
    is_first, is_second = (is_one_of(side, network.ids) & ~settled for side in (first, second))
    if (both := is_first & is_second).any():
        raise InputError(
            f"{ids[both][0]!r} could be {first[both][0]!r} or {second[both][0]!r}. "
            f"Write it as one of those, or head its column {kinds[0]} or {kinds[1]}."
        )
    return ids.where(~is_first, first).where(~is_second, second)


def _kind(name: str) -> str:
    kind = vocabulary.kind_of_node(name)
    return kind if kind in vocabulary.KINDS else simplified(name).removesuffix("id")
