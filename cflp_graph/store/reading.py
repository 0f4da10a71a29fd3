"""Read nodes and links as columns, a bounded page at a time."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd

from ..data.arrays import Array, Ints, blocks_of, offsets_of
from ..data.links import BOTH, Links
from ..data.network import Counts, Network, Role, text_index
from ..data.vectors import packed
from ..errors import CflpError, UnavailableError
from ..messages import progress
from .bolt import Database, Run, cypher, text_of_query
from .edits import check_dataset, check_nodes, check_unlinked
from .records import Record, existing_record
from .schema import LABELS

NODES_IN_A_PAGE = 50_000
VALUES_IN_A_PAGE = 100_000
PAIRS_IN_A_PAGE = 1_000
VECTOR_NUMBERS_IN_A_PAGE = 500_000


@dataclass(frozen=True)
class Nodes:
    ids: pd.Index
    refs: Ints
    """Neo4j's internal ids, which hold only while the dataset's version does."""

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: Any) -> "Nodes":
        return Nodes(self.ids[which], self.refs[which])

    def __add__(self, other: "Nodes") -> "Nodes":
        return Nodes(self.ids.append(other.ids), np.concatenate([self.refs, other.refs]))

    @staticmethod
    def of(ids: list[str], refs: list[int]) -> "Nodes":
        return Nodes(text_index(ids), np.array(refs, np.int64))


def node_pages(
    database: Database, name: str, role: Role, size: int = NODES_IN_A_PAGE, unread: list[str] | None = None
) -> Iterator[list[Any]]:
    """Pages of ids, refs and, unless `unread` is None, the other properties, in the order of the ids."""
    query = cypher("export/nodes", LABELS[role])
    after = ""
    while True:
        (page,) = database.read(query, dataset=name, after=after, limit=size, unread=unread)
        ids = page[0]
        if ids:
            yield page
        if len(ids) < size:
            return
        after = ids[-1]


def attribute_pages(
    database: Database, record: Record, name: str, role: Role, vectors: Collection[str] | None
) -> Iterator[tuple[Nodes, pd.DataFrame]]:
    """Of the long vectors, only those named are read, or all if that is None. Their summary stands in for the rest."""
    unread = {key: summary for key, summary in record.vectors.items() if vectors is not None and key not in vectors}
    numbers = sum(summary.dimensions for key, summary in record.vectors.items() if key not in unread)
    size = min(NODES_IN_A_PAGE, VECTOR_NUMBERS_IN_A_PAGE // (numbers + 1) + 1)
    for ids, refs, properties in node_pages(database, name, role, size, list(unread)):
        frame = _attributes(properties)
        for key in record.vectors.keys() & set(frame):
            frame[key] = pd.Series({row: unread.get(key) or packed(cell) for row, cell in frame[key].dropna().items()})
        yield Nodes.of(ids, refs), frame


def _attributes(properties: list[Any]) -> pd.DataFrame:
    return pd.DataFrame(map(dict, properties), dtype=object).drop(columns=["dataset", "id"], errors="ignore")


def read_nodes(database: Database, name: str, role: Role) -> Nodes:
    nodes = Nodes.of([], [])
    for ids, refs, _ in node_pages(database, name, role):
        nodes += Nodes.of(ids, refs)
    if len(nodes) != count_nodes(database, name, role):
        check_nodes(database, name)
    return nodes


def read_ids(database: Database, name: str, roles: Iterable[Role] = Role) -> pd.Index:
    return text_index([]).append([read_nodes(database, name, role).ids for role in roles])


def count_nodes(database: Database, name: str, role: Role) -> int:
    return int(database.read(cypher("export/count_nodes", LABELS[role]), dataset=name)[0][0])


def read_links(
    database: Database,
    record: Record,
    query: str,
    starts: Nodes,
    nodes: Nodes,
    *,
    contacts: bool,
    cutoff: float | None = None,
) -> Links:
    """The links that `query` finds from `starts`, numbered as `nodes`, with every contact or only the first."""
    counts = record.counts
    values = counts.contacts if contacts else counts.core_core + counts.core_fringe + counts.fringe_fringe
    size = int(np.clip(VALUES_IN_A_PAGE * len(starts) / max(values, 1), 1, NODES_IN_A_PAGE))
    # Dealt out in turn, so that the hubs at the head of an ordering do not share a page.
    pages = math.ceil(len(starts) / size)
    parameters = [{"refs": np.sort(starts.refs[page::pages]).tolist(), "cutoff": cutoff} for page in range(pages)]
    return _links_in_pages(database, record, query, parameters, nodes, contacts=contacts)


def _links_in_pages(
    database: Database, record: Record, query: str, pages: list[dict[str, Any]], nodes: Nodes, *, contacts: bool
) -> Links:
    if len(nodes.ids.array.unique()) < len(nodes):  # `is_unique` would keep a Python string for each
        check_nodes(database, record.name)
    query = cypher(query) + text_of_query("export/link_columns")
    numbers = pd.Index(nodes.refs)
    numbers.get_indexer(nodes.refs[:1])  # builds its table before the threads race to
    directed = contacts and record.directed
    contacts = contacts and record.timed

    def read_page(run: Run, page: dict[str, Any]) -> tuple[Array, ...]:
        ((sources, targets, times, ways),) = run(
            query, timed=record.timed, contacts=contacts, directed=directed, **page
        )
        source = numbers.get_indexer(np.array(sources, np.int64))
        target = numbers.get_indexer(np.array(targets, np.int64))
        ours = (source >= 0) & (target >= 0) & (source != target)
        if not ours.all():
            source, target = source[ours], target[ours]
            times, ways = list(compress(times, ours)), list(compress(ways, ours))
        sizes = np.ones(len(source), np.int64)
        if contacts:
            times, sizes = _flattened(times)
        time = _numbers(times) if times else np.zeros(sizes.sum(), np.int64)
        return source.astype(np.int32), target.astype(np.int32), sizes, time, _ways(ways, sizes)

    parts = [tuple(np.zeros(0, type) for type in (np.int32, np.int32, np.int64, np.int64, np.uint8))]
    with progress("Reading links", len(pages)) as advance:
        for part in database.each(read_page, pages, write=False):
            parts.append(part)
            advance(1)
    source, target, sizes, time, ways = (np.concatenate(column) for column in zip(*parts, strict=True))
    if not (sizes.all() and np.isfinite(time).all() and (ways <= BOTH).all() and _rising(time, sizes)):
        check_dataset(database, record.name)
        raise UnavailableError(f"Dataset {record.name!r} was edited while it was being read. Run the command again.")
    links = Links(source, target, offsets_of(sizes), time if record.timed else None, ways=ways if ways.any() else None)
    links = links.in_order()
    if len(links) < len(sizes):
        check_dataset(database, record.name)
    return links


def _flattened(times: list[Any]) -> tuple[list[Any], Ints]:
    """All the times, where a link has one or a list of them, and how many each link has."""
    lists = [each if isinstance(each, list) else (each,) for each in times]
    return list(chain.from_iterable(lists)), np.fromiter(map(len, lists), np.int64)


def _ways(ways: list[list[int]], sizes: Ints) -> Array:
    """The way of each contact, where a link has a list of them or an empty one. Above BOTH if they do not fit."""
    if not ways:
        return np.zeros(0, np.uint8)
    lengths = np.fromiter(map(len, ways), np.int64)
    given = np.fromiter(chain.from_iterable(ways), np.int64)
    flat: Array = np.zeros(sizes.sum(), np.uint8)
    if ((lengths > 0) & (lengths != sizes)).any() or ((given < 0) | (given > BOTH)).any():
        flat[:] = BOTH + 1
    else:
        flat[np.repeat(lengths > 0, sizes)] = given
    return flat


def _rising(times: Array, sizes: Array) -> bool:
    """Whether the times rise within each link, where link `i` has `sizes[i]` of them."""
    rises = times[1:] > times[:-1]
    rises[np.cumsum(sizes[:-1]) - 1] = True
    return bool(rises.all())


def _numbers(times: list[Any]) -> Array:
    """All NaN if any is not a number."""
    return np.array(times) if set(map(type, times)) <= {int, float} else np.full(len(times), np.nan)


def read_network(
    database: Database, record: Record, name: str | None = None, vectors: Collection[str] | None = None
) -> Network:
    """The whole dataset, or what stands under one of its working names. `vectors` is as in `attribute_pages`."""
    name = name or record.name
    pages = [(role, *page) for role in Role for page in attribute_pages(database, record, name, role, vectors)]
    nodes, network = _without_links(record, pages)
    # The pages pass over nodes whose id is not text.
    if len(nodes) != sum(count_nodes(database, name, role) for role in Role):
        check_nodes(database, name)
    check_unlinked(database, name)
    return replace(network, links=read_links(database, record, "export/links", nodes, nodes, contacts=True))


def read_part(database: Database, record: Record, pairs: pd.DataFrame) -> Network:
    """The stored nodes and links among these pairs of ids, and one more link, so that its times show their clock."""
    ends = np.array(pairs.to_numpy().tolist() + database.read(cypher("export/some_link"), dataset=record.name), object)
    ids = text_index(ends.ravel()).dropna().unique().tolist()
    pages = []
    for role, label in LABELS.items():
        ((found, refs, properties),) = database.read(cypher("export/named_nodes", label), dataset=record.name, ids=ids)
        pages.append((role, Nodes.of(found, refs), _attributes(properties)))
    nodes, network = _without_links(record, pages)
    check_unlinked(database, record.name)
    if not nodes.ids.is_unique:
        check_nodes(database, record.name)
    places = nodes.ids.get_indexer(ends.ravel()).reshape(-1, 2)
    stored = Links.from_contacts(*places[(places >= 0).all(axis=1)].T)
    batches = [
        {
            "refs": nodes.refs[stored.source[start:stop]].tolist(),
            "partners": nodes.refs[stored.target[start:stop]].tolist(),
        }
        for start, stop in blocks_of(np.ones(len(stored)), PAIRS_IN_A_PAGE)
    ]
    return replace(network, links=_links_in_pages(database, record, "export/pair_links", batches, nodes, contacts=True))


def _without_links(record: Record, pages: list[tuple[Role, Nodes, pd.DataFrame]]) -> tuple[Nodes, Network]:
    """The nodes of these pages, in the order of their ids."""
    nodes = Nodes.of([], [])
    roles = [np.zeros(0, np.int8)]
    frames = [pd.DataFrame()]
    for role, page, frame in pages:
        frames.append(frame.set_axis(frame.index + len(nodes)).dropna(how="all"))
        roles.append(np.full(len(page), role, np.int8))
        nodes += page
    order = nodes.ids.argsort()
    attributes = pd.concat(frames)
    attributes.index = np.argsort(order)[attributes.index.to_numpy(np.int64)]
    attributes = attributes[sorted(attributes)].sort_index()
    none = Links.of_keys(np.zeros(0, np.int64))
    return nodes[order], Network(
        nodes.ids[order], np.concatenate(roles)[order], none, attributes, record.dates, record.cutoff, record.rules
    )


def count(database: Database, name: str) -> tuple[Counts, list[float]]:
    """Count what is there now, edits in Cypher included. Also give the first and last time of each kind of link."""
    check_unlinked(database, name)
    try:
        rows = database.read(cypher("export/counts"), dataset=name)
    except CflpError:  # times that are no list have no size
        check_dataset(database, name)
        raise
    links = {core_ends: total for core_ends, total, *_ in rows}
    counts = Counts(
        core=count_nodes(database, name, Role.CORE),
        fringe=count_nodes(database, name, Role.FRINGE),
        core_core=links.get(2, 0),
        core_fringe=links.get(1, 0),
        fringe_fringe=links.get(0, 0),
        contacts=sum(contacts for _, _, contacts, *_ in rows),
    )
    if counts != existing_record(database, name).counts:
        check_dataset(database, name)
    return counts, [time for row in rows for time in row[-2:] if isinstance(time, int | float)]


def attribute_names(database: Database, name: str) -> list[str]:
    return [row[0] for row in database.read(cypher("export/attribute_names"), dataset=name)]
