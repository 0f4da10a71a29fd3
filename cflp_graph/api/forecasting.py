"""From a stored dataset to a model, to its lists, and to their trial on the past."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .. import workers
from ..analysis.evaluation import Measured, MetricOptions, evaluate, is_small
from ..analysis.experiment import Experiment
from ..analysis.method import D, Method
from ..analysis.next_contact import NextPredictor, StreamExperiment, evaluate_next
from ..analysis.per_node import list_lengths
from ..analysis.prediction import Predictor
from ..data.addresses import CATEGORY, NO_ROBOTS, is_automated
from ..data.filters import Filter
from ..errors import InputError
from ..results import Evaluation, Prediction
from ..results.evaluation import Framing
from ..scores.auto import AUTO
from ..scores.score import Score
from ..splits.seeds import Purpose, Trial
from ..splits.stream import Stream
from ..splits.task import PairKind, Task
from ..store import runs
from ..store.bolt import Database
from ..store.predictions import Lists
from ..store.reading import attribute_names
from ..store.snapshots import Order
from ..store.write_back import check_possible
from .list_options import Directory, ListOptions
from .model import Model, Save
from .next_contact import refuse, stream_experiment, stream_of, task_with_evidence
from .reading import Ordered, Request, Source, from_one_version, or_why_not
from .split_options import SplitOptions
from .task_options import TaskOptions


@dataclass(frozen=True)
class Fitting:
    """The options that decide a model."""

    score: Score
    task: TaskOptions
    split: SplitOptions
    pnr: bool
    d: D
    order: Order
    by: str | None
    as_of: Any = None

    def _request(self, *, attributes: bool, is_saved: bool) -> Request:
        return Request([self.order], self.by, [self.score], self.task, attributes, is_saved, self.as_of)

    def model(self, database: Database, name: str) -> Model:
        """Ready for any list, so it reads the attributes, and what a saved run needs."""
        if self.task.is_next:
            return self._next_model(database, name, check=False)[0]
        request = self._request(attributes=True, is_saved=True)
        read = from_one_version(database, name, request, lambda source: (source, *source.for_prediction(self.split)))
        return self._fit(database, *read)

    def prediction(
        self, database: Database, name: str, lists: ListOptions, *, check: bool, write: bool, write_back: bool
    ) -> Prediction:
        write = write or write_back
        if self.task.is_next:
            refuse(write=write)
            model, trial = self._next_model(database, name, check=check)
            return _with_trial(model._list(lists), trial)
        attributes = bool(lists.only or lists.show or lists.group) or "=" in (lists.for_ or "")
        attributes = attributes or CATEGORY in attribute_names(database, name)
        request = self._request(attributes=attributes, is_saved=write)

        def read(source: Source) -> tuple[Source, Ordered, Task, Experiment | InputError | None]:
            if write_back:
                check_possible(source.record, lists.group)
            whole, task = source.for_prediction(self.split)
            only = _checked_tests(name, whole, task, lists)
            return source, whole, task, self._experiment(source, only) if check else None

        source, whole, task, experiment = from_one_version(database, name, request, read)
        fit = partial(self._fit, database, source, whole, task)
        if isinstance(experiment, Experiment) and self.score is AUTO and is_small(whole.snapshot):
            trial, listed = workers.side_by_side([partial(self._tried, experiment), lambda: fit()._list(lists)])
        else:
            # The trial comes first, and its data goes, so that it never shares the memory with millions of rows.
            trial = self._tried(experiment) if isinstance(experiment, Experiment) else experiment
            del experiment
            listed = fit()._list(lists)
        result = _with_trial(listed, trial)
        return self._saver(database, source)(result, lists, write_back) if write else result

    def _fit(self, database: Database, source: Source, whole: Ordered, task: Task) -> Model:
        method = Method(self.score, whole.orderings[0], self.d)
        predictor = Predictor.fit(whole.snapshot, task, method, Trial(self.split.seed), self.pnr)
        framing = framing_of(source, self.task, task.features, task.window.start if task.window else None)
        if task.window is not None and source.as_of is None:
            framing = replace(framing, thin_end=whole.snapshot.health.thin_end)
        return Model(source.record.name, self.score.name, predictor, framing, self._saver(database, source))

    def _next_model(self, database: Database, name: str, *, check: bool) -> tuple[Model, Measured | InputError | None]:
        refuse(pnr=self.pnr, test_fraction=self.split.test_fraction)

        def read(source: Source) -> tuple[Stream, int, Task, StreamExperiment | InputError | None]:
            stream = stream_of(source, source.without_strays().snapshot)
            trial = or_why_not(InputError, stream_experiment, source, stream, self.split, self.d) if check else None
            return stream, *task_with_evidence(source, stream, self.split, self.d, None), trial

        request = self._request(attributes=True, is_saved=False)
        stream, d, task, experiment = from_one_version(database, name, request, read)
        tried = self._tried(experiment) if isinstance(experiment, StreamExperiment) else experiment
        ranker = self.score.target_ranker(stream, task, len(stream), Trial(self.split.seed).rng(Purpose.SCORE))
        framing = Framing(features=task.features, record_end=stream.snapshot.history.end)
        return Model(name, self.score.name, NextPredictor(ranker, task, d), framing, None), tried

    def _experiment(self, source: Source, only: tuple[str, ...]) -> Experiment | InputError:
        """The split on which to try the method, or why there is none."""
        options = self.split
        if source.record.cutoff is not None:  # a core chosen by activity can be tested only from its own cutoff
            options = replace(options, test_fraction=None)
        experiment = or_why_not(InputError, source.experiment, options)
        if isinstance(experiment, InputError) or NO_ROBOTS not in only:
            return experiment
        snapshot = experiment.snapshot
        is_left_out = is_automated(snapshot)
        is_left_out[snapshot.core :] &= experiment.task.pairs is not PairKind.CORE  # there they are only evidence
        links = snapshot.links.where(~is_left_out[snapshot.links.source] & ~is_left_out[snapshot.links.target])
        return replace(experiment, snapshot=snapshot.with_links(links))

    def _tried(self, experiment: Experiment | StreamExperiment) -> Measured | InputError:
        if isinstance(experiment, StreamExperiment):
            return or_why_not(InputError, evaluate_next, experiment, [self.score], 1)
        metric_options = MetricOptions(["pnr" if self.pnr else "none"], lists=False)
        return or_why_not(InputError, evaluate, [experiment], [self.score], self.d, metric_options)

    def _saver(self, database: Database, source: Source) -> Save:
        """It keeps none of the source's data."""
        record = source.record
        if source.as_of is not None:
            record = replace(record, counts=source.whole().snapshot.counts())
        save_run = partial(runs.save, database, record, source.fingerprint, "predict")
        method = {"pnr": self.pnr, "d": self.d, "order": self.order, "by": self.by, "as_of": self.as_of}

        def save(result: Prediction, lists: ListOptions, write_back: bool) -> Prediction:
            if write_back:
                check_possible(record, lists.group)
            parameters = replace(lists, only=result.only).parameters() | method | vars(self.task) | vars(self.split)
            test = Filter.parse(result.scope.lower(), "--for") if result.scope else None
            scope = None if test is None else f"{test.name}{test.sign}{test.value}"
            replaced = Lists(result.pairs, result.owner, result.per_node, scope, result.group)
            run = save_run(parameters, result.record(), result.rows, replaced, to_own_graph=write_back)
            return replace(result, run=run)

        return save


