"""Fetch from the store what one analysis needs: the graph, its orderings and the split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .analysis.graph import Graph, Ordering
from .analysis.splits import TEST_FRACTION, Protocol, check_enough, cutoff_of
from .arrays import Ints, is_among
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
        if self.test is None:
            protocol = replace(self.plain, cutoff=self._cutoff(record, links))
        elif self.split or self.cutoff is not None or self.test_fraction is not None:
            raise InputError("--test gives the test links itself: drop --split, --cutoff and --test-fraction.")
        else:
            given, cutoff = _given_links(self.test, record, core.ids, links)
            protocol = replace(self.plain, given=given, cutoff=cutoff)
        if protocol.cutoff is None:
            if record.cutoff is not None or record.rules.core_top:
                note("The core was chosen by activity that includes the links now held out, which biases the figures.")
        elif record.cutoff is not None and protocol.cutoff < record.cutoff:
            chosen, wanted = (show_time(time, dates=record.dates) for time in (record.cutoff, protocol.cutoff))
            raise InputError(
                f"The core of {record.name!r} was chosen by activity up to {chosen}, so a test from {wanted} would "
                "leak. Choose the core with that cutoff: cflp derive NAME NEW --core-top K --cutoff TIME."
            )
        return protocol

    def _cutoff(self, record: Record, links: Links) -> float | None:
        kind = self.split and find_name(self.split, ("temporal", "random"), "split")
        if self.cutoff is not None and (kind == "random" or self.test_fraction is not None):
            raise InputError("--cutoff fixes the test links: drop --split random and --test-fraction.")
        if not record.timed and (kind == "temporal" or self.cutoff is not None):
            raise InputError(f"Dataset {record.name!r} has no times, so it can only be split at random.")
        if kind == "random" or not record.timed:
            return None
        if self.cutoff is not None:
            return read_time(self.cutoff, dates=record.dates)
        if record.cutoff is not None and self.test_fraction is None:
            return record.cutoff
        check_enough(len(links), self.plain.fraction)
        return cutoff_of(links.first, self.plain.fraction)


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
        orderings = fringe.orderings(orders)
        nodes = core + fringe.nodes
        outer = read_links(
            database, record, "export/prefix_links", fringe.nodes, nodes, contacts=contacts, cutoff=protocol.cutoff
        )
        graph = Graph(len(core), len(nodes), links.joined(outer), record.timed, protocol.horizon)
        digest = read_network(database, record).fingerprint() if fingerprint else None
        return Task(record, nodes.ids, graph, orderings, protocol, digest)

    return consistently(database, name, read)


def _given_links(source: Any, record: Record, core: pd.Index, stored: Links) -> tuple[Ints, float | None]:
    """The test links and, if they are all the core's links from some time on, that time."""
    from .readers.contacts import Reading
    from .readers.sources import read

    try:
        network = read(source, Reading(time=None if record.timed else "none"))
    except InputError:  # its times, if it has any, are not needed
        network = read(source, Reading(time="none"))
    links = network.links.renumbered(core.get_indexer(network.ids))
    if outside := len(network.links) - len(links):
        note(f"Left out {plural(outside, 'link')} of --test with an end outside the core.")
    keys, cutoff, given = links.keys, None, is_among(stored.keys, links.keys)
    if record.timed and len(links):
        own_times = network.timed and network.dates == record.dates
        start = float(np.min((links.first if own_times else stored.first[given]).astype(float), initial=np.inf))
        if given[stored.first >= start].all() and (stored.first < start).any():
            keys, cutoff = keys[~is_among(keys, stored.keys[stored.first < start])], start
            if len(keys) < len(links):
                note(f"Left out {plural(len(links) - len(keys), 'link')} of --test that the core had before.")
        else:
            note("The links of --test are not all the latest ones, so they count as missing, and not as yet to come.")
    if not len(keys):
        raise InputError("No link of --test is a new one between two members of the core.")
    return keys, cutoff
