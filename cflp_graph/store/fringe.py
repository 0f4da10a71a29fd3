"""The fringe that has links to the core, and its orders, as Cypher gives them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.names import find_name
from ..data.network import is_one_of, text_index
from ..data.ordering import Ordering
from ..errors import InputError
from ..messages import note, plural
from .bolt import Database, cypher
from .edits import check_nodes, check_unlinked
from .reading import NODES_IN_A_PAGE, Nodes, attribute_names

ORDERS = ("most-connected", "random", "most-users", "proximity")
NO_GROUP = "(no group)"
COORDINATES = {"latitude": ("latitude", "lat"), "longitude": ("longitude", "lon", "lng", "long")}


@dataclass(frozen=True)
class Fringe:
    database: Database
    dataset: str
    cutoff: float | None
    by: str | None

    @cached_property
    def nodes(self) -> Nodes:
        """Most connected first. This is also how the analysis numbers them."""
        check_unlinked(self.database, self.dataset)
        ((ids, refs),) = self._read("most_connected")
        if set(map(type, ids)) - {str} or "" in ids:
            check_nodes(self.database, self.dataset)
        return Nodes.of(ids, refs)

    def orderings(self, orders: Sequence[str | Path]) -> list[Ordering]:
        """Each once. Files of one stem go by their paths."""
        found: dict[str, Ordering] = {}
        for order in dict.fromkeys(map(str, orders)):
            ordering = self.ordering(order)
            name = order if ordering.name in found and ordering.name not in ORDERS else ordering.name
            found[name] = replace(ordering, name=name)
        return list(found.values())

    def ordering(self, order: str | Path) -> Ordering:
        name, units = str(order), self.nodes.ids if self.by is None else self._groups
        if name.lower().endswith(".cypher"):
            file = Path(order)
            return self._ordering(
                file.name if file.stem in ORDERS else file.stem, units, self._users_order(file, units)
            )
        name = find_name(name, ORDERS, "order", also="or a .cypher file")
        if self.by is None:
            if name not in ORDERS[:2]:
                raise InputError(f"The order {name} sorts groups: name their attribute with --by.")
            return Ordering.one_by_one(name, units, shuffled=name == "random")
        query = "groups_" + ("most-connected" if name == "random" else name).replace("-", "_")
        places = self._coordinates() if name == "proximity" else {}
        ranked = text_index(self._read(query, by=self._attribute, **places)[0][0])
        if places and not len(ranked):
            raise InputError("The order proximity needs the core's position, and no core node has coordinates.")
        unranked = units.unique().difference(ranked).drop(NO_GROUP, errors="ignore")
        if len(unranked) and places:
            note(f"{plural(len(unranked), 'group')} without coordinates come last.")
        return self._ordering(name, units, ranked.append([unranked, text_index([NO_GROUP])]))

    def _ordering(self, name: str, units: pd.Index, ranked: pd.Index) -> Ordering:
        labels = ranked[is_one_of(ranked, units)].unique()
        return Ordering(name, labels.get_indexer(units) + 1, labels, shuffled=name == "random")

    def _read(self, query: str, **parameters: Any) -> list[list[Any]]:
        return self.database.read(cypher(f"orderings/{query}"), dataset=self.dataset, cutoff=self.cutoff, **parameters)

    @cached_property
    def _attributes(self) -> list[str]:
        return attribute_names(self.database, self.dataset)

    @cached_property
    def _attribute(self) -> str:
        assert self.by is not None
        return find_name(self.by, self._attributes, "node attribute", also="and load adds more with --nodes")

    @cached_property
    def _groups(self) -> pd.Index:
        names: list[str] = []
        for start in range(0, len(self.nodes), NODES_IN_A_PAGE):
            refs = self.nodes.refs[start : start + NODES_IN_A_PAGE].tolist()
            names += self.database.read(cypher("export/groups"), refs=refs, by=self._attribute)[0][0]
        if missing := names.count(""):
            note(f"{plural(missing, 'fringe node')} without a {self._attribute} form the group {NO_GROUP}.")
        return text_index([name or NO_GROUP for name in names])

    def _coordinates(self) -> dict[str, str]:
        found = {
            axis: name for axis, usual in COORDINATES.items() for name in self._attributes if name.lower() in usual
        }
        if len(found) < len(COORDINATES):
            raise InputError("The order proximity needs the node attributes latitude and longitude (see --nodes).")
        return found

    def _users_order(self, file: Path, units: pd.Index) -> pd.Index:
        try:
            query = file.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError(f"Cannot read the ordering {file}: {error}") from error
        by = None if self.by is None else self._attribute
        _, rows = self.database.ask(query, {"dataset": self.dataset, "cutoff": self.cutoff, "by": by})
        ranked = text_index(list(_first_column(rows)))
        unit = "fringe node" if by is None else "group"
        omitted = len(units.unique().difference(ranked))
        if omitted and not is_one_of(units, ranked).any():
            raise InputError(f"The first column of {file} names no {unit} that has a link to the core.")
        if omitted:
            note(f"{file.name} leaves out {plural(omitted, unit)}, which the analysis therefore never adds.")
        return ranked


def _first_column(rows: list[list[Any]]) -> Iterator[str]:
    for value, *_ in rows:
        yield from map(str, value if isinstance(value, list) else [value])