def _with_trial(result: Prediction, trial: Measured | InputError | None) -> Prediction:
    if isinstance(trial, Measured):
        return replace(result, check=Evaluation.of(result.dataset, trial, result.clock, result.framing))
    return replace(result, check_error=trial)


def _checked_tests(name: str, whole: Ordered, task: Task, lists: ListOptions) -> tuple[str, ...]:
    """Fitting is slow, so whatever a list would refuse is refused before it."""
    directory = Directory(name, whole.snapshot, task.pairs)
    only = directory.with_default(lists.only, lists.for_)
    choice = directory.choice(only, lists.for_)
    for attribute in (*lists.show, *lists.group):
        directory.attribute(attribute)
    if lists.per_node:
        list_lengths(task.candidates(whole.snapshot), lists.count, choice.allowed)
    return only


def framing_of(source: Source, options: TaskOptions, features: tuple[str, ...], reach: float | None) -> Framing:
    """`reach` is how far into the record a forecast over a window reads. It is None for any other."""
    if reach is None:
        return Framing(features=features)
    framing = Framing(default_horizon=options.horizon is None, features=features)
    whole = source.whole().snapshot
    end = whole.history.end
    if reach < end:
        return framing
    assert whole.links.times is not None
    return replace(framing, record_end=end, stray_contacts=int(np.count_nonzero(whole.links.times >= reach)))
