"""The options that say which lists are wanted, and the nodes and attributes that they name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..data.addresses import CATEGORY, DOMAIN, NO_ROBOTS, Category, is_automated
from ..data.arrays import Mask
from ..data.filters import Filter
from ..data.names import find_name, find_node
from ..data.snapshot import Snapshot
from ..errors import InputError, checked_count
from ..io.network.filters import having
from ..limits import PREDICTIONS
from ..splits.candidates import Choice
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
    group: tuple[str, ...] = ()

    @staticmethod
    def asked(
        top: int | None, for_: str | None, per_node: int | None, only: Names, show: Names, group: Names = None
    ) -> "ListOptions":
        if per_node is not None and top is not None:
            raise InputError("Give --top for one list, or --per-node for a list for each member, not both.")
        if per_node is not None and for_ is not None:
            raise InputError("--per-node lists every member. For some nodes' list, give --for with --top.")
        if group and (per_node is not None or show):
            raise InputError("--group lists pairs of groups, so it takes neither --per-node nor --show.")
        if per_node is None:
            count = checked_count(TOP if top is None else top, "--top")
            PREDICTIONS.check(count, "The list that --top asks for")
        else:
            count = checked_count(per_node, "--per-node")
        tests = (only,) if isinstance(only, str) else tuple(only or ())
        for text in tests:
            Filter.parse(text, "--only")  # refused before anything is read
        owner = None if for_ is None else str(for_)
        return ListOptions(count, owner, per_node is not None, tests, _names(show), _names(group))

    def parameters(self) -> dict[str, object]:
        """As a saved run keeps them."""
        length = "per_node" if self.per_node else "top"
        only = [Filter.parse(text, "--only").dumps() for text in self.only]
        return {length: self.count, "for": self.for_, "only": only, "group": list(self.group)}


def _names(given: Names) -> tuple[str, ...]:
    return tuple(name.strip() for name in (given.split(",") if isinstance(given, str) else given or ()))


class Directory:
    """Finds a snapshot's nodes by id and by attribute, and remembers what was slow to find."""

    def __init__(self, dataset: str, snapshot: Snapshot, pairs: PairKind) -> None:
        self._dataset = dataset
        self._snapshot = snapshot
        self._are_ties = pairs.are_ties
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

    def with_default(self, tests: Sequence[str], for_: str | None = None) -> tuple[str, ...]:
        """These tests, and one that leaves out automated addresses, if there are any and no test names them."""
        filters = (Filter.parse(text, "--only") for text in (*tests, *[str(for_)] * self.is_filter(for_)))
        if any(test.value.lower() == Category.AUTOMATED for test in filters):
            return tuple(tests)
        return (*tests, NO_ROBOTS) if is_automated(self._snapshot)[: len(self._ends)].any() else tuple(tests)

    def is_filter(self, for_: str | None) -> bool:
        """A node's id is tried first."""
        return for_ is not None and "=" in for_ and for_ not in self._ends

    def choice(self, tests: Sequence[str], for_: str | None = None, *, stored: bool = False) -> Choice:
        """An end must pass every `!=`, and one `=` for each attribute. A run's own tests are `stored`.

        The node of `for_` need pass none, and the nodes of a filter there none on their own attribute.
        """
        of_both_ends, of_outsiders = self._by_end(tests, stored)
        core, nodes = self._snapshot.core, np.arange(self._snapshot.nodes)

        def passing(but_for: str | None = None) -> Mask:
            both, outer = (
                [t for t in each if self.attribute(t.name) != but_for] for each in (of_both_ends, of_outsiders)
            )
            return self._passing(both) & (self._passing(outer) | (nodes < core))

        wanted = None if for_ is None or self.is_filter(for_) else nodes == self.node(for_)
        if for_ is not None and wanted is None:
            test = Filter.parse(for_, "--for")
            wanted = having(self._snapshot.attributes, len(nodes), test) & passing(self.attribute(test.name))
        # Where most members pass only by being members, a tie between two is not what was asked for.
        needs_outsider = self._are_ties and self._passing(of_outsiders)[:core].mean() < 0.5
        return Choice(passing(), wanted, core if needs_outsider else 0)

    def _by_end(self, tests: Sequence[str], stored: bool) -> tuple[list[Filter], list[Filter]]:
        """The tests for both ends of a pair, and those that say which outsiders are wanted."""
        filters = [Filter.loads(text) if stored else Filter.parse(text, "--only") for text in tests]
        if self._members_only or self._snapshot.core == self._snapshot.nodes:
            return filters, []
        of_addresses = [test for test in filters if self.attribute(test.name) in (CATEGORY, DOMAIN)]
        of_outsiders = [test for test in of_addresses if test != Filter.parse(NO_ROBOTS, "--only")]
        return [test for test in filters if test not in of_outsiders], of_outsiders

    def _passing(self, tests: Sequence[Filter]) -> Mask:
        allowed = np.ones(self._snapshot.nodes, bool)
        alternatives: dict[str, Mask] = {}
        for test in tests:
            name = self.attribute(test.name)
            if test not in self._having:
                passes = having(self._snapshot.attributes, len(allowed), test) | self._exempt(name)
                if name == CATEGORY and test.sign == "!=":  # a phone number is no robot
                    passes |= self._snapshot.attributes[name].reindex(range(len(allowed))).isna().to_numpy()
                self._having[test] = passes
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
