"""Read a dataset once, and fit what its report needs: each kind of pairs now and on the past, and the study."""

import datetime
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from .. import workers
from ..analysis.evaluation import MetricOptions, evaluate, is_small
from ..analysis.method import MOST_CONNECTED, Method
from ..analysis.outcomes import counted_contacts
from ..analysis.pnr import calibrate
from ..analysis.prediction import Predictor
from ..analysis.sweep import sweep_windows
from ..analysis.top import top_pairs
from ..data.addresses import NOT_EXTERNAL, ONLY_EXTERNAL, Category, display_names, in_category
from ..data.arrays import Ints, key_pairs, pair_keys
from ..data.clock import DAY, HOUR, Clock
from ..data.filters import Filter
from ..data.network import Counts
from ..data.snapshot import Snapshot
from ..errors import CflpError, InputError, LimitError
from ..io.tables.cells import text_of
from ..report.contents import PNR_SCORE, SWEPT_SCORES, Contents, Fit, Forecast, ReportOptions, Study, Team
from ..report.groups import found_groups
from ..results import Pnr
from ..scores.auto import AUTO
from ..scores.auto.learn import Learner
from ..scores.registry import find_score, find_scores, registered
from ..scores.score import Score
from ..scores.ties import DECAY
from ..splits.horizons import HorizonLike
from ..splits.seeds import Purpose, Trial
from ..splits.splitters import FEWEST_LINKS
from ..splits.task import PairKind, Task, Window
from ..store.bolt import Database
from .checking import check
from .list_options import Directory
from .reading import Ordered, Request, Source, from_one_version, or_why_not, read_experiments
from .split_options import SplitOptions, check_core_predates
from .task_options import TaskOptions

PAST_WINDOWS = 3
PAIRS_RANKED_AT_ONCE = 20_000
"""Most teams find their rows among so many, which spares each a pass over all the candidates."""
REFUSALS = (InputError, LimitError)
Job = Callable[[Score], Fit]


def gather(database: Database, name: str, options: ReportOptions) -> tuple[Contents, list[Team]]:
    request = Request([MOST_CONNECTED], None, [AUTO], attributes=True, as_of=options.as_of)
    source, _ = from_one_version(database, name, request, lambda source: (source, source.whole()))
    timed, whole = source.record.timed, source.whole().snapshot
    TaskOptions(horizon=options.horizon, needs_window=bool(options.group)).kind(source.record)  # both need times
    now = source.without_strays() if timed else source.whole()
    snapshot = now.snapshot

    # Fitting is slow, so whatever the options get wrong is refused before it.
    directories = {kind: Directory(name, snapshot, kind) for kind in _kinds(whole.counts(), timed)}
    anyone = Directory(name, snapshot, PairKind.EXISTING)
    teams = _teams(anyone, snapshot, options)
    group = tuple(map(anyone.attribute, options.group)) or found_groups(snapshot) * timed
    only = anyone.with_default(options.only, options.for_)
    choices = {kind: directory.choice(only) for kind, directory in directories.items()}

    in_fringe = (in_category(snapshot, each)[snapshot.core :].any() for each in (Category.COLLEAGUE, Category.EXTERNAL))
    tests = (ONLY_EXTERNAL, NOT_EXTERNAL) if all(in_fringe) else ()
    has_study = not teams and len(whole.core_keys) >= FEWEST_LINKS
    calls = [
        lambda: or_why_not(REFUSALS, _study, database, source, options) if has_study else None,
        *_planned_fits(database, source, now, list(directories), options),
    ]
    study, *fits = workers.side_by_side(calls, threads=is_small(whole))
    forecasts: dict[PairKind, Forecast | CflpError] = {}
    for kind, (fit,), trials in zip(directories, fits[::2], fits[1::2], strict=True):
        parts = {test: directories[kind].choice([test]) for test in tests if kind is not PairKind.CORE}
        tried = [each for each in trials if isinstance(each, Fit)]
        why_not = next((each for each in trials if not tried and isinstance(each, CflpError)), None)
        forecasts[kind] = Forecast(fit, choices[kind], parts, why_not or tried) if isinstance(fit, Fit) else fit
    windows = [each.fit.predictor.task.window for each in forecasts.values() if isinstance(each, Forecast)]
    if not windows:
        raise next(each for each in forecasts.values() if isinstance(each, CflpError))

    contents = Contents(
        name=name,
        options=replace(options, group=group, horizon=_horizon_of(windows[0], snapshot.clock, options.horizon)),
        snapshot=snapshot,
        window=windows[0],
        stray_contacts=int(whole.links.offsets[-1] - snapshot.links.offsets[-1]),
        forecasts=forecasts,
        check=check(database, name, as_of=options.as_of),
        study=study,
    )
    return contents, teams


