"""What was known at one time. It is all that a score sees."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..workers import cached_property
from .adjacency import Adjacency
from .arrays import Ints, Mask, is_among
from .clock import Clock
from .health import Findings
from .history import History
from .links import Links
from .network import Counts, Network, Role


class Ending(NamedTuple):
    time: float
    is_whole: bool
    """Whether the record is known to be whole up to then, so that a thin end is a real fall."""


class Snapshot:
    """Nodes with their roles, contacts and attributes. It is never changed.

    Nodes are numbered by their place in `ids`, and the first `core` of them are the core. Every link has a core end,
    which is its source. `attributes` has a row, by node number, for each node that has any. Without an `ending`,
    the contacts tell where the record ends.
    """

    def __init__(
        self,
        ids: pd.Index,
        core: int,
        links: Links,
        attributes: pd.DataFrame | None = None,
        clock: Clock | None = None,
        ending: Ending | None = None,
    ) -> None:
        self.ids = ids
        self.core = core
        self.nodes = len(ids)
        self.links = links
        self.attributes = pd.DataFrame() if attributes is None else attributes
        self.clock = clock or Clock()
        self.ending = ending

    @staticmethod
    def of(network: Network) -> "Snapshot":
        """A network in memory, with the core first and each part by id."""
        network = network.observed()
        whole = Snapshot(network.ids, 0, network.links, network.attributes, network.clock)
        core = np.flatnonzero(network.roles == Role.CORE)
        fringe = np.flatnonzero((network.roles == Role.FRINGE) & network.linked)
        return whole.with_nodes(core, fringe)

    @property
    def timed(self) -> bool:
        return self.links.times is not None

    @cached_property
    def adjacency(self) -> Adjacency:
        return Adjacency.of(self.core, self.nodes, self.links)

    @property
    def within_core(self) -> Mask:
        """Which links join two members."""
        return self.links.target < self.core

    @cached_property
    def core_keys(self) -> Ints:
        return self.links.keys[self.within_core]

    @cached_property
    def linked(self) -> Mask:
        """Which nodes have a link."""
        return self.adjacency.degrees > 0

    @property
    def seen(self) -> Mask:
        """Which members have a link."""
        return self.linked[: self.core]

    def counts(self) -> Counts:
        inner, fringe = len(self.core_keys), int(self.linked[self.core :].sum())
        return Counts(self.core, fringe, inner, len(self.links) - inner, 0, int(self.links.offsets[-1]))

    @cached_property
    def history(self) -> History:
        assert self.links.times is not None
        history = History.of(self.links.times, self.clock)
        return history if self.ending is None else replace(history, end=self.ending.time)

    @cached_property
    def health(self) -> Findings:
        is_whole = self.ending is not None and self.ending.is_whole
        return Findings(self.links, self.core, self.history, self.clock, is_whole=is_whole)

    def before(self, time: float) -> "Snapshot":
        """As it stood then: the later contacts of earlier links go too."""
        return Snapshot(self.ids, self.core, self.links.before(time), self.attributes, self.clock)

    def as_of(self, time: float, *, is_whole: bool = True) -> "Snapshot":
        """As `before`, with the record's end at that time."""
        links = self.links.before(time)
        return Snapshot(self.ids, self.core, links, self.attributes, self.clock, Ending(time, is_whole))

    def without(self, keys: Ints) -> "Snapshot":
        """Without the links that have these keys, which are in order."""
        return self.with_links(self.links.where(~is_among(self.links.keys, keys)))

    def with_links(self, links: Links) -> "Snapshot":
        return Snapshot(self.ids, self.core, links, self.attributes, self.clock, self.ending)

    def with_nodes(self, core: Ints, fringe: Ints) -> "Snapshot":
        """The induced subgraph, numbered in the order given."""
        kept = np.concatenate([core, fringe])
        if len(core) == self.core and np.array_equal(kept, np.arange(self.nodes)):
            return self
        numbers = np.full(self.nodes, -1)
        numbers[kept] = np.arange(len(kept))
        described = numbers[self.attributes.index.to_numpy(np.int64)]
        attributes = self.attributes.set_axis(described)[described >= 0]
        links = self.links.renumbered(numbers)
        return Snapshot(self.ids[kept], len(core), links, attributes, self.clock, self.ending)

    def with_core(self, core: Ints) -> "Snapshot":
        """These members, and all the fringe."""
        return self.with_nodes(core, np.arange(self.core, self.nodes))

    def with_fringe(self, fringe: Ints) -> "Snapshot":
        """The whole core, and then these fringe nodes."""
        if np.array_equal(fringe, np.arange(self.core, self.nodes)):
            return self
        return _Prefix(self, fringe)


class _Prefix(Snapshot):
    """A sweep takes many prefixes, and most scores need only their rows. So the links are renumbered on demand."""

    def __init__(self, whole: Snapshot, fringe: Ints) -> None:
        self._whole = whole
        self._fringe = fringe
        self.core = whole.core
        self.nodes = whole.core + len(fringe)
        self.clock = whole.clock
        self.ending = whole.ending

    @cached_property
    def _renumbered(self) -> Snapshot:
        return self._whole.with_nodes(np.arange(self.core), self._fringe)

    @cached_property
    def ids(self) -> pd.Index:
        return self._renumbered.ids

    @cached_property
    def links(self) -> Links:
        return self._renumbered.links

    @cached_property
    def attributes(self) -> pd.DataFrame:
        return self._renumbered.attributes

    @cached_property
    def adjacency(self) -> Adjacency:
        return self._whole.adjacency.with_fringe(self._fringe)

    @cached_property
    def core_keys(self) -> Ints:
        return self._whole.core_keys
