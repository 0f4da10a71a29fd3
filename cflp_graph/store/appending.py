"""Append, all or nothing. Only the difference is staged and merged in, so whatever the user added in Cypher stays."""

import json
from contextlib import suppress
from dataclasses import asdict, astuple, replace
from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from ..data.arrays import Ints, is_among, offsets_of
from ..data.links import Links
from ..data.network import Counts, Network, Role, is_one_of
from ..errors import InputError
from ..io.appending import Outline, added_to_part, touched_pairs
from ..io.loading import Incoming
from ..messages import held_notes, logger
from .bolt import Database, cypher
from .changes import described
from .reading import count_nodes, read_network, read_part
from .records import Record, State, existing_record
from .writer import writing

FEW_PAIRS, LARGEST_PART = 1000, 0.05
"""With more new pairs than both this number and this share of the links, the whole is read as quickly."""

Change = tuple[Network, Network, dict[str, Any]]
"""What was read, what it becomes, and the new properties of the dataset's record."""


def append(database: Database, name: str, incoming: Incoming) -> None:
    with writing(database, name) as writer:
        record = existing_record(database, name)
        old, new, properties = _of_part(database, record, incoming) or _of_whole(database, record, incoming)
        difference = _difference(old, new)
        if database.disk:
            database.disk.check_room(difference.counts())
        writer.enter(State.STAGING)
        writer.put(difference, writer.staged)
        absorbing = {id: new.rules.aliases[id] for id in old.ids.difference(new.ids)}
        writer.enter(State.MERGING, absorbing=json.dumps(absorbing), **properties)


def _of_whole(database: Database, record: Record, incoming: Incoming) -> Change:
    """Long vectors are read only if the change describes nodes, or turns out to merge some, which share theirs."""
    for vectors in (None if incoming.may_change_vectors else (), None):
        old = read_network(database, record, vectors=vectors)
        new = incoming.added_to(old)
        if vectors is None or not record.vectors or old.ids.difference(new.ids).empty:
            break
    return old, new, described(new) | {"outline": Outline.of(new).dumps()}


def _of_part(database: Database, record: Record, incoming: Incoming) -> Change | None:
    def read_traffic(ids: list[str]) -> pd.DataFrame:
        rows = database.read(cypher("export/traffic"), dataset=record.name, ids=ids, directed=record.directed)
        return pd.DataFrame(rows, columns=["id", "sent", "received", "senders"]).set_index("id")

    pairs = touched_pairs(incoming, record.rules) if record.outline and not record.vectors else None
    if pairs is None or len(pairs) > max(FEW_PAIRS, LARGEST_PART * _links(record.counts)):
        return None
    if _was_edited(database, record):
        return None
    old = read_part(database, record, pairs)
    added = None
    with held_notes() as notes, suppress(InputError):  # only the whole can tell whether it is a fault
        outline = Outline.loads(record.outline)
        added = added_to_part(incoming, old, outline, read_traffic, has_fringe=record.counts.fringe > 0)
    if added is None:
        return None
    new, outline = added
    counts = Counts(*(np.add(astuple(record.counts), astuple(new.counts())) - astuple(old.counts())).tolist())
    limits.NODES.check(counts.core + counts.fringe + count_nodes(database, record.name, Role.UNLINKED), "The dataset")
    limits.LINKS.check(_links(counts), "The dataset")
    for held in notes:
        logger.handle(held)
    properties: dict[str, Any] = described(new) | asdict(counts) | {"outline": outline.dumps()}
    properties["directed"] |= record.directed
    properties["public_domains"] = sorted({*properties["public_domains"], *record.public_domains})
    return old, new, properties


def _links(counts: Counts) -> int:
    return counts.core_core + counts.core_fringe + counts.fringe_fringe


def _was_edited(database: Database, record: Record) -> bool:
    """Whether nodes, or links of the core, have come or gone in Cypher, or nodes have changed their role."""
    counts = record.counts
    ((core, ends),) = database.read(cypher("export/core_degrees"), dataset=record.name)
    fringe = count_nodes(database, record.name, Role.FRINGE)
    return (core, fringe, ends) != (counts.core, counts.fringe, 2 * counts.core_core + counts.core_fringe)


def _difference(old: Network, new: Network) -> Network:
    """The links with new contacts or ways, and the nodes that they touch or that are new or changed."""
    touched = ~is_one_of(new.ids, old.ids)
    old = old.over(new.ids)
    known_before = np.zeros(len(new.links), np.int64)
    known_before[is_among(new.links.keys, old.links.keys)] = _known(old.links)
    links = new.links.where(_known(new.links) > known_before)
    attributes = old.news_in(new.attributes)
    touched |= old.roles != new.roles
    touched |= links.degrees(len(new.ids)) > 0
    touched[attributes.index.to_numpy(np.int64)] = True
    return replace(new, links=links, attributes=attributes).over(new.ids[touched])


def _known(links: Links) -> Ints:
    """For each link, a number that rises with every contact and every way that it gains."""
    if links.ways is None:
        return links.sizes
    return links.sizes + np.diff(offsets_of(links.ways.astype(np.int64))[links.offsets])