def _teams(directory: Directory, snapshot: Snapshot, options: ReportOptions) -> list[Team]:
    """There are none for the whole organisation's page."""
    if (for_ := options.for_) is None:
        return []
    if not directory.is_filter(for_):
        named = {display_names(snapshot).iloc[directory.node(for_)]: for_}
    elif is_for_each(for_):
        attribute = directory.attribute(Filter.parse(for_, "--for").name)
        values = snapshot.attributes[attribute].dropna()
        values = values[values.index < snapshot.core].map(text_of).str.strip().sort_values()
        if values.empty:
            raise InputError(f"No member has a {attribute}, so there is no page to write.")
        values = values[~values.str.normalize("NFC").str.casefold().duplicated() & (values != "")]
        named = {value: f"{attribute}={value}" if value[0].isalnum() else f'{attribute}="{value}"' for value in values}
    else:
        test = Filter.parse(for_, "--for")
        named = {test.value if test.sign == "=" else f"all but {test.value}": for_}
    teams = []
    for name, text in named.items():
        nodes = directory.choice(directory.with_default(options.only, text), text).wanted
        assert nodes is not None
        teams.append(Team(name, text, nodes))
    return teams


def _kinds(counts: Counts, timed: bool) -> list[PairKind]:
    kinds = []
    if counts.core_core or not counts.core_fringe:
        kinds.append(PairKind.CORE)
    if counts.core_fringe and counts.core > 1:
        kinds.append(PairKind.FRINGE)
    if timed:
        if not kinds:  # a core of one has no new tie to forecast
            kinds.append(PairKind.EXISTING)
        kinds.append(PairKind.FADING)
    return kinds or [PairKind.CORE]


def _horizon_of(window: Window | None, clock: Clock, given: HorizonLike | None) -> str | None:
    """As the command line takes it."""
    if window is None:
        return None
    if given is not None and not isinstance(given, datetime.timedelta):
        return str(given)
    if clock.per_second is None:
        return f"{float(f'{window.length:.3g}'):.15f}".rstrip("0").rstrip(".")
    seconds = round(window.length / clock.per_second)
    for length, unit in ((DAY, "d"), (HOUR, "h")):
        if seconds % length == 0:
            return f"{seconds // length:.0f}{unit}"
    return f"{seconds}s"


def _study(database: Database, source: Source, options: ReportOptions) -> Study:
    """The sweep and the evaluation hide the same links, so a score's accuracy is one number in both."""
    name, split, scores = source.record.name, SplitOptions(seed=options.seed), find_scores(SWEPT_SCORES)
    experiment = source.experiment(split)
    whole, task = source.for_prediction(split)
    has_fringe, swept = not whole.snapshot.within_core.all(), [experiment]
    if has_fringe and options.by is not None:
        request = Request([MOST_CONNECTED], options.by, scores, as_of=options.as_of)
        _, swept = read_experiments(database, name, request, split)
    curves = sweep_windows(swept, scores, None, True) if has_fringe else ()
    rows, too_large_for = [], []
    for score in registered().values():
        if not score.in_report or PairKind.CORE not in score.pairs:
            continue
        try:
            rows.append(evaluate([experiment], [score], "all", MetricOptions(lists=False)).rows)
        except LimitError:
            if score is AUTO:  # the report's predictions come from it
                raise
            too_large_for.append(score.name)
    calibration = calibrate(whole.snapshot, task, find_score(PNR_SCORE), Trial(options.seed).rng(Purpose.CALIBRATION))
    pnr = Pnr(name, PNR_SCORE, calibration, None)
    return Study(basis=experiment.basis, curves=curves, metrics=pd.concat(rows), too_large_for=too_large_for, pnr=pnr)


def is_for_each(for_: str | None) -> bool:
    return bool(re.search(r"[^!]=\s*\*$", str(for_)))


