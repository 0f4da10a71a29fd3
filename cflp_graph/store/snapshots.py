"""Read a snapshot of one version of a dataset, with the orderings of its fringe."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..data.clock import Clock
from ..data.links import Links
from ..data.names import simplified
from ..data.network import Role
from ..data.snapshot import Snapshot
from .bolt import Database
from .fringe import Fringe, read_fringe
from .reading import Nodes, attribute_pages, read_links, read_network, read_nodes
from .recent import Part
from .records import Record

Order = str | Path


def read_fingerprint(database: Database, record: Record) -> str:
    key = (record.name, record.version, "fingerprint")
    return database.recent_reads().get(key, lambda: read_network(database, record, vectors=()).fingerprint())


class SnapshotReader:
    """The core is read first, because its links decide the cutoff at which the fringe is ordered."""

    def __init__(
        self,
        database: Database,
        record: Record,
        *,
        contacts: bool,
        attributes: bool = False,
        features: Sequence[str] = (),
    ) -> None:
        self.record = record
        self._database = database
        self._contacts = contacts
        self._wants_attributes = attributes or bool(features)
        self._vectors = tuple(name for name in record.vectors if simplified(name) in map(simplified, features))
        self._recent = database.recent_reads()
        self._members = self._once("members", lambda: read_nodes(database, record.name, Role.CORE))
        links = self._links("export/core_links", self._members, self._members, None)
        self.core = self._snapshot(self._members, links, None)
        """The members, and all the links between them."""

    def fringe(self, cutoff: float | None, by: str | None) -> Fringe:
        nodes = self._once(("fringe", cutoff), lambda: read_fringe(self._database, self.record.name, cutoff))
        return Fringe(self._database, self.record.name, cutoff, by, nodes, self._once)

    def with_fringe(self, outsiders: Nodes, cutoff: float | None) -> Snapshot:
        """The core, then these fringe nodes with the links that they had to it before `cutoff`."""
        nodes = self._members + outsiders
        outer = self._links("export/prefix_links", outsiders, nodes, cutoff)
        attributes = None
        if self._wants_attributes:
            by_ref = self._once(("attributes", self._vectors), self._attributes)
            attributes = by_ref.reindex(nodes.refs).reset_index(drop=True).dropna(how="all")
        return self._snapshot(nodes, self.core.links.joined(outer), attributes)

    def fingerprint(self) -> str:
        return read_fingerprint(self._database, self.record)

    def _once(self, part: Hashable, read: Callable[[], Part]) -> Part:
        return self._recent.get((self.record.name, self.record.version, part), read)

    def _links(self, query: str, starts: Nodes, nodes: Nodes, cutoff: float | None) -> Links:
        def read() -> Links:
            return read_links(self._database, self.record, query, starts, nodes, contacts=self._contacts, cutoff=cutoff)

        numbering = hashlib.sha256(nodes.refs.tobytes()).digest()
        return self._once((query, numbering, self._contacts, cutoff), read)

    def _attributes(self) -> pd.DataFrame:
        frames = [pd.DataFrame()]
        for role in (Role.CORE, Role.FRINGE):
            for nodes, frame in attribute_pages(self._database, self.record, self.record.name, role, self._vectors):
                frames.append(frame.set_axis(nodes.refs))
        return pd.concat(frames)

    def _snapshot(self, nodes: Nodes, links: Links, attributes: pd.DataFrame | None) -> Snapshot:
        links = replace(links, first_only=not self._contacts)
        clock = Clock.of(links.times, dates=self.record.dates, epoch=self.record.rules.epoch)
        return Snapshot(nodes.ids, len(self._members), links, attributes, clock)
