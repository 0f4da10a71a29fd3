"""Fetch from the store what one analysis needs: the graph, its orderings and the split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.arrays import Ints, is_among
from ..data.links import Links
from ..data.names import find_name
from ..data.network import Role
from ..data.snapshot import Graph, Ordering
from ..errors import InputError
from ..io.readers.times import read_time, show_time
from ..messages import note, plural
from ..splits.splitters import TEST_FRACTION, Protocol, check_enough, cutoff_of
from ..store.bolt import Database
from ..store.changes import consistently
from ..store.fringe import Fringe
from ..store.reading import Nodes, read_links, read_network, read_nodes
from ..store.records import Record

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
        if not record.timed and (kind == "temporal" or self.cutoff is not None):
            raise InputError(f"Dataset {record.name!r} has no times, so it can only be split at random.")
        temporal = record.timed and kind != "random"
        if self.test is None:
            protocol = replace(self.plain, cutoff=self._cutoff(record, links, temporal))
        elif self.cutoff is not None or self.test_fraction is not None:
            raise InputError("--test gives the test links itself: drop --cutoff and --test-fraction.")
        else:
            given, cutoff = _given_links(self.test, record, core.ids, links, temporal)
            protocol = replace(self.plain, given=given, cutoff=cutoff)
        if protocol.cutoff is not None:
            check_core_predates(record, protocol.cutoff)
        elif record.cutoff is not None or record.rules.by_activity:
            note("The core was chosen by activity that includes the links now held out, which biases the figures.")
        return protocol

    def _cutoff(self, record: Record, links: Links, temporal: bool) -> float | None:
        if self.cutoff is not None and (not temporal or self.test_fraction is not None):
            raise InputError("--cutoff fixes the test links: drop --split random and --test-fraction.")
        if not temporal:
            return None
        if self.cutoff is not None:
            return read_time(self.cutoff, dates=record.dates)
        if record.cutoff is not None and self.test_fraction is None:
            return record.cutoff
        check_enough(len(links), self.plain.fraction)
        return cutoff_of(links.first, self.plain.fraction)


def check_core_predates(record: Record, cutoff: float) -> None:
    if record.cutoff is not None and cutoff < record.cutoff:
        chosen, wanted = (show_time(time, dates=record.dates) for time in (record.cutoff, cutoff))
        raise InputError(
            f"The core of {record.name!r} was chosen by activity up to {chosen}, so a cutoff at {wanted} would "
            "leak. Choose the core with that cutoff: cflp derive NAME NEW --core-top K --cutoff TIME."
        )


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


def _given_links(
    source: Any, record: Record, core: pd.Index, stored: Links, temporal: bool
) -> tuple[Ints, float | None]:
    """The test links and, for a temporal split, the time at which training ends."""
    from ..io.readers.contacts import Reading
    from ..io.readers.sources import read

    try:
        network = read(source, Reading(time=None if temporal else "none"))
    except InputError as error:
        raise InputError(
            f"Cannot use --test. {error} (The options of load do not apply to it: give it the columns source, "
            "target and, if it has times, time, with the year first.)"
        ) from error
    links = network.links.renumbered(core.get_indexer(network.ids))
    if outside := len(network.links) - len(links):
        note(f"Left out {plural(outside, 'link')} of --test with an end outside the core.")
    if not len(links):
        raise InputError("No link of --test is between two members of the core.")
    if not temporal:
        return links.keys, None
    if network.timed and network.dates != record.dates:
        note("The times of --test are of another kind than the dataset's, so the stored times of its links count.")
        links = Links.of_keys(links.keys)
    return _window(links, stored, record.dates)


def _window(links: Links, stored: Links, dates: bool) -> tuple[Ints, float]:
    """The new ones of `links`, which must be all that the core gained over a span of time, and its start."""
    is_given, is_stored = is_among(stored.keys, links.keys), is_among(links.keys, stored.keys)
    first = np.full(len(links), np.inf)  # a link with no time anywhere comes after the data
    first[is_stored] = stored.first[is_given]
    start = float(first.min() if links.times is None else links.first.min())
    new = first >= start
    if not new.any():
        raise InputError("No link of --test is a new one between two members of the core.")
    end = (first if links.times is None else np.minimum(first, links.first))[new].max()
    lacking = ~is_given & (start <= stored.first) & (stored.first < end)
    if lacking.any():
        raise InputError(
            f"The links of --test are not all that the core gained over a span of time: they start at "
            f"{show_time(start, dates=dates)}, and lack {plural(int(lacking.sum()), 'link')} from among them. Give "
            "all the new links of a period, or --split random to treat them as missing and train on later links too."
        )
    if not new.all():
        note(f"Left out {plural(int(np.sum(~new)), 'link')} of --test that the core had before.")
    return links.keys[new], start