def _planned_fits(
    database: Database, source: Source, now: Ordered, kinds: list[PairKind], options: ReportOptions
) -> list[Callable[[], list[Fit | CflpError]]]:
    """For each kind, a call for the forecast and one for at least one trial. An error stands for a failed fit."""
    whole, asked = source.whole().snapshot, TaskOptions(horizon=options.horizon)
    fit = partial(_fit, now.snapshot, options.seed)

    @cache
    def known_at(time: float) -> Ordered:
        """All the fits of one time share it."""
        then = source.ordered_at(time)
        return replace(then, snapshot=then.snapshot.as_of(time))

    def ahead(kind: PairKind) -> list[Job]:
        if not whole.timed:
            return [partial(fit, now, Task(pairs=kind).within_reach(whole))]
        return [partial(fit, now, Task(forecast=True, pairs=kind, window=asked.next_window(whole, kind)))]

    def earlier(kind: PairKind, count: int = PAST_WINDOWS) -> list[Job]:
        try:
            *older, last = asked.test_windows(whole, kind, None, count, lambda time: known_at(time).snapshot)
            check_core_predates(source.record, [*older, last][0].start, whole.clock)
        except InputError:
            if count == 1:
                raise
            return earlier(kind, count - 1)
        windows = [*(each for each in older if not whole.health.spoiling(each.start, each.end)), last]
        tasks = {each.start: Task(forecast=True, pairs=kind, window=each) for each in windows}
        return [partial(fit, known_at(start), task, is_past=True) for start, task in tasks.items()]

    def hidden(kind: PairKind) -> list[Job]:
        request = Request([MOST_CONNECTED], None, [AUTO], TaskOptions(pairs=kind))
        once = SplitOptions(trials=1, seed=options.seed)
        _, (experiment,) = read_experiments(database, source.record.name, request, once)
        split = experiment.split(0)
        return [partial(fit, Ordered(split.train, list(experiment.orderings)), split.task, hidden=split.test_keys)]

    plans = (ahead, earlier if whole.timed else hidden)
    series = [or_why_not(REFUSALS, plan, kind) for kind in kinds for plan in plans]
    return [partial(_fit_in_turn, jobs) for jobs in series]


def _fit_in_turn(jobs: list[Job] | CflpError) -> list[Fit | CflpError]:
    """The last, which the first screen shows, has a model of its own. The others share that of the earliest."""
    if isinstance(jobs, CflpError):
        return [jobs]
    shared = replace(AUTO, fit=Learner().scorer)
    return [or_why_not(REFUSALS, job, AUTO if job is jobs[-1] else shared) for job in jobs]


def _fit(
    now: Snapshot, seed: int, then: Ordered, task: Task, score: Score, is_past: bool = False, hidden: Ints | None = None
) -> Fit:
    """A trial is on a window that `is_past` or, without times, has the keys of `hidden` links to find."""
    known, trial = then.snapshot, Trial(seed)
    if is_past and task.pairs is PairKind.FADING:  # the learner has no part in their order or expected contacts
        predictor = Predictor(0, DECAY.scorer(known, task, trial.rng(Purpose.SCORE)), None, False, None, by_loss=True)
    else:
        predictor = Predictor.fit(known, task, Method(score, then.orderings[0]), trial)
    fit = Fit(predictor, now.ids.get_indexer(predictor.snapshot.ids), top_pairs(predictor.ranker, PAIRS_RANKED_AT_ONCE))

    def in_the_present(keys: Ints) -> Ints:
        return pair_keys(*now.ids.get_indexer(known.ids)[np.array(key_pairs(keys))])

    if hidden is not None:
        return replace(fit, hits=np.sort(in_the_present(hidden)))
    if not is_past or task.window is None:
        return fit
    if not task.pairs.are_ties:
        return replace(fit, hits=task.hits(now))
    keys = in_the_present(known.links.keys)
    contacts = counted_contacts(now, task.window)[np.searchsorted(now.links.keys, keys)]
    fell = predictor.plain.candidates.contains(known.links.source, known.links.target) & (
        contacts < predictor.volumes.usual
    )
    return replace(fit, hits=np.sort(keys[fell]) if predictor.by_loss else task.hits(now), contacts=contacts)
