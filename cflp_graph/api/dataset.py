"""A stored dataset, and every analysis of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import workers
from ..analysis.distributions import distributions
from ..analysis.evaluation import HITS_K, Measuring, evaluate
from ..analysis.method import D, Method, checked_d
from ..analysis.prediction import predict
from ..analysis.sweep import sweep
from ..data.kernels.announcing import announcing
from ..data.names import find_node
from ..data.network import Network
from ..errors import InputError
from ..limits import PREDICTIONS
from ..messages import progress
from ..results import DatasetSweep, Evaluation, Info, Pnr, Prediction, Prefix, Sweep
from ..scores.registry import ScoreLike, find_score, find_scores
from ..splits.seeds import Trial
from ..store import changes, reading, runs
from ..store.bolt import Database
from ..store.predictions import Lists
from ..store.records import Record
from ..store.snapshots import Order
from .reading import Read, Request, read_all, read_experiment, read_prefix
from .splitting import SplitOptions

if TYPE_CHECKING:
    from concurrent.futures import Executor

Scores = ScoreLike | Sequence[ScoreLike]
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
            self._database,
            self.name,
            lambda record: Info(record.name, **vars(reading.count(self._database, self.name)), timed=record.timed),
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
        d = checked_d(d)
        if score is not None and d != "auto":
            raise InputError("A prefix depends on the score only with --d auto. Give that, or drop the score.")
        request = Request([order], by, [find_score(score or "cn")])
        with _working():
            steps, snapshot = read_prefix(self._database, self.name, request, d, cutoff, Trial(seed))
            return Prefix(snapshot.adjacency.matrix, snapshot.ids.to_numpy(object), snapshot.core, steps)

    def sweep(
        self,
        score: Scores = "cn",
        order: Order | Sequence[Order] = MOST_CONNECTED,
        *,
        by: str | None = None,
        steps: int | None = None,
        verdict: bool = True,
        save: bool = False,
        executor: "Executor | None" = None,
        **split: Any,
    ) -> Sweep:
        """The exact accuracy at every amount of fringe and, with `verdict`, what can be claimed from it."""
        scores = find_scores(score)
        orders = [order] if isinstance(order, str | Path) else list(order)
        options = SplitOptions(**split)
        request = Request(orders or [MOST_CONNECTED], by, scores, fingerprint=save)
        read, experiment = read_experiment(self._database, self.name, request, options)
        with _working(executor):
            curves = sweep(experiment, scores, steps, verdict)
        result = Sweep((DatasetSweep(self.name, read.record.dates, by, experiment.basis, curves),))
        if save:
            self._save(read, "sweep", {"by": by, "steps": steps} | vars(options), result.records())
        return result

    def evaluate(
        self,
        score: Scores = "cn",
        *,
        d: D = "all",
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        pnr: bool = False,
        pnr_published: bool = False,
        bins: int | None = None,
        k: int = HITS_K,
        giant_component: bool = False,
        save: bool = False,
        executor: "Executor | None" = None,
        **split: Any,
    ) -> Evaluation:
        """Exact AUC, precision, average precision and hits at `k` on held-out links."""
        scores = find_scores(score)
        d = checked_d(d)
        measuring = Measuring.asked(pnr=pnr, pnr_published=pnr_published, bins=bins, k=k)
        request = Request([order], by, scores, fingerprint=save)
        parts = []
        for fraction in np.atleast_1d(split.pop("test_fraction", None)).tolist() or [None]:
            options = SplitOptions(test_fraction=fraction, **split)
            read, experiment = read_experiment(self._database, self.name, request, options)
            with _working(executor):
                if giant_component:
                    experiment = experiment.on_giant_component()
                parts.append(Evaluation.of(self.name, evaluate(experiment, scores, d, measuring), read.record.dates))
            if save:
                given = {"d": d, "order": order, "by": by, "k": k, "bins": bins, "giant_component": giant_component}
                self._save(read, "evaluate", given | vars(options), parts[-1].to_frame())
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
        chosen = find_score(score)
        d = checked_d(d)
        read = read_all(self._database, self.name, Request([order], by, [chosen]))
        task = SplitOptions(seed=seed).task(read.snapshot)
        with _working():
            found = distributions(
                read.snapshot, task, Method(chosen, read.orderings[0], d), Trial(seed), bins, published
            )
        return Pnr(self.name, chosen.name, found.calibration, found.lists)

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
        chosen = find_score(score)
        d = checked_d(d)
        options = SplitOptions(test_fraction=test_fraction, trials=1, seed=seed)
        request = Request([order], by, [chosen])
        read = read_all(self._database, self.name, replace(request, fingerprint=write))
        snapshot = read.snapshot
        node = None if for_ is None else find_node(str(for_), snapshot.ids[: snapshot.core], self.name)
        with _working(executor):
            method = Method(chosen, read.orderings[0], d)
            predicted = predict(snapshot, options.task(snapshot), method, Trial(seed), top, node, pnr)
            checked = self._check(request, options, read.record, d, pnr) if check else None
        result = Prediction(
            dataset=self.name,
            score=chosen.name,
            pnr=pnr,
            rows=predicted.rows,
            d=predicted.d,
            new_links=predicted.new_links,
            check=checked if isinstance(checked, Evaluation) else None,
            check_error=checked if isinstance(checked, InputError) else None,
        )
        if write:
            given = {"top": top, "for": for_, "pnr": pnr, "d": d, "order": order, "by": by}
            lists = Lists(pairs="core", owner=None if node is None else snapshot.ids[node])
            self._save(read, "predict", given | vars(options), result.record(), predicted.rows, lists)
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
        if checked_d(d) != "all" or order != MOST_CONNECTED or by is not None:
            network = network.over(network.ids.intersection(self.prefix(d, order=order, by=by).nodes)).observed()
        return target.write(network)

    def report(self, file: str | Path, *, by: str | None = None, seed: int = 0) -> Path:
        """Write the one-page HTML report."""
        from .reporting import write_report

        return write_report([self], Path(file), by, seed)

    def _check(
        self, request: Request, options: SplitOptions, record: Record, d: D, pnr: bool
    ) -> Evaluation | InputError:
        """A prediction's method on held-out links, or why it cannot be tried."""
        if record.cutoff is not None:  # a core chosen by activity can be tested only from its own cutoff
            options = replace(options, test_fraction=None)
        measuring = Measuring(["pnr" if pnr else "none"], lists=False)
        try:
            _, experiment = read_experiment(self._database, self.name, request, options)
            return Evaluation.of(self.name, evaluate(experiment, request.scores, d, measuring), record.dates)
        except InputError as error:
            return error

    def _save(
        self,
        read: Read,
        kind: str,
        parameters: dict[str, Any],
        rows: pd.DataFrame,
        predictions: pd.DataFrame | None = None,
        lists: Lists | None = None,
    ) -> None:
        runs.save(self._database, read.record, read.fingerprint, kind, parameters, rows, predictions, lists)


@contextmanager
def _working(executor: "Executor | None" = None) -> Iterator[None]:
    with workers.using(executor, progress), announcing():
        yield
