"""Read a dataset once, fit what its report needs, and hand that down to one page or to a page for each team."""

import datetime
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from .. import limits, workers
from ..analysis.distributions import distributions
from ..analysis.evaluation import MetricOptions, evaluate, is_small
from ..analysis.experiment import Experiment
from ..analysis.method import MOST_CONNECTED, Method
from ..analysis.sweep import DatasetSweep, sweep_windows
from ..data.addresses import NOT_EXTERNAL, ONLY_EXTERNAL, Category, display_names, in_category
from ..data.clock import DAY, HOUR, Clock
from ..data.filters import Filter
from ..data.network import Counts
from ..data.snapshot import Snapshot
from ..errors import CflpError, InputError, LimitError
from ..io.tables.cells import text_of
from ..messages import progress
from ..report.contents import PNR_SCORE, SWEPT_SCORES, Contents, Fit, Forecast, ReportOptions, Study, Team
from ..report.groups import found_groups
from ..report.sections import Layout, Section, write_sections
from ..results import Evaluation, Pnr, Sweep
from ..results.evaluation import Framing
from ..scores.auto import AUTO
from ..scores.registry import find_score, find_scores, registered
from ..splits.horizons import HorizonLike
from ..splits.seeds import Trial
from ..splits.splitters import FEWEST_LINKS
from ..splits.task import PairKind, Window
from ..store.bolt import Database
from .checking import check
from .experiments import sweep_dataset
from .list_options import Directory, ListOptions, Names
from .reading import Request, Source, from_one_version
from .report_fits import or_why_not, planned_fits
from .split_options import SplitOptions
from .task_options import TaskOptions
from .working import working


def write_report(
    database: Database, names: Sequence[str], file: Path, for_: str | None, only: Names, group: Names, **others: Any
) -> Path:
    """`others` are the rest of the `ReportOptions`."""
    limits.REPORT_DATASETS.check(len(names), "This report")
    lists = ListOptions.asked(None, for_, None, only, None, group)
    options = ReportOptions(for_=lists.for_, only=lists.only, group=lists.group, datasets=len(names), **others)
    if len(names) > 1 and for_ is not None:
        raise InputError("--for writes a team's page, which is of one dataset.")
    is_page = file.suffix.lower() in (".html", ".htm")
    if not names or not file.parent.is_dir() or not (is_page or _is_for_each(for_)):
        raise InputError(
            f"A report needs a dataset, and a name ending in .html in a folder that exists, unlike {file}."
        )
    if _is_for_each(for_) and (is_page or file.is_file()):
        raise InputError(f"--for {for_} writes a page for each value, so it needs a folder, and not the file {file}.")
    with working():
        if for_ is None:
            return write_sections(_whole_sections(database, names, options), file)
        contents, teams = gather(database, names[0], options)
        layout = Layout(contents, teams)
        if not _is_for_each(for_):
            return write_sections([layout.section(teams[0])], file)
        try:
            file.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {file}: {error.strerror}.") from error
        for team in teams:
            write_sections([layout.section(team)], file / page_name(team.name))
        return file


def default_file(names: Sequence[str], for_: str | None) -> Path:
    """A team's page has a name of its own, so that it never takes the place of the organisation's."""
    stem = "".join(letter if letter.isalnum() else "-" for letter in "-".join(names))[:80].strip("-") or "cflp"
    if for_ is None or _is_for_each(for_):
        return Path(f"{stem}-report.html" if for_ is None else f"{stem}-report")
    return Path(f"{stem}-report-{page_name(re.sub('^[^=!]*=', '', for_))}")


def _is_for_each(for_: str | None) -> bool:
    return bool(re.search(r"[^!]=\s*\*$", str(for_)))


def page_name(team: str) -> str:
    """Safe on any system, and the same every night. Names that differ by more than letter case never share one."""
    folded = team.casefold()
    plain = "-".join(re.findall("[a-z0-9]+", folded))[:60]
    is_device = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", plain)
    if plain == folded and plain.isalnum() and not is_device:
        return f"{plain}.html"
    return f"{plain or 'team'}-{hashlib.sha256(folded.encode()).hexdigest()[:8]}.html"


def _whole_sections(database: Database, names: Sequence[str], options: ReportOptions) -> Iterator[Section]:
    """In turn, so that the graphs are not all in memory at once."""
    with progress("Writing the report", len(names)) as advance:
        for number, name in enumerate(names, 1):
            yield Layout(*gather(database, name, options)).section(None, number)
            advance(1)


def gather(database: Database, name: str, options: ReportOptions) -> tuple[Contents, list[Team]]:
    split = SplitOptions(seed=options.seed)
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

    tests = (ONLY_EXTERNAL, NOT_EXTERNAL) if _has_mixed_fringe(snapshot) else ()
    has_study = not teams and len(whole.core_keys) >= FEWEST_LINKS
    calls = [
        lambda: or_why_not(partial(_study, database, source, split, options)) if has_study else None,
        *planned_fits(database, source, now, list(directories), options),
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
        options=replace(options, group=group, horizon=horizon_of(windows[0], snapshot.clock, options.horizon)),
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
    elif _is_for_each(for_):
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


def _has_mixed_fringe(snapshot: Snapshot) -> bool:
    return all(in_category(snapshot, each)[snapshot.core :].any() for each in (Category.COLLEAGUE, Category.EXTERNAL))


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


def horizon_of(window: Window | None, clock: Clock, given: HorizonLike | None = None) -> str | None:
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


def _study(database: Database, source: Source, split: SplitOptions, options: ReportOptions) -> Study:
    """The sweep and the evaluation hide the same links, so a score's accuracy is one number in both."""
    name, experiment, swept = source.record.name, source.experiment(split), find_scores(SWEPT_SCORES)
    whole, task = source.for_prediction(split)
    clock = whole.snapshot.clock
    if whole.snapshot.within_core.all():
        sweep = None
    elif options.by is None:
        sweep = Sweep(
            (DatasetSweep(name, clock, None, experiment.basis, sweep_windows([experiment], swept, None, True)),)
        )
    else:
        request = Request([MOST_CONNECTED], options.by, swept, as_of=options.as_of)
        sweep = sweep_dataset(database, name, request, split, steps=None, verdict=True)
    evaluation, too_large_for = _compare_scores(name, experiment)
    method = Method(find_score(PNR_SCORE), whole.orderings[0])
    found = distributions(whole.snapshot, task, method, Trial(options.seed), None, False)
    pnr = Pnr(name, PNR_SCORE, found.calibration, found.lists)
    return Study(sweep=sweep, evaluation=evaluation, too_large_for=too_large_for, pnr=pnr)


def _compare_scores(name: str, experiment: Experiment) -> tuple[Evaluation, tuple[str, ...]]:
    """The evaluation of the report's scores, and the names of those that are past a limit of size."""
    evaluations, too_large_for = [], []
    for score in registered().values():
        if not score.in_report or PairKind.CORE not in score.pairs:
            continue
        try:
            measured = evaluate(experiment, [score], "all", MetricOptions(lists=False))
            evaluations.append(Evaluation.of(name, measured, experiment.snapshot.clock, Framing()))
        except LimitError:
            if score is AUTO:  # the report's predictions come from it
                raise
            too_large_for.append(score.name)
    return Evaluation.joined(evaluations), tuple(too_large_for)
