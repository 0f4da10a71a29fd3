"""From a stored dataset to the task of the next contact."""

from dataclasses import replace

import numpy as np

from ..analysis.method import D, Method
from ..analysis.next_contact import StreamExperiment
from ..data.links import UNKNOWN
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..io.network.times import read_cutoff
from ..messages import note, plural
from ..scores.auto import AUTO
from ..splits.seeds import Trial
from ..splits.stream import HELD_OUT, Stream
from ..splits.task import Task
from ..store.bolt import Database
from .reading import Request, Source, from_one_version
from .split_options import SplitOptions, check_core_predates


def refuse(**options: object) -> None:
    """Those of these that were given."""
    if given := [name.replace("_", "-") for name, value in options.items() if value]:
        raise InputError(f"--{given[0]} does not apply to --pairs next, which follows the contacts one by one.")


def stream_of(source: Source, snapshot: Snapshot) -> Stream:
    stream = Stream.of(snapshot, two_mode=source.record.rules.two_mode)
    if not len(stream):
        raise InputError("No contact of that time has a known sender. Load the files again, with --directed.")
    if not stream.two_mode and (unknown := int(np.sum(snapshot.links.ways == UNKNOWN))):
        note(f"Left out {plural(unknown, 'contact')} with no known sender.")
    return stream


def read_stream_experiment(
    database: Database, name: str, request: Request, options: SplitOptions, d: D
) -> tuple[Source, StreamExperiment]:
    refuse(giant_component=request.giant_component)

    def read(source: Source) -> tuple[Source, StreamExperiment]:
        return source, stream_experiment(source, stream_of(source, source.whole().snapshot), options, d)

    return from_one_version(database, name, request, read)


def stream_experiment(source: Source, stream: Stream, options: SplitOptions, d: D) -> StreamExperiment:
    repeats = (options.trials or 1) > 1
    refuse(split=options.is_random, test=options.test is not None, windows=options.windows, trials=repeats)
    fraction, clock = options.test_fraction or HELD_OUT, stream.snapshot.clock
    if fraction >= 0.5:
        raise InputError(
            "With --pairs next, as many contacts again are for validation: give a --test-fraction under 0.5."
        )
    default = None if options.test_fraction else source.record.cutoff
    cutoff = default if options.cutoff is None else read_cutoff(options.cutoff, clock)
    if cutoff is not None and not stream.times[0] < cutoff <= stream.times[-1]:
        raise InputError(f"--cutoff must lie within the record, which ends on {clock.show(stream.times[-1])}.")
    validation, test = stream.parts(fraction, cutoff)
    if not validation or test == len(stream):
        raise InputError("There are too few different times to test who is contacted next.")
    check_core_predates(source.record, stream.times[test], clock)
    steps, task = task_with_evidence(source, stream, options, d, stream.times[validation].item())
    return StreamExperiment(stream, task, steps, validation, test, options.seed)


def task_with_evidence(
    source: Source, stream: Stream, options: SplitOptions, d: D, cutoff: float | None
) -> tuple[int, Task]:
    """The first `d` steps of the fringe, as it was ordered at the cutoff, are the evidence."""
    ordered, snapshot = source.ordered_at(cutoff), stream.snapshot
    task = source.task(snapshot, options)
    steps, _, limited = Method(AUTO, ordered.orderings[0], d).prefix(ordered.snapshot, task, Trial(options.seed))
    if d == "all" and limited.evidence is None:
        return steps, task
    evidence = ordered.snapshot.ids[limited.is_evidence(ordered.snapshot)]
    return steps, replace(task, evidence=np.array(snapshot.ids[snapshot.core :].isin(evidence)))
