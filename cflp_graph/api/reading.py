"""Read what one analysis needs, all from one version of the dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from .. import limits
from ..analysis.experiment import Experiment
from ..analysis.method import D, Method
from ..data.names import find_name
from ..data.ordering import BY_ID, Ordering
from ..data.snapshot import Snapshot
from ..data.vectors import check_vectors
from ..errors import CflpError, InputError
from ..io.categories import as_known_then
from ..io.network.times import read_cutoff
from ..scores.score import Score
from ..splits.seeds import Trial
from ..splits.splitters import Splitter, WindowSplit
from ..splits.task import PairKind, Task
from ..store.bolt import Database
from ..store.changes import consistently
from ..store.fringe import Fringe, places_as_of
from ..store.reading import Nodes
from ..store.records import Record
from ..store.snapshots import Order, SnapshotReader
from .split_options import SplitOptions, check_core_predates
from .task_options import TaskOptions
from .working import warming_up

Result = TypeVar("Result")
Error = TypeVar("Error", bound=CflpError)


@dataclass(frozen=True)
class Request:
    """What to read besides the links."""

    orders: Sequence[Order]
    by: str | None
    scores: Sequence[Score]
    task: TaskOptions = field(default_factory=TaskOptions)
    attributes: bool = False
    """Whether the nodes' attributes are wanted, even if none is a feature."""
    is_saved: bool = False
    """Whether the run will be saved, and so must say which data it saw."""
    as_of: Any = None
    """The time up to which the record is whole. Nothing later is read."""
    giant_component: bool = False


@dataclass(frozen=True)
class Ordered:
    """A snapshot whose fringe is that of some time, and its orderings as of then."""

    snapshot: Snapshot
    orderings: list[Ordering]


