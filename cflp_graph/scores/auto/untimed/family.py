"""Features that can also describe a known link as it would look if it were the one that is missing."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....data.arrays import Array, Ints, run_starts

Named = dict[str, Array]
SOURCES_IN_A_BATCH = 64
"""Enough to fill the processor's vectors, and few enough that a value for each of them at each node stays in cache."""
MOST_VALUES_IN_A_BATCH = 2**27
"""Nodes times sources. A small core can have millions of outsiders, and then gets fewer sources at a time."""


class Described(NamedTuple):
    columns: Named
    """A value for each pair."""
    traits: Named
    """Two rows: a value for each pair's first end, and for its second."""


class Family(ABC):
    """Pairs come sorted by their first end."""

    def traits(self) -> Named:
        """A value for each member."""
        return {}

    @abstractmethod
    def columns(self, first: Ints, second: Ints) -> Named:
        """A value for each of these unlinked pairs."""

    @abstractmethod
    def left_out(self, first: Ints, second: Ints) -> Described:
        """For each of these links, what the other two methods would give on the graph that lacks only that link."""


def by_sources(first: Ints, nodes: int) -> Iterator[tuple[Ints, slice, Ints]]:
    """A few of the first ends at a time, with the range of their pairs and which of them each of those pairs has."""
    starts = np.append(np.flatnonzero(run_starts(first)), len(first))
    sources = int(np.clip(MOST_VALUES_IN_A_BATCH // nodes, 1, SOURCES_IN_A_BATCH))
    for batch in range(0, len(starts) - 1, sources):
        bounds = starts[batch : batch + sources + 1]
        yield first[bounds[:-1]], slice(bounds[0], bounds[-1]), np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
