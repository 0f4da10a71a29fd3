"""Read what one analysis needs, all from one version of the dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..analysis.experiment import Experiment
from ..analysis.method import D, Method
from ..data.ordering import Ordering
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..io.readers.times import read_time
from ..scores.score import Score
from ..splits.seeds import Trial
from ..splits.task import Task
from ..store.bolt import Database
from ..store.changes import consistently
from ..store.reading import Nodes
from ..store.records import Record
from ..store.snapshots import Order, SnapshotReader
from .splitting import SplitOptions, check_core_predates


@dataclass(frozen=True)
class Request:
    """What to read besides the links."""

    orders: Sequence[Order]
    by: str | None
    scores: Sequence[Score]
    fingerprint: bool = False
    """Whether the run will be saved, and so must say which data it saw."""


@dataclass(frozen=True)
class Read:
    record: Record
    snapshot: Snapshot
    orderings: list[Ordering]
    fingerprint: str | None


def read_all(database: Database, name: str, request: Request) -> Read:
    """All the data, with the fringe ordered as it is now."""

    def read(record: Record) -> Read:
        return _read(_reader(database, record, request), request, cutoff=None)

    return consistently(database, name, read)


def read_experiment(database: Database, name: str, request: Request, options: SplitOptions) -> tuple[Read, Experiment]:
    """All the core's links, and the fringe as it stood when training ends."""

    def read(record: Record) -> tuple[Read, Experiment]:
        reader = _reader(database, record, request)
        splitter = options.splitter(reader.core, record)
        found = _read(reader, request, splitter.training_ends)
        task = options.task(found.snapshot)
        return found, Experiment(found.snapshot, splitter, found.orderings, task, options.trials, options.seed)

    return consistently(database, name, read)


def read_prefix(
    database: Database, name: str, request: Request, d: D, cutoff: Any, trial: Trial
) -> tuple[int, Snapshot]:
    """The number of steps and their induced subgraph. Only a recommendation reads more of the fringe than that."""

    def read(record: Record) -> tuple[int, Snapshot]:
        time = None
        if cutoff is not None:
            if not record.timed:
                raise InputError(f"Dataset {name!r} has no times, so it has no cutoff.")
            time = read_time(cutoff, dates=record.dates)
            check_core_predates(record, time)
        reader = _reader(database, record, request)
        fringe = reader.fringe(time, request.by)
        ordering = fringe.ordering(request.orders[0])

        def induced(outsiders: Nodes) -> Snapshot:
            snapshot = reader.with_fringe(outsiders, time)
            return snapshot if time is None else snapshot.before(time)

        if d == "auto":
            whole = induced(fringe.nodes)
            return Method(request.scores[0], ordering, d).prefix(whole, Task(forecast=whole.timed), trial)
        steps = len(ordering) if d == "all" else min(int(d), len(ordering))
        return steps, induced(fringe.nodes[trial.order(ordering).prefix(0, steps)])

    return consistently(database, name, read)


def _reader(database: Database, record: Record, request: Request) -> SnapshotReader:
    return SnapshotReader(database, record, contacts=any(score.uses_contacts for score in request.scores))


def _read(reader: SnapshotReader, request: Request, cutoff: float | None) -> Read:
    fringe = reader.fringe(cutoff, request.by)
    orderings = fringe.orderings(request.orders)
    snapshot = reader.with_fringe(fringe.nodes, cutoff)
    return Read(reader.record, snapshot, orderings, reader.fingerprint() if request.fingerprint else None)
