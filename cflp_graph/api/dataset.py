"""A stored dataset, and every analysis of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import workers
from ..analysis import evaluation, pnr
from ..analysis.evaluation import HITS_K, Measuring, Method
from ..analysis.prediction import predict
from ..analysis.sweep import Basis, Trials, sweep
from ..data.kernels.announcing import announcing
from ..data.names import find_node
from ..data.network import Network, Role
from ..data.snapshot import Graph
from ..errors import InputError
from ..io.readers.times import read_time
from ..limits import PREDICTIONS
from ..messages import progress
from ..results import DatasetSweep, Evaluation, Info, Pnr, Prediction, Prefix, Sweep
from ..scores import Score, ScoreLike
from ..splits.splitters import Purpose
from ..store import changes, reading, runs
from ..store.bolt import Database
from ..store.fringe import Fringe
from ..store.records import Record
from .reading import Order, Splitting, Task, check_core_predates, read_task

if TYPE_CHECKING:
    from concurrent.futures import Executor

Scores = ScoreLike | Sequence[ScoreLike]
D = int | str
"""A number of steps, "all", or "auto" for the number that the training links recommend."""
MOST_CONNECTED = "most-connected"


class Dataset:
    """A name in the store. Every call reads the data as it then is. Keywords mirror the command line's options."""

    def __init__(self, database: Database, name: str) -> None:
        self._database, self.name = database, name

    def __repr__(self) -> str:
        return f"Dataset({self.name!r})"

    def info(self) -> Info:
        """The counts of nodes, links and contacts."""
        return changes.consistently(
            self._database, self.name, lambda record: Info.of(record, reading.count(self._database, self.name))
        )

    def network(self) -> Network:
        """Everything that is stored, in memory."""
        return changes.consistently(
            self._database, self.name, lambda record: reading.read_network(self._database, record)
        )

    def prefix(
        self,
        d: D = "all",
        *,
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        cutoff: Any = None,
        score: ScoreLike | None = None,
        seed: int = 0,
    ) -> Prefix:
        """The graph induced on the core and the first `d` steps, from all the data or that before `cutoff`.

        `score` is what `d="auto"` recommends for, by default `cn`.
        """
        database, d, protocol = self._database, _checked(d), Splitting(seed=seed).plain
        if score is not None and d != "auto":
            raise InputError('A prefix depends on the score only with d="auto". Give that, or drop the score.')

        def read(record: Record) -> Prefix:
            if cutoff is not None and not record.timed:
                raise InputError(f"Dataset {self.name!r} has no times, so it has no cutoff.")
            time = None if cutoff is None else read_time(cutoff, dates=record.dates)
            if time is not None:
                check_core_predates(record, time)
            core, fringe = (reading.read_nodes(database, self.name, Role.CORE), Fringe(database, self.name, time, by))
            inner = reading.read_links(database, record, "export/core_links", core, core, contacts=False)
            inner = inner if time is None else inner.before(time)

            def induced(members: reading.Nodes) -> Graph:
                nodes = core + members
                outer = reading.read_links(
                    database, record, "export/prefix_links", members, nodes, contacts=False, cutoff=time
                )
                return Graph(len(core), len(nodes), inner.joined(outer))

            method = Method(Score.of(score or "cn"), fringe.ordering(order), d)
            # Only a recommendation needs more of the fringe than the prefix.
            steps, numbers = method.fringe(induced(fringe.nodes if d == "auto" else fringe.nodes[:0]), protocol)
            members = fringe.nodes[numbers - len(core)]
            return Prefix(induced(members).adjacency.matrix, (core + members).ids.to_numpy(object), len(core), steps)

        with _working():
            return changes.consistently(database, self.name, read)

    def sweep(
        self,
        score: Scores = "cn",
        order: Order | Sequence[Order] = MOST_CONNECTED,
        *,
        by: str | None = None,
        steps: int | None = None,
        split: str | None = None,
        test_fraction: float | None = None,
        cutoff: Any = None,
        test: Any = None,
        trials: int | None = None,
        seed: int = 0,
        verdict: bool = True,
        save: bool = False,
        executor: "Executor | None" = None,
    ) -> Sweep:
        """The exact accuracy at every amount of fringe and, with `verdict`, what can be claimed from it."""
        scores, orders = Score.several(score), [order] if isinstance(order, str | Path) else list(order)
        splitting = Splitting(split, test_fraction, cutoff, test, trials, seed)
        task = self._task(splitting, orders or [MOST_CONNECTED], by, scores, fingerprint=save)
        with _working(executor):
            splits = Trials(task.graph, task.protocol)
            curves = sweep(splits, scores, task.orderings, steps, verdict)
        result = Sweep((DatasetSweep(self.name, task.record.dates, by, Basis.of(splits.first, task.protocol), curves),))
        if save:
            runs.save(self._database, task, "sweep", {"by": by, "steps": steps, **vars(splitting)}, result.records())
        return result

    def evaluate(
        self,
        score: Scores = "cn",
        *,
        d: D = "all",
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        split: str | None = None,
        test_fraction: float | Sequence[float] | None = None,
        cutoff: Any = None,
        test: Any = None,
        trials: int | None = None,
        seed: int = 0,
        pnr: bool = False,
        pnr_published: bool = False,
        bins: int | None = None,
        k: int = HITS_K,
        giant_component: bool = False,
        save: bool = False,
        executor: "Executor | None" = None,
    ) -> Evaluation:
        """Exact AUC, precision, average precision and hits at `k` on held-out links."""
        if k < 1:
            raise InputError(f"--k must be at least 1, not {k}.")
        if bins is not None and not (pnr or pnr_published):
            raise InputError("--bins is PNR's number of bins, so it needs --pnr or --pnr-published.")
        scores, d = Score.several(score), _checked(d)
        measuring = Measuring(["none", *["pnr"] * pnr, *["pnr-published"] * pnr_published], bins, k)
        fractions: list[Any] = np.atleast_1d(np.array(test_fraction)).tolist() or [None]
        parts = []
        for fraction in fractions:
            splitting = Splitting(split, fraction, cutoff, test, trials, seed)
            task = self._task(splitting, [order], by, scores, fingerprint=save)
            with _working(executor):
                if giant_component:
                    task = task.within(evaluation.giant_component(task.graph, task.protocol.cutoff))
                parts.append(self._evaluate(task, splitting, scores, d, measuring))
            if save:
                options = {"d": d, "order": order, "by": by, "k": k, "bins": bins, "giant_component": giant_component}
                runs.save(self._database, task, "evaluate", {**options, **vars(splitting)}, parts[-1].to_frame())
        return Evaluation.joined(parts)

    def pnr(
        self,
        score: ScoreLike = "cn",
        *,
        d: D = "all",
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        bins: int | None = None,
        published: bool = False,
        seed: int = 0,
    ) -> Pnr:
        """The score's distribution among links and non-links, their ratio, and the ranges that PNR selects."""
        chosen, d = Score.of(score), _checked(d)
        task = self._task(Splitting(seed=seed), [order], by, [chosen], hold_out=False)
        with _working():
            graph = task.graph.with_fringe(Method(chosen, task.orderings[0], d).fringe(task.graph, task.protocol)[1])
            scorer = chosen.on(graph, task.protocol.rng(0, Purpose.SCORE))
            if published:
                calibration = pnr.calibrate_as_published(graph, scorer, bins)
            else:
                calibration = pnr.calibrate(graph, chosen, task.protocol.rng(0, Purpose.CALIBRATION), bins)
        return Pnr(self.name, chosen.name, calibration, graph, scorer)

    def predict(
        self,
        top: int = 20,
        *,
        for_: str | None = None,
        score: ScoreLike = "auto",
        pnr: bool = False,
        d: D = "all",
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        test_fraction: float | None = None,
        seed: int = 0,
        check: bool = True,
        write: bool = False,
        executor: "Executor | None" = None,
    ) -> Prediction:
        """The `top` unlinked core pairs, or contacts of the node `for_`, from all the data.

        Probabilities are for the time until `test_fraction` of the core's links are new. With `check`, the
        same method is also tried on held-out links.
        """
        if top < 1:
            raise InputError(f"--top must be at least 1, not {top}.")
        PREDICTIONS.check(top, "--top")
        chosen, d, splitting = (
            Score.of(score),
            _checked(d),
            Splitting(test_fraction=test_fraction, trials=1, seed=seed),
        )
        task = self._task(splitting, [order], by, [chosen], hold_out=False, fingerprint=write)
        node = None if for_ is None else find_node(str(for_), task.ids[: task.graph.core], self.name)
        with _working(executor):
            predicted = predict(task.graph, Method(chosen, task.orderings[0], d), task.protocol, top, node, pnr)
            trial: Evaluation | str = ""
            if check:
                try:
                    # A core chosen by activity can be tested only from its own cutoff.
                    usual = splitting if task.record.cutoff is None else replace(splitting, test_fraction=None)
                    held_out = self._task(usual, [order], by, [chosen])
                    measuring = Measuring(["pnr" if pnr else "none"], lists=False)
                    trial = self._evaluate(held_out, usual, [chosen], d, measuring)
                except InputError as error:
                    trial = str(error)
        result = Prediction.of(self.name, chosen.name + " with PNR" * pnr, predicted, task.ids, task.graph, trial)
        if write:
            options = {"top": top, "for": for_, "pnr": pnr, "d": d, "order": order, "by": by, **vars(splitting)}
            runs.save(self._database, task, "predict", options, result.record(chosen.name), result.to_frame())
        return result

    def export(
        self,
        file: str | Path,
        *,
        d: D = "all",
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        overwrite: bool = False,
    ) -> list[Path]:
        """Write the dataset, or a prefix of it, in the format that the file's ending names. Gives the files."""
        from ..io.export import Export

        target = Export(Path(file).expanduser(), overwrite)
        network = self.network()
        if _checked(d) != "all" or order != MOST_CONNECTED or by is not None:
            network = network.over(network.ids.intersection(self.prefix(d, order=order, by=by).nodes)).observed()
        return target.write(network)

    def report(self, file: str | Path, *, by: str | None = None, seed: int = 0) -> Path:
        """Write the one-page HTML report."""
        from ..report.sections import write_report

        return write_report([self], Path(file), by, seed)

    def _task(
        self, splitting: Splitting, orders: Sequence[Order], by: str | None, scores: Sequence[Score], **options: bool
    ) -> Task:
        contacts = any(score.learns for score in scores)
        return read_task(self._database, self.name, splitting, orders, by, contacts=contacts, **options)

    def _evaluate(
        self, task: Task, splitting: Splitting, scores: Sequence[Score], d: D, measuring: Measuring
    ) -> Evaluation:
        splits = Trials(task.graph, task.protocol)
        rows = evaluation.evaluate(splits, [Method(score, task.orderings[0], d) for score in scores], measuring)
        basis = Basis.of(splits.first, task.protocol)
        links = basis.test_links + len(splits.first.training.core_keys)
        fraction = task.protocol.fraction
        fixed = splitting.cutoff is not None or splitting.test is not None
        if fixed or abs(basis.test_links - fraction * links) > 1:  # tied times, or a cutoff that the dataset keeps
            fraction = basis.test_links / links
        frame = pd.DataFrame(rows).assign(dataset=self.name, test_fraction=fraction, k=measuring.k)
        return Evaluation.of(frame, self.name, basis, task.record.dates)


def _checked(d: D) -> D:
    if str(d).lower() in ("all", "auto"):
        return str(d).lower()
    if not str(d).isdecimal():
        raise InputError(f"--d is a whole number from 0, all or auto, not {d!r}.")
    return int(d)


@contextmanager
def _working(executor: "Executor | None" = None) -> Iterator[None]:
    with workers.using(executor, progress), announcing():
        yield