class Source:
    """One version of a dataset, from which each part is read once. Use it within `from_one_version`."""

    def __init__(self, database: Database, record: Record, request: Request) -> None:
        self.record = record
        self._request = request
        self._kind = request.task.kind(record)
        if record.rules.two_mode:
            _check_suits_two_modes(request.scores)
        if self._kind is not PairKind.CORE and any(score.gives_probabilities for score in request.scores):
            _check_can_learn(record, self._kind)
        contacts = request.task.has_window(record) or any(score.uses_contacts for score in request.scores)
        self._reader = SnapshotReader(
            database, record, contacts=contacts, attributes=request.attributes, features=request.task.feature_names
        )
        self._whole: Ordered | None = None
        self.as_of = read_as_of(request.as_of, record, self._reader.core)
        self.fingerprint = self._reader.fingerprint() if request.is_saved else None

    def whole(self) -> Ordered:
        if self._whole is None:
            whole = self._read(self._fringe)
            if self.as_of is not None:
                check_core_predates(self.record, self.as_of, whole.snapshot.clock)
                whole = replace(whole, snapshot=known_at(self.as_of, whole.snapshot, self.record))
            self._whole = whole
        return self._whole

    def for_prediction(self, options: SplitOptions) -> tuple[Ordered, Task]:
        """All the data, except stray contacts after the end of the record where a window follows that."""
        whole = self.whole()
        task = self.task(whole.snapshot, options)
        if not self._request.task.has_window(self.record):
            return whole, task.within_reach(whole.snapshot)
        if options.test_fraction is not None:
            raise InputError("This forecast is for a length of time, so give --horizon and not --test-fraction.")
        window = self._request.task.next_window(whole.snapshot, self._kind)
        return self.without_strays(), replace(task, window=window)

    def without_strays(self) -> Ordered:
        """Without the contacts after the end of the record."""
        whole = self.whole()
        end = whole.snapshot.history.end
        if end > whole.snapshot.links.last.max():
            return whole
        whole = self.ordered_at(end)
        return Ordered(whole.snapshot.as_of(end, is_whole=False), whole.orderings)

    def experiments(self, options: SplitOptions) -> list[Experiment]:
        """One for each window, the earliest first, each with the fringe as it was known and ordered then."""
        splitters = self._splitters(options)
        if len(splitters) > 1:
            self.whole()  # read once, and renumbered for each
        experiments = []
        for splitter in splitters:
            hides_fringe_links = self._kind is PairKind.FRINGE and splitter.start is None
            ordered = self._by_id() if hides_fringe_links else self.ordered_at(splitter.start)
            task = self.task(ordered.snapshot, options)
            experiments.append(
                Experiment(ordered.snapshot, splitter, ordered.orderings, task, options.trials, options.seed)
            )
        return experiments

    def experiment(self, options: SplitOptions) -> Experiment:
        (only,) = self.experiments(options)
        return only

    def _splitters(self, options: SplitOptions) -> Sequence[Splitter]:
        task_options = self._request.task
        if options.windows is not None and not self.record.timed:
            raise InputError(f"Dataset {self.record.name!r} has no times, so it has no --windows. Give --trials.")
        missing_fringe_links = self._kind is PairKind.FRINGE and task_options.horizon is None and options.is_random
        if task_options.has_window(self.record) and not missing_fringe_links:
            snapshot = self.whole().snapshot
            start = options.window_start(snapshot, self.record)
            windows = task_options.test_windows(snapshot, self._kind, start, options.windows or 1)
            check_core_predates(self.record, windows[0].start, snapshot.clock)
            return [WindowSplit(window) for window in windows]
        if self._kind is PairKind.FRINGE and options.test is not None:
            raise InputError("--test gives links between members, so it is for --pairs core.")
        core = self._reader.core if self.as_of is None else self.whole().snapshot  # the members' links, at least
        if options.windows is not None:
            return options.periods(core, self.record)
        return [options.splitter(core, self.record)]

    def task(self, snapshot: Snapshot, options: SplitOptions) -> Task:
        if self._request.task.feature_names and not any(score.uses_attributes for score in self._request.scores):
            raise InputError("--features is for a score that learns, such as --score auto.")
        features = tuple(
            find_name(name, snapshot.attributes.columns, "node attribute", also="and load adds more with --nodes")
            for name in self._request.task.feature_names
        )
        for name in features:
            check_vectors(name, snapshot.attributes[name].set_axis(snapshot.ids[snapshot.attributes.index]))
        return Task(forecast=snapshot.timed, growth=options.growth, pairs=self._kind, features=features)

    def ordered_at(self, cutoff: float | None) -> Ordered:
        """Numbered by what was known at `cutoff`, so that not even a tie can be broken by the future."""
        if cutoff is None:
            return self.whole()
        if self._whole is None and self.as_of is None:
            return self._read(self._reader.fringe(cutoff, self._request.by))
        whole = self.whole().snapshot
        places = places_as_of(whole, cutoff)
        fringe = replace(self._fringe, cutoff=cutoff, nodes=self._fringe.nodes[places])
        orderings = fringe.orderings(self._request.orders)
        return Ordered(whole.with_nodes(np.arange(whole.core), whole.core + places), orderings)

    @cached_property
    def _fringe(self) -> Fringe:
        return self._reader.fringe(self.as_of, self._request.by)

    def _read(self, fringe: Fringe) -> Ordered:
        orderings = fringe.orderings(self._request.orders)
        return Ordered(self._reader.with_fringe(fringe.nodes, fringe.cutoff), orderings)

    def _by_id(self) -> Ordered:
        """An ordering counts the outsiders' links, among which a random split hides the test links."""
        whole = self.whole().snapshot
        snapshot = whole.with_nodes(np.arange(whole.core), whole.core + whole.ids[whole.core :].argsort())
        return Ordered(snapshot, [Ordering.one_by_one(BY_ID, snapshot.ids[snapshot.core :])])


def read_as_of(given: Any, record: Record, snapshot: Snapshot) -> float | None:
    if given is None:
        return None
    if not record.timed:
        raise InputError(f"--as-of needs times, and dataset {record.name!r} has none.")
    return read_cutoff(given, snapshot.clock)


