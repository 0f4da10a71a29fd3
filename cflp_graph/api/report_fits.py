"""The fits behind a report: each kind of pairs now, and on the past. All those of one time share a snapshot."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TypeVar

import numpy as np

from ..analysis.method import MOST_CONNECTED, Method
from ..analysis.outcomes import counted_contacts
from ..analysis.prediction import Predictor
from ..analysis.top import top_pairs
from ..data.arrays import Ints, key_pairs, pair_keys
from ..data.snapshot import Snapshot
from ..errors import CflpError, InputError, LimitError
from ..report.contents import PAIRS_RANKED_AT_ONCE, PAST_WINDOWS, Fit, ReportOptions
from ..scores.auto import AUTO
from ..scores.auto.learn import Learner
from ..scores.score import Score
from ..scores.ties import DECAY
from ..splits.seeds import Purpose, Trial
from ..splits.task import PairKind, Task
from ..store.bolt import Database
from .reading import Ordered, Request, Source, read_experiments
from .split_options import SplitOptions, check_core_predates
from .task_options import TaskOptions

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class _Job:
    known: Ordered
    task: Task
    is_trial: bool = False
    hidden: Ints | None = None
    """For a trial without times, the keys of the links to find."""


def or_why_not(analyse: Callable[[], Outcome]) -> Outcome | CflpError:
    try:
        return analyse()
    except (InputError, LimitError) as error:
        return error.with_traceback(None)  # which would keep the graph in memory


def planned_fits(
    database: Database, source: Source, now: Ordered, kinds: list[PairKind], options: ReportOptions
) -> list[Callable[[], list[Fit | CflpError]]]:
    """For each kind, a call for the forecast and one for at least one trial. An error stands for a failed fit."""
    whole, asked = source.whole().snapshot, TaskOptions(horizon=options.horizon)

    @cache
    def known_at(time: float) -> Ordered:
        then = source.ordered_at(time)
        return replace(then, snapshot=then.snapshot.as_of(time))

    def ahead(kind: PairKind) -> list[_Job]:
        if not whole.timed:
            return [_Job(now, Task(pairs=kind).within_reach(whole))]
        return [_Job(now, Task(forecast=True, pairs=kind, window=asked.next_window(whole, kind)))]

    def earlier(kind: PairKind, count: int = PAST_WINDOWS) -> list[_Job]:
        try:
            *older, last = asked.test_windows(whole, kind, None, count, lambda time: known_at(time).snapshot)
            check_core_predates(source.record, [*older, last][0].start, whole.clock)
        except InputError:
            if count == 1:
                raise
            return earlier(kind, count - 1)
        windows = [*(each for each in older if not whole.health.spoiling(each.start, each.end)), last]
        return [_Job(known_at(each.start), Task(forecast=True, pairs=kind, window=each), True) for each in windows]

    def hidden(kind: PairKind) -> list[_Job]:
        request = Request([MOST_CONNECTED], None, [AUTO], TaskOptions(pairs=kind))
        once = SplitOptions(trials=1, seed=options.seed)
        _, (experiment,) = read_experiments(database, source.record.name, request, once)
        split = experiment.split(0)
        return [_Job(Ordered(split.train, list(experiment.orderings)), split.task, True, split.test_keys)]

    plans = (ahead, earlier if whole.timed else hidden)
    series = [or_why_not(partial(plan, kind)) for kind in kinds for plan in plans]
    return [partial(_fit_in_turn, now.snapshot, Trial(options.seed), jobs) for jobs in series]


def _fit_in_turn(now: Snapshot, trial: Trial, jobs: list[_Job] | CflpError) -> list[Fit | CflpError]:
    """The model of the earliest serves them all. Each still has the features of its own moment."""
    if isinstance(jobs, CflpError):
        return [jobs]
    score = replace(AUTO, fit=Learner().scorer)
    return [or_why_not(partial(_fit, now, trial, score, job)) for job in jobs]


def _fit(now: Snapshot, trial: Trial, score: Score, job: _Job) -> Fit:
    known, task = job.known.snapshot, job.task
    if job.is_trial and task.pairs is PairKind.FADING:  # the learner has no part in their order or expected contacts
        predictor = Predictor(0, DECAY.scorer(known, task, trial.rng(Purpose.SCORE)), None, False, None, by_loss=True)
    else:
        predictor = Predictor.fit(known, task, Method(score, job.known.orderings[0]), trial)
    fit = Fit(predictor, now.ids.get_indexer(predictor.snapshot.ids), top_pairs(predictor.ranker, PAIRS_RANKED_AT_ONCE))

    def in_the_present(keys: Ints) -> Ints:
        return pair_keys(*now.ids.get_indexer(known.ids)[np.array(key_pairs(keys))])

    if job.hidden is not None:
        return replace(fit, hits=np.sort(in_the_present(job.hidden)))
    if not job.is_trial or task.window is None:
        return fit
    if not task.pairs.are_ties:
        return replace(fit, hits=task.hits(now))
    keys = in_the_present(known.links.keys)
    contacts = counted_contacts(now, task.window)[np.searchsorted(now.links.keys, keys)]
    fell = predictor.plain.candidates.contains(known.links.source, known.links.target) & (
        contacts < predictor.volumes.usual
    )
    return replace(fit, hits=np.sort(keys[fell]) if predictor.by_loss else task.hits(now), contacts=contacts)
