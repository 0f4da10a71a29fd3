"""Load, replace, append and drop, each all or nothing; and reading that never sees half of one."""

import json
import uuid
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, astuple
from functools import partial
from typing import Any

from ..data.addresses import DOMAIN, PUBLIC_PROVIDERS
from ..data.network import Counts, Network, Role
from ..data.rules import Rules
from ..data.vectors import summaries
from ..errors import InputError
from ..messages import note, plural
from . import write_back
from .bolt import Database, Result, Rows, Run, cypher
from .predictions import migrate_link_only_runs
from .reading import count_nodes
from .records import FORMAT, Record, State, all_records, existing_record, find_record
from .schema import ensure_schema
from .writer import tidy_up, writing


def refuse_if_taken(database: Database, name: str) -> None:
    record = find_record(database, name)
    if record and record.exists:
        raise InputError(f"Dataset {name!r} already exists. --replace overwrites it, and load --append adds to it.")


def _refuse_if_users_own(database: Database, name: str) -> None:
    if find_record(database, name):
        return
    if any(count_nodes(database, name, role) for role in Role):
        raise InputError(
            f"The database has nodes of its own with dataset = {name!r}. They stay untouched: choose another name."
        )


def save(
    database: Database,
    datasets: Mapping[str, Network],
    *,
    overwrite: bool,
    keep_runs: bool = True,
    outline: str | None = None,
) -> None:
    """Create or replace datasets. One transaction commits them all, and deletes the runs that are not to be kept."""
    ensure_schema(database)
    with ExitStack() as locks:
        writers = [locks.enter_context(writing(database, name)) for name in sorted(datasets)]
        commits = []
        for writer in writers:
            if not overwrite:
                refuse_if_taken(database, writer.name)
            _refuse_if_users_own(database, writer.name)
        if database.disk:
            counts = [astuple(network.counts()) for network in datasets.values()]
            database.disk.check_room(Counts(*map(sum, zip(*counts, strict=True))))
        for writer in writers:
            network = datasets[writer.name]
            properties = described(network) | {"outline": outline}
            if find_record(database, writer.name):
                migrate_link_only_runs(writer)
                writer.enter(State.STAGING)
                writer.put(network, writer.staged)
                commits.append(writer.entering(State.RETIRING, **properties))
                if not keep_runs:
                    commits.append(partial(_delete_runs, name=writer.name))
            else:
                writer.create_record()
                writer.put(network, writer.name)
                commits.append(writer.entering(State.READY, **properties))
        database.transact(lambda run: [commit(run) for commit in commits], write=True)


def _delete_runs(run: Run, name: str) -> Rows:
    """Their rows then belong to no run, and are cleared away with the old nodes."""
    write_back.delete(run, name)
    return run(cypher("write/delete_runs"), dataset=name, run=None)


def drop(database: Database, name: str) -> None:
    """What it wrote back goes in the transaction that commits the drop."""

    def commit(run: Run) -> int:
        writer.entering(State.DROPPING)(run)
        return write_back.delete(run, name)

    existing_record(database, name)
    with writing(database, name) as writer:
        existing_record(database, name)
        deleted = database.transact(commit, write=True)
    if deleted:
        note(f"Removed {plural(deleted, 'PREDICTED relationship')} from your graph.")


def clear_leftovers(database: Database) -> None:
    for record in all_records(database):
        if record.state != State.READY and record.format <= FORMAT:
            tidy_up(database, record.name)


def consistently(database: Database, name: str, read: Callable[[Record], Result]) -> Result:
    """What `read` gives on one whole version of the dataset, however many change meanwhile."""
    while True:
        record = existing_record(database, name)
        if not record.readable:
            with writing(database, name):
                continue
        try:
            result = read(record)
        except Exception:
            if existing_record(database, name).version == record.version:
                raise
        else:
            if existing_record(database, name).version == record.version:
                return result


def described(network: Network) -> dict[str, Any]:
    """The properties of its record."""
    properties = asdict(network.counts()) | described_rules(network.rules)
    return properties | {
        "public_domains": sorted(PUBLIC_PROVIDERS.intersection(map(str, network.attributes.get(DOMAIN, ())))),
        "stored_vectors": json.dumps(summaries(network.attributes)),
        "timed": network.timed,
        "directed": network.links.ways is not None and bool(network.links.ways.any()),
        "dates": network.dates,
        "epoch": None if network.rules.epoch is None else network.clock.epoch,
        "cutoff": network.cutoff,
        "version": uuid.uuid4().hex,
    }


def described_rules(rules: Rules) -> dict[str, Any]:
    """Cypher reads no JSON, so the saved queries get the aliases as two lists. An earlier outline no longer holds."""
    aliases = {"aliases": list(rules.aliases), "alias_of": list(rules.aliases.values())}
    return {"format": FORMAT, "rules": rules.dumps(), "outline": None, **aliases}
