"""Fetch from the store what one analysis needs: the graph, its orderings and the split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .analysis.graph import Graph, Ordering
from .analysis.splits import TEST_FRACTION, Protocol, check_enough, cutoff_of
from .arrays import Ints
from .errors import InputError
from .links import Links
from .messages import note, plural
from .names import find_name
from .network import Role
from .readers.times import read_time, show_time
from .store.bolt import Database
from .store.changes import consistently
from .store.fringe import Fringe
from .store.reading import Nodes, read_links, read_network, read_nodes
from .store.records import Record

Order = str | Path


@dataclass(frozen=True)
class Splitting:
    """The options that choose the test links."""

    split: str | None = None
    test_fraction: float | None = None
    cutoff: Any = None
    test: Any = None
    trials: int | None = None
    seed: int = 0

    @property
    def plain(self) -> Protocol:
        fraction = TEST_FRACTION if self.test_fraction is None else self.test_fraction
        return Protocol(fraction, trials=self.trials, seed=self.seed)

    def protocol(self, record: Record, core: Nodes, links: Links) -> Protocol:
        kind = self.split and find_name(self.split, ("temporal", "random"), "split")
        if self.test is not None:
            if kind or self.cutoff is not None or self.test_fraction is not None:
                raise InputError("--test gives the test links itself: drop --split, --cutoff and --test-fraction.")
            return replace(self.plain, given=_given_links(self.test, core.ids))
        if self.cutoff is not None and (kind == "random" or self.test_fraction is not None):
            raise InputError("--cutoff fixes the test links: drop --split random and --test-fraction.")
        if not record.timed and (kind == "temporal" or self.cutoff is not None):
            raise InputError(f"Dataset {record.name!r} has no times, so it can only be split at random.")
        if kind == "random" or not record.timed:
            if "top" in record.core_rule.split('"'):
                note("The core was chosen by activity that includes the links now held out, which biases the figures.")
            return self.plain
        if self.cutoff is not None:
            cutoff = read_time(self.cutoff, dates=record.dates)
        elif record.cutoff is not None and self.test_fraction is None:
            cutoff = record.cutoff
        else:
            check_enough(len(links), self.plain.fraction)
            cutoff = cutoff_of(links.first, self.plain.fraction)
        if record.cutoff is not None and cutoff < record.cutoff:
            chosen, wanted = (show_time(time, dates=record.dates) for time in (record.cutoff, cutoff))
            raise InputError(
                f"The core of {record.name!r} was chosen by activity up to {chosen}, so a test from {wanted} would "
                "leak. Choose the core with that cutoff: cflp derive NAME NEW --core-top K --cutoff TIME."
            )
        return replace(self.plain, cutoff=cutoff)


@dataclass(frozen=True)
class Task:
    record: Record
    ids: pd.Index
    graph: Graph
    """The core with all its links, and the fringe as it stood before the cutoff."""
    orderings: list[Ordering]
    protocol: Protocol
    fingerprint: str | None

    def within(self, nodes: Ints) -> "Task":
        """The same task on these nodes alone."""
        core, fringe = nodes[nodes < self.graph.core], nodes[nodes >= self.graph.core]
        orderings = [ordering.among(fringe - self.graph.core) for ordering in self.orderings]
        protocol = self.protocol
        if protocol.given is not None:
            numbers = pd.Index(core).get_indexer(np.arange(self.graph.core))
            protocol = replace(protocol, given=Links.of_keys(protocol.given).renumbered(numbers).keys)
        graph = self.graph.with_nodes(core, fringe)
        return replace(self, ids=self.ids[nodes], graph=graph, orderings=orderings, protocol=protocol)


def read_task(
    database: Database,
    name: str,
    splitting: Splitting,
    orders: Sequence[Order],
    by: str | None,
    *,
    hold_out: bool = True,
    contacts: bool = False,
    fingerprint: bool = False,
) -> Task:
    """Without `hold_out` there is no split, and the graph has all the data."""

    def read(record: Record) -> Task:
        core = read_nodes(database, name, Role.CORE)
        links = read_links(database, record, "export/core_links", core, core, contacts=contacts)
        protocol = splitting.protocol(record, core, links) if hold_out else splitting.plain
        fringe = Fringe(database, name, protocol.cutoff, by)
        orderings = list({each.name: each for each in map(fringe.ordering, orders)}.values())
        nodes = core + fringe.nodes
        outer = read_links(
            database, record, "export/prefix_links", fringe.nodes, nodes, contacts=contacts, cutoff=protocol.cutoff
        )
        graph = Graph(len(core), len(nodes), links.joined(outer), record.timed, protocol.horizon)
        digest = read_network(database, record).fingerprint() if fingerprint else None
        return Task(record, nodes.ids, graph, orderings, protocol, digest)

    return consistently(database, name, read)


def _given_links(source: Any, core: pd.Index) -> Ints:
    from .readers.contacts import Reading
    from .readers.sources import read

    network = read(source, Reading(time="none"))
    links = network.links.renumbered(core.get_indexer(network.ids))
    if not len(links):
        raise InputError("No link of --test joins two members of the core.")
    if outside := len(network.links) - len(links):
        note(f"Left out {plural(outside, 'link')} of --test with an end outside the core.")
    return links.keys
