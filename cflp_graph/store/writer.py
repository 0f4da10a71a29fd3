"""The one writer of a dataset: its lock, its batches, and finishing what a dead writer began."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..data.arrays import Ints, blocks_of
from ..data.links import Links
from ..data.network import Network, Role
from ..data.vectors import summaries, unpacked
from ..errors import CflpError, UnavailableError
from ..messages import note, progress
from . import predictions
from .bolt import Database, ForbiddenError, Run, cypher
from .reading import VECTOR_NUMBERS_IN_A_PAGE, count_nodes, read_network
from .records import Claim, Record, State, find_record, working_name
from .schema import LABELS, find_refs

BATCH = 10_000
CONTACTS_PER_LINK = 20  # a link costs the server about as much as this many of its times


class _BusyError(Exception):
    """A live writer holds the lock."""


def tidy_up(database: Database, name: str) -> None:
    """Finish what a dead writer left, and leave a live one alone. Only the lock can tell them apart."""

    def give_up() -> None:
        raise _BusyError

    with suppress(_BusyError, ForbiddenError), _locked(database, name, give_up):
        record = find_record(database, name)
        if record and record.state != State.READY:
            note(f"Tidying up after an interrupted change to {name!r}.")
            Writer(database, name).settle()


def _locked(database: Database, name: str, if_taken: Callable[[], None]) -> AbstractContextManager[None]:
    return database.holding(cypher("write/lock"), {"cflp_lock": name}, if_taken, dataset=name)


@contextmanager
def writing(database: Database, name: str) -> Iterator["Writer"]:
    """Wait to be the only writer. The dataset is whole on entry, and again on leaving."""
    with _locked(database, name, lambda: note(f"Waiting for another command to finish changing {name!r}.")):
        writer = Writer(database, name)
        writer.settle()
        try:
            yield writer
        except Exception:  # not Ctrl-C, which must be quick: the next command tidies up
            with suppress(CflpError):
                writer.settle()
            raise
        writer.settle()


class Writer(Claim):
    def __init__(self, database: Database, name: str) -> None:
        super().__init__(database, name)
        self.staged = working_name(name, "new")
        self._retired = working_name(name, "old")

    def settle(self) -> None:
        """Carry a committed change through, or clear an uncommitted one away. Any step can be repeated."""
        while (record := find_record(self.database, self.name)) and record.state != State.READY:
            if not record.exists:
                self._delete(self.name)
                self.delete_all("write/delete_rows", predictions.PAGES_IN_A_DELETE, dataset=self.name, all=True)
                self.write("write/delete_record", dataset=self.name)
            elif record.state == State.RETIRING:
                self._rename(self.name, self._retired)
                self.enter(State.PROMOTING)
            elif record.state == State.PROMOTING:
                self._rename(self.staged, self.name)
                self.enter(State.LINKING, linking=predictions.EVERY_RUN)
            elif record.state == State.LINKING:
                predictions.link(self, record.linking)
                self.enter(State.STAGING)
            elif record.state == State.MERGING:
                self._merge_staged(record)
                self.enter(State.STAGING, absorbing=None)
            else:
                self._delete(self.staged)
                self._delete(self._retired)
                self.delete_all("write/delete_rows", predictions.PAGES_IN_A_DELETE, dataset=self.name, all=False)
                self.enter(State.READY)

    def put(self, network: Network, name: str, verb: str = "create") -> None:
        """Write nodes and links under `name`. The verb is `create` or `merge`."""
        with progress("Writing to Neo4j", len(network.ids) + len(network.links)) as advance:
            refs = np.zeros(len(network.ids), np.int64)
            numbers = sum(summary.dimensions for summary in summaries(network.attributes).values())
            size = min(BATCH, VECTOR_NUMBERS_IN_A_PAGE // (numbers + 1) + 1)
            for role, label in LABELS.items():
                members = np.flatnonzero(network.roles == role)
                for start in range(0, len(members), size):
                    batch = members[start : start + size]
                    ids = network.ids[batch].tolist()
                    attributes = _property_maps(network.attributes, batch)
                    if verb == "merge":
                        self.write("write/change_role", dataset=name, ids=ids, role=label)
                    rows = self.write(f"write/{verb}_nodes", label, dataset=name, ids=ids, attributes=attributes)
                    refs[batch] = rows[0][0]
                    advance(len(batch))
            for written in self._put_links(network.links, refs, name, verb):
                advance(written)

    def _put_links(self, links: Links, refs: Ints, name: str, verb: str) -> Iterator[int]:
        # Not fenced, so that two run at once: a link cannot outlive its nodes, and those are.
        def put_batch(run: Run, batch: tuple[int, int]) -> int:
            start, stop = batch
            bounds = links.offsets[start : stop + 1]
            contacts = slice(bounds[0], bounds[-1])
            times, ways = (None if each is None else each[contacts].tolist() for each in (links.times, links.ways))
            ((written,),) = run(
                cypher(f"write/{verb}_links"),
                dataset=name,
                sources=refs[links.source[start:stop]].tolist(),
                targets=refs[links.target[start:stop]].tolist(),
                offsets=(bounds - bounds[0]).tolist() if times or ways else None,
                times=times,
                ways=ways,
            )
            self.check_claim(run, "write/is_writer")  # a repeated batch can come long after its lock was lost
            if written != stop - start:
                raise UnavailableError(f"Nodes of {self.name!r} were deleted while it was being written.")
            return stop - start

        batches = blocks_of(links.sizes + CONTACTS_PER_LINK, BATCH * CONTACTS_PER_LINK)
        return self.database.each(put_batch, batches, write=True)

    def _merge_staged(self, record: Record) -> None:
        self.put(read_network(self.database, record, self.staged), self.name, "merge")
        aliases = json.loads(record.absorbing)
        for alias in aliases:
            self.transact(partial(_absorb, name=self.name, alias=alias, aliases=aliases))

    def _batches(self, name: str, doing: str) -> Iterator[list[int]]:
        """Nodes that have the name, until none has: the caller takes each batch away."""
        totals = {role: count_nodes(self.database, name, role) for role in Role}
        with progress(doing, sum(totals.values())) as advance:
            for role in filter(totals.get, Role):
                query = cypher("write/some_nodes", LABELS[role])
                while refs := self.database.read(query, dataset=name, limit=BATCH)[0][0]:
                    yield refs
                    advance(len(refs))

    def _rename(self, name: str, to: str) -> None:
        for refs in self._batches(name, "Swapping in the new data"):
            self.write("write/rename_nodes", dataset=name, refs=refs, name=to)

    def _delete(self, name: str) -> None:
        for refs in self._batches(name, "Deleting old data"):
            self.delete_all("write/delete_links", 3 * BATCH, dataset=name, refs=refs)
            self.write("write/delete_nodes", dataset=name, refs=refs)


def _property_maps(attributes: pd.DataFrame, nodes: Ints) -> list[dict[str, Any]] | None:
    if attributes.empty:
        return None
    rows = attributes.reindex(nodes)
    names = rows.columns.tolist()
    return [
        {name: unpacked(value) for name, value, known in zip(names, values, present, strict=True) if known}
        for values, present in zip(rows.to_numpy(object).tolist(), rows.notna().to_numpy().tolist(), strict=True)
    ]


def _absorb(run: Run, name: str, alias: str, aliases: Mapping[str, str]) -> None:
    """Delete a stored node that has become an alias. What the user added to it in Cypher goes to the node that stays.

    That one has the alias's contacts, role and attributes already. This can be repeated.
    """
    refs = find_refs(run, name, [alias, aliases[alias]])
    if len(refs) < 2:
        return
    gone, kept = refs[alias], refs[aliases[alias]]
    ((labels, types),) = run(cypher("write/absorb_links"), dataset=name, gone=gone, kept=kept, aliases=aliases)
    for label in set(labels).difference(LABELS.values()):
        run(cypher("write/add_label", _quoted(label)), ref=kept)
    for type in types:
        run(cypher("write/absorb_relationships", _quoted(type)), dataset=name, gone=gone, kept=kept)
    run(cypher("write/delete_nodes"), dataset=name, refs=[gone])


def _quoted(name: str) -> str:
    """Before Neo4j 5.26 a label or a type cannot be a parameter. Cypher reads Unicode escapes even within backticks."""
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"
