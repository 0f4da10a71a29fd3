"""The fringe that has links to the core, and its orders, as Cypher gives them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.arrays import Ints
from ..data.names import find_name
from ..data.network import is_one_of, text_index
from ..data.ordering import Ordering
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..messages import note, plural
from .bolt import Database, Rows, cypher, pinned
from .edits import check_nodes, check_unlinked
from .orderings import BuiltInOrdering, built_in
from .reading import NODES_IN_A_PAGE, Nodes, attribute_names

NUMBERING = "orderings/most_connected"
NO_GROUP = "(no group)"
COORDINATES = {"latitude": ("latitude", "lat"), "longitude": ("longitude", "lon", "lng", "long")}


def read_fringe(database: Database, dataset: str, cutoff: float | None) -> Nodes:
    """Most connected first. This is also how the analysis numbers them."""
    check_unlinked(database, dataset)
    ((ids, refs),) = database.read(cypher(NUMBERING), dataset=dataset, cutoff=cutoff)
    all_text = set(map(type, ids)) <= {str}
    if not all_text or "" in ids:
        check_nodes(database, dataset)
    return Nodes.of(ids, refs)


def places_as_of(whole: Snapshot, cutoff: float) -> Ints:
    """Where in the whole fringe the nodes are that `read_fringe` gives for this cutoff. It spares that query."""
    degrees = np.bincount(whole.links.target[whole.links.first < cutoff], minlength=whole.nodes)[whole.core :]
    linked = np.flatnonzero(degrees)
    by_id: Ints = linked[whole.ids[whole.core + linked].argsort()]
    return by_id[np.argsort(-degrees[by_id], kind="stable")]


@dataclass(frozen=True)
class Fringe:
    database: Database
    dataset: str
    cutoff: float | None
    by: str | None
    nodes: Nodes
    once: Callable[[Hashable, Callable[[], Any]], Any]
    """Keeps what a read gives, under a key, for as long as the dataset is unchanged."""

    def orderings(self, orders: Sequence[str | Path]) -> list[Ordering]:
        """Each once. Files of one stem go by their paths."""
        found: dict[str, Ordering] = {}
        for order in dict.fromkeys(map(str, orders)):
            ordering = self.ordering(order)
            stem_taken = ordering.name in found and ordering.name not in built_in()
            name = order if stem_taken else ordering.name
            found[name] = replace(ordering, name=name)
        return list(found.values())

    def ordering(self, order: str | Path) -> Ordering:
        """A built-in ordering by its name, or the user's own from a file."""
        units = self.nodes.ids if self.by is None else self._groups
        known = built_in()
        if str(order).lower().endswith(".cypher"):
            file = Path(order)
            name = file.name if file.stem in known else file.stem
            return _ordering(name, units, self._users_order(file, units))
        chosen = known[find_name(str(order), known, "order", also="or a .cypher file")]
        if self.by is None:
            return self._order_nodes(chosen)
        return self._order_groups(chosen)

    def _order_nodes(self, chosen: BuiltInOrdering) -> Ordering:
        if chosen.node_query is None:
            raise InputError(f"The order {chosen.name} sorts groups: name their attribute with --by.")
        ids = self.nodes.ids
        if pinned(chosen.node_query) == cypher(NUMBERING):  # it has been run already
            return Ordering.one_by_one(chosen.name, ids, shuffled=chosen.shuffled)
        ranked = self._rank(chosen.name, chosen.node_query, ids)
        return _ordering(chosen.name, ids, ranked, shuffled=chosen.shuffled)

    def _order_groups(self, chosen: BuiltInOrdering) -> Ordering:
        if chosen.group_query is None:
            raise InputError(f"The order {chosen.name} sorts single nodes, not groups: drop --by.")
        named = self._groups.drop(NO_GROUP, errors="ignore")
        ranked = self._rank(chosen.name, chosen.group_query, named).append(text_index([NO_GROUP]))
        return _ordering(chosen.name, self._groups, ranked, shuffled=chosen.shuffled)

    def _rank(self, name: str, query: str, units: pd.Index) -> pd.Index:
        """The nodes or groups that a built-in query names, and then those that it leaves out."""
        coordinates = self._coordinates(name) if "$latitude" in query else {}
        ranked = self.once((query, self.cutoff, self._attribute), lambda: self._read_ranking(query, **coordinates))
        if coordinates and not len(ranked):
            raise InputError(f"The order {name} needs the core's position, and no core node has coordinates.")
        unranked = units.unique().difference(ranked)
        if coordinates and len(unranked):
            note(f"{plural(len(unranked), self._unit)} without coordinates come last.")
        return ranked.append(unranked)

    def _read_ranking(self, query: str, **more: str) -> pd.Index:
        rows = self.database.read(pinned(query), dataset=self.dataset, cutoff=self.cutoff, by=self._attribute, **more)
        return _first_column(rows)

    @property
    def _unit(self) -> str:
        return "fringe node" if self.by is None else "group"

    @cached_property
    def _attributes(self) -> list[str]:
        names: list[str] = self.once("attribute names", lambda: attribute_names(self.database, self.dataset))
        return names

    @cached_property
    def _attribute(self) -> str | None:
        if self.by is None:
            return None
        return find_name(self.by, self._attributes, "node attribute", also="and load adds more with --nodes")

    @cached_property
    def _groups(self) -> pd.Index:
        names = self.once(("groups", self.cutoff, self._attribute), self._read_groups)
        if missing := np.count_nonzero(names == ""):
            note(f"{plural(int(missing), 'fringe node')} without a {self._attribute} form the group {NO_GROUP}.")
        return names.where(names != "", NO_GROUP)

    def _read_groups(self) -> pd.Index:
        names: list[str] = []
        for start in range(0, len(self.nodes), NODES_IN_A_PAGE):
            refs = self.nodes.refs[start : start + NODES_IN_A_PAGE].tolist()
            names += self.database.read(cypher("export/groups"), refs=refs, by=self._attribute)[0][0]
        if not all(isinstance(name, str) for name in names):
            raise InputError(f"The attribute {self._attribute!r} is a vector or a list, which cannot group nodes.")
        return text_index(names)

    def _coordinates(self, order: str) -> dict[str, str]:
        found = {
            axis: name for axis, usual in COORDINATES.items() for name in self._attributes if name.lower() in usual
        }
        if len(found) < len(COORDINATES):
            raise InputError(f"The order {order} needs the node attributes latitude and longitude (see --nodes).")
        return found

    def _users_order(self, file: Path, units: pd.Index) -> pd.Index:
        try:
            query = file.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError(f"Cannot read the ordering {file}: {error}") from error
        _, rows = self.database.ask(query, {"dataset": self.dataset, "cutoff": self.cutoff, "by": self._attribute})
        ranked = _first_column(rows)
        omitted = len(units.unique().difference(ranked))
        if omitted and not is_one_of(units, ranked).any():
            raise InputError(f"The first column of {file} names no {self._unit} that has a link to the core.")
        if omitted:
            note(f"{file.name} leaves out {plural(omitted, self._unit)}, which the analysis therefore never adds.")
        return ranked


def _ordering(name: str, units: pd.Index, ranked: pd.Index, *, shuffled: bool = False) -> Ordering:
    """`units` has each fringe node's id or group, and `ranked` has those in the order in which they join."""
    labels = ranked[is_one_of(ranked, units)].unique()
    return Ordering(name, labels.get_indexer(units) + 1, labels, shuffled)


def _first_column(rows: Rows) -> pd.Index:
    return text_index([str(each) for value, *_ in rows for each in (value if isinstance(value, list) else [value])])