def known_at(time: float, snapshot: Snapshot, record: Record) -> Snapshot:
    """The record as if it had been loaded then, without the members whom only a later contact names."""
    past = snapshot.as_of(time)
    if not len(past.links):
        raise InputError(f"Dataset {record.name!r} has no contact before --as-of {snapshot.clock.show(time)}.")
    past = Snapshot(past.ids, past.core, past.links, as_known_then(past), past.clock, past.ending)
    rules = record.rules
    core_can_grow = rules.everyone or rules.two_mode or rules.core_match or rules.core_where or rules.core_recorded
    return past.with_core(np.flatnonzero(past.seen)) if core_can_grow else past


def read_whole(database: Database, name: str, as_of: Any) -> Snapshot:
    """Every contact that has a core end, up to `as_of` if that is given."""

    def read(record: Record) -> Snapshot:
        reader = SnapshotReader(database, record, contacts=True, attributes=True)
        time = read_as_of(as_of, record, reader.core)
        snapshot = reader.with_fringe(reader.fringe(time, None).nodes, time)
        return snapshot if time is None else known_at(time, snapshot, record)

    return consistently(database, name, read)


def _check_can_learn(record: Record, kind: PairKind) -> None:
    """The learner would refuse too, but only after minutes of reading."""
    counts = record.counts
    shortlists = counts.core if kind is PairKind.FRINGE else 0
    limits.check_learning(counts.core_core + counts.core_fringe, counts.contacts, shortlists)


def _check_suits_two_modes(scores: Sequence[Score]) -> None:
    for score in scores:
        if score.neighbourhood is not None and not score.neighbourhood.everywhere:
            raise InputError(
                f"{score.name} is 0 for every pair of two-mode data, which has no common neighbours. "
                "Use lp, pa or auto."
            )


def or_why_not(
    errors: type[Error] | tuple[type[Error], ...], work: Callable[..., Result], *args: Any
) -> Result | Error:
    """For a part of an analysis that the rest can do without."""
    try:
        return work(*args)
    except errors as error:
        return error.with_traceback(None)  # which would keep the graph in memory


def from_one_version(database: Database, name: str, request: Request, read: Callable[[Source], Result]) -> Result:
    with warming_up(request.scores):
        return consistently(database, name, lambda record: read(Source(database, record, request)))


def read_experiments(
    database: Database, name: str, request: Request, options: SplitOptions
) -> tuple[Source, list[Experiment]]:
    source, found = from_one_version(database, name, request, lambda source: (source, source.experiments(options)))
    return source, [each.on_giant_component() for each in found] if request.giant_component else found


def read_prefix(
    database: Database, name: str, request: Request, d: D, cutoff: Any, trial: Trial
) -> tuple[int, Snapshot]:
    """The number of steps and their induced subgraph. Only a recommendation reads more of the fringe than that."""

    def read(record: Record) -> tuple[int, Snapshot]:
        reader = SnapshotReader(database, record, contacts=request.scores[0].uses_contacts)
        time = None
        if cutoff is not None:
            if not record.timed:
                raise InputError(f"Dataset {name!r} has no times, so it has no cutoff.")
            time = read_cutoff(cutoff, reader.core.clock)
            check_core_predates(record, time, reader.core.clock)
        fringe = reader.fringe(time, request.by)
        ordering = fringe.ordering(request.orders[0])

        def induced(outsiders: Nodes) -> Snapshot:
            snapshot = reader.with_fringe(outsiders, time)
            return snapshot if time is None else snapshot.before(time)

        if d == "auto":
            whole = induced(fringe.nodes)
            steps, snapshot, _ = Method(request.scores[0], ordering, d).prefix(whole, Task(forecast=whole.timed), trial)
            return steps, snapshot
        steps = len(ordering) if d == "all" else min(int(d), len(ordering))
        return steps, induced(fringe.nodes[trial.order(ordering).prefix(0, steps)])

    return consistently(database, name, read)
