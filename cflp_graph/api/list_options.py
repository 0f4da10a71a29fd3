"""The options that say which lists are wanted, and the nodes and attributes that they name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..data.arrays import Mask
from ..data.filters import Filter
from ..data.names import find_name, find_node
from ..data.snapshot import Snapshot
from ..errors import InputError, checked_count
from ..limits import PREDICTIONS
from ..splits.task import PairKind

TOP = 20
Names = str | Sequence[str] | None


@dataclass(frozen=True)
class ListOptions:
    count: int
    """The length of the one list, or of each member's."""
    for_: str | None
    per_node: bool
    only: tuple[str, ...]
    show: tuple[str, ...]

    @staticmethod
    def asked(top: int | None, for_: str | None, per_node: int | None, only: Names, show: Names) -> "ListOptions":
        if per_node is not None and top is not None:
            raise InputError("Give --top for one list, or --per-node for a list for each member, not both.")
        if per_node is not None and for_ is not None:
            raise InputError("--per-node lists every member. For one node's list, give --for with --top.")
        if per_node is None:
            count = checked_count(TOP if top is None else top, "--top")
            PREDICTIONS.check(count, "The list that --top asks for")
        else:
            count = checked_count(per_node, "--per-node")
        tests = (only,) if isinstance(only, str) else tuple(only or ())
        for text in tests:
            Filter.parse(text, "--only")  # refused before anything is read
        shown = show.split(",") if isinstance(show, str) else show or ()
        owner = None if for_ is None else str(for_)
        return ListOptions(count, owner, per_node is not None, tests, tuple(name.strip() for name in shown))

    def parameters(self) -> dict[str, object]:
        """As a saved run keeps them."""
        length = "per_node" if self.per_node else "top"
        only = [Filter.parse(text, "--only").dumps() for text in self.only]
        return {length: self.count, "for": self.for_, "only": only}


class Directory:
    """Finds a snapshot's nodes by id and by attribute, and remembers what was slow to find."""

    def __init__(self, dataset: str, snapshot: Snapshot, pairs: PairKind) -> None:
        self._dataset = dataset
        self._snapshot = snapshot
        self._members_only = pairs is PairKind.CORE
        self._having: dict[Filter, Mask] = {}

    @cached_property
    def _ends(self) -> pd.Index:
        return self._snapshot.ids[: self._snapshot.core] if self._members_only else self._snapshot.ids

    def node(self, id: object) -> int:
        """The number of a node that can be an end of a candidate."""
        place = "the core of" if self._members_only else "the core or the fringe of"
        return find_node(str(id), self._ends, f"{place} {self._dataset!r}")

    def attribute(self, name: str) -> str:
        return find_name(name, self._snapshot.attributes.columns, "node attribute", also="and load --nodes adds more")

    def allowed(self, tests: Sequence[str], *, stored: bool = False) -> Mask:
        """The nodes that pass every `!=`, and one `=` for each attribute. A run's own tests are `stored`."""
        allowed = np.ones(self._snapshot.nodes, bool)
        alternatives: dict[str, Mask] = {}
        for text in tests:
            test = Filter.loads(text) if stored else Filter.parse(text, "--only")
            name = self.attribute(test.name)
            if test not in self._having:
                from ..io.network.filters import having

                self._having[test] = having(self._snapshot.attributes, len(allowed), test) | self._exempt(name)
            if test.sign == "!=":
                allowed &= self._having[test]
            else:
                alternatives[name] = alternatives.get(name, False) | self._having[test]
        for passes in alternatives.values():
            allowed &= passes
        return allowed

    def _exempt(self, name: str) -> Mask:
        """A staff table says nothing against an outsider, nor a table of films against a viewer.

        So a node without the attribute passes if its side has it less than half as often as the other side does.
        """
        snapshot = self._snapshot
        exempt = np.zeros(snapshot.nodes, bool)
        if self._members_only or snapshot.core == snapshot.nodes:
            return exempt
        has_it = np.zeros(snapshot.nodes, bool)
        has_it[snapshot.attributes[name].dropna().index] = True
        members, outsiders = slice(snapshot.core), slice(snapshot.core, None)
        for side, other_side in ((members, outsiders), (outsiders, members)):
            if has_it[side].mean() < has_it[other_side].mean() / 2:
                exempt[side] = ~has_it[side]
        return exempt
